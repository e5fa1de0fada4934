package sim

import (
	"iter"
	"time"

	"github.com/tabletop-sim/tabletop/sim/env"
)

// A task is a coroutine. When its function returns it goes back to a pool.
type task struct {
	wake   event // its process is the task's own, and nil while the task is idle
	kernel *Kernel
	next   func() (struct{}, bool)
	yield  func(struct{}) bool
	stop   func()

	function func() // what it runs, unless it is the host
	index    int    // in its process's tasks
	parked   bool   // in Park, so Wake applies
	woken    bool
	readyAt  time.Duration // when the work of its last turn is done

	name    string
	why     string
	peer    env.Addr
	since   time.Duration
	inspect *[]string // set to ask a blocked task for its stack
}

// killed is the panic that unwinds the tasks of a dead process.
type killed struct{}

func (k *Kernel) idleTask() *task {
	t := k.idleTasks.get()
	if t == nil {
		t = &task{kernel: k}
		t.wake.target = t
	}
	return t
}

// adopt gives an idle task to the process.
func (p *Process) adopt(t *task, name string) {
	t.wake.process, t.name, t.why, t.index = p, name, "", len(p.tasks)
	p.tasks = append(p.tasks, t)
}

// retire takes the task from its process.
func (t *task) retire() {
	p := t.wake.process
	last := p.tasks[len(p.tasks)-1]
	p.tasks[t.index], last.index = last, t.index
	p.tasks = p.tasks[:len(p.tasks)-1]
	t.wake.cancel()
	t.wake.process, t.function, t.parked = nil, nil, false
}

// prepare makes the coroutine when it is first needed.
func (t *task) prepare() {
	if t.next == nil {
		t.next, t.stop = iter.Pull(t.loop)
	}
}

// resume switches to the coroutine until that blocks or goes idle. It reports
// false if its goroutine has gone, as a failing test's does.
func (t *task) resume() bool {
	t.prepare()
	_, alive := t.next()
	return alive
}

func (t *task) loop(yield func(struct{}) bool) {
	t.yield = yield
	growStack(0)
	for more := true; more; more = yield(struct{}{}) {
		t.run()
		if t.wake.process != nil {
			t.retire()
		}
		t.kernel.idleTasks.put(t)
	}
}

// growStack gives a new coroutine the stack that most come to need. Growing it
// later, under deep node code, would mean adjusting every frame at each doubling.
//
//go:noinline
func growStack(i int) byte {
	if i == 0 {
		return 0 // the frame has been reserved, and need not be touched
	}
	var frame [10 << 10]byte
	frame[i] = 1
	return frame[i-1]
}

func (t *task) run() {
	k := t.kernel
	defer func() {
		if r := recover(); r != nil {
			k.panicked(r)
		}
	}()
	if t == k.host {
		k.dispatchEvents(t)
	} else if !t.wake.process.dead {
		t.function()
	}
}

// fire gives the rest of the turn to the task.
func (t *task) fire() {
	t.prepare()
	t.kernel.turn.task = t
}

func (t *task) describe() string { return "task " + t.name }

// block ends the task's turn. The caller has arranged for the next one.
func (t *task) block(why string, peer env.Addr) {
	k := t.kernel
	t.why, t.peer, t.since, t.wake.cause = why, peer, k.now, k.turn.cause
	for t.yield(struct{}{}); t.inspect != nil; t.yield(struct{}{}) {
		*t.inspect = nodeStack()
	}
	if t.wake.process.dead {
		panic(killed{})
	}
}

// blockUntil ends the task's turn until a true time.
func (t *task) blockUntil(at time.Duration, why string) {
	t.kernel.schedule(&t.wake, at)
	t.block(why, "")
}

// Wake implements env.Task.
func (t *task) Wake() {
	if t.parked {
		t.parked, t.woken = false, true
		t.wake.cancel()
		t.kernel.schedule(&t.wake, max(t.kernel.now, t.readyAt))
	}
}

// current returns the running task, for a call that blocks.
func (p *Process) current() *task {
	p.enter()
	t := p.kernel.turn.task
	if t == nil {
		panic("a timer, asynchronous handler or reply callback made a call that blocks; start a task with Go")
	}
	return t
}

// Go implements env.Env. It may also be called from outside the process.
func (p *Process) Go(name string, f func()) {
	if p.dead {
		return
	}
	t := p.kernel.idleTask()
	p.adopt(t, name)
	t.function, t.wake.cause = f, p.kernel.turn.cause
	p.kernel.schedule(&t.wake, p.kernel.now)
}

// Self implements env.Env.
func (p *Process) Self() env.Task { return p.current() }

// Park implements env.Env.
func (p *Process) Park(why string, timeout time.Duration) bool {
	t := p.current()
	t.parked, t.woken, t.readyAt = true, false, p.kernel.settle()
	p.setAlarm(&t.wake, timeout)
	t.block(why, "")
	t.parked = false
	return t.woken
}

// Sleep implements env.Env.
func (p *Process) Sleep(d time.Duration) {
	t := p.current()
	p.setAlarm(&t.wake, later(p.kernel.settle()-p.kernel.now, d))
	t.block(whySleep, "")
}

const whySleep = "a sleep to end"

// Yield implements env.Env.
func (p *Process) Yield() {
	t, k := p.current(), p.kernel
	// Long work joins the queue a stint at a time. So others get their turns, and
	// the rest of it feels a change in the machine's speed, or ends with its process.
	for rest := k.turn.owed; ; {
		k.turn.owed = min(rest, p.machine.cpu.Stint())
		rest -= k.turn.owed
		if t.blockUntil(k.settle(), "a core"); rest == 0 {
			return
		}
	}
}
