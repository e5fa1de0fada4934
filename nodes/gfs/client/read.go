package client

import (
	"fmt"
	"slices"
	"time"

	"github.com/tabletop-sim/tabletop/nodes/gfs"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// ReadAt returns exactly n bytes from offset off, checksummed, from the nearest
// replica that can supply them. It returns gfs.ErrPastEnd only if the file really is
// shorter: a stale, short or corrupt replica is never taken for the end of the file.
func (f *File) ReadAt(off, n int) (env.Buf, error) {
	var done env.Future[env.Buf]
	f.StartRead(off, n, done.Resolve)
	return done.Wait(f.c.e, "a GFS read")
}

// StartRead is ReadAt without blocking. It calls done exactly once, in a later
// turn. done must not block.
func (f *File) StartRead(off, n int, done func(env.Buf, error)) {
	r := f.newRead(off, n, f.c.now(), f.c.attempts(), done)
	switch {
	case off < 0 || n < 0 || off+n < 0:
		r.finishLater(fmt.Errorf("%w: %d bytes at offset %d", gfs.ErrInvalid, n, off))
	case n == 0:
		r.finishLater(nil)
	default:
		r.step()
	}
}

// ReadAll is Length and then ReadAt of that many bytes.
func (f *File) ReadAll() (env.Buf, error) {
	n, err := f.Length()
	if err != nil {
		return env.Buf{}, err
	}
	return f.ReadAt(0, n)
}

// read is one call of StartRead. It runs as callbacks, since a busy tablet server
// has thousands in flight, and fetches its range a piece at a time (§2.4).
type read struct {
	f        *File
	off, end int // what is still to come
	began    tick
	attempts attempts
	done     func(env.Buf, error)
	pieces   []env.Buf

	place   *place // of the piece in flight
	replica env.Addr
	size    int
	tried   int // replicas that have failed since the last lookup

	receiver func(*gfs.ReadReply, error) // r.receive, made once
}

func (f *File) newRead(off, n int, began tick, a attempts, done func(env.Buf, error)) *read {
	var r *read
	if idle := f.c.idle; len(idle) > 0 {
		r, f.c.idle = idle[len(idle)-1], idle[:len(idle)-1]
	} else {
		r = &read{}
		r.receiver = r.receive
	}
	r.f, r.off, r.end, r.began, r.attempts, r.done = f, off, off+n, began, a, done
	return r
}

// step asks the nearest replica that has not failed for the next piece.
func (r *read) step() {
	f, c := r.f, r.f.c
	if f.info.Closed && r.end > f.info.Length {
		r.finishLater(gfs.ErrPastEnd)
		return
	}
	offset := r.off % f.chunkSize
	r.place, r.size = f.place(r.off/f.chunkSize), min(r.end-r.off, f.chunkSize-offset, int(c.cfg.TransferSize))
	switch p := r.place; {
	case p == nil || p.asked < f.validFrom:
		r.refresh(0)
	case p.Handle == 0:
		c.e.After(0, func() { r.short(env.Buf{}) })
	case r.tried >= len(p.Replicas):
		if err := c.failed(&r.attempts, gfs.ErrNoReplica); err != nil {
			r.finishLater(err)
			return
		}
		r.refresh(c.pause(&r.attempts))
	default:
		if !p.ordered {
			p.Replicas, p.ordered = c.nearestFirst(p.Replicas), true
		}
		r.replica = p.Replicas[0]
		req := &gfs.ReadRequest{Handle: p.Handle, Version: p.Version, Offset: offset, Length: r.size}
		gfs.Read.Start(c.e, r.replica, req, c.timeout(&r.attempts, r.size), r.receiver)
	}
}

func (r *read) receive(reply *gfs.ReadReply, err error) {
	f := r.f
	if err != nil {
		// Later reads start with another replica too.
		if replicas := r.place.Replicas; replicas[0] == r.replica {
			r.place.Replicas = slices.Concat(replicas[1:], replicas[:1])
		}
		if err := f.c.failed(&r.attempts, err); err != nil {
			r.finish(err)
			return
		}
		f.c.e.Probe(probeOtherReplica)
		r.tried++
		r.step()
		return
	}
	f.length = max(f.length, r.off-r.off%f.chunkSize+reply.Length)
	if reply.Data.Len() < r.size {
		r.short(reply.Data)
		return
	}
	r.advance(reply.Data)
}

// short deals with a replica that ends before the piece does. That means nothing
// unless the replica is known to be current: one that was current when its location
// was cached may have missed mutations since (§2.7.1).
func (r *read) short(data env.Buf) {
	switch {
	case r.place.asked < r.began && !r.f.c.e.Bug(bugShortIsEnd):
		r.f.c.e.Probe(probeShortReplica)
		r.refresh(0)
	case r.off+r.size > r.f.length:
		r.finish(gfs.ErrPastEnd)
	default:
		// No acknowledged write lies here: it is a gap, or a failed append that
		// made another replica longer.
		r.advance(env.Concat(data, env.Filler(r.size-data.Len())))
	}
}

func (r *read) advance(data env.Buf) {
	r.pieces = append(r.pieces, data)
	if r.off, r.tried = r.off+r.size, 0; r.off == r.end {
		r.finish(nil)
		return
	}
	r.step()
}

// refresh asks the master where the next piece is, after a wait, and carries on.
func (r *read) refresh(wait time.Duration) {
	f, index := r.f, r.off/r.f.chunkSize
	f.c.e.Go("locate a GFS chunk", func() {
		if wait > 0 {
			f.c.e.Sleep(wait)
		}
		reply, err := f.lookup(&r.attempts, index)
		switch {
		case err != nil:
			r.finish(err)
		case index >= reply.Count:
			r.finish(gfs.ErrPastEnd)
		default:
			r.tried = 0
			r.step()
		}
	})
}

func (r *read) finishLater(err error) { r.f.c.e.After(0, func() { r.finish(err) }) }

func (r *read) finish(err error) {
	var data env.Buf
	switch {
	case err != nil:
		err = failure("read", r.f.info.Path, err)
	case len(r.pieces) == 1:
		data = r.pieces[0]
	default:
		data = env.Concat(r.pieces...)
	}
	c, done := r.f.c, r.done
	clear(r.pieces)
	*r = read{pieces: r.pieces[:0], receiver: r.receiver}
	c.idle = append(c.idle, r)
	done(data, err)
}
