package experiments

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/tabletop-sim/tabletop/sim/env"
	"github.com/tabletop-sim/tabletop/sim/spill"
)

//determinism:host simulations run side by side, and each is deterministic alone

// Host is what an experiment may use of the machine that runs it.
type Host struct {
	Jobs   int      // simulations at once
	Memory env.Size // for them all; one that needs more runs alone

	// Scratch, if not empty, is a directory for the simulated disks of those that
	// would not fit in Memory.
	Scratch string
}

// spills reports whether j is to keep its simulated disks in a scratch file.
func (h Host) spills(j job) bool {
	return h.Scratch != "" && j.runSpilled != nil && j.memory > h.Memory
}

func (h Host) need(j job) env.Size {
	if h.spills(j) {
		return j.spilledMemory
	}
	return j.memory
}

func (h Host) run(j job) (*Outcome, error) {
	if !h.spills(j) {
		return j.run()
	}
	store, err := spill.Create(h.scratchFile(j))
	if err != nil {
		return nil, err
	}
	outcome, err := j.runSpilled(store)
	return outcome, cmp.Or(store.Close(), err)
}

// scratchFile has the same name each time, so a resumed run replaces what a killed one left.
func (h Host) scratchFile(j job) string { return filepath.Join(h.Scratch, j.name+".scratch") }

// DefaultMemory is enough for the largest simulation at a default scale.
const DefaultMemory = 4 * env.GiB

// JobError is a simulation that went wrong, as opposed to a bad option.
type JobError struct {
	Job string
	Err error
}

func (e *JobError) Error() string { return fmt.Sprintf("the simulation %s failed: %v", e.Job, e.Err) }
func (e *JobError) Unwrap() error { return e.Err }

// pending returns the shard's unfinished jobs, largest first, so that the last to
// finish is a short one.
func (r *Record) pending() []job {
	all := slices.Clone(r.plan.jobs)
	slices.SortStableFunc(all, func(a, b job) int { return cmp.Compare(b.memory, a.memory) })
	var jobs []job
	for n := range r.Shard.Share(len(all)) {
		if j := all[r.Shard.Item(n)]; r.Outcomes[j.name] == nil {
			jobs = append(jobs, j)
		}
	}
	return jobs
}

// Pending returns how many simulations are still to be run.
func (r *Record) Pending() int { return len(r.pending()) }

// Memory returns what the largest of them needs of the host, roughly.
func (r *Record) Memory(host Host) (most env.Size) {
	for _, j := range r.pending() {
		most = max(most, host.need(j))
	}
	return most
}

// Run runs the unfinished jobs, and calls finished after each is in the record. If
// ctx ends or a job fails it returns at once, and abandons those under way.
func (r *Record) Run(ctx context.Context, host Host, finished func() error) error {
	type ending struct {
		job
		outcome *Outcome
		err     error
	}
	pending := r.pending()
	endings := make(chan ending, len(pending))
	running, free := 0, host.Memory
	for len(pending) > 0 || running > 0 {
		next := slices.IndexFunc(pending, func(j job) bool { return host.need(j) <= free || running == 0 })
		if next >= 0 && running < max(host.Jobs, 1) {
			j := pending[next]
			pending, running, free = slices.Delete(pending, next, next+1), running+1, free-host.need(j)
			if host.spills(j) {
				defer func() { _ = spill.Discard(host.scratchFile(j)) }() // if it is abandoned; else the next run will
			}
			go func() {
				outcome, err := host.run(j)
				endings <- ending{j, outcome, err}
			}()
			continue
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case end := <-endings:
			if _, ofTheHost := errors.AsType[*fs.PathError](end.err); ofTheHost {
				return fmt.Errorf("cannot keep the simulated disks in a scratch file: %w", end.err)
			} else if end.err != nil {
				return &JobError{end.name, end.err}
			}
			r.Outcomes[end.name], running, free = end.outcome, running-1, free+host.need(end.job)
			if err := finished(); err != nil {
				return err
			}
		}
	}
	return nil
}
