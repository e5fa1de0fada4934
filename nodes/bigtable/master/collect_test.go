package master_test

import (
	"errors"
	"slices"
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

const cell protocol.Cell = ""

const onDemandGC = "bigtable.collect_period=10h"

// collectAndList runs the collector, and returns what is then beneath a directory.
func collectAndList(c *clustertest.Cluster, dir string) (paths []string) {
	c.Operate(protocol.OperateRequest{Action: protocol.ActionCollect})
	c.Do(func(_ env.Env, libs *cluster.Libraries) {
		files, err := libs.GFS.List(dir)
		c.Check(err)
		for _, f := range files {
			paths = append(paths, f.Path)
		}
	})
	return paths
}

func TestSharedSSTableIsCollectedOnlyWhenBothChildrenAreDoneWithIt(t *testing.T) {
	c := clustertest.New(t, still, onDemandGC)
	table := c.Create("t", "a")
	c.Do(func(env.Env, *cluster.Libraries) { table.ApplyBatch([]bigtable.Mutation{clustertest.Put("z", "z")}) })
	do := func(action protocol.Action, row string) {
		c.Operate(protocol.OperateRequest{Action: action, Table: table.ID(), Row: row})
	}
	do(protocol.ActionFlush, "a")
	shared := c.Tablets(table.ID())[0].Files[0].Name
	do(protocol.ActionSplit, "m")
	if do(protocol.ActionCompact, "a"); !slices.Contains(collectAndList(c, cell.SSTablesDir()), shared) {
		t.Error("the file went while the right half needed it")
	}
	if do(protocol.ActionCompact, "z"); slices.Contains(collectAndList(c, cell.SSTablesDir()), shared) {
		t.Error("the file stayed when nobody needed it")
	}
	c.Expect(table, "a", "z")
}

func TestDeposedMasterMayFinishItsCollection(t *testing.T) {
	for _, probe := range []string{"collect-listed", "collect-marked"} {
		c := clustertest.New(t, "cluster.masters=2", "bigtable.memtable_size=512B", "bigtable.split_size=2KiB")
		var deposed *sim.Process
		c.At(probe, func(p *sim.Process) { deposed = p; p.Pause() })
		table, rows := c.Create("t", "00000"), manyRows(150)
		c.Do(func(e env.Env, _ *cluster.Libraries) {
			for _, row := range rows {
				_, err := table.Apply(clustertest.Put(row, row))
				c.Check(err)
				e.Sleep(time.Second)
			}
		})
		deposed.Resume()
		c.Settle()
		c.Expect(table, rows...)
	}
}

func TestDeadServersLogIsKeptUntilItsTabletsAreRecovered(t *testing.T) {
	c := clustertest.New(t, still, onDemandGC)
	table := c.Create("t", "a")
	dead := c.Tablets(table.ID())[0].Owner
	noLoads := c.Kernel.AddRule("no loads", sim.Rule{Methods: []string{"bigtable.Load"}, Loss: 1})
	c.Node(dead.Addr).Crash()
	if c.Pass(30 * time.Second); len(collectAndList(c, cell.LogDir(dead))) == 0 {
		t.Error("the log went before it was replayed")
	}
	noLoads.Remove()
	c.Expect(table, "a")
	if left := append(collectAndList(c, cell.LogDir(dead)), collectAndList(c, cell.SortedLogDir(dead))...); len(left) > 0 {
		t.Errorf("%v stayed after the recovery", left)
	}
}

func TestLogIsSortedOnceInSegmentsOnDifferentServers(t *testing.T) {
	c := clustertest.New(t, still, "cluster.tablet_servers=4", "bigtable.log_sort_segment=512B")
	rows := manyRows(40)
	table := c.Create("t", rows...)
	sorted := c.Facts[master.LogSorted]()
	victim := c.Node(c.Tablets(table.ID())[0].Owner.Addr)
	victim.Hold()
	victim.Crash()
	segments := map[env.Addr]int{}
	for _, call := range c.Calls(func() { c.Expect(table, rows...) }) {
		if call.Name == "bigtable.SortSegment" {
			segments[call.To]++
		}
	}
	if len(*sorted) != 1 || (*sorted)[0].Segments < 2 || len(segments) != min((*sorted)[0].Segments, 3) {
		t.Errorf("the sorts were %v, with segments at %v", *sorted, segments)
	}
}

func TestRequestsDoNotPileUpBehindASlowSort(t *testing.T) {
	c := clustertest.New(t, still)
	dead := c.Tablets(c.Create("t", "a").ID())[0].Owner
	stuck := c.Kernel.AddRule("no sorting", sim.Rule{Methods: []string{"bigtable.SortSegment"}, Loss: 1})
	for c.Node(dead.Addr).Crash(); stuck.Hits == 0; {
		c.Pass(time.Second)
	}
	refused := 0
	c.Do(func(e env.Env, _ *cluster.Libraries) {
		for range 1000 {
			_, err := protocol.SortLog.Call(e, "master", &protocol.SortLogRequest{Log: dead}, 10*time.Millisecond)
			if errors.Is(err, protocol.ErrBusy) {
				refused++
			}
		}
	})
	if refused < 900 {
		t.Errorf("only %d of 1000 were refused", refused)
	}
}
