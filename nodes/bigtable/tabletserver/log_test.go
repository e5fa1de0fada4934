package tabletserver_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/tabletop-sim/tabletop/nodes/bigtable/protocol"
	"github.com/tabletop-sim/tabletop/scenarios/clustertest"
	"github.com/tabletop-sim/tabletop/sim"
)

func TestAcknowledgedWritesSurviveACrash(t *testing.T) {
	for _, sorted := range []bool{true, false} {
		withCluster(t, settings("log_sort=%v", sorted), func(r *rig) {
			r.fill(100, 10)
			r.owner(key(0)).Crash()
			r.expectFilled(100)
			r.require(r.replayed() == 100, "%d mutations were replayed", r.replayed())
			r.require(r.reached("log-segment-sorted") > 0 == sorted, "log_sort is %v, to no effect", sorted)
		})
	}
}

// replayed counts the table's mutations that recoveries have replayed.
func (r *rig) replayed() (n int) {
	for _, f := range *r.recoveries {
		if f.Tablet.Table == r.table.ID() {
			n += f.Mutations
		}
	}
	return n
}

func TestRecoveryReplaysOnlyWhatFollowsTheRedoPoint(t *testing.T) {
	withCluster(t, setup{}, func(r *rig) {
		r.put("a", "flushed")
		r.operate(protocol.ActionFlush, "a")
		r.put("b", "logged")
		r.owner("a").Crash()
		r.expect("a", "flushed")
		r.expect("b", "logged")
		r.require(r.replayed() == 1, "%d mutations were replayed", r.replayed())
	})
}

func TestACrashAtAnyStepOfRecoveryIsHarmless(t *testing.T) {
	for _, step := range []string{"tablet-claimed", "log-segment-sorted", "log-replayed", "sstables-written", "recovery-committed"} {
		t.Run(step, func(t *testing.T) {
			withCluster(t, setup{}, func(r *rig) {
				first := r.isolate(key(0))
				r.fill(20, 4)
				r.At(step, (*sim.Process).Crash)
				first.Crash()
				r.expectFilled(20)
			})
		})
	}
}

func TestGroupCommitWritesManyMutationsInOneAppend(t *testing.T) {
	for _, grouped := range []bool{true, false} {
		withCluster(t, settings("group_commit=%v", grouped), func(r *rig) {
			before := r.reached("log-batch-durable")
			r.fill(200, 50)
			batches := r.reached("log-batch-durable") - before
			r.require(grouped && batches <= 12 || !grouped && batches == 200, "group_commit %v: %d batches", grouped, batches)
		})
	}
}

func TestAGroupCommitTakesNoMoreThanTheLogBatch(t *testing.T) {
	withCluster(t, settings("log_batch=5KiB"), func(r *rig) { // four values of 1,000 bytes
		before := r.reached("log-batch-durable")
		r.fill(200, 50)
		batches := r.reached("log-batch-durable") - before
		r.require(50 <= batches && batches <= 55, "%d batches", batches)
	})
}

func TestAllOfAServersTabletsShareOneLog(t *testing.T) {
	withCluster(t, setup{settings: "second_log_writer=false", splitKeys: []string{"b", "c"}}, func(r *rig) {
		r.isolate("a", "b", "c")
		for _, row := range []string{"a", "b", "c"} {
			r.put(row, "x")
		}
		files := r.logFiles("a")
		r.require(files == 1, "%d log files", files)
	})
}

func TestTheSecondLogWriterHidesALatencySpike(t *testing.T) {
	const spike = 1500 * time.Millisecond
	for _, second := range []bool{true, false} {
		withCluster(t, settings("second_log_writer=%v", second), func(r *rig) {
			server := r.isolate("a")
			r.put("a", "0")
			slow := r.Kernel.AddRule("spike", sim.Rule{From: sim.Among(server.Addr()), Only: sim.Requests, Delay: 1, MinDelay: spike, MaxDelay: spike})
			r.Kernel.After(20*time.Millisecond, slow.Remove)
			start := r.Kernel.Now()
			r.put("a", "1")
			took := r.Kernel.Now() - start
			r.require(took < spike/3 == second, "second_log_writer %v: the write took %v", second, took)

			// The slow copy lands after newer records, and recovery ignores it.
			r.put("a", "2")
			r.e.Sleep(2 * spike)
			server.Crash()
			r.expect("a", "2")
			r.require(r.replayed() == 3, "%d mutations were replayed", r.replayed())
		})
	}
}

func TestAnIdleTabletDoesNotPinTheLog(t *testing.T) {
	withCluster(t, setup{settings: tiny + "split_size=1GiB max_log_files=2", splitKeys: []string{"b"}}, func(r *rig) {
		server := r.isolate("a", key(0))
		r.put("a", "idle")
		r.fill(300, 4)
		r.e.Sleep(time.Second)
		files := r.logFiles("a")
		r.require(r.reached("log-rolled") > 10 && files <= 4, "%d log files are left", files)
		r.requireReached("flush-for-log")
		server.Crash()
		r.expect("a", "idle")
		r.expect(key(299), key(299))
	})
}

func TestAMutationLargerThanARecordAppendIsLogged(t *testing.T) {
	withCluster(t, settings("gfs.chunk_size=64KiB log_sort_segment=10KiB"), func(r *rig) {
		large := fmt.Sprintf("%200000d", 1)
		r.put("a", "before")
		r.put("b", large)
		r.put("c", "after")
		r.owner("a").Crash()
		r.expect("a", "before")
		r.expect("b", large)
		r.expect("c", "after")
		r.require(r.reached("log-sort-unavailable") == 0, "the sort failed")
	})
}

func TestADeadServersLogIsReadAboutOnceHoweverManyServersTakeItsTablets(t *testing.T) {
	const tablets, rows, logged = 8, 800, 800 * 1000
	var firsts []string
	for i := range tablets {
		firsts = append(firsts, key(i*rows/tablets))
	}
	for _, sorted := range []bool{true, false} {
		s := settings("cluster.tablet_servers=%d gfs.chunk_size=64KiB log_sort=%v log_sort_segment=300KiB", tablets+1, sorted)
		s.splitKeys = firsts[1:]
		withCluster(t, s, func(r *rig) {
			server := r.isolate(firsts...)
			r.fill(rows, 8)
			read := 0
			r.Kernel.OnTrace(func(rec *sim.Record) {
				if rec.Kind == sim.Sent && rec.Name == "gfs.Read" && rec.Reply {
					read += rec.Bytes
				}
			})
			server.Crash()
			for r.replayed() < rows {
				r.e.Sleep(time.Second)
			}
			// With the sort, the log is read once and then the sorted copy once.
			r.require(sorted && read < 3*logged || !sorted && read > tablets*logged, "log_sort %v: %d bytes were read", sorted, read)
			r.expectFilled(rows)
		})
	}
}

func TestAServerThatCannotWriteItsLogExits(t *testing.T) {
	withCluster(t, setup{}, func(r *rig) {
		server := r.isolate("a")
		heal := r.Kernel.Partition(sim.Among(server.Addr()), sim.Except(clustertest.Operator, "chubby/0", "master"), false)
		r.At("log-abandoned", func(*sim.Process) { heal() })
		r.put("a", "1")
		r.require(!server.Alive(), "the server lives on")
		r.expect("a", "1")
	})
}
