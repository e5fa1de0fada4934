package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tabletop-sim/tabletop/model/hardware"
	"github.com/tabletop-sim/tabletop/scenarios/experiments"
	"github.com/tabletop-sim/tabletop/scenarios/result"
	"github.com/tabletop-sim/tabletop/scenarios/settings"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// addExperimentFlags adds the flags that choose what an experiment measures.
func addExperimentFlags(cmd *cobra.Command) *experiments.Options {
	o, flags := &experiments.Options{}, cmd.Flags()
	flags.IntSliceVar(&o.Servers, "servers", nil, "numbers of tablet servers, as `N,N,...` (default: the paper's)")
	flags.StringSliceVar(&o.Benchmarks, "benchmarks", nil, "run only these benchmarks, as `NAME,NAME,...`")
	flags.Uint64Var(&o.Seed, "seed", 1, "use seed `N`")
	flags.IntVar(&o.Seeds, "seeds", 0, "measure with `N` seeds, and give the median and the range")
	flags.StringArrayVar(&o.Set, "set", nil, "change a setting, as `KEY=VALUE`; may be repeated (see tabletop list settings)")
	flags.Func("scale", "shrink the data, caches, tablets and chunks to this `FRACTION` of the paper's (default for figure6: 1/32)", func(text string) (err error) {
		o.Scale, err = experiments.ParseScale(text)
		return err
	})
	flags.Func("hardware", "use this `PROFILE`: "+strings.Join(hardware.Names(), ", ")+", or a YAML file (default: the paper's)", func(text string) (err error) {
		o.Hardware, err = experiments.LoadHardware(text)
		return err
	})
	return o
}

// addHostFlags adds --jobs and --memory.
func addHostFlags(cmd *cobra.Command) func() experiments.Host {
	jobs, memory := addJobsFlag(cmd), experiments.DefaultMemory
	cmd.Flags().Func("memory", "run as many simulations at once as fit in `SIZE` (default "+memory.String()+")", func(text string) (err error) {
		if memory, err = settings.ParseSize(text); err == nil && memory < 256*env.MiB {
			err = errors.New("expected at least 256MiB")
		}
		return err
	})
	return func() experiments.Host { return experiments.Host{Jobs: *jobs, Memory: memory} }
}

// runExperiment runs what is left of an experiment, and calls save as it goes. If save
// is nil, an interruption keeps nothing.
func runExperiment(cmd *cobra.Command, record *experiments.Record, host experiments.Host, save func() error) error {
	memory := max(host.Memory, record.Memory(host))
	preferHugePages(min(4*record.Memory(host), memory))
	tuneCollectorWithin(memory)
	ctx, stop := interruptible(cmd)
	defer stop()
	total := record.Pending()
	bar := newUnevenProgress(total, "simulations")
	defer bar.clear()
	host.Show = bar.describe
	sequel := "the same command resumes from what has been saved"
	if save == nil {
		save, sequel = func() error { return nil }, "the same command starts again from the beginning"
	}
	err := record.Run(ctx, host, func() error {
		bar.set(total - record.Pending())
		return save()
	})
	if errors.Is(err, context.Canceled) {
		return verdictError{result.Inconclusive, fmt.Sprintf("interrupted with %d simulations to go; %s", record.Pending(), sequel)}
	}
	if _, ok := errors.AsType[*experiments.JobError](err); ok {
		return verdictError{result.Fail, fmt.Sprintf("%v\nReplay: %s", err, record.Result().Replay)}
	}
	return err
}
