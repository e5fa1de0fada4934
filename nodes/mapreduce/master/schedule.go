package master

import (
	"github.com/tabletop-sim/tabletop/nodes/mapreduce"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// schedule gives a worker a task of each kind that it lacks, if there is one to give.
func (m *master) schedule(w *worker) {
	for kind := range mapreduce.Phases {
		if w.attempts[kind] != nil || m.ended.Done() {
			continue
		}
		t := m.nearestIdle(kind, w.place)
		if t == nil {
			t = m.straggler(kind, w)
		}
		if t != nil {
			m.start(t, w)
		}
	}
}

// nearestIdle returns an idle task for a worker at a place, or nil. It prefers a map
// task whose input is on that machine, and then one whose input is in that rack (§3.4).
func (m *master) nearestIdle(kind mapreduce.Phase, place env.Place) *task {
	if kind == mapreduce.MapPhase && m.cfg.Locality {
		for _, near := range [...]*queue{m.nearby.machines[place.Machine], m.nearby.racks[place.Rack]} {
			if t := near.firstIdle(); t != nil {
				return t
			}
		}
	}
	return m.phases[kind].idle.firstIdle()
}

// straggler returns the task in progress that most deserves a backup on w, or nil
// (§3.6): the one whose attempt looks slowest, if w's last was quicker than that. It is
// asked only when no task of the kind is idle, so the phase is close to completion.
func (m *master) straggler(kind mapreduce.Phase, w *worker) *task {
	p := &m.phases[kind]
	switch {
	case !m.cfg.Backups, p.backups > len(p.tasks)*m.cfg.BackupPercent/100, m.standsBack(kind, w):
		return nil
	case kind == mapreduce.ReducePhase && m.unmapped > 0:
		return nil // it is waiting for map tasks, as a backup would
	}
	// Age alone is a poor guide. The last tasks all start together, so the few backups
	// would go to healthy ones, and come free only when those had finished.
	var slowest *task
	longest := w.pace[kind].took
	for _, t := range p.running {
		if len(t.attempts) > 1 || m.e.Now().Sub(t.began) < m.cfg.BackupAfter {
			continue
		}
		if d := m.likelyDuration(t.attempts[0]); d > longest {
			slowest, longest = t, d
		}
	}
	return slowest
}

// A queue holds tasks that were idle when they joined it. A task joins several, and
// is dropped from the others only when it reaches their heads.
type queue []*task

func (q *queue) firstIdle() *task {
	for ; q != nil && len(*q) > 0; *q = (*q)[1:] {
		if t := (*q)[0]; t.state == idle {
			return t
		}
	}
	return nil
}

// nearby finds map tasks by where their input is.
type nearby struct {
	machines, racks map[int]*queue
}

func (n *nearby) add(t *task) {
	if n.machines == nil {
		n.machines, n.racks = map[int]*queue{}, map[int]*queue{}
	}
	join := func(queues map[int]*queue, at int) {
		if queues[at] == nil {
			queues[at] = &queue{}
		}
		*queues[at] = append(*queues[at], t)
	}
	for _, place := range t.holders {
		join(n.machines, place.Machine)
		join(n.racks, place.Rack)
	}
}
