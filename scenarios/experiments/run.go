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

	// Show, if set, is told what the longest-running simulation is doing, as that changes.
	Show func(stage string)
}

// spills reports whether j is to keep its simulated disks in a scratch file.
func (h Host) spills(j job) bool {
	return h.Scratch != "" && j.spilledMemory > 0 && j.memory > h.Memory
}

func (h Host) need(j job) env.Size {
	if h.spills(j) {
		return j.spilledMemory
	}
	return j.memory
}

func (h Host) run(j job, at site) (outcome *Outcome, err error) {
	if !h.spills(j) {
		return j.run(at)
	}
	if at.scratch, err = spill.Create(h.scratchFile(j)); err != nil {
		return nil, err
	}
	outcome, err = j.run(at)
	return outcome, cmp.Or(at.scratch.Close(), err)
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

// News comes from a running job: a new stage, the outcome of a shorter job, or its end.
type news struct {
	job     string
	stage   string
	outcome *Outcome
	ended   bool
	err     error
}

// start runs j in the background, and sends news of it until ctx ends.
func (h Host) start(ctx context.Context, j job, to chan<- news) {
	send := func(n news) {
		select {
		case to <- n:
		case <-ctx.Done():
		}
	}
	go func() {
		send(news{job: j.name, stage: j.name})
		outcome, err := h.run(j, site{
			show: func(stage string) { send(news{job: j.name, stage: stage}) },
			keep: func(job string, outcome *Outcome) { send(news{job: job, outcome: outcome}) },
		})
		send(news{job: j.name, outcome: outcome, ended: true, err: err})
	}()
}

// Run runs the unfinished jobs, and calls grown whenever the record gains an outcome.
// If ctx ends or a job fails it returns at once, and abandons those under way.
func (r *Record) Run(ctx context.Context, host Host, grown func() error) error {
	ctx, abandon := context.WithCancel(ctx)
	defer abandon()
	var running []job
	stages, shown := map[string]string{}, ""
	pending, free, inbox := r.pending(), host.Memory, make(chan news)
	for len(pending)+len(running) > 0 {
		next := slices.IndexFunc(pending, func(j job) bool { return host.need(j) <= free || len(running) == 0 })
		if next >= 0 && len(running) < max(host.Jobs, 1) {
			j := pending[next]
			pending, running, free = slices.Delete(pending, next, next+1), append(running, j), free-host.need(j)
			if host.spills(j) {
				defer func() { _ = spill.Discard(host.scratchFile(j)) }() // if it is abandoned; else the next run will
			}
			host.start(ctx, j, inbox)
			continue
		}
		var n news
		select {
		case <-ctx.Done():
			return ctx.Err()
		case n = <-inbox:
		}
		if _, ofTheHost := errors.AsType[*fs.PathError](n.err); ofTheHost {
			return fmt.Errorf("cannot keep the simulated disks in a scratch file: %w", n.err)
		} else if n.err != nil {
			return &JobError{n.job, n.err}
		}
		stages[n.job] = n.stage
		if n.ended {
			i := slices.IndexFunc(running, func(j job) bool { return j.name == n.job })
			free += host.need(running[i])
			running = slices.Delete(running, i, i+1)
		}
		if host.Show != nil && len(running) > 0 && stages[running[0].name] != shown {
			shown = stages[running[0].name]
			host.Show(shown)
		}
		if n.outcome != nil {
			r.Outcomes[n.job] = n.outcome
			if err := grown(); err != nil {
				return err
			}
		}
	}
	return nil
}
