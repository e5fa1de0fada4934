package experiments

import (
	"fmt"
	"strconv"
	"time"

	"github.com/tabletop-sim/tabletop/nodes/gfs/client"
	"github.com/tabletop-sim/tabletop/scenarios/benchmark"
	"github.com/tabletop-sim/tabletop/scenarios/cluster"
	"github.com/tabletop-sim/tabletop/scenarios/result"
	"github.com/tabletop-sim/tabletop/sim/env"
)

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
