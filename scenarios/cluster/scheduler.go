package cluster

import (
	"time"

	"github.com/tabletop-sim/tabletop/sim"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// Scheduler is the cluster management system of the Bigtable paper's §4. It keeps
// a process running at each address that it is given, on a fixed machine.
type Scheduler struct {
	kernel *sim.Kernel
	delay  time.Duration
	nodes  []*Node
	byAddr map[env.Addr]*Node
	hosted map[*sim.Machine][]*Node
	cuts   map[*sim.Machine]int // of power
}

// Node is an address that the scheduler keeps a process at.
type Node struct {
	Addr    env.Addr
	Machine *sim.Machine

	// Cell and Job are set for the nodes of a cell, which faults can strike.
	Cell *Cell
	Job  Job

	scheduler *Scheduler
	main      func(env.Env)
	holds     int
	formatted bool
}

// newScheduler returns a scheduler that restarts a process delay after it ends.
func newScheduler(k *sim.Kernel, delay time.Duration) *Scheduler {
	s := &Scheduler{kernel: k, delay: delay, byAddr: map[env.Addr]*Node{}, hosted: map[*sim.Machine][]*Node{}, cuts: map[*sim.Machine]int{}}
	k.OnEnd(func(p *sim.Process, _ sim.Ending) {
		if n := s.byAddr[p.Addr()]; n != nil {
			k.After(s.delay, n.start)
		}
	})
	return s
}

// Place starts main at a new address, and again whenever its process ends.
func (s *Scheduler) Place(m *sim.Machine, addr env.Addr, main func(env.Env)) *Node {
	env.Assert(s.byAddr[addr] == nil, "an address is placed once")
	n := &Node{Addr: addr, Machine: m, scheduler: s, main: main}
	s.nodes, s.byAddr[addr], s.hosted[m] = append(s.nodes, n), n, append(s.hosted[m], n)
	n.start()
	return n
}

// Nodes returns every node, in the order of placing. Do not change the slice.
func (s *Scheduler) Nodes() []*Node { return s.nodes }

// Node returns the node at addr, or nil.
func (s *Scheduler) Node(addr env.Addr) *Node { return s.byAddr[addr] }

// CutPower turns a machine off. Once every cut has been restored, it comes on and
// its processes start.
func (s *Scheduler) CutPower(m *sim.Machine) (restore func()) {
	if s.cuts[m]++; s.cuts[m] == 1 {
		m.PowerOff()
	}
	return func() {
		if s.cuts[m]--; s.cuts[m] > 0 {
			return
		}
		m.PowerOn()
		for _, n := range s.hosted[m] {
			n.start()
		}
	}
}

// Process returns the node's living process, or nil.
func (n *Node) Process() *sim.Process { return n.scheduler.kernel.Process(n.Addr) }

// Volume returns the node's files.
func (n *Node) Volume() *sim.Volume { return n.Machine.Volume(n.Addr) }

// Hold keeps the node from being restarted until release is called. It does not
// end a process that is running.
func (n *Node) Hold() (release func()) {
	n.holds++
	return func() {
		n.holds--
		n.start()
	}
}

// Held reports whether the node is being kept from restarting.
func (n *Node) Held() bool { return n.holds > 0 }

// Crash kills the node's process, if it has one.
func (n *Node) Crash() {
	if p := n.Process(); p != nil {
		p.Crash()
	}
}

func (n *Node) start() {
	if n.holds == 0 && n.Machine.Powered() && n.Process() == nil {
		n.scheduler.kernel.Start(n.Machine, n.Addr, n.main)
	}
}
