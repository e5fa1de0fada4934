package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tabletop-sim/tabletop/reports"
	"github.com/tabletop-sim/tabletop/scenarios"
	"github.com/tabletop-sim/tabletop/scenarios/chaos"
	"github.com/tabletop-sim/tabletop/scenarios/result"
	"github.com/tabletop-sim/tabletop/scenarios/search"
	"github.com/tabletop-sim/tabletop/scenarios/settings"
	"github.com/tabletop-sim/tabletop/sim/env"
)

func huntCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "hunt [BUG...]",
		Short: "Measure how many seeds of chaos it takes to find each known bug",
		Long: `Hunt switches on each known bug in turn, or each that is named, and runs chaos
until a seed fails that passes without the bug. It exits with 1 if any stays hidden.`,
		Example: `  tabletop hunt --shrink --markdown
  tabletop hunt paxos-unsynced-vote --seeds 5001..6000`,
	}
	for _, bug := range env.Bugs() {
		cmd.ValidArgs = append(cmd.ValidArgs, bug.Name)
	}
	jobs, out, seeds := addJobsFlag(cmd), addJSONFlag(cmd), search.Seeds{First: 1, Last: 1000}
	cmd.Flags().Var(&seeds, "seeds", "the seeds to try, in order")
	shrink := cmd.Flags().Bool("shrink", false, "shrink each failure, and count the faults that are left")
	markdown := cmd.Flags().Bool("markdown", false, "print the table as Markdown")
	cmd.RunE = func(cmd *cobra.Command, bugs []string) error {
		if len(bugs) == 0 {
			bugs = cmd.ValidArgs
		}
		var sources []*scenarios.Source
		for _, bug := range bugs {
			if err := settings.OneOf("bug", bug, cmd.ValidArgs); err != nil {
				return err
			}
			source, err := scenarios.Open(chaos.Name, scenarios.Changes{Bug: bug})
			if err != nil {
				return err
			}
			sources = append(sources, source)
		}
		tuneCollector(*jobs)
		opts := search.ShrinkOptions{Jobs: *jobs}
		if *shrink {
			opts.Effort = search.DefaultEffort
		}
		finds, verdict, bar := []search.Find{}, result.Pass, newProgress(len(bugs), "bugs")
		for _, source := range sources {
			find, err := search.Hunt(cmd.Context(), source, seeds, opts)
			if err != nil {
				return err
			}
			if finds = append(finds, find); !find.Found {
				verdict = result.Fail
			}
			bar.step()
		}
		return cmp.Or(out.show(finds, func(t *reports.Terminal) { printFinds(t, finds, *markdown) }), exitWith(verdict))
	}
	return cmd
}

func printFinds(t *reports.Terminal, finds []search.Find, markdown bool) {
	header, rows := []string{"Bug", "Seeds to find", "Check that fails", "Faults after shrinking"}, [][]string{}
	var tried, faults []int
	for _, f := range finds {
		row := []string{f.Bug, fmt.Sprint(f.Tried), f.Check, "-"}
		if tried = append(tried, f.Tried); !f.Found {
			row[1], row[2] = "over "+row[1], "-"
		}
		if f.Shrunk != nil {
			row[3], faults = fmt.Sprint(*f.Shrunk), append(faults, *f.Shrunk)
		}
		rows = append(rows, row)
	}
	rows = append(rows, []string{fmt.Sprint("median of ", len(finds)), median(tried), "", median(faults)})
	if !markdown {
		t.Table(header, rows)
		return
	}
	for _, row := range append([][]string{header, {"---", "--:", "---", "--:"}}, rows...) {
		t.Linef("| %s |", strings.Join(row, " | "))
	}
}

// median returns the middle value, or the greater of the two that share that place.
func median(values []int) string {
	if len(values) == 0 {
		return "-"
	}
	slices.Sort(values)
	return fmt.Sprint(values[len(values)/2])
}
