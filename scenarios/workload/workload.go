// Package workload is what the clients of a scenario do, and the record of it.
//
// Every workload is a list of operations, each with a client and a time. The
// register and rich kinds draw theirs from the seed before the run begins. Values
// are unique, so a read shows which write it saw. Nothing here knows which faults
// or bugs a run has.
package workload

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/tabletop-sim/tabletop/model/spec"
	"github.com/tabletop-sim/tabletop/nodes/bigtable"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/client"
	"github.com/tabletop-sim/tabletop/scenarios/history"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// Setting is what a workload needs from the run that it is part of.
type Setting struct {
	Clients  int
	Duration time.Duration
	Rand     *rand.Rand // a stream that nothing else draws from
	Recorder *history.Recorder
	// Connect returns a new Bigtable client in e's process, which acts as user.
	Connect func(e env.Env, user string) *client.Client
}

// Workload is the Bigtable workload of one run. Like its Recorder it stands
// outside the simulated world, so a client that restarts goes on down its list.
type Workload struct {
	cfg     Config // a list, or none
	setting Setting
	codec   codec
	queues  [][]*Operation // what each client has yet to start
	start   time.Duration
	stopped bool

	latest     map[cell]spec.Value // what a client last wrote or saw
	doubts     map[string][]int    // by row, the writes that may have taken effect unseen
	restarted  map[int]int         // by client, the length of the history when it last started
	finals     int                 // how many values Final has written
	violations []string
}

type cell struct{ row, column string }

// New plans a workload whose Config is valid and Fits the setting.
func New(cfg Config, setting Setting) *Workload {
	cfg = cfg.Expand(setting.Rand, setting.Clients, setting.Duration)
	cfg.Families = cfg.families()
	w := &Workload{
		cfg: cfg, setting: setting, codec: codec{int(cfg.ValueSize), map[string]spec.Kind{}},
		queues: make([][]*Operation, setting.Clients), latest: map[cell]spec.Value{}, doubts: map[string][]int{}, restarted: map[int]int{},
	}
	for i := range cfg.Operations {
		o := &cfg.Operations[i]
		w.queues[o.Client] = append(w.queues[o.Client], o)
		if kind := spec.Kind(o.Op); kind == spec.Increment || kind == spec.Append {
			w.codec.learn(new(w.request(o)))
		}
	}
	for _, queue := range w.queues {
		slices.SortStableFunc(queue, func(a, b *Operation) int { return cmp.Compare(a.At, b.At) })
	}
	seen := setting.Recorder.History()
	seen.Ops = slices.Grow(seen.Ops, len(cfg.Operations)*5/4)
	for _, f := range cfg.Families {
		if f.Versions != 1 && cfg.Kind != None {
			seen.Families = append(seen.Families, spec.Family{Table: Table, Name: f.Name, Versions: f.Versions})
		}
	}
	return w
}

func (w *Workload) request(o *Operation) spec.Op { return o.request(w.cfg.Families[0].Name) }

// setupAttempts bounds Setup, each attempt of which lasts up to a client's deadline.
const setupAttempts = 10

// Setup creates the table. The operations' times count from when it returns.
func (w *Workload) Setup(e env.Env) error {
	if w.cfg.Kind == None {
		return nil
	}
	c := w.setting.Connect(e, staff)
	var err error
	for range setupAttempts {
		err = c.CreateTable(Table, w.cfg.creation(), w.cfg.splitKeys()...)
		if err == nil || errors.Is(err, bigtable.ErrExists) {
			w.start = w.setting.Recorder.Now()
			return nil
		}
		e.Sleep(time.Second)
	}
	return fmt.Errorf("creating table %s: %w", Table, err)
}

// Client is the first task of client i, each time that it starts. It returns once
// it has started its last operation, or after Stop.
func (w *Workload) Client(e env.Env, i int) {
	w.forget(i)
	s := w.session(e, i)
	window := env.Semaphore{Slots: w.cfg.Window}
	for len(w.queues[i]) > 0 && !w.stopped {
		if err := s.open(); err != nil {
			e.Sleep(time.Second)
			continue
		}
		if wait := w.start + w.queues[i][0].At - w.setting.Recorder.Now(); wait > 0 {
			e.Sleep(wait)
		}
		window.Acquire(e, "one of its operations to return")
		if w.stopped {
			return
		}
		next := w.take(i)
		e.Go("operation", func() {
			s.perform(next)
			window.Release()
		})
	}
}

// take removes a client's next operation, or batch of them, from its queue.
func (w *Workload) take(i int) []*Operation {
	queue, n := w.queues[i], 1
	for n < len(queue) && queue[n-1].Batch && queue[n-1].isMutation() && queue[n].isMutation() {
		n++
	}
	w.queues[i] = queue[n:]
	return queue[:n]
}

// Stop keeps the clients from starting any more operations.
func (w *Workload) Stop() { w.stopped = true }

// Violations describes the wrong answers that a history cannot show: an operation
// that access control should have refused, or a refusal without cause.
func (w *Workload) Violations() []string { return w.violations }
