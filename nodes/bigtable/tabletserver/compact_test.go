package tabletserver_test

import (
	"bytes"
	"slices"
	"testing"
	"time"

	"github.com/tabletop-sim/tabletop/nodes/bigtable"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/protocol"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/tabletserver"
	"github.com/tabletop-sim/tabletop/sim"
)

func TestReadsAndWritesContinueDuringACompaction(t *testing.T) {
	withCluster(t, setup{}, func(r *rig) {
		server := r.isolate("a")
		r.put("a", "frozen")
		heal := r.Kernel.Partition(sim.Among(server.Addr()), sim.Among("tabletserver/1"), false) // from METADATA
		wait := r.background(func() error { r.operate(protocol.ActionFlush, "a"); return nil })
		r.e.Sleep(time.Second)
		r.expect("a", "frozen")
		r.put("a", "active")
		r.expect("a", "active")
		r.require(len(r.files("a")) == 0, "the flush was over too soon")
		heal()
		wait()
		r.expect("a", "active")
	})
}

func TestMergingCompactionsBoundTheNumberOfSSTables(t *testing.T) {
	withCluster(t, settings(tiny+"split_size=1GiB max_sstables=3"), func(r *rig) {
		r.fill(300, 2)
		r.e.Sleep(5 * time.Second)
		files := len(r.files(key(0)))
		r.require(r.reached("flush-committed") > 20 && files <= 3, "there are %d SSTables", files)
		r.expectFilled(300)
	})
}

func TestRegularMajorCompactionsReallyEraseDeletedData(t *testing.T) {
	withCluster(t, settings("major_compaction_interval=10m"), func(r *rig) {
		stored := func() bool {
			return slices.ContainsFunc(r.gfsFiles("/bigtable"), func(file []byte) bool { return bytes.Contains(file, []byte("the secret")) })
		}
		r.put("a", "the secret")
		r.put("b", "kept")
		r.operate(protocol.ActionFlush, "a")
		_, err := r.table.Apply(bigtable.Mutation{Row: "a", Ops: []bigtable.Op{bigtable.DeleteRow()}})
		r.Check(err)
		r.require(stored(), "the value is gone before any major compaction")
		r.e.Sleep(16 * time.Minute)
		r.require(!stored(), "the value is still in an SSTable or a log")
		r.require(len(r.files("b")) == 1, "there are %d SSTables", len(r.files("b")))
		r.expect("b", "kept")
	})
}

func TestABloomFilterSavesTheDiskReadForAnAbsentRow(t *testing.T) {
	for _, bloom := range []bool{true, false} {
		s := settings("bloom_filters=%v block_cache_size=0B", bloom)
		s.schema.SetGroups = []bigtable.LocalityGroup{{Name: bigtable.DefaultGroup, Bloom: bigtable.RowBloom}}
		withCluster(t, s, func(r *rig) {
			r.fill(200, 20)
			r.operate(protocol.ActionFlush, key(0))
			calls := r.Calls(func() {
				for i := range 100 {
					r.expect(key(i)+"-absent", "")
				}
			})
			reads := len(slices.DeleteFunc(calls, func(c sim.Record) bool { return c.Name != "gfs.Read" }))
			r.require(bloom && reads <= 5 || !bloom && reads >= 95, "bloom_filters %v: %d reads of GFS", bloom, reads)
		})
	}
}

func TestTheHalvesOfASplitShareTheirParentsSSTables(t *testing.T) {
	withCluster(t, setup{}, func(r *rig) {
		r.fill(100, 10)
		r.operate(protocol.ActionFlush, key(0))
		parent, written := r.files(key(0)), r.reached("sstables-written")
		r.operate(protocol.ActionSplit, key(50))
		r.require(slices.Equal(r.files(key(0)), parent) && slices.Equal(r.files(key(50)), parent), "the halves have other files")
		r.require(r.reached("sstables-written") == written, "the split wrote an SSTable")
		r.expectFilled(100)
	})
}

func TestNoWriteWaitsForASplit(t *testing.T) {
	withCluster(t, setup{}, func(r *rig) {
		server := r.isolate(key(0))
		heal := r.Kernel.Partition(sim.Among(server.Addr()), sim.Among("tabletserver/1"), false) // from METADATA
		wait := r.background(func() error { r.operate(protocol.ActionSplit, key(2000)); return nil })
		r.Kernel.After(time.Second, heal)
		slowest := r.fill(4000, 10)
		wait()
		r.requireReached("write-across-split")
		r.require(slowest < 500*time.Millisecond, "a write took %v", slowest)

		// Nothing has been flushed, so both halves need their parent's records.
		server.Crash()
		r.expectFilled(4000)
		r.requireReached("parent-log-replayed")
	})
}

func TestACrashAtAnyStepOfASplitOrMergeLosesNothing(t *testing.T) {
	for _, step := range []string{"split-half-done", "split-both-rows", "split-committed", "merge-marked", "merge-half-done", "merge-committed"} {
		t.Run(step, func(t *testing.T) {
			withCluster(t, setup{}, func(r *rig) {
				r.fill(40, 4)
				r.At(step, (*sim.Process).Crash)
				r.operate(protocol.ActionSplit, key(20))
				// A retry after the crash may find nothing left to merge.
				_ = r.admin.Operate(protocol.OperateRequest{Action: protocol.ActionMerge, Table: r.table.ID(), Row: key(0)})
				r.expectFilled(40)
			})
		})
	}
}

func TestTabletsSplitAsTheyGrowAndSoDoesMETADATA(t *testing.T) {
	withCluster(t, settings(tiny+"memtable_size=2KiB split_size=8KiB"), func(r *rig) {
		facts := r.Facts[tabletserver.Split]()
		r.fill(300, 4)
		var splits [protocol.Levels]int
		for _, f := range *facts {
			splits[f.Parent.Table.Level()]++
		}
		r.require(splits[0] == 0 && splits[1] > 0 && splits[2] > 20, "the levels split %v times", splits)
		r.owner(key(0)).Crash()
		r.expectFilled(300)
	})
}

func TestAMergeDoesNotBringBackRowsFromASharedSSTable(t *testing.T) {
	withCluster(t, setup{}, func(r *rig) {
		r.put("a", "deleted")
		r.put("z", "kept")
		r.operate(protocol.ActionFlush, "a")
		r.operate(protocol.ActionSplit, "m")
		_, err := r.table.Apply(bigtable.Mutation{Row: "a", Ops: []bigtable.Op{bigtable.DeleteRow()}})
		r.Check(err)
		r.operate(protocol.ActionCompact, "a")
		r.operate(protocol.ActionMerge, "a")
		r.requireReached("merge-committed")
		r.expect("a", "")
		r.expect("z", "kept")
	})
}
