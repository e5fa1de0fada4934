package master_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tabletop-sim/tabletop/nodes/bigtable"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/master"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/protocol"
	"github.com/tabletop-sim/tabletop/scenarios/cluster"
	"github.com/tabletop-sim/tabletop/scenarios/clustertest"
	"github.com/tabletop-sim/tabletop/sim"
	"github.com/tabletop-sim/tabletop/sim/env"
)

const still = "bigtable.balance=false"

func manyRows(n int) (rows []string) {
	for i := range n {
		rows = append(rows, fmt.Sprintf("%05d", i))
	}
	return rows
}

// owners counts the tablets of some tables at each address.
func owners(c *clustertest.Cluster, tables ...protocol.TableID) map[env.Addr]int {
	counts := map[env.Addr]int{}
	for _, table := range tables {
		for _, d := range c.Tablets(table) {
			counts[d.Owner.Addr]++
		}
	}
	return counts
}

func TestMasterFailureDoesNotChangeAssignment(t *testing.T) {
	c := clustertest.New(t, still, "cluster.masters=2")
	table := c.Create("t", manyRows(6)...)
	before := owners(c, table.ID())
	active, assigned := c.Facts[master.Active](), c.Facts[master.Assigned]()
	for _, n := range c.Cells[0].Nodes(cluster.Master) {
		n.Crash()
	}
	c.Pass(time.Minute)
	if after := owners(c, table.ID()); len(*active) != 1 || len(*assigned) > 0 || !maps.Equal(before, after) {
		t.Errorf("%d masters took over and assigned %v; owners were %v and are %v", len(*active), *assigned, before, after)
	}
}

func TestMasterKillsItselfWhenItsSessionExpires(t *testing.T) {
	c := clustertest.New(t)
	old := c.Node("master").Process()
	c.Kernel.Partition(sim.Among("master"), nil, false)
	if c.Pass(90 * time.Second); old.Alive() {
		t.Error("the master lives on without Chubby")
	}
}

func TestNewMasterAssignsRootThenMetadataThenUserTablets(t *testing.T) {
	c := clustertest.New(t)
	rows := manyRows(4)
	table := c.Create("t", rows...)
	assigned := c.Facts[master.Assigned]()
	for _, n := range slices.Concat(c.Cells[0].Nodes(cluster.Master), c.Cells[0].Nodes(cluster.TabletServer)) {
		n.Crash()
	}
	c.Expect(table, rows...)
	var levels []int
	for _, a := range *assigned {
		levels = append(levels, a.Tablet.Table.Level())
	}
	if !slices.Equal(levels, []int{0, 1, 2, 2, 2, 2}) {
		t.Errorf("the levels were assigned in the order %v", levels)
	}
}

func TestMasterDeletesADeadServersFileBeforeReassigningItsTablets(t *testing.T) {
	c := clustertest.New(t, still)
	rows := manyRows(6)
	table := c.Create("t", rows...)
	victim := c.Tablets(table.ID())[0].Owner
	c.Node(victim.Addr).Process().Pause()
	c.Expect(table, rows...)
	c.Do(func(e env.Env, libs *cluster.Libraries) {
		if alive, err := clustertest.Store(e, libs).Alive(victim); alive || err != nil {
			t.Errorf("the file of %v exists: %v, %v", victim, alive, err)
		}
	})
}

func TestSilentServerKeepsItsTabletsUntilItIsEvicted(t *testing.T) {
	c := clustertest.New(t, still, "bigtable.evict_after=1m")
	rows := manyRows(6)
	table := c.Create("t", rows...)
	silent := c.Tablets(table.ID())[0].Owner
	if silent.Addr == c.Tablets(protocol.MetadataTable)[0].Owner.Addr || silent.Addr == c.Tablets(protocol.RootTable)[0].Owner.Addr {
		t.Fatal("the master must be able to read METADATA")
	}
	evicted := c.Facts[master.Evicted]()
	c.Kernel.Partition(sim.Among("master"), sim.Among(silent.Addr), false)
	c.Node("master").Crash()
	if c.Pass(time.Minute); c.Tablets(table.ID())[0].Owner != silent {
		t.Error("a time-out transferred ownership")
	}
	if c.Pass(time.Minute); len(*evicted) == 0 || (*evicted)[0].Server != silent || owners(c, table.ID())[silent.Addr] > 0 {
		t.Errorf("evicted %v; the owners are %v", *evicted, owners(c, table.ID()))
	}
	c.Expect(table, rows...)
}

func TestMasterRecoversFromALostSplitNotice(t *testing.T) {
	c := clustertest.New(t, still, "bigtable.survey_period=10h")
	table := c.Create("t", "a")
	lost := c.Kernel.AddRule("lose notices", sim.Rule{Methods: []string{"bigtable.Notice"}, Loss: 1})
	c.Operate(protocol.OperateRequest{Action: protocol.ActionSplit, Table: table.ID(), Row: "m"})
	c.Pass(100 * time.Millisecond)
	c.Node(c.Tablets(table.ID())[0].Owner.Addr).Crash()
	c.Expect(table, "a")
	if lost.Hits == 0 || c.Kernel.Probes()["assigned-stale-tablet"] == 0 {
		t.Error("the master had heard of the split")
	}
}

func TestBalancingFillsANewServerAFewTabletsAtATime(t *testing.T) {
	c := clustertest.New(t, "bigtable.balance_moves=1", "bigtable.balance_period=20s")
	table := c.Create("t", manyRows(22)...)
	moves := c.Facts[master.Moving]()
	c.Cells[0].Add(cluster.TabletServer, 3)
	if c.Pass(time.Minute); len(*moves) == 0 || len(*moves) > 4 {
		t.Errorf("%d moves in three periods", len(*moves))
	}
	c.Pass(10 * time.Minute)
	counts := slices.Sorted(maps.Values(owners(c, protocol.RootTable, protocol.MetadataTable, table.ID())))
	if len(counts) != 4 || counts[3]-counts[0] > 1 || len(*moves) > 6 {
		t.Errorf("after %d moves the servers have %v tablets", len(*moves), counts)
	}
}

func TestBalancingSeparatesHotTablets(t *testing.T) {
	c := clustertest.New(t)
	rows := manyRows(9)
	table := c.Create("t", rows...)
	var hot []int
	tablets := c.Tablets(table.ID())
	for i, d := range tablets {
		if d.Owner == tablets[0].Owner {
			hot = append(hot, i)
		}
	}
	c.Do(func(e env.Env, _ *cluster.Libraries) {
		for range 1000 {
			for _, i := range hot[:3] {
				_, err := table.Read(rows[i], bigtable.Filter{})
				c.Check(err)
			}
			e.Sleep(100 * time.Millisecond)
		}
	})
	tablets = c.Tablets(table.ID())
	if a, b, d := tablets[hot[0]].Owner, tablets[hot[1]].Owner, tablets[hot[2]].Owner; a == b || b == d || a == d {
		t.Errorf("the hot tablets are at %v, %v and %v", a, b, d)
	}
}

func TestDrainedServerGetsNoTabletsEvenFromTheNextMaster(t *testing.T) {
	const drained = "tabletserver/1"
	c := clustertest.New(t)
	rows := manyRows(9)
	table := c.Create("t", rows...)
	held := func() int { return owners(c, protocol.RootTable, protocol.MetadataTable, table.ID())[drained] }
	if c.Operate(protocol.OperateRequest{Action: protocol.ActionDrain, Server: drained}); held() > 0 {
		t.Errorf("it has %d tablets after the drain", held())
	}
	c.Node("master").Crash()
	if c.Pass(2 * time.Minute); held() > 0 {
		t.Errorf("it has %d tablets after a fail-over", held())
	}
	c.Operate(protocol.OperateRequest{Action: protocol.ActionUndrain, Server: drained})
	if c.Pass(2 * time.Minute); held() == 0 {
		t.Error("it has no tablets after it was put back")
	}
	c.Expect(table, rows...)
}

func TestMasterMergesSmallTablets(t *testing.T) {
	c := clustertest.New(t, "bigtable.merge_after=30s")
	rows := manyRows(7)
	table := c.Create("t", rows...)
	if c.Pass(10 * time.Minute); len(c.Tablets(table.ID())) != 1 {
		t.Errorf("%d tablets are left", len(c.Tablets(table.ID())))
	}
	c.Expect(table, rows...)
}

// callsByMaster counts the calls to Bigtable that the master makes while d passes.
func callsByMaster(c *clustertest.Cluster, d time.Duration) (n int) {
	for _, call := range c.Calls(func() { c.Pass(d) }) {
		if call.From == "master" && strings.HasPrefix(call.Name, "bigtable.") {
			n++
		}
	}
	return n
}

func TestIdleMasterIsLightlyLoadedHoweverManyTabletsThereAre(t *testing.T) {
	c := clustertest.New(t, "cluster.tablet_servers=10")
	c.Create("t", manyRows(300)...)
	c.Pass(time.Minute)
	// A report from each server every five seconds, and a scan or two.
	if n := callsByMaster(c, time.Minute); n < 100 || n > 150 {
		t.Errorf("the master made %d calls in an idle minute", n)
	}
}

// BenchmarkLargeCluster creates 10,000 tablets on 500 servers, recovers from the
// death of a server and then of the master, and idles for five minutes.
func BenchmarkLargeCluster(b *testing.B) {
	for b.Loop() {
		c := clustertest.New(b, "cluster.tablet_servers=500", "cluster.chunkservers=500", "cluster.racks=25")
		rows := manyRows(10_000)
		table := c.Create("t", rows...)
		for _, victim := range []env.Addr{c.Tablets(protocol.MetadataTable)[0].Owner.Addr, "master"} {
			c.Node(victim).Crash()
			c.Expect(table, rows...)
		}
		c.Pass(5 * time.Minute)
	}
}

func TestServerThatCannotLoadIsPassedOver(t *testing.T) {
	c := clustertest.New(t, still)
	table := c.Create("t", "a")
	victim := c.Node(c.Tablets(table.ID())[0].Owner.Addr)
	victim.Crash()
	// It comes back with no tablets, and so is the first choice.
	failing := c.Kernel.AddRule("no loads", sim.Rule{To: sim.Among(victim.Addr), Methods: []string{"bigtable.Load"}, Loss: 1})
	if c.Expect(table, "a"); failing.Hits == 0 {
		t.Error("the master never tried that server")
	}
}
