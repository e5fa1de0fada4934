// Package command is the language in which a person drives a cluster by hand: the
// verbs of Google's cbt for tables and rows, and verbs for faults and for time.
//
// It holds the commands that change a run, all of which take part in its
// fingerprint. The shell reads them from a prompt and saves them in a scenario
// file, from which any run replays them.
package command

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tabletop-sim/tabletop/scenarios/cluster"
	"github.com/tabletop-sim/tabletop/scenarios/fault"
	"github.com/tabletop-sim/tabletop/scenarios/history"
	"github.com/tabletop-sim/tabletop/scenarios/result"
	"github.com/tabletop-sim/tabletop/scenarios/settings"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// Session is a run in progress. A *run.Session is one.
type Session interface {
	Advance(d time.Duration) bool
	Violations() []result.Violation
	Do(name string, limit time.Duration, f func(env.Env, *cluster.Libraries)) bool
	Inject(f fault.Fault) error
	Heal()
	Recorder() *history.Recorder
}

// Verb describes a command.
type Verb struct {
	Name, Arguments, Description string
}

// Usage returns the verb with its arguments.
func (v Verb) Usage() string { return strings.TrimSpace(v.Name + " " + v.Arguments) }

// A verb turns its arguments into an action, or says what is wrong with them.
type verb struct {
	Verb
	parse func(*arguments) action
}

type action func(*Player) error

func verbs() []verb { return slices.Concat(tableVerbs(), rowVerbs(), operatorVerbs(), faultVerbs()) }

// Verbs describes every command.
func Verbs() []Verb {
	var all []Verb
	for _, v := range verbs() {
		all = append(all, v.Verb)
	}
	return all
}

// Command is a line that has been understood.
type Command struct {
	do action
}

// Parse understands a line, without running it.
func Parse(line string) (*Command, error) {
	words, err := Split(line)
	if err != nil {
		return nil, err
	}
	if len(words) == 0 {
		return nil, errors.New("the command is empty")
	}
	var names []string
	for _, v := range verbs() {
		if v.Name == words[0] {
			args := &arguments{words: words[1:]}
			do := v.parse(args)
			if err := args.finish(); err != nil {
				return nil, fmt.Errorf("%w\nusage: %s", err, v.Usage())
			}
			return &Command{do}, nil
		}
		names = append(names, v.Name)
	}
	return nil, settings.OneOf("command", words[0], names)
}

// Validate refuses lines that are not commands. An error names the line by its index.
func Validate(lines []string) error {
	for i, line := range lines {
		if _, err := Parse(line); err != nil {
			return settings.Within(fmt.Sprint(i), err)
		}
	}
	return nil
}

// Play runs valid lines. A command that fails, as a write to a cluster that is down
// does, is no fault of the run: the history has its outcome, and the checks judge that.
func (p *Player) Play(lines []string) {
	for _, line := range lines {
		if c, err := Parse(line); err == nil {
			_, _ = p.Run(c)
		}
	}
}

// Player runs commands on one session.
type Player struct {
	session Session
	tables  map[string]*table
	calls   uint64
	output  *Output
}

// Output is what a command has to show.
type Output struct {
	Rows  [][]string // columns to be aligned
	Cause uint64     // of its messages in the trace, or 0 if it sent none itself
}

// NewPlayer returns a player for a session on which no command has run.
func NewPlayer(s Session) *Player { return &Player{session: s, tables: map[string]*table{}} }

// Run runs a command, letting time pass until it is done.
func (p *Player) Run(c *Command) (Output, error) {
	if len(p.session.Violations()) > 0 {
		return Output{}, ErrStopped
	}
	p.output = &Output{}
	err := c.do(p)
	return *p.output, err
}

// ErrStopped means that the run cannot go on.
const ErrStopped env.Error = "a check has failed, which stops the run"

// ErrRefused means that a command was impossible in this cluster, and changed nothing.
const ErrRefused env.Error = "impossible"

// A call is a command at work in the operator's process.
type call struct {
	*Player
	*cluster.Libraries
	e   env.Env
	out *Output // the call may outlive its command, and must not write to the next one's
}

func (c *call) print(cells ...string) { c.out.Rows = append(c.out.Rows, cells) }

const (
	patience = time.Hour // far longer than a client's deadline

	// Calls that the history does not record have causes from here up.
	unrecorded = 1 << 40
)

// calling returns the action that runs f as a client of the cluster.
func calling(f func(*call) error) action {
	return func(p *Player) error {
		p.calls++
		out := p.output
		out.Cause = unrecorded + p.calls
		err := fmt.Errorf("no answer in %s", settings.FormatDuration(patience))
		p.session.Do("a command", patience, func(e env.Env, libraries *cluster.Libraries) {
			e.SetCause(env.Cause(out.Cause))
			if err = errors.New("this cluster has no Bigtable"); libraries.Bigtable != nil {
				err = f(&call{p, libraries, e, out})
			}
		})
		if len(p.session.Violations()) > 0 {
			return ErrStopped
		}
		return err
	}
}
