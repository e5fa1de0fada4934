package hardware

import "time"

// mapReduceCluster returns the machines of section 5.1 of the MapReduce paper: two
// 2 GHz Xeons, two 160 GB IDE disks and a gigabit link, mostly idle. What is not set
// here is as in 2006.
func mapReduceCluster() Profile {
	p := shipped()
	p.CPU.Cores = 2
	p.CPU.Match = 28 * time.Microsecond    // fitted
	p.CPU.Parse = 90 * time.Microsecond    // fitted
	p.CPU.Compare = 2500 * time.Nanosecond // fitted
	p.Disk.Capacity, p.Disk.Rate = 160e9, 30e6
	// The paper gives 100 to 200 Gbit/s at the root.
	p.Network.Trunks, p.Network.RootRate = 3, 100e9/8
	p.Background.UplinkShare = 0
	p.Background.CPUShare = 0.83 // fitted
	return p
}
