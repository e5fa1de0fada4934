package hardware_test

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/tabletop-sim/tabletop/model/hardware"
)

// Package sim holds the queues to arithmetic, as node code meets them.

func TestValidateRefusesImpossibleMachines(t *testing.T) {
	p := hardware.Default()
	if err := p.Validate(); err != nil {
		t.Fatal(err)
	}
	for name, spoil := range map[string]func(*hardware.Profile){
		"no cores":      func(p *hardware.Profile) { p.CPU.Cores = 0 },
		"negative cost": func(p *hardware.Profile) { p.CPU.Lookup = -1 },
		"dead link":     func(p *hardware.Profile) { p.Network.LinkRate = 0 },
		"no uplink":     func(p *hardware.Profile) { p.UplinkScale = 0 },
		"gainful loss":  func(p *hardware.Profile) { p.Network.LossPenalty = -1 },
		"NaN":           func(p *hardware.Profile) { p.BackgroundLoad = math.NaN() },
	} {
		p := hardware.Default()
		if spoil(&p); p.Validate() == nil {
			t.Errorf("%s was accepted", name)
		}
	}
}

func TestOtherJobsStretchOurWorkUnlessThePoolIsIdle(t *testing.T) {
	for _, load := range []float64{0, 1} {
		p := hardware.Default()
		p.BackgroundLoad = load
		r := rand.New(rand.NewPCG(1, 1))
		var slowest time.Duration
		for range 100 {
			cpu := hardware.NewCPU(&p, r)
			slowest = max(slowest, cpu.Run(0, 0, hardware.Effort(time.Second)*1024).End)
		}
		if (slowest > time.Second) != (load > 0) || slowest < time.Second {
			t.Errorf("at load %v, a second of work takes up to %v", load, slowest)
		}
	}
}
