package mapreduce_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tabletop-sim/tabletop/nodes/bigtable"
	"github.com/tabletop-sim/tabletop/nodes/gfs"
	"github.com/tabletop-sim/tabletop/nodes/mapreduce"
	"github.com/tabletop-sim/tabletop/nodes/mapreduce/jobs"
	"github.com/tabletop-sim/tabletop/nodes/mapreduce/master"
	"github.com/tabletop-sim/tabletop/scenarios/batch"
	"github.com/tabletop-sim/tabletop/scenarios/cluster"
	"github.com/tabletop-sim/tabletop/sim"
	"github.com/tabletop-sim/tabletop/sim/env"
)

func TestAJobLeavesAFileForEachReduceTaskAndNothingElse(t *testing.T) {
	r := newRig(t)
	if report := r.run(); report.Maps < 20 || report.Counters[jobs.Capitalised] < 1400 {
		t.Errorf("the report is %+v", report)
	}
	if out, all, left := r.files("/out"), r.files("/out.partial"), batch.Leftover(r.Cell); len(out) != 3 || len(all) > 0 || left != "" {
		t.Errorf("%d output files, %d temporary ones, and %q", len(out), len(all), left)
	}
}

func TestCompletedMapTasksOfAFailedWorkerAreRunAgain(t *testing.T) {
	r := newRig(t)
	r.at("mapreduce-mapped", func(p *sim.Process) { r.Kernel.After(50*time.Millisecond, p.Crash) })
	if report := r.run(); report.MapsLost == 0 || report.MapAttempts < report.Maps+report.MapsLost {
		t.Errorf("the report is %+v", report)
	}
}

func TestCompletedReduceTasksOfAFailedWorkerAreNot(t *testing.T) {
	r := newRig(t, "mapreduce.backups=false")
	r.spec.Reduces = 20
	r.at("mapreduce-committed", func(p *sim.Process) { r.Kernel.After(5*time.Millisecond, p.Crash) })
	completions := 0
	r.Kernel.OnFact(func(_ *sim.Process, f env.Fact) {
		if f, ok := f.(mapreduce.Completed); ok && f.Task.Phase == mapreduce.ReducePhase {
			completions++
		}
	})
	if report := r.run(); report.WorkerFailures != 1 || completions != 20 {
		t.Errorf("%d reduce tasks completed, with %d failures", completions, report.WorkerFailures)
	}
}

func TestAReduceTaskThatDiesWhileWritingLeavesNoPartialOutput(t *testing.T) {
	r := newRig(t)
	r.at("mapreduce-writing", (*sim.Process).Crash)
	r.run()
}

func TestAReduceTaskThatRunsTwiceCommitsAndCountsOnce(t *testing.T) {
	r := newRig(t)
	r.at("mapreduce-committed", (*sim.Process).Crash)
	r.run()
	r.reached("mapreduce-commit-lost")
}

func TestDamagedIntermediateDataIsNeverReduced(t *testing.T) {
	r := newRig(t)
	r.at("mapreduce-mapped", func(p *sim.Process) { p.Volume().Rot("") })
	r.run()
	r.reached("mapreduce-region-damaged")
}

func TestAMapThatIsNotDeterministicStillLetsTheJobEnd(t *testing.T) {
	r := newRig(t)
	// The first attempts send everything to one partition, and later ones to another.
	key := "before"
	r.use(mapreduce.Program{
		Map:       func(_ mapreduce.Record, out *mapreduce.Emitter) { out.EmitText(key, "1") },
		Reduce:    r.program().Reduce,
		Partition: func(key string, _ int) int { return len(key) % 2 },
	})
	r.at("mapreduce-mapped", func(p *sim.Process) {
		r.Kernel.After(50*time.Millisecond, func() { p.Crash(); key = "after" })
	})
	if report, err := r.try(); err != nil || report.MapsLost == 0 || !strings.HasPrefix(r.files("/out")[1], "after\t") {
		t.Errorf("%v: %+v", err, report)
	}
}

func TestADeadMasterAbortsTheJobAndItCanBeRunAgain(t *testing.T) {
	r := newRig(t)
	driver := r.Cell.Nodes(cluster.MapReduceMaster)[0]
	p := driver.Process()
	p.Go("job", func() { _, _ = r.Cell.RunJob(p, r.spec) })
	r.at("mapreduce-committed", func(*sim.Process) { r.Kernel.After(0, driver.Crash) })
	if r.check(r.Kernel.RunFor(30 * time.Second)); batch.Leftover(r.Cell) == "" {
		t.Fatal("the workers did not wait for their master")
	}
	r.check(r.Kernel.RunFor(time.Minute))
	if out, left := r.files("/out"), batch.Leftover(r.Cell); len(out) > 0 || left != "" || len(r.files("/out.partial")) == 0 {
		t.Fatalf("the aborted job left %d output files, and %q", len(out), left)
	}
	if r.run(); len(r.files("/out.partial")) > 0 {
		t.Error("the aborted job's temporary files are still there")
	}
}

func TestMostInputIsReadLocally(t *testing.T) {
	near, far := newRig(t).run(), newRig(t, "mapreduce.locality=false").run()
	if near.LocalMaps*10 < near.MapAttempts*7 || far.LocalMaps*10 > far.MapAttempts*6 {
		t.Errorf("%d of %d map tasks were local, and %d without locality", near.LocalMaps, near.MapAttempts, far.LocalMaps)
	}
}

func TestBackupTasksHideAStraggler(t *testing.T) {
	elapsed := func(setting string) time.Duration {
		r := newRig(t, setting)
		r.Cell.Nodes(cluster.Worker)[0].Machine.SlowCPU(30)
		r.Cell.Config.MapReduce.BackupAfter = 0
		return r.run().Elapsed
	}
	if with, without := elapsed("mapreduce.backups=true"), elapsed("mapreduce.backups=false"); 3*with > 2*without {
		t.Errorf("the job takes %v with backups, and %v without", with, without)
	}
}

func TestAScarceBackupGoesToTheSlowestTaskAndNotTheOldest(t *testing.T) {
	// Of the last three tasks, two start at 200 s, and one at 210 s on the slowest machine.
	// The others are idle from 220 s. If its backup waits its turn, the job takes 400 s.
	report := reduceOn(t, 18, 1, 1, 2.1, 1.1, 1.1, 1.1, 1.1, 1.1)
	if report.Elapsed > 350*time.Second || report.BackupTime < 110*time.Second || 10*report.BackupTime > report.TaskTime {
		t.Errorf("the job takes %v, and backups %v of its tasks' %v", report.Elapsed, report.BackupTime, report.TaskTime)
	}
}

func TestASlowWorkerLeavesABackupToAQuickerOne(t *testing.T) {
	// The first to be idle is the second machine, at 190 s. A backup there of the first
	// machine's task would end at 380 s, and on any other at 300 s.
	if report := reduceOn(t, 14, 10, 1.9, 1, 1, 1, 1, 1, 1); report.Elapsed > 320*time.Second {
		t.Errorf("the job takes %v", report.Elapsed)
	}
}

func TestARangePartitionerSortsTheOutputAsAWhole(t *testing.T) {
	r := newRig(t)
	r.spec.Program = jobs.Sort
	r.run()
	parts := r.files("/out")
	lines := slices.Collect(strings.Lines(strings.Join(parts, "")))
	if len(lines) != 200 || !slices.IsSorted(lines) || slices.Contains(parts, "") {
		t.Errorf("%d lines, in %.40q", len(lines), parts)
	}
}

func TestCombinersAndCompressionEachShrinkTheShuffle(t *testing.T) {
	shuffled := func(settings ...string) int { return newRig(t, settings...).run().Bytes().Shuffle }
	plain := shuffled("mapreduce.combiners=false")
	if combined, packed := shuffled(), shuffled("mapreduce.combiners=false", "mapreduce.compress=true"); 3*combined > plain || 2*packed > plain {
		t.Errorf("%d bytes are shuffled, %d with a combiner, and %d with compression", plain, combined, packed)
	}
}

func TestARecordThatCrashesTheProgramTwiceIsSkippedOrFailsTheJob(t *testing.T) {
	try := func(setting string) (*master.Report, string, error) {
		r := newRig(t, setting)
		sound := r.program()
		r.use(mapreduce.Program{
			Map: func(record mapreduce.Record, out *mapreduce.Emitter) {
				if sound.Map(record, out); record.Offset == 0 {
					panic("out of range")
				}
			},
			Reduce: func(key string, values []env.Blob, out *mapreduce.Emitter) {
				if sound.Reduce(key, values, out); key == "cat" {
					panic("allergic")
				}
			},
		})
		report, err := r.try()
		return report, strings.Join(r.files("/out"), ""), err
	}
	report, output, err := try("mapreduce.skip_bad_records=true")
	if err != nil || report.Counters[mapreduce.SkippedRecords] != 2 || !strings.Contains(output, "line\t199\n") || strings.Contains(output, "cat") {
		t.Errorf("%v: %+v", err, report)
	}
	_, output, err = try("mapreduce.skip_bad_records=false")
	if !errors.Is(err, mapreduce.ErrTaskFailed) || !strings.Contains(err.Error(), `"/in" at offset 0: out of range`) || output != "" {
		t.Errorf("%v, with %d bytes of output", err, len(output))
	}
}

func TestATableWrittenTwiceHasOneVersionAndServesAsInput(t *testing.T) {
	r := newRig(t)
	count := bigtable.Column{Family: "count"}
	r.do(func(_ env.Env, libs *cluster.Libraries) error {
		return libs.Bigtable.CreateTable("words", bigtable.Change{AddFamilies: []bigtable.Family{{Name: "count"}}}, "E", "d", "m")
	})
	r.spec.Output = mapreduce.Output{Table: "words", Column: count}
	r.at("mapreduce-committed", (*sim.Process).Crash)
	_, err := r.try()
	r.check(err)

	r.use(mapreduce.Program{
		Map: func(row mapreduce.Record, out *mapreduce.Emitter) {
			for _, cell := range row.Cells {
				out.Emit(row.Key, cell.Value)
			}
		},
		Reduce: r.program().Reduce,
	})
	r.spec.Input = mapreduce.Input{Table: "words", Rows: bigtable.RowRange{Start: "and", End: "m"}}
	r.spec.Output, r.spec.Reduces = mapreduce.Output{Dir: "/out"}, 1
	report, err := r.try()
	r.check(err)
	if got := r.files("/out")[0]; report.Maps != 2 || !strings.HasPrefix(got, "and\t1400\n") || !strings.HasSuffix(got, "\nline\t200\n") {
		t.Errorf("%d map tasks gave %q", report.Maps, got)
	}
}

func TestAWrongJobIsRefusedWithItsCause(t *testing.T) {
	r := newRig(t)
	right := r.spec
	r.programs["stray"] = func(string) (mapreduce.Program, error) {
		p, err := r.programs.Load(jobs.WordCount, "")
		p.Partition = func(_ string, reduces int) int { return reduces }
		return p, err
	}
	for _, c := range []struct {
		spoil func(*mapreduce.Spec)
		want  error
	}{
		{func(s *mapreduce.Spec) { s.Reduces = 0 }, mapreduce.ErrInvalid},
		{func(s *mapreduce.Spec) { s.Input.Table = "too" }, mapreduce.ErrInvalid},
		{func(s *mapreduce.Spec) { s.Output.Dir = "out/" }, mapreduce.ErrInvalid},
		{func(s *mapreduce.Spec) { s.Input.Path = "/nothing" }, gfs.ErrNotExist},
		{func(s *mapreduce.Spec) { s.Output = mapreduce.Output{Table: "nothing"} }, bigtable.ErrNoTable},
		{func(s *mapreduce.Spec) { s.Output.Dir = "/in" }, mapreduce.ErrOutputExists},
		{func(s *mapreduce.Spec) { s.Program = "nothing" }, mapreduce.ErrTaskFailed},
		{func(s *mapreduce.Spec) { s.Program = "stray" }, mapreduce.ErrTaskFailed},
	} {
		r.spec = right
		c.spoil(&r.spec)
		if _, err := r.try(); !errors.Is(err, c.want) {
			t.Errorf("%+v gives %v, want %v", r.spec, err, c.want)
		}
	}
	r.spec = right
	r.run()
	if _, err := r.try(); !errors.Is(err, mapreduce.ErrOutputExists) {
		t.Errorf("a second run gives %v", err)
	}
}
