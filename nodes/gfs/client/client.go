// Package client is the GFS library that applications link (§2.2, §2.4).
//
// A path is absolute and clean, such as "/bigtable/logs/7/1". Directories are
// implicit: one exists while there is a file beneath it, or once it is sealed.
//
// Every call that talks to the cluster blocks, unless its name begins with Start.
// It retries by itself, through fail-overs and lost replicas, until Config.Deadline
// and then returns gfs.ErrUnavailable. Namespace operations are linearizable and
// take effect at most once, however often their requests are repeated. Any number
// of tasks may share a Client or a File.
package client

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tabletop-sim/tabletop/nodes/gfs"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// Config holds a client's settings.
type Config struct {
	Masters []env.Addr `yaml:"-"` // every replica of the master

	Deadline     time.Duration `yaml:"client_deadline" doc:"how long a call keeps retrying"`
	Timeout      time.Duration `yaml:"client_timeout" doc:"how long a client waits for one reply, plus a second a megabyte"`
	TransferSize env.Size      `yaml:"transfer_size" doc:"most bytes in one read from a chunkserver, or one write"`
	PacketSize   env.Size      `yaml:"packet_size" doc:"bytes that a chunkserver receives before it forwards them"`
	InlineSize   env.Size      `yaml:"inline_size" doc:"a write up to this size travels with its request, through the primary; the paper pushes every write"`
	Chain        bool          `yaml:"push_chain" doc:"push data along a chain of replicas, not to each from the client"`
}

// DefaultConfig returns the usual settings, without addresses.
func DefaultConfig() Config {
	return Config{Deadline: time.Minute, Timeout: 3 * time.Second, TransferSize: 4 * env.MiB, PacketSize: 64 * env.KiB, Chain: true}
}

// Validate refuses impossible settings.
func (c Config) Validate() error {
	switch {
	case c.Timeout <= 0 || c.Deadline < c.Timeout:
		return errors.New("client_timeout must be positive, and client_deadline at least as long")
	case c.InlineSize < 0:
		return errors.New("inline_size must not be negative")
	case c.TransferSize < 1 || c.PacketSize < 1:
		return errors.New("transfer_size and packet_size must be positive")
	}
	return nil
}

// Client is one process's connection to a GFS cluster.
type Client struct {
	e      env.Env
	cfg    Config
	place  env.Place
	master int  // the one that answered last
	stale  bool // shadows may answer

	id      uint64
	serial  uint64   // of the last mutation or packet
	waiting []uint64 // the mutations in progress, in order
	clock   tick
	idle    []*read // finished reads, for reuse
}

// tick orders the events of one client.
type tick uint64

// New returns a client. It does not block, and an idle client sends nothing.
func New(e env.Env, cfg Config) *Client {
	env.Assert(len(cfg.Masters) > 0, "a GFS client knows of a master")
	return &Client{e: e, cfg: cfg, place: e.Locate(e.Addr()), id: e.Rand().Uint64()}
}

// NewShadow returns a client whose Open, List and reads may be served by a shadow
// master, and so go on while there is no active one (§5.1.3). What they show may
// be out of date. Its other calls are as usual.
func NewShadow(e env.Env, cfg Config) *Client {
	c := New(e, cfg)
	c.stale, c.master = true, e.Rand().IntN(len(cfg.Masters))
	return c
}

func (c *Client) now() tick {
	c.clock++
	return c.clock
}

// begin names a new mutation. Pass it to end once nobody waits for it.
func (c *Client) begin() gfs.RequestID {
	c.serial++
	c.waiting = append(c.waiting, c.serial)
	return gfs.RequestID{Client: c.id, Serial: c.serial, Floor: c.waiting[0]}
}

func (c *Client) end(id gfs.RequestID) {
	i, _ := slices.BinarySearch(c.waiting, id.Serial)
	c.waiting = slices.Delete(c.waiting, i, i+1)
}

// attempts paces the retries of one call, up to its deadline.
type attempts struct {
	deadline env.Time
	backoff  env.Backoff
	timeouts int
}

func (c *Client) attempts() attempts {
	return attempts{deadline: c.e.Now().Add(c.cfg.Deadline), backoff: env.Backoff{Min: 20 * time.Millisecond, Max: 2 * time.Second}}
}

// timeout returns how long to wait for a call that moves size bytes. It grows
// after time-outs, so that an overloaded server is not sent its work again and again.
// The allowance for data doubles each time. The rest grows once a few servers have
// been tried, since one that is silent is more often dead than slow.
func (c *Client) timeout(a *attempts, size int) time.Duration {
	patience := gfs.Timeout(c.cfg.Timeout<<min(a.timeouts/3, 2), size<<min(a.timeouts, 6))
	return max(min(patience, a.deadline.Sub(c.e.Now())), 0)
}

// failed notes that an attempt ended in err, and returns an error if time is up.
func (c *Client) failed(a *attempts, err error) error {
	if errors.Is(err, env.ErrTimeout) {
		a.timeouts++
	}
	if c.e.Now() >= a.deadline {
		c.e.Probe(probeDeadline)
		return fmt.Errorf("%w: %s", gfs.ErrUnavailable, err.Error())
	}
	return nil
}

// pause returns how long to wait before the next attempt.
func (c *Client) pause(a *attempts) time.Duration {
	return max(min(a.backoff.Next(c.e), a.deadline.Sub(c.e.Now())), 0)
}

// ask calls the master, trying each of its replicas in turn until one gives a definite answer.
func (c *Client) ask[Req, Reply env.Message](a *attempts, method env.Method[Req, Reply], req Req) (Reply, error) {
	for tried := 1; ; tried++ {
		asked := c.master
		reply, err := method.Call(c.e, c.cfg.Masters[asked], req, c.timeout(a, 0))
		if err == nil || definite(err) {
			return reply, err
		}
		if err := c.failed(a, err); err != nil {
			return reply, err
		}
		busy := errors.Is(err, gfs.ErrBusy)
		if !busy && c.master == asked {
			c.master = (asked + 1) % len(c.cfg.Masters)
		}
		if busy || tried%len(c.cfg.Masters) == 0 {
			c.e.Sleep(c.pause(a))
		}
	}
}

// definite reports whether the master would give the same error again.
func definite(err error) bool {
	switch code, _ := errors.AsType[env.Error](err); code {
	case gfs.ErrNotExist, gfs.ErrExist, gfs.ErrSealed, gfs.ErrClosed, gfs.ErrInvalid:
		return true
	default:
		return false
	}
}
