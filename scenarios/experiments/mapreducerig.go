package experiments

import (
	"fmt"
	"slices"
	"time"

	gfsclient "github.com/tabletop-sim/tabletop/nodes/gfs/client"
	"github.com/tabletop-sim/tabletop/nodes/mapreduce"
	"github.com/tabletop-sim/tabletop/nodes/mapreduce/jobs"
	"github.com/tabletop-sim/tabletop/nodes/mapreduce/master"
	"github.com/tabletop-sim/tabletop/nodes/mapreduce/worker"
	"github.com/tabletop-sim/tabletop/scenarios/batch"
	"github.com/tabletop-sim/tabletop/scenarios/benchmark"
	"github.com/tabletop-sim/tabletop/scenarios/cluster"
	"github.com/tabletop-sim/tabletop/scenarios/result"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// The rig and the input of section 5 of the MapReduce paper.
const (
	paperMachines = 1800
	rackSize      = 40

	inputFiles     = 1000
	inputFileSize  = 1_000_000_000
	recordSize     = 100
	matchesPerFile = 92 // of 92,337
	rarePattern    = "xyz"

	// runSize is the length of a line that stands for a run of records. With a record for
	// each of the paper's, a sort would have 60 million regions, and the host no room.
	runSize = 2_000_000

	programPath = "/bin/worker"
	programSize = 14e6 // fitted
)

// A terabyte is one of those jobs on its cluster.
type terabyte struct {
	paperJob
	*benchmark.Rig
	files int
}

func (t paperJob) measure(cfg cluster.Config, o Options) (*Outcome, error) {
	t.workers, t.reduces = o.scaled(t.workers), o.scaled(t.reduces)
	cfg.MapReduce.Backups = cfg.MapReduce.Backups && t.backups
	r := &terabyte{t, benchmark.NewRigWithLayout(cfg, o.Seed, cluster.Layout{}), o.scaled(inputFiles)}
	defer r.Kernel.Close()
	if err := r.Administer(r.load); err != nil {
		return nil, err
	}
	for _, m := range r.Cell.Machines() {
		m.DropPageCache()
	}

	outcome := &Outcome{}
	r.startWorkers()
	if t.killed > 0 {
		killed := min(o.scaled(t.killed), t.workers)
		r.Kernel.After(killAt, func() { r.kill(killed) })
		outcome.Marks = []result.Mark{{X: killAt.Seconds(), Label: fmt.Sprint(killed, " killed")}}
	}
	var report *master.Report
	err := r.Administer(func(e env.Env, _ *cluster.Libraries) (err error) {
		report, err = r.Cell.RunJob(e, mapreduce.Spec{
			Program: t.program, Argument: rarePattern, Reduces: t.reduces,
			Input: mapreduce.Input{Path: "/input"}, Output: mapreduce.Output{Dir: "/output", Replicas: 2},
		})
		return err
	})
	if err != nil {
		return nil, err
	}
	outcome.Series = batch.Rates(report, report.Elapsed/100)
	outcome.Numbers = map[string]float64{
		"seconds": report.Elapsed.Seconds(), "peak": slices.Max(outcome.Series[0].Y),
		"backups": 100 * report.BackupTime.Seconds() / report.TaskTime.Seconds(),
	}
	return outcome, r.verify(report)
}

// load writes the program and the input, each file from a machine of its own. It is not timed.
func (r *terabyte) load(e env.Env, libs *cluster.Libraries) error {
	e.Sleep(benchmark.BootTime)
	cfg := r.Cell.Config.GFS.Client
	cfg.TransferSize, cfg.PacketSize = 32*env.MiB, 32*env.MiB // large writes save the host's time
	cfg.Timeout, cfg.Deadline = time.Minute, time.Hour
	servers, left := r.Cell.Nodes(cluster.Chunkserver), r.files
	var done env.Future[env.Empty]
	for i := range r.files {
		r.Kernel.After(0, func() {
			r.Kernel.Start(servers[i%len(servers)].Machine, env.Addr(fmt.Sprint("loader/", i)), func(e env.Env) {
				err := gfsclient.New(e, cfg).WriteFile(fmt.Sprintf("/input/%04d", i), r.inputFile(i), 0)
				if left--; left == 0 || err != nil {
					done.Resolve(env.Empty{}, err)
				}
			})
		})
	}
	if _, err := done.Wait(e, "the input to be written"); err != nil {
		return err
	}
	return libs.GFS.WriteFile(programPath, env.Filler(programSize), 0)
}

// inputFile returns the ith file, whose lines are a few real bytes and then filler.
func (r *terabyte) inputFile(i int) env.Buf {
	const runs = inputFileSize / runSize
	var file env.Builder
	var text []byte
	line := func(start string, size int) {
		from := max(len(text)-1, 0) // the last line's newline
		text = append(append(text, start...), '\n')
		file.AppendBlob(env.Blob{Data: text[from : len(text)-1], Filler: size - len(start) - 1})
	}
	for n := range runs {
		switch {
		case r.program == jobs.Sort:
			line(sortKey(i*runs+n, r.files*runs), runSize)
		case (n+1)*matchesPerFile/runs > n*matchesPerFile/runs:
			line(rarePattern, recordSize)
			line("", runSize-recordSize)
		default:
			line("", runSize)
		}
	}
	file.AppendBlob(env.Blob{Data: []byte("\n")})
	return file.Buf()
}

// sortKey returns the key of the nth of all runs. The keys are evenly spaced and in a
// scattered order, so partitions are as equal as ten billion random keys would make them.
func sortKey(n, runs int) string {
	const base, digits, span, prime = 95, 8, 95 * 95 * 95 * 95 * 95 * 95 * 95 * 95, 2_654_435_761
	key := []byte("          ")
	for i, position := digits-1, n*prime%runs*(span/runs); i >= 0; i, position = i-1, position/base {
		key[i] += byte(position % base)
	}
	return string(key)
}

// startWorkers starts the job's processes. Each must first fetch the program, so they
// all meet at the three replicas of one file, as in section 2.5 of the GFS paper.
func (r *terabyte) startWorkers() {
	cfg := &r.Cell.Config
	patient := cfg.GFS.Client
	patient.TransferSize, patient.Timeout, patient.Deadline = env.MiB, time.Minute, time.Hour
	servers := r.Cell.Nodes(cluster.Chunkserver)
	for i := range r.workers {
		n := r.Cell.Place(servers[i].Machine, cluster.Worker, i, func(e env.Env) {
			if _, err := gfsclient.New(e, patient).ReadFile(programPath); err != nil {
				e.Exit(err.Error())
			}
			worker.Run(e, cfg.MapReduce, r.Cell.Libraries(e).Storage(), jobs.Library())
		})
		cfg.MapReduce.Workers = append(cfg.MapReduce.Workers, n.Addr)
	}
}

// kill crashes n workers, which the scheduler restarts.
func (r *terabyte) kill(n int) {
	workers := r.Cell.Nodes(cluster.Worker)
	for _, i := range r.Kernel.Stream("victims").Perm(len(workers))[:n] {
		workers[i].Crash()
	}
}

// verify checks that the job read everything, and wrote what it should have.
func (r *terabyte) verify(report *master.Report) error {
	input := r.files * inputFileSize
	records, size := input/runSize, runSize
	if r.program == jobs.Grep {
		records, size = r.files*matchesPerFile, recordSize
	}
	if got, n := report.Bytes(), report.Counters[mapreduce.OutputRecords]; got.Input != input || got.Output != records*size || n != records {
		return fmt.Errorf("it read %d bytes of %d, and wrote %d records in %d bytes, not %d in %d", got.Input, input, n, got.Output, records, records*size)
	}
	return nil
}
