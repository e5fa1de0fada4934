// Package client is the Chubby client library (sections 2.6 to 2.9 of the paper).
// It finds the master (call.go), keeps a session alive (session.go), caches what
// it reads (cache.go), and offers handles (handle.go) and locks (lock.go).
//
// Calls are linearizable, whether or not the cache answers them. They are retried
// through fail-overs and take effect at most once. Every error but
// chubby.ErrUnknownOutcome means that the call had no effect. The examples show
// each promise at work.
package client

import (
	"errors"
	"fmt"
	"path"
	"time"

	"github.com/tabletop-sim/tabletop/nodes/chubby"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// Config is the settings of a client.
type Config struct {
	Replicas  []env.Addr `yaml:"-"`
	Principal string     `yaml:"-"` // who the client is, for access lists

	GracePeriod time.Duration `yaml:"grace_period" doc:"how long a session in jeopardy waits for a master"`
	Cache       bool          `yaml:"cache" doc:"cache contents, metadata and absence at clients"`
}

// DefaultConfig returns the paper's settings.
func DefaultConfig() Config { return Config{GracePeriod: 45 * time.Second, Cache: true} }

// Validate refuses impossible settings.
func (c Config) Validate() error {
	if c.GracePeriod < time.Second || c.GracePeriod > time.Hour {
		return fmt.Errorf("grace_period is %v, and must be from 1s to 1h", c.GracePeriod)
	}
	return nil
}

// Client is one process's link to a cell. Any number of tasks may share it. Its
// calls by name use the current session, and begin a new one when there is none.
//
// Every call that returns an error may block. If no master answers, it gives up
// after a lease and two grace periods at most: one for the session to expire, and
// one to try for another.
type Client struct {
	e   env.Env
	cfg Config

	master     env.Addr // "" while it is not known
	epoch      chubby.Epoch
	nextSearch env.Time
	backoff    env.Backoff
	waiting    []*env.Cond // one for each call that is blocked

	session   *Session
	beginning *env.Future[*Session] // nil unless a task is asking for a session
}

// New returns a client. It sends nothing and does not block.
func New(e env.Env, cfg Config) *Client {
	env.Assert(len(cfg.Replicas) > 0, "a Chubby client knows its cell's replicas")
	return &Client{e: e, cfg: cfg, backoff: searchBackoff()}
}

// Session returns the current session, or begins one if there is none or it has
// ended. It returns ErrUnavailable if no master answers within the grace period.
// A session that has been returned here is not closed for being idle.
func (c *Client) Session() (*Session, error) {
	s, err := c.current()
	if err == nil {
		s.kept = true
	}
	return s, err
}

// current returns a session that has not expired, beginning one if need be.
func (c *Client) current() (*Session, error) {
	if c.session != nil && c.session.State() != Expired {
		return c.session, nil
	}
	if c.beginning != nil {
		return c.beginning.Wait(c.e, "a Chubby session")
	}
	beginning := &env.Future[*Session]{}
	c.beginning = beginning
	s, err := c.begin()
	c.session, c.beginning = s, nil
	beginning.Resolve(s, err)
	return s, err
}

// byName runs a call by name. If its session turns out to have ended, with no
// effect on the call, it runs it once more in a new one.
func (c *Client) byName[T any](doing, name string, f func(*Session) (T, error)) (result T, err error) {
	if err := chubby.CheckName(name); err != nil {
		return result, err
	}
	for range 2 {
		var s *Session
		if s, err = c.current(); err == nil {
			result, err = f(s)
		}
		if !errors.Is(err, chubby.ErrSessionExpired) {
			break
		}
	}
	return result, describe(doing, name, err)
}

// describe says in an error, if there is one, what failed.
func describe(doing, name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s %s: %w", doing, name, err)
}

// Read returns a node's contents, which must not be changed, and its metadata.
// It answers from the cache if it can. A directory has no contents.
func (c *Client) Read(name string) ([]byte, chubby.Stat, error) { return c.read(name, true) }

// ReadUncached is Read that always asks the master and leaves nothing in the
// cache, so that no later write has to wait for this client.
func (c *Client) ReadUncached(name string) ([]byte, chubby.Stat, error) { return c.read(name, false) }

func (c *Client) read(name string, useCache bool) ([]byte, chubby.Stat, error) {
	f, err := c.byName("reading", name, func(s *Session) (file, error) {
		f, err := s.read(chubby.Target{Name: name}, useCache, s.ended)
		if err == nil && f.stat.Instance == 0 {
			err = chubby.ErrNotFound
		}
		return f, err
	})
	return f.contents, f.stat, err
}

// List returns the children of a directory in order of name. It always asks the master.
func (c *Client) List(name string) ([]chubby.Entry, error) {
	return c.byName("listing", name, func(s *Session) ([]chubby.Entry, error) {
		return s.list(chubby.Target{Name: name}, s.ended)
	})
}

// Write replaces a file's contents, creating the file if it is absent.
func (c *Client) Write(name string, contents []byte) (chubby.Stat, error) {
	return c.change("writing", name, chubby.ChangeRequest{Verb: chubby.VerbSetContents, Contents: contents})
}

// WriteIf is Write on condition that the file's instance and content generation
// are still those of was; the zero Stat asks that the file be absent. Otherwise
// it returns ErrGeneration.
func (c *Client) WriteIf(name string, contents []byte, was chubby.Stat) (chubby.Stat, error) {
	version := &chubby.Version{Instance: was.Instance, Generation: was.ContentGeneration}
	return c.change("writing", name, chubby.ChangeRequest{Verb: chubby.VerbSetContents, Contents: contents, If: version})
}

// MakeDirectory creates a directory and those above it, where they are absent.
// If it fails, some of those above may have been made.
func (c *Client) MakeDirectory(name string) error {
	_, stat, err := c.ReadUncached(name)
	switch {
	case stat.Directory:
		return nil
	case errors.Is(err, chubby.ErrNotFound):
		if err := c.MakeDirectory(path.Dir(name)); err != nil {
			return err
		}
	case err != nil && !errors.Is(err, chubby.ErrPermission):
		return err
	}
	_, err = c.change("making directory", name, chubby.ChangeRequest{Verb: chubby.VerbMakeDirectory})
	return err
}

// Remove deletes a file or an empty directory. It returns ErrLocked while the
// node's lock is held or delayed.
func (c *Client) Remove(name string) error {
	_, err := c.change("removing", name, chubby.ChangeRequest{Verb: chubby.VerbDelete})
	return err
}

func (c *Client) change(doing, name string, req chubby.ChangeRequest) (chubby.Stat, error) {
	req.Target.Name = name
	reply, err := c.byName(doing, name, func(s *Session) (chubby.ChangeReply, error) { return s.change(req, s.ended) })
	return reply.Stat, err
}

// CheckSequencer returns nil if the lock is still held as q describes, and
// ErrSequencer if it is not.
func (c *Client) CheckSequencer(q chubby.Sequencer) error {
	_, err := c.byName("checking the sequencer of", q.Name, func(s *Session) (*chubby.QueryReply, error) {
		return s.query(chubby.QueryRequest{Question: chubby.AskSequencer, Target: chubby.Target{Sequencer: &q}}, s.ended)
	})
	return err
}
