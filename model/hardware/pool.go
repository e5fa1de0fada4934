package hardware

import "time"

// Pool returns the machines of Default as the benchmarks use them. Every constant
// that is set here is fitted, by "tabletop calibrate", to the columns of Figure 6
// for 1 and 500 servers.
func Pool() Profile {
	const us = time.Microsecond
	p := shipped()
	p.CPU.Message, p.CPU.MessageBytes = 104*us, 4300
	p.CPU.Parse, p.CPU.Lookup, p.CPU.Insert = 46*us, 25*us, 10*us
	p.ClientWindow, p.ScanStreams, p.ServerThreads = 335, 4, 32
	p.Background.CPUShare, p.Background.UplinkShare = 0.4, 0.4
	return p
}
