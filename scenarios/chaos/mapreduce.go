package chaos

import (
	"cmp"
	"slices"
	"time"

	"github.com/tabletop-sim/tabletop/scenarios/batch"
	"github.com/tabletop-sim/tabletop/scenarios/cluster"
	"github.com/tabletop-sim/tabletop/scenarios/fault"
	"github.com/tabletop-sim/tabletop/scenarios/scenario"
	"github.com/tabletop-sim/tabletop/scenarios/workload"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// MapReduceName is the name of the built-in scenario that draws a MapReduce job.
const MapReduceName = "chaos-mapreduce"

// Generator draws the scenarios of one name. Faults is given what Calm returned, after
// any changes that the user has made.
type Generator struct {
	Calm   func(seed uint64) *scenario.Scenario
	Faults func(seed uint64, s *scenario.Scenario) []fault.Fault
}

// Find returns the generator of that name, or nil.
func Find(name string) *Generator {
	switch name {
	case Name:
		return &Generator{calm, drawFaults}
	case MapReduceName:
		return &Generator{calmMapReduce, mapReduceFaults}
	}
	return nil
}

// calmMapReduce is the cluster of calm, with a job in place of the clients.
func calmMapReduce(seed uint64) *scenario.Scenario {
	s, plain := calmBigtable(seed), scenario.Default()
	s.Name, s.Duration = MapReduceName, time.Minute
	s.Description = "A MapReduce job, its input, its cluster and its faults, all drawn from the seed"
	s.Workload, s.ChubbyWorkload, s.GFSWorkload, s.SchemaChanges = plain.Workload, plain.ChubbyWorkload, 0, 0
	s.Workload.Kind, s.Cluster.Shape.Clients = workload.None, 0
	drawMapReduce(newDice(seed, "mapreduce"), s)
	return s
}

// drawMapReduce adds workers and a job.
func drawMapReduce(d dice, s *scenario.Scenario) {
	shape := &s.Cluster.Shape
	shape.Peer, shape.Workers = false, d.pick(1, 2, 3, 3, 4, 6)
	drawJob(d, &s.Job)
	s.Cluster.GFS.Master.ChunkSize = max(s.Cluster.GFS.Master.ChunkSize/d.pick[env.Size](1, 1, 8), 16*env.KiB)

	c := &s.Cluster.MapReduce
	c.SplitSize = d.pick[env.Size](300, 700, 1024, 4096)
	c.Locality, c.Combiners, c.Compress, c.Fetches = d.percent(85), d.percent(75), d.percent(40), d.pick(1, 4)
	c.Backups, c.BackupAfter, c.BackupPercent = d.percent(75), d.seconds(0, 5), d.pick(5, 100)
	c.SkipBadRecords = d.percent(85)
	c.Ping, c.Timeout = d.pick(time.Second, 2*time.Second), d.seconds(1, 3)
	c.AbandonAfter = d.seconds(10, 40)

	// The input is tiny, so the programs are slow: tasks must last for faults to strike them.
	cpu := &s.Cluster.Hardware.CPU
	cpu.Match = d.pick(10*time.Millisecond, 300*time.Millisecond, time.Second)
	cpu.Compare = d.pick(time.Microsecond, 100*time.Microsecond, time.Millisecond)
}

func drawJob(d dice, j *batch.Config) {
	j.Kind = d.pick(batch.Kinds()...)
	j.Records, j.Files, j.Reduces = d.IntN(d.pick(3, 60, 60, 150, 150, 150)), 1+d.IntN(4), d.pick(1, 2, 3, 5, 8)
	j.Pattern = d.pick("ka", "^to", "né\\b|Ло7", "")
	j.ToTable, j.Retry = j.Keyed() && d.percent(30), d.percent(70)
	if !j.ReadsTable() && d.percent(20) {
		j.BadRecords = 1 + d.IntN(3)
	}
	if j.Kind == batch.PageRank {
		j.Records, j.Reduces, j.Tolerance = j.Records/3, min(j.Reduces, 3), d.pick(30_000, 150_000)
	}
}

// mapReduceFaults draws faults that mostly strike MapReduce, while its job is under way.
func mapReduceFaults(seed uint64, s *scenario.Scenario) []fault.Fault {
	w := &storm{dice: newDice(seed, "faults"), s: s, shape: s.Cluster.Shape}
	if w.percent(4) || w.shape.Workers == 0 {
		return nil
	}
	w.probes = slices.DeleteFunc(env.Probes(), func(p *env.Probe) bool { return !cluster.OfMapReduce(p.Name) })
	w.chooseKinds()
	w.jobs = w.swarm([]weighted[cluster.Job]{
		{cluster.Worker, 6}, {cluster.Worker, 6}, {cluster.MapReduceMaster, 2},
		{cluster.Chunkserver, 3}, {cluster.GFSMaster, 2}, {cluster.TabletServer, 2}, {cluster.Chubby, 1}, {cluster.Master, 1},
	})
	w.setClocks()
	for range w.pick(0, 1, 2, 3) {
		w.burst(w.within(0, s.Duration/3))
	}
	// How long the input takes to load varies, so most faults wait for the job's probes.
	for range w.pick(4, 8, 16, 24) {
		f := w.trap(w.pick(w.kinds...))
		f.At = 0
		if w.percent(40) {
			f.After = w.within(0, 3*time.Second)
		}
		w.add(f)
	}
	w.faults = slices.DeleteFunc(w.faults, func(f fault.Fault) bool { return f.At > s.Duration })
	slices.SortStableFunc(w.faults, func(a, b fault.Fault) int { return cmp.Compare(a.At, b.At) })
	return w.faults
}
