package experiments

import (
	"fmt"
	"slices"
	"time"

	"github.com/tabletop-sim/tabletop/nodes/bigtable"
	"github.com/tabletop-sim/tabletop/scenarios/benchmark"
	"github.com/tabletop-sim/tabletop/scenarios/cluster"
	"github.com/tabletop-sim/tabletop/scenarios/fault"
	"github.com/tabletop-sim/tabletop/scenarios/result"
	"github.com/tabletop-sim/tabletop/sim"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// A refinement is one of section 6 of the Bigtable paper, and a load that shows
// what it is for.
type refinement struct {
	name, measures, unit string
	on, off              string // settings
	servers              int
	measure              func(b *bench, on bool) float64
}

const (
	perSecond = "values/s"
	smallPool = 40
)

func allRefinements() []refinement {
	return []refinement{
		{"small-blocks", "random reads, with blocks of 8 KB (on) or 64 KB (off)", perSecond,
			"bigtable.block_size=8KiB", "bigtable.block_size=64KiB", 1, randomReads},
		{"bloom-filters", "reads of rows that do not exist", perSecond,
			"bigtable.bloom_filters=true", "bigtable.bloom_filters=false", 1, absentReads},
		{"block-cache", "sequential reads", perSecond,
			"", "bigtable.block_cache_size=0", 1, sequentialReads},
		{"scan-cache", "repeated reads of a few scattered rows", perSecond,
			"", "bigtable.scan_cache_size=0", 1, repeatedReads},
		{"locality-groups", "scans of one family out of four", perSecond,
			"", "", 1, scansOfOneFamily},
		{"group-commit", "writes", perSecond,
			"bigtable.group_commit=true", "bigtable.group_commit=false", 1, writes},
		{"second-log-writer", "the slowest write, while disks stall now and then", "ms",
			"bigtable.second_log_writer=true", "bigtable.second_log_writer=false", 1, writesThroughStalls},
		{"log-sort", "bytes read from GFS to recover a dead server's tablets", "MB",
			"bigtable.log_sort=true", "bigtable.log_sort=false", 9, recoveryTraffic},
		{"two-compaction-move", "the slowest write, while a tablet moves", "ms",
			"bigtable.two_compaction_move=true", "bigtable.two_compaction_move=false", 2, writesThroughAMove},
	}
}

func refinements() Experiment {
	return Experiment{
		Name: "refinements", Description: "each refinement of the Bigtable paper's section 6, on and off",
		Scale: 1.0 / 8, Hardware: "2006", plan: planRefinements,
	}
}

func small(servers, clients int) func(*cluster.Config) {
	return func(cfg *cluster.Config) {
		s := &cfg.Shape
		s.Machines, s.Chunkservers, s.Racks, s.TabletServers, s.Clients = smallPool, smallPool, 2, servers, clients
	}
}

func planRefinements(o Options) (*plan, error) {
	p := &plan{assemble: assembleRefinements}
	for _, r := range allRefinements() {
		for _, on := range []bool{false, true} {
			variant, setting := o, r.off
			if on {
				setting = r.on
			}
			if setting != "" {
				variant.Set = append(slices.Clone(o.Set), setting)
			}
			cfg, err := variant.config(small(r.servers, 1))
			if err != nil {
				return nil, err
			}
			p.jobs = append(p.jobs, benchJob(fmt.Sprint(r.name, "-", on), cfg, o, func(b *bench) *Outcome {
				return &Outcome{Numbers: map[string]float64{"measured": r.measure(b, on)}}
			}))
		}
	}
	return p, nil
}

func assembleRefinements(e *result.Experiment, outcomes []*Outcome) {
	e.Title = "Bigtable, section 6: what each refinement is for"
	e.Description = "Each is switched off and on under a load that needs it, on 40 machines. The paper gives no figures for these."
	gains := result.Chart{
		Name: "gains", Title: "What each refinement gains", Y: result.Axis{Label: "Times better with it than without"},
		Series: []result.Series{{Name: "gain"}},
	}
	for i, r := range allRefinements() {
		if outcomes[2*i] == nil || outcomes[2*i+1] == nil {
			continue
		}
		off, on := outcomes[2*i].Numbers["measured"], outcomes[2*i+1].Numbers["measured"]
		e.Comparisons = append(e.Comparisons,
			result.Comparison{Name: r.name + "-off", Description: r.measures, Unit: r.unit, Measured: off},
			result.Comparison{Name: r.name + "-on", Unit: r.unit, Measured: on})
		gain := off / on
		if r.unit == perSecond {
			gain = on / off
		}
		gains.Categories, gains.Series[0].Y = append(gains.Categories, r.name), append(gains.Series[0].Y, gain)
	}
	if len(gains.Categories) > 0 {
		e.Charts = append(e.Charts, gains)
	}
}

func randomReads(b *bench, _ bool) float64 {
	b.fill(bigtable.LocalityGroup{})
	return b.rate(benchmark.Load{Do: benchmark.Read, Count: b.table.Rows / 4, Row: benchmark.Hashed(b.table.Rows)})
}

func absentReads(b *bench, _ bool) float64 {
	b.table.Rows *= 2 // of which the even ones are written
	b.create(benchmark.Schema(bigtable.LocalityGroup{Bloom: bigtable.RowBloom}))
	written, hash := b.table.Rows/2, benchmark.Hashed(b.table.Rows/2)
	b.run(benchmark.Load{Do: benchmark.Write, Count: written, Row: func(i int) int { return 2 * i }})
	b.compact()
	return b.rate(benchmark.Load{Do: benchmark.ReadAbsent, Count: written / 4, Row: func(i int) int { return 2*hash(i) + 1 }})
}

func sequentialReads(b *bench, _ bool) float64 {
	b.fill(bigtable.LocalityGroup{})
	return b.rate(benchmark.Load{Do: benchmark.Read, Count: b.table.Rows / 4})
}

func repeatedReads(b *bench, _ bool) float64 {
	// The rows fill half of the usual scan cache, and their blocks would not
	// fit in the block cache.
	b.fill(bigtable.LocalityGroup{BlockSize: 256 * env.KiB})
	hot := max(b.options.scaled(int(cluster.DefaultConfig().Bigtable.Server.Storage.ScanCacheSize))/2/benchmark.ValueSize, 1)
	which := benchmark.Hashed(hot)
	return b.rate(benchmark.Load{Do: benchmark.Read, Count: b.table.Rows / 4, Row: func(i int) int { return which(i) * (b.table.Rows / hot) }})
}

func scansOfOneFamily(b *bench, apart bool) float64 {
	schema := benchmark.Schema(bigtable.LocalityGroup{})
	for _, name := range []string{"b", "c", "d"} {
		family := bigtable.Family{Name: name}
		if !apart {
			family.Group = benchmark.Family
		}
		schema.AddFamilies = append(schema.AddFamilies, family)
	}
	b.table.Rows /= len(schema.AddFamilies)
	b.create(schema)
	for _, family := range schema.AddFamilies {
		b.run(benchmark.Load{Do: benchmark.Write, Count: b.table.Rows, Family: family.Name})
	}
	b.compact()
	return b.rate(benchmark.Load{Do: benchmark.Scan, Count: b.table.Rows})
}

func writes(b *bench, _ bool) float64 {
	b.create(benchmark.Schema(bigtable.LocalityGroup{}))
	return b.rate(benchmark.Load{Do: benchmark.Write, Count: b.table.Rows, For: 10 * time.Second})
}

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

func writesThroughStalls(b *bench, _ bool) float64 {
	b.create(benchmark.Schema(bigtable.LocalityGroup{}))
	// Every chunkserver's disks stall once, for a second, and no two together.
	for i := range smallPool {
		b.inject(fault.Fault{At: time.Duration(2*i+1) * time.Second, Do: "disk-stall", Target: fault.Target(fmt.Sprint("chunkserver/", i)), For: time.Second})
	}
	return milliseconds(b.run(benchmark.Load{Do: benchmark.Write, Count: b.table.Rows, Window: 4, For: 2 * smallPool * time.Second}).Slowest)
}

func recoveryTraffic(b *bench, _ bool) float64 {
	b.create(benchmark.Schema(bigtable.LocalityGroup{}))
	// Too little for any memtable to be flushed, so it is all in the logs.
	load := benchmark.Load{Do: benchmark.Write, Count: b.table.Rows / 8, Row: benchmark.Hashed(b.table.Rows)}
	b.run(load)
	bytes := 0
	b.rig.Kernel.OnTrace(func(r *sim.Record) {
		if r.Kind == sim.Sent && r.Reply && r.Name == "gfs.Read" {
			bytes += r.Bytes
		}
	})
	b.inject(fault.Fault{Do: "crash", Target: "tabletserver/0"})
	b.pass(time.Second)
	b.check(b.rig.AwaitTablets(b.table))
	return float64(bytes) / 1e6
}

func writesThroughAMove(b *bench, _ bool) float64 {
	b.create(benchmark.Schema(bigtable.LocalityGroup{}))
	// One tablet's memtable is nearly full when it is told to move.
	rows := int(b.rig.Cell.Config.Bigtable.Server.MemtableSize) * 3 / 4 / benchmark.ValueSize
	b.run(benchmark.Load{Do: benchmark.Write, Count: rows})
	b.inject(fault.Fault{At: time.Second, Do: "move", Row: benchmark.Key(0)})
	return milliseconds(b.run(benchmark.Load{Do: benchmark.Write, Count: rows, Window: 1, For: 10 * time.Second}).Slowest)
}
