package benchmark

import (
	"slices"
	"time"

	"github.com/tabletop-sim/tabletop/nodes/bigtable"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/client"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/protocol"
	"github.com/tabletop-sim/tabletop/scenarios/cluster"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// Table is a table for loads to work on.
type Table struct {
	Name    string
	Rows    int
	Tablets int // of equal size, at the start
	Schema  bigtable.Change
}

func (t Table) firstKey(tablet int) string { return Key(tablet * t.Rows / t.Tablets) }

// Schema returns the usual schema: one family, in the given locality group.
func Schema(group bigtable.LocalityGroup) bigtable.Change {
	group.Name = Family
	return bigtable.Change{
		SetGroups:   []bigtable.LocalityGroup{group},
		AddFamilies: []bigtable.Family{{Name: Family, Group: Family, MaxVersions: 1}},
	}
}

// firstKeys returns the first row of each tablet.
func (t Table) firstKeys() []string {
	var keys []string
	for i := range t.Tablets {
		keys = append(keys, t.firstKey(i))
	}
	return slices.Compact(keys)
}

// Create makes a table once the cluster is up, and returns when every tablet is
// being served.
func (r *Rig) Create(t Table) error {
	if err := r.Administer(func(e env.Env, l *cluster.Libraries) error {
		e.Sleep(BootTime)
		return l.Bigtable.CreateTable(t.Name, t.Schema, t.firstKeys()[1:]...)
	}); err != nil {
		return err
	}
	return r.AwaitTablets(t)
}

// AwaitTablets returns when every tablet that the table began with is being served.
func (r *Rig) AwaitTablets(t Table) error {
	return r.eachTablet(t, t.Tablets, func(_ *client.Client, table *client.Table, row string) error { return touch(table, row) })
}

// touch makes the cheapest read that a tablet can answer: of a time range that
// holds no cell.
func touch(table *client.Table, row string) error {
	_, err := table.Read(row, bigtable.Filter{Time: bigtable.TimeRange{Until: 1}})
	return err
}

// compactedAtOnce returns how many tablets hold about 8 GB. Hundreds of full tablets
// would share the uplinks until each outlasted the master's patience, and every retry
// would add another compaction.
func (t Table) compactedAtOnce() int { return max(8<<20/(t.Rows/t.Tablets+1), 1) }

// Compact leaves the rows of every tablet that the table began with in one SSTable.
func (r *Rig) Compact(t Table) error {
	return r.eachTablet(t, t.compactedAtOnce(), func(c *client.Client, table *client.Table, row string) error {
		return c.Operate(protocol.OperateRequest{Action: protocol.ActionCompact, Table: table.ID(), Row: row})
	})
}

// eachTablet calls f for every tablet, as many at a time as there are servers, up to limit.
func (r *Rig) eachTablet(t Table, limit int, f func(c *client.Client, table *client.Table, firstRow string) error) error {
	return r.Administer(func(e env.Env, l *cluster.Libraries) error {
		table, err := l.Bigtable.Open(t.Name)
		if err != nil {
			return err
		}
		rows := t.firstKeys()
		return env.InParallel(e, "benchmark", len(rows), min(r.Cell.Config.Shape.TabletServers, limit), func(i int) error {
			return f(l.Bigtable, table.WithDeadline(time.Hour), rows[i])
		})
	})
}
