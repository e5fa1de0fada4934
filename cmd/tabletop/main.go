// Command tabletop runs Bigtable, Chubby, GFS and MapReduce on simulated hardware.
//
// Each command has a file of its own. It turns flags into one call of a package
// under scenarios, and hands the result to reports.
package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/tabletop-sim/tabletop/reports"
	"github.com/tabletop-sim/tabletop/scenarios/result"
)

func main() {
	tuneCollector(1)
	root := rootCommand()
	saveProfiles := addProfileFlag(root)
	code := explain(root.Execute())
	if err := saveProfiles(); err != nil {
		reports.NewTerminal(os.Stderr).Linef("tabletop: %v", err)
		code = badUsage
	}
	os.Exit(code)
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "tabletop",
		Short: "Run Bigtable, Chubby, GFS and MapReduce on simulated hardware, with faults",
		Long: `Tabletop runs Bigtable, Chubby, GFS and MapReduce on a model of Google's 2006
hardware, injects faults, and checks what the clients saw. A run depends only on
the program, the scenario and the seed, so every failure can be replayed.

Exit codes: 0 passed, 1 a check failed, 2 bad usage or input, 3 inconclusive.`,
		Example: `  tabletop demo
  tabletop list
  tabletop run paused-server --out out/paused
  tabletop sweep chaos --seeds 1..1000`,
		Version:       result.Version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	cobra.EnableCommandSorting = false
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title})
		for _, cmd := range commands {
			cmd.GroupID = title
			root.AddCommand(cmd)
		}
	}
	group("Run and look:", demoCommand(), runCommand(), traceCommand(), shellCommand(), mapreduceCommand())
	group("Search for bugs:", sweepCommand(), shrinkCommand(), huntCommand(), checkCommand(), mergeCommand())
	group("Measure:", reproduceCommand(), calibrateCommand())
	group("Look up:", listCommand(), showCommand(), schemaCommand())
	group("Teach:", labCommand())
	return root
}
