package clustertest_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tabletop-sim/tabletop/nodes/bigtable"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/client"
	"github.com/tabletop-sim/tabletop/scenarios/cluster"
	"github.com/tabletop-sim/tabletop/scenarios/clustertest"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// A table is the shape of what a client works on. Its operations go to the first row.
type table struct {
	name                             string
	rows, columns, versions, tablets int
	value                            string
}

func row(i int) string { return fmt.Sprintf("r%06d", i) }

func column(i int) bigtable.Column {
	return bigtable.Column{Family: "f", Qualifier: fmt.Sprintf("q%06d", i)}
}

func (t table) set(r, c int) bigtable.Mutation {
	return bigtable.Mutation{Row: row(r), Ops: []bigtable.Op{bigtable.Set(column(c), bigtable.Text(t.value))}}
}

func (t table) create(c *clustertest.Cluster) *client.Table {
	var splits []string
	for i := range t.tablets {
		splits = append(splits, row(i*t.rows/t.tablets)+"+")
	}
	var cells []bigtable.Mutation
	for i := range t.rows * t.columns * t.versions {
		cells = append(cells, t.set(i%t.rows, i/t.rows%t.columns))
	}
	created := c.Create("t", splits...)
	c.Do(func(_ env.Env, libs *cluster.Libraries) {
		// With a limit on versions, the rows keep their size however long the benchmark runs.
		c.Check(libs.Bigtable.AlterTable("t", bigtable.Change{UpdateFamilies: []bigtable.Family{{Name: "f", MaxVersions: t.versions}}}))
		c.Check(applyAll(created, cells...))
	})
	return created
}

func applyAll(t *client.Table, mutations ...bigtable.Mutation) error {
	for _, outcome := range t.ApplyBatch(mutations) {
		if outcome.Err != nil {
			return outcome.Err
		}
	}
	return nil
}

func second[T any](_ T, err error) error { return err }

// BenchmarkClient measures the host's time for one operation through a whole
// cluster. It should hardly grow with the size of the row or of the table.
func BenchmarkClient(b *testing.B) {
	newest := bigtable.Filter{Columns: []bigtable.Column{column(0)}, MaxVersions: 1}
	change := func(t *client.Table, op bigtable.Op, conditions ...bigtable.Condition) error {
		return second(t.Apply(bigtable.Mutation{Row: row(0), If: conditions, Ops: []bigtable.Op{op}}))
	}
	operations := []struct {
		name string
		do   func(table, *client.Table) error
	}{
		{"read", func(_ table, t *client.Table) error { return second(t.Read(row(0), newest)) }},
		{"scan-10", func(_ table, t *client.Table) error {
			for _, err := range t.Scan(client.Query{Filter: newest, Limit: 10}) {
				if err != nil {
					return err
				}
			}
			return nil
		}},
		{"put", func(s table, t *client.Table) error { return second(t.Apply(s.set(0, 0))) }},
		{"batch-3", func(s table, t *client.Table) error { return applyAll(t, s.set(0, 0), s.set(1, 0), s.set(s.rows-1, 0)) }},
		{"cas", func(s table, t *client.Table) error {
			return change(t, s.set(0, 0).Ops[0], bigtable.IfEquals(column(0), bigtable.Text(s.value)))
		}},
		{"increment", func(s table, t *client.Table) error { return second(t.Increment(row(0), column(s.columns), 1)) }},
		{"delete-and-append", func(_ table, t *client.Table) error {
			if err := change(t, bigtable.DeleteColumn(column(0))); err != nil {
				return err
			}
			return second(t.Append(row(0), column(0), bigtable.Text("x")))
		}},
		{"read-modify-write", func(s table, t *client.Table) error {
			return second(t.ReadModifyWrite(row(0), newest.Columns, func(bigtable.Row) ([]bigtable.Op, error) { return s.set(0, 0).Ops, nil }))
		}},
	}
	for _, shape := range []table{
		{"small", 10, 1, 1, 1, "v"},
		{"many-rows", 20_000, 1, 1, 1, "v"},
		{"many-tablets", 1000, 1, 1, 1000, "v"},
		{"wide-rows", 2, 10_000, 1, 1, "v"},
		{"many-versions", 2, 1, 10_000, 1, "v"},
		{"big-values", 10, 1, 1, 1, strings.Repeat("v", 100<<10)},
	} {
		for _, op := range operations {
			b.Run(shape.name+"/"+op.name, func(b *testing.B) {
				c := clustertest.New(b)
				t := shape.create(c)
				for b.Loop() {
					c.Do(func(env.Env, *cluster.Libraries) { c.Check(op.do(shape, t)) })
				}
			})
		}
	}
}
