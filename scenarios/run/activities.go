package run

import (
	"time"

	gfsclient "github.com/tabletop-sim/tabletop/nodes/gfs/client"
	"github.com/tabletop-sim/tabletop/scenarios/cluster"
	"github.com/tabletop-sim/tabletop/scenarios/workload"
	"github.com/tabletop-sim/tabletop/sim/env"
)

func (l *load) addTable() {
	s := l.scenario
	w := workload.New(s.Workload, workload.Setting{
		Clients: s.Cluster.Shape.Clients, Duration: s.Duration, Rand: l.kernel.Stream("workload"), Recorder: l.recorder, Connect: connect(l.cell),
	})
	l.workload = w
	l.activities = append(l.activities, activity{name: "workload", client: w.Client, stop: w.Stop, final: w.Final, check: "access-control", violations: w.Violations})
}

func (l *load) addChubby() {
	s := l.scenario
	if s.ChubbyWorkload.Rate == 0 {
		return
	}
	w := workload.NewChubby(s.ChubbyWorkload, s.Cluster.Shape.Clients, s.Cluster.Chubby.Server.SessionLease, l.kernel.Stream("chubby workload"), l.recorder)
	l.activities = append(l.activities, activity{
		name:   "Chubby workload",
		client: func(e env.Env, i int) { w.Client(e, i, l.cell.Libraries(e).Chubby) },
		stop:   w.Stop,
		final:  func(e env.Env, bound time.Duration) error { return w.Final(e, l.cell.Libraries(e).Chubby, bound) },

		check: "chubby-files", violations: w.Violations,
	})
}

func (l *load) addFiles() {
	if l.scenario.GFSWorkload == 0 {
		return
	}
	w := &workload.Files{
		Pause:   l.scenario.GFSWorkload,
		Connect: func(e env.Env) *gfsclient.Client { return l.cell.Libraries(e).GFS },
		Shadow:  func(e env.Env) *gfsclient.Client { return gfsclient.NewShadow(e, l.cell.Config.GFS.Client) },
	}
	l.activities = append(l.activities, activity{
		name: "GFS workload", client: func(e env.Env, _ int) { w.Run(e) }, stop: w.Stop, final: w.Final, check: "gfs-files", violations: w.Violations,
	})
}

func (l *load) addSchemaChanges() {
	if l.scenario.SchemaChanges == 0 {
		return
	}
	w := &workload.SchemaChanges{Pause: l.scenario.SchemaChanges, Connect: connect(l.cell), ClockError: l.kernel.ClockError}
	l.activities = append(l.activities, activity{name: "schema changes", client: onFirstClient(w.Run), stop: w.Stop, check: "schema-change", violations: w.Violations})
}

func (l *load) addReplicated() {
	if !l.scenario.Cluster.Shape.Peer || l.scenario.Cluster.Shape.Clients == 0 {
		return
	}
	w := &workload.Replicated{Pause: time.Second, Connect: connect(l.cell), ConnectPeer: connect(l.cluster.Cells[1])}
	// The comparison deals with both cells, so it has a process that belongs to neither.
	auditor := l.cluster.Place(l.kernel.AddMachine(0), env.Addr(cluster.Replicator)+"/auditor", func(env.Env) {}).Process()
	l.activities = append(l.activities, activity{
		name: "replicated writes", client: onFirstClient(w.Run), stop: w.Stop,
		final: func(e env.Env, bound time.Duration) error {
			var converged env.Future[env.Empty]
			auditor.Go("comparison", func() { converged.Resolve(env.Empty{}, w.Converged(auditor, bound)) })
			_, err := converged.Wait(e, "the replica to converge")
			return err
		},
	})
}

func onFirstClient(run func(env.Env)) func(env.Env, int) {
	return func(e env.Env, i int) {
		if i == 0 {
			run(e)
		}
	}
}
