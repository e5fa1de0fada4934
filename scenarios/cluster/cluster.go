// Package cluster puts the nodes on simulated machines, tells each where the
// others are, and restarts those that end.
//
// A cell is one Chubby, one GFS and one Bigtable. A cluster has one cell, or two
// if tables are replicated between them. The first may have MapReduce workers too.
package cluster

import (
	"github.com/tabletop-sim/tabletop/nodes/mapreduce"
	"github.com/tabletop-sim/tabletop/sim"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// Cluster is some cells, and the scheduler that keeps their processes running.
type Cluster struct {
	*Scheduler
	Kernel *sim.Kernel
	Cells  []*Cell
}

// Layout is what Go code can say about a cluster, beyond its Config. Each field
// may be nil.
type Layout struct {
	// Client is the first task of client i, each time that it starts.
	Client func(e env.Env, i int)

	// Programs are linked into the MapReduce workers.
	Programs mapreduce.Library

	// Driver is the first task of mapreduce/master, each time that it starts.
	Driver func(e env.Env)

	// Machine chooses among Shape.Machines for a job's ith process. By default
	// they are dealt out in turn.
	Machine func(job Job, i int) int

	// Rack chooses among Shape.Racks for a cell's machine. By default they are
	// dealt out in turn.
	Rack func(machine int) int
}

// New starts a cluster on a kernel that has cfg.Hardware. It does not validate
// cfg, and leaves out any job whose count is zero, so it can start GFS alone.
func New(k *sim.Kernel, cfg Config, layout Layout) *Cluster {
	c := &Cluster{Scheduler: newScheduler(k, cfg.Shape.RestartDelay), Kernel: k}
	c.Cells = append(c.Cells, newCell(c, cfg, layout, ""))
	if cfg.Shape.Peer {
		c.Cells = append(c.Cells, newCell(c, cfg, layout, PeerPrefix))
	}
	k.OnFact(c.noteFormatting)
	for i, cell := range c.Cells {
		for _, job := range Jobs() {
			if i > 0 && job.FirstCellOnly() {
				continue
			}
			for n := range cfg.Shape.Count(job) {
				cell.Add(job, n)
			}
		}
	}
	return c
}
