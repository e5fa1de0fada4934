// Package lab3 tests package paxos. README.md is the hand-out.
package lab3

import (
	"slices"
	"strings"
	"time"

	"github.com/tabletop-sim/tabletop/scenarios/labs/exam"
	"github.com/tabletop-sim/tabletop/scenarios/trial"
	"github.com/tabletop-sim/tabletop/sim"
	"github.com/tabletop-sim/tabletop/sim/env"
)

const (
	stormy      = 20 * time.Second // faults begin within this time
	noSnapshots = env.MiB
)

// Tests returns the tests of the lab.
func Tests() []exam.Test {
	storm := func(count int, like ...trial.Fault) trial.Storm {
		return trial.Storm{Count: count, From: time.Second, Until: stormy, Like: like, Targets: []string{"master", "master", "master", "replica/0", "replica/1", "replica/2"}}
	}
	network := storm(14,
		trial.Fault{Do: trial.Partition, For: 4 * time.Second}, trial.Fault{Do: trial.Partition, For: 4 * time.Second},
		trial.Fault{Do: trial.Partition, From: "replica/1", For: 6 * time.Second}, trial.Fault{Do: trial.Partition, OneWay: true, For: 3 * time.Second},
		trial.Fault{Do: trial.Drop, Target: "all", Chance: 0.3, For: 4 * time.Second}, trial.Fault{Do: trial.Pause, For: 4 * time.Second},
		trial.Fault{Do: trial.Reorder, Target: "all", Chance: 0.4, By: 3 * time.Second, For: 4 * time.Second},
		trial.Fault{Do: trial.Duplicate, Target: "all", Chance: 0.5, By: 4 * time.Second, For: 4 * time.Second})
	disks := storm(8,
		trial.Fault{Do: trial.PowerLoss, For: 2 * time.Second}, trial.Fault{Do: trial.PowerLoss, Target: "all", For: time.Second},
		trial.Fault{Do: trial.Crash, For: 2 * time.Second}, trial.Fault{Do: trial.DiskErrors, Chance: 0.3, For: time.Second},
		trial.Fault{Do: trial.DiskStall, For: 3 * time.Second})
	clocks := storm(6,
		trial.Fault{Do: trial.ClockDrift, PPM: env.MaxDriftPPM}, trial.Fault{Do: trial.ClockDrift, PPM: -env.MaxDriftPPM},
		trial.Fault{Do: trial.ClockJump, By: -time.Hour})
	test := func(name string, points, seeds int, play func(*trial.World), description string, storms ...trial.Storm) exam.Test {
		return exam.Test{Points: points, Seeds: seeds, Name: name, Description: description, Operations: 100, Storms: storms, Play: play}
	}
	return []exam.Test{
		test("a-quiet", 15, 12, playQuietly, "with no faults there is one master, which commits each value quickly, and every replica applies them all"),
		test("b-majority", 10, 6, playMajority, "values are chosen when a majority can talk, and only then"),
		test("b-late-accept", 5, 8, playLateAccept, "an accept from a deposed master changes nothing, however late it comes"),
		test("b-musical-chairs", 10, 30, playMusicalChairs, "a chosen value stays chosen when master after master is cut off"),
		test("b-network", 10, 20, weather{noSnapshots, false}.play, "replicas agree although messages are lost, late and duplicated", network),
		test("c-stalled-disks", 10, 6, playStalledDisks, "a promise or a vote counts only once it is on disk"),
		test("c-power-loss", 10, 20, weather{300, false}.play, "replicas agree through power losses, and catch up by snapshots", network, disks),
		test("d-lease", 15, 40, playLease, "a master holds the lease while it is healthy, and never once another could be elected"),
		test("d-everything", 5, 20, weather{300, true}.play, "leases are safe through faults of the network, the disks and the clocks together", network, disks, clocks),
		test("e-lost-disk", 10, 6, playLostDisk, "a replica that has lost its disk does not count until it is rebuilt, and then does"),
	}
}

// weather is a run whose faults all come from its storms.
type weather struct {
	snapshotAfter env.Size
	leases        bool
}

func (c weather) play(w *trial.World) {
	g := newGroup(w, 3+2*w.Stream("size").IntN(2), time.Second, c.snapshotAfter)
	g.leases = c.leases
	g.load(stormy)
	g.Pass(stormy + 2*time.Second)
	g.settle()
}

func playQuietly(w *trial.World) {
	const quick = 100 * time.Millisecond
	g := newGroup(w, 1+2*w.Stream("size").IntN(3), 5*time.Second, noSnapshots)
	g.master()
	g.Pass(10 * time.Second) // for rival candidates to give up
	master, epoch, requests := g.master(), g.epoch, g.CountRequests()
	var all []*proposal
	for i := range w.Operations {
		// Two come close together, so that one is proposed while the other is in flight.
		all = append(all, master.propose())
		g.Pass([]time.Duration{time.Millisecond, 600 * time.Millisecond}[i%2])
	}
	g.Pass(time.Second)
	if g.epoch != epoch || !master.leading {
		g.Failf("stability", "expected %s to stay master while nothing is wrong, and it did not", master.e.Addr())
	}
	if i := slices.IndexFunc(all, func(p *proposal) bool { return !p.committed || p.took > quick }); i >= 0 {
		g.Failf("latency", "expected %s to be committed within %v; committed: %v, after %v", all[i].value, quick, all[i].committed, all[i].took)
	}
	// Each follower needs a request for each value, and heartbeats.
	if most := (len(g.cfg.Replicas) - 1) * (3*w.Operations + 10); requests() > most {
		g.Failf("messages", "expected at most %d requests for %d values, and there were %d", most, w.Operations, requests())
	}
	g.settle()
}

func playMajority(w *trial.World) {
	g := newGroup(w, 5, time.Second, noSnapshots)
	g.commit("with no faults,")
	others := g.followers()
	heal := g.Inject(trial.Fault{Do: trial.Partition, Target: "master+" + others[0]})
	g.commit("by the three replicas that can talk,")
	heal()
	g.commit("once the partition has healed,")
	g.Pass(3 * time.Second)

	others = g.followers()
	g.Inject(trial.Fault{Do: trial.Partition, Target: "master+" + others[0]})
	g.Inject(trial.Fault{Do: trial.Partition, Target: others[1] + "+" + others[2]})
	g.forbid(5*time.Second, "while no three of the five can talk")
	g.settle()
}

// playMusicalChairs cuts off each master just as it has chosen a value, so that its
// followers have voted and do not know the outcome. It lets the one before back in,
// with the values that it proposed meanwhile.
func playMusicalChairs(w *trial.World) {
	g := newGroup(w, 3, time.Second, noSnapshots)
	random, readmit := w.Stream("chairs"), func() {}
	var out *replica
	g.applied = func(r *replica) {
		if r == out || random.IntN(3) == 0 {
			return
		}
		readmit()
		out = r
		cutOff := trial.Fault{Do: trial.Partition, Target: string(r.e.Addr())}
		if random.IntN(2) == 0 {
			readmit = g.Inject(cutOff)
		} else {
			// What it sends in this turn is not lost, but may arrive in the next reign.
			undo := g.Inject(trial.Fault{Do: trial.Reorder, Target: cutOff.Target, OneWay: true, By: 3 * time.Second})
			g.After(0, func() {
				undo()
				readmit = g.Inject(cutOff)
			})
		}
		for range random.IntN(6) {
			r.propose()
		}
	}
	g.load(stormy)
	g.Pass(stormy)
	g.settle()
}

// playLateAccept has a master's last batch reach one follower in the next reign.
func playLateAccept(w *trial.World) {
	const late = 6 * time.Second
	g := newGroup(w, 5, time.Second, noSnapshots)
	g.commit("with no faults,")
	g.Pass(3 * time.Second)
	master, others := g.master(), g.followers()
	old := master.e.Addr()
	g.Inject(trial.Fault{Do: trial.Partition, Target: string(old), From: strings.Join(others[1:], "+")})
	// The first value goes at once, and the rest follow its reply in one batch.
	for range 5 {
		master.propose()
	}
	var rule *sim.ActiveRule
	g.After(time.Microsecond, func() {
		rule = g.AddRule("late", sim.Rule{From: sim.Among(old), Delay: 1, MinDelay: late})
	})
	g.Pass(100 * time.Millisecond)
	rule.Remove()
	g.Inject(trial.Fault{Do: trial.Partition, Target: string(old)})
	g.Pass(late)
	g.commit("by the four replicas that can talk,")
	g.settle()
}

func playStalledDisks(w *trial.World) {
	g := newGroup(w, 3, time.Second, noSnapshots)
	g.commit("with no faults,")
	g.Pass(3 * time.Second)
	undo := g.Inject(trial.Fault{Do: trial.DiskStall, Target: strings.Join(g.followers(), "+")})
	g.forbid(3*time.Second, "while only one of the three disks can write")
	undo()
	g.commit("once the disks work again,")
	g.Pass(3 * time.Second)

	others := g.followers()
	g.Inject(trial.Fault{Do: trial.DiskStall, Target: others[0]})
	g.Inject(trial.Fault{Do: trial.PowerLoss, Target: "master"})
	healthy := g.replicas[env.Addr(others[1])]
	for range 200 {
		if g.Pass(50 * time.Millisecond); healthy.log.Master() == healthy.e.Addr() {
			g.Failf("majority", "expected no ballot to be won while %s cannot write a promise to its disk, and %s has become master", others[0], others[1])
		}
	}
	g.settle()
}

// playLease gives the master the slowest clock and the others the fastest, and
// then keeps it from hearing that it is being replaced.
func playLease(w *trial.World) {
	const lease = 5 * time.Second
	g := newGroup(w, 3, lease, noSnapshots)
	g.leases = true
	g.master()
	g.Pass(2 * lease)
	random, master, others := w.Stream("lease"), g.master(), g.followers()
	g.Inject(trial.Fault{Do: trial.ClockDrift, Target: "master", PPM: -env.MaxDriftPPM})
	g.Inject(trial.Fault{Do: trial.ClockDrift, Target: strings.Join(others, "+"), PPM: env.MaxDriftPPM})
	g.Pass(2 * lease)
	for range 100 {
		if g.Pass(lease / 50); !master.log.HoldsLease() {
			g.Failf("lease", "expected %s to hold the lease while it can reach everyone, and HoldsLease is false", master.e.Addr())
		}
	}
	g.Pass(env.Between(random, 0, lease))
	switch random.IntN(5) {
	case 0:
		g.Inject(trial.Fault{Do: trial.Partition, Target: "master"})
	case 1:
		g.Inject(trial.Fault{Do: trial.Pause, Target: "master"})
	case 2: // one follower stands, while the other still answers the master
		g.Inject(trial.Fault{Do: trial.Partition, Target: "master", From: others[0]})
	case 3: // one follower hears no heartbeat, stands, and can ask the master for a promise
		rule := g.AddRule("lost heartbeats", sim.Rule{From: sim.Among(master.e.Addr()), To: sim.Among(env.Addr(others[0])), Only: sim.Requests, Loss: 1})
		if g.Pass(3 * lease); g.master() != master {
			g.Failf("lease", "expected %s to refuse every candidate while it is master, and it has been replaced", master.e.Addr())
		}
		rule.Remove()
	default: // the last replies are slow
		g.Inject(trial.Fault{Do: trial.Reorder, Target: strings.Join(others, "+"), OneWay: true, From: "master", By: lease / 4})
		g.Pass(lease)
		g.Inject(trial.Fault{Do: trial.Partition, Target: "master", OneWay: true})
	}
	g.Pass(3 * lease)
	g.settle()
}

func playLostDisk(w *trial.World) {
	const lease = 5 * time.Second // longer than a restart
	g := newGroup(w, 3, lease, noSnapshots)
	g.commit("with no faults,")
	g.Pass(2 * lease)
	master, others := string(g.master().e.Addr()), g.followers()
	forgetful, ignorant := others[0], others[1]
	readmit := g.Inject(trial.Fault{Do: trial.Partition, Target: ignorant})
	g.commit("by the two replicas that can talk,")
	g.Pass(time.Second)
	g.Inject(trial.Fault{Do: trial.ReplaceDisk, Target: forgetful})
	g.forbid(lease, "by one replica and another that has lost its disk")

	// Only the master now has the last value, so the other two must wait for it.
	restore := g.Inject(trial.Fault{Do: trial.PowerLoss, Target: master})
	g.Inject(trial.Fault{Do: trial.ReplaceDisk, Target: forgetful})
	readmit()
	for range 100 {
		if g.Pass(lease / 25); g.replicas[env.Addr(ignorant)].log.Master() == env.Addr(ignorant) {
			g.Failf("majority", "expected %s to promise nothing after losing its disk, and %s has become master", forgetful, ignorant)
		}
	}
	restore()
	g.settle()
	g.Pass(2 * lease)
	g.Inject(trial.Fault{Do: trial.PowerLoss, Target: master})
	g.commit("with the vote of " + forgetful + ", which has been rebuilt,")
	g.settle()
}
