package chaos

import (
	"time"

	"github.com/tabletop-sim/tabletop/scenarios/scenario"
	"github.com/tabletop-sim/tabletop/sim/env"
)

func drawGFS(d dice, s *scenario.Scenario) {
	master, server, client := &s.Cluster.GFS.Master, &s.Cluster.GFS.Chunkserver, &s.Cluster.GFS.Client
	master.ChunkSize = d.pick(32*env.KiB, 64*env.KiB, env.MiB)
	master.Lease = d.seconds(5, 30)
	master.DeadAfter = d.seconds(10, 30)
	master.Prioritise = d.percent(85)
	master.Rebalance = d.pick(0, 20*time.Second, time.Minute)
	master.GarbageDelay = d.seconds(0, 20)
	master.Log.SnapshotAfter = d.pick(16*env.KiB, env.MiB, env.MiB, env.MiB)
	master.MinReplicas = d.pick(1, 2, 2, 2, 2, 3)
	server.ChecksumBlock = d.pick(256, env.KiB, 64*env.KiB)
	server.ScrubInterval = d.pick(0, 10*time.Second, time.Minute)
	client.Deadline = d.seconds(10, 60)
	client.Chain = d.percent(85)
	s.GFSWorkload = d.pick(0, 0, 0, 0, 0, 20*time.Second, 10*time.Second, 10*time.Second)
	// Pushing doubles the messages of a run, and small packets multiply them.
	switch n := d.IntN(100); {
	case n < 4:
		client.PacketSize, client.TransferSize = env.KiB, 2*env.KiB
	case n < 14:
	case n < 40:
		client.InlineSize = env.KiB
	default:
		client.InlineSize = 64 * env.KiB
	}
}
