package main

import (
	"context"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/tabletop-sim/tabletop/scenarios/command"
	"github.com/tabletop-sim/tabletop/scenarios/experiments"
	"github.com/tabletop-sim/tabletop/scenarios/search"
)

var shownCommand = regexp.MustCompile(`(?m)^ *(?:\$ )?(?:tabletop|go run \./cmd/tabletop) ([a-z][^>|\n]*)`)

// requireAccepted checks the verb, the flags and the number of arguments of each
// command that begins a line of text. It returns how many there are.
func requireAccepted(t *testing.T, where, text string) int {
	t.Helper()
	shown := shownCommand.FindAllStringSubmatch(text, -1)
	for _, match := range shown {
		if err := accept(match[1]); err != nil {
			t.Errorf("%s shows tabletop %s: %v", where, match[1], err)
		}
	}
	return len(shown)
}

func accept(line string) error {
	words, err := command.Split(line)
	if err != nil {
		return err
	}
	root := rootCommand()
	addProfileFlag(root)
	root.InitDefaultCompletionCmd()
	cmd, words, err := root.Find(words)
	if err != nil {
		return err
	}
	// Reading --hardware would need the file.
	if flag := cmd.Flags().Lookup("hardware"); flag != nil {
		flag.Value = root.PersistentFlags().Lookup("pprof").Value
	}
	if err := cmd.ParseFlags(words); err != nil {
		return err
	}
	return cmd.ValidateArgs(cmd.Flags().Args())
}

func TestEveryCommandHasExamplesThatItAccepts(t *testing.T) {
	var visit func(*cobra.Command)
	visit = func(cmd *cobra.Command) {
		if requireAccepted(t, cmd.CommandPath()+" --help", cmd.Example) == 0 {
			t.Errorf("%s has no example", cmd.CommandPath())
		}
		for _, sub := range cmd.Commands() {
			visit(sub)
		}
	}
	visit(rootCommand())
}

func TestAnInterruptedExperimentPromisesToResumeOnlyIfItIsSaved(t *testing.T) {
	for promise, save := range map[string]func() error{"resumes": func() error { return nil }, "starts again": nil} {
		record, err := experiments.NewRecord(demoExperiment, experiments.Options{Seed: 1, Servers: []int{1}}, search.Shard{})
		if err != nil {
			t.Fatal(err)
		}
		ctx, interrupt := context.WithCancel(t.Context())
		interrupt()
		cmd := &cobra.Command{}
		cmd.SetContext(ctx)
		err = runExperiment(cmd, record, experiments.Host{Jobs: 1, Memory: experiments.DefaultMemory}, save)
		if err == nil || !strings.Contains(err.Error(), promise) {
			t.Errorf("got %v, want an error that says the command %s", err, promise)
		}
	}
}
