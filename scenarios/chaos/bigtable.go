package chaos

import (
	"time"

	"github.com/tabletop-sim/tabletop/nodes/bigtable/client"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/master"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/tablet"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/tabletserver"
	"github.com/tabletop-sim/tabletop/scenarios/scenario"
	"github.com/tabletop-sim/tabletop/sim/env"
)

func drawBigtable(d dice, s *scenario.Scenario, busy bool) {
	b := &s.Cluster.Bigtable
	drawTabletServer(d, &b.Server, busy)
	drawStorage(d, &b.Server.Storage)
	drawMaster(d, &b.Master, b.Server.SplitSize, s.Cluster.GFS.Master.ChunkSize)
	drawClient(d, &b.Client)
	if d.percent(20) {
		s.SchemaChanges = d.seconds(4, 15)
	}
}

func drawTabletServer(d dice, c *tabletserver.Config, busy bool) {
	c.MemtableSize = d.pick[env.Size](2, 4, 8, 8, 8, 16, 16, 16, 64, 64) * env.KiB
	scarce := 25
	if busy {
		c.MemtableSize, scarce = d.pick[env.Size](2, 4, 4, 8, 8, 8, 16, 16, 64)*env.KiB, 50
	}
	c.MemtableBudget = c.MemtableSize * d.pick[env.Size](3, 16, 1024)
	c.SplitSize = d.pick[env.Size](8, 16, 16, 32, 32, 32, 64, 64) * env.KiB
	c.MajorInterval = d.pick(0, 0, 0, time.Minute, 150*time.Second, 150*time.Second)
	c.GroupCommit, c.SecondLogWriter = d.percent(85), d.percent(75)
	c.LogSort, c.TwoCompactionMove = d.percent(60), d.percent(75)
	c.LogTimeout, c.LogFailureLimit = d.seconds(3, 10), d.seconds(20, 60)
	c.LogFileSize = d.pick[env.Size](4, 16, 16, 32, 64, 1024) * env.KiB
	c.MaxLogFiles = d.pick(2, 8, 8)
	if d.percent(scarce) {
		c.Handlers, c.LoadSlots, c.FlushSlots, c.CompactionSlots = 1+d.IntN(2), 1+d.IntN(2), 1, 1
	}
}

func drawStorage(d dice, c *tablet.Config) {
	c.BlockSize = d.pick(256, env.KiB, 4*env.KiB)
	c.BlockCacheSize = d.pick(0, 8*env.KiB, env.MiB, env.MiB, env.MiB)
	c.ScanCacheSize = d.pick(0, 2*env.KiB, 64*env.KiB)
	c.ReadAhead = d.pick(0, env.MiB, env.MiB, env.MiB)
	c.MaxSSTables = d.pick(2, 3, 4, 6)
	c.BloomFilters, c.Compression, c.InMemoryGroups = d.percent(85), d.percent(85), d.percent(85)
}

func drawMaster(d dice, c *master.Config, splitSize, chunkSize env.Size) {
	c.ReportPeriod, c.EvictAfter, c.SurveyPeriod = d.seconds(2, 8), d.seconds(10, 40), d.seconds(20, 60)
	c.Balance, c.BalancePeriod = d.percent(85), d.seconds(5, 20)
	c.CollectPeriod = d.seconds(5, d.pick(15, 60, 60))
	c.MergeSize, c.MergeAfter = splitSize*d.pick[env.Size](0, 1, 2)/4, d.seconds(5, 60)
	// In proportion to a chunk, since a log file may be padded to the end of one.
	c.SortSegment = chunkSize / d.pick[env.Size](1, 1, 1, 1, 3, 3, 3, 20)
}

func drawClient(d dice, c *client.Config) {
	c.Deadline = d.seconds(10, 60)
	c.Prefetch = d.pick(1, 4, 64, 64)
	c.LocationCache = d.percent(99)
	c.ScanBatch = d.pick(100, env.KiB, 4*env.KiB, 64*env.KiB, 64*env.KiB, 64*env.KiB)
}
