package experiments

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	files "github.com/tabletop-sim/tabletop/nodes/gfs"
	"github.com/tabletop-sim/tabletop/scenarios/benchmark"
	"github.com/tabletop-sim/tabletop/scenarios/cluster"
	"github.com/tabletop-sim/tabletop/scenarios/result"
	"github.com/tabletop-sim/tabletop/sim"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// Section 6.2.5 of the GFS paper killed one chunkserver of its cluster B.
const (
	repairName = "repair"

	repairServers   = 227
	repairClients   = 4
	repairChunks    = 15_000 // on that server
	repairChunkSize = 600e9 / repairChunks
	paperRepairRate = 440 // MB/s
	paperRepairTime = 23.2 * 60
)

func repairJob(o Options) (job, error) {
	cfg, err := o.gfsConfig(gfsAlone(repairServers, repairClients, 6))
	cfg.GFS.Master.Rebalance = 0 // it would empty the one full server before it is killed
	// The paper does not describe cluster B's network. Its racks are taken to have 40 machines.
	return job{
		name: fmt.Sprint(repairName, "-seed-", o.Seed), memory: 256*env.MiB + env.Size(o.scaled(repairChunks))*512*env.KiB,
		run: func(site) (*Outcome, error) {
			rig := benchmark.NewRigWithLayout(cfg, o.Seed, cluster.Layout{})
			defer rig.Kernel.Close()
			return measureRepair(rig, o.scaled(repairChunks))
		},
	}, err
}

// measureRepair kills a chunkserver that holds about so many chunks, and times
// their repair from when the master gives it up.
func measureRepair(rig *benchmark.Rig, chunks int) (*Outcome, error) {
	k, victim := rig.Kernel, rig.Cell.Nodes(cluster.Chunkserver)[0]
	filled, err := fillChunkserver(rig, victim.Addr, chunks*repairServers/rig.Cell.Config.GFS.Master.Replicas)
	if err == nil {
		err = levelDisks(rig, victim, filled)
	}
	if err != nil {
		return nil, err
	}
	lost, killed, givenUp := filled[victim.Addr], k.Now(), k.Now()
	progress := result.Series{Name: "simulated", Style: result.TimeSeries, X: []float64{0}, Y: []float64{0}}
	k.OnFact(func(_ *sim.Process, f env.Fact) {
		if dead, ok := f.(files.ChunkserverDead); ok && dead.Server == victim.Addr {
			givenUp = k.Now()
		}
		if stored, ok := f.(files.ReplicaStored); ok && len(stored.Sources) > 0 && stored.Length == repairChunkSize {
			done := len(progress.X)
			progress.X, progress.Y = append(progress.X, (k.Now()-killed).Seconds()), append(progress.Y, float64(done)*repairChunkSize/1e9)
			if done == lost {
				k.Stop()
			}
		}
	})
	victim.Hold()
	victim.Crash()
	if err := k.RunFor(24 * time.Hour); err != nil || len(progress.X) <= lost {
		return nil, errors.Join(err, fmt.Errorf("%d of %d chunks were repaired", len(progress.X)-1, lost))
	}
	seconds, copied := (k.Now() - givenUp).Seconds(), float64(lost)*repairChunkSize/1e9
	start := (givenUp - killed).Seconds()
	paper := result.Series{Name: "the paper's rate", Style: result.Limit, X: []float64{start, start + copied*1e3/paperRepairRate}, Y: []float64{0, copied}}
	return &Outcome{
		Numbers: map[string]float64{"seconds": seconds, "rate": copied * 1e3 / seconds},
		Series:  []result.Series{progress, paper},
		Marks:   []result.Mark{{X: start, Label: "given up for dead"}},
	}, nil
}

// fillChunkserver makes so many files of one chunk, and fills those that have a
// replica at addr. The rest stay all but empty, since nobody will read them. It
// returns how many full replicas each chunkserver has.
func fillChunkserver(rig *benchmark.Rig, addr env.Addr, count int) (map[env.Addr]int, error) {
	clients := len(rig.Cell.Nodes(cluster.Client))
	held, filled := make([][]string, clients), map[env.Addr]int{}
	if err := rig.Kernel.RunFor(benchmark.BootTime); err != nil {
		return nil, err
	}
	err := rig.EachClient(func(_ env.Env, l *cluster.Libraries, i int) error {
		for n := i; n < count; n += clients {
			path := "/" + strconv.Itoa(n)
			f, err := l.GFS.Create(path, 0)
			if err == nil {
				err = f.WriteAt(0, env.Filler(1))
			}
			if err != nil {
				return err
			}
			if replicas, err := f.Locations(); err != nil {
				return err
			} else if slices.Contains(replicas[0], addr) {
				held[i] = append(held[i], path)
				for _, holder := range replicas[0] {
					filled[holder]++
				}
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return filled, rig.EachClient(func(_ env.Env, l *cluster.Libraries, i int) error {
		for _, path := range held[i] {
			f, err := l.GFS.Open(path)
			if err == nil {
				err = errors.Join(f.WriteAt(1, env.Filler(repairChunkSize-1)), f.Close())
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// levelDisks makes the other chunkservers equally full, as the chunks that were left
// empty would. No filled chunk has a second replica in the victim's rack, so the
// master would otherwise send there all the clones that it could, down one uplink.
func levelDisks(rig *benchmark.Rig, victim *cluster.Node, filled map[env.Addr]int) (failed error) {
	others := slices.DeleteFunc(slices.Clone(rig.Cell.Nodes(cluster.Chunkserver)), func(n *cluster.Node) bool { return n == victim })
	most := 0
	for _, node := range others {
		most = max(most, filled[node.Addr])
	}
	for _, node := range others {
		p := node.Process()
		p.Go("level the disks", func() {
			f, err := p.Disk().Create("ballast")
			if err == nil {
				err = f.Append(env.Filler((most - filled[node.Addr]) * repairChunkSize))
			}
			failed = cmp.Or(failed, err)
		})
	}
	// Long enough for the drives to finish, and for heartbeats to tell the master.
	err := rig.Kernel.RunFor(5 * time.Minute)
	return cmp.Or(err, failed)
}

func reportRepair(e *result.Experiment, o Options, outcome *Outcome) {
	if outcome == nil {
		return
	}
	e.Comparisons = append(e.Comparisons,
		result.Comparison{
			Name: "re-replication-rate", Unit: "MB/s", Measured: outcome.Numbers["rate"], Paper: new(float64(paperRepairRate)),
			Description: "after one of 227 chunkservers is killed",
		},
		result.Comparison{
			Name: "re-replication-time", Unit: "s", Measured: outcome.Numbers["seconds"], Paper: new(paperRepairTime * float64(o.Scale)),
			Description: "from when it is given up for dead; the paper's time is multiplied by the scale",
		})
	e.Charts = append(e.Charts, result.Chart{
		Name: repairName, Title: "Re-replication of a lost chunkserver", Series: outcome.Series, Marks: outcome.Marks,
		X: result.Axis{Label: "Seconds since the chunkserver was killed"}, Y: result.Axis{Label: "GB copied"},
	})
}
