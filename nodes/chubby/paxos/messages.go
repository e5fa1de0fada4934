package paxos

import "github.com/tabletop-sim/tabletop/sim/env"

// The two phases of Paxos are the only calls between replicas.
var (
	methodPrepare = env.NewMethod[*prepare, *promise]("paxos.Prepare")
	methodAccept  = env.NewMethod[*accept, *accepted]("paxos.Accept")
)

// Ballot numbers one attempt to become master. Of n replicas, replica i uses only
// the ballots that leave i when divided by n. Zero is below every real ballot.
type Ballot uint64

// entry is what Paxos agrees on for one slot: a value for the state machine, the
// return of a rebuilt replica or, with neither, the beginning of an epoch.
type entry struct {
	Epoch  Epoch // in which it was first proposed
	Value  []byte
	Rejoin *rejoin
}

// size estimates the bytes that the entry takes in a message.
func (e entry) size() int { return 16 + len(e.Value) }

// vote is an entry that an acceptor has accepted.
type vote struct {
	Slot   Slot
	Ballot Ballot
	Entry  entry
}

// snapshot stands for all the entries up to Slot.
type snapshot struct {
	Slot    Slot
	Epoch   Epoch
	Rejoins []uint64
	State   []byte
}

// prepare is phase 1a, for every slot from From onwards.
type prepare struct {
	env.Small
	Ballot Ballot
	From   Slot
}

// promise is phase 1b.
type promise struct {
	Granted  bool
	Promised Ballot // the acceptor's highest promise
	Applied  Slot
	Votes    []vote // from prepare.From onwards
}

func (p *promise) WireSize() int {
	size := 32
	for _, v := range p.Votes {
		size += 16 + v.Entry.size()
	}
	return size
}

// accept is phase 2a, for a run of slots. It also says what has been chosen and
// asks for a lease, so with no entries it is a heartbeat.
type accept struct {
	Ballot   Ballot
	Snapshot *snapshot // for an acceptor that needs slots which the master has dropped
	First    Slot      // the slot of Entries[0]
	Entries  []entry
	Chosen   Slot // every slot up to here is chosen
}

func (a *accept) WireSize() int {
	size := 32
	if a.Snapshot != nil {
		size += len(a.Snapshot.State)
	}
	for _, e := range a.Entries {
		size += e.size()
	}
	return size
}

// accepted is phase 2b.
type accepted struct {
	env.Small
	Promised Ballot // above accept.Ballot in a refusal
	Through  Slot   // the acceptor agrees with the master's log up to here
	Rebuild  uint64 // if not zero, the nonce of a replica that may not vote yet
}
