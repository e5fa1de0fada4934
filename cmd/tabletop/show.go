package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/tabletop-sim/tabletop/reports"
	"github.com/tabletop-sim/tabletop/scenarios/scenario"
	"github.com/tabletop-sim/tabletop/scenarios/settings"
)

func showCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "show SCENARIO",
		Short: "Validate a scenario and print it as a file",
		Long: `Show prints a scenario as YAML, without the keys that have their defaults. For
chaos, that is the scenario which the seed draws.`,
		Example: `  tabletop show paused-server > mine.yaml
  tabletop show chaos --seed 7`,
		Args: scenarioArgument,
	}
	flags := addScenarioFlags(cmd).withSeed()
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		_, s, err := flags.open(args[0])
		if err == nil {
			_, err = fmt.Print(s)
		}
		return err
	}
	return cmd
}

func schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "schema",
		Short:   "Print the JSON Schema of scenario files",
		Example: "  tabletop schema > scenario.schema.json",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return reports.JSON(os.Stdout, settings.NewSchema(scenario.Default(), "A Tabletop scenario"))
		},
	}
}
