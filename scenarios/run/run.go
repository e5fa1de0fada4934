// Package run carries out one scenario: it starts the cluster, drives the workload,
// fires the faults, heals everything, and gives a verdict.
package run

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/tabletop-sim/tabletop/model/check"
	"github.com/tabletop-sim/tabletop/model/spec"
	"github.com/tabletop-sim/tabletop/scenarios/cluster"
	"github.com/tabletop-sim/tabletop/scenarios/command"
	"github.com/tabletop-sim/tabletop/scenarios/fault"
	"github.com/tabletop-sim/tabletop/scenarios/history"
	"github.com/tabletop-sim/tabletop/scenarios/invariants"
	"github.com/tabletop-sim/tabletop/scenarios/result"
	"github.com/tabletop-sim/tabletop/scenarios/scenario"
	"github.com/tabletop-sim/tabletop/scenarios/settings"
	"github.com/tabletop-sim/tabletop/scenarios/workload"
	"github.com/tabletop-sim/tabletop/sim"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// Node code that loops for this much real time, without blocking, fails the run.
const watchdog = time.Minute

// Options say how a run is watched. None changes what happens in it.
type Options struct {
	// Attach is called before any process has started.
	Attach func(*sim.Kernel)

	// Patient turns the watchdog off, for an observer that may block, as one that
	// prints to a pager does.
	Patient bool

	// Log is given a line for each fact, and for each process that ends.
	Log io.Writer
}

// Outcome is a finished run.
type Outcome struct {
	Result  *result.Run
	History *spec.History
	Report  check.Report // on the History
	Fired   []bool       // whether each of the scenario's faults did
}

// Scenario runs a valid scenario from start to finish.
func Scenario(s *scenario.Scenario, opts Options) *Outcome {
	session := Start(s, opts)
	defer session.Close()
	session.play(s.Commands)
	return session.Finish()
}

// play runs a scenario's commands, and has the final checks read the tables that they made.
func (s *Session) play(commands []string) {
	if len(commands) == 0 {
		return
	}
	player := command.NewPlayer(s)
	player.Play(commands)
	s.load.activities = append(s.load.activities, activity{
		name: "commands", client: func(env.Env, int) {}, stop: func() {},
		final: func(e env.Env, bound time.Duration) error { return player.Audit(e, s.load.cell.Libraries(e), bound) },
	})
}

// Session is a run in progress. It moves only when told to, and the same calls
// always take it to the same state.
type Session struct {
	Cluster *cluster.Cluster

	scenario   *scenario.Scenario
	kernel     *sim.Kernel
	injector   *fault.Injector
	worlds     []*invariants.World
	load       *load
	app        *application // or nil
	job        *job         // or nil
	violations []result.Violation
}

// Start begins a valid scenario, at time zero. Close the session when done.
func Start(sc *scenario.Scenario, opts Options) *Session {
	patience := watchdog
	if opts.Patient {
		patience = 0
	}
	k := sim.New(sim.Options{Seed: sc.Seed, Hardware: &sc.Cluster.Hardware, Bugs: sc.Bugs(), Paranoid: sc.Paranoid, Watchdog: patience})
	if opts.Attach != nil {
		opts.Attach(k)
	}
	if opts.Log != nil {
		logFacts(k, opts.Log)
	}
	s := &Session{scenario: sc, kernel: k, load: &load{}}
	s.Cluster = cluster.New(k, sc.Cluster, cluster.Layout{Client: s.load.client, Programs: programs(), Driver: s.driveJob})
	for _, cell := range s.Cluster.Cells {
		if sc.Invariants {
			s.worlds = append(s.worlds, invariants.WatchCell(k, cell, s.Fail))
		}
	}
	s.setHooks(sc.HookChance)
	s.load.start(s.Cluster, sc)
	s.startApp()
	s.startJob()
	s.injector = fault.NewInjector(s.Cluster)
	for _, f := range sc.Faults {
		s.injector.Schedule(f)
	}
	return s
}

// Close frees the session's tasks.
func (s *Session) Close() { s.kernel.Close() }

// Now returns the time since the start.
func (s *Session) Now() time.Duration { return s.kernel.Now() }

// Violations returns what the checks have found so far. Once there is any, time stands still.
func (s *Session) Violations() []result.Violation { return s.violations }

// Fail records a violation and stops the run. Later ones are likely to be its
// consequences, and are dropped.
func (s *Session) Fail(v result.Violation) {
	if len(s.violations) == 0 {
		s.violations = append(s.violations, v)
	}
	s.kernel.Stop()
}

// Advance lets d pass, and reports whether the run can go on.
func (s *Session) Advance(d time.Duration) bool {
	s.advanceUntil(d, func() bool { return false })
	return len(s.violations) == 0
}

// advanceUntil reports whether done came true within limit. Whatever makes it
// true must stop the kernel.
func (s *Session) advanceUntil(limit time.Duration, done func() bool) bool {
	for end := s.Now() + limit; len(s.violations) == 0 && !done(); {
		if f, failed := errors.AsType[*sim.Failure](s.kernel.Run(end)); failed {
			s.Fail(result.Violation{Check: string(f.Kind), Message: f.Error(), At: f.At, Node: string(f.Process)})
		}
		if s.Now() >= end {
			break
		}
	}
	return len(s.violations) == 0 && done()
}

// Do runs f as a task of the operator's process, with its client libraries for the
// first cell, and lets time pass until f returns. It reports whether that
// happened within limit.
func (s *Session) Do(name string, limit time.Duration, f func(env.Env, *cluster.Libraries)) bool {
	done := false
	s.Cluster.Cells[0].Administer(name, func(e env.Env, libs *cluster.Libraries) {
		f(e, libs)
		done = true
		s.kernel.Stop()
	})
	return s.advanceUntil(limit, func() bool { return done })
}

// Inject schedules one more fault. It fires at once if its time has passed.
func (s *Session) Inject(f fault.Fault) error {
	all := append(slices.Clone(s.scenario.Faults), f)
	if err := fault.Validate(all, s.scenario.Cluster.Shape, scenario.MaxDuration); err != nil {
		if keyed, ok := errors.AsType[*settings.KeyError](err); ok {
			if _, key, found := strings.Cut(keyed.Key, "."); found { // after the fault's place in the list
				return settings.Within(key, keyed.Err)
			}
		}
		return errors.Unwrap(err)
	}
	longer := *s.scenario
	longer.Faults, s.scenario = all, &longer
	s.injector.Schedule(f)
	return nil
}

// Heal undoes every fault, and cancels those that have not fired.
func (s *Session) Heal() { s.injector.Heal() }

// Workload returns the workload, whose sessions add operations to the history.
func (s *Session) Workload() *workload.Workload { return s.load.workload }

// AwaitTable lets time pass until the workload's table exists, and reports
// whether it did within limit.
func (s *Session) AwaitTable(limit time.Duration) bool {
	return s.advanceUntil(limit, func() bool { return s.load.ready })
}

// Recorder returns what keeps the history, for operations beyond the workload's.
func (s *Session) Recorder() *history.Recorder { return s.load.recorder }

func (s *Session) setHooks(chance float64) {
	for _, hook := range env.Hooks() {
		if slices.Contains(s.scenario.Hooks, hook.Name) {
			s.kernel.SetHook(hook, chance)
		}
	}
}

func logFacts(k *sim.Kernel, w io.Writer) {
	line := func(p *sim.Process, text string) {
		text = strings.Trim(fmt.Sprintf("%q", text), `"`) // row keys may hold any bytes
		fmt.Fprintf(w, "%11.6f %-16s %s\n", k.Now().Seconds(), p.Addr(), strings.ReplaceAll(text, `\"`, `"`))
	}
	k.OnFact(func(p *sim.Process, f env.Fact) { line(p, f.String()) })
	k.OnProbe(func(p *sim.Process, probe *env.Probe) { line(p, "reaches "+probe.Name) })
	k.OnEnd(func(p *sim.Process, end sim.Ending) { line(p, "ENDS: "+end.Reason) })
}
