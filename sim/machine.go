package sim

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"github.com/tabletop-sim/tabletop/model/hardware"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// Machine is a computer in a rack: cores, disks, a link and a clock.
type Machine struct {
	clock  clock
	cpu    hardware.CPU
	port   hardware.Port
	off    bool
	kernel *Kernel
	place  env.Place

	random    *rand.Rand
	disks     []hardware.Disk
	cache     hardware.PageCache
	processes []*Process // the living, oldest first
	volumes   []*Volume
	files     int // ever made, to deal them out among the disks
}

// AddMachine adds a machine to a rack. Both are numbered from 0.
func (k *Kernel) AddMachine(rack int) *Machine {
	m := &Machine{kernel: k, place: env.Place{Machine: len(k.machines), Rack: rack}}
	m.random = k.Stream("machine/" + strconv.Itoa(m.place.Machine))
	// Monotonic clocks start anywhere, so that comparing two of them goes wrong.
	uptime := env.Between(m.random, time.Hour, 1000*time.Hour)
	m.clock = clock{reading: env.Time(uptime), wallSkew: -uptime}
	m.cpu = hardware.NewCPU(&k.profile, m.random)
	m.port = k.network.Attach(rack)
	m.cache = hardware.NewPageCache(k.profile.Disk.PageCache)
	for range k.profile.Disk.Count {
		m.disks = append(m.disks, hardware.NewDisk(&k.profile, m.random))
	}
	k.machines = append(k.machines, m)
	return m
}

// Machines returns every machine, in order of number.
func (k *Kernel) Machines() []*Machine { return k.machines }

// Place returns the numbers of the machine and its rack.
func (m *Machine) Place() env.Place { return m.place }

// Powered reports whether the machine is on.
func (m *Machine) Powered() bool { return !m.off }

// PowerOff kills the machine's processes and loses or tears what they had not
// synced. Until PowerOn it answers nothing, not even with a refusal.
func (m *Machine) PowerOff() {
	m.off = true
	for _, p := range slices.Clone(m.processes) {
		p.end("power loss", false)
	}
	for _, v := range m.volumes {
		v.losePower()
	}
	m.cache.Drop()
}

// PowerOn lets processes start on the machine again.
func (m *Machine) PowerOn() { m.off = false }

// SlowCPU makes the machine's work take factor times as long. 1 is normal.
func (m *Machine) SlowCPU(factor float64) { m.cpu.SetSlowdown(factor) }

// SlowLink divides the rate of the machine's link by factor. 1 is normal.
func (m *Machine) SlowLink(factor float64) { m.kernel.network.SetSlowdown(&m.port, factor) }

// SlowDisks divides the transfer rate of the machine's disks by factor. 1 is normal.
func (m *Machine) SlowDisks(factor float64) {
	for i := range m.disks {
		m.disks[i].SetSlowdown(factor)
	}
}

// DropPageCache makes the next read of every file go to a disk.
func (m *Machine) DropPageCache() { m.cache.Drop() }

// Usage is how long each part of a machine has been busy since the run began.
// The difference between two, over the time between them, is a utilisation.
type Usage struct {
	CPU     time.Duration // mean over the cores
	Disk    time.Duration // mean over the disks
	LinkOut time.Duration
	LinkIn  time.Duration
}

// Usage returns the machine's busy times, up to now.
func (m *Machine) Usage() Usage {
	now := m.kernel.now
	u := Usage{CPU: m.cpu.Busy(now)}
	u.LinkOut, u.LinkIn = m.port.Busy(now)
	for i := range m.disks {
		u.Disk += m.disks[i].Busy(now) / time.Duration(len(m.disks))
	}
	return u
}
