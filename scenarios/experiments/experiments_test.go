package experiments

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tabletop-sim/tabletop/nodes/bigtable"
	"github.com/tabletop-sim/tabletop/scenarios/benchmark"
	"github.com/tabletop-sim/tabletop/scenarios/result"
	"github.com/tabletop-sim/tabletop/scenarios/search"
	"github.com/tabletop-sim/tabletop/sim/env"
)

func runRecord(t *testing.T, name string, o Options, shard search.Shard) *Record {
	t.Helper()
	r, err := NewRecord(name, o, shard)
	if err == nil {
		err = r.Run(t.Context(), Host{Jobs: 2, Memory: DefaultMemory}, func() error { return nil })
	}
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func save(t *testing.T, r *Record) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), r.FileName())
	data, err := json.Marshal(r)
	if err == nil {
		err = os.WriteFile(path, data, 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func measured(t *testing.T, e *result.Experiment, name string) float64 {
	t.Helper()
	i := slices.IndexFunc(e.Comparisons, func(c result.Comparison) bool { return c.Name == name })
	if i < 0 {
		t.Fatalf("there is no comparison %s", name)
	}
	return e.Comparisons[i].Measured
}

func TestSmallBlocksSpeedRandomReadsAndLeaveReadsFromMemory(t *testing.T) {
	o := Options{Seed: 1, Seeds: 1, Servers: []int{1}, Scale: 1.0 / 128, Benchmarks: []string{"random-reads", "random-reads-mem"}}
	large := runRecord(t, "figure6", o, search.Shard{}).Result().Cells
	o.Set = []string{"bigtable.block_size=8KiB"}
	small := runRecord(t, "figure6", o, search.Shard{}).Result().Cells
	if gain := small[0].PerServer / large[0].PerServer; gain < 2 {
		t.Errorf("random reads gain %.2f times", gain)
	}
	if gain := small[1].PerServer / large[1].PerServer; gain < 0.95 || gain > 1.05 || large[1].Bottleneck != "tablet server CPU" {
		t.Errorf("reads from memory gain %.2f times, and are bound by %s", gain, large[1].Bottleneck)
	}
}

func TestCellsAreCalledFittedOnlyAsTheyWereFitted(t *testing.T) {
	for _, c := range []struct {
		options Options
		want    result.Role
	}{
		{Options{}, result.Fitted},
		{Options{Scale: 1.0 / 256}, ""},
		{Options{Set: []string{"hardware.uplink_scale=2"}}, ""},
		{Options{Hardware: Hardware{Name: "2025"}}, ""},
	} {
		o := c.options
		o.Seeds, o.Servers, o.Benchmarks = 1, []int{1}, []string{"random-reads-mem"}
		if got := runRecord(t, "figure6", o, search.Shard{}).Result().Cells[0].Role; got != c.want {
			t.Errorf("with %+v the role is %q, want %q", c.options, got, c.want)
		}
	}
}

func TestShardsMergeAndResumeToTheWhole(t *testing.T) {
	o := Options{Seed: 1, Seeds: 2, Servers: []int{1}, Scale: minScale, Benchmarks: []string{"sequential-writes"}}
	whole := runRecord(t, "figure6", o, search.Shard{})
	first := save(t, runRecord(t, "figure6", o, search.Shard{Index: 1, Count: 2}))
	second := save(t, runRecord(t, "figure6", o, search.Shard{Index: 2, Count: 2}))

	if merged, missing, err := Merge([]string{second, first}); err != nil || missing != nil || !reflect.DeepEqual(merged, whole.Result()) {
		t.Errorf("merged into %+v, missing %v, with the error %v", merged, missing, err)
	}
	if _, missing, err := Merge([]string{first}); err != nil || !slices.Equal(missing, []string{"2/2"}) {
		t.Errorf("missing %v, with the error %v", missing, err)
	}

	resumed, _ := NewRecord("figure6", o, search.Shard{})
	if err := resumed.Resume(first); err != nil || resumed.Pending() != 1 {
		t.Errorf("%d jobs are pending, with the error %v", resumed.Pending(), err)
	}
	o.Set = []string{"hardware.uplink_scale=2"}
	other, _ := NewRecord("figure6", o, search.Shard{})
	if err := other.Resume(first); err == nil || other.DirName() == resumed.DirName() {
		t.Error("a record with other settings was taken for the same")
	}
}

func TestAnInterruptedSimulationKeepsTheCellsThatItHadFinished(t *testing.T) {
	o := Options{Seed: 1, Seeds: 1, Servers: []int{1}, Scale: minScale, Benchmarks: []string{"scans"}}
	interrupted, err := NewRecord("figure6", o, search.Shard{})
	if err != nil {
		t.Fatal(err)
	}
	stop := errors.New("stop")
	if err := interrupted.Run(t.Context(), Host{}, func() error { return stop }); !errors.Is(err, stop) || interrupted.Pending() != 1 {
		t.Fatalf("%d jobs are pending, with the error %v", interrupted.Pending(), err)
	}

	o.Benchmarks = []string{"sequential-writes"}
	resumed, _ := NewRecord("figure6", o, search.Shard{})
	if err := resumed.Resume(save(t, interrupted)); err != nil || resumed.Pending() != 0 {
		t.Fatalf("%d jobs are pending, with the error %v", resumed.Pending(), err)
	}
	if got, want := resumed.Result(), runRecord(t, "figure6", o, search.Shard{}).Result(); !reflect.DeepEqual(got, want) {
		t.Errorf("kept %+v, but a run of that cell alone gives %+v", got.Cells, want.Cells)
	}
}

func TestASimulationShowsEachStageAndEachHundredthOfABenchmark(t *testing.T) {
	r, err := NewRecord("figure6", Options{Seed: 1, Seeds: 1, Servers: []int{1}, Scale: minScale, Benchmarks: []string{"random-reads"}}, search.Shard{})
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	want := []string{"random-to-random-reads-1-seed-1"}
	host := Host{Show: func(stage string) { got = append(got, stage) }}
	if err := r.Run(t.Context(), host, func() error { return nil }); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"random-writes", "random-reads"} {
		for percent := 1; percent <= 100; percent++ {
			want = append(want, fmt.Sprintf("%s, N=1: %d%%", name, percent))
		}
	}
	want = slices.Insert(want, 101, "compacting, N=1")
	if !slices.Equal(got, want) {
		t.Errorf("showed %q", got)
	}
}

func TestWhenTheOldestSimulationEndsTheStageOfTheNextIsShown(t *testing.T) {
	reported, shown := make(chan struct{}), make(chan struct{})
	r := &Record{Outcomes: map[string]*Outcome{}, plan: &plan{jobs: []job{
		{name: "first", run: func(site) (*Outcome, error) {
			<-reported
			return &Outcome{}, nil
		}},
		{name: "second", run: func(at site) (*Outcome, error) {
			at.show("halfway")
			close(reported)
			<-shown
			return &Outcome{}, nil
		}},
	}}}
	var got []string
	host := Host{Jobs: 2, Show: func(stage string) { got = append(got, stage) }}
	if err := r.Run(t.Context(), host, func() error {
		if r.Pending() == 1 {
			close(shown)
		}
		return nil
	}); err != nil {
		t.Fatal(err)
	}
	if want := []string{"first", "halfway"}; !slices.Equal(got, want) {
		t.Errorf("showed %q, want %q", got, want)
	}
}

func TestBadOptionsAreRefusedBeforeAnythingRuns(t *testing.T) {
	for want, o := range map[string]Options{
		"--servers takes":  {Servers: []int{0}},
		"random-reads":     {Benchmarks: []string{"random-read"}},
		"--seeds must":     {Seeds: -1},
		"its own cluster":  {Set: []string{"cluster.clients=3"}},
		"uplink_scale":     {Set: []string{"hardware.uplink_scale=0"}},
		"block_cache_size": {Set: []string{"bigtable.block_cache_sise=0"}},
	} {
		if _, err := NewRecord("figure6", o, search.Shard{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v gave the error %v, want one with %q", o, err, want)
		}
	}
	if _, err := NewRecord("gfs", Options{Servers: []int{1}}, search.Shard{}); err == nil {
		t.Error("gfs took --servers")
	}
	for text, want := range map[string]result.Scale{"1/32": 1.0 / 32, "1 / 4": 0.25, "0.5": 0.5, "1": 1, "0": 0, "2": 0, "1/0": 0, "": 0, "1e999999999": 0} {
		if got, err := ParseScale(text); got != want || (err == nil) != (want != 0) {
			t.Errorf("the scale %q is %v, with the error %v", text, float64(got), err)
		}
	}
}

func TestAUsersProfileChangesWhatItNames(t *testing.T) {
	path := filepath.Join(t.TempDir(), "mine.yaml")
	for text, want := range map[string]string{"\ufeff# mine\r\ncpu: {cores: 8}\r\n": "", "\ncpu: {cores: 0}": "mine.yaml:2", "disk:\n  rat: 1MB": "mine.yaml:2"} {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		h, err := LoadHardware(path)
		if want != "" {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%q gave the error %v, want one with %q", text, err, want)
			}
		} else if p, _ := h.profile(); err != nil || p.CPU.Cores != 8 || p.Disk.Count != 2 {
			t.Errorf("%q gave %+v, with the error %v", text, p, err)
		}
	}
}

func TestEveryRefinementHelps(t *testing.T) {
	e := runRecord(t, "refinements", Options{Seed: 1, Scale: 1.0 / 32}, search.Shard{}).Result()
	gains := e.Charts[0]
	if len(gains.Categories) != len(allRefinements()) {
		t.Fatalf("measured %v", gains.Categories)
	}
	for i, gain := range gains.Series[0].Y {
		if gain < 1.1 {
			t.Errorf("%s gains %.2f times", gains.Categories[i], gain)
		}
	}
}

func TestGFSStaysWithinItsNetwork(t *testing.T) {
	e := runRecord(t, "gfs", Options{Seed: 1, Seeds: 1, Scale: 1.0 / 256}, search.Shard{}).Result()
	for name, limit := range map[string]float64{"reads-1": 12.5, "reads-16": 125, "writes-1": 12.5, "writes-16": 16 * 12.5 / 3, "appends-16": 12.5} {
		if got := measured(t, e, name); got > limit || got < limit/4 {
			t.Errorf("%s is %.1f MB/s, where the network allows %.1f", name, got, limit)
		}
	}
}

func TestCalibrationFindsItsWayBackFromAWrongProfile(t *testing.T) {
	var errs []float64
	err := Calibration{
		Options: Options{Seed: 1, Seeds: 1, Servers: []int{1}, Hardware: Hardware{Name: "wrong", YAML: "cpu: {parse_per_kib: 100us}"}},
		Rounds:  1,
		Run: func(r *Record) error {
			return r.Run(t.Context(), Host{Jobs: 2, Memory: DefaultMemory}, func() error { return nil })
		},
		Improved: func(_ string, cells []result.Comparison) error {
			errs = append(errs, *result.RelativeError(cells[0].Measured, cells[0].Paper))
			return nil
		},
	}.Fit()
	if err != nil || len(errs) != 2 || errs[0] > -0.3 || errs[1] < errs[0]+0.1 {
		t.Errorf("the errors of random reads were %v, with the error %v", errs, err)
	}
}

func TestDisksInAScratchFileChangeNothing(t *testing.T) {
	o := Options{Seed: 1, Seeds: 1, Servers: []int{1}, Benchmarks: []string{"random-reads", "scans"}}
	inMemory := runRecord(t, "figure6", o, search.Shard{})
	spilled, err := NewRecord("figure6", o, search.Shard{})
	if err != nil {
		t.Fatal(err)
	}
	host := Host{Jobs: 1, Memory: env.MiB, Scratch: t.TempDir()}
	if with, without := spilled.Memory(host), spilled.Memory(Host{}); with >= without {
		t.Errorf("it needs %v with a scratch directory, and %v without", with, without)
	}
	if err := spilled.Run(t.Context(), host, func() error { return nil }); err != nil || !reflect.DeepEqual(spilled.Outcomes, inMemory.Outcomes) {
		t.Errorf("the outcomes differ, or there is the error %v", err)
	}
	if left, _ := os.ReadDir(host.Scratch); len(left) > 0 {
		t.Errorf("%s was left", left[0].Name())
	}

	host.Scratch = filepath.Join(host.Scratch, "missing")
	clear(spilled.Outcomes)
	if err := spilled.Run(t.Context(), host, func() error { return nil }); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("with nowhere to put the file, the error is %v", err)
	}
}

func TestThePoolWaitsForACompactionOfMoreThanAMinute(t *testing.T) {
	o, err := Options{Seed: 1, Scale: 1, Set: []string{"hardware.cpu.visit=400us"}}.complete(figure6())
	if err != nil {
		t.Fatal(err)
	}
	cfg, err := o.config(pool(1))
	if err != nil {
		t.Fatal(err)
	}
	b := &bench{rig: benchmark.NewRig(cfg, 1), table: benchmark.Table{Name: "t", Rows: 150_000, Tablets: 1}}
	defer b.rig.Kernel.Close()
	b.fill(bigtable.LocalityGroup{})
	start := b.rig.Kernel.Now()
	b.compact()
	if took := b.rig.Kernel.Now() - start; b.err != nil || took <= time.Minute {
		t.Errorf("after %v: %v", took, b.err)
	}
}
