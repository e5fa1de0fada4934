package paxos

import (
	"math"
	"time"

	"github.com/tabletop-sim/tabletop/sim/env"
)

// The master lease (section 5.2). An acceptor that answers a master refuses all
// other candidates for a while. So while a majority's refusals last, no other
// replica can be elected, and the master may answer reads from its own state.

// grant is an acceptor's side of the lease.
type grant struct {
	holder int // a replica, or nobody
	until  env.Time
}

// nobody holds a lease that excludes every candidate.
const nobody = -1

// grantLease refuses all candidates but holder for one lease from now.
func (l *Log[R]) grantLease(holder int) {
	l.lease = grant{holder: holder, until: l.e.Now().Add(l.cfg.MasterLease)}
}

// leasedToOther reports whether a lease forbids promising ballot b. A master is
// part of its own majority, so it refuses everyone until it steps down.
func (l *Log[R]) leasedToOther(b Ballot) bool {
	return l.master != nil || l.e.Now() < l.lease.until && l.lease.holder != l.proposer(b)
}

// HoldsLease reports whether, at this instant, this replica is the only master
// and its state machine has every value that any replica has applied.
func (l *Log[R]) HoldsLease() bool {
	m := l.master
	return m != nil && m.leading && l.leaseClock() < m.leaseEnds
}

// leaseClock is the clock by which the master times its lease. It must run on
// while the process is paused.
func (l *Log[R]) leaseClock() env.Time {
	if l.e.Bug(bugLeaseByTicks) {
		return env.Time(1).Add(time.Duration(l.master.ticks) * l.cfg.heartbeat())
	}
	return l.e.Now()
}

// renewLease extends the lease as far as a majority has granted it. Each grant
// is counted from when it was asked for, which is before the acceptor began to
// count, and is shortened to allow for drift.
func (l *Log[R]) renewLease() {
	m := l.master
	lapsed := l.leaseClock() >= m.leaseEnds
	m.peers[l.self].leaseEnds = math.MaxInt64
	m.leaseEnds = l.agreed(func(p *peer) env.Time { return p.leaseEnds })
	if lapsed && l.leaseClock() < m.leaseEnds {
		l.e.Note(Leased{Group: l.cfg.group(), Epoch: m.epoch(), Holds: func() bool { return l.master == m && l.HoldsLease() }})
	}
}

// tick sends heartbeats. A master that has lost its lease steps down instead: it
// may be one that can send but not receive, whose heartbeats would keep the
// others from electing anyone.
func (l *Log[R]) tick() {
	m := l.master
	m.ticks++
	switch {
	case l.leaseClock() >= max(m.leaseEnds, m.elected.Add(l.cfg.MasterLease)):
		l.e.Probe(probeLeaseLost)
		l.stepDown("its lease ran out")
	case !l.cfg.mayLead():
		l.stepDown("it may no longer lead")
	case m.ticks%abdicateEvery == 0 && l.e.Rarely(hookAbdicate):
		l.stepDown("it chose to")
		l.stand()
	default:
		l.alarm = l.e.After(l.cfg.heartbeat(), l.tick)
		for i := range m.peers {
			l.replicate(i)
		}
	}
}
