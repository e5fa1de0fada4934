package client

import (
	"errors"
	"time"

	"github.com/tabletop-sim/tabletop/nodes/chubby"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// State is what a client knows of its session.
type State int

// A session moves between Safe and Jeopardy until it is Expired.
const (
	Safe     State = iota // the lease is good
	Jeopardy              // the master may have ended it, so the cache is off and calls block
	Expired               // it is over, by the client's choice or not
)

func (s State) String() string { return [...]string{"safe", "in jeopardy", "expired"}[s] }

// idleLimit is how long a session that serves only calls by name outlives the last.
const idleLimit = time.Minute

// Session keeps handles, locks and cached data valid while its lease is renewed
// (section 2.8).
type Session struct {
	c  *Client
	id chubby.SessionID

	leaseEnds env.Time // no later than at the master
	hold      time.Duration
	over      bool
	announced State
	alarm     env.Timer // for the next change of state
	watchers  []func(State)
	kept      bool // the application has it
	lastUsed  env.Time

	epoch chubby.Epoch // whose notices are being counted
	acked int

	cache   map[string]file
	dropped int // how often anything was dropped from the cache
	handles map[chubby.HandleID]*Handle

	lastChange uint64
	unsettled  []uint64 // the numbers of the changes in progress, in order
}

// begin asks the cell for a session.
func (c *Client) begin() (*Session, error) {
	stop, timer := c.within(c.cfg.GracePeriod)
	defer timer.Stop()
	for {
		s := &Session{c: c, announced: Jeopardy, cache: map[string]file{}, handles: map[chubby.HandleID]*Handle{}}
		nonce := c.e.Rand().Uint64()
		var sent env.Time
		reply, err := c.call(chubby.Begin, callTimeout, stop, func(epoch chubby.Epoch) *chubby.BeginRequest {
			sent, s.epoch = c.e.Now(), epoch
			return &chubby.BeginRequest{Epoch: epoch, Nonce: nonce, Client: c.e.Addr(), Principal: c.cfg.Principal}
		})
		if errors.Is(err, chubby.ErrSessionExpired) {
			continue
		} else if err != nil {
			return nil, err
		}
		s.id, s.lastUsed = reply.Session, c.e.Now()
		s.extend(sent, reply.Lease)
		c.e.Go("chubby keepalive", s.keepAlive)
		return s, nil
	}
}

// Valid reports whether the session's lease is good at this instant, by the
// clock. If so, the master has not ended the session. It is cheap and does not block.
func (s *Session) Valid() bool { return !s.over && s.c.e.Now() < s.leaseEnds }

// State returns the state at this instant, by the clock. Jeopardy lasts for the grace
// period from the end of the lease. It does not block.
func (s *Session) State() State {
	switch {
	case s.Valid():
		return Safe
	case !s.over && s.c.e.Now() < s.leaseEnds.Add(s.c.cfg.GracePeriod):
		return Jeopardy
	}
	return Expired
}

// Watch has f called at each later change of state. f must not block. A paused
// process hears late, so only Valid can justify acting on a lock.
func (s *Session) Watch(f func(State)) { s.watchers = append(s.watchers, f) }

// Close ends the session, which closes its handles and frees its locks at once.
// If it returns ErrUnavailable, they are freed when the lease runs out instead.
func (s *Session) Close() error {
	if s.State() == Expired {
		return nil
	}
	clear(s.handles) // closing them is no event
	s.end()
	stop, timer := s.c.within(s.c.cfg.GracePeriod)
	defer timer.Stop()
	s.lastChange++
	number := s.lastChange
	_, err := s.c.call(chubby.Change, callTimeout, stop, func(epoch chubby.Epoch) *chubby.ChangeRequest {
		return &chubby.ChangeRequest{Epoch: epoch, Session: s.id, Number: number, Verb: chubby.VerbEnd}
	})
	if errors.Is(err, chubby.ErrSessionExpired) {
		return nil
	}
	return err
}

// keepAlive is the task that keeps one KeepAlive at the master at all times.
func (s *Session) keepAlive() {
	e := s.c.e
	e.SetCause(0) // it outlives the call that began the session
	for number := uint64(0); s.kept || len(s.unsettled) > 0 || e.Now().Sub(s.lastUsed) < idleLimit; {
		var req *chubby.KeepAliveRequest
		var sent env.Time
		reply, err := s.c.call(chubby.KeepAlive, s.hold*3/2, s.ended, func(epoch chubby.Epoch) *chubby.KeepAliveRequest {
			number++
			sent, req = e.Now(), &chubby.KeepAliveRequest{Epoch: epoch, Session: s.id, Number: number}
			if epoch == s.epoch {
				req.Acked = s.acked
			}
			return req
		})
		if err != nil || s.State() == Expired {
			s.end()
			return
		}
		s.announce() // after a pause, the alarm may not have rung yet
		s.epoch, s.acked = req.Epoch, req.Acked+len(reply.Notices)
		// The lease vouches for the cache, so the notices come first. But the
		// application hears of events last, when it can act on them.
		for _, n := range reply.Notices {
			s.invalidate(n)
		}
		s.extend(sent, reply.Lease)
		for _, n := range reply.Notices {
			s.deliver(n)
		}
	}
	_ = s.Close() // nobody has the session, and failing that the lease runs out
}

// extend takes a lease that the master granted to a request sent at the given time:
// it sets leaseEnds, which never moves back, and hold, and announces the new state.
func (s *Session) extend(sent env.Time, lease chubby.Lease) {
	// The master counts from when the request arrived, which is later, but
	// perhaps by a faster clock.
	s.leaseEnds, s.hold = max(s.leaseEnds, sent.Add(env.LessDrift(lease.For))), lease.Hold
	s.announce()
}

// end gives the session up.
func (s *Session) end() {
	s.over = true
	s.announce()
}

// ended is the stopper of a call that waits for as long as the session lives.
func (s *Session) ended() error {
	if s.State() == Expired {
		return chubby.ErrSessionExpired
	}
	return nil
}

// announce acts on a change of state, if there has been one, and sets the alarm
// for the next.
func (s *Session) announce() {
	e, state := s.c.e, s.State()
	s.alarm.Stop()
	switch state {
	case Safe:
		s.alarm = e.After(s.leaseEnds.Sub(e.Now()), s.announce)
	case Jeopardy:
		s.alarm = e.After(s.leaseEnds.Add(s.c.cfg.GracePeriod).Sub(e.Now()), s.announce)
	case Expired:
		s.over = true
	}
	if state == s.announced {
		return
	}
	s.announced = state
	s.flush()
	s.c.wakeAll()
	e.Note(StateChanged{Session: s.id, State: state, Valid: s.Valid})
	for _, f := range s.watchers {
		f(state)
	}
	if state == Expired {
		for _, h := range env.Sorted(s.handles) {
			h.raise(chubby.Event{Kind: chubby.HandleInvalid, Name: h.name})
		}
	}
}

// deliver passes a notice on to the handles that it concerns.
func (s *Session) deliver(n chubby.Notice) {
	switch h := s.handles[n.Handle]; {
	case n.Kind == chubby.NoticeFailOver:
		for _, h := range env.Sorted(s.handles) {
			h.lockFreed++ // the notice that it waits for may have been lost
			h.raise(chubby.Event{Kind: chubby.MasterFailedOver, Name: h.name})
		}
		s.c.wakeAll()
	case h != nil && n.Kind == chubby.NoticeLockFree:
		h.lockFreed++
		s.c.wakeAll()
	case h != nil && n.Kind == chubby.NoticeEvent:
		h.raise(n.Event)
	}
}
