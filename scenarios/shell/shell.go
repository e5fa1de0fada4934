// Package shell is a prompt on a live simulated cluster.
//
// Package command has the verbs that change the cluster. This one keeps the list of
// those that have run, which with the scenario decides everything, and adds the verbs
// that rest on that: going back in time, tracing the last command and saving are
// all replays. Its other verbs only look.
package shell

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tabletop-sim/tabletop/scenarios/command"
	"github.com/tabletop-sim/tabletop/scenarios/result"
	"github.com/tabletop-sim/tabletop/scenarios/run"
	"github.com/tabletop-sim/tabletop/scenarios/scenario"
	"github.com/tabletop-sim/tabletop/scenarios/settings"
	"github.com/tabletop-sim/tabletop/scenarios/trace"
	"github.com/tabletop-sim/tabletop/sim"
)

// Output is where a shell shows its results. A *reports.Terminal is one.
type Output interface {
	Linef(format string, args ...any)
	Table(header []string, rows [][]string)
	Record(r *result.Record)
	Run(r *result.Run, report string)
}

// Files saves what a shell is asked to keep.
type Files interface {
	SaveScenario(path, text string) error
	SaveReport(dir string, r *result.Run) (path string, err error)
}

// Shell runs commands on one cluster.
type Shell struct {
	out      Output
	files    Files
	scenario *scenario.Scenario

	session *stoppable
	player  *command.Player
	state   *trace.State
	steps   []step

	verdict     result.Verdict // the worst that has been shown
	sourcing    int            // the depth of files of commands
	interrupted func() bool    // during ExecuteUntil
}

// A step is a command that has changed the run.
type step struct {
	line string
	result.Interval
	cause uint64
}

// New starts a valid scenario, and runs any commands that it has. Close the shell when done.
func New(s *scenario.Scenario, out Output, files Files) *Shell {
	sh := &Shell{out: out, files: files, scenario: s, verdict: result.Pass}
	sh.restart(s.Commands)
	return sh
}

// Close frees the cluster.
func (sh *Shell) Close() { sh.session.Close() }

// Now returns the time in the cluster.
func (sh *Shell) Now() time.Duration { return sh.session.Now() }

// Verdict returns the worst outcome of any check so far.
func (sh *Shell) Verdict() result.Verdict { return sh.verdict }

// restart replaces the cluster by a new one on which lines have run.
func (sh *Shell) restart(lines []string) {
	if sh.session != nil {
		sh.session.Close()
	}
	sh.session = &stoppable{Session: run.Start(sh.scenario, run.Options{Attach: func(k *sim.Kernel) { sh.state = trace.Watch(k) }})}
	sh.player, sh.steps = command.NewPlayer(sh.session), nil
	for _, line := range lines {
		_, _ = sh.play(line) // as they did the first time, some may fail
	}
}

// Execute runs one line. A line that is not understood changes nothing.
func (sh *Shell) Execute(line string) error {
	words, err := command.Split(line)
	if err != nil || len(words) == 0 {
		return err
	}
	if i := slices.IndexFunc(verbs(), func(v verb) bool { return v.Name == words[0] }); i >= 0 {
		return verbs()[i].call(sh, words[1:])
	}
	if err := settings.OneOf("command", words[0], verbNames()); err != nil {
		return err
	}
	if words[0] == "script" {
		if line, err = withSource(words); err != nil {
			return err
		}
	}
	sh.session.interrupted, sh.session.stopped = sh.interrupted, false
	output, err := sh.play(line)
	sh.out.Table(nil, output.Rows)
	if found := sh.session.Violations(); len(found) > 0 {
		sh.verdict = result.Fail
		return fmt.Errorf("%w; undo or rewind to go on\n%s: %s", command.ErrStopped, found[0].Check, found[0].Message)
	}
	return err
}

func (sh *Shell) play(line string) (command.Output, error) {
	c, err := command.Parse(line)
	if err != nil || len(sh.session.Violations()) > 0 {
		return command.Output{}, err
	}
	s := step{line: strings.TrimSpace(line), From: sh.Now()}
	output, err := sh.player.Run(c)
	if sh.session.stopped {
		s.line, err = "advance "+settings.FormatDuration(sh.Now()-s.From), errInterrupted
	}
	// A command that failed may still have sent messages, so a replay needs it.
	if !errors.Is(err, command.ErrRefused) {
		s.Until, s.cause = sh.Now(), output.Cause
		sh.steps = append(sh.steps, s)
	}
	return output, err
}

func lines(steps []step) []string {
	var all []string
	for _, s := range steps {
		all = append(all, s.line)
	}
	return all
}

// saved returns the scenario that replays the session.
func (sh *Shell) saved() *scenario.Scenario {
	s := *sh.scenario
	s.Commands = lines(sh.steps)
	return &s
}
