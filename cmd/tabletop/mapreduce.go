package main

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tabletop-sim/tabletop/nodes/mapreduce/jobs"
	"github.com/tabletop-sim/tabletop/reports"
	"github.com/tabletop-sim/tabletop/scenarios/batch"
)

const jobOutputFile = "output.txt"

func mapreduceCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "mapreduce {wordcount | grep PATTERN} FILE...",
		Short: "Run word count or grep on your own text files, on a simulated cluster",
		Long: `Mapreduce copies text files into a simulated GFS, runs a job on them, and writes
its output to ` + jobOutputFile + `, beside a report.

wordcount gives each word and its count, in order. A word is a run of letters and
digits, and case matters. grep gives the lines that match a regular expression, in
Go's syntax. The files may be UTF-8, or UTF-16 with a byte-order mark, and may hold
` + batch.MaxText.String() + ` in all.`,
		Example: `  tabletop mapreduce wordcount chapter-*.txt
  tabletop mapreduce grep '(?i)whale' moby-dick.txt --out out/whales`,
	}
	var job batch.UserJob
	cmd.Flags().IntVar(&job.Workers, "workers", 8, "use `N` workers")
	out := addOutputFlags(cmd, "", "the output and the report (default: out/wordcount or out/grep)")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		switch {
		case len(args) >= 2 && args[0] == jobs.WordCount:
			job.Program, args = args[0], args[1:]
		case len(args) >= 3 && args[0] == jobs.Grep:
			job.Program, job.Pattern, args = args[0], args[1], args[2:]
		default:
			return errors.New("mapreduce takes wordcount FILE..., or grep PATTERN FILE...; see tabletop mapreduce --help")
		}
		if err := job.Read(args); err != nil {
			return err
		}
		out.path = cmp.Or(out.path, "out/"+job.Program)
		if err := out.open(jobOutputFile); err != nil {
			return err
		}
		if err := out.dir.CheckExperiment(job.Program); err != nil {
			return err
		}
		output, e, err := job.Run()
		if err != nil {
			return fmt.Errorf("the job failed: %w", err)
		}
		if err := cmp.Or(out.dir.WriteFile(jobOutputFile, output), out.dir.SaveExperiment(e)); err != nil {
			return err
		}
		return out.show(e, func(t *reports.Terminal) {
			t.Experiment(e, out.report())
			t.Linef("Output: %s", out.dir.Path(jobOutputFile))
		})
	}
	return cmd
}
