// Package master runs one MapReduce job (§3.1 to §3.6). It splits the input, gives
// tasks to workers, tells reduce tasks where the intermediate data is, and runs again
// whatever a failed worker held.
//
// It keeps nothing on disk. If its process dies the job is aborted: no output
// directory appears, and the workers drop their files (§3.3, "Master Failure").
package master

import (
	"cmp"
	"fmt"

	"github.com/tabletop-sim/tabletop/nodes/bigtable"
	"github.com/tabletop-sim/tabletop/nodes/mapreduce"
	"github.com/tabletop-sim/tabletop/sim/env"
)

type master struct {
	e       env.Env
	cfg     mapreduce.Config
	storage mapreduce.Storage
	job     mapreduce.JobID
	spec    *mapreduce.Spec

	phases   [mapreduce.Phases]phase
	nearby   nearby
	attempts mapreduce.AttemptID

	// regions lists, for each partition, what the map tasks have produced (§3.2).
	regions  [][]mapreduce.Region
	unmapped int      // map tasks that have never completed
	mappedAt env.Time // when the last of them did

	began  env.Time
	total  mapreduce.Progress
	report Report
	ended  env.Future[env.Empty]
}

// Run executes a job on cfg.Workers, and blocks until its whole output is in place.
// It waits out any fault, so an error means that the job itself is wrong. A process
// may run any number of jobs, but no two with the same output directory at once.
func Run(e env.Env, cfg mapreduce.Config, storage mapreduce.Storage, spec mapreduce.Spec) (*Report, error) {
	if err := spec.Validate(); err != nil {
		return nil, err
	}
	if len(cfg.Workers) == 0 {
		return nil, fmt.Errorf("%w: there are no workers", mapreduce.ErrInvalid)
	}
	if spec.Output.Timestamp == bigtable.ServerTime {
		spec.Output.Timestamp = bigtable.Timestamp(e.WallClock())
	}
	m := &master{e: e, cfg: cfg, storage: storage, job: mapreduce.JobID(e.Rand().Uint64()), spec: &spec, began: e.Now()}
	if err := m.prepareOutput(); err != nil {
		return nil, err
	}
	if err := m.makeTasks(); err != nil {
		return nil, err
	}
	err := m.runTasks()
	if err == nil {
		err = m.publishOutput()
	}
	if err := cmp.Or(err, m.removeScratch()); err != nil {
		return nil, err
	}
	e.Note(mapreduce.JobCompleted{Program: spec.Program})
	return m.finishReport(), nil
}

// runTasks blocks until every reduce task has completed, or some task cannot.
func (m *master) runTasks() error {
	m.e.Note(mapreduce.JobStarted{Program: m.spec.Program, Maps: m.unmapped, Reduces: m.spec.Reduces})
	for _, addr := range m.cfg.Workers {
		m.e.Go("watch a MapReduce worker", func() { m.watch(&worker{addr: addr}) })
	}
	for !m.ended.Done() {
		m.sample()
		_, _ = m.ended.WaitFor(m.e, "the job's tasks", m.cfg.Ping) // a time-out is the next sample
	}
	for _, addr := range m.cfg.Workers {
		mapreduce.Finish.Notify(m.e, addr, &mapreduce.FinishRequest{Job: m.job})
	}
	_, err := m.ended.Wait(m.e, "the job's tasks")
	return err
}
