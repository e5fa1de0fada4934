package main

import (
	"errors"
	"fmt"
	"runtime"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/tabletop-sim/tabletop/scenarios"
	"github.com/tabletop-sim/tabletop/scenarios/scenario"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// arguments accepts from least to most of them, and otherwise says what they should be.
func arguments(least, most int, what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			return fmt.Errorf("%s takes %s, and was given %d", cmd.Name(), what, len(args))
		}
		return nil
	}
}

func oneArgument(what string) cobra.PositionalArgs { return arguments(1, 1, "one argument, "+what) }

// scenarioArgument is the Args of a command that takes a SCENARIO.
var scenarioArgument = oneArgument("a built-in scenario (see tabletop list) or a YAML file")

// scenarioFlags choose among the variants of a scenario.
type scenarioFlags struct {
	cmd     *cobra.Command
	changes scenarios.Changes
	seed    uint64
}

// addScenarioFlags adds --bug and --set, and completes the names of scenarios.
func addScenarioFlags(cmd *cobra.Command) *scenarioFlags {
	f := &scenarioFlags{cmd: cmd}
	cmd.Flags().StringVar(&f.changes.Bug, "bug", "", "switch on the known bug `NAME`; none switches off the scenario's own")
	cmd.Flags().StringArrayVar(&f.changes.Set, "set", nil, "change a setting, as `KEY=VALUE`; may be repeated (see tabletop list settings)")
	cmd.ValidArgsFunction = cobra.FixedCompletions(scenarios.Names(), cobra.ShellCompDirectiveDefault)
	var bugs, keys []string
	for _, bug := range env.Bugs() {
		bugs = append(bugs, cobra.CompletionWithDesc(bug.Name, bug.Description))
	}
	complete := func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		for _, item := range listSettings() {
			keys = append(keys, cobra.CompletionWithDesc(item.Name+"=", item.Description))
		}
		return keys, cobra.ShellCompDirectiveNoSpace | cobra.ShellCompDirectiveNoFileComp
	}
	// These fail only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc("bug", cobra.FixedCompletions(bugs, cobra.ShellCompDirectiveNoFileComp))
	_ = cmd.RegisterFlagCompletionFunc("set", complete)
	return f
}

// withSeed adds --seed.
func (f *scenarioFlags) withSeed() *scenarioFlags {
	f.cmd.Flags().Func("seed", "use seed `N` (default: the scenario's, else 1)", func(text string) (err error) {
		if f.seed, err = strconv.ParseUint(text, 10, 64); err != nil {
			return errors.New("expected a whole number, 0 or more")
		}
		return nil
	})
	return f
}

// open returns the scenario that the argument and the flags describe.
func (f *scenarioFlags) open(argument string) (*scenarios.Source, *scenario.Scenario, error) {
	source, err := scenarios.Open(argument, f.changes)
	if err != nil {
		return nil, nil, err
	}
	if !f.cmd.Flags().Changed("seed") {
		f.seed = source.Seed()
	}
	s, err := source.Scenario(f.seed)
	return source, s, err
}

// addJobsFlag adds --jobs.
func addJobsFlag(cmd *cobra.Command) *int {
	const most = 4096
	jobs := runtime.GOMAXPROCS(0)
	cmd.Flags().Func("jobs", "do `N` runs at a time (default: one for each core)", func(text string) (err error) {
		if jobs, err = strconv.Atoi(text); err != nil || jobs < 1 || jobs > most {
			return fmt.Errorf("expected a number from 1 to %d", most)
		}
		return nil
	})
	return &jobs
}
