package main

import (
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tabletop-sim/tabletop/reports"
	"github.com/tabletop-sim/tabletop/scenarios/experiments"
	"github.com/tabletop-sim/tabletop/scenarios/result"
)

const profileFile = "profile.yaml"

func calibrateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "calibrate [figure6|gfs]",
		Short: "Refit a hardware profile to a paper's measurements",
		Long: `Calibrate adjusts the constants of the hardware profile that no source gives, so
that Figure 6 comes closer to the paper's at 1 and at 500 servers. With gfs, it fits
the profile for 2003 to the GFS paper's Figure 3. The best profile so far is always
in profile.yaml, as its changes to the built-in one for 2006.`,
		Example: `  tabletop calibrate --servers 1
  tabletop reproduce figure6 --hardware out/calibration/profile.yaml`,
		Args: cobra.MaximumNArgs(1), ValidArgs: []string{"figure6", "gfs"},
	}
	options, host := addExperimentFlags(cmd), addHostFlags(cmd)
	rounds := cmd.Flags().Uint8("rounds", 3, "take `N` steps for each column")
	out := addOutputFlags(cmd, "out/calibration", profileFile)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if err := out.open(profileFile); err != nil {
			return err
		}
		progress, fitted := reports.NewTerminal(os.Stderr), struct {
			Profile string `json:"profile"`
		}{}
		err := experiments.Calibration{
			Experiment: strings.Join(args, ""), Options: *options, Rounds: int(*rounds),
			Run: func(r *experiments.Record) error { return runExperiment(cmd, r, host(), nil) },
			Improved: func(profile string, cells []result.Comparison) error {
				progress.Linef("errors:")
				for _, c := range cells {
					progress.Linef("  %-22s %+6.1f%%", c.Name, 100**result.RelativeError(c.Measured, c.Paper))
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
		return out.show(fitted, func(t *reports.Terminal) { t.Linef("%s", fitted.Profile) })
	}
	return cmd
}
