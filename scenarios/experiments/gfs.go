package experiments

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/tabletop-sim/tabletop/nodes/gfs/client"
	"github.com/tabletop-sim/tabletop/scenarios/benchmark"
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
				run: func() (*Outcome, error) { return load.measure(cfg, one) },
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

// A gfsRun is one load on one cluster.
type gfsRun struct {
	rig     *benchmark.Rig
	options Options
	files   map[string]*client.File // open at each client, by its address and the path
}

func (l gfsLoad) measure(cfg cluster.Config, o Options) (*Outcome, error) {
	// Machines are dealt out in order, and the clients' come last.
	rack := func(machine int) int { return min(machine/(1+gfsServers), 1) }
	t := &gfsRun{benchmark.NewRigWithLayout(cfg, o.Seed, cluster.Layout{Rack: rack}), o, map[string]*client.File{}}
	k := t.rig.Kernel
	defer k.Close()
	err := k.RunFor(benchmark.BootTime)
	if err == nil && l.prepare != nil {
		err = l.prepare(t)
	}
	rates := result.Series{Name: "simulated"}
	for _, n := range gfsClientCounts() {
		if err != nil {
			break
		}
		start, total := k.Now(), 0
		err = t.rig.EachClient(func(e env.Env, libraries *cluster.Libraries, i int) error {
			if i >= n {
				return nil
			}
			bytes, err := l.run(t, e, libraries.GFS, i, n)
			total += bytes
			return err
		})
		rates.X, rates.Y = append(rates.X, float64(n)), append(rates.Y, float64(total)/1e6/(k.Now()-start).Seconds())
	}
	return &Outcome{Series: []result.Series{rates}}, err
}

// fileSize returns the length of each of the sixteen files of the file set.
func (t *gfsRun) fileSize() int { return t.options.scaled(fileSetSize / gfsServers) }

// writeFileSet uses a few clients only. Sixteen, each with megabytes on their way,
// can congest a chunkserver until their writes fail.
func (t *gfsRun) writeFileSet() error {
	const writers = 4
	return t.rig.EachClient(func(_ env.Env, l *cluster.Libraries, i int) (err error) {
		for file := i; i < writers && file < gfsServers && err == nil; file += writers {
			err = l.GFS.WriteFile("/set/"+strconv.Itoa(file), env.Filler(t.fileSize()), 0)
		}
		return err
	})
}

// read reads regions of the file set, chosen at random.
func (t *gfsRun) read(e env.Env, c *client.Client, _, _ int) (int, error) {
	reads := t.options.scaled(readsEach)
	for range reads {
		path := "/set/" + strconv.Itoa(e.Rand().IntN(gfsServers))
		key := string(e.Addr()) + path
		var err error
		if t.files[key] == nil {
			t.files[key], err = c.Open(path)
		}
		if err == nil {
			err = readRegion(e, t.files[key], e.Rand().IntN(t.fileSize()-readSize))
		}
		if err != nil {
			return 0, err
		}
	}
	return reads * readSize, nil
}

// readRegion asks for a region's pieces all at once, so that disk and wire overlap.
func readRegion(e env.Env, f *client.File, off int) error {
	const pieces = 8
	var group env.Group
	for i := range pieces {
		group.Go(e, "read", func() error {
			_, err := f.ReadAt(off+i*readSize/pieces, readSize/pieces)
			return err
		})
	}
	return group.Wait(e, "the pieces of a region")
}

// write writes a new file of the client's own, one piece after another. The file is
// whole at the default scale: clients start in step, and take some chunks to drift
// apart and collide as they do in a long run.
func (t *gfsRun) write(_ env.Env, c *client.Client, i, n int) (int, error) {
	writes := min(t.options.scaled(writesEach/gfsScale), writesEach)
	f, err := c.Create(fmt.Sprintf("/written/%d-of-%d", i, n), 0)
	for w := 0; w < writes && err == nil; w++ {
		err = f.WriteAt(w*writeSize, env.Filler(writeSize))
	}
	return writes * writeSize, err
}

// append appends the client's share of the records of a file that all of them use.
func (t *gfsRun) append(e env.Env, c *client.Client, i, n int) (int, error) {
	path, records := "/appended/"+strconv.Itoa(n), max(t.options.scaled(4*writesEach)/n, 1)
	if i == 0 {
		if _, err := c.Create(path, 0); err != nil {
			return 0, err
		}
	}
	f, err := c.Open(path)
	for try := 0; err != nil && try < 100; try++ { // the first client may not have made it yet
		e.Sleep(10 * time.Millisecond)
		f, err = c.Open(path)
	}
	for r := 0; r < records && err == nil; r++ {
		_, err = f.Append(env.Filler(writeSize))
	}
	return records * writeSize, err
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
