package hardware

import (
	"time"

	"github.com/tabletop-sim/tabletop/sim/env"
)

// Pool returns the machines of Default as the benchmarks use them. Every constant
// that is set here is fitted, by "tabletop calibrate", to the columns of Figure 6
// for 1 and 500 servers.
func Pool() Profile {
	const us = time.Microsecond
	p := shipped()
	p.CPU.Message, p.CPU.MessageBytes = 47*us, 3800
	p.CPU.Parse, p.CPU.Lookup, p.CPU.Insert = 44*us, 58*us, 10*us
	p.ClientWindow, p.ScanStreams, p.ServerThreads, p.LogBatch = 288, 4, 8, 176*env.KiB
	p.Disk.ReadAhead = 192 * env.KiB
	p.Background.CPUShare, p.Background.UplinkShare, p.Background.TimeSlice = 0.3, 0.54, 45*time.Millisecond
	return p
}
