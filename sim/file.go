package sim

import (
	"time"

	"github.com/tabletop-sim/tabletop/model/hardware"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// A file has two contents: what reads see, and what is sure to survive a power loss.
type file struct {
	data     growing
	pages    hardware.Pages
	volume   *Volume
	nextRead int // where a sequential reader would go on

	synced          contents
	changes         int // counts writes and truncations
	syncedChanges   int // those that synced includes
	rewritten       int // the last change that was not an append
	dirty, dirtyEnd int // how many bytes are not yet queued for the drive, and where they end
	flushedAt       time.Duration

	name     string
	drive    *hardware.Disk
	position int
	unlinked bool
}

// user returns the process whose turn it is, which must own the file.
func (f *file) user() *Process {
	p := f.volume.machine.kernel.turn.process
	env.Assert(p != nil && p.volume == f.volume, "a file is used only by the process that opened it")
	p.enter()
	return p
}

func (f *file) Size() int { return f.data.len() }

func (f *file) ReadAt(off, n int) (env.Buf, error) {
	p := f.user()
	t := p.current()
	switch {
	case off < 0 || n < 0 || off > f.data.len()-n:
		return env.Buf{}, env.ErrShort
	case f.volume.fails():
		return env.Buf{}, env.ErrIO
	}
	data := f.data.slice(off, off+n)
	k, cache := p.kernel, &p.machine.cache
	sequential := f.nextRead > 0 && f.nextRead-2*hardware.PageSize <= off && off <= f.nextRead
	f.nextRead = off + n
	if from, to := cache.Missing(f.pages, off, off+n); n > 0 && from < to {
		if sequential {
			pages := (int(k.profile.Disk.ReadAhead) + hardware.PageSize - 1) / hardware.PageSize
			to = max(to, from+pages*hardware.PageSize)
		}
		to = min(to, f.data.len())
		cache.Admit(&f.pages, from, to)
		f.await(t, f.drive.Read(k.now, f.position+from, to-from), Record{Kind: DiskRead, Bytes: to - from})
	}
	f.awaitUnstalled(p)
	p.Charge(env.Copy, n)
	return data, nil
}

func (f *file) Append(data env.Buf) error { return f.WriteAt(f.data.len(), data) }

func (f *file) WriteAt(off int, data env.Buf) error {
	p, v := f.user(), f.volume
	t := p.current()
	env.Assert(off >= 0, "a write is at an offset within or after the file")
	var err error
	if growth := off + data.Len() - f.data.len(); growth > 0 && env.Size(growth) > v.capacity()-v.used {
		return env.ErrDiskFull
	} else if v.fails() {
		data, err = data.Slice(0, v.random.IntN(data.Len()+1)), env.ErrIO
	}
	f.write(off, data)
	p.Charge(env.Copy, data.Len())
	p.machine.cache.Admit(&f.pages, off, off+data.Len())
	f.dirty, f.dirtyEnd = f.dirty+data.Len(), off+data.Len()
	if f.dirty >= int(p.kernel.profile.Disk.WriteBehind) {
		// The writer may run one batch ahead of the drive, and no more.
		if service := f.flush(); service.Start > p.kernel.now {
			f.await(t, hardware.Service{Start: service.Start, End: service.Start}, Record{Kind: DiskWrite, Bytes: data.Len()})
		}
	}
	f.awaitUnstalled(p)
	return err
}

func (f *file) write(off int, data env.Buf) {
	size := f.data.len()
	f.changes++
	if off < size {
		f.rewritten = f.changes
		f.replace(overwrite(f.data.whole(), off, data))
		return
	}
	if off > size {
		data = env.Concat(env.Filler(off-size), data)
	}
	f.data.append(data, f.volume.machine.kernel.spill)
	f.resized(size)
}

func (f *file) Truncate(size int) {
	f.user()
	if size < f.data.len() {
		f.changes++
		f.rewritten = f.changes
		f.replace(f.data.slice(0, size))
	}
}

func (f *file) replace(data env.Buf) {
	size := f.data.len()
	f.data = growing{}
	f.data.append(data, f.volume.machine.kernel.spill)
	f.resized(size)
}

func (f *file) resized(from int) {
	if !f.unlinked {
		f.volume.used += env.Size(f.data.len() - from)
	}
}

func (f *file) Sync() error {
	p := f.user()
	t := p.current()
	data, changes, bytes := f.data.contents, f.changes, f.dirty
	f.awaitUnstalled(p)
	if changes > f.syncedChanges {
		service := hardware.Service{Start: p.kernel.now, End: f.flushedAt}
		if f.dirty > 0 || f.flushedAt <= p.kernel.now {
			service = f.flush()
		}
		f.await(t, service, Record{Kind: DiskWrite, Bytes: bytes})
	}
	if f.volume.fails() {
		return env.ErrIO
	}
	if changes > f.syncedChanges {
		f.synced, f.syncedChanges = data, changes
	}
	return nil
}

// flush queues the dirty bytes for the drive.
func (f *file) flush() hardware.Service {
	service := f.drive.Write(f.volume.machine.kernel.now, f.position+max(f.dirtyEnd-f.dirty, 0), f.dirty)
	f.dirty, f.flushedAt = 0, service.End
	return service
}

// await blocks until the drive has done some work. Like a message, the work
// joined its queue at once and is late by the wait for this turn's core.
func (f *file) await(t *task, service hardware.Service, r Record) {
	k := t.kernel
	ready := k.settle()
	if k.onTrace != nil {
		r.Name, r.Begin, r.Queue, r.Service = f.name, ready, service.Start-k.now, service.End-service.Start
		k.trace(t.wake.process, r)
	}
	t.blockUntil(ready+service.End-k.now, "the disk")
}

func (f *file) awaitUnstalled(p *Process) {
	for f.volume.stalls > 0 {
		f.volume.unstalled.Wait(p, "a stalled disk")
	}
}

// overwrite returns old with data laid over it at off, which is within old.
func overwrite(old env.Buf, off int, data env.Buf) env.Buf {
	return env.Concat(old.Slice(0, off), data, old.Slice(min(off+data.Len(), old.Len()), old.Len()))
}
