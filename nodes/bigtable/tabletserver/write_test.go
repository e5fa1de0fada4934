package tabletserver_test

import (
	"errors"
	"testing"
	"time"

	"github.com/tabletop-sim/tabletop/nodes/bigtable"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/protocol"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/tabletserver"
	"github.com/tabletop-sim/tabletop/sim"
	"github.com/tabletop-sim/tabletop/sim/env"
)

func TestConcurrentIncrementsOfOneRowAreAtomic(t *testing.T) {
	withCluster(t, setup{}, func(r *rig) {
		var clients env.Group
		seen := map[int64]bool{}
		for range 40 {
			clients.Go(r.e, "increment", func() error {
				n, err := r.table.Increment("a", column, 1)
				seen[n] = true
				return err
			})
		}
		r.Check(clients.Wait(r.e, "the increments"))
		r.require(len(seen) == 40 && seen[1] && seen[40], "the increments returned %v", seen)
		r.requireReached("row-lock-wait")
	})
}

func TestACheckAndMutateSeesAWriteThatIsStillWaitingForTheLog(t *testing.T) {
	withCluster(t, setup{}, func(r *rig) {
		r.put("a", "0")
		var result env.Future[bigtable.Result]
		r.At("log-appending", func(*sim.Process) {
			r.e.Go("check-and-mutate", func() {
				m := set("a", "2")
				m.If = []bigtable.Condition{bigtable.IfEquals(column, bigtable.Text("0"))}
				r.table.StartApply(m, result.Resolve)
			})
		})
		r.put("a", "1")
		got, err := result.Wait(r.e, "the check-and-mutate")
		r.require(err == nil && !got.Applied, "it returned %v, %v", got, err)
		r.expect("a", "1")
	})
}

// send makes one attempt at a request, as a late copy would arrive.
func (r *rig) send(m bigtable.Mutation) (bigtable.Result, error) {
	req := &protocol.WriteRequest{Table: r.table.ID(), ID: bigtable.RequestID{Client: 7, Seq: 1, Oldest: 1}, Mutation: m}
	reply, err := protocol.Write.Call(r.e, r.owner(m.Row).Addr(), req, time.Second)
	if err != nil {
		return bigtable.Result{}, err
	}
	return reply.Result, nil
}

func TestARetryIsAppliedOnceAcrossCrashMoveSplitAndMerge(t *testing.T) {
	withCluster(t, setup{}, func(r *rig) {
		crash := func() { r.owner("m").Crash(); r.scan() }
		for i, upheaval := range []func(){
			func() {},
			crash,
			func() { r.operate(protocol.ActionMove, "m") },
			func() { r.operate(protocol.ActionSplit, "g") },
			func() { r.operate(protocol.ActionCompact, "m") },
			func() { r.operate(protocol.ActionMerge, "a") },
			crash,
		} {
			upheaval()
			_, err := r.send(bigtable.Mutation{Row: "m", Ops: []bigtable.Op{bigtable.Append(column, bigtable.Text("x"))}})
			r.Check(err)
			r.require(r.reached("repeated-write-answered") >= i, "step %d: the repeat was not recognised", i)
			r.expect("m", "x")
		}
	})
}

func TestTwoCopiesOfAWriteInOneBatchAreAppliedOnce(t *testing.T) {
	withCluster(t, setup{}, func(r *rig) {
		wait := r.background(func() error { _, err := r.send(set("a", "1")); return err })
		_, err := r.send(set("a", "1"))
		r.Check(err)
		wait()
		rows := r.scan()
		r.require(len(rows) == 1 && len(rows[0].Cells) == 1, "the table holds %v", rows)
	})
}

func TestALateCopyOfAFailedCheckAndMutateFailsToo(t *testing.T) {
	withCluster(t, setup{}, func(r *rig) {
		m := set("a", "late")
		m.If = []bigtable.Condition{bigtable.IfPresent(column)}
		for range 2 {
			result, err := r.send(m)
			r.require(err == nil && !result.Applied, "it returned %v, %v", result, err)
			r.put("a", "1")
		}
	})
}

func TestALateCopyOfARefusedWriteIsRefusedToo(t *testing.T) {
	withCluster(t, setup{}, func(r *rig) {
		m := bigtable.Mutation{Row: "a", Ops: []bigtable.Op{bigtable.Set(bigtable.Column{Family: "g"}, bigtable.Text("x"))}}
		_, err := r.send(m)
		r.require(errors.Is(err, bigtable.ErrNoFamily), "the write returned %v", err)
		r.Check(r.admin.AlterTable("t", bigtable.Change{AddFamilies: []bigtable.Family{{Name: "g"}}}))
		_, err = r.send(m)
		r.require(errors.Is(err, bigtable.ErrNoFamily), "its copy returned %v", err)
		_, err = r.table.Apply(m)
		r.Check(err)
	})
}

func TestEachWriteInABatchHasItsOwnOutcome(t *testing.T) {
	withCluster(t, setup{}, func(r *rig) {
		r.put("b", "text")
		outcomes := r.table.ApplyBatch([]bigtable.Mutation{
			set("a", "1"), {Row: "b", Ops: []bigtable.Op{bigtable.Increment(column, 1)}}, set("c", "3"),
		})
		r.require(outcomes[0].Err == nil && errors.Is(outcomes[1].Err, bigtable.ErrNotCounter) && outcomes[2].Err == nil, "%v", outcomes)
		r.expect("a", "1")
		r.expect("c", "3")
	})
}

func TestAccessIsControlledByColumnFamily(t *testing.T) {
	private := bigtable.Family{Name: "private", Readers: []string{"owner"}, Writers: []string{"owner"}}
	withCluster(t, setup{schema: bigtable.Change{AddFamilies: []bigtable.Family{private}}}, func(r *rig) {
		secret := bigtable.Mutation{Row: "a", Ops: []bigtable.Op{bigtable.Set(bigtable.Column{Family: "private"}, bigtable.Text("x"))}}
		_, err := r.table.Apply(secret)
		r.require(errors.Is(err, bigtable.ErrDenied), "a stranger's write returned %v", err)
		_, err = r.libs.As("owner").Table(r.table.ID()).Apply(secret)
		r.Check(err)
		_, err = r.table.Read("a", bigtable.Filter{Families: []string{"private"}})
		r.require(errors.Is(err, bigtable.ErrDenied), "a stranger's read returned %v", err)
		r.require(len(r.scan()) == 0, "a stranger's scan saw the cell")
	})
}

func TestAFamilyIsAccountedForAndHeldToItsQuota(t *testing.T) {
	withCluster(t, setup{schema: bigtable.Change{AddFamilies: []bigtable.Family{{Name: "f", Quota: 50 * env.KiB}}}}, func(r *rig) {
		r.fill(100, 10)
		r.operate(protocol.ActionFlush, key(0))
		r.e.Sleep(30 * time.Second)
		usage, err := r.table.Usage()
		r.Check(err)
		r.require(usage[0].Disk > 100_000 && usage[0].Disk < 110_000 && usage[0].Memory == 0, "the usage is %v", usage)
		_, err = r.table.Apply(set("a", "1"))
		r.require(errors.Is(err, bigtable.ErrQuota), "a write returned %v", err)
	})
}

func TestWritesThatAFullQueueTurnsAwayAreSentAgain(t *testing.T) {
	withCluster(t, settings("max_queue=4"), func(r *rig) {
		before := r.reached("log-batch-durable")
		r.fill(200, 50)
		batches := r.reached("log-batch-durable") - before
		r.require(batches >= 50, "%d batches, so more than four writes waited", batches)
		r.expectFilled(200)
	})
}

func TestWritesWaitWhileMemoryIsFull(t *testing.T) {
	const budget, window = 64 << 10, 20
	withCluster(t, settings("memtable_budget=%dB", budget), func(r *rig) {
		contents := r.Facts[tabletserver.Contents]()
		r.fill(1000, window)
		r.requireReached("write-throttled")
		r.operate(protocol.ActionFlush, key(0))
		for _, f := range *contents {
			r.require(f.Memtable < budget+window*1100, "%d bytes were in memtables", f.Memtable)
		}
		r.expectFilled(1000)
	})
}

func TestARetryThatArrivesWhileItsFirstCopyIsBeingAppliedIsRecognised(t *testing.T) {
	// The order in which a paused server's tasks and messages resume is random,
	// and each length of pause draws another.
	for pause := 3 * time.Second; pause < 6*time.Second; pause += 250 * time.Millisecond {
		withCluster(t, settings("client_timeout=200ms"), func(r *rig) {
			r.At("write-across-split", func(p *sim.Process) {
				p.Pause()
				r.Kernel.After(pause, p.Resume)
			})
			wait := r.background(func() error { r.operate(protocol.ActionSplit, key(100)); return nil })
			r.fill(200, 10)
			wait()
			r.expectFilled(200)
		})
	}
}
