package invariants_test

import (
	"cmp"
	"slices"
	"testing"
	"time"

	"github.com/tabletop-sim/tabletop/nodes/gfs"
	"github.com/tabletop-sim/tabletop/scenarios/invariants"
	"github.com/tabletop-sim/tabletop/scenarios/result"
	"github.com/tabletop-sim/tabletop/sim"
	"github.com/tabletop-sim/tabletop/sim/env"
	"github.com/tabletop-sim/tabletop/sim/simtest"
)

func TestEachCheckOfGFSCanFail(t *testing.T) {
	type said struct {
		by   env.Addr
		fact env.Fact
	}
	lease := func(v gfs.Version, primary env.Addr, others ...env.Addr) (facts []said) {
		for _, addr := range append(others, primary) {
			facts = append(facts, said{addr, gfs.ReplicaStored{Handle: 1, Version: v, Created: v == 1}})
		}
		return append(facts, said{"m", gfs.ChunkCommitted{Handle: 1, Version: v, Replicas: 2}}, said{"m", gfs.LeaseGranted{Handle: 1, Version: v, Primary: primary}})
	}
	batch := func(v gfs.Version, primary env.Addr, appliers ...env.Addr) (facts []said) {
		for _, addr := range appliers {
			facts = append(facts, said{addr, gfs.BatchApplied{Handle: 1, Version: v, Serial: 1}})
		}
		return append(facts, said{primary, gfs.BatchAcknowledged{Handle: 1, Version: v, Serial: 1, End: 10}})
	}
	late := []said{{"deposed", gfs.LeaseGranted{Handle: 1, Version: 2, Primary: "b"}}}
	start := append([]said{{"a", gfs.ChunkserverStarted{}}, {"b", gfs.ChunkserverStarted{}}}, lease(1, "a", "b")...)

	for _, c := range []struct {
		name, want string
		facts      []said
	}{
		{"a write on every replica", "", batch(1, "a", "a", "b")},
		{"a replica is skipped", "gfs-current-replica", batch(1, "a", "a")},
		{"a secondary acts as primary", "gfs-one-primary", batch(1, "b", "a", "b")},
		{"an old primary goes on", "gfs-one-primary", slices.Concat(lease(2, "b", "a"), batch(1, "a", "a", "b"))},
		{"an old lease is told of late", "", slices.Concat(lease(3, "a", "b"), late, batch(3, "a", "a", "b"))},
		{"and its primary goes on", "gfs-one-primary", slices.Concat(lease(3, "a", "b"), late, batch(2, "b", "a", "b"))},
		{"a version is leased twice", "gfs-one-primary", slices.Concat(lease(2, "a", "b"), lease(3, "a", "b"), late)},
		{"a replica is not made again", "gfs-replication", []said{{"b", gfs.ReplicaDropped{Handle: 1}}}},
		{"a stale replica stays", "gfs-garbage", lease(2, "a")},
		{"and an old version is told of late", "gfs-garbage", append(lease(2, "a"), said{"deposed", gfs.ChunkCommitted{Handle: 1, Version: 1, Replicas: 2}})},
		{"an orphan stays", "gfs-garbage", []said{{"m", gfs.ChunkCollected{Handle: 1}}}},
		{"a deleted file stays", "gfs-garbage", []said{{"m", gfs.FileDeleted{File: 1, Path: "/f"}}}},
	} {
		w, got := simtest.New(t, sim.Options{}), ""
		world := invariants.Watch(w.Kernel, sim.Except(), func(v result.Violation) { got = cmp.Or(got, v.Check) })
		for _, s := range slices.Concat(start, c.facts) {
			w.Do(s.by, time.Second, func(e env.Env) { e.Note(s.fact) })
		}
		if pending, _ := world.Pending(); cmp.Or(got, pending) != c.want {
			t.Errorf("%s: failed %q, want %q", c.name, cmp.Or(got, pending), c.want)
		}
	}
}
