package experiments

import (
	"testing"
	"time"

	"github.com/tabletop-sim/tabletop/nodes/bigtable"
	"github.com/tabletop-sim/tabletop/scenarios/benchmark"
	"github.com/tabletop-sim/tabletop/scenarios/fault"
)

func TestABenchStrikesAMasterElectedEarlierAndReportsAFaultThatMisses(t *testing.T) {
	o := Options{Seed: 1, Scale: minScale, Hardware: Hardware{Name: "2006"}}
	cfg, err := o.config(small(1, 1))
	if err != nil {
		t.Fatal(err)
	}
	for target, strikes := range map[fault.Target]bool{fault.Master: true, fault.ChubbyLeader: true, "tabletserver/7": false} {
		_, err := benchJob("crash", cfg, o, func(b *bench) *Outcome {
			b.create(benchmark.Schema(bigtable.LocalityGroup{}))
			b.inject(fault.Fault{At: time.Second, Do: fault.Crash, Target: target})
			b.pass(2 * time.Second)
			return nil
		}).run(site{})
		if (err == nil) != strikes {
			t.Errorf("a crash of %s gave the error %v", target, err)
		}
	}
}
