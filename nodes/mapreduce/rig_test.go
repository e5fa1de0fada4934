package mapreduce_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tabletop-sim/tabletop/nodes/bigtable"
	"github.com/tabletop-sim/tabletop/nodes/mapreduce"
	"github.com/tabletop-sim/tabletop/nodes/mapreduce/jobs"
	"github.com/tabletop-sim/tabletop/nodes/mapreduce/master"
	"github.com/tabletop-sim/tabletop/scenarios/benchmark"
	"github.com/tabletop-sim/tabletop/scenarios/cluster"
	"github.com/tabletop-sim/tabletop/scenarios/settings"
	"github.com/tabletop-sim/tabletop/sim"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// A rig is a cluster with eight workers, and 200 lines of text in about 25 splits.
type rig struct {
	*benchmark.Rig
	t        *testing.T
	programs mapreduce.Library
	records  []mapreduce.Record
	spec     mapreduce.Spec
}

func newRig(t *testing.T, assignments ...string) *rig {
	t.Helper()
	cfg := cluster.DefaultConfig()
	cfg.Shape.Clients, cfg.Shape.Workers, cfg.Shape.Chunkservers = 0, 8, 8
	cfg.GFS.Master.ChunkSize, cfg.MapReduce.SplitSize = 4*env.KiB, env.KiB
	cfg.Hardware.CPU.Match = 100 * time.Millisecond
	r := &rig{t: t, programs: jobs.Library(), spec: mapreduce.Spec{
		Program: jobs.WordCount, Input: mapreduce.Input{Path: "/in"}, Output: mapreduce.Output{Dir: "/out"}, Reduces: 3,
	}}
	for _, assignment := range assignments {
		r.check(settings.Set(&cfg, settings.Origins{}, assignment))
	}
	r.Rig = benchmark.NewRigWithLayout(cfg, 1, cluster.Layout{Programs: r.programs})
	t.Cleanup(r.Kernel.Close)
	var text string
	for i := range 200 {
		line := fmt.Sprintf("%c line %d%s", '!'+i*37%90, i, strings.Repeat(" the cat and Dog", 7))
		r.records = append(r.records, mapreduce.Record{Key: "/in", Offset: len(text), Line: bigtable.Text(line)})
		text += line + "\n"
	}
	r.do(func(e env.Env, libs *cluster.Libraries) error {
		e.Sleep(10 * time.Second)
		return libs.GFS.WriteFile("/in", env.Bytes([]byte(text)), 0)
	})
	return r
}

func (r *rig) check(err error) {
	if r.t.Helper(); err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) do(f func(env.Env, *cluster.Libraries) error) {
	r.t.Helper()
	r.check(r.Administer(f))
}

// use makes the rig's job run a program of the test's own.
func (r *rig) use(p mapreduce.Program) {
	r.spec.Program, r.programs["test"] = "test", func(string) (mapreduce.Program, error) { return p, nil }
}

func (r *rig) program() mapreduce.Program {
	p, err := r.programs.Load(r.spec.Program, r.spec.Argument)
	r.check(err)
	return p
}

func (r *rig) try() (report *master.Report, err error) {
	r.do(func(e env.Env, _ *cluster.Libraries) error {
		report, err = r.Cell.RunJob(e, r.spec)
		return nil
	})
	return report, err
}

// run runs the job, whose output and counters must be those of a sequential execution.
func (r *rig) run() *master.Report {
	r.t.Helper()
	report, err := r.try()
	r.check(err)
	want, err := mapreduce.Local(r.program(), r.records, r.spec.Reduces)
	r.check(err)
	if got, want := strings.Join(r.files("/out"), ""), string(mapreduce.Text(want.Pairs).Bytes()); got != want {
		r.t.Fatalf("the output is\n%.300s\nwant\n%.300s", got, want)
	}
	if fmt.Sprint(report.Counters) != fmt.Sprint(want.Counters) {
		r.t.Fatalf("the counters are %v, want %v", report.Counters, want.Counters)
	}
	return report
}

// files returns the contents of each file beneath dir.
func (r *rig) files(dir string) (texts []string) {
	r.do(func(_ env.Env, libs *cluster.Libraries) error {
		files, err := libs.GFS.List(dir)
		for _, f := range files {
			text, err := libs.GFS.ReadFile(f.Path)
			if err != nil {
				return err
			}
			texts = append(texts, string(text.Bytes()))
		}
		return err
	})
	return texts
}

// at calls strike with the first process to reach a probe, which must be reached.
func (r *rig) at(probe string, strike func(*sim.Process)) {
	reached := false
	r.Kernel.OnProbe(func(p *sim.Process, at *env.Probe) {
		if !reached && at.Name == probe {
			reached = true
			strike(p)
		}
	})
	r.t.Cleanup(func() { r.reached(probe) })
}

func (r *rig) reached(probe string) {
	if r.t.Helper(); r.Kernel.Probes()[probe] == 0 {
		r.t.Errorf("%s was never reached", probe)
	}
}

// reduceOn runs a job whose reduce tasks each take 100 s, times their worker's factor,
// with one backup at a time.
func reduceOn(t *testing.T, reduces int, factors ...float64) *master.Report {
	t.Helper()
	r := newRig(t, "hardware.cpu.compare=10ms", "hardware.cpu.match_per_kib=0s", "hardware.background_load=0", "mapreduce.backup_percent=1")
	for i, factor := range factors {
		r.Cell.Nodes(cluster.Worker)[i].Machine.SlowCPU(factor)
	}
	r.spec.Reduces = reduces
	r.use(mapreduce.Program{
		Map: func(record mapreduce.Record, out *mapreduce.Emitter) {
			for i := 0; i < reduces && record.Offset == 0; i++ {
				out.Emit(strconv.Itoa(i), env.Blob{Filler: 100_000})
			}
		},
		Partition: func(key string, _ int) int { i, _ := strconv.Atoi(key); return i },
		Reduce:    func(key string, _ []env.Blob, out *mapreduce.Emitter) { out.EmitText(key, "") },
	})
	return r.run()
}
