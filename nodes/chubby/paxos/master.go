package paxos

import (
	"errors"
	"slices"
	"time"

	"github.com/tabletop-sim/tabletop/sim/env"
)

// mastership is phase 2 of one ballot, for as many slots as it lasts. The
// master's log is its own acceptor's votes.
type mastership[R any] struct {
	ballot    Ballot
	leading   bool                    // whether the state machine has been told to Lead
	peers     []peer                  // by replica, this one included
	proposals map[Slot]func(R, error) // who waits for each slot
	elected   env.Time
	leaseEnds env.Time
	ticks     int
}

func (m *mastership[R]) epoch() Epoch { return Epoch(m.ballot) }

// peer is what the master knows of one acceptor.
type peer struct {
	next      Slot     // the first slot to send it
	voted     Slot     // its votes up to here are on its disk
	leaseEnds env.Time // until when it certainly refuses other candidates
	busy      bool     // a call is outstanding, and new entries wait for the next batch
	silent    bool     // the last call failed, so only heartbeats are worth sending
	rebuild   uint64   // the last nonce for which a rejoin entry was proposed
}

// becomeMaster starts phase 2 of a ballot that a majority has promised. It
// proposes the entries that earlier masters left unfinished, and then one that
// begins its own epoch.
func (l *Log[R]) becomeMaster(b Ballot, unfinished []entry) {
	env.Assert(l.promised == b && l.through == l.applied, "a new master has promised its ballot, and not voted in it")
	m := &mastership[R]{ballot: b, peers: make([]peer, len(l.cfg.Replicas)), proposals: map[Slot]func(R, error){}}
	l.campaign, l.master = nil, m
	m.elected = l.leaseClock()
	for i := range m.peers {
		m.peers[i].next = l.applied + 1
	}
	if len(unfinished) > 0 {
		l.e.Probe(probeUnfinished)
	}
	l.propose(append(unfinished, entry{Epoch: m.epoch()})...)
	l.alarm.Stop()
	if len(m.peers) > 1 || l.cfg.MayLead != nil {
		l.alarm = l.e.After(l.cfg.heartbeat(), l.tick)
	}
	if l.e.Bug(bugEarlyLead) {
		l.lead()
	}
}

// lead hands the mastership to the state machine. Until its own first entry is
// applied, a master cannot tell which of its votes were chosen, and so may lack
// writes that its predecessor acknowledged.
func (l *Log[R]) lead() {
	if m := l.master; !m.leading {
		m.leading = true
		l.e.Note(Elected{Group: l.cfg.group(), Epoch: m.epoch(), Applied: l.applied})
		l.machine.Lead(m.epoch())
	}
}

// propose puts entries in the next slots, and asks every acceptor to vote.
func (l *Log[R]) propose(entries ...entry) {
	m := l.master
	for _, e := range entries {
		l.castVote(e)
	}
	through := l.through
	l.vouch(func() {
		if l.master == m {
			m.peers[l.self].voted = through
			l.choose()
		}
	})
	for i := range m.peers {
		if !m.peers[i].silent {
			l.replicate(i)
		}
	}
}

// replicate sends acceptor i what it lacks, or else a heartbeat, unless a call
// to it is outstanding.
func (l *Log[R]) replicate(i int) {
	m := l.master
	p := &m.peers[i]
	if i == l.self || p.busy {
		return
	}
	a := &accept{Ballot: m.ballot, First: p.next, Chosen: l.applied}
	if !p.silent {
		if p.next <= l.base {
			a.Snapshot, a.First = l.snapshot(), l.applied+1
		}
		a.Entries = l.batch(a.First)
	}
	p.busy = true
	sent := l.leaseClock()
	// Allow for a network and a disk that manage a megabyte a second.
	timeout := l.cfg.heartbeat() + time.Duration(a.WireSize())*time.Microsecond
	methodAccept.Start(l.e, l.cfg.Replicas[i], a, timeout, func(reply *accepted, err error) {
		if l.master != m {
			return
		}
		p.busy, p.silent = false, err != nil
		if err == nil {
			l.onAccepted(i, sent, reply)
		} else if errors.Is(err, env.ErrTimeout) {
			l.replicate(i) // after any other failure, wait for the next tick
		}
	})
}

// batch returns the entries from a slot onwards that fit in one call.
func (l *Log[R]) batch(from Slot) []entry {
	var entries []entry
	for s, size := from, 0; s <= l.through && size <= int(l.cfg.BatchSize); s++ {
		entries = append(entries, l.entryAt(s))
		size += l.entryAt(s).size()
	}
	return entries
}

// onAccepted takes acceptor i's answer to a call that was sent at the given time.
func (l *Log[R]) onAccepted(i int, sent env.Time, reply *accepted) {
	m := l.master
	p := &m.peers[i]
	if reply.Promised > m.ballot {
		// Often the higher ballot belongs to a candidate that lost. The others
		// still hold this replica's lease, so it can win again at once.
		l.e.Probe(probeOutbid)
		l.highest = max(l.highest, reply.Promised)
		l.stepDown("an acceptor has promised a higher ballot")
		l.stand()
		return
	}
	p.next = min(reply.Through, l.through) + 1
	if reply.Rebuild != 0 {
		l.readmit(i, reply.Rebuild)
	} else {
		p.voted, p.leaseEnds = p.next-1, sent.Add(env.LessDrift(l.cfg.MasterLease))
		l.choose()
	}
	if p.next <= l.through {
		l.replicate(i)
	}
}

// choose renews the lease, and applies every slot, that a majority has granted.
func (l *Log[R]) choose() {
	l.renewLease()
	l.learn(l.agreed(func(p *peer) Slot { return p.voted }))
}

// agreed returns the greatest value that a majority of the peers have reached.
func (l *Log[R]) agreed[T Slot | env.Time](reached func(*peer) T) T {
	values := make([]T, 0, 8)
	for i := range l.master.peers {
		values = append(values, reached(&l.master.peers[i]))
	}
	slices.Sort(values)
	return values[len(values)-l.majority()]
}

// stepDown ends the mastership, and fails the proposals that are still open.
func (l *Log[R]) stepDown(why string) {
	m := l.master
	l.master = nil
	l.awaitVacancy()
	if m.leading {
		l.e.Note(Deposed{Group: l.cfg.group(), Epoch: m.epoch(), Why: why})
		l.machine.Follow()
	}
	for _, done := range env.Sorted(m.proposals) {
		var none R
		done(none, ErrDeposed)
	}
}
