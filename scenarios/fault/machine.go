package fault

import (
	"cmp"
	"slices"
	"time"

	"github.com/tabletop-sim/tabletop/scenarios/cluster"
	"github.com/tabletop-sim/tabletop/sim"
	"github.com/tabletop-sim/tabletop/sim/env"
)

func crash(s *strike) {
	for _, n := range s.nodes {
		s.onUndo(n.Hold())
		n.Crash()
	}
}

func pause(s *strike) {
	for _, n := range s.nodes {
		if p := n.Process(); p != nil {
			p.Pause()
			s.onUndo(p.Resume)
		}
	}
}

func cutPower(s *strike) {
	machines, struck := s.machines(), map[*sim.Machine]bool{}
	for _, m := range machines {
		struck[m] = true
	}
	s.record.Nodes = nil // the machines' other processes are struck too
	for _, n := range s.injector.cluster.Nodes() {
		if struck[n.Machine] {
			s.record.Nodes = append(s.record.Nodes, string(n.Addr))
		}
	}
	for _, m := range machines {
		s.onUndo(s.injector.cluster.CutPower(m))
	}
}

func slowCPU(s *strike)  { s.slow((*sim.Machine).SlowCPU) }
func slowLink(s *strike) { s.slow((*sim.Machine).SlowLink) }
func slowDisk(s *strike) { s.slow((*sim.Machine).SlowDisks) }

func (s *strike) slow(set func(*sim.Machine, float64)) {
	for _, m := range s.machines() {
		s.turn(dial{kind: s.Do, machine: m}, Fault{Factor: 1}, func(f Fault) { set(m, cmp.Or(f.Factor, 10)) })
	}
}

func clockJump(s *strike) {
	by := cmp.Or(s.By, -time.Minute)
	for _, m := range s.machines() {
		m.JumpClock(by)
		s.onUndo(func() { m.JumpClock(-by) })
	}
}

func clockDrift(s *strike) {
	s.PPM = cmp.Or(s.PPM, -env.MaxDriftPPM)
	for _, m := range s.machines() {
		s.turn(dial{kind: s.Do, machine: m}, Fault{}, func(f Fault) { m.SetDrift(f.PPM) })
	}
}

func diskErrors(s *strike) {
	s.Chance = cmp.Or(s.Chance, 0.5)
	for _, n := range s.nodes {
		s.turn(dial{kind: s.Do, node: n}, Fault{}, func(f Fault) { n.Volume().SetErrorChance(f.Chance) })
	}
}

func diskStall(s *strike) {
	for _, n := range s.nodes {
		s.onUndo(n.Volume().Stall())
	}
}

func diskFull(s *strike) {
	for _, n := range s.nodes {
		s.onUndo(n.Volume().Fill())
	}
}

// machines returns the machines of the struck nodes, each once.
func (s *strike) machines() []*sim.Machine {
	var machines []*sim.Machine
	for _, n := range s.nodes {
		machines = append(machines, n.Machine)
	}
	slices.SortFunc(machines, func(a, b *sim.Machine) int { return a.Place().Machine - b.Place().Machine })
	return slices.Compact(machines)
}

// A dial is something that has one setting at a time, such as the speed of a CPU.
type dial struct {
	kind    Kind
	machine *sim.Machine
	node    *cluster.Node
}

// turn sets a dial until the strike is undone. Where strikes overlap, the latest
// that is still in force decides.
func (s *strike) turn(d dial, normal Fault, set func(Fault)) {
	dials := s.injector.dials
	dials[d] = append(dials[d], s)
	set(s.Fault)
	s.onUndo(func() {
		rest := slices.DeleteFunc(dials[d], func(other *strike) bool { return other == s })
		if dials[d] = rest; len(rest) > 0 {
			set(rest[len(rest)-1].Fault)
		} else {
			set(normal)
		}
	})
}
