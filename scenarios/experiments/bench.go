package experiments

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tabletop-sim/tabletop/nodes/bigtable"
	"github.com/tabletop-sim/tabletop/scenarios/benchmark"
	"github.com/tabletop-sim/tabletop/scenarios/cluster"
	"github.com/tabletop-sim/tabletop/scenarios/fault"
)

// A bench is a rig with one table, of the paper's size for its servers. It keeps
// the first error, after which its methods do nothing.
type bench struct {
	rig     *benchmark.Rig
	faults  *fault.Injector
	table   benchmark.Table
	options Options
	err     error
}

func benchJob(name string, cfg cluster.Config, o Options, measure func(*bench) *Outcome) job {
	n := cfg.Shape.TabletServers
	table := benchmark.Table{Name: "benchmark", Rows: o.scaled(rowsPerServer) * n, Tablets: tabletsPerServer * n}
	return job{
		name: fmt.Sprint(name, "-seed-", o.Seed), memory: hostMemory(n, table.Rows),
		run: func(site) (*Outcome, error) {
			b := &bench{rig: benchmark.NewRig(cfg, o.Seed), table: table, options: o}
			defer b.rig.Kernel.Close()
			b.faults = fault.NewInjector(b.rig.Cluster) // now, so that it sees who is elected
			outcome := measure(b)
			if slices.Contains(b.faults.Used(), false) {
				b.check(errors.New("a fault that was to be measured never struck"))
			}
			return outcome, b.err
		},
	}
}

func (b *bench) check(err error) {
	if b.err == nil {
		b.err = err
	}
}

func (b *bench) create(schema bigtable.Change) {
	b.table.Schema = schema
	b.check(b.rig.Create(b.table))
}

// fill creates the table, writes every row, and leaves them all in SSTables.
func (b *bench) fill(group bigtable.LocalityGroup) {
	b.create(benchmark.Schema(group))
	b.run(benchmark.Load{Do: benchmark.Write, Count: b.table.Rows})
	b.compact()
}

func (b *bench) compact() {
	if b.err == nil {
		b.err = b.rig.Compact(b.table)
	}
}

// inject schedules faults, whose times count from now.
func (b *bench) inject(faults ...fault.Fault) {
	for _, f := range faults {
		f.At += b.rig.Kernel.Now()
		b.faults.Schedule(f)
	}
}

func (b *bench) pass(d time.Duration) { b.check(b.rig.Kernel.RunFor(d)) }

func (b *bench) run(load benchmark.Load) (m benchmark.Measurement) {
	if b.err == nil {
		load.Table = b.table
		m, b.err = b.rig.Run(load)
	}
	return m
}

func (b *bench) rate(load benchmark.Load) float64 {
	m := b.run(load)
	return m.Rate()
}
