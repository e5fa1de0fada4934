package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/tabletop-sim/tabletop/reports"
	"github.com/tabletop-sim/tabletop/scenarios/experiments"
	"github.com/tabletop-sim/tabletop/scenarios/result"
)

const profileFile = "profile.yaml"

func calibrateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "calibrate",
		Short: "Refit the hardware profile to the first and last columns of Figure 6",
		Long: `Calibrate adjusts the constants of the hardware profile that no source gives, so
that Figure 6 comes closer to the paper's at 1 and at 500 servers. The best profile
so far is always in profile.yaml, as its changes to the built-in one for 2006.`,
		Example: `  tabletop calibrate --servers 1
  tabletop reproduce figure6 --hardware out/calibration/profile.yaml`,
		Args: cobra.NoArgs,
	}
	options, host := addExperimentFlags(cmd), addHostFlags(cmd)
	rounds := cmd.Flags().Uint8("rounds", 3, "take `N` steps for each column")
	out := addOutputFlags(cmd, "out/calibration", profileFile)
	cmd.RunE = func(*cobra.Command, []string) error {
		if err := out.open(profileFile); err != nil {
			return err
		}
		progress, fitted := reports.NewTerminal(os.Stderr), struct {
			Profile string `json:"profile"`
		}{}
		err := experiments.Calibration{
			Options: *options, Rounds: int(*rounds),
			Run: func(r *experiments.Record) error { return runExperiment(cmd, r, host(), nil) },
			Improved: func(servers int, profile string, cells []result.Cell) error {
				progress.Linef("errors at %d:", servers)
				for _, c := range cells {
					progress.Linef("  %-18s %+6.1f%%", c.Benchmark, 100**c.Error)
				}
				if fitted.Profile = profile; out.dir == nil {
					return nil
				}
				return out.dir.WriteFile(profileFile, []byte(profile))
			},
		}.Fit()
		if err != nil {
			return err
		}
		return show(out, fitted, func(t *reports.Terminal) { t.Linef("%s", fitted.Profile) })
	}
	return cmd
}
