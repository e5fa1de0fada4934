package main

import (
	"bufio"
	"cmp"
	"os"

	"github.com/spf13/cobra"

	"github.com/tabletop-sim/tabletop/reports"
	"github.com/tabletop-sim/tabletop/scenarios/run"
	"github.com/tabletop-sim/tabletop/scenarios/scenario"
	"github.com/tabletop-sim/tabletop/scenarios/trace"
)

func runCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run SCENARIO",
		Short: "Run a scenario once and check it",
		Long: `Run starts a scenario's cluster, drives its workload and fires its faults. Then
it heals everything and checks that every row serves again, that nothing was lost,
and that what the clients saw is linearizable.`,
		Example: `  tabletop run paused-server --out out/paused
  tabletop run chaos --seed 7 --json
  tabletop run power-loss --set cluster.tablet_servers=5 --set duration=10m`,
		Args: scenarioArgument,
	}
	flags := addScenarioFlags(cmd).withSeed()
	out := addOutputFlags(cmd, "", "result.json, history.jsonl and report.html")
	log := cmd.Flags().Bool("log", false, "print what the nodes do to standard error")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		source, s, err := flags.open(args[0])
		if err != nil {
			return err
		}
		if err := out.open(runFiles...); err != nil {
			return err
		}
		var opts run.Options
		lines := bufio.NewWriter(os.Stderr)
		if *log {
			opts.Log = lines
		}
		outcome := run.Scenario(s, opts)
		if err := lines.Flush(); err != nil {
			return err
		}
		r := outcome.Result
		r.Replay = source.Command("run", s.Seed)
		if err := saveRun(out, s, outcome); err != nil {
			return err
		}
		return cmp.Or(out.show(r, func(t *reports.Terminal) { t.Run(r, out.report()) }), exitWith(r.Verdict))
	}
	return cmd
}

// runFiles are what saveRun writes.
var runFiles = []string{reports.ResultFile, reports.HistoryFile, reports.ReportFile}

// saveRun writes a run's files, if there is an output directory.
func saveRun(out *output, s *scenario.Scenario, outcome *run.Outcome) error {
	if out.dir == nil {
		return nil
	}
	r := outcome.Result
	r.Source, r.Trace = s.String(), trace.Gather(s, outcome)
	return cmp.Or(out.dir.Write(reports.HistoryFile, outcome.History.Write), out.dir.SaveRun(r))
}
