package invariants

import (
	"github.com/tabletop-sim/tabletop/nodes/chubby"
	"github.com/tabletop-sim/tabletop/nodes/chubby/client"
	"github.com/tabletop-sim/tabletop/nodes/chubby/server"
	"github.com/tabletop-sim/tabletop/sim"
	"github.com/tabletop-sim/tabletop/sim/env"
)

func watchSessions(w *World) Watcher {
	return &sessionWatcher{w: w, believers: map[chubbySession]believer{}, ended: map[chubbySession]bool{}}
}

// sessionWatcher checks session-lease: no client relies on a session that its
// master has stopped honouring.
type sessionWatcher struct {
	w         *World
	believers map[chubbySession]believer
	ended     map[chubbySession]bool
}

// chubbySession includes the client because a process may use other cells too.
type chubbySession struct {
	client env.Addr
	id     chubby.SessionID
}

type believer struct {
	process *sim.Process
	valid   func() bool
}

func (c *sessionWatcher) Observe(p *sim.Process, fact env.Fact) {
	switch f := fact.(type) {
	case client.StateChanged:
		s := chubbySession{p.Addr(), f.Session}
		c.believers[s] = believer{p, f.Valid}
		if f.State == client.Expired {
			delete(c.believers, s)
		} else if c.ended[s] {
			c.check(s, "has ended")
		}
	case server.LeaseRanOut:
		c.check(chubbySession{f.Client, f.Session}, "has run out at "+string(p.Addr()))
	case server.SessionEnded:
		s := chubbySession{f.Client, f.Session}
		c.ended[s] = true
		c.check(s, "has ended")
	}
}

func (c *sessionWatcher) check(s chubbySession, fate string) {
	if b, ok := c.believers[s]; ok && b.process.Alive() && b.valid() {
		c.w.Fail("session-lease", "%s still relies on Chubby session %d, which %s", s.client, s.id, fate)
	}
}
