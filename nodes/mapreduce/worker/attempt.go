package worker

import (
	"errors"
	"math/bits"

	"github.com/tabletop-sim/tabletop/nodes/mapreduce"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// errCancelled ends an attempt that the master no longer wants. Nobody hears of it.
const errCancelled env.Error = "the attempt was cancelled"

// An attempt is one execution of a task.
type attempt struct {
	*session
	*mapreduce.Assignment
	status    mapreduce.Status
	shuffle   *shuffle // of a reduce task
	cancelled bool
}

// start begins an attempt, whose end answers the master's ping.
func (s *session) start(assignment *mapreduce.Assignment) *attempt {
	a := &attempt{session: s, Assignment: assignment}
	run := a.runMap
	if a.Task.Phase == mapreduce.ReducePhase {
		run, a.shuffle = a.runReduce, newShuffle(a)
	}
	s.e.Go(a.Task.String(), func() {
		program, err := s.programs.Load(s.spec.Program, s.spec.Argument)
		if err == nil {
			err = run(program)
		}
		if !a.cancelled {
			a.conclude(err)
			s.answer()
		}
	})
	return a
}

// conclude records how the attempt ended.
func (a *attempt) conclude(err error) {
	if err == nil {
		a.status.State = mapreduce.Succeeded
		return
	}
	a.status.State, a.status.Error = mapreduce.Hopeless, err.Error()
	if crash, ok := errors.AsType[*mapreduce.CrashError](err); ok {
		a.status.State, a.status.Record = mapreduce.Crashed, crash.Record
	} else if mapreduce.Transient(err) {
		a.status.State = mapreduce.Faulted
	}
}

// cancel makes the attempt stop at its next pause.
func (a *attempt) cancel() {
	if a.cancelled = true; a.shuffle != nil {
		a.shuffle.changed.Signal()
	}
}

// pause waits for a core to do the work so far, and returns errCancelled if the rest
// is not wanted.
func (a *attempt) pause() error {
	if a.e.Yield(); a.cancelled {
		return errCancelled
	}
	return nil
}

// fillerRecord is how much filler stands for one more record. It lets one record with
// a long tail of filler cost what a run of the 100-byte records of §5 would.
const fillerRecord = 100

// weight returns how many records a value stands for.
func weight(value env.Blob) int { return 1 + value.Filler/fillerRecord }

// work does n units of work a piece at a time, so that a cancelled attempt soon gives
// up its core.
func (a *attempt) work(kind env.Work, n int) error {
	const piece = 1 << 19
	for ; n > 0; n -= piece {
		a.e.Charge(kind, min(n, piece))
		if err := a.pause(); err != nil {
			return err
		}
	}
	return nil
}

// workOfGrouping charges for sorting pairs and passing each to the user's function.
func (a *attempt) workOfGrouping(pairs []mapreduce.Pair) error {
	n := 0
	for _, p := range pairs {
		n += weight(p.Value)
	}
	if err := a.work(env.Compare, n*bits.Len(uint(n))); err != nil {
		return err
	}
	return a.work(env.Visit, n)
}
