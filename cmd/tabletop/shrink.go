package main

import (
	"cmp"
	"fmt"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"

	"github.com/tabletop-sim/tabletop/reports"
	"github.com/tabletop-sim/tabletop/scenarios/result"
	"github.com/tabletop-sim/tabletop/scenarios/run"
	"github.com/tabletop-sim/tabletop/scenarios/scenario"
	"github.com/tabletop-sim/tabletop/scenarios/search"
)

const shrunkFile = "shrunk.yaml"

// shrinkResult is what shrink --json prints.
type shrinkResult struct {
	result.Stamp
	File         string      `json:"file"`
	Check        string      `json:"check"`
	Runs         int         `json:"runs"`
	FaultsBefore int         `json:"faults_before"`
	Faults       int         `json:"faults"`
	Run          *result.Run `json:"run"` // of the file
}

func shrinkCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "shrink SCENARIO --seed N",
		Short: "Cut a failing run down to a small scenario that fails the same check",
		Long: `Shrink removes faults, time, nodes, settings and operations from a failing run for
as long as it fails the same check. It writes shrunk.yaml, which fails with no flags,
and exits with 0. Ctrl-C stops it early and keeps the smallest scenario so far.`,
		Example: `  tabletop shrink chaos --seed 2 --bug retry-applied-twice
  tabletop run shrunk.yaml --out out/shrunk`,
		Args: scenarioArgument,
	}
	flags, jobs := addScenarioFlags(cmd).withSeed(), addJobsFlag(cmd)
	out := addOutputFlags(cmd, "", shrunkFile+" (default: here, alone), with its result.json, history.jsonl and report.html,")
	effort := cmd.Flags().Uint16("effort", search.DefaultEffort, "do at most the work of `N` runs of the whole scenario")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		source, s, err := flags.open(args[0])
		if err != nil {
			return err
		}
		dir, err := reports.OpenDir(cmp.Or(out.path, "."), shrunkFile)
		if err != nil {
			return err
		}
		if err := out.open(runFiles...); err != nil {
			return err
		}
		failed := run.Scenario(s, run.Options{})
		if verdict := failed.Result.Verdict; verdict != result.Fail {
			return fmt.Errorf("there is nothing to shrink: the verdict on seed %d is %s", s.Seed, verdict)
		}
		tuneCollector(*jobs)
		ctx, stop := interruptible(cmd)
		defer stop()
		bar := newProgress(unknownTotal, "runs")
		shrunk := search.Shrink(ctx, s, failed, search.ShrinkOptions{Jobs: *jobs, Effort: int(*effort), Progress: func(best *scenario.Scenario) {
			bar.describe(fmt.Sprintf("%d faults in %v", len(best.Faults), best.Duration))
			bar.step()
		}})
		bar.clear()
		shrunk.Scenario.Description = "Shrunk from " + source.Command("run", s.Seed)
		if err := dir.WriteFile(shrunkFile, []byte(shrunk.Scenario.String())); err != nil {
			return err
		}
		return reportShrunk(out, dir.Path(shrunkFile), s, shrunk)
	}
	return cmd
}

func reportShrunk(out *output, path string, before *scenario.Scenario, shrunk search.Shrunk) error {
	after, r := shrunk.Scenario, shrunk.Outcome.Result
	r.Description, r.Replay = after.Description, "tabletop run "+shellescape.Quote(path)
	if err := saveRun(out, after, shrunk.Outcome); err != nil {
		return err
	}
	summary := shrinkResult{r.Stamp, path, after.Expect, shrunk.Runs, len(before.Faults), len(after.Faults), r}
	return out.show(summary, func(t *reports.Terminal) {
		t.Linef("Wrote %s after %d runs. Faults: %d, from %d. Duration: %v, from %v.",
			path, shrunk.Runs, summary.Faults, summary.FaultsBefore, after.Duration, before.Duration)
		t.Run(r, out.report())
	})
}
