package chaos

import (
	"slices"
	"strings"
	"time"

	"github.com/tabletop-sim/tabletop/scenarios/cluster"
	"github.com/tabletop-sim/tabletop/scenarios/fault"
)

// draw completes a fault of some kind, with a random target unless it is given one.
func (w *storm) draw(kind fault.Kind, target fault.Target) fault.Fault {
	f := fault.Fault{Do: kind, Target: target, For: w.length()}
	aim := w.target
	switch kind {
	case fault.SlowCPU, fault.SlowLink, fault.SlowDisk:
		f.Factor = w.pick(10.0, 100, 1000)
	case fault.DiskErrors:
		f.Chance, aim = w.pick(0.05, 0.3, 1), w.diskOwner
	case fault.DiskStall, fault.DiskFull:
		aim = w.diskOwner
	case fault.BitRot, fault.ReplaceDisk:
		f.IfSafe, f.For, aim = true, 0, w.diskOwner
	case fault.Crash, fault.PowerLoss:
		if target == "" && w.percent(15) {
			f.Target, f.For = w.group(), w.within(time.Millisecond, 10*time.Second)
		}
	case fault.Pause:
		f.For = max(f.For, w.length()) // a short one changes little
	case fault.Partition:
		f.For = max(f.For, w.length())
		w.drawMessages(&f)
	default:
		w.drawMessages(&f)
	}
	if f.Target == "" {
		f.Target = aim()
	}
	return f
}

// drawMessages completes a fault of the network.
func (w *storm) drawMessages(f *fault.Fault) {
	total := f.Do == fault.Partition || f.Do == fault.Flap
	if !total {
		f.Chance = w.pick(0.1, 0.3, 0.6, 1)
	}
	switch f.Do {
	case fault.Delay:
		f.By = w.length()
	case fault.Reorder, fault.Flap:
		f.By = w.pick(20*time.Millisecond, 500*time.Millisecond, 4*time.Second)
	case fault.Duplicate:
		f.By = w.pick(5*time.Millisecond, time.Second, 30*time.Second)
	default:
	}
	f.OneWay = w.percent(25)
	switch n := w.IntN(100); {
	case n < 30 || total && n < 60:
		// Cut off from one part of the system, a node can still do harm in the rest.
		f.From = w.peers()
	case n < 70:
		f.Methods = w.methods()
		if f.Target == "" && w.percent(50) {
			f.Target, f.OneWay = fault.All, false
		}
	case n < 80 && f.Target == "":
		f.Target = w.group()
		f.Chance /= 4
	}
}

// length draws how long a fault lasts: a moment, about a lease, or well past one.
func (w *storm) length() time.Duration {
	lease := w.s.Cluster.Chubby.Server.SessionLease
	switch w.IntN(4) {
	case 0:
		return w.within(10*time.Millisecond, 2*time.Second)
	case 1:
		return w.within(time.Second, time.Second+lease)
	case 2:
		return w.within(lease, 3*lease)
	}
	return w.seconds(20, 50)
}

func (w *storm) target() fault.Target { return w.member(w.pick(w.jobs...)) }

func (w *storm) diskOwner() fault.Target {
	if w.shape.Workers > 0 && w.percent(60) {
		return w.member(cluster.Worker)
	}
	return w.member(w.pick(cluster.Chunkserver, cluster.Chunkserver, cluster.Chubby, cluster.Chubby, cluster.GFSMaster))
}

// member draws one process of a job, often by its role.
func (w *storm) member(job cluster.Job) fault.Target {
	t := fault.Numbered(job, w.IntN(w.shape.Count(job)))
	switch job {
	case cluster.Master:
		t = w.pick(t, fault.Master, fault.Master, fault.Master)
	case cluster.GFSMaster:
		t = w.pick(t, fault.GFSMaster, fault.GFSMaster)
	case cluster.Chubby:
		t = w.pick(t, fault.ChubbyLeader)
	case cluster.TabletServer:
		t = w.pick(t, t, t, fault.RootServer, fault.MetadataServer)
	default:
	}
	if w.shape.Peer && !job.FirstCellOnly() && w.percent(40) {
		return cluster.PeerPrefix + t
	}
	return t
}

// group draws many processes at once.
func (w *storm) group() fault.Target {
	return w.pick(fault.All, fault.Numbered(fault.Rack, w.IntN(w.shape.RacksInUse())), fault.Every(w.pick(w.jobs...)))
}

// peers draws the far side of a partial partition.
// That is most often those who grant leases and give orders.
func (w *storm) peers() (peers []fault.Target) {
	if w.shape.Workers > 0 && w.percent(60) {
		return []fault.Target{w.pick(fault.Every(cluster.Worker), w.member(cluster.Worker), w.member(cluster.MapReduceMaster))}
	}
	for len(peers) == 0 {
		for _, job := range []weighted[cluster.Job]{
			{cluster.Chubby, 55}, {cluster.Master, 40}, {cluster.GFSMaster, 12}, {cluster.Chunkserver, 12}, {cluster.TabletServer, 20},
		} {
			if w.percent(job.weight) {
				peers = append(peers, w.pick(fault.Every(job.choice), fault.Every(job.choice), fault.Every(job.choice), w.member(job.choice)))
			}
		}
	}
	return peers
}

// methods draws a few calls of one system.
func (w *storm) methods() []string {
	all := slices.DeleteFunc(fault.Methods(), func(m string) bool { return !w.shape.Runs(m) })
	system, _, _ := strings.Cut(w.pick(all...), ".")
	all = slices.DeleteFunc(all, func(m string) bool { return !strings.HasPrefix(m, system+".") })
	w.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	return all[:1+w.IntN(min(len(all), 3))]
}
