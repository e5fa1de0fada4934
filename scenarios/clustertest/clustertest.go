// Package clustertest runs a whole cluster, under its invariant checks, from a Go
// test or example. It has no workload: the test is the client.
package clustertest

import (
	"cmp"
	"fmt"
	"time"

	"github.com/tabletop-sim/tabletop/nodes/bigtable"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/client"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/metadata"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/protocol"
	"github.com/tabletop-sim/tabletop/scenarios/cluster"
	"github.com/tabletop-sim/tabletop/scenarios/invariants"
	"github.com/tabletop-sim/tabletop/scenarios/result"
	"github.com/tabletop-sim/tabletop/scenarios/settings"
	"github.com/tabletop-sim/tabletop/sim"
	"github.com/tabletop-sim/tabletop/sim/env"
	"github.com/tabletop-sim/tabletop/sim/simtest"
)

// Operator is the address of the process in which Do runs.
const Operator env.Addr = "operator"

// limit bounds the simulated time of Do and of Settle.
const limit = 20 * time.Minute

// Cluster is a running cluster. A panic or a broken invariant fails the test.
type Cluster struct {
	*cluster.Cluster
	t      simtest.T
	worlds []*invariants.World
	broken error
}

// New starts the default cluster, changed by assignments as for --set, and lets it
// come up. It is closed when the test ends.
func New(t simtest.T, assignments ...string) *Cluster {
	t.Helper()
	cfg := cluster.DefaultConfig()
	cfg.Shape.Clients, cfg.Shape.LockReplicas = 0, 3
	c := &Cluster{t: t}
	for _, assignment := range assignments {
		c.Check(settings.Set(&cfg, settings.Origins{}, assignment))
	}
	c.Check(cfg.Validate())
	k := sim.New(sim.Options{Seed: 1, Hardware: &cfg.Hardware})
	t.Cleanup(k.Close)
	c.Cluster = cluster.New(k, cfg, cluster.Layout{})
	for _, cell := range c.Cells {
		c.worlds = append(c.worlds, invariants.Watch(k, cell.Holds, func(v result.Violation) {
			if k.Stop(); c.broken == nil {
				c.broken = fmt.Errorf("%s: %s", v.Check, v.Message)
			}
		}))
	}
	c.Pass(15 * time.Second)
	return c
}

// Check fails the test if err is not nil.
func (c *Cluster) Check(err error) {
	if c.t.Helper(); err != nil {
		c.t.Fatalf("%v", err)
	}
}

// Pass lets d go by.
func (c *Cluster) Pass(d time.Duration) {
	c.t.Helper()
	c.Check(c.Kernel.RunFor(d))
	c.Check(c.broken)
}

// Do runs f in the operator's process, which no fault strikes unless it is named,
// and returns when f does.
func (c *Cluster) Do(f func(env.Env, *cluster.Libraries)) {
	c.t.Helper()
	finished, err := c.Kernel.Await(limit, func(finish func()) {
		c.Cells[0].Administer("test", func(e env.Env, libs *cluster.Libraries) {
			f(e, libs)
			finish()
		})
	})
	if c.Check(cmp.Or(err, c.broken)); !finished {
		c.t.Fatalf("the test's task has not finished after %v", limit)
	}
}

// Settle lets time pass until all that must come true in the end has, such as that
// the garbage is collected.
func (c *Cluster) Settle() {
	c.t.Helper()
	end := c.Kernel.Now() + limit
	for _, world := range c.worlds {
		for check, why := world.Pending(); check != ""; check, why = world.Pending() {
			if c.Pass(10 * time.Second); c.Kernel.Now() > end {
				c.t.Fatalf("%s: %s", check, why)
			}
		}
	}
}

// At calls strike with the next process to reach a probe, which must be reached
// before the test ends.
func (c *Cluster) At(probe string, strike func(*sim.Process)) {
	reached := false
	c.Kernel.OnProbe(func(p *sim.Process, at *env.Probe) {
		if !reached && at.Name == probe {
			reached = true
			strike(p)
		}
	})
	c.t.Cleanup(func() {
		if !reached {
			c.t.Fatalf("probe %s was never reached", probe)
		}
	})
}

// Facts returns a list to which every later fact of type F is added.
func (c *Cluster) Facts[F env.Fact]() *[]F {
	var facts []F
	c.Kernel.OnFact(func(_ *sim.Process, fact env.Fact) {
		if f, ok := fact.(F); ok {
			facts = append(facts, f)
		}
	})
	return &facts
}

// Calls returns the requests that are sent while f runs.
func (c *Cluster) Calls(f func()) (calls []sim.Record) {
	c.Kernel.OnTrace(func(r *sim.Record) {
		if r.Kind == sim.Sent && !r.Reply {
			calls = append(calls, *r)
		}
	})
	defer c.Kernel.OnTrace(nil)
	f()
	return calls
}

// Column is the column that Put writes, in the only family that Create makes.
func Column() bigtable.Column { return bigtable.Column{Family: "f", Qualifier: "q"} }

// Put returns a mutation that sets Column.
func Put(row, value string) bigtable.Mutation {
	return bigtable.Mutation{Row: row, Ops: []bigtable.Op{bigtable.Set(Column(), bigtable.Text(value))}}
}

// Create makes a table with a tablet for each of rows, in which that row holds its
// own key. The table may be used only within Do.
func (c *Cluster) Create(name string, rows ...string) (table *client.Table) {
	c.t.Helper()
	c.Do(func(_ env.Env, libs *cluster.Libraries) {
		families := bigtable.Change{AddFamilies: []bigtable.Family{{Name: Column().Family}}}
		c.Check(libs.Bigtable.CreateTable(name, families, rows[1:]...))
		var err error
		table, err = libs.Bigtable.Open(name)
		c.Check(err)
		for _, row := range rows {
			_, err = table.Apply(Put(row, row))
			c.Check(err)
		}
	})
	return table
}

// Expect fails the test unless a scan finds exactly rows, each holding its own key.
func (c *Cluster) Expect(table *client.Table, rows ...string) {
	c.t.Helper()
	var found []string
	c.Do(func(env.Env, *cluster.Libraries) {
		for row, err := range table.WithDeadline(limit / 2).Scan(client.Query{}) {
			c.Check(err)
			if cell, _ := row.Newest(Column()); string(cell.Value.Data) != row.Key {
				c.t.Fatalf("row %q holds %q", row.Key, cell.Value.Data)
			}
			found = append(found, row.Key)
		}
	})
	if got, want := fmt.Sprintf("%q", found), fmt.Sprintf("%q", rows); got != want {
		c.t.Fatalf("the table has rows %s, want %s", got, want)
	}
}

// Operate has the master carry out an action.
func (c *Cluster) Operate(req protocol.OperateRequest) {
	c.t.Helper()
	c.Do(func(_ env.Env, libs *cluster.Libraries) { c.Check(libs.Bigtable.Operate(req)) })
}

// Store returns a view of METADATA for use within Do.
func Store(e env.Env, libs *cluster.Libraries) *metadata.Store {
	return metadata.NewStore(e, "", libs.Chubby, libs.Bigtable)
}

// Tablets returns the descriptors of a table.
func (c *Cluster) Tablets(table protocol.TableID) (tablets []metadata.Descriptor) {
	c.t.Helper()
	c.Do(func(e env.Env, libs *cluster.Libraries) {
		var err error
		tablets, err = Store(e, libs).Scan(table)
		c.Check(err)
	})
	return tablets
}

// Example runs f as the client of a new cluster, for a Go example. A failure panics.
func Example(f func(*Cluster, *cluster.Libraries), assignments ...string) {
	c := New(panicking{}, assignments...)
	defer c.Kernel.Close()
	c.Do(func(_ env.Env, libs *cluster.Libraries) { f(c, libs) })
}

type panicking struct{}

func (panicking) Helper()                           {}
func (panicking) Cleanup(func())                    {}
func (panicking) Fatalf(format string, args ...any) { panic(fmt.Sprintf(format, args...)) }
