package benchmark_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/tabletop-sim/tabletop/nodes/bigtable"
	"github.com/tabletop-sim/tabletop/scenarios/benchmark"
	"github.com/tabletop-sim/tabletop/scenarios/cluster"
	"github.com/tabletop-sim/tabletop/scenarios/result"
	"github.com/tabletop-sim/tabletop/sim/env"
)

const rows = 3000

// newRig returns a small cluster whose table will be flushed and compacted as it fills.
func newRig(t *testing.T) (*benchmark.Rig, benchmark.Table) {
	cfg := cluster.DefaultConfig()
	cfg.Bigtable.Server.MemtableSize, cfg.Bigtable.Server.Storage.BlockCacheSize = 256*env.KiB, 256*env.KiB
	cfg.GFS.Master.ChunkSize = env.MiB
	rig := benchmark.NewRig(cfg, 1)
	t.Cleanup(rig.Kernel.Close)
	table := benchmark.Table{Name: "t", Rows: rows, Tablets: 3, Schema: benchmark.Schema(bigtable.LocalityGroup{})}
	if err := rig.Create(table); err != nil {
		t.Fatal(err)
	}
	return rig, table
}

func TestRealBytesInPlaceOfFillerGiveTheSameAnswersAndTiming(t *testing.T) {
	run := func(realBytes bool) (all []benchmark.Measurement, fingerprint string) {
		rig, table := newRig(t)
		for _, load := range []benchmark.Load{
			{Do: benchmark.Write, RealBytes: realBytes}, {Do: benchmark.Read, Row: benchmark.Hashed(rows)}, {Do: benchmark.Scan},
		} {
			load.Table, load.Count = table, rows
			m, err := rig.Run(load)
			if err != nil || m.Values != rows {
				t.Fatalf("%d values, and the error %v", m.Values, err)
			}
			all = append(all, m)
		}
		if flushes := rig.Kernel.Probes()["flush-committed"]; flushes < 3 {
			t.Fatalf("only %d flushes", flushes)
		}
		return all, rig.Kernel.Fingerprint()
	}
	filler, fillerPrint := run(false)
	realBytes, realPrint := run(true)
	if !reflect.DeepEqual(filler, realBytes) || fillerPrint != realPrint {
		t.Errorf("with filler, %s and\n%+v\nwith real bytes, %s and\n%+v", fillerPrint, filler, realPrint, realBytes)
	}
}

func TestEveryReadIsVerified(t *testing.T) {
	wrong := bigtable.Set(bigtable.Column{Family: benchmark.Family}, env.Blob{Data: []byte("oops"), Filler: benchmark.ValueSize - 4})
	for _, c := range []struct {
		spoil bigtable.Op
		do    benchmark.Operation
		want  string
	}{
		{wrong, benchmark.Read, "row 00000007 holds"},
		{wrong, benchmark.Scan, "row 00000007 holds"},
		{bigtable.DeleteRow(), benchmark.Read, "row 00000007 has 0 cells"},
		{bigtable.DeleteRow(), benchmark.Scan, "00000007"},
		{wrong, benchmark.ReadAbsent, "has cells"},
	} {
		rig, table := newRig(t)
		_, err := rig.Run(benchmark.Load{Table: table, Do: benchmark.Write, Count: 100})
		if err == nil {
			err = rig.Administer(func(_ env.Env, l *cluster.Libraries) error {
				open, err := l.Bigtable.Open(table.Name)
				if err == nil {
					_, err = open.Apply(bigtable.Mutation{Row: benchmark.Key(7), Ops: []bigtable.Op{c.spoil}})
				}
				return err
			})
		}
		if err != nil {
			t.Fatal(err)
		}
		if _, err := rig.Run(benchmark.Load{Table: table, Do: c.do, Count: 100}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("operation %d gave the error %v, want one with %q", c.do, err, c.want)
		}
	}
}

func TestTheBottleneckIsTheBusiestQueueUnlessAllAreIdle(t *testing.T) {
	for busiest, want := range map[float64]string{0.9: "disks", 0.4: benchmark.Waiting} {
		all := []result.Utilisation{{Resource: "CPU", Mean: 0.3, Max: 0.3}, {Resource: "disks", Mean: 0.1, Max: busiest}}
		if got := benchmark.Bottleneck(all); got != want {
			t.Errorf("at %v the bottleneck is %s, want %s", busiest, got, want)
		}
	}
}

func TestAJobIsSpreadEvenlyOverTheRacksWithAMachineForEachProcess(t *testing.T) {
	cfg := cluster.DefaultConfig()
	s := &cfg.Shape
	s.Machines, s.Chunkservers, s.Racks, s.TabletServers, s.Clients = 103, 103, 5, 40, 40
	rig := benchmark.NewRig(cfg, 1)
	defer rig.Kernel.Close()
	machines := map[int]bool{}
	for _, job := range []cluster.Job{cluster.TabletServer, cluster.Client} {
		var inRack [5]int
		for _, node := range rig.Cell.Nodes(job) {
			place := node.Machine.Place()
			inRack[place.Rack]++
			machines[place.Machine] = true
		}
		if inRack != [5]int{8, 8, 8, 8, 8} {
			t.Errorf("the racks have %v of %v", inRack, job)
		}
	}
	if len(machines) != 80 {
		t.Errorf("80 processes are on %d machines", len(machines))
	}
}
