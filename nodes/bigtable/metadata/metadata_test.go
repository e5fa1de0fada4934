package metadata_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tabletop-sim/tabletop/nodes/bigtable/metadata"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/protocol"
	"github.com/tabletop-sim/tabletop/scenarios/cluster"
	"github.com/tabletop-sim/tabletop/scenarios/clustertest"
	"github.com/tabletop-sim/tabletop/sim"
	"github.com/tabletop-sim/tabletop/sim/env"
)

const still = "bigtable.balance=false"

func starts(tablets []metadata.Descriptor) (rows []string) {
	for _, d := range tablets {
		rows = append(rows, d.Tablet.Range.Start)
	}
	return rows
}

func TestSplitsAndMergesHaveOneCommitPoint(t *testing.T) {
	for _, step := range []struct {
		action protocol.Action
		probe  string
		want   []string
	}{
		{protocol.ActionSplit, "split-half-done", []string{"", "c", "m"}},
		{protocol.ActionSplit, "split-both-rows", []string{"", "c", "m"}},
		{protocol.ActionMerge, "merge-marked", []string{"", "m"}},
		{protocol.ActionMerge, "merge-half-done", []string{""}},
	} {
		for name, strike := range map[string]func(*sim.Process){"crash": (*sim.Process).Crash, "pause": (*sim.Process).Pause} {
			t.Run(step.probe+"/"+name, func(t *testing.T) {
				c := clustertest.New(t, still, "bigtable.client_deadline=5s")
				table := c.Create("t", "a", "m")
				c.At(step.probe, strike)
				c.Do(func(e env.Env, libs *cluster.Libraries) {
					if libs.Bigtable.Operate(protocol.OperateRequest{Action: step.action, Table: table.ID(), Row: "c"}) == nil {
						t.Error("the server finished after all")
					}
				})
				c.Expect(table, "a", "m")
				for _, p := range c.Kernel.Processes() {
					if p.Paused() {
						p.Resume() // to make its remaining writes, long after others have
					}
				}
				c.Pass(time.Minute)
				tablets := c.Tablets(table.ID())
				if got := starts(tablets); !slices.Equal(got, step.want) {
					t.Errorf("tablets begin at %q, want %q", got, step.want)
				}
				if slices.ContainsFunc(tablets, func(d metadata.Descriptor) bool { return !d.Settled() }) {
					t.Error("the change is still half done")
				}
				c.Settle()
				c.Expect(table, "a", "m")
			})
		}
	}
}

func TestLateSplitCannotReviveAMergedTablet(t *testing.T) {
	c := clustertest.New(t, still, "bigtable.client_deadline=5s")
	table := c.Create("t", "a")
	var halfDone metadata.Descriptor
	written := c.Facts[metadata.Written]()
	c.Operate(protocol.OperateRequest{Action: protocol.ActionSplit, Table: table.ID(), Row: "m"})
	for _, w := range *written {
		if !w.Descriptor.Settled() {
			halfDone = w.Descriptor
		}
	}
	c.Operate(protocol.OperateRequest{Action: protocol.ActionMerge, Table: table.ID()})
	c.Do(func(e env.Env, libs *cluster.Libraries) { clustertest.Store(e, libs).Settle(halfDone) })
	if got := starts(c.Tablets(table.ID())); halfDone.Settled() || len(got) != 1 {
		t.Errorf("tablets begin at %q", got)
	}
}

func TestScanSeesThatASeamHasBeenMadeAgain(t *testing.T) {
	c := clustertest.New(t, still)
	table := c.Create("t", "a", "m")
	before := c.Tablets(table.ID())
	c.Operate(protocol.OperateRequest{Action: protocol.ActionMerge, Table: table.ID()})
	c.Operate(protocol.OperateRequest{Action: protocol.ActionSplit, Table: table.ID(), Row: "m"})
	after := c.Tablets(table.ID())
	for name, torn := range map[string][]metadata.Descriptor{
		"another seam": {before[0], after[1]}, "no first": after[1:], "no last": after[:1], "nothing": nil,
	} {
		if err := metadata.CheckTiling(torn); !errors.Is(err, metadata.ErrNotTiled) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

// unlisted is a table that the master knows nothing of, so that only the test writes its row.
const unlisted protocol.TableID = 99

func TestUpdateFindsOutWhoWon(t *testing.T) {
	c := clustertest.New(t, still)
	c.Do(func(e env.Env, libs *cluster.Libraries) {
		store := clustertest.Store(e, libs)
		store.Create(unlisted, nil, 0)
		old, err := store.Read(unlisted, "")
		c.Check(err)

		// The write lands at once, and no answer comes for far longer than one attempt waits.
		loss := c.Kernel.AddRule("lose", sim.Rule{To: sim.Among(clustertest.Operator), Methods: []string{"bigtable.Write"}, Loss: 1})
		e.After(45*time.Second, loss.Remove)
		next := old
		next.Epoch = 7
		won, err := store.Update(old, next, "")
		if err != nil || won.Bookkeeping.Revision != old.Bookkeeping.Revision+1 || loss.Hits == 0 {
			t.Errorf("the update made revision %d: %v", won.Bookkeeping.Revision, err)
		}

		next.Epoch = 8
		if now, err := store.Update(old, next, ""); !errors.Is(err, metadata.ErrConflict) || now.Epoch != 7 {
			t.Errorf("an update of the old revision found epoch %d: %v", now.Epoch, err)
		}
	})
}

func TestEachTabletKeepsALogOfEvents(t *testing.T) {
	c := clustertest.New(t, still)
	for _, id := range []protocol.TableID{c.Create("t", "a").ID(), protocol.RootTable} {
		for range protocol.EventsKept {
			c.Operate(protocol.OperateRequest{Action: protocol.ActionMove, Table: id})
		}
		d := c.Tablets(id)[0]
		c.Do(func(e env.Env, libs *cluster.Libraries) {
			events, err := clustertest.Store(e, libs).Events(d.Tablet)
			c.Check(err)
			if len(events) != protocol.EventsKept || !strings.Contains(events[0].Text, d.Owner.String()) {
				t.Errorf("%v, now at %v, has the events %v", id, d.Owner, events)
			}
		})
	}
}
