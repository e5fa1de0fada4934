package master

import (
	"errors"

	"github.com/tidwall/btree"

	"github.com/tabletop-sim/tabletop/nodes/gfs"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// state is the metadata that lasts (§2.6). Only apply changes it. An operation is
// checked when it is applied, so whatever the master did to prepare it, a refusal
// is as durable as a success.
type state struct {
	observer observer

	paths  btree.Map[string, *file] // a table of full paths; directories are implicit (§4.1)
	sealed btree.Set[string]
	files  map[gfs.FileID]*file
	chunks map[gfs.Handle]*chunk

	lastFile gfs.FileID
	reserved uint64 // no handle or version above this has been used
	outcomes gfs.Ledger[result]
}

// observer is told of changes to the state.
type observer interface {
	note(env.Fact)
	chunkChanged(gfs.Handle)
	repeated()
}

type file struct {
	_ struct{} `cbor:",toarray"`

	ID       gfs.FileID
	Path     string
	Replicas int
	Chunks   []gfs.Handle // zero for a gap
	Length   int          // once closed
	Closed   bool
	Sealed   bool  // closed by a seal
	Deleted  int64 // when, if it is in the Trash
}

type chunk struct {
	_ struct{} `cbor:",toarray"`

	Handle   gfs.Handle
	Version  gfs.Version
	Replicas int // how many there should be

	// Shared is set by a snapshot and never cleared. If the last file to refer to
	// the chunk changed it in place, a reader of another who had cached the handle
	// would see the wrong file's data.
	Shared bool

	references, live int // files that refer to it, and those not in the Trash
}

func newState(o observer) *state {
	return &state{
		observer: o,
		files:    map[gfs.FileID]*file{},
		chunks:   map[gfs.Handle]*chunk{},
		outcomes: gfs.Ledger[result]{},
	}
}

// apply carries out an operation, unless it has done so for the same request before.
func (s *state) apply(op operation) result {
	if op.request == (gfs.RequestID{}) {
		return outcome(s.execute(op))
	}
	r, found, err := s.outcomes.Find(op.request)
	if err != nil {
		return outcome(0, err)
	}
	if found {
		s.observer.repeated()
		return r
	}
	r = outcome(s.execute(op))
	s.outcomes.Record(op.request, r)
	return r
}

func outcome(number uint64, err error) result {
	code, _ := errors.AsType[env.Error](err)
	return result{Number: number, Err: code}
}

func (s *state) execute(op operation) (uint64, error) {
	switch op.kind {
	case opCreate:
		return s.create(op.path, op.number)
	case opClose:
		return 0, s.close(op.file, op.number)
	case opDelete:
		return 0, s.delete(op.path, op.time)
	case opRename:
		return 0, s.rename(op.path, op.to)
	case opSnapshot:
		return 0, s.snapshot(op.path, op.to)
	case opSeal:
		s.seal(op.path)
	case opFreeze:
		s.freeze(op.file, op.number)
	case opPurge:
		for _, f := range s.beneath(op.path) {
			s.hide(f, op.time)
		}
	case opCollect:
		for _, f := range s.expired(op.time, int64(op.number)) {
			s.collect(f)
		}
	case opReserve:
		s.reserved += uint64(op.number)
		return s.reserved, nil
	case opLease:
		return 0, s.setChunk(op.file, op.number, op.handle, op.version)
	case opSetVersion:
		return 0, s.setVersion(op.handle, op.version)
	}
	return 0, nil
}

// mutable returns a file if it may still be written.
func (s *state) mutable(id gfs.FileID) (*file, error) {
	f := s.files[id]
	switch {
	case f == nil:
		return nil, gfs.ErrNotExist
	case f.Sealed || s.inSealed(f.Path):
		return nil, gfs.ErrSealed
	case f.Closed:
		return nil, gfs.ErrClosed
	case f.hidden():
		return nil, gfs.ErrNotExist
	}
	return f, nil
}

// handle returns the chunk at an index, or zero.
func (f *file) handle(index int) gfs.Handle {
	if index >= len(f.Chunks) {
		return 0
	}
	return f.Chunks[index]
}

// setChunk commits the version of a lease. If the handle is a new one, it takes
// the place of a gap or of a shared chunk.
func (s *state) setChunk(id gfs.FileID, index int, h gfs.Handle, v gfs.Version) error {
	f, err := s.mutable(id)
	if err != nil {
		return err
	}
	if old := f.handle(index); old != h {
		f.Chunks = append(f.Chunks, make([]gfs.Handle, max(index+1-len(f.Chunks), 0))...)
		f.Chunks[index] = h
		s.chunks[h] = &chunk{Handle: h, Replicas: f.Replicas, references: 1, live: 1}
		s.observer.note(gfs.ChunkCreated{File: id, Path: f.Path, Index: index, Handle: h, CopyOf: old})
		s.refer(old, -1, -1)
	}
	return s.setVersion(h, v)
}

func (s *state) setVersion(h gfs.Handle, v gfs.Version) error {
	c := s.chunks[h]
	if c == nil {
		return gfs.ErrNotExist
	}
	env.Assert(v > c.Version, "a chunk's version only rises")
	c.Version = v
	s.observer.note(c.committed())
	s.observer.chunkChanged(h)
	return nil
}

func (c *chunk) committed() gfs.ChunkCommitted {
	return gfs.ChunkCommitted{Handle: c.Handle, Version: c.Version, Replicas: c.Replicas}
}

// refer adjusts a chunk's reference counts, and forgets it with the last reference.
func (s *state) refer(h gfs.Handle, references, live int) {
	if h == 0 {
		return
	}
	c := s.chunks[h]
	c.references, c.live = c.references+references, c.live+live
	if c.references == 0 {
		delete(s.chunks, h)
		s.observer.note(gfs.ChunkCollected{Handle: h})
		s.observer.chunkChanged(h)
	}
}
