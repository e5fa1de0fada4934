package main

import (
	"cmp"
	"os"

	"github.com/spf13/cobra"

	"github.com/tabletop-sim/tabletop/model/spec"
	"github.com/tabletop-sim/tabletop/reports"
	"github.com/tabletop-sim/tabletop/scenarios/history"
)

func checkCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check HISTORY.jsonl",
		Short: "Check that a history, from Tabletop or anywhere else, is linearizable",
		Example: `  tabletop run paused-server --out out/paused
  tabletop check out/paused/history.jsonl`,
		Args: oneArgument("a history in JSON Lines, or - for standard input"),
	}
	out := addJSONFlag(cmd)
	budget := cmd.Flags().Uint32("budget", 0, "call a row inconclusive after `N` thousand steps (default: enough for most)")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		seen, err := readHistory(args[0])
		if err != nil {
			return err
		}
		c := history.Check(seen, args[0], 1000*int64(*budget))
		return cmp.Or(out.show(c, func(t *reports.Terminal) { t.Check(c) }), exitWith(c.Verdict))
	}
	return cmd
}

func readHistory(path string) (*spec.History, error) {
	if path == "-" {
		return spec.ReadHistory(os.Stdin, "standard input")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return spec.ReadHistory(file, path)
}
