package experiments

import (
	"fmt"
	"time"

	"github.com/tabletop-sim/tabletop/nodes/mapreduce/jobs"
	"github.com/tabletop-sim/tabletop/scenarios/batch"
	"github.com/tabletop-sim/tabletop/scenarios/cluster"
	"github.com/tabletop-sim/tabletop/scenarios/result"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// A paperJob is one of the runs of section 5 of the MapReduce paper, at its full size.
type paperJob struct {
	name, title      string
	program          string
	workers, reduces int
	backups          bool
	killed           int // workers

	seconds, peak float64 // the paper's time, and its peak rate of input in GB/s if it gives one
	role          result.Role
}

func paperJobs() []paperJob {
	return []paperJob{
		{"grep", "Figure 2: grep", jobs.Grep, 1764, 1, true, 0, 150, 30, result.Fitted},
		{"sort", "Figure 3(a): sort", jobs.Sort, 1746, 4000, true, 0, 891, 13, result.Fitted},
		{"sort-no-backups", "Figure 3(b): sort with no backup tasks", jobs.Sort, 1746, 4000, false, 0, 1283, 0, result.Fitted},
		{"sort-killed", "Figure 3(c): sort with workers killed", jobs.Sort, 1746, 4000, true, 200, 933, 0, result.Compared},
	}
}

// killAt stands for the paper's "several minutes into the computation".
const killAt = 4 * time.Minute

func mapReduce() Experiment {
	return Experiment{
		Name: "mapreduce", Description: "Figures 2 and 3 of the MapReduce paper: grep and sort of a terabyte on 1,800 machines",
		Scale: 1, Hardware: "2004", plan: planMapReduce,
	}
}

func planMapReduce(o Options) (*plan, error) {
	cfg, err := o.terabyteConfig()
	p := &plan{}
	for _, t := range paperJobs() {
		p.jobs = append(p.jobs, job{
			name: fmt.Sprint(t.name, "-seed-", o.Seed), memory: 64*env.MiB + env.Size(o.scaled(int(1700*env.MiB))),
			run: func(site) (*Outcome, error) { return t.measure(cfg, o) },
		})
	}
	p.assemble = func(e *result.Experiment, outcomes []*Outcome) {
		e.Title = "MapReduce, Figures 2 and 3: grep and sort"
		e.Description = fmt.Sprintf("%d machines read %d files of 1 GB.", cfg.Shape.Chunkservers, o.scaled(inputFiles))
		e.Notes = append(e.Notes, fmt.Sprintf(
			"One record, mostly filler, stands for a run of %d of the paper's 100-byte records, and costs as much. "+
				"Start-up is the workers' fetching of a program of %d MB from GFS, a size that is fitted. "+
				"Stragglers are machines that other jobs share.", runSize/recordSize, int(programSize/1e6)))
		for i, t := range paperJobs() {
			if outcomes[i] != nil {
				t.report(e, outcomes[i], outcomes[1], o)
			}
		}
	}
	return p, err
}

// terabyteConfig is Options.config for an experiment whose scale is that of the cluster.
// Each machine does as much as in the paper, so nothing on it shrinks.
func (o *Options) terabyteConfig() (cluster.Config, error) {
	whole, machines := *o, max(o.scaled(paperMachines), cluster.DefaultConfig().GFS.Master.Replicas)
	whole.Scale = 1
	// Larger packets and checksum blocks save the host's time. The same bytes are sent and checked.
	whole.Set = append([]string{"gfs.packet_size=2MiB", "gfs.checksum_block=1MiB", "mapreduce.ping=2s"}, o.Set...)
	cfg, err := whole.gfsConfig(gfsAlone(machines, 0, (machines+rackSize-1)/rackSize))
	cfg.Hardware.Network.RootRate = env.Size(o.scaled(int(cfg.Hardware.Network.RootRate)))
	return cfg, err
}

func (t paperJob) report(e *result.Experiment, outcome, normalSort *Outcome, o Options) {
	chart := batch.RateChart(t.name, t.title, outcome.Series)
	if t.program == jobs.Grep {
		chart.Series = chart.Series[:1]
	}
	seconds := outcome.Numbers["seconds"]
	chart.Marks = append(chart.Marks, outcome.Marks...)
	chart.Marks = append(chart.Marks, result.Mark{X: seconds, Label: "done"})
	e.Charts = append(e.Charts, chart)

	compare := func(c result.Comparison, role result.Role) {
		if o.faithful(mapReduce()) && o.Scale == 1 {
			c.Role = role
		}
		e.Comparisons = append(e.Comparisons, c)
	}
	compare(result.Comparison{Name: t.name, Unit: "s", Measured: seconds, Paper: &t.seconds}, t.role)
	if t.peak > 0 {
		compare(result.Comparison{
			Name: t.name + "-peak-input", Unit: "GB/s", Measured: outcome.Numbers["peak"] / 1e3, Paper: new(t.peak * float64(o.Scale)),
		}, result.Fitted)
	} else if normalSort != nil {
		compare(result.Comparison{
			Name: t.name + "-slowdown", Unit: "times sort", Measured: seconds / normalSort.Numbers["seconds"], Paper: new(t.seconds / paperJobs()[1].seconds),
		}, t.role)
	}
	if t.program == jobs.Sort && t.peak > 0 {
		compare(result.Comparison{Name: "sort-backups", Description: "backup tasks' share of the time of all tasks", Unit: "%", Measured: outcome.Numbers["backups"]}, "")
	}
}
