package cluster

import (
	"strings"

	"github.com/tabletop-sim/tabletop/sim"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// Cell is one Chubby, one GFS and one Bigtable, on racks of their own.
type Cell struct {
	// Config has the addresses filled in.
	Config Config

	cluster   *Cluster
	layout    Layout
	prefix    string
	firstRack int
	machines  []*sim.Machine
	placed    int
	nodes     map[Job][]*Node
	libraries map[env.Addr]*Libraries
	operator  *Node
}

func newCell(c *Cluster, cfg Config, layout Layout, prefix string) *Cell {
	cell := &Cell{
		Config: cfg, cluster: c, layout: layout, prefix: prefix, firstRack: len(c.Cells) * cfg.Shape.Racks,
		nodes: map[Job][]*Node{}, libraries: map[env.Addr]*Libraries{},
	}
	for range cfg.Shape.Machines {
		cell.addMachine()
	}
	cell.wire()
	return cell
}

// Addr returns the address of a job's ith process.
func (c *Cell) Addr(job Job, i int) env.Addr { return c.Config.Shape.addr(c.prefix, job, i) }

// Holds reports whether the process at addr deals with this cell and no other.
func (c *Cell) Holds(addr env.Addr) bool {
	return strings.HasPrefix(string(addr), PeerPrefix) == (c.prefix != "") && !strings.HasPrefix(string(addr), string(Replicator))
}

// Nodes returns a job's nodes, in the order of their adding. Do not change the slice.
func (c *Cell) Nodes(job Job) []*Node { return c.nodes[job] }

// Machines returns the cell's machines. Do not change the slice.
func (c *Cell) Machines() []*sim.Machine { return c.machines }

// Rack returns the kernel's number for the cell's nth rack.
func (c *Cell) Rack(n int) int { return c.firstRack + n }

// Add starts a job's ith process, which must be new.
func (c *Cell) Add(job Job, i int) *Node {
	var m *sim.Machine
	if servers := c.nodes[Chunkserver]; job == Worker {
		m = servers[i%len(servers)].Machine // beside its input
	} else if m = c.nextMachine(); c.layout.Machine != nil {
		m = c.machines[c.layout.Machine(job, i)]
	}
	return c.Place(m, job, i, func(e env.Env) { c.run(e, job, i) })
}

// Place keeps main running as the ith process of a job, which may be a new job.
// Faults that strike the machine or the whole cell strike it too.
func (c *Cell) Place(m *sim.Machine, job Job, i int, main func(env.Env)) *Node {
	n := c.cluster.Place(m, c.Addr(job, i), main)
	n.Cell, n.Job = c, job
	c.nodes[job] = append(c.nodes[job], n)
	return n
}

// nextMachine returns the machine whose turn it is to take a process.
func (c *Cell) nextMachine() *sim.Machine {
	shared := c.Config.Shape.Machines
	if shared == 0 {
		return c.addMachine()
	}
	c.placed++
	return c.machines[(c.placed-1)%shared]
}

func (c *Cell) addMachine() *sim.Machine {
	rack := len(c.machines) % c.Config.Shape.Racks
	if c.layout.Rack != nil {
		rack = c.layout.Rack(len(c.machines))
	}
	m := c.cluster.Kernel.AddMachine(c.Rack(rack))
	c.machines = append(c.machines, m)
	return m
}

// Administer runs f as a task of the operator's process. That is started on first
// use, on a machine outside the cell's, and is never the target of a fault.
func (c *Cell) Administer(task string, f func(env.Env, *Libraries)) {
	if c.operator == nil {
		c.operator = c.cluster.Place(c.cluster.Kernel.AddMachine(c.firstRack), env.Addr(c.prefix+"operator"), func(env.Env) {})
	}
	p := c.operator.Process()
	p.Go(task, func() {
		p.SetCause(0)
		f(p, c.Libraries(p))
	})
}
