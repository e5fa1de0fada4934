package workload

import (
	"errors"
	"slices"
	"time"

	"github.com/tabletop-sim/tabletop/model/spec"
	"github.com/tabletop-sim/tabletop/nodes/chubby"
	"github.com/tabletop-sim/tabletop/nodes/chubby/client"
)

// tenure is one attempt to hold a lock.
//
// A lock is also released when its session expires, which no client sees happen.
// So a tenure's Release enters the history with its Acquire, with an unknown
// outcome. Its call is then moved later whenever the holder is seen to believe
// in the lock, since Chubby promises that it has not been released by then.
type tenure struct {
	holder    string
	handle    *client.Handle
	sequencer chubby.Sequencer
	release   int // the index of its Release in the history
}

const (
	lockDelay    = 5 * time.Second
	lockPatience = 8 * time.Second // for a blocking Acquire, which could be in a deadlock
)

// useLock does one operation on lock i.
func (u *chubbyUser) useLock(i int) {
	name := chubbyLock(i)
	switch last := u.sequence[name]; {
	case last != nil && chance(u.r, 30):
		pick(u.r, u.checkSequencer, u.checkSequencer, u.writeGuarded)(last)
	case u.held[name] != nil:
		u.release(u.held[name])
	default:
		_ = u.acquire(i, pick(u.r, chubby.Exclusive, chubby.Exclusive, chubby.Shared), chance(u.r, 20)) // the history has the error
	}
}

// acquire tries to take lock i, and if it may wait, does so for a while.
func (u *chubbyUser) acquire(i int, mode chubby.LockMode, wait bool) error {
	name, delay := chubbyLock(i), time.Duration(i%2)*lockDelay
	h, err := u.handle(name, client.Options{Create: client.CreateIfAbsent, LockDelay: delay})
	if err != nil {
		return err
	}
	t := &tenure{holder: u.name("holder"), handle: h}
	t.release = u.begin(spec.Op{Kind: spec.Release, Row: name, Value: t.holder})
	index := u.begin(spec.Op{Kind: spec.Acquire, Row: name, Value: t.holder, Shared: mode == chubby.Shared})
	if wait {
		patience := u.e.After(lockPatience, h.Poison)
		err = h.Acquire(mode)
		patience.Stop()
	} else {
		err = h.TryAcquire(mode)
	}
	if err != nil && !errors.Is(err, chubby.ErrUnknownOutcome) {
		u.recorder.End(t.release, spec.Failed, spec.Result{})
	}
	switch {
	case errors.Is(err, chubby.ErrLocked) && delay > 0:
		u.recorder.End(index, spec.Failed, spec.Result{}) // it may be free and delayed, which the specification lacks
	case errors.Is(err, chubby.ErrLocked):
		u.end(index, name, nil, spec.Result{})
	case err != nil:
		u.end(index, name, err, spec.Result{})
	default:
		t.sequencer, err = h.GetSequencer()
		u.end(index, name, err, spec.Result{Done: true, Number: int64(t.sequencer.Generation)})
		u.held[name], u.tenures = t, append(u.tenures, t)
		if mode == chubby.Exclusive {
			u.sequence[name] = t
		}
		u.witness()
	}
	return err
}

// release gives a lock up. If that fails, the Release stays unknown.
func (u *chubbyUser) release(t *tenure) {
	u.witness()
	name := t.sequencer.Name
	u.tenures = slices.DeleteFunc(u.tenures, func(other *tenure) bool { return other == t })
	delete(u.held, name)
	if t.handle.Release() == nil {
		u.recorder.End(t.release, spec.OK, spec.Result{})
	} else {
		u.close(name)
	}
}

// checkSequencer asks, as a server that t's holder had called would, whether t lasts.
func (u *chubbyUser) checkSequencer(t *tenure) {
	u.consult(t, func() error { return u.c.CheckSequencer(t.sequencer) })
}

// writeGuarded writes a lock's file through a handle that t's sequencer guards. That
// must succeed only while t lasts.
func (u *chubbyUser) writeGuarded(t *tenure) {
	s, err := u.c.Session()
	if err != nil {
		return
	}
	h, err := s.Open(t.sequencer.Name, client.Options{})
	if err != nil {
		return
	}
	h.SetSequencer(t.sequencer)
	u.consult(t, func() error {
		_, err := h.SetContents(nil)
		return err
	})
	h.Close()
}

// consult records a call that succeeds only while t lasts.
func (u *chubbyUser) consult(t *tenure, call func() error) {
	index := u.begin(spec.Op{Kind: spec.CheckLock, Row: t.sequencer.Name, Value: t.holder})
	switch err := call(); {
	case err == nil, errors.Is(err, chubby.ErrSequencer):
		u.recorder.End(index, spec.OK, spec.Result{Done: err == nil})
	default:
		u.recorder.End(index, spec.Failed, spec.Result{})
	}
	u.witness()
}

// witness records, of each holder that believes in its lock now, that its
// Release has not been called yet.
func (w *Chubby) witness() {
	for _, t := range w.tenures {
		if t.handle.Holds() {
			w.recorder.Postpone(t.release)
		}
	}
}
