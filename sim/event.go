package sim

import (
	"time"

	"github.com/tabletop-sim/tabletop/sim/env"
)

// An event is something that will happen. It is embedded in what it happens to.
type event struct {
	next, prev *event
	list       *eventList // nil unless the event is pending
	at         time.Duration
	process    *Process // whose turn it starts, if anyone's
	target     target
	due        env.Time // for a timer, its time on the process's own clock
	cause      env.Cause
}

// A target is a task, a timer, a call or a message.
type target interface {
	fire()
	describe() string
}

// cancel takes a pending event off its list, in constant time.
func (e *event) cancel() {
	l := e.list
	if l == nil {
		return
	}
	e.list = nil
	if e.next == e {
		l.head = nil
		return
	}
	e.prev.next, e.next.prev = e.next, e.prev
	if l.head == e {
		l.head = e.next
	}
}

// An eventList is a ring, first in first out.
type eventList struct {
	head *event
}

func (l *eventList) push(e *event) {
	e.list = l
	head := l.head
	if head == nil {
		l.head, e.next, e.prev = e, e, e
		return
	}
	e.next, e.prev = head, head.prev
	head.prev.next, head.prev = e, e
}
