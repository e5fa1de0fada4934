// Package chaos draws a whole scenario from a seed: the cluster's shape, sizes so
// small that tablets split and compact all the time, a workload, and faults.
//
// Each run uses a random few of the kinds of fault and of the rare paths, because
// one kind can hide what another would show: a restart clears a deadlock, and a
// flush repairs a log. It stays within the fault model of docs/faults.md, so any
// failure is a real one. It never knows which known bug is on.
package chaos

import (
	"math"
	"math/rand/v2"
	"time"

	"github.com/tabletop-sim/tabletop/scenarios/cluster"
	"github.com/tabletop-sim/tabletop/scenarios/scenario"
	"github.com/tabletop-sim/tabletop/scenarios/workload"
	"github.com/tabletop-sim/tabletop/sim"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// Name is the name of the built-in scenario.
const Name = "chaos"

// The clients and the faults have this long. With the healing and the final checks, a
// run comes to over three minutes on average.
const duration = 150 * time.Second

// calm returns the scenario of a seed without its faults.
func calm(seed uint64) *scenario.Scenario {
	s := calmBigtable(seed)
	if d, has := jobDice(seed); has {
		drawMapReduce(d, s)
	}
	return s
}

func jobDice(seed uint64) (_ dice, hasJob bool) {
	d := newDice(seed, "job")
	return d, d.percent(12)
}

// isBusy reports whether a run presses on Bigtable's storage. A write costs the host
// ten times what a read does, and many bugs need plenty of writes, small memtables
// and scarce slots all at once. So those are drawn together, in a minority of the
// runs, and never beside a job, which takes most of the faults.
func isBusy(seed uint64) bool {
	_, hasJob := jobDice(seed)
	// Multiples of the golden ratio spread evenly, so even a short sweep has its share.
	const golden = 0x9e3779b97f4a7c15
	return !hasJob && seed*golden < math.MaxUint64/100*30
}

func calmBigtable(seed uint64) *scenario.Scenario {
	s, busy := scenario.Default(), isBusy(seed)
	s.Name, s.Seed, s.Duration = Name, seed, duration
	s.Description = "Cluster, sizes, workload and faults, all drawn from the seed"
	// Each part has its own dice, so a change to one leaves the others' draws alone.
	drawShape(newDice(seed, "shape"), &s.Cluster.Shape)
	drawChubby(newDice(seed, "chubby"), s)
	drawGFS(newDice(seed, "gfs"), s)
	drawBigtable(newDice(seed, "bigtable"), s, busy)
	s.Workload = workload.Draw(newDice(seed, "workload").Rand, busy)

	d := newDice(seed, "run")
	s.Paranoid, s.FinalRestart = d.percent(3), d.percent(50)
	s.HookChance = d.pick(0.02, 0.1, 0.3)
	share := d.pick(0, 25, 50)
	for _, hook := range env.Hooks() {
		if d.percent(share) {
			s.Hooks = append(s.Hooks, hook.Name)
		}
	}
	return s
}

func drawShape(d dice, s *cluster.Shape) {
	s.TabletServers = d.pick(1, 2, 2, 3, 3, 3, 4, 5)
	s.Chunkservers = d.pick(3, 4, 4, 5, 6)
	s.LockReplicas = d.pick(1, 3, 3, 3, 3, 5)
	s.Clients = d.pick(3, 4, 5)
	s.Racks = d.pick(1, 2, 3)
	s.Masters = d.pick(1, 1, 2)
	s.GFSMasters = d.pick(1, 1, 1, 1, 1, 3)
	s.Peer = d.percent(2)
	s.RestartDelay = d.pick(100*time.Millisecond, 2*time.Second, 2*time.Second, 10*time.Second)
	if d.percent(25) {
		s.Machines = max(s.Chunkservers, s.LockReplicas) + d.IntN(3)
	}
}

// dice are a random stream, with the draws that scenarios are made of.
type dice struct{ *rand.Rand }

func newDice(seed uint64, part string) dice { return dice{sim.Stream(seed, "chaos/"+part)} }

func (d dice) percent(p int) bool { return d.IntN(100) < p }

// seconds draws whole seconds from low to high.
func (d dice) seconds(low, high int) time.Duration {
	return time.Duration(low+d.IntN(high-low+1)) * time.Second
}

// within draws whole milliseconds from low to high.
func (d dice) within(low, high time.Duration) time.Duration {
	return env.Between(d.Rand, low, high).Truncate(time.Millisecond)
}

func (d dice) pick[T any](choices ...T) T { return choices[d.IntN(len(choices))] }
