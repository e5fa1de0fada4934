package benchmark

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/tabletop-sim/tabletop/scenarios/cluster"
	"github.com/tabletop-sim/tabletop/sim"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// patience is the most simulated time that one step of a benchmark may take.
const patience = 24 * time.Hour

// Rig is a cluster that is ready for loads. Close its Kernel when done.
type Rig struct {
	*cluster.Cluster
	Cell *cluster.Cell
}

// NewRig starts a cluster. If its processes share machines, each machine has a
// chunkserver and at most one other process while there are machines enough. A job
// is spread evenly over the racks, on machines that are drawn from the seed.
func NewRig(cfg cluster.Config, seed uint64) *Rig {
	var layout cluster.Layout
	if machines := cfg.Shape.Machines; machines > 0 {
		order, placed := placementOrder(machines, cfg.Shape.Racks, seed), 0
		layout.Machine = func(job cluster.Job, i int) int {
			if job == cluster.Chunkserver {
				return i % machines
			}
			placed++
			return order[(placed-1)%machines]
		}
	}
	return NewRigWithLayout(cfg, seed, layout)
}

// placementOrder returns every machine, taking a random one from each rack in turn.
func placementOrder(machines, racks int, seed uint64) []int {
	order, taken := make([]int, machines), make([]int, racks)
	for _, machine := range sim.Stream(seed, "placement").Perm(machines) {
		rack := machine % racks
		order[taken[rack]*racks+rack] = machine
		taken[rack]++
	}
	return order
}

// NewRigWithLayout starts a cluster on the machines and racks that layout chooses.
func NewRigWithLayout(cfg cluster.Config, seed uint64, layout cluster.Layout) *Rig {
	c := cluster.New(sim.New(sim.Options{Seed: seed, Hardware: &cfg.Hardware}), cfg, layout)
	return &Rig{Cluster: c, Cell: c.Cells[0]}
}

// Administer runs f as an operator would, and returns when it does.
func (r *Rig) Administer(f func(env.Env, *cluster.Libraries) error) error {
	return r.await(1, func(done func(error)) {
		r.Cell.Administer("benchmark", func(e env.Env, l *cluster.Libraries) { done(f(e, l)) })
	})
}

// EachClient runs f on every client at once, and returns when the last has finished.
func (r *Rig) EachClient(f func(e env.Env, l *cluster.Libraries, i int) error) error {
	clients := r.Cell.Nodes(cluster.Client)
	return r.await(len(clients), func(done func(error)) {
		for i, node := range clients {
			p := node.Process()
			p.Go("benchmark", func() { done(f(p, r.Cell.Libraries(p), i)) })
		}
	})
}

// await lets time pass until so many tasks have called done, or one has with an error.
func (r *Rig) await(tasks int, start func(done func(error))) error {
	var failure error
	finished, err := r.Kernel.Await(patience, func(finish func()) {
		start(func(err error) {
			if tasks--; failure == nil && (tasks == 0 || err != nil) {
				failure = err
				finish()
			}
		})
	})
	if err != nil || finished || tasks == 0 {
		return errors.Join(err, failure)
	}
	var waits []string
	for _, task := range r.Kernel.Waits() {
		if task.Task == "benchmark" {
			waits = append(waits, task.String())
		}
	}
	return fmt.Errorf("the benchmark had not finished after %v:\n    %s", patience, strings.Join(waits[:min(len(waits), 10)], "\n    "))
}

// BootTime is long enough for every server of a new cluster to have reported.
const BootTime = 30 * time.Second

// Run applies a load from every client, and measures it.
func (r *Rig) Run(load Load) (Measurement, error) {
	drivers := make([]*driver, len(r.Cell.Nodes(cluster.Client)))
	var scheduler env.Addr
	err := r.Administer(func(e env.Env, _ *cluster.Libraries) error {
		scheduler = e.Addr()
		deal(e, &load, len(drivers))
		return nil
	})
	if err != nil {
		return Measurement{}, err
	}
	err = r.EachClient(func(e env.Env, l *cluster.Libraries, i int) error {
		table, err := l.Bigtable.Open(load.Table.Name)
		if err != nil {
			return err
		}
		profile := &r.Cell.Config.Hardware
		drivers[i] = &driver{
			e: e, table: table.WithDeadline(time.Hour), load: &load, scheduler: scheduler,
			window: cmp.Or(load.Window, profile.ClientWindow), streams: profile.ScanStreams,
		}
		return drivers[i].warmUp(r.Cell.Config.Bigtable.Client.Prefetch)
	})
	if err != nil {
		return Measurement{}, err
	}

	// Benchmarks are run one at a time, and other jobs fill the page caches between them.
	for _, m := range r.Kernel.Machines() {
		m.DropPageCache()
	}
	meter, gauge := newMeter(r.Kernel, &load), r.Gauge()
	err = r.EachClient(func(_ env.Env, _ *cluster.Libraries, i int) error {
		drivers[i].meter = meter
		return drivers[i].run()
	})
	m := meter.finish()
	m.Utilisation = gauge.Utilisation()
	return m, err
}

// Gauge starts measuring the cluster's machines, grouped by their busiest job.
func (r *Rig) Gauge() *Gauge {
	seen := map[*sim.Machine]bool{}
	group := func(name string, jobs ...cluster.Job) Group {
		g := Group{Name: name}
		for _, job := range jobs {
			for _, node := range r.Cell.Nodes(job) {
				if !seen[node.Machine] {
					seen[node.Machine] = true
					g.Machines = append(g.Machines, node.Machine)
				}
			}
		}
		return g
	}
	return NewGauge(r.Kernel,
		group("tablet server", cluster.TabletServer), group("client", cluster.Client),
		group("master", cluster.Master, cluster.GFSMaster, cluster.Chubby), group("chunkserver", cluster.Chunkserver))
}
