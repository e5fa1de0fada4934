package env

import (
	"slices"
	"time"
)

// Cond is a queue of tasks that wait for some state to change. The state may
// change again before a woken task runs, so wait in a loop. The zero values of
// Cond, Mutex, Future and Group are ready to use.
type Cond struct {
	first Task // apart from the rest, since there is seldom more than one
	rest  []Task
}

// Wait blocks until Signal or Broadcast. why completes the phrase "waits for".
func (c *Cond) Wait(e Env, why string) { c.WaitFor(e, why, Forever) }

// WaitFor is Wait with a timeout. It reports whether the task was woken in time.
func (c *Cond) WaitFor(e Env, why string, timeout time.Duration) bool {
	self := e.Self()
	if c.first == nil {
		c.first = self
	} else {
		c.rest = append(c.rest, self)
	}
	if e.Park(why, timeout) {
		return true
	}
	if c.first == self {
		c.advance()
	} else {
		c.rest = slices.DeleteFunc(c.rest, func(t Task) bool { return t == self })
	}
	return false
}

// advance takes the first task off the queue.
func (c *Cond) advance() {
	if c.first = nil; len(c.rest) > 0 {
		c.first = c.rest[0]
		c.rest = slices.Delete(c.rest, 0, 1)
	}
}

// Signal wakes the task that has waited longest, if any waits.
func (c *Cond) Signal() {
	if c.first != nil {
		c.first.Wake()
		c.advance()
	}
}

// Broadcast wakes every waiting task.
func (c *Cond) Broadcast() {
	if c.first != nil {
		c.first.Wake()
	}
	for _, t := range c.rest {
		t.Wake()
	}
	c.first, c.rest = nil, c.rest[:0]
}

// Semaphore admits a fixed number of tasks at a time, in order of arrival.
type Semaphore struct {
	// Slots is how many tasks may hold the semaphore; at least one always may.
	Slots int

	wanting int // holders and waiters
	queue   Cond
}

// Acquire blocks until a slot is free, and takes it.
func (s *Semaphore) Acquire(e Env, why string) {
	s.wanting++
	if s.wanting > max(s.Slots, 1) {
		s.queue.Wait(e, why) // Release hands its slot over
	}
}

// Release gives a slot back.
func (s *Semaphore) Release() {
	Assert(s.wanting > 0, "only a holder releases")
	s.wanting--
	s.queue.Signal()
}

// Mutex keeps other tasks out of a section that blocks.
type Mutex struct {
	slot Semaphore
}

// Lock blocks until the mutex is free, and takes it.
func (m *Mutex) Lock(e Env, why string) { m.slot.Acquire(e, why) }

// Unlock frees the mutex.
func (m *Mutex) Unlock() { m.slot.Release() }

// Locked reports whether some task holds the mutex.
func (m *Mutex) Locked() bool { return m.slot.wanting > 0 }

// Future is the outcome of work that may not have finished.
type Future[T any] struct {
	value T
	err   error
	done  bool
	cond  Cond
}

// Resolve sets the outcome, unless it is set. It can be passed to Method.Start.
func (f *Future[T]) Resolve(value T, err error) {
	if !f.done {
		f.value, f.err, f.done = value, err, true
		f.cond.Broadcast()
	}
}

// Done reports whether the outcome is set.
func (f *Future[T]) Done() bool { return f.done }

// Wait blocks until the outcome is set, and returns it.
func (f *Future[T]) Wait(e Env, why string) (T, error) { return f.WaitFor(e, why, Forever) }

// WaitFor is Wait with a timeout, after which it returns ErrTimeout.
func (f *Future[T]) WaitFor(e Env, why string, timeout time.Duration) (T, error) {
	if !f.done && !f.cond.WaitFor(e, why, timeout) {
		return f.value, ErrTimeout
	}
	return f.value, f.err
}

// Group runs tasks side by side and waits for them all.
type Group struct {
	running int
	err     error
	idle    Cond
}

// Go starts f as a task of the group.
func (g *Group) Go(e Env, name string, f func() error) {
	g.running++
	e.Go(name, func() {
		if err := f(); g.err == nil {
			g.err = err
		}
		if g.running--; g.running == 0 {
			g.idle.Broadcast()
		}
	})
}

// Wait blocks until every task has returned, and returns the first error.
func (g *Group) Wait(e Env, why string) error {
	for g.running > 0 {
		g.idle.Wait(e, why)
	}
	return g.err
}

// InParallel calls work for 0 to n-1, on at most so many tasks, and returns the first
// error. After an error it starts no more. what is a verb, such as "sort a log".
func InParallel(e Env, what string, n, tasks int, work func(i int) error) error {
	var group Group
	next := 0
	for range min(n, tasks) {
		group.Go(e, what, func() error {
			for next < n {
				next++
				if err := work(next - 1); err != nil {
					next = n
					return err
				}
			}
			return nil
		})
	}
	return group.Wait(e, "its tasks to "+what)
}
