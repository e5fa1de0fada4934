package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/peterh/liner"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/tabletop-sim/tabletop/reports"
	"github.com/tabletop-sim/tabletop/scenarios/result"
	"github.com/tabletop-sim/tabletop/scenarios/shell"
)

// idleScenario is the built-in cluster that the shell starts when it is given none.
const idleScenario = "idle"

func shellCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "shell [SCENARIO]",
		Short: "Explore a live simulated cluster from a prompt",
		Long: `Shell starts a scenario's cluster, or an idle one, and runs commands on it: create
tables, set and read rows, inject faults, look inside, go back in time. Time passes
only while a command runs. Type help for the commands.

With piped input it prints only results, goes on past errors, and exits with 2 if
there was one, or with 1 if a check failed.`,
		Example: `  tabletop shell
  tabletop shell paused-server --seed 3
  printf 'createtable t families=f\nset t r f:q=hello\nlookup t r\n' | tabletop shell`,
		Args: arguments(0, 1, "one scenario or none"),
	}
	flags := addScenarioFlags(cmd).withSeed()
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		_, s, err := flags.open(append(args, idleScenario)[0])
		if err != nil {
			return err
		}
		sh := shell.New(s, reports.NewTerminal(os.Stdout), shellFiles{})
		defer sh.Close()
		if term.IsTerminal(int(os.Stdin.Fd())) {
			return prompt(cmd, sh)
		}
		var failed error
		err = sh.Read("stdin", os.Stdin, func(err error) error {
			reports.NewTerminal(os.Stderr).Linef("%v", err)
			failed = errors.New("a command failed")
			return nil
		})
		return cmp.Or(err, exitWith(sh.Verdict()), failed)
	}
	return cmd
}

// prompt reads commands from a person, until Ctrl-D or quit.
func prompt(cmd *cobra.Command, sh *shell.Shell) error {
	editor := liner.NewLiner()
	defer editor.Close()
	editor.SetCompleter(sh.Complete)
	editor.SetTabCompletionStyle(liner.TabPrints)
	out := reports.NewTerminal(os.Stdout)
	out.Linef("Type help for the commands, and Ctrl-D to leave. The prompt shows the cluster's time.")
	for {
		line, err := editor.Prompt(fmt.Sprintf("%.3fs> ", sh.Now().Seconds()))
		if errors.Is(err, io.EOF) {
			out.Linef("")
			return nil
		}
		if err != nil {
			return err
		}
		editor.AppendHistory(line)
		ctx, stop := interruptible(cmd)
		err = sh.ExecuteUntil(line, func() bool { return ctx.Err() != nil })
		stop()
		if errors.Is(err, shell.ErrQuit) {
			return nil
		} else if err != nil {
			out.Linef("error: %v", err)
		}
	}
}

// shellFiles saves a shell's files with the care that every command takes.
type shellFiles struct{}

func (shellFiles) SaveScenario(path, text string) error {
	dir, err := reports.OpenDir(filepath.Dir(path))
	if err != nil {
		return err
	}
	return dir.WriteFile(filepath.Base(path), []byte(text))
}

func (shellFiles) SaveReport(path string, r *result.Run) (string, error) {
	dir, err := reports.OpenDir(path, reports.ResultFile, reports.ReportFile)
	if err != nil {
		return "", err
	}
	return dir.Path(reports.ReportFile), dir.SaveRun(r)
}
