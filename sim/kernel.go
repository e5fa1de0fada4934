// Package sim runs node code in virtual time, on modelled machines.
//
// A run is one thread of control and a pure function of the binary, what is set
// up on the Kernel, and the seed. Tasks are coroutines, so node code reads as
// straight-line blocking Go. A Kernel shares nothing with any other: use more
// cores by running several at once.
//
// The methods of Kernel, Machine, Volume and Process that set up a cluster or
// inject a fault may be called between runs, from a function given to
// Kernel.After, or from an observer.
package sim

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math/bits"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/tabletop-sim/tabletop/model/hardware"
	"github.com/tabletop-sim/tabletop/sim/env"
	"github.com/tabletop-sim/tabletop/sim/spill"
)

// Options set up a Kernel. The zero value is a quiet run on default hardware.
type Options struct {
	Seed uint64

	// Hardware is nil for hardware.Default.
	Hardware *hardware.Profile

	// Bugs are switched on for the whole run.
	Bugs []*env.Bug

	// Paranoid copies every message through its serialised form, and fails the
	// run if a message changes after it is sent. That exposes nodes that share
	// memory. It changes nothing in a run of nodes that do not.
	Paranoid bool

	// MaxEvents, if not zero, fails a run that goes on for more events.
	MaxEvents uint64

	// Watchdog, if not zero, fails a run in which node code loops for that much
	// real time without calling the kernel. The loop cannot be stopped, and keeps
	// a goroutine until the program ends. No other verdict depends on real time.
	Watchdog time.Duration
}

// Kernel is one simulated world.
type Kernel struct {
	now         time.Duration
	events      uint64
	fingerprint uint64
	turn        turn
	host        *task         // the coroutine that is dispatching events
	limit       time.Duration // the time up to which it does
	reached     bool          // it has
	prices      hardware.Prices
	network     *hardware.Network
	rules       []*ActiveRule
	endpoints   map[env.Addr]*endpoint
	exchanges   uint64

	idleTasks    pool[task]
	idleTimers   pool[timer]
	idleCalls    pool[call]
	idleMessages pool[message]

	instruments
	options  Options
	profile  hardware.Profile
	machines []*Machine
	dying    []*Process
	started  uint64
	spill    *spill.Store

	clockError time.Duration

	running     bool
	stopped     bool
	failure     *Failure
	lastAdvance uint64        // the number of the event that last moved the clock
	heartbeat   atomic.Uint64 //determinism:ok only the watchdog reads it
	hang        *Failure      // set when the watchdog abandons the run

	queue wheel
}

// New returns a world with no machines, at time zero. Close it when done.
func New(options Options) *Kernel {
	k := &Kernel{options: options, profile: hardware.Default(), endpoints: map[env.Addr]*endpoint{}}
	if options.Hardware != nil {
		k.profile = *options.Hardware
	}
	k.prices = k.profile.CPU.Prices()
	k.network = hardware.NewNetwork(&k.profile)
	k.instruments = newInstruments(options.Bugs)
	return k
}

// Now returns the true time since the start of the run.
func (k *Kernel) Now() time.Duration { return k.now }

// Events returns how many events have happened, which is the number of the current one.
func (k *Kernel) Events() uint64 { return k.events }

// Fingerprint returns a hash of every event so far. Observers never change it.
func (k *Kernel) Fingerprint() string { return fmt.Sprintf("%016x", k.fingerprint) }

// Network returns the model of the network, to read its utilisation.
func (k *Kernel) Network() *hardware.Network { return k.network }

// SpillTo keeps what is written to large files in a store, and not in the host's memory.
func (k *Kernel) SpillTo(store *spill.Store) { k.spill = store }

// Stream returns the random stream of the entity with the given name. It depends
// only on the seed and the name, so one entity's draws never disturb another's.
func (k *Kernel) Stream(name string) *rand.Rand { return Stream(k.options.Seed, name) }

// Stream is Kernel.Stream, for draws made before there is a Kernel.
func Stream(seed uint64, name string) *rand.Rand {
	sum := sha256.Sum256(append(binary.LittleEndian.AppendUint64(nil, seed), name...))
	return rand.New(rand.NewPCG(binary.LittleEndian.Uint64(sum[:]), binary.LittleEndian.Uint64(sum[8:])))
}

// Run lets events happen until the time is until, Stop is called, or the run
// fails. The error is a *Failure, and every later call returns it again. With
// env.Forever as until, running out of events before Stop is a failure.
func (k *Kernel) Run(until time.Duration) error {
	if k.hang != nil {
		return k.hang
	}
	env.Assert(!k.running, "Run is not called from inside a run")
	if k.options.Watchdog > 0 {
		return k.runWatched(until)
	}
	return k.run(until)
}

// RunFor is Run until d from now.
func (k *Kernel) RunFor(d time.Duration) error { return k.Run(later(k.now, d)) }

// Stop makes Run return once the current event is over.
func (k *Kernel) Stop() { k.stopped = true }

func (k *Kernel) run(until time.Duration) error {
	k.running, k.stopped = true, k.failure != nil
	defer func() { k.running = false }()
	for !k.stopped {
		limit := min(until, k.nextSample())
		if !k.dispatchUntil(limit) {
			continue
		}
		if until == env.Forever && k.queue.words == 0 {
			k.failStalled()
			break
		}
		k.now = max(k.now, limit)
		k.sample()
		if limit == until {
			break
		}
	}
	if k.failure != nil {
		return k.failure
	}
	return nil
}

func (k *Kernel) mix(x uint64) {
	k.fingerprint = bits.RotateLeft64((k.fingerprint^x)*0x9e3779b97f4a7c15, 29) + 1
}

func (k *Kernel) schedule(e *event, at time.Duration) {
	e.at, e.due = at, 0
	k.queue.add(e)
}

// later returns t+d, without overflow and never before t.
func later(t, d time.Duration) time.Duration { return t + min(max(d, 0), env.Forever-t) }

// Close ends every task, so that no coroutine outlives the run. It tells no observer.
func (k *Kernel) Close() {
	if k.hang != nil {
		return
	}
	k.turn, k.host = turn{}, nil
	for _, p := range k.Processes() {
		p.dead, p.machine.processes, k.dying = true, nil, append(k.dying, p)
	}
	k.reap()
	for t := k.idleTasks.get(); t != nil; t = k.idleTasks.get() {
		if t.stop != nil {
			t.stop()
		}
	}
}
