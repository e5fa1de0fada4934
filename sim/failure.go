package sim

import (
	"fmt"
	"path"
	"runtime"
	"strings"
	"time"

	"github.com/tabletop-sim/tabletop/sim/env"
)

// FailureKind is why a run could not go on.
type FailureKind string

// The kinds of Failure.
const (
	Panicked FailureKind = "panic"   // node code panicked
	Stalled  FailureKind = "stall"   // nothing is left to happen
	Spinning FailureKind = "spin"    // things happen, but time does not pass
	Runaway  FailureKind = "runaway" // past Options.MaxEvents
)

// Failure is the end of a run that could not go on.
type Failure struct { //nolint:errname // it is a verdict first, and an error only on its way out of Run
	Kind    FailureKind
	Process env.Addr // empty if no one process is to blame
	At      time.Duration
	Event   uint64
	Message string
	Detail  []string // a stack, innermost first, or who waits for what
}

func (f *Failure) Error() string {
	where := ""
	if f.Process != "" {
		where = " in " + string(f.Process)
	}
	head := fmt.Sprintf("%s%s at %v (event %d): %s", f.Kind, where, f.At, f.Event, f.Message)
	return strings.Join(append([]string{head}, f.Detail...), "\n    ")
}

const (
	maxEventsAtOnce = 1 << 21 // without time passing
	maxPolls        = 1 << 24 // readings of the clock in one turn
)

// spinning is the panic that ends a turn that polls the clock for ever.
type spinning struct{}

func (k *Kernel) fail(kind FailureKind, p *Process, message string, detail []string) {
	k.stopped = true
	if k.failure != nil {
		return
	}
	k.failure = &Failure{Kind: kind, At: k.now, Event: k.events, Message: message, Detail: detail}
	if p != nil {
		k.failure.Process = p.addr
	}
}

// panicked is called with a recovered panic, on the stack that raised it.
func (k *Kernel) panicked(value any) {
	p := k.turn.process
	switch {
	case p != nil && p.dead:
		// A dead process is unwinding, and nothing that it does counts.
	case value == spinning{}:
		k.fail(Spinning, p, "it reads the clock in a loop, but time passes only while a task is blocked", nodeStack())
	default:
		k.fail(Panicked, p, fmt.Sprint(value), nodeStack())
	}
}

// checkProgress is called now and then, before the event e.
func (k *Kernel) checkProgress(e *event) {
	k.heartbeat.Add(1)
	switch limit := k.options.MaxEvents; {
	case k.events-k.lastAdvance > maxEventsAtOnce:
		k.fail(Spinning, e.process, "events follow one another without time passing; the latest is "+e.what(), e.stack())
	case limit > 0 && k.events > limit:
		k.fail(Runaway, e.process, fmt.Sprintf("more than %d events; the latest is %s", limit, e.what()), e.stack())
	}
}

func (e *event) stack() []string {
	if t, ok := e.target.(*task); ok {
		return t.stack()
	}
	return nil
}

func (k *Kernel) failStalled() {
	var waits []string
	for _, w := range k.Waits() {
		waits = append(waits, w.String())
	}
	k.fail(Stalled, nil, "no timer is set and no message is on its way, so nothing more can happen", waits)
}

// Wait is a blocked task.
type Wait struct {
	Process  env.Addr
	Task     string
	For      string
	Sleeping bool // it waits only for time to pass
	Since    time.Duration
	Cause    env.Cause
	Stack    []string // of node code, innermost first
}

func (w Wait) String() string {
	text := fmt.Sprintf("%s: %s waits for %s since %v", w.Process, w.Task, w.For, w.Since.Round(time.Millisecond))
	if len(w.Stack) > 0 {
		text += ", in " + w.Stack[0]
	}
	return text
}

// Waits says who waits for what. Call it between turns.
func (k *Kernel) Waits() []Wait {
	env.Assert(k.turn.process == nil, "tasks are inspected between turns")
	var waits []Wait
	for _, p := range k.Processes() {
		for _, t := range p.tasks {
			if t.why == "" {
				continue // it has not started
			}
			w := Wait{Process: p.addr, Task: t.name, For: t.why, Sleeping: t.why == whySleep, Since: t.since, Cause: t.wake.cause, Stack: t.stack()}
			if t.peer != "" {
				w.For = "a reply to " + t.why + " from " + string(t.peer)
			}
			waits = append(waits, w)
		}
	}
	return waits
}

// stack asks a blocked task where it is.
func (t *task) stack() (frames []string) {
	if t.why != "" {
		t.inspect = &frames
		t.resume()
		t.inspect = nil
	}
	return frames
}

// nodeStack returns the current stack without the frames of Go and of the
// kernel. It holds no addresses, so it is the same in every run.
func nodeStack() []string {
	counters := make([]uintptr, 64)
	frames := runtime.CallersFrames(counters[:runtime.Callers(2, counters)])
	var stack []string
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		function := path.Base(frame.Function)
		if function == "sim.(*Kernel).dispatch" {
			break
		}
		if isNodeCode(function) {
			stack = append(stack, fmt.Sprintf("%s (%s:%d)", function, path.Base(frame.File), frame.Line))
		}
	}
	return stack
}

func isNodeCode(function string) bool {
	pkg, _, _ := strings.Cut(function, ".")
	return pkg != "runtime" && pkg != "iter" && pkg != "sim" && pkg != "env"
}
