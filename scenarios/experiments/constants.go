package experiments

import (
	"math"
	"strconv"

	"github.com/tabletop-sim/tabletop/model/hardware"
)

//determinism:host a fit only proposes constants, which a run then takes as given

// A constant is a figure of the hardware profile that no source gives.
type constant struct {
	servers int // the column of Figure 6 that it is fitted to
	scale   func(p *hardware.Profile, factor float64)
}

// constants returns those that are fitted. What one server costs is fitted to the
// first column, and what other jobs take, which one server hardly feels, to the last.
func constants() []constant {
	return []constant{
		{1, func(p *hardware.Profile, f float64) { rescale(&p.CPU.Message, f) }},
		{1, func(p *hardware.Profile, f float64) { rescale(&p.CPU.MessageBytes, f) }},
		{1, func(p *hardware.Profile, f float64) { rescale(&p.CPU.Parse, f) }},
		{1, func(p *hardware.Profile, f float64) { rescale(&p.CPU.Lookup, f) }},
		{1, func(p *hardware.Profile, f float64) { rescale(&p.CPU.Insert, f) }},
		{1, func(p *hardware.Profile, f float64) { rescale(&p.ClientWindow, f) }},
		{1, func(p *hardware.Profile, f float64) { rescale(&p.ServerThreads, f) }},
		{1, func(p *hardware.Profile, f float64) { rescale(&p.ScanStreams, f) }},
		{1, func(p *hardware.Profile, f float64) { rescale(&p.LogBatch, f) }},
		{1, func(p *hardware.Profile, f float64) { rescale(&p.Network.Latency, f) }},
		{1, func(p *hardware.Profile, f float64) {
			pages := max(p.Disk.ReadAhead/hardware.PageSize, 1)
			rescale(&pages, f)
			p.Disk.ReadAhead = pages * hardware.PageSize
		}},
		{500, func(p *hardware.Profile, f float64) { rescale(&p.Background.CPUShare, f) }},
		{500, func(p *hardware.Profile, f float64) { rescale(&p.Background.TimeSlice, f) }},
		{500, func(p *hardware.Profile, f float64) { rescale(&p.Background.UplinkShare, f) }},
	}
}

// gfsConstants returns those of the GFS paper's testbed, which are fitted together.
func gfsConstants() []constant {
	return []constant{
		{scale: func(p *hardware.Profile, f float64) { rescale(&p.CPU.MessageBytes, f) }},
		{scale: func(p *hardware.Profile, f float64) { rescale(&p.Network.StackDelay, f) }},
		{scale: func(p *hardware.Profile, f float64) { rescale(&p.Network.SwitchBuffer, f) }},
		{scale: func(p *hardware.Profile, f float64) { rescale(&p.Network.LossPenalty, f) }},
	}
}

// rescale multiplies x by factor, and keeps three significant digits.
func rescale[T ~int64 | ~int | float64](x *T, factor float64) {
	product, _ := strconv.ParseFloat(strconv.FormatFloat(float64(*x)*factor, 'g', 3, 64), 64) // it was just formatted
	if *x = T(product); float64(*x) != product {
		*x = max(T(math.Round(product)), 1)
	}
}
