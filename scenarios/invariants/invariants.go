// Package invariants checks what must hold inside the systems, from the facts that
// their nodes publish. It sees faults that no client happened to notice, at the
// moment that they occur. No check knows which known bug is on.
//
// Each file watches one system.
package invariants

import (
	"fmt"
	"time"

	"github.com/tabletop-sim/tabletop/scenarios/cluster"
	"github.com/tabletop-sim/tabletop/scenarios/result"
	"github.com/tabletop-sim/tabletop/sim"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// Watcher follows the facts of one cell. Observe is called in the middle of the
// publisher's turn. It must not change the run.
type Watcher interface {
	Observe(p *sim.Process, f env.Fact)
}

// Settler is a Watcher of something that must come true once the faults have stopped.
type Settler interface {
	// Pending names a check that does not hold yet and says why, or returns "".
	Pending() (check, why string)
}

// Mourner is a Watcher that is also told when a process dies.
type Mourner interface {
	Ended(p *sim.Process)
}

// World is one cell, as its watchers see it.
type World struct {
	// Cell gives the settings, and the nodes of each job. It is nil after Watch.
	Cell *cluster.Cell

	kernel   *sim.Kernel
	report   func(result.Violation)
	watchers []Watcher
	speaker  *sim.Process // whose fact is being observed
}

// WatchCell starts every watcher on a cell that has not begun to run.
func WatchCell(k *sim.Kernel, cell *cluster.Cell, report func(result.Violation)) *World {
	return watchAll(k, cell, cell.Holds, report)
}

// Watch is WatchCell for nodes that a test has wired up itself: those that within accepts.
func Watch(k *sim.Kernel, within sim.Selector, report func(result.Violation)) *World {
	return watchAll(k, nil, within, report)
}

func watchAll(k *sim.Kernel, cell *cluster.Cell, within sim.Selector, report func(result.Violation)) *World {
	w := &World{Cell: cell, kernel: k, report: report}
	for _, start := range []func(*World) Watcher{watchSessions, watchChunks, watchDescriptors, watchOwners, watchPaxos} {
		watcher := start(w)
		w.watchers = append(w.watchers, watcher)
		if mourner, ok := watcher.(Mourner); ok {
			k.OnEnd(func(p *sim.Process, _ sim.Ending) {
				if within(p.Addr()) {
					mourner.Ended(p)
				}
			})
		}
	}
	k.OnFact(func(p *sim.Process, f env.Fact) {
		if !within(p.Addr()) {
			return
		}
		w.speaker = p
		for _, watcher := range w.watchers {
			watcher.Observe(p, f)
		}
		w.speaker = nil
	})
	return w
}

// Now returns the true time.
func (w *World) Now() time.Duration { return w.kernel.Now() }

// Process returns the living process at addr, or nil.
func (w *World) Process(addr env.Addr) *sim.Process { return w.kernel.Process(addr) }

// Fail reports that a check does not hold, which ends the run.
func (w *World) Fail(check, format string, args ...any) { w.failRow(check, "", "", format, args...) }

// failRow is Fail for a check that concerns a row, which the report then follows.
func (w *World) failRow(check, table, row, format string, args ...any) {
	v := result.Violation{Check: check, Message: fmt.Sprintf(format, args...), At: w.Now(), Table: table, Row: result.Key(row)}
	if w.speaker != nil {
		v.Node = string(w.speaker.Addr())
	}
	w.report(v)
}

// Pending returns the first of the settlers' checks that does not hold yet, or "".
func (w *World) Pending() (check, why string) {
	for _, watcher := range w.watchers {
		if settler, ok := watcher.(Settler); ok {
			if check, why := settler.Pending(); check != "" {
				return check, why
			}
		}
	}
	return "", ""
}
