package sim

import (
	"fmt"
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
