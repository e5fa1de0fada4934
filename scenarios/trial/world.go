package trial

import (
	"errors"
	"fmt"
	"time"

	"github.com/tabletop-sim/tabletop/model/spec"
	"github.com/tabletop-sim/tabletop/scenarios/history"
	"github.com/tabletop-sim/tabletop/scenarios/result"
	"github.com/tabletop-sim/tabletop/sim"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// World is one run of a Trial. Each address has a machine of its own.
//
// Pass, Await and Do let time pass, and only Play may call them. Once the run has
// failed they do not return, so Play need not check for that.
type World struct {
	*sim.Kernel

	// Operations is the size of the workload in this run.
	Operations int

	nodes      map[env.Addr]*node
	roles      map[string]func() env.Addr
	faults     []Fault
	strikes    []*strike
	healed     bool
	recorder   *history.Recorder
	violations []result.Violation // only the first
}

type node struct {
	machine *sim.Machine
	main    func(env.Env)
	holds   int // faults that keep it down
}

// restartDelay is how long a process that has exited stays down.
const restartDelay = time.Second

func newWorld(s Scenario, options sim.Options) *World {
	w := &World{
		Kernel: sim.New(options), Operations: s.Operations, faults: s.Faults,
		nodes: map[env.Addr]*node{}, roles: map[string]func() env.Addr{},
	}
	w.recorder = history.NewRecorder(w.Now)
	return w
}

// abandoned is the panic that ends Play once the run has failed.
type abandoned struct{}

func (w *World) play(play func(*World)) {
	defer func() {
		if cause := recover(); cause != nil && cause != (abandoned{}) {
			w.Failf(string(sim.Panicked), "%v", cause) // in node code that Play called itself
		}
	}()
	w.OnEnd(func(p *sim.Process, end sim.Ending) {
		if end.Exited {
			w.After(restartDelay, func() { w.revive(p.Addr()) })
		}
	})
	for _, f := range w.faults {
		w.schedule(f)
	}
	play(w)
}

// Machine returns the machine of addr, adding one if it has none.
func (w *World) Machine(addr env.Addr) *sim.Machine {
	const racks = 3
	if w.nodes[addr] == nil {
		w.nodes[addr] = &node{machine: w.AddMachine(len(w.nodes) % racks), main: func(env.Env) {}}
	}
	return w.nodes[addr].machine
}

// Spawn starts main at addr, and starts it again whenever it exits or a fault
// that killed it is undone.
func (w *World) Spawn(addr env.Addr, main func(env.Env)) {
	w.Machine(addr)
	w.nodes[addr].main = main
	w.revive(addr)
}

// revive starts the process at addr, unless it is alive or held down.
func (w *World) revive(addr env.Addr) {
	if n := w.nodes[addr]; n != nil && n.holds == 0 && w.Process(addr) == nil {
		n.machine.PowerOn()
		w.Start(n.machine, addr, n.main)
	}
}

// Role lets faults have name as their target. holder says who that is when one
// fires, or returns "".
func (w *World) Role(name string, holder func() env.Addr) { w.roles[name] = holder }

// Failf fails the run, which stops at the end of the current turn. check names
// the property in a word or two, and the message should say what was expected
// and what happened. Only the first failure is kept. Any code may call it.
func (w *World) Failf(check, format string, args ...any) {
	w.fail(result.Violation{Check: check, Message: fmt.Sprintf(format, args...), At: w.Now()})
}

func (w *World) fail(v result.Violation) {
	if w.violations == nil {
		w.violations = []result.Violation{v}
		w.Stop()
	}
}

// Record adds a client's operation to the history, and carries it out with do.
// If do returns an error, or the client dies first, the outcome is unknown.
func (w *World) Record(e env.Env, op spec.Op, do func() (spec.Result, error)) error {
	index := w.recorder.Begin(e, op)
	answer, err := do()
	outcome := spec.OK
	if err != nil {
		outcome = spec.Unknown
	}
	w.recorder.End(index, outcome, answer)
	e.SetCause(0)
	return err
}

// CountRequests returns a function that says how many requests have been sent
// since this call. Call it before any fault fires.
func (w *World) CountRequests() func() int {
	rule := w.AddRule("count", sim.Rule{Only: sim.Requests, Delay: 1}) // delays each by nothing
	return func() int { return rule.Hits }
}

// Pass lets d go by.
func (w *World) Pass(d time.Duration) {
	for end := w.Now() + d; w.runUntil(end); {
	}
}

// runUntil reports whether something stopped the kernel before end.
func (w *World) runUntil(end time.Duration) bool {
	if w.violations == nil {
		if f, failed := errors.AsType[*sim.Failure](w.Run(end)); failed {
			w.fail(result.Violation{Check: string(f.Kind), Message: f.Error(), At: f.At, Node: string(f.Process)})
		}
	}
	if w.violations != nil {
		panic(abandoned{})
	}
	return w.Now() < end
}

// Await lets time pass until done is true, and fails the run if that takes longer
// than limit. what completes the phrase "expected": "a master to be elected".
func (w *World) Await(what string, limit time.Duration, done func() bool) {
	const looks = 200
	end := w.Now() + limit
	for !done() {
		if w.Now() >= end {
			w.Failf("liveness", "expected %s within %v, and that did not happen%s", what, limit, w.waits())
		}
		w.runUntil(min(w.Now()+limit/looks+1, end))
	}
}

// Do runs f as a task of the process at addr, which it starts if need be, and
// Awaits its return. No fault should kill that process meanwhile.
func (w *World) Do(addr env.Addr, what string, limit time.Duration, f func(env.Env)) {
	w.Machine(addr)
	w.revive(addr)
	done := false
	if p := w.Process(addr); p != nil {
		p.Go("trial", func() {
			f(p)
			done = true
			w.Stop()
		})
	}
	w.Await(what, limit, func() bool { return done })
}

// waits says who waits for what.
func (w *World) waits() string {
	const most = 12
	text := ""
	for i, wait := range w.Waits() {
		if i == most {
			return text + "\n    and more"
		}
		text += "\n    " + wait.String()
	}
	return text
}
