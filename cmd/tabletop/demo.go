package main

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/tabletop-sim/tabletop/reports"
	"github.com/tabletop-sim/tabletop/scenarios/experiments"
	"github.com/tabletop-sim/tabletop/scenarios/result"
	"github.com/tabletop-sim/tabletop/scenarios/run"
	"github.com/tabletop-sim/tabletop/scenarios/search"
	"github.com/tabletop-sim/tabletop/scenarios/trace"
)

const (
	demoScenario   = "paused-server"
	demoExperiment = "figure6"
)

// demoResult is what demo --json prints: the result of the run, with one more key.
type demoResult struct {
	*result.Run
	Experiment *result.Experiment `json:"experiment"`
}

func demoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Run one fault scenario and a small scaling experiment, and write a report",
		Long: `Demo runs the scenario ` + demoScenario + ` and checks it. Then it measures the Bigtable
paper's six benchmarks as tablet servers are added. One report shows both.`,
		Example: `  tabletop demo
  tabletop demo --seed 2 --out out/demo-2`,
		Args: cobra.NoArgs,
	}
	flags, host := addScenarioFlags(cmd).withSeed(), addHostFlags(cmd)
	cmd.ValidArgsFunction = cobra.NoFileCompletions
	out := addOutputFlags(cmd, "out/demo", "the results, plots and report")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		source, s, err := flags.open(demoScenario)
		if err != nil {
			return err
		}
		record, err := experiments.NewRecord(demoExperiment, experiments.Options{Seed: s.Seed, Servers: []int{1, 5, 10, 20}}, search.Shard{})
		if err != nil {
			return err
		}
		out.path = cmp.Or(out.path, ".")
		if err := out.open(reports.HistoryFile); err != nil {
			return err
		}
		if err := out.dir.CheckExperiment(demoExperiment); err != nil {
			return err
		}
		outcome := run.Scenario(s, run.Options{})
		r := outcome.Result
		r.Replay, r.Source, r.Trace = source.Command("run", s.Seed), s.String(), trace.Gather(s, outcome)
		if err := runExperiment(cmd, record, host(), nil); err != nil {
			return err
		}
		e := record.Result()
		if err := cmp.Or(out.dir.Write(reports.HistoryFile, outcome.History.Write), out.dir.SaveDemo(r, e)); err != nil {
			return err
		}
		return cmp.Or(out.show(demoResult{r, e}, func(t *reports.Terminal) {
			t.Run(r, "")
			t.Linef("")
			t.Experiment(e, out.report())
		}), exitWith(r.Verdict))
	}
	return cmd
}
