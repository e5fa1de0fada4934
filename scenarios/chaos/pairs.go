package chaos

import (
	"time"

	"github.com/tabletop-sim/tabletop/scenarios/cluster"
	"github.com/tabletop-sim/tabletop/scenarios/fault"
)

// Some of the hardest cases need two faults on one process at one time, which
// independent draws would seldom arrange.

// add adds a fault, and sometimes a companion to it.
func (w *storm) add(f fault.Fault) {
	w.faults = append(w.faults, f)
	second := fault.Fault{At: f.At, When: f.When, After: f.After, Times: f.Times, Target: f.Target}
	switch {
	case f.Do == fault.Pause && w.percent(30):
		// It wakes to only part of its world, and acts on what it knew.
		second.Do, second.From, second.For = fault.Partition, w.peers(), f.For+w.seconds(1, 15)
	case f.Do == fault.Partition && len(f.From) > 0 && f.When == "" && w.percent(30):
		// One side restarts, has lost what it knew, and cannot ask the other.
		second.Do, second.Target = fault.Crash, w.pick(f.Target, w.pick(f.From...))
		second.At, second.For = f.At+w.within(0, f.For/4), w.within(time.Millisecond, time.Second)
	default:
		return
	}
	w.faults = append(w.faults, second)
}

// zombies adds, to some runs, processes that lose their locks and are not told.
// Each is cut off from Chubby for well over a lease, and goes on acting while its
// successor does.
func (w *storm) zombies() {
	lease := w.s.Cluster.Chubby.Server.SessionLease
	deaf := fault.Fault{Do: fault.Partition, From: []fault.Target{fault.Every(cluster.Chubby)}}
	if w.percent(25) {
		f := deaf
		f.Target = w.member(w.pick(cluster.TabletServer, cluster.TabletServer, cluster.TabletServer, cluster.Master))
		f.At, f.For = w.within(0, w.s.Duration*3/4), lease+w.seconds(10, 30)
		w.faults = append(w.faults, f)
	}
	// Or whoever holds a role sleeps through its lease.
	if w.percent(40) {
		role := w.pick(append(fault.Roles(), fault.ChubbyLeader)...)
		w.add(fault.Fault{At: w.within(0, w.s.Duration*3/4), Do: fault.Pause, Target: role, For: lease + w.seconds(1, 10)})
	}
	// Or it stalls at a probe, and finishes what it was doing once it has been replaced.
	// Few of the probes are ever reached by one job.
	self := fault.SelfIn(w.pick(cluster.TabletServer, cluster.TabletServer, cluster.TabletServer, cluster.Master))
	for range w.pick(0, 0, 0, len(w.probes)/5) {
		f := w.atProbe(deaf)
		f.Target = self
		stall := f
		stall.Do, stall.From, stall.For = fault.Pause, nil, lease+w.seconds(5, 15)
		f.For = stall.For + 5*time.Second
		w.faults = append(w.faults, f, stall)
	}
}
