package chaos

import (
	"time"

	"github.com/tabletop-sim/tabletop/scenarios/scenario"
	"github.com/tabletop-sim/tabletop/scenarios/workload"
	"github.com/tabletop-sim/tabletop/sim/env"
)

func drawChubby(d dice, s *scenario.Scenario) {
	server, client := &s.Cluster.Chubby.Server, &s.Cluster.Chubby.Client
	server.Paxos.MasterLease = d.pick[time.Duration](2, 3, 4, 5, 5, 5) * time.Second
	server.Paxos.SnapshotAfter = d.pick(256, 4*env.KiB, 64*env.KiB)
	server.Paxos.BatchSize = d.pick(0, env.MiB, env.MiB)
	server.SessionLease = max(d.seconds(4, 12), d.seconds(4, 12))
	client.GracePeriod = d.seconds(10, 45)
	client.Cache = d.percent(85)
	s.ChubbyWorkload = workload.DrawChubby(d.Rand)
}
