package sim

import (
	"fmt"
	"path"
	"runtime"
	"strings"
	"time"

	"github.com/tabletop-sim/tabletop/sim/env"
)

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
