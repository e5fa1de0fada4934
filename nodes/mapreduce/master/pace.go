package master

import (
	"cmp"
	"time"

	"github.com/tabletop-sim/tabletop/nodes/mapreduce"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// The paper does not say which tasks get backups, or where (§3.6). Its stragglers are
// slow machines, so the master goes by how long each worker's last attempt took.

// A pace describes a worker's last attempt of one kind.
type pace struct {
	took  time.Duration // or would have taken, had it not been stopped
	ended env.Time
}

// recentTasks is about how many tasks make up a phase's usual duration.
const recentTasks = 16

// recordSuccess notes how long an attempt took to succeed.
func (m *master) recordSuccess(a *attempt) {
	p, took := &m.phases[a.task.id.Phase], m.age(a)
	a.worker.pace[a.task.id.Phase].took = took
	p.usual = cmp.Or(p.usual, took)
	p.usual += (took - p.usual) / recentTasks
}

// standsBack reports whether w should leave backups to quicker workers, since a task
// gets only one. It does so for as long as its last attempt took beyond the usual.
func (m *master) standsBack(kind mapreduce.Phase, w *worker) bool {
	last := w.pace[kind]
	return m.e.Now().Sub(last.ended) < last.took-m.phases[kind].usual
}

// likelyDuration returns how long an attempt will take in all: as long as its worker's
// last of the kind, unless it has taken longer already.
func (m *master) likelyDuration(a *attempt) time.Duration {
	return max(a.worker.pace[a.task.id.Phase].took, m.age(a))
}

// age returns how long an attempt has been at work. A reduce task's wait for the map
// tasks says nothing of its worker, and is left out.
func (m *master) age(a *attempt) time.Duration {
	switch {
	case a.task.id.Phase == mapreduce.MapPhase:
		return m.e.Now().Sub(a.began)
	case m.unmapped > 0:
		return 0
	}
	return m.e.Now().Sub(max(a.began, m.mappedAt))
}
