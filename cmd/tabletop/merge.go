package main

import (
	"cmp"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tabletop-sim/tabletop/reports"
	"github.com/tabletop-sim/tabletop/scenarios/experiments"
	"github.com/tabletop-sim/tabletop/scenarios/result"
	"github.com/tabletop-sim/tabletop/scenarios/search"
)

func mergeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "merge DIR...",
		Short: "Join the shards of a sweep or an experiment",
		Long: `Merge joins what shards wrote under --out. The result is the same as without
shards. A shard that is missing or unfinished is named, and can be run again alone.`,
		Example: `  tabletop sweep chaos --seeds 1..200 --shard 1/2 --out out/1
  tabletop sweep chaos --seeds 1..200 --shard 2/2 --out out/2
  tabletop merge out/1 out/2 --out out/all`,
		Args: arguments(1, math.MaxInt, "the directories that shards wrote to"),
	}
	out := addOutputFlags(cmd, "", "the joined result and its report")
	cmd.RunE = func(_ *cobra.Command, dirs []string) error {
		switch sweep, experiment := glob(dirs, search.RecordPattern), glob(dirs, experiments.RecordPattern); {
		case sweep != nil && experiment != nil:
			return fmt.Errorf("cannot merge a sweep with an experiment, and %q has both", dirs)
		case sweep != nil:
			return mergeSweep(sweep, out)
		case experiment != nil:
			return mergeExperiment(experiment, out)
		}
		return fmt.Errorf("no shard of a sweep or an experiment is in %q", dirs)
	}
	return cmd
}

// glob returns the files in dirs that match pattern. A directory that is absent has
// none, since a shard that was killed early may have left nothing.
func glob(dirs []string, pattern string) []string {
	var paths []string
	for _, dir := range dirs {
		names, _ := fs.Glob(os.DirFS(dir), pattern) // fails only for a malformed pattern
		for _, name := range names {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	return paths
}

func mergeSweep(paths []string, out *output) error {
	r, err := search.Merge(paths)
	if err != nil {
		return err
	}
	if err := out.open(reports.ResultFile, reports.ReportFile); err != nil {
		return err
	}
	return reportSweep(out, r)
}

func mergeExperiment(paths []string, out *output) error {
	e, missing, err := experiments.Merge(paths)
	if err != nil {
		return err
	}
	verdict := result.Pass
	if len(missing) > 0 {
		verdict = result.Inconclusive
		e.Notes = append(e.Notes, "Missing or unfinished: shard "+strings.Join(missing, ", ")+". Run each with --shard, and merge again.")
	}
	if err := out.open(); err != nil {
		return err
	}
	if out.dir != nil {
		if err := out.dir.SaveExperiment(e); err != nil {
			return err
		}
	}
	return cmp.Or(out.show(e, func(t *reports.Terminal) { t.Experiment(e, out.report()) }), exitWith(verdict))
}
