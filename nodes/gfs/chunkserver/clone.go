package chunkserver

import (
	"errors"
	"strconv"
	"time"

	"github.com/tabletop-sim/tabletop/nodes/gfs"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// blocksPerStep is how many checksum blocks are copied or scrubbed at a time.
const blocksPerStep = 16

// clone copies a chunk from other chunkservers, no faster than the master allows (§4.3).
func (s *server) clone(req *gfs.CloneRequest) (*gfs.ReplicaReply, error) {
	if req.Incarnation != s.incarnation {
		return nil, gfs.ErrRestarted
	}
	began := s.e.Now()
	fact := gfs.ReplicaStored{Handle: req.Handle, Version: req.Version, Created: true, Sources: req.Sources, Length: req.Length}
	r, err := s.build(fact, func(from, to int) (env.Buf, error) {
		data, err := s.fetch(req, from, to)
		if err == nil && req.Rate > 0 {
			due := began.Add(time.Duration(to) * time.Second / time.Duration(req.Rate))
			s.e.Sleep(max(due.Sub(s.e.Now()), 0))
		}
		return data, err
	})
	if err != nil {
		return nil, err
	}
	return s.describe(r), nil
}

// fetch reads a range from the first source that can supply it. Replicas that are
// all damaged, but in different blocks, still yield a whole one.
func (s *server) fetch(req *gfs.CloneRequest, from, to int) (env.Buf, error) {
	read := &gfs.ReadRequest{Handle: req.Handle, Version: req.Version, Offset: from, Length: to - from}
	corrupt := 0
	for _, source := range req.Sources {
		reply, err := gfs.Read.Call(s.e, source, read, gfs.Timeout(s.cfg.Timeout, read.Length))
		if err == nil && reply.Data.Len() == read.Length {
			return reply.Data, nil
		}
		if errors.Is(err, gfs.ErrCorrupt) {
			corrupt++
		}
	}
	if corrupt < 2 || read.Length <= int(s.cfg.ChecksumBlock) {
		return env.Buf{}, gfs.ErrNoReplica
	}
	middle := from + read.Length/2
	left, err := s.fetch(req, from, middle)
	if err != nil {
		return env.Buf{}, err
	}
	right, err := s.fetch(req, middle, to)
	return env.Concat(left, right), err
}

// build makes the replica that fact describes, from the bytes that read supplies.
// It appears only when it is complete and synced, in place of any stale or
// damaged replica of the chunk.
func (s *server) build(fact gfs.ReplicaStored, read func(from, to int) (env.Buf, error)) (*replica, error) {
	s.drafts++
	draft := draftPrefix + strconv.Itoa(s.drafts)
	file, err := s.e.Disk().Create(draft)
	if err != nil {
		return nil, err
	}
	r := &replica{Handle: fact.Handle, name: draft, file: file}
	if fact.Length > 0 {
		err = s.fill(r, fact.Length, read)
	}
	if err == nil {
		err = s.install(r, fact.Version)
	}
	if err != nil {
		s.e.Disk().Remove(draft)
		return nil, err
	}
	s.e.Note(fact)
	return r, nil
}

func (s *server) fill(r *replica, length int, read func(from, to int) (env.Buf, error)) error {
	block := int(s.cfg.ChecksumBlock)
	for from := 0; from < length; from = r.index.length {
		data, err := read(from, min(from+blocksPerStep*block, length))
		if err != nil {
			return err
		}
		s.e.Charge(env.Checksum, data.Len())
		record, header := newRecord(r.index.size, from, data, block)
		if err := r.file.Append(env.Concat(env.Bytes(header), data)); err != nil {
			return err
		}
		r.index.add(record)
	}
	if err := r.file.Sync(); err != nil {
		return err
	}
	s.e.Probe(probeCloneCopied)
	return nil
}

func (s *server) install(r *replica, v gfs.Version) error {
	if old := s.replicas[r.Handle]; old != nil {
		if old.Version > v || old.Version == v && !old.Damaged {
			return gfs.ErrVersion
		}
		s.drop(old)
	}
	if err := s.rename(r, v, r.index.size); err != nil {
		return err
	}
	s.replicas[r.Handle] = r
	s.changed(r.Handle)
	return nil
}
