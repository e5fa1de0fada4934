package chaos

import (
	"cmp"
	"slices"
	"time"

	"github.com/tabletop-sim/tabletop/scenarios/cluster"
	"github.com/tabletop-sim/tabletop/scenarios/fault"
	"github.com/tabletop-sim/tabletop/scenarios/scenario"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// A storm draws the faults of one run.
type storm struct {
	dice
	s      *scenario.Scenario
	shape  cluster.Shape
	kinds  []fault.Kind  // those that this run uses, some more than once
	jobs   []cluster.Job // those that it strikes, likewise
	probes []*env.Probe
	faults []fault.Fault
}

// drawFaults draws the faults of a seed, to fit a valid scenario.
func drawFaults(seed uint64, s *scenario.Scenario) []fault.Fault {
	if s.Cluster.Shape.Workers > 0 {
		return mapReduceFaults(seed, s)
	}
	w := &storm{dice: newDice(seed, "faults"), s: s, shape: s.Cluster.Shape, probes: env.Probes()}
	w.probes = slices.DeleteFunc(w.probes, func(p *env.Probe) bool { return !w.shape.Runs(p.Name) })
	if w.percent(4) {
		return nil
	}
	w.chooseKinds()
	w.chooseJobs()
	w.setClocks()
	w.operate()
	// The numbers below are for a run of the usual length.
	for range min(max(s.Duration/duration, 1), fault.MaxFaults/100) {
		for range w.pick(1, 1, 2, 3, 4) {
			w.burst(w.within(0, s.Duration))
		}
		for range w.pick(0, 3, 6, 12) {
			w.add(w.trap(w.pick(w.kinds...)))
		}
		w.zombies()
	}
	w.faults = slices.DeleteFunc(w.faults, func(f fault.Fault) bool { return f.At > s.Duration })
	slices.SortStableFunc(w.faults, func(a, b fault.Fault) int { return cmp.Compare(a.At, b.At) })
	return w.faults
}

type weighted[T any] struct {
	choice T
	weight int
}

// swarm keeps about half of the choices, and repeats each by its weight.
func (d dice) swarm[T any](all []weighted[T]) (kept []T) {
	for len(kept) == 0 {
		for _, w := range all {
			if d.percent(55) {
				kept = append(kept, slices.Repeat([]T{w.choice}, w.weight)...)
			}
		}
	}
	return kept
}

func (w *storm) chooseKinds() {
	w.kinds = w.swarm([]weighted[fault.Kind]{
		{fault.Crash, 8}, {fault.PowerLoss, 8}, {fault.Pause, 8}, {fault.SlowCPU, 1},
		{fault.Partition, 10}, {fault.Flap, 1}, {fault.Drop, 2}, {fault.DropReplies, 4}, {fault.Delay, 4},
		{fault.Reorder, 2}, {fault.Duplicate, 2}, {fault.Corrupt, 1}, {fault.SlowLink, 1},
		{fault.DiskErrors, 2}, {fault.DiskStall, 2}, {fault.DiskFull, 1}, {fault.SlowDisk, 1},
		{fault.BitRot, 2}, {fault.ReplaceDisk, 2},
	})
}

func (w *storm) chooseJobs() {
	jobs := []weighted[cluster.Job]{
		{cluster.TabletServer, 6}, {cluster.Master, 2}, {cluster.Chubby, 3}, {cluster.Chunkserver, 3}, {cluster.GFSMaster, 2},
		{cluster.Client, min(w.shape.Clients, 1)}, {cluster.Replicator, w.shape.Count(cluster.Replicator)},
	}
	w.jobs = w.swarm(jobs)
}

// burst adds a fault, and often others while the cluster is still dealing with it.
func (w *storm) burst(at time.Duration) {
	for more := true; more; more = w.percent(60) {
		f := w.draw(w.pick(w.kinds...), "")
		f.At = at
		if f.Do == fault.BitRot { // most bits are compacted away unread
			f.Every, f.Times = time.Second, 10
		}
		w.add(f)
		// The next comes at once, as this one is noticed, or as it ends.
		lease := w.s.Cluster.Chubby.Server.SessionLease
		at += w.pick(w.within(0, time.Second), w.within(0, 2*lease), f.For+w.within(0, 2*time.Second))
	}
}

// trap draws a fault that waits for a probe. Many probes are rare, so many traps
// are never sprung.
func (w *storm) trap(kind fault.Kind) fault.Fault {
	target := fault.Self
	switch n := w.IntN(100); {
	case n < 25:
		target = ""
	case n < 60:
		kind = w.pick(fault.Crash, fault.PowerLoss, fault.Pause)
	}
	f := w.atProbe(w.draw(kind, target))
	f.Times = w.pick(0, 0, 0, 2)
	if w.percent(20) {
		f.After = w.pick(w.within(time.Millisecond, 50*time.Millisecond), w.within(0, 2*time.Second))
	}
	return f
}

func (w *storm) atProbe(f fault.Fault) fault.Fault {
	f.When, f.At = w.pick(w.probes...).Name, w.within(0, w.s.Duration*w.pick[time.Duration](1, 3)/4)
	return f
}

// setClocks gives some machines wrong clocks, within the bound on drift.
func (w *storm) setClocks() {
	for _, job := range []cluster.Job{cluster.Chubby, cluster.GFSMaster, cluster.Chunkserver, cluster.TabletServer} {
		if !w.percent(20) {
			continue
		}
		for i := range min(w.shape.Count(job), 5) {
			ppm := w.pick(-env.MaxDriftPPM, env.MaxDriftPPM)
			w.faults = append(w.faults, fault.Fault{Do: fault.ClockDrift, Target: fault.Numbered(job, i), PPM: ppm})
		}
	}
	for range w.pick(0, 0, 1, 3) {
		w.faults = append(w.faults, fault.Fault{
			At: w.within(0, w.s.Duration), Do: fault.ClockJump, Target: w.member(cluster.TabletServer),
			By: w.pick[time.Duration](-1, 1) * w.pick(time.Second, time.Minute, time.Hour),
		})
	}
}

// operate adds what an operator might do meanwhile.
func (w *storm) operate() {
	kinds := w.swarm([]weighted[fault.Kind]{
		{fault.Flush, 1}, {fault.Compact, 1}, {fault.Split, 3}, {fault.Merge, 2}, {fault.Move, 3}, {fault.Collect, 2},
		{fault.Drain, 1}, {fault.Remove, 1}, {fault.Add, 1},
	})
	for range w.pick(0, 2, 4, 8) {
		f := fault.Fault{At: w.within(0, w.s.Duration), Do: w.pick(kinds...)}
		switch f.Do {
		case fault.Add:
			job := w.pick(cluster.TabletServer, cluster.Chunkserver)
			f.Target = fault.Numbered(job, w.shape.Count(job))
		case fault.Drain, fault.Remove:
			f.Target, f.For = w.member(cluster.TabletServer), w.length()
		case fault.Collect:
		default:
			f.Row = w.row()
		}
		if len(w.faults) > 0 && w.percent(40) {
			f.At = w.pick(w.faults...).At + w.within(0, time.Second)
		}
		w.faults = append(w.faults, f)
	}
}

func (w *storm) row() string { return w.s.Workload.Row(w.IntN(w.s.Workload.Rows)) }
