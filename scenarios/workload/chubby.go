package workload

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/tabletop-sim/tabletop/model/spec"
	"github.com/tabletop-sim/tabletop/nodes/chubby"
	"github.com/tabletop-sim/tabletop/nodes/chubby/client"
	"github.com/tabletop-sim/tabletop/scenarios/history"
	"github.com/tabletop-sim/tabletop/scenarios/settings"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// ChubbyConfig is what clients do to Chubby directly, beside what Bigtable does.
type ChubbyConfig struct {
	Rate        float64 `yaml:"rate" doc:"Chubby operations a second, all clients together; 0 is none"`
	Files       int     `yaml:"files" doc:"files that the clients read, write, create and delete"`
	Locks       int     `yaml:"locks" doc:"locks that the clients compete for; every second one has a lock-delay"`
	ReadPercent int     `yaml:"read_percent" doc:"share of the operations on files that are reads"`
	Ephemeral   bool    `yaml:"ephemeral" doc:"clients also open and close ephemeral files, which an access list guards"`
}

// DefaultChubbyConfig returns a workload that does nothing until it has a rate.
func DefaultChubbyConfig() ChubbyConfig { return ChubbyConfig{Files: 2, Locks: 2, ReadPercent: 70} }

// DrawChubby returns a random workload, which is often idle.
func DrawChubby(r *rand.Rand) ChubbyConfig {
	return ChubbyConfig{Rate: pick(r, 0, 0, 0.5, 1.5), Files: 1 + r.IntN(2), Locks: r.IntN(3), ReadPercent: pick(r, 60, 85), Ephemeral: chance(r, 50)}
}

// Validate refuses impossible settings.
func (c ChubbyConfig) Validate() error {
	switch {
	case !(c.Rate == 0 || c.Rate >= 0.001 && c.Rate <= 1000):
		return settings.Errorf("rate", "%v is neither 0 nor between 0.001 and 1000", c.Rate)
	case c.Files < 0 || c.Files > 1000:
		return settings.Errorf("files", "%d is not between 0 and 1000", c.Files)
	case c.Locks < 0 || c.Locks > 1000:
		return settings.Errorf("locks", "%d is not between 0 and 1000", c.Locks)
	case c.Rate > 0 && c.Files+c.Locks == 0:
		return settings.Errorf("rate", "there are no files or locks to operate on")
	case c.ReadPercent < 0 || c.ReadPercent > 100:
		return settings.Errorf("read_percent", "%d is not between 0 and 100", c.ReadPercent)
	}
	return nil
}

// Chubby is the workload of files and locks. It stands outside the simulated world.
type Chubby struct {
	cfg      ChubbyConfig
	clients  int
	lease    time.Duration // of a session
	r        *rand.Rand
	recorder *history.Recorder
	stopped  bool

	values   int                   // how many values and holders have been named
	tenures  []*tenure             // those whose holders may still believe in them
	sequence map[string]*tenure    // by lock, the last that was exclusive
	acls     map[string]aclChanges // by file

	violations []string
}

// NewChubby returns the workload of so many clients, whose sessions have the given
// lease. Nothing else draws from r.
func NewChubby(cfg ChubbyConfig, clients int, lease time.Duration, r *rand.Rand, recorder *history.Recorder) *Chubby {
	return &Chubby{cfg: cfg, clients: clients, lease: lease, r: r, recorder: recorder, sequence: map[string]*tenure{}, acls: map[string]aclChanges{}}
}

// chubbyUser is one life of one client.
type chubbyUser struct {
	*Chubby
	e       env.Env
	index   int
	c       *client.Client
	seen    map[string]sighting
	handles map[string]*client.Handle
	held    map[string]*tenure

	presence *presence // or nil
	watching bool
}

func (w *Chubby) user(e env.Env, index int, c *client.Client) *chubbyUser {
	return &chubbyUser{Chubby: w, e: e, index: index, c: c, seen: map[string]sighting{}, handles: map[string]*client.Handle{}, held: map[string]*tenure{}}
}

func chubbyFile(i int) string { return fmt.Sprint("/file", i) }
func chubbyLock(i int) string { return fmt.Sprint("/lock", i) }

// Client is a task of client i, each time that it starts. It returns after Stop,
// once it has released its locks and its ephemeral file.
func (w *Chubby) Client(e env.Env, i int, c *client.Client) {
	if w.cfg.Rate == 0 {
		return
	}
	u := w.user(e, i, c)
	pause := time.Duration(float64(w.clients) * float64(time.Second) / w.cfg.Rate)
	for !w.stopped {
		// Waking at least every few seconds frees the locks soon after Stop.
		for left := env.Exponential(w.r, pause); left > 0 && !w.stopped; left -= 10 * time.Second {
			e.Sleep(min(left, 10*time.Second))
		}
		switch n := w.r.IntN(2*w.cfg.Files + w.cfg.Locks); {
		case w.stopped:
		case w.cfg.Ephemeral && chance(w.r, 10):
			u.usePresence()
		case n < w.cfg.Locks:
			u.mayWatch(chubbyLock(n))
			u.useLock(n)
		default:
			name := chubbyFile((n - w.cfg.Locks) / 2)
			u.mayWatch(name)
			u.useFile(name)
		}
	}
	for _, t := range env.Sorted(u.held) {
		u.release(t)
	}
	u.withdraw()
}

// Stop keeps the clients from starting any more operations.
func (w *Chubby) Stop() { w.stopped = true }

// Final reads every file, and takes and releases every lock, once all has healed.
// It returns an error if that takes longer than bound.
func (w *Chubby) Final(e env.Env, c *client.Client, bound time.Duration) error {
	if w.cfg.Rate == 0 {
		return nil
	}
	u, limit := w.user(e, w.clients, c), newRecovery(e, bound)
	retry := func(what string, attempt func() error) error {
		return limit.insist("using the Chubby node "+what, env.Backoff{Min: time.Second, Max: 8 * time.Second}, attempt)
	}
	for i := range w.cfg.Files {
		if err := retry(chubbyFile(i), func() error { return u.read(chubbyFile(i), c.ReadUncached) }); err != nil {
			return err
		}
	}
	for i := range w.cfg.Locks {
		if err := retry(chubbyLock(i), func() error { return u.acquire(i, chubby.Exclusive, false) }); err != nil {
			return err
		}
		u.release(u.held[chubbyLock(i)])
	}
	if w.cfg.Ephemeral {
		return retry("/", u.noPresences)
	}
	return nil
}

// handle returns this client's handle on a node, opening one if it has none.
func (u *chubbyUser) handle(name string, o client.Options) (*client.Handle, error) {
	if u.handles[name] == nil {
		s, err := u.c.Session()
		if err != nil {
			return nil, err
		}
		h, err := s.Open(name, o)
		if err != nil {
			return nil, err
		}
		u.handles[name] = h
	}
	return u.handles[name], nil
}

// name returns a value or a holder's name that no other operation uses.
func (w *Chubby) name(prefix string) string {
	w.values++
	return fmt.Sprint(prefix, w.values)
}

func (u *chubbyUser) begin(op spec.Op) int {
	op.Client = u.index
	return u.recorder.Begin(u.e, op)
}

// end records a return. After an error, it closes any handle on the node.
func (u *chubbyUser) end(index int, name string, err error, result spec.Result) {
	switch {
	case err == nil:
		u.recorder.End(index, spec.OK, result)
		return
	case errors.Is(err, chubby.ErrUnknownOutcome):
		u.recorder.End(index, spec.Unknown, result)
	default:
		u.recorder.End(index, spec.Failed, result)
	}
	u.close(name)
}

func (u *chubbyUser) close(name string) {
	if h := u.handles[name]; h != nil {
		delete(u.handles, name)
		delete(u.held, name)
		h.Close()
	}
}
