package invariants

import (
	"slices"

	"github.com/tabletop-sim/tabletop/nodes/bigtable/protocol"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/tabletserver"
	"github.com/tabletop-sim/tabletop/sim"
	"github.com/tabletop-sim/tabletop/sim/env"
)

func watchOwners(w *World) Watcher { return &owners{w: w} }

// owners checks that at most one tablet server is able to answer for a row at any
// instant. A server is able to if it serves the row's tablet and takes itself to
// hold its lock, even if it is paused or no client knows where it is.
//
// That can begin only when it starts to serve a tablet, takes its lock, or comes
// out of jeopardy, so those are the moments to look.
type owners struct {
	w       *World
	servers []*answerer // the living, oldest first
}

type answerer struct {
	process *sim.Process
	lock    tabletserver.LockAcquired
	tablets []protocol.Tablet
}

func (o *owners) Observe(p *sim.Process, f env.Fact) {
	switch f := f.(type) {
	case tabletserver.LockAcquired:
		s := o.server(p)
		if s == nil {
			s = &answerer{process: p}
			o.servers = append(o.servers, s)
		}
		s.lock = f
		o.requireSole(s, s.tablets...)
	case tabletserver.Serving:
		s := o.server(p)
		s.tablets = append(s.tablets, f.Tablet)
		o.requireSole(s, f.Tablet)
	case tabletserver.Stopped:
		s := o.server(p)
		s.tablets = slices.DeleteFunc(s.tablets, func(t protocol.Tablet) bool { return t == f.Tablet })
	}
}

func (o *owners) Ended(p *sim.Process) {
	o.servers = slices.DeleteFunc(o.servers, func(s *answerer) bool { return s.process == p })
}

func (o *owners) server(p *sim.Process) *answerer {
	if i := slices.IndexFunc(o.servers, func(s *answerer) bool { return s.process == p }); i >= 0 {
		return o.servers[i]
	}
	return nil
}

// requireSole fails if another server would answer for a row of s's tablets.
func (o *owners) requireSole(s *answerer, tablets ...protocol.Tablet) {
	if len(tablets) == 0 || !s.lock.WouldAnswer() {
		return
	}
	for _, other := range o.servers {
		if other == s || len(other.tablets) == 0 || !other.lock.WouldAnswer() {
			continue
		}
		for _, mine := range tablets {
			for _, theirs := range other.tablets {
				if mine.Table == theirs.Table && !mine.Range.Intersect(theirs.Range).Empty() {
					o.w.Fail("one-owner", "%v serves %v while %v would still answer for %v",
						s.lock.Server, mine, other.lock.Server, theirs)
					return
				}
			}
		}
	}
}
