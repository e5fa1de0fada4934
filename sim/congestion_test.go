package sim_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/tabletop-sim/tabletop/model/hardware"
	"github.com/tabletop-sim/tabletop/sim"
	"github.com/tabletop-sim/tabletop/sim/env"
	"github.com/tabletop-sim/tabletop/sim/simtest"
)

// timeFlows returns how long so many senders take to send size bytes each to one machine.
func timeFlows(t *testing.T, senders, size int, change func(*hardware.NetworkProfile)) time.Duration {
	profile := hardware.Default()
	profile.BackgroundLoad = 0
	change(&profile.Network)
	w := simtest.New(t, sim.Options{Seed: 1, Hardware: &profile})
	var flows []*time.Duration
	for i := range senders {
		flows = append(flows, flow(w, env.Addr(fmt.Sprint("from/", i)), "sink", 0, 0, size))
	}
	w.Pass(time.Hour)
	return *slices.MaxFunc(flows, func(a, b *time.Duration) int { return int(*a - *b) })
}

func TestALinkLosesTimeForWhatOverflowsItsSwitch(t *testing.T) {
	const window, penalty = 64 * env.KiB, 3
	for _, c := range []struct {
		senders int
		buffer  env.Size
		dropped float64
	}{{1, 0, 0}, {2, 0, 1}, {4, 4 * window, 0}, {8, 4 * window, 0.5}, {16, 4 * window, 0.75}} {
		took := timeFlows(t, c.senders, transfer, func(n *hardware.NetworkProfile) { n.SwitchBuffer, n.LossPenalty = c.buffer, penalty })
		want := goodput / (1 + penalty*c.dropped)
		between(t, fmt.Sprintf("MB/s of %+v", c), megabytesPerSecond(c.senders*transfer, took), 0.99*want, 1.01*want)
	}
}

func TestTheStackDelaysAMessageOfSeveralPacketsOnce(t *testing.T) {
	const delay = 9 * time.Millisecond
	for size, want := range map[int]time.Duration{100: 0, 2000: delay, hardware.Segment: delay, transfer: delay} {
		prompt := timeFlows(t, 1, size, func(*hardware.NetworkProfile) {})
		late := timeFlows(t, 1, size, func(n *hardware.NetworkProfile) { n.StackDelay = delay })
		equal(t, fmt.Sprintf("the delay of %d bytes", size), late-prompt, want)
	}
}
