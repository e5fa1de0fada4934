// Package simtest runs nodes on the simulator from a Go test.
package simtest

import (
	"strings"
	"time"

	"github.com/tabletop-sim/tabletop/sim"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// T is what a World needs of *testing.T, *testing.B or *rapid.T.
type T interface {
	Helper()
	Cleanup(func())
	Fatalf(format string, args ...any)
}

// racks is how many racks a World deals its machines among.
const racks = 3

// World is a Kernel in which each address has a machine of its own, and any
// failure of the run fails the test.
type World struct {
	*sim.Kernel
	t     T
	nodes map[env.Addr]node
}

type node struct {
	machine *sim.Machine
	main    func(env.Env)
}

// New returns an empty world that is closed when the test ends.
func New(t T, options sim.Options) *World {
	w := &World{Kernel: sim.New(options), t: t, nodes: map[env.Addr]node{}}
	t.Cleanup(w.Close)
	return w
}

// Machine returns the machine of addr, adding one if it has none.
func (w *World) Machine(addr env.Addr) *sim.Machine {
	if _, ok := w.nodes[addr]; !ok {
		w.nodes[addr] = node{machine: w.AddMachine(len(w.nodes) % racks), main: func(env.Env) {}}
	}
	return w.nodes[addr].machine
}

// Spawn starts main at addr.
func (w *World) Spawn(addr env.Addr, main func(env.Env)) *sim.Process {
	w.nodes[addr] = node{w.Machine(addr), main}
	return w.Restart(addr)
}

// Restart crashes the process at addr if there is one, powers its machine on,
// and starts what was last spawned there.
func (w *World) Restart(addr env.Addr) *sim.Process {
	if p := w.Process(addr); p != nil {
		p.Crash()
	}
	m := w.Machine(addr)
	m.PowerOn()
	return w.Start(m, addr, w.nodes[addr].main)
}

// Pass lets d go by.
func (w *World) Pass(d time.Duration) {
	w.t.Helper()
	if err := w.RunFor(d); err != nil {
		w.t.Fatalf("%v", err)
	}
}

// Do runs f as a task of the process at addr, which it starts if need be, and
// returns when f does. The test fails if that takes longer than limit.
func (w *World) Do(addr env.Addr, limit time.Duration, f func(env.Env)) {
	w.t.Helper()
	p := w.Process(addr)
	if p == nil {
		p = w.Restart(addr)
	}
	finished, err := w.Await(limit, func(finish func()) {
		p.Go("test", func() {
			f(p)
			finish()
		})
	})
	if err != nil {
		w.t.Fatalf("%v", err)
	}
	if !finished {
		var waits strings.Builder
		for _, wait := range w.Waits() {
			waits.WriteString("\n    " + wait.String())
		}
		w.t.Fatalf("%s had not finished after %v%s", addr, limit, waits.String())
	}
}
