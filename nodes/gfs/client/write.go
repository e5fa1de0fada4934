package client

import (
	"cmp"
	"fmt"

	"github.com/tabletop-sim/tabletop/nodes/gfs"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// writeWindow is how many pieces of one long write are in flight at once, so that
// the network is busy while the disks sync.
const writeWindow = 2

// WriteAt writes data, of any length, at offset off (§3.1). When it returns nil the
// data is synced on every current replica. After an error the region is undefined. A gap
// that no write has touched reads as filler. Writes to separate regions may run side by
// side. It fails with gfs.ErrSealed or gfs.ErrClosed.
func (f *File) WriteAt(off int, data env.Buf) error {
	end := off + data.Len()
	if off < 0 || end < 0 {
		return failure("write", f.info.Path, fmt.Errorf("%w: offset %d", gfs.ErrInvalid, off))
	}
	next := off
	writePieces := func() error {
		for next < end {
			from, offset := next, next%f.chunkSize
			next += min(end-from, f.chunkSize-offset, int(f.c.cfg.TransferSize))
			// Each piece has a deadline of its own, so that a write of any length can finish.
			if _, err := f.mutate(from/f.chunkSize, offset, data.Slice(from-off, next-off)); err != nil {
				next = end
				return err
			}
		}
		return nil
	}
	var others env.Group
	if data.Len() > int(f.c.cfg.TransferSize) {
		for range writeWindow - 1 {
			others.Go(f.c.e, "write to GFS", writePieces)
		}
	}
	err := writePieces()
	return failure("write", f.info.Path, cmp.Or(err, others.Wait(f.c.e, "a GFS write")))
}

// Append adds record at an offset that GFS chooses, and returns it (§3.3). When it
// returns nil the record is there, whole and synced, on every current replica. Attempts
// that failed may have left copies, fragments and padding (filler) anywhere in the file,
// and different ones on each replica, so records must frame and identify themselves. It
// fails with gfs.ErrTooLarge, gfs.ErrSealed or gfs.ErrClosed; even after the last two, an
// earlier attempt may have left the record in the file.
func (f *File) Append(record env.Buf) (int, error) {
	var off int
	var err error
	switch {
	case record.Len() == 0:
		err = fmt.Errorf("%w: an empty record", gfs.ErrInvalid)
	case record.Len() > f.MaxRecord():
		err = fmt.Errorf("%w: %d bytes, with a limit of %d", gfs.ErrTooLarge, record.Len(), f.MaxRecord())
	default:
		off, err = f.mutate(f.last, gfs.AtEnd, record)
	}
	return off, failure("append to", f.info.Path, err)
}

// mutate writes data at an offset in one chunk, or with gfs.AtEnd appends it to that
// chunk or a later one. It returns the offset in the file. The steps are those of Figure 2.
func (f *File) mutate(index, offset int, data env.Buf) (int, error) {
	c := f.c
	id, a := c.begin(), c.attempts()
	defer c.end(id)
	var failed gfs.Version
	for {
		leased, chunk, err := f.lease(&a, index, offset == gfs.AtEnd, failed) // steps 1 and 2
		if err != nil {
			return 0, err
		}
		index = leased
		var reply *gfs.WriteReply
		pushed, err := c.push(&a, chunk.Replicas, data) // step 3
		if err == nil {
			req := &gfs.WriteRequest{ID: id, Handle: chunk.Handle, Version: chunk.Version, Offset: offset, Data: pushed, Timeout: c.timeout(&a, data.Len())}
			reply, err = gfs.Write.Call(c.e, chunk.Replicas[0], req, req.Timeout) // steps 4 to 7
		}
		switch {
		case err != nil:
			if err := c.failed(&a, err); err != nil {
				return 0, err
			}
			if c.e.Probe(probeWriteRetried); failed != 0 {
				c.e.Sleep(c.pause(&a))
			}
			failed = chunk.Version
		case reply.Full:
			delete(f.leases, index)
			index++
		default:
			off := index*f.chunkSize + reply.Offset
			f.written = max(f.written, off+data.Len())
			f.length = max(f.length, f.written)
			return off, nil
		}
	}
}

// lease returns the replicas of a chunk, the primary first. It asks the master
// only if it has none cached but the lease that failed. With last set, the chunk
// may be a later one than index, and its own index is returned.
func (f *File) lease(a *attempts, index int, last bool, failed gfs.Version) (int, gfs.Chunk, error) {
	if last {
		index = max(index, f.last)
	}
	if chunk, ok := f.leases[index]; ok && chunk.Version != failed && !f.info.Closed {
		return index, chunk, nil
	}
	asked := f.c.now()
	reply, err := f.c.ask(a, gfs.Lease, &gfs.LeaseRequest{File: f.info.ID, Index: index, Last: last, Failed: failed})
	if err != nil {
		return 0, gfs.Chunk{}, err
	}
	if f.leases == nil {
		f.leases = map[int]gfs.Chunk{}
	}
	if reply.Chunk.Version > f.leases[reply.Index].Version {
		f.leases[reply.Index] = reply.Chunk
	}
	if last {
		f.last = max(f.last, reply.Index)
	}
	f.remember(reply.Index, reply.Chunk, asked)
	return reply.Index, reply.Chunk, nil
}

// Close is for a file's only writer, once its writes have returned. It fixes the
// file's length at the end of the furthest acknowledged write, so that List and Open
// report it exactly, and ends mutation. Readers need not call it, and f can still be
// read afterwards. It fails with gfs.ErrSealed or gfs.ErrClosed.
func (f *File) Close() error {
	length := f.written
	if !f.created {
		var err error
		if length, err = f.Length(); err != nil {
			return err
		}
	}
	id, a := f.c.begin(), f.c.attempts()
	defer f.c.end(id)
	if _, err := f.c.ask(&a, gfs.Close, &gfs.CloseRequest{ID: id, File: f.info.ID, Length: length}); err != nil {
		return failure("close", f.info.Path, err)
	}
	f.info.Closed, f.info.Length, f.leases = true, length, nil
	return nil
}
