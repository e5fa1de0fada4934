package experiments

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/tabletop-sim/tabletop/scenarios/benchmark"
	"github.com/tabletop-sim/tabletop/scenarios/cluster"
	"github.com/tabletop-sim/tabletop/scenarios/result"
	"github.com/tabletop-sim/tabletop/scenarios/settings"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// The rig of section 7 of the Bigtable paper.
const (
	poolMachines     = 1786
	poolRacks        = 45        // of 40 machines; the paper does not say
	rowsPerServer    = 1_000_000 // 1 GB
	tabletsPerServer = 8         // of 125 MB, where the paper says 100 to 200
)

func figure6() Experiment {
	return Experiment{
		Name: "figure6", Description: "Figure 6 of the Bigtable paper: six benchmarks on 1 to 500 tablet servers",
		Scale: 1.0 / 32, Hardware: "2006", Takes: []string{"servers", "benchmarks", "seeds"}, plan: planFigure6,
	}
}

func planFigure6(o Options) (*plan, error) {
	servers, benchmarks := slices.Compact(slices.Sorted(slices.Values(o.Servers))), o.Benchmarks
	if servers == nil {
		servers = paperServers()
	}
	if benchmarks == nil {
		benchmarks = paperBenchmarks()
	}
	for _, name := range benchmarks {
		if err := settings.OneOf("benchmark", name, paperBenchmarks()); err != nil {
			return nil, err
		}
	}
	p := &plan{assemble: func(e *result.Experiment, outcomes []*Outcome) { assembleFigure6(e, o, benchmarks, outcomes) }}
	for _, n := range servers {
		if n < 1 || n > cluster.MaxProcesses/2 {
			return nil, fmt.Errorf("--servers takes numbers from 1 to %d, not %d", cluster.MaxProcesses/2, n)
		}
		cfg, err := o.config(pool(n))
		if err != nil {
			return nil, err
		}
		// One server may land on a busy machine or a quiet one, so a small
		// cluster is measured several times.
		const leastServerRuns = 5
		seeds := cmp.Or(o.Seeds, (leastServerRuns+n-1)/n)
		for _, s := range figure6Series() {
			// Steps after the last that is wanted are left out. Those before it
			// are not, so that a cell is the same whatever else is asked for.
			for len(s.steps) > 0 && !slices.Contains(benchmarks, s.steps[len(s.steps)-1].benchmark) {
				s.steps = s.steps[:len(s.steps)-1]
			}
			for i := 0; i < seeds && len(s.steps) > 0; i++ {
				p.jobs = append(p.jobs, s.job(cfg, o.scaled(s.rowsPerServer)*n, o.Seed+uint64(i)))
			}
		}
	}
	return p, nil
}

// pool sets up the paper's cluster with n tablet servers.
func pool(n int) func(*cluster.Config) {
	return func(cfg *cluster.Config) {
		s := &cfg.Shape
		s.Machines, s.Chunkservers, s.Racks, s.TabletServers, s.Clients = poolMachines, poolMachines, poolRacks, n, n

		// Most of the clients' open calls end up waiting at the slowest server. Nothing
		// fails here, so to turn them away or send them again would only add to its load.
		cfg.Bigtable.Server.MaxQueue, cfg.Bigtable.Client.AttemptTimeout = 1<<30, 30*time.Minute
		cfg.Bigtable.Client.Deadline = time.Hour // a full tablet may take over a minute to compact
	}
}

func assembleFigure6(e *result.Experiment, o Options, benchmarks []string, outcomes []*Outcome) {
	e.Title = "Bigtable, Figure 6: 1000-byte values read or written a second"
	e.Description = "N tablet servers and N clients share 1,786 machines with GFS and with other jobs. " +
		"A rate is the rows of a benchmark over the time until its last client finishes."
	if usual := figure6().Scale; o.Scale < usual {
		e.Notes = append(e.Notes, fmt.Sprintf("Below scale %v a chunk holds few blocks and a range few windows of calls, "+
			"so what each costs to start slows every benchmark.", usual))
	}
	for _, name := range paperBenchmarks() {
		bySize := map[int][]result.Cell{}
		for _, outcome := range outcomes {
			if outcome == nil || !slices.Contains(benchmarks, name) {
				continue
			}
			if i := slices.IndexFunc(outcome.Cells, func(c result.Cell) bool { return c.Benchmark == name }); i >= 0 {
				bySize[outcome.Cells[i].Servers] = append(bySize[outcome.Cells[i].Servers], outcome.Cells[i])
			}
		}
		for n, runs := range env.Sorted(bySize) {
			cell := overSeeds(runs)
			cell.Paper = paperRate(name, n)
			cell.Error = result.RelativeError(cell.PerServer, cell.Paper)
			if cell.Paper != nil && o.faithful(figure6()) {
				cell.Role = paperRole(n)
			}
			e.Cells = append(e.Cells, cell)
		}
	}
}

// overSeeds returns the run with the median rate, and the range of them all.
func overSeeds(runs []result.Cell) result.Cell {
	slices.SortStableFunc(runs, func(a, b result.Cell) int { return cmp.Compare(a.PerServer, b.PerServer) })
	cell := runs[len(runs)/2]
	cell.Spread = result.Spread{Seeds: len(runs), Min: runs[0].PerServer, Max: runs[len(runs)-1].PerServer}
	cell.Bottleneck = benchmark.Bottleneck(cell.Utilisation)
	return cell
}
