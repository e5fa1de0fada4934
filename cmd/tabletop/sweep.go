package main

import (
	"cmp"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/tabletop-sim/tabletop/reports"
	"github.com/tabletop-sim/tabletop/scenarios/result"
	"github.com/tabletop-sim/tabletop/scenarios/search"
)

// A sweep that is killed outright loses at most this much work.
const saveEvery = 5 * time.Second

func sweepCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "sweep SCENARIO --seeds A..B",
		Short: "Run a scenario on many seeds, and group the failures by cause",
		Long: `Sweep runs a scenario on every seed from A to B, using all cores. It runs some
seeds twice to check that they repeat, and lists the probes that no run reached.

Ctrl-C keeps what has finished, and the same command carries on from there.`,
		Example: `  tabletop sweep chaos --seeds 1..1000
  tabletop sweep chaos --seeds 1..1000 --bug gfs-ack-before-sync --fail-fast
  tabletop sweep chaos --seeds 1..100000 --shard 2/8 --out out/shard-2`,
		Args: scenarioArgument,
	}
	flags, jobs := addScenarioFlags(cmd), addJobsFlag(cmd)
	out := addOutputFlags(cmd, "", "result.json, report.html and the record that merge reads")
	seeds, shard := search.Seeds{First: 1, Last: 100}, search.Shard{}
	cmd.Flags().Var(&seeds, "seeds", "the seeds to run, both ends included")
	cmd.Flags().Var(&shard, "shard", "run only the Ith of N shares of the seeds, counting from 1")
	failFast := cmd.Flags().Bool("fail-fast", false, "stop at the first seed that fails")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		source, _, err := flags.open(args[0])
		if err != nil {
			return err
		}
		sweep, err := search.NewSweep(source, seeds, shard)
		if err != nil {
			return err
		}
		if err := out.open(reports.ResultFile, reports.ReportFile, sweep.Record().FileName()); err != nil {
			return err
		}
		tuneCollector(*jobs)
		r, err := runSweep(cmd, sweep, out.dir, search.SweepOptions{Jobs: *jobs, FailFast: *failFast})
		if err != nil {
			return err
		}
		return reportSweep(out, r)
	}
	return cmd
}

func reportSweep(out *output, r *result.Sweep) error {
	if out.dir != nil {
		if err := out.dir.SaveSweep(r); err != nil {
			return err
		}
	}
	return cmp.Or(out.show(r, func(t *reports.Terminal) { t.Sweep(r, out.report()) }), exitWith(r.Verdict()))
}

// runSweep carries on from the sweep's record, and keeps that up to date.
func runSweep(cmd *cobra.Command, sweep *search.Sweep, dir *reports.Dir, opts search.SweepOptions) (*result.Sweep, error) {
	record, stderr := sweep.Record(), reports.NewTerminal(os.Stderr)
	keep := &keeper{record, dir}
	switch earlier, err := keep.load(); {
	case err != nil:
		return nil, err
	case earlier != nil:
		if err := sweep.Resume(earlier); err != nil {
			return nil, fmt.Errorf("cannot carry on from %s: %w; remove it, or choose another --out", keep.path(), err)
		}
		stderr.Linef("carrying on after %d of %d seeds", record.Tally.Runs, sweep.Size())
	}

	bar, saved := newProgress(sweep.Size(), "seeds"), time.Now()
	opts.Progress = func(sofar *result.Sweep) error {
		bar.describe(fmt.Sprintf("%d failed", sofar.Failed))
		bar.set(sofar.Runs)
		if time.Since(saved) < saveEvery {
			return nil
		}
		saved = time.Now()
		if err := keep.save(); dir != nil {
			return err
		}
		return nil // a sweep needs the cache only if it is interrupted
	}
	ctx, stop := interruptible(cmd)
	defer stop()
	r, err := sweep.Run(ctx, opts)
	bar.clear()
	switch {
	case err != nil:
		return nil, err
	case dir != nil:
		return r, keep.save()
	case !r.Interrupted:
		keep.clear()
	case keep.save() != nil:
		stderr.Linef("tabletop: the progress is lost, since %s cannot be written; give --out next time", keep.path())
	}
	return r, nil
}
