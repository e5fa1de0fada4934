package workload

import (
	"errors"
	"time"

	"github.com/tabletop-sim/tabletop/nodes/chubby"
	"github.com/tabletop-sim/tabletop/nodes/chubby/client"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// watchedEvents are those that the metadata of a node bears witness to.
const watchedEvents = chubby.ContentsModified | chubby.LockAcquired | chubby.HandleInvalid

const longestWatch = 20 * time.Second

// mayWatch sometimes starts to watch a node, beside the client's other work.
func (u *chubbyUser) mayWatch(name string) {
	if !u.watching && chance(u.r, 15) {
		u.watching = true
		u.e.Go("watch a Chubby node", func() {
			u.watch(name)
			u.watching = false
		})
	}
}

// watch subscribes to a node for a while. Each kind of change that it sees must
// bring an event, or else word of a fail-over. Each event must come from a change
// that a later read sees.
func (u *chubbyUser) watch(name string) {
	s, err := u.c.Session()
	if err != nil {
		return
	}
	var heard chubby.EventKind
	earlier := u.seen[name].stat
	h, err := s.Open(name, client.Options{Events: watchedEvents, OnEvent: func(event chubby.Event) { heard |= event.Kind }})
	if err != nil {
		return
	}
	defer h.Close()
	first, err := h.GetStat()
	if err != nil {
		return
	}
	u.e.Sleep(env.Between(u.r, 0, longestWatch))
	announced := heard & watchedEvents
	last, err := h.GetStat()
	if err != nil && !errors.Is(err, chubby.ErrHandleInvalid) {
		return
	}
	if err == nil && earlier.Instance == last.Instance && announced&^changes(earlier, last) != 0 {
		u.violate("an event about %s was delivered, and a read after it shows no such change", name)
	}
	missed := func() bool { return heard&chubby.MasterFailedOver == 0 && changes(first, last)&^heard != 0 }
	if !missed() {
		return
	}
	// A session that is valid this much later, by any healthy clock, has had a
	// KeepAlive answered since the change, and events travel with those.
	if u.e.Sleep(2 * u.lease); s.Valid() && missed() {
		u.violate("%s changed, and a subscriber whose session lived on was told neither of that nor of a fail-over", name)
	}
}

// changes returns the events that must lie between two readings of one instance of a
// node. The zero Stat stands for its deletion.
func changes(before, after chubby.Stat) (events chubby.EventKind) {
	if after.Instance == 0 {
		return chubby.HandleInvalid
	}
	if after.ContentGeneration > before.ContentGeneration {
		events |= chubby.ContentsModified
	}
	if after.LockGeneration > before.LockGeneration {
		events |= chubby.LockAcquired
	}
	return events
}
