package master

import (
	"fmt"
	"slices"
	"time"

	"github.com/tabletop-sim/tabletop/nodes/mapreduce"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// state is that of a task (§3.2).
type state int

const (
	idle state = iota
	inProgress
	completed
)

type task struct {
	id      mapreduce.TaskID
	split   mapreduce.Split
	holders []env.Place // of the split

	state    state
	attempts []*attempt // while it is in progress: the primary, and perhaps a backup
	began    env.Time   // when it last stopped being idle
	progress mapreduce.Progress

	mapped bool // it is a map task, and has completed at least once

	// These are from the attempt that last completed it.
	counters mapreduce.Counters
	final    mapreduce.Progress
	regions  []mapreduce.Region // in order of partition

	crashes []mapreduce.RecordID // once for each
	skip    []mapreduce.RecordID
}

// An attempt is one execution of a task by one worker.
type attempt struct {
	assignment *mapreduce.Assignment
	task       *task
	worker     *worker
	backup     bool
	began      env.Time
	heard      int // of a reduce task's regions
}

// A phase is all the tasks of one kind.
type phase struct {
	tasks     []*task
	idle      queue
	running   []*task // those in progress, oldest first
	backups   int     // how many of them have two attempts
	completed int
	usual     time.Duration // that its tasks have lately taken
}

// makeIdle makes a task eligible for scheduling.
func (m *master) makeIdle(t *task) {
	t.state = idle
	m.setProgress(t, mapreduce.Progress{})
	p := &m.phases[t.id.Phase]
	p.idle = append(p.idle, t)
	m.nearby.add(t)
}

// start gives a worker an attempt at a task. The next ping tells it so.
func (m *master) start(t *task, w *worker) {
	p, backup := &m.phases[t.id.Phase], t.state == inProgress
	if backup {
		p.backups++
	} else {
		t.state, t.began, p.running = inProgress, m.e.Now(), append(p.running, t)
	}
	m.attempts++
	assignment := &mapreduce.Assignment{Attempt: m.attempts, Task: t.id, Split: t.split, Skip: t.skip}
	a := &attempt{assignment: assignment, task: t, worker: w, backup: backup, began: m.e.Now()}
	t.attempts, w.attempts[t.id.Phase] = append(t.attempts, a), a
	m.countStart(t, w, backup)
	m.e.Note(mapreduce.Assigned{Task: t.id, Worker: w.addr, Backup: backup})
}

// stop takes an attempt from its worker. The next ping tells it so.
func (m *master) stop(a *attempt) {
	t, p := a.task, &m.phases[a.task.id.Phase]
	a.worker.attempts[t.id.Phase], a.worker.pace[t.id.Phase] = nil, pace{m.likelyDuration(a), m.e.Now()}
	m.countStop(a)
	if t.attempts = slices.DeleteFunc(t.attempts, func(b *attempt) bool { return b == a }); len(t.attempts) > 0 {
		p.backups--
	} else {
		i := slices.Index(p.running, t)
		p.running = slices.Delete(p.running, i, i+1)
	}
}

// retry gives up an attempt, and leaves its task idle unless it has another.
func (m *master) retry(a *attempt) {
	if m.stop(a); len(a.task.attempts) == 0 {
		m.makeIdle(a.task)
	}
}

// complete accepts the output of the first attempt at a task to succeed, and stops
// any other, so that the task's pairs and counters are used once (§3.3, §4.9).
func (m *master) complete(a *attempt, status *mapreduce.Status) {
	t, p := a.task, &m.phases[a.task.id.Phase]
	env.Assert(t.state == inProgress, "only a task in progress completes")
	backupWon := t.attempts[0] != a
	for len(t.attempts) > 0 {
		m.stop(t.attempts[0])
	}
	if t.id.Phase == mapreduce.MapPhase {
		m.recordRegions(t, status.Regions)
		a.worker.maps = append(a.worker.maps, t)
	}
	t.state, t.counters, t.final = completed, status.Counters, status.Progress
	m.e.Note(mapreduce.Completed{Task: t.id, Worker: a.worker.addr})
	if p.completed++; t.id.Phase == mapreduce.ReducePhase && p.completed == len(p.tasks) {
		m.ended.Resolve(env.Empty{}, nil)
	}
	if backupWon {
		m.report.BackupsWon++
		m.e.Probe(probeBackupWon)
	}
}

// recordRegions adds a map task's output to the lists that reduce tasks are sent.
func (m *master) recordRegions(t *task, regions []mapreduce.Region) {
	if !t.mapped {
		t.mapped = true
		if m.unmapped--; m.unmapped == 0 {
			m.mappedAt = m.e.Now()
		}
	}
	for _, r := range regions {
		m.regions[r.Partition] = append(m.regions[r.Partition], r)
	}
	// A Map that is not deterministic may have nothing for a partition this time,
	// whose reduce task must then stop asking for the old region.
	for _, old := range t.regions {
		if _, found := slices.BinarySearchFunc(regions, old, func(a, b mapreduce.Region) int { return a.Partition - b.Partition }); !found {
			m.regions[old.Partition] = append(m.regions[old.Partition], mapreduce.Region{Map: old.Map, Partition: old.Partition})
		}
	}
	t.regions = regions
}

// crashed deals with a panic of the user's function. The first on a record may be
// chance. After the second the record is skipped, or else the job fails (§4.6).
func (m *master) crashed(t *task, status *mapreduce.Status) {
	switch record := status.Record; {
	case !slices.Contains(t.crashes, record):
		t.crashes = append(t.crashes, record)
	case !m.cfg.SkipBadRecords:
		m.fail(t, status)
	case !slices.Contains(t.skip, record):
		t.skip = append(slices.Clip(t.skip), record)
		m.e.Probe(probeRecordSkipped)
	}
}

// fail ends the job.
func (m *master) fail(t *task, status *mapreduce.Status) {
	m.ended.Resolve(env.Empty{}, fmt.Errorf("%w: %v: %s", mapreduce.ErrTaskFailed, t.id, status.Error))
}
