package hardware

import (
	"time"

	"github.com/tabletop-sim/tabletop/sim/env"
)

// Pool returns the machines of Default as the benchmarks use them. Every constant
// that is set here is fitted to Figure 6; docs/hardware.md says how.
func Pool() Profile {
	const us = time.Microsecond
	p := shipped()
	p.CPU.Message, p.CPU.MessageBytes = 47*us, 3800
	p.CPU.Parse, p.CPU.Lookup, p.CPU.Insert = 43500, 58*us, 10*us
	p.ClientWindow, p.ScanStreams, p.ServerThreads, p.LogBatch = 304, 4, 8, 176*env.KiB
	p.Disk.ReadAhead, p.Network.Latency = 192*env.KiB, 85*us
	p.Background.CPUShare, p.Background.UplinkShare, p.Background.TimeSlice = 0.3, 0.48, 45*time.Millisecond
	return p
}
