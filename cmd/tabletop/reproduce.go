package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/tabletop-sim/tabletop/reports"
	"github.com/tabletop-sim/tabletop/scenarios/experiments"
	"github.com/tabletop-sim/tabletop/scenarios/search"
)

func reproduceCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "reproduce EXPERIMENT",
		Short: "Repeat a measurement from the papers, and plot it beside theirs",
		Long: `Reproduce runs an experiment's simulations, several at a time, and writes its
table, plots and report. Each finished simulation is kept under --out, so the
same command resumes after an interruption. A simulation of Figure 6 that would
not fit in --memory keeps its disks there too, in a scratch file.`,
		Example: `  tabletop reproduce figure6 --servers 1,10,50
  tabletop reproduce figure6 --benchmarks random-reads --set bigtable.block_size=8KiB --out out/small-blocks
  tabletop reproduce figure6 --scale 1 --memory 16GiB --out out/full`,
		Args: oneArgument("an experiment (see tabletop list experiments)"),
	}
	for _, item := range experiments.List() {
		cmd.ValidArgs = append(cmd.ValidArgs, cobra.CompletionWithDesc(item.Name, item.Description))
	}
	options := addExperimentFlags(cmd)
	var shard search.Shard
	cmd.Flags().Var(&shard, "shard", "run only this part of the simulations; tabletop merge joins the parts")
	host := addHostFlags(cmd)
	out := addOutputFlags(cmd, "", "the results, plots and report (default: a new directory under out)")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		record, err := experiments.NewRecord(args[0], *options, shard)
		if err != nil {
			return err
		}
		if out.path == "" {
			out.path = "out/" + record.DirName()
		}
		if err := out.open(record.FileName()); err != nil {
			return err
		}
		if err := errors.Join(out.dir.CheckExperiment(record.Experiment), record.Resume(out.dir.Path(record.FileName()))); err != nil {
			return err
		}
		save := func() error { return out.dir.WriteJSON(record.FileName(), record) }
		host := host()
		host.Scratch = out.path
		if err := errors.Join(save(), runExperiment(cmd, record, host, save)); err != nil {
			return err
		}
		e, report := record.Result(), ""
		if shard.Count == 0 { // shards may share a directory, and merge writes their report
			if err := out.dir.SaveExperiment(e); err != nil {
				return err
			}
			report = out.report()
		}
		return out.show(e, func(t *reports.Terminal) { t.Experiment(e, report) })
	}
	return cmd
}
