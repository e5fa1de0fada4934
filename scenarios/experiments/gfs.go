package experiments

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/tabletop-sim/tabletop/nodes/gfs/client"
	"github.com/tabletop-sim/tabletop/scenarios/cluster"
	"github.com/tabletop-sim/tabletop/scenarios/result"
	"github.com/tabletop-sim/tabletop/scenarios/settings"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// The rig and the loads of section 6.1 of the GFS paper.
const (
	gfsServers = 16 // and as many clients

	fileSetSize = 320e9
	readSize    = 4e6
	readsEach   = 256
	writeSize   = 1e6 // of an append too, for which the paper gives none
	writesEach  = 1000

	gfsScale = 1.0 / 8
	gfsSeeds = 6 // where the writers happen to collide moves their rate by a fifth
)

// A gfsLoad is one panel of the paper's Figure 3.
type gfsLoad struct {
	name, title string

	// paper is MB/s in all, with one client and with sixteen.
	paper [2]float64

	// limit is what the network allows n clients, in links' worth.
	limit func(n float64) float64

	// prepare runs once, untimed, and may be nil. run is what client i of n does.
	prepare func(t *gfsRun) error
	run     func(t *gfsRun, e env.Env, c *client.Client, i, n int) (bytes int, err error)
}

func gfsLoads() []gfsLoad {
	return []gfsLoad{
		{
			"reads", "GFS reads, of 4 MB at random", [2]float64{10, 94},
			func(n float64) float64 { return min(n, 10) }, (*gfsRun).writeFileSet, (*gfsRun).read,
		},
		{
			"writes", "GFS writes, each client to its own file", [2]float64{6.3, 35},
			func(n float64) float64 { return min(n, gfsServers/3.0) }, nil, (*gfsRun).write,
		},
		{
			"appends", "GFS record appends, all to one file", [2]float64{6.0, 4.8},
			func(float64) float64 { return 1 }, nil, (*gfsRun).append,
		},
	}
}

func gfsLoadNames() (names []string) {
	for _, load := range gfsLoads() {
		names = append(names, load.name)
	}
	return names
}

func gfsClientCounts() []int { return []int{1, 2, 4, 8, 12, gfsServers} }

func gfs() Experiment {
	return Experiment{
		Name: "gfs", Description: "Figure 3 of the GFS paper, and the time to re-replicate a lost chunkserver",
		Scale: gfsScale, Hardware: "2003", Takes: []string{"benchmarks", "seeds"}, plan: planGFS,
	}
}

// gfsAlone returns the shape of a cluster with no Chubby and no Bigtable.
func gfsAlone(chunkservers, clients, racks int) func(*cluster.Shape) {
	return func(s *cluster.Shape) {
		s.Chunkservers, s.Clients, s.Racks, s.Machines = chunkservers, clients, racks, 1+chunkservers+clients
	}
}

// gfsConfig is Options.config for GFS alone. Chunks keep their size, since it
// decides how often clients meet at a chunkserver.
func (o *Options) gfsConfig(shape func(*cluster.Shape)) (cluster.Config, error) {
	cfg, err := o.config(func(cfg *cluster.Config) { shape(&cfg.Shape) })
	cfg.Shape.LockReplicas, cfg.Shape.Masters, cfg.Shape.TabletServers = 0, 0, 0
	if chunk, whole := &cfg.GFS.Master.ChunkSize, cluster.DefaultConfig().GFS.Master.ChunkSize; int(*chunk) == o.scaled(int(whole)) {
		*chunk = whole
	}
	// A record from each of sixteen clients takes seconds to cross one link.
	if c := &cfg.GFS.Client; c.Timeout == client.DefaultConfig().Timeout {
		c.Timeout = min(10*time.Second, c.Deadline)
	}
	return cfg, err
}

func planGFS(o Options) (*plan, error) {
	cfg, err := o.gfsConfig(gfsAlone(gfsServers, gfsServers, 2))
	if err != nil {
		return nil, err
	}
	for _, name := range o.Benchmarks {
		if err := settings.OneOf("benchmark", name, append(gfsLoadNames(), repairName)); err != nil {
			return nil, err
		}
	}
	wanted := func(name string) bool { return o.Benchmarks == nil || slices.Contains(o.Benchmarks, name) }
	p, loads := &plan{}, slices.DeleteFunc(gfsLoads(), func(l gfsLoad) bool { return !wanted(l.name) })
	seeds := cmp.Or(o.Seeds, gfsSeeds)
	for _, load := range loads {
		for i := range seeds {
			one := o
			one.Seed += uint64(i)
			p.jobs = append(p.jobs, job{
				name: fmt.Sprint(load.name, "-seed-", one.Seed), memory: 256 * env.MiB,
				run: func(site) (*Outcome, error) { return load.measure(cfg, one) },
			})
		}
	}
	if wanted(repairName) {
		repair, err := repairJob(o)
		if err != nil {
			return nil, err
		}
		p.jobs = append(p.jobs, repair)
	}
	p.assemble = func(e *result.Experiment, outcomes []*Outcome) {
		e.Title = "GFS, Figure 3: reads, writes and record appends"
		e.Description = "A master and 16 chunkservers are on one switch, and 16 clients on another."
		for i, load := range loads {
			if runs := outcomes[i*seeds:][:seeds]; !slices.Contains(runs, nil) {
				load.report(e, meanSeries(runs), float64(cfg.Hardware.Network.LinkRate)/1e6, o.faithful(gfs()))
			}
		}
		if wanted(repairName) {
			reportRepair(e, o, outcomes[len(outcomes)-1])
		}
	}
	return p, nil
}

// meanSeries averages the first series of some runs, point by point.
func meanSeries(runs []*Outcome) result.Series {
	mean := runs[0].Series[0]
	mean.Y = make([]float64, len(mean.X))
	for _, run := range runs {
		for i, y := range run.Series[0].Y {
			mean.Y[i] += y / float64(len(runs))
		}
	}
	return mean
}

func (l gfsLoad) report(e *result.Experiment, rates result.Series, link float64, faithful bool) {
	limit := result.Series{Name: "network limit", Style: result.Limit}
	for n := 1.0; n <= gfsServers; n++ {
		limit.X, limit.Y = append(limit.X, n), append(limit.Y, link*l.limit(n))
	}
	paper := result.Series{Name: rates.Name, Style: result.Paper, X: []float64{1, gfsServers}, Y: l.paper[:]}
	e.Charts = append(e.Charts, result.Chart{
		Name: l.name, Title: l.title, X: result.Axis{Label: "Number of clients"}, Y: result.Axis{Label: "MB/s, all clients together"},
		Series: []result.Series{rates, paper, limit},
	})
	for i, measured := range []float64{rates.Y[0], rates.Y[len(rates.Y)-1]} {
		c := result.Comparison{Name: fmt.Sprint(l.name, "-", paper.X[i]), Unit: "MB/s", Measured: measured, Paper: &l.paper[i]}
		if faithful {
			c.Role = result.Fitted
		}
		e.Comparisons = append(e.Comparisons, c)
	}
}
