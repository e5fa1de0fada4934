// Package trial tests a small protocol on the simulator: any node code, a list of
// faults drawn from a seed, and a check of what the clients saw. It links none of
// Tabletop's own systems. Package trialtest runs a Trial from a Go test, and
// writes the report of a failure.
package trial

import (
	"cmp"
	"slices"
	"time"

	"github.com/tabletop-sim/tabletop/model/check"
	"github.com/tabletop-sim/tabletop/model/spec"
	"github.com/tabletop-sim/tabletop/scenarios/history"
	"github.com/tabletop-sim/tabletop/scenarios/result"
	"github.com/tabletop-sim/tabletop/sim"
)

// Trial is a family of runs, one for each seed.
type Trial struct {
	Name        string
	Description string // what must hold, in a sentence

	// Operations is the size of the workload. Play reads it from the World, so
	// that Shrink can lower it.
	Operations int

	// Every run has the Faults, and some that it draws from each of the Storms.
	Faults []Fault
	Storms []Storm

	// Play starts the nodes and the clients, and lets time pass. Once it returns,
	// the operations that it recorded are checked for linearizability.
	Play func(*World)
}

// Scenario is all that tells one run of a Trial from another.
type Scenario struct {
	Seed       uint64  `yaml:"seed" doc:"the seed of every random choice but that of the faults"`
	Operations int     `yaml:"operations" doc:"the size of the workload"`
	Faults     []Fault `yaml:"faults" doc:"what goes wrong"`
}

// Outcome is a finished run.
type Outcome struct {
	Scenario Scenario
	Result   *result.Run
	History  *spec.History
	Report   check.Report // on the History
}

// Stuck reports whether the run was cut off in an endless loop, so that it would
// take seconds to repeat.
func (o *Outcome) Stuck() bool {
	return slices.ContainsFunc(o.Result.Violations, func(v result.Violation) bool {
		return v.Check == string(sim.Spinning) || v.Check == string(sim.Runaway)
	})
}

// Limits that end a run of code which is stuck.
const (
	maxEvents = 5_000_000
	watchdog  = 5 * time.Second // of real time in one turn
)

// Draw returns the scenario of a seed.
func (t *Trial) Draw(seed uint64) Scenario {
	s := Scenario{Seed: seed, Operations: t.Operations, Faults: slices.Clone(t.Faults)}
	random := sim.Stream(seed, "storms")
	for _, storm := range t.Storms {
		s.Faults = append(s.Faults, storm.draw(random)...)
	}
	slices.SortStableFunc(s.Faults, func(a, b Fault) int { return cmp.Compare(a.At, b.At) })
	return s
}

// Run plays one scenario and checks it.
func (t *Trial) Run(s Scenario) *Outcome { return t.Watch(s, func(*sim.Kernel) {}) }

// Watch is Run for an observer. It calls attach before any process has started.
func (t *Trial) Watch(s Scenario, attach func(*sim.Kernel)) *Outcome {
	// Copying messages is slow, so only some runs look for nodes that share memory.
	w := newWorld(s, sim.Options{Seed: s.Seed, Paranoid: s.Seed%4 == 1, MaxEvents: maxEvents, Watchdog: watchdog})
	defer w.Close()
	attach(w.Kernel)
	w.play(t.Play)

	seen := w.recorder.History()
	verdict, violations, report := history.Judge(seen, 0, w.violations...)
	fired := w.fired()
	r := &result.Run{
		Stamp: result.NewStamp(), Scenario: t.Name, Description: t.Description, Seed: s.Seed,
		Verdict: verdict, Violations: violations,
		Fingerprint: w.Fingerprint(), Events: w.Events(), SimulatedSeconds: float64(w.Now().Milliseconds()) / 1e3,
		Operations: result.Outcomes(seen.Counts()), FaultsFired: len(fired), Faults: fired, Probes: w.Probes(),
	}
	return &Outcome{s, r, seen, report}
}

// Sweep runs the seeds in turn, and returns the first run that does not pass, or nil.
func (t *Trial) Sweep(seeds []uint64) *Outcome {
	for _, seed := range seeds {
		if o := t.Run(t.Draw(seed)); o.Result.Verdict != result.Pass {
			return o
		}
	}
	return nil
}

// Shrink returns a run with as few faults and operations as it can find that
// fails the same check as the given one.
func (t *Trial) Shrink(failed *Outcome) *Outcome {
	best, first := failed, failed.Result.Violations[0]
	if failed.Stuck() {
		return failed
	}
	try := func(s Scenario) bool {
		// A change upsets the timing, so a bug that is still there may need another seed.
		const seeds = 4
		for range seeds {
			if o := t.Run(s); o.Result.Verdict == failed.Result.Verdict && o.Result.Violations[0].Check == first.Check {
				best = o
				return true
			}
			s.Seed++
		}
		return false
	}
	for before := (*Outcome)(nil); best != before; {
		before = best
		for size := len(best.Scenario.Faults); size > 0; size /= 2 {
			for end := len(best.Scenario.Faults); end > 0; end -= size {
				s := best.Scenario
				s.Faults = slices.Concat(s.Faults[:max(end-size, 0)], s.Faults[end:])
				try(s)
			}
		}
		for step := best.Scenario.Operations / 2; step > 0; step /= 2 {
			s := best.Scenario
			s.Operations -= step
			try(s)
		}
	}
	return best
}
