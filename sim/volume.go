package sim

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/tabletop-sim/tabletop/sim/env"
)

// Volume is the files that one address keeps on one machine. It outlives the
// processes that use it. Faults of the disk are injected here.
type Volume struct {
	machine *Machine
	addr    env.Addr
	files   map[string]*file
	used    env.Size
	random  *rand.Rand

	errorChance float64
	fills       int
	stalls      int
	unstalled   env.Cond
}

// Volume returns the files of addr on this machine.
func (m *Machine) Volume(addr env.Addr) *Volume {
	if i := slices.IndexFunc(m.volumes, func(v *Volume) bool { return v.addr == addr }); i >= 0 {
		return m.volumes[i]
	}
	v := &Volume{machine: m, addr: addr, files: map[string]*file{}}
	v.random = m.kernel.Stream("volume/" + strconv.Itoa(m.place.Machine) + "/" + string(addr))
	m.volumes = append(m.volumes, v)
	return v
}

// List returns the names that begin with prefix, in order.
func (v *Volume) List(prefix string) []string {
	var names []string
	for name := range env.Sorted(v.files) {
		if strings.HasPrefix(name, prefix) {
			names = append(names, name)
		}
	}
	return names
}

// Contents returns a file's bytes, synced or not, at no cost.
func (v *Volume) Contents(name string) (data env.Buf, ok bool) {
	if f := v.files[name]; f != nil {
		return f.data.whole(), true
	}
	return env.Buf{}, false
}

// SetErrorChance makes that fraction of reads, writes and syncs fail with
// env.ErrIO. A failed write may have been made in part.
func (v *Volume) SetErrorChance(chance float64) { v.errorChance = chance }

// Fill leaves no free space until undo is called.
func (v *Volume) Fill() (undo func()) {
	v.fills++
	return func() { v.fills-- }
}

// Stall blocks every read, write and sync until undo is called.
func (v *Volume) Stall() (undo func()) {
	v.stalls++
	return func() {
		if v.stalls--; v.stalls == 0 {
			v.unstalled.Broadcast()
		}
	}
}

// Replace crashes the volume's process, if it has one, and gives it a blank disk.
func (v *Volume) Replace() {
	v.files, v.used = map[string]*file{}, 0
	if p := v.machine.kernel.Process(v.addr); p != nil && p.volume == v {
		p.end("disk replaced", false)
	}
}

// Rot flips one stored bit, in a random file of those whose names begin with
// prefix. It returns the name, or false if no such file has a real byte.
func (v *Volume) Rot(prefix string) (name string, ok bool) {
	names := v.List(prefix)
	v.random.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
	for _, name := range names {
		if v.files[name].rot() {
			return name, true
		}
	}
	return "", false
}

func (v *Volume) losePower() {
	for _, f := range env.Sorted(v.files) {
		f.losePower()
	}
}

func (v *Volume) capacity() env.Size {
	if v.fills > 0 {
		return v.used
	}
	profile := &v.machine.kernel.profile.Disk
	return profile.Capacity * env.Size(profile.Count)
}

func (v *Volume) fails() bool { return v.errorChance > 0 && v.random.Float64() < v.errorChance }

func (v *Volume) unlink(name string) {
	if f := v.files[name]; f != nil {
		v.used -= env.Size(f.data.len())
		f.unlinked = true
		delete(v.files, name)
	}
}

// A disk is a Volume as one process sees it.
type disk struct {
	process *Process
}

func (d disk) volume() *Volume {
	d.process.enter()
	return d.process.volume
}

func (d disk) Create(name string) (env.File, error) {
	v := d.volume()
	if v.fails() {
		return nil, env.ErrIO
	}
	v.unlink(name)
	m := v.machine
	f := &file{volume: v, name: name, drive: &m.disks[m.files%len(m.disks)]}
	f.position = f.drive.Allocate()
	m.files++
	v.files[name] = f
	return d.Open(name)
}

func (d disk) Open(name string) (env.File, error) {
	f := d.volume().files[name]
	if f == nil {
		return nil, env.ErrNotExist
	}
	return f, nil
}

func (d disk) Rename(from, to string) error {
	v := d.volume()
	f := v.files[from]
	switch {
	case f == nil:
		return env.ErrNotExist
	case v.fails():
		return env.ErrIO
	}
	delete(v.files, from)
	v.unlink(to)
	v.files[to], f.name = f, to
	return nil
}

func (d disk) Remove(name string) { d.volume().unlink(name) }

func (d disk) List(prefix string) []string { return d.volume().List(prefix) }

func (d disk) Space() (used, capacity env.Size) {
	v := d.volume()
	return v.used, v.capacity()
}
