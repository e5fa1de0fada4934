package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/tabletop-sim/tabletop/reports"
	"github.com/tabletop-sim/tabletop/scenarios/result"
	"github.com/tabletop-sim/tabletop/scenarios/settings"
	"github.com/tabletop-sim/tabletop/scenarios/trace"
)

func traceCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "trace SCENARIO",
		Short: "Replay a run and print what its nodes did",
		Long: `Trace replays a run and prints its records in order of virtual time: messages, disk
operations, the facts and logs of nodes, probes, and the starts and ends of processes.
Each line has the time, the event's number, the node and the client operation.

A record must pass every filter that is given. The exit code is that of the run.`,
		Example: `  tabletop trace paused-server --node master --kind fact
  tabletop trace paused-server --op 100
  tabletop trace chaos --seed 7 --from 20s --until 25s --chrome > trace.json`,
		Args: scenarioArgument,
	}
	flags := addScenarioFlags(cmd).withSeed()
	filter := addFilterFlags(cmd)
	asJSON := cmd.Flags().Bool("json", false, "print the records as one JSON array")
	chrome := cmd.Flags().Bool("chrome", false, "print the records in Chrome's trace format, for Perfetto")
	event := cmd.Flags().Uint64("break", 0, "print no records, but call trace.Breakpoint before event `N`, for a debugger")
	cmd.MarkFlagsMutuallyExclusive("json", "chrome", "break")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		_, s, err := flags.open(args[0])
		if err != nil {
			return err
		}
		if cmd.Flags().Changed("break") {
			description, err := trace.Reach(s, *event)
			if err == nil {
				reports.NewTerminal(os.Stdout).Linef("%s", description)
			}
			return err
		}
		out := bufio.NewWriter(os.Stdout)
		emit, end := reports.NewTerminal(out).Record, out.Flush
		if *asJSON || *chrome {
			array := reports.NewJSONRecords(out)
			if *chrome {
				array = reports.NewChromeRecords(out)
			}
			emit, end = array.Record, func() error { return cmp.Or(array.Close(), out.Flush()) }
		}
		verdict, err := trace.Replay(s, *filter, emit)
		if err != nil {
			return err
		}
		return cmp.Or(end(), exitWith(verdict))
	}
	return cmd
}

func addFilterFlags(cmd *cobra.Command) *trace.Filter {
	f, flags := &trace.Filter{}, cmd.Flags()
	moment := func(t *time.Duration) func(string) error {
		return func(text string) (err error) {
			if *t, err = settings.ParseDuration(text); err == nil && *t < 0 {
				return errors.New("the run begins at 0s")
			}
			return err
		}
	}
	flags.StringSliceVar(&f.Nodes, "node", nil, "only these `NODES`, such as master,chubby or tabletserver/0")
	flags.StringSliceVar(&f.Kinds, "kind", nil, fmt.Sprintf("only these `KINDS` of record, of %v", result.RecordKinds()))
	flags.Uint64Var(&f.Op, "op", 0, "only what operation `N` caused")
	flags.Func("row", "only what concerns `KEY`, with Go's escapes: its operations and its tablet", func(text string) error {
		return f.Row.UnmarshalText([]byte(text))
	})
	flags.Func("from", "only from `TIME` on", moment(&f.From))
	flags.Func("until", "only up to `TIME`", moment(&f.Until))
	return f
}
