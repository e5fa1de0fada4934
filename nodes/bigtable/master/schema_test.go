package master_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tabletop-sim/tabletop/nodes/bigtable"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/client"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/master"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/protocol"
	"github.com/tabletop-sim/tabletop/scenarios/cluster"
	"github.com/tabletop-sim/tabletop/scenarios/clustertest"
	"github.com/tabletop-sim/tabletop/sim"
	"github.com/tabletop-sim/tabletop/sim/env"
)

func adding(families ...bigtable.Family) bigtable.Change {
	return bigtable.Change{AddFamilies: families}
}

func TestCreationSurvivesAMasterCrashHalfway(t *testing.T) {
	c := clustertest.New(t)
	c.At("table-half-created", (*sim.Process).Crash)
	rows := manyRows(50)
	table := c.Create("t", rows...)
	if c.Expect(table, rows...); len(c.Tablets(table.ID())) != len(rows) {
		t.Errorf("the table has %d tablets", len(c.Tablets(table.ID())))
	}
}

func TestAlterationSurvivesAMasterCrashHalfway(t *testing.T) {
	c := clustertest.New(t)
	rows := manyRows(6)
	table := c.Create("t", rows...)
	c.At("table-half-altered", (*sim.Process).Crash)
	c.Do(func(e env.Env, libs *cluster.Libraries) {
		// One server hears from no master until the second has started.
		e.After(5*time.Second, c.Kernel.Partition(sim.Among("master"), sim.Among("tabletserver/2"), true))
		c.Check(libs.Bigtable.AlterTable("t", bigtable.Change{DropFamilies: []string{"f"}, AddFamilies: []bigtable.Family{{Name: "g"}}}))
		for _, row := range rows {
			if _, err := table.Apply(clustertest.Put(row, row)); !errors.Is(err, bigtable.ErrNoFamily) {
				t.Errorf("a write to the dropped family in row %s: %v", row, err)
			}
		}
	})
	c.Expect(table)
}

func TestDeletionSurvivesAMasterCrashHalfwayAndLeavesNothing(t *testing.T) {
	c := clustertest.New(t)
	id := c.Create("t", manyRows(50)...).ID()
	c.At("table-half-deleted", func(p *sim.Process) { c.Kernel.After(20*time.Millisecond, p.Crash) })
	c.Do(func(e env.Env, libs *cluster.Libraries) {
		c.Check(libs.Bigtable.DeleteTable("t"))
		store := clustertest.Store(e, libs)
		store.Create(id, nil, 0) // as a write that was delayed since the creation would
		c.Check(libs.Bigtable.Operate(protocol.OperateRequest{Action: protocol.ActionCollect}))
		if rows, err := store.Rows(id); len(rows) > 0 || err != nil {
			t.Errorf("METADATA still has %d rows: %v", len(rows), err)
		}
		if files, err := libs.GFS.List("/bigtable/sstables/2"); len(files) > 0 || err != nil {
			t.Errorf("GFS still has %v: %v", files, err)
		}
	})
}

func TestLateCopiesOfSchemaRequestsChangeNothing(t *testing.T) {
	c := clustertest.New(t)
	late := c.Kernel.AddRule("repeat", sim.Rule{
		Methods: []string{"bigtable.ChangeTable"}, Only: sim.Requests, Duplicate: 1, MinDelay: time.Minute, MaxDelay: 2 * time.Minute,
	})
	// Enough that the answers to the first are forgotten.
	for range 20 {
		c.Create("t", "a")
		c.Do(func(_ env.Env, libs *cluster.Libraries) { c.Check(libs.Bigtable.DeleteTable("t")) })
	}
	table := c.Create("t", "kept")
	c.Pass(3 * time.Minute)
	if c.Expect(table, "kept"); late.Hits != 41 {
		t.Errorf("%d requests were repeated", late.Hits)
	}
}

func TestBadRequestsAreRefusedAtOnceAndChangeNothing(t *testing.T) {
	c := clustertest.New(t, "cluster.tablet_servers=1")
	table := c.Create("t", "a")
	c.Do(func(e env.Env, libs *cluster.Libraries) {
		admin, began := libs.Bigtable, e.Now()
		owned := bigtable.Family{Name: "g", Writers: bigtable.AccessList{"owner"}, Derivers: bigtable.AccessList{"owner"}}
		c.Check(admin.AlterTable("t", adding(owned)))
		operate := func(action protocol.Action, id protocol.TableID, server env.Addr) error {
			return admin.Operate(protocol.OperateRequest{Action: action, Table: id, Row: "m", Server: server})
		}
		huge := slices.Repeat([]string{strings.Repeat("k", 60<<10)}, 5)
		for i := range huge {
			huge[i] += manyRows(5)[i]
		}
		for i, refusal := range []struct{ got, want error }{
			{admin.CreateTable("t", adding()), bigtable.ErrExists},
			{admin.CreateTable("no spaces", adding()), bigtable.ErrInvalid},
			{admin.CreateTable("u", adding(), ""), bigtable.ErrInvalid},
			{admin.CreateTable("u", adding(), huge...), bigtable.ErrInvalid},
			{admin.AlterTable("u", adding()), bigtable.ErrNoTable},
			{admin.AlterTable("t", adding(owned)), bigtable.ErrExists},
			{admin.AlterTable("t", adding(bigtable.Family{Name: "h", DerivedFrom: "g"})), bigtable.ErrDenied},
			{admin.DeleteTable("t"), bigtable.ErrDenied},
			{operate("explode", table.ID(), ""), bigtable.ErrInvalid},
			{operate(protocol.ActionFlush, 77, ""), bigtable.ErrNoTable},
			{operate(protocol.ActionMerge, table.ID(), ""), bigtable.ErrInvalid},
			{operate(protocol.ActionMove, table.ID(), ""), bigtable.ErrInvalid},
			{operate(protocol.ActionMove, table.ID(), "nowhere"), bigtable.ErrInvalid},
			{operate(protocol.ActionSplit, protocol.RootTable, ""), bigtable.ErrInvalid},
			{operate(protocol.ActionDrain, 0, "tabletserver/0"), bigtable.ErrInvalid},
		} {
			if !errors.Is(refusal.got, refusal.want) {
				t.Errorf("request %d: %v, want %v", i, refusal.got, refusal.want)
			}
		}
		if schemas, err := admin.Tables(); len(schemas) != 1 || len(schemas[0].Families) != 2 || e.Now().Sub(began) > 5*time.Second {
			t.Errorf("after %v the tables are %v, %v", e.Now().Sub(began), schemas, err)
		}
	})
	c.Expect(table, "a")
}

func TestFamilyOverItsQuotaTakesOnlyDeletes(t *testing.T) {
	c := clustertest.New(t)
	table := c.Create("t", "a", "b")
	apply := func(row string, op bigtable.Op) error {
		_, err := table.Apply(bigtable.Mutation{Row: row, Ops: []bigtable.Op{op}})
		return err
	}
	big := bigtable.Set(bigtable.Column{Family: "q"}, env.Blob{Filler: 6 << 10})
	c.Do(func(e env.Env, libs *cluster.Libraries) {
		c.Check(libs.Bigtable.AlterTable("t", adding(bigtable.Family{Name: "q", Quota: 10 * env.KiB})))
		c.Check(errors.Join(apply("a", big), apply("b", big))) // each tablet is under the quota by itself
		e.Sleep(30 * time.Second)
		if usage, err := table.Usage(); err != nil || len(usage) != 2 || usage[1].Memory < 12*env.KiB || usage[0].Memory > env.KiB {
			t.Errorf("usage is %v, %v", usage, err)
		}
		if err := apply("a", big); !errors.Is(err, bigtable.ErrQuota) || errors.Is(err, client.ErrUnknown) {
			t.Errorf("a write over the quota: %v", err)
		}
		c.Check(apply("a", bigtable.DeleteFamily("q")))
		c.Check(libs.Bigtable.Operate(protocol.OperateRequest{Action: protocol.ActionCompact, Table: table.ID(), Row: "a"}))
		e.Sleep(30 * time.Second)
		c.Check(apply("a", big))
	})
}

func TestDeadServerTakesNoWriteByTheOldSchema(t *testing.T) {
	for name, change := range map[string]func(*client.Client) error{
		"alter":  func(c *client.Client) error { return c.AlterTable("t", bigtable.Change{DropFamilies: []string{"f"}}) },
		"delete": func(c *client.Client) error { return c.DeleteTable("t") },
	} {
		t.Run(name, func(t *testing.T) {
			c := clustertest.New(t, still, onDemandGC)
			table := c.Create("t", "a")
			// It loses its lock and does not know, and no new owner seals its log.
			zombie := c.Tablets(table.ID())[0].Owner
			dead := c.Facts[master.ServerDead]()
			c.Kernel.Partition(sim.Among(zombie.Addr), sim.Among(c.Cells[0].Config.Chubby.Client.Replicas...), false)
			c.Kernel.AddRule("no loads", sim.Rule{Methods: []string{"bigtable.Load"}, Loss: 1})
			for len(*dead) == 0 {
				c.Pass(time.Second)
			}
			c.Do(func(_ env.Env, libs *cluster.Libraries) {
				c.Check(change(libs.Bigtable))
				if _, err := table.Apply(clustertest.Put("a", "too late")); err == nil {
					t.Error("the write succeeded")
				}
			})
		})
	}
}
