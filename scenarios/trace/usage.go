package trace

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/tabletop-sim/tabletop/scenarios/result"
	"github.com/tabletop-sim/tabletop/sim"
)

const usageSteps = 400

// A meter samples how busy the machines are.
type meter struct {
	step     time.Duration
	samples  int
	machines []meteredMachine // by number
}

type meteredMachine struct {
	result.MachineUsage
	nodes []string
	last  sim.Usage
	total float32
}

func newMeter(k *sim.Kernel, end time.Duration) *meter {
	m := &meter{step: end/usageSteps + 1}
	k.Sample(m.step, func() {
		for _, machine := range k.Machines() {
			m.of(machine).sample(machine.Usage(), m.step)
		}
		m.samples++
	})
	return m
}

func (m *meter) of(machine *sim.Machine) *meteredMachine {
	number := machine.Place().Machine
	for len(m.machines) <= number { // it was idle before it was added
		idle := func() []float32 { return make([]float32, m.samples) }
		m.machines = append(m.machines, meteredMachine{CPU: idle(), Disk: idle(), Link: idle()})
	}
	return &m.machines[number]
}

// started names a machine after the nodes that run on it.
func (m *meter) started(p *sim.Process) {
	if machine, node := m.of(p.Machine()), string(p.Addr()); !slices.Contains(machine.nodes, node) {
		machine.nodes = append(machine.nodes, node)
		machine.Name = strings.Join(machine.nodes, ", ")
	}
}

func (m *meteredMachine) sample(now sim.Usage, step time.Duration) {
	share := func(busy time.Duration) float32 {
		rounded := float32(math.Round(1e6*min(max(busy.Seconds()/step.Seconds(), 0), 1)) / 1e6)
		m.total += rounded
		return rounded
	}
	m.CPU = append(m.CPU, share(now.CPU-m.last.CPU))
	m.Disk = append(m.Disk, share(now.Disk-m.last.Disk))
	m.Link = append(m.Link, share(max(now.LinkIn-m.last.LinkIn, now.LinkOut-m.last.LinkOut)))
	m.last = now
}

// usage returns the samples of the busiest machines, at most limit of them.
func (m *meter) usage(limit int) result.Usage {
	usage := result.Usage{Step: m.step}
	for _, machine := range top(m.machines, limit, func(m meteredMachine) float64 { return float64(m.total) }) {
		if machine.Name != "" {
			usage.Machines = append(usage.Machines, machine.MachineUsage)
		}
	}
	return usage
}
