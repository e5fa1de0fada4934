package invariants

import (
	"bytes"
	"fmt"
	"hash/crc32"

	"github.com/tabletop-sim/tabletop/nodes/chubby/paxos"
	"github.com/tabletop-sim/tabletop/sim"
	"github.com/tabletop-sim/tabletop/sim/env"
)

func watchPaxos(w *World) Watcher {
	return &paxosWatcher{w: w, groups: map[env.Addr]*paxosGroup{}, words: map[env.Addr]paxos.Vouched{}, rebuilding: map[env.Addr]paxos.Slot{}}
}

// paxosWatcher checks every group that runs Paxos, Chubby's or another:
//
//   - paxos-agreement: a slot has one value, replicas at one slot have one state,
//     and a master begins with every value that any replica has applied;
//   - paxos-durability: a replica that votes remembers what it has vouched for;
//   - master-lease: no replica relies on its lease while another holds one.
type paxosWatcher struct {
	w          *World
	groups     map[env.Addr]*paxosGroup
	words      map[env.Addr]paxos.Vouched // the most that each replica has vouched for
	rebuilding map[env.Addr]paxos.Slot    // what was applied when each rebuild began
}

type paxosGroup struct {
	slots  []chosenSlot // slots[i] is slot i+1
	epoch  paxos.Epoch  // the latest in any slot
	leases []masterLease
}

type chosenSlot struct {
	by    env.Addr // the first to apply it
	epoch paxos.Epoch
	value []byte
	state uint32 // a checksum, where comparesState
}

type masterLease struct {
	holder *sim.Process
	paxos.Leased
}

// comparesState picks the slots at which states are compared: four in each
// doubling. A snapshot is costly, and states that have parted seldom meet again.
func comparesState(slot paxos.Slot) bool { return slot >= 16 && slot/(slot&-slot) < 8 }

func (c *paxosWatcher) group(name env.Addr) *paxosGroup {
	if c.groups[name] == nil {
		c.groups[name] = &paxosGroup{}
	}
	return c.groups[name]
}

func (c *paxosWatcher) Observe(p *sim.Process, fact env.Fact) {
	switch f := fact.(type) {
	case paxos.Applied:
		c.applied(p.Addr(), f)
	case paxos.Elected:
		if g := c.group(f.Group); int(f.Applied) < len(g.slots) && g.epoch < f.Epoch {
			c.w.Fail("paxos-agreement", "%s serves as master from slot %d, but %s has applied slot %d",
				p.Addr(), f.Applied, g.slots[len(g.slots)-1].by, len(g.slots))
		}
	case paxos.Leased:
		c.leased(p, f)
	case paxos.Vouched:
		word := c.words[p.Addr()]
		c.words[p.Addr()] = paxos.Vouched{Ballot: max(word.Ballot, f.Ballot), Through: max(word.Through, f.Through)}
	case paxos.Recovered:
		if word := c.words[p.Addr()]; f.Promised < word.Ballot || f.Last < word.Through {
			c.w.Fail("paxos-durability", "%s vouched for ballot %d and the slots up to %d, and now votes knowing only ballot %d and the slots up to %d",
				p.Addr(), word.Ballot, word.Through, f.Promised, f.Last)
		}
	case paxos.Rebuilding:
		delete(c.words, p.Addr())
		c.rebuilding[p.Addr()] = paxos.Slot(len(c.group(f.Group).slots))
	case paxos.Rebuilt:
		if needed := c.rebuilding[p.Addr()]; f.Applied < needed {
			c.w.Fail("paxos-durability", "%s votes again at slot %d, but slot %d was chosen before it lost its log", p.Addr(), f.Applied, needed)
		}
		delete(c.rebuilding, p.Addr())
	}
}

func (c *paxosWatcher) applied(addr env.Addr, f paxos.Applied) {
	g := c.group(f.Group)
	this := chosenSlot{by: addr, epoch: f.Epoch, value: f.Value}
	if comparesState(f.Slot) {
		this.state = crc32.ChecksumIEEE(f.State.Snapshot())
	}
	if int(f.Slot) > len(g.slots)+1 {
		c.w.Fail("paxos-agreement", "%s applies slot %d, and nobody has applied slot %d", addr, f.Slot, f.Slot-1)
		return
	}
	if int(f.Slot) > len(g.slots) {
		g.slots, g.epoch = append(g.slots, this), max(g.epoch, f.Epoch)
	}
	switch first := g.slots[f.Slot-1]; {
	case first.epoch != this.epoch || !bytes.Equal(first.value, this.value):
		c.w.Fail("paxos-agreement", "in slot %d %s applies a value of epoch %d, and %s applied a different one of epoch %d",
			f.Slot, addr, this.epoch, first.by, first.epoch)
	case first.state != this.state:
		c.w.Fail("paxos-agreement", "after the same %d slots, the state of %s differs from that of %s", f.Slot, addr, first.by)
	}
}

// leased looks at each beginning of a lease, since that is where an overlap begins.
func (c *paxosWatcher) leased(p *sim.Process, f paxos.Leased) {
	g := c.group(f.Group)
	kept := g.leases[:0]
	for _, other := range g.leases {
		if other.holder == p || !other.holder.Alive() {
			continue
		}
		if other.Holds() {
			c.w.Fail("master-lease", "%s holds the master lease of epoch %d while %s still relies on that of epoch %d",
				p.Addr(), f.Epoch, other.holder.Addr(), other.Epoch)
		}
		kept = append(kept, other)
	}
	kept = append(kept, masterLease{p, f})
	g.leases = kept
}

// Pending implements Settler.
func (c *paxosWatcher) Pending() (check, why string) {
	for addr := range env.Sorted(c.rebuilding) {
		if c.w.Process(addr) != nil {
			return "paxos-rebuild", fmt.Sprint(addr, " lost its log and has not been rebuilt")
		}
	}
	return "", ""
}
