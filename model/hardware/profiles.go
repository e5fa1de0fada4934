package hardware

import (
	"time"

	"github.com/tabletop-sim/tabletop/sim/env"
)

// Every figure below is from a paper or a data sheet, or is an estimate, unless it
// is marked as fitted. docs/hardware.md gives the source of each.

// Names returns the names of the built-in profiles, which are years.
func Names() []string { return []string{"2003", "2004", "2006", "2025"} }

// Find returns the built-in profile of that name.
func Find(name string) (Profile, bool) {
	switch name {
	case "2003":
		return gfsTestbed(), true
	case "2004":
		return mapReduceCluster(), true
	case "2006":
		return Pool(), true
	case "2025":
		return presentDay(), true
	}
	return Profile{}, false
}

// Default returns the machines of the Bigtable paper: two dual-core 2 GHz
// Opterons, two 400 GB IDE disks and a gigabit link, shared with other jobs.
// Scenarios run on it. Its CPU costs are a rough fit to one tablet server's rates, and
// stay fixed when Pool is refitted, so that a refit changes no scenario's seeds. The
// drives' write caches are off, so that a sync is slow enough for faults to fall inside it.
func Default() Profile {
	const us = time.Microsecond
	return Profile{
		CPU: CPUProfile{
			Cores: 4, Message: 104 * us, MessageBytes: 4300, Parse: 46 * us, Lookup: 25 * us, Insert: 10 * us,
			Copy: 500, Checksum: 2500, Compress: 7000, Decompress: 1500, Match: 5000,
			Visit: 1000, Compare: 100, ScriptStep: 100,
		},
		Disk: DiskProfile{
			Count: 2, Capacity: 400e9, ShortSeek: time.Millisecond, LongSeek: 15 * time.Millisecond,
			Revolution: time.Minute / 7200, Rate: 55e6, PageCache: 2 * env.GiB, ReadAhead: 128 * env.KiB, WriteBehind: 4 * env.MiB,
		},
		Network: NetworkProfile{
			LinkRate: 125e6, Trunks: 4, TrunkRate: 125e6, RootRate: 150e9 / 8,
			Latency: 50 * us, SwitchBuffer: 128 * env.KiB,
		},
		Background:   BackgroundProfile{BusyMachines: 0.05, CPUShare: 0.4, UplinkShare: 0.4},
		ClientWindow: 335, ScanStreams: 4, ServerThreads: 32, LogBatch: 16 * env.MiB, BackgroundLoad: 1, UplinkScale: 1,
	}
}

// shipped is Default with the drives' write caches on, as IDE drives were shipped.
func shipped() Profile {
	p := Default()
	p.Disk.WriteCache = 8 * env.MiB
	return p
}

// gfsTestbed returns the machines of section 6.1 of the GFS paper: two 1.4 GHz
// Pentium IIIs, two 80 GB disks at 5400 rpm and 100 Mbit/s, with one gigabit link
// between two switches. Nothing else runs on them.
func gfsTestbed() Profile {
	p := shipped()
	p.CPU.Cores = 2
	p.CPU.MessageBytes = 20 * time.Microsecond // fitted
	p.Disk.Capacity, p.Disk.Revolution, p.Disk.Rate = 80e9, time.Minute/5400, 3*12.5e6
	p.Network.LinkRate, p.Network.Trunks = 12.5e6, 1
	p.Network.StackDelay = 9 * time.Millisecond // fitted
	p.Network.SwitchBuffer = 272 * env.KiB      // fitted
	p.Network.LossPenalty = 3.1                 // fitted
	p.Background = BackgroundProfile{}
	return p
}

// presentDay returns a server with 32 cores, NVMe flash and 25 Gbit/s, in a pool
// as busy as that of 2006. Its cores are taken to be eight times as fast.
func presentDay() Profile {
	const speedUp = 8
	p := Default()
	c := &p.CPU
	for _, cost := range c.costs() {
		*cost /= speedUp
	}
	c.Cores = 32
	// Flash is a disk with no arm, whose short wait stands in for the platters' turn.
	p.Disk = DiskProfile{
		Count: 4, Capacity: 4e12, Revolution: 20 * time.Microsecond, Rate: 3e9,
		PageCache: 64 * env.GiB, ReadAhead: env.MiB, WriteBehind: 4 * env.MiB,
	}
	p.Network = NetworkProfile{
		LinkRate: 25e9 / 8, Trunks: 4, TrunkRate: 100e9 / 8, RootRate: 20e12 / 8,
		Latency: 5 * time.Microsecond, SwitchBuffer: 512 * env.KiB,
	}
	p.ServerThreads *= c.Cores / 4
	return p
}
