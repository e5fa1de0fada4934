package master

import (
	"slices"
	"time"

	"github.com/tabletop-sim/tabletop/nodes/mapreduce"
)

// Report describes a completed job. It is the paper's status page (§4.8).
type Report struct {
	Elapsed       time.Duration
	Maps, Reduces int
	Counters      mapreduce.Counters

	// Timeline has a sample for each Config.Ping, and one at the end.
	Timeline []Sample

	Attempts            int // at all tasks
	MapAttempts         int
	LocalMaps           int // attempts on a machine that held their input
	Backups, BackupsWon int
	WorkerFailures      int
	MapsLost            int // after they had completed

	// TaskTime is how long all attempts were at work, and BackupTime the backups' part of it.
	TaskTime, BackupTime time.Duration
}

// Sample is the progress of all tasks at one time. Work that is lost is taken off again.
type Sample struct {
	At time.Duration
	mapreduce.Progress
}

// Bytes returns what passed each stage in the whole job.
func (r *Report) Bytes() mapreduce.Progress { return r.Timeline[len(r.Timeline)-1].Progress }

func (m *master) sample() {
	m.report.Timeline = append(m.report.Timeline, Sample{m.e.Now().Sub(m.began), m.total})
}

// advance records an attempt's progress. A task has got as far as its furthest attempt.
func (m *master) advance(t *task, p mapreduce.Progress) {
	old := t.progress
	m.setProgress(t, mapreduce.Progress{Input: max(old.Input, p.Input), Shuffle: max(old.Shuffle, p.Shuffle), Output: max(old.Output, p.Output)})
}

func (m *master) setProgress(t *task, p mapreduce.Progress) {
	m.total.Input += p.Input - t.progress.Input
	m.total.Shuffle += p.Shuffle - t.progress.Shuffle
	m.total.Output += p.Output - t.progress.Output
	t.progress = p
}

func (m *master) countStart(t *task, w *worker, backup bool) {
	m.report.Attempts++
	if backup {
		m.report.Backups++
	}
	if t.id.Phase == mapreduce.MapPhase {
		m.report.MapAttempts++
	}
	if slices.Contains(t.holders, w.place) {
		m.report.LocalMaps++
	}
}

func (m *master) countStop(a *attempt) {
	age := m.age(a)
	m.report.TaskTime += age
	if a.backup {
		m.report.BackupTime += age
	}
}

// finishReport sums the counters of one attempt at each task (§4.9).
func (m *master) finishReport() *Report {
	r := &m.report
	r.Elapsed, r.Counters = m.e.Now().Sub(m.began), mapreduce.Counters{}
	r.Maps, r.Reduces = len(m.phases[mapreduce.MapPhase].tasks), m.spec.Reduces
	for i := range m.phases {
		for _, t := range m.phases[i].tasks {
			r.Counters.Add(t.counters)
			m.advance(t, t.final) // a map task may have been lost once nobody needed it
		}
	}
	m.sample()
	return r
}
