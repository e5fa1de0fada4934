package experiments

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tabletop-sim/tabletop/nodes/bigtable"
	"github.com/tabletop-sim/tabletop/scenarios/benchmark"
	"github.com/tabletop-sim/tabletop/scenarios/cluster"
	"github.com/tabletop-sim/tabletop/scenarios/result"
	"github.com/tabletop-sim/tabletop/sim/env"
	"github.com/tabletop-sim/tabletop/sim/spill"
)

// A series is some benchmarks that run one after another on one table, so that
// each reads what the first wrote.
type series struct {
	name          string
	rowsPerServer int
	hashed        bool
	inMemory      bool
	steps         []step
}

// A step with no name is not reported.
type step struct {
	benchmark string
	do        benchmark.Operation
}

func figure6Series() []series {
	return []series{
		{name: "random", rowsPerServer: rowsPerServer, hashed: true, steps: []step{
			{"random-writes", benchmark.Write}, {"random-reads", benchmark.Read},
		}},
		{name: "sequential", rowsPerServer: rowsPerServer, steps: []step{
			{"sequential-writes", benchmark.Write}, {"sequential-reads", benchmark.Read}, {"scans", benchmark.Scan},
		}},
		{name: "memory", rowsPerServer: rowsPerServer / 10, hashed: true, inMemory: true, steps: []step{
			{"", benchmark.Write}, {"random-reads-mem", benchmark.Read},
		}},
	}
}

func (s series) job(cfg cluster.Config, rows int, seed uint64) job {
	n := cfg.Shape.TabletServers
	j := job{
		name: s.jobName(s.steps[len(s.steps)-1], n, seed), memory: hostMemory(n, rows),
		run: func(at site) (*Outcome, error) { return s.run(at, cfg, rows, seed) },
	}
	if s.hashed { // every client knows every tablet, and the reverse
		j.memory += env.Size(n*n*tabletsPerServer) * 250
	}
	if cfg.GFS.Master.ChunkSize > spill.SegmentSize {
		// The end of each chunk's file stays in memory.
		spilled := env.Size(rows) * diskBytesPerRow
		j.spilledMemory = j.memory - spilled + spilled*spill.SegmentSize/cfg.GFS.Master.ChunkSize
	}
	return j
}

func (s series) jobName(last step, servers int, seed uint64) string {
	return fmt.Sprintf("%s-to-%s-%d-seed-%d", s.name, last.benchmark, servers, seed)
}

func (s series) run(at site, cfg cluster.Config, rows int, seed uint64) (*Outcome, error) {
	rig := benchmark.NewRig(cfg, seed)
	defer rig.Kernel.Close()
	rig.Kernel.SpillTo(at.scratch)
	n := cfg.Shape.TabletServers
	table := benchmark.Table{Name: "benchmark", Rows: rows, Tablets: tabletsPerServer * n, Schema: benchmark.Schema(bigtable.LocalityGroup{InMemory: s.inMemory})}
	if err := rig.Create(table); err != nil {
		return nil, err
	}
	var cells []result.Cell
	for i, step := range s.steps {
		name, last := cmp.Or(step.benchmark, "loading"), i == len(s.steps)-1
		load := benchmark.Load{Table: table, Do: step.do, Count: rows}
		load.Progress = func(percent int) { at.show(fmt.Sprintf("%s, N=%d: %d%%", name, n, percent)) }
		if s.hashed {
			load.Row = benchmark.Hashed(rows)
		}
		m, err := rig.Run(load)
		if err == nil && step.benchmark != "" {
			cells = append(cells, result.Cell{
				Benchmark: step.benchmark, Servers: n, PerServer: m.Rate() / float64(n), Latency: m.Latency,
				Utilisation: m.Utilisation, Values: m.Values, SimulatedSeconds: m.Elapsed.Seconds(),
			})
			if !last {
				at.keep(s.jobName(step, n, seed), &Outcome{Cells: slices.Clone(cells)})
			}
		}
		if err == nil && step.do == benchmark.Write && !last {
			at.show(fmt.Sprintf("compacting, N=%d", n))
			err = s.settle(rig, table)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	return &Outcome{Cells: cells}, nil
}

// settle makes a table that has just been written ready to be read.
func (s series) settle(rig *benchmark.Rig, table benchmark.Table) error {
	// The paper's reads each fetch one block, so its tablets had been compacted.
	if err := rig.Compact(table); err != nil || !s.inMemory {
		return err
	}
	return rig.AwaitTablets(table) // the first read of each loads it into memory
}
