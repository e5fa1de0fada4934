// Package env is the world as node code sees it: a clock, tasks, a network, a
// disk and a random stream. It is the only boundary between a node and whatever
// runs it. Package sim implements it in virtual time; a runtime on sockets and
// files could implement it too.
//
// A process has one thread of control. Its tasks take turns, and a turn ends
// only at a call that is documented to block, so code between two such calls is
// atomic and needs no lock. Callbacks (timers, asynchronous handlers and
// replies) must not block.
//
// A process can be killed or paused at any blocking call and at any probe. When
// it is killed its tasks, timers and memory end at once, and nothing that it
// deferred can reach the network or the disk.
package env

import (
	"math/rand/v2"
	"time"
)

// Env is one process's view of the world.
type Env interface {
	Clock
	Tasks
	Network
	Instruments

	// Disk returns the files that this address keeps on this machine.
	Disk() Disk

	// Rand returns the random stream of this process. Each restart has a new
	// one, so a 64-bit draw can name an incarnation.
	Rand() *rand.Rand

	// Charge records that the process did n units of work. It does not block:
	// whatever the current turn sends, reads or writes next waits for a core
	// to do that work. Messages and disk transfers are charged by the runtime.
	Charge(w Work, n int)

	// Exit ends the process. It does not return.
	Exit(reason string)
}

// Clock is the time on one machine.
type Clock interface {
	// Now reads the monotonic clock. It keeps running while a process is
	// paused, and may run fast or slow by up to MaxDriftPPM. Readings from
	// different machines cannot be compared.
	Now() Time

	// WallClock reads the time of day, in microseconds since 1970. It may be
	// wrong by any amount and may jump either way.
	WallClock() int64

	// Sleep blocks the current task for d.
	Sleep(d time.Duration)

	// After calls f once d has passed. f must not block.
	After(d time.Duration, f func()) Timer
}

// Tasks runs a process's blocking code. Node code waits with Cond, Mutex,
// Semaphore, Future and Group, which are built on Self and Park.
type Tasks interface {
	// Go starts f as a task once the current turn has ended. The name appears
	// in reports of who waits for what.
	Go(name string, f func())

	// Yield blocks until a core has done the work charged in this turn, which it
	// takes a second at a time. A long computation calls it, so that time passes.
	Yield()

	// Self returns the current task.
	Self() Task

	// Park blocks the current task until it is woken, and reports whether that
	// happened within timeout. why completes the phrase "waits for".
	Park(why string, timeout time.Duration) bool
}

// Task is a task that may be parked.
type Task interface {
	// Wake makes the task runnable if it is blocked in Park.
	Wake()
}

// Forever is the timeout that never passes.
const Forever time.Duration = 1<<63 - 1

// Time is a reading of one machine's monotonic clock. It is always positive, so
// the zero Time is in the past.
type Time int64

// Add returns the reading d after t.
func (t Time) Add(d time.Duration) Time { return t + Time(d) }

// Sub returns the time from u to t.
func (t Time) Sub(u Time) time.Duration { return time.Duration(t - u) }

// MaxDriftPPM bounds the rate error of a healthy monotonic clock, in parts per
// million. It is far above a real crystal's, so that a missing margin shows.
const MaxDriftPPM = 100_000

// LessDrift shortens a lease of length d, so that a holder with the slowest
// healthy clock gives it up before a grantor with the fastest takes it back.
func LessDrift(d time.Duration) time.Duration {
	return d / (1e6 + MaxDriftPPM) * (1e6 - MaxDriftPPM)
}

// Timer is a pending call of After. The zero Timer is already stopped.
type Timer struct {
	Alarm  Alarm
	Serial uint32
}

// Alarm is the runtime's side of a Timer. The runtime may reuse it, and tells
// its uses apart by serial number.
type Alarm interface {
	Cancel(serial uint32)
}

// Stop cancels the call, if it has not been made yet.
func (t Timer) Stop() {
	if t.Alarm != nil {
		t.Alarm.Cancel(t.Serial)
	}
}
