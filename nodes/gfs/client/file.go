package client

import (
	"cmp"
	"math"
	"slices"

	"github.com/tabletop-sim/tabletop/nodes/gfs"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// File is an open file. It follows the file through renames.
type File struct {
	c         *Client
	info      gfs.FileInfo
	chunkSize int
	count     int // of chunks, at least
	length    int // at least

	places    []*place // by chunk index; nil where unknown
	validFrom tick     // places learnt before this are not to be used

	created bool // by this File, so that nobody wrote before it
	written int  // the end of the furthest write acknowledged
	leases  map[int]gfs.Chunk
	last    int // the chunk to append to
}

// place is the cached location of a chunk (§2.4). Replicas that are current by its
// version hold every write acknowledged before the master was asked.
type place struct {
	gfs.Chunk
	ordered bool // the replicas are in the order to try them
	asked   tick // or the end of time, if the file was closed by then
}

func (c *Client) newFile(reply *gfs.FileReply, asked tick) *File {
	f := &File{c: c, chunkSize: reply.ChunkSize}
	f.absorb(reply, asked)
	return f
}

// lookup asks the master where the chunks are, from index first on.
func (f *File) lookup(a *attempts, first int) (*gfs.FileReply, error) {
	asked := f.c.now()
	reply, err := f.c.ask(a, gfs.Lookup, &gfs.LookupRequest{File: f.info.ID, First: first, Stale: f.c.stale})
	if err == nil {
		f.absorb(reply, asked)
	}
	return reply, err
}

func (f *File) absorb(reply *gfs.FileReply, asked tick) {
	if !f.info.Closed {
		if f.info = reply.Info; f.info.Closed {
			// Length will not ask again, and what is cached may be from before the last writes.
			f.validFrom = f.c.now()
		}
	}
	if reply.Info.Closed {
		asked = math.MaxUint64
	}
	f.count, f.length = max(f.count, reply.Count), max(f.length, reply.Info.Length)
	for i, chunk := range reply.Chunks {
		f.remember(reply.First+i, chunk, asked)
	}
}

// remember caches a chunk's location, unless a later one is cached.
func (f *File) remember(index int, chunk gfs.Chunk, asked tick) {
	if old := f.place(index); old != nil {
		asked = max(asked, old.asked)
		// Handles first: the copy that replaces a shared chunk may have the lower version.
		if cmp.Or(cmp.Compare(old.Handle, chunk.Handle), cmp.Compare(old.Version, chunk.Version)) > 0 {
			old.asked = asked
			return
		}
	}
	f.places = append(f.places, make([]*place, max(index+1-len(f.places), 0))...)
	f.places[index] = &place{Chunk: chunk, asked: asked}
}

// place returns the cached location of a chunk, or nil.
func (f *File) place(index int) *place {
	if index >= len(f.places) {
		return nil
	}
	return f.places[index]
}

// nearestFirst orders replicas for reading, at random among equally near ones.
func (c *Client) nearestFirst(replicas []env.Addr) []env.Addr {
	replicas = slices.Clone(replicas)
	c.e.Rand().Shuffle(len(replicas), func(i, j int) { replicas[i], replicas[j] = replicas[j], replicas[i] })
	if !c.e.Rarely(hookFarReplica) {
		slices.SortStableFunc(replicas, func(a, b env.Addr) int { return c.distance(c.place, a) - c.distance(c.place, b) })
	}
	return replicas
}

// distance is 0 on the same machine, 1 in the same rack, and 2 beyond.
func (c *Client) distance(from env.Place, to env.Addr) int {
	switch place := c.e.Locate(to); {
	case place == from:
		return 0
	case place.Rack == from.Rack:
		return 1
	}
	return 2
}

// Info describes the file as the master last did. It does not block. Its Length
// is exact for a file that was closed or sealed when it was opened.
func (f *File) Info() gfs.FileInfo { return f.info }

// ChunkSize returns the size of the cluster's chunks.
func (f *File) ChunkSize() int { return f.chunkSize }

// MaxRecord returns the most that one Append may add: a quarter of a chunk.
func (f *File) MaxRecord() int { return f.chunkSize / 4 }

// Length returns a length that covers every write acknowledged before the call,
// and later reads see those writes. For a closed file it is exact, and does not block.
func (f *File) Length() (int, error) {
	if f.info.Closed {
		return f.info.Length, nil
	}
	began, a := f.c.now(), f.c.attempts()
	f.validFrom = began
	reply, err := f.lookup(&a, math.MaxInt)
	if err == nil && !f.info.Closed && reply.Count > 0 {
		// Only the last chunk's replicas know its length. Any read tells it.
		var done env.Future[env.Buf]
		f.newRead((reply.Count-1)*f.chunkSize, 0, began, a, done.Resolve).step()
		_, err = done.Wait(f.c.e, "the length of a GFS file")
	}
	switch {
	case err != nil:
		return 0, failure("measure", f.info.Path, err)
	case f.info.Closed:
		return f.info.Length, nil
	}
	return f.length, nil
}

// Locations returns the chunkservers that hold each chunk, as a hint for placing
// work near its data. Chunk i begins at offset i*ChunkSize.
func (f *File) Locations() ([][]env.Addr, error) {
	var all [][]env.Addr
	for a := f.c.attempts(); ; {
		reply, err := f.lookup(&a, len(all))
		if err != nil {
			return nil, failure("locate", f.info.Path, err)
		}
		if len(all) >= reply.Count {
			return all, nil
		}
		for _, chunk := range reply.Chunks {
			all = append(all, slices.Clone(chunk.Replicas))
		}
		if len(all) == reply.Count {
			return all, nil
		}
	}
}
