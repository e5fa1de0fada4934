package trace

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/tabletop-sim/tabletop/nodes/gfs"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// gfsState follows each chunk: what the master says of it, and which disks hold it.
type gfsState struct {
	table  *table[gfs.Handle]
	chunks map[gfs.Handle]*chunk
	stored map[env.Addr]map[gfs.Handle]bool
	files  map[gfs.FileID][]gfs.Handle
}

type chunk struct {
	path     string
	index    int
	deleted  bool
	version  gfs.Version
	primary  env.Addr
	replicas map[env.Addr]replica
}

type replica struct {
	version gfs.Version
	damaged bool
}

func newGFSState(m *memory) *gfsState {
	return &gfsState{
		table:  newTable[gfs.Handle](m, "GFS chunks", "file", "chunk", "version", "last primary", "replicas on disk"),
		chunks: map[gfs.Handle]*chunk{}, stored: map[env.Addr]map[gfs.Handle]bool{}, files: map[gfs.FileID][]gfs.Handle{},
	}
}

func (s *gfsState) observe(node env.Addr, fact env.Fact) {
	switch f := fact.(type) {
	case gfs.ChunkCreated:
		s.files[f.File] = append(s.files[f.File], f.Handle)
		s.change(f.Handle, func(c *chunk) { c.path, c.index = f.Path, f.Index })
	case gfs.ChunkCommitted:
		s.change(f.Handle, func(c *chunk) { c.version = max(c.version, f.Version) })
	case gfs.LeaseGranted:
		s.change(f.Handle, func(c *chunk) {
			if f.Version >= c.version { // else it is a deposed master's, told late
				c.version, c.primary = f.Version, f.Primary
			}
		})
	case gfs.ChunkCollected:
		s.change(f.Handle, func(c *chunk) { c.path = "" })
	case gfs.FileRenamed:
		s.changeFile(f.File, func(c *chunk) { c.path, c.deleted = f.To, false })
	case gfs.FileDeleted:
		s.changeFile(f.File, func(c *chunk) { c.deleted = true })
	case gfs.FileCollected:
		delete(s.files, f.File)
	case gfs.ChunkserverStarted:
		for handle := range env.Sorted(s.stored[node]) {
			s.drop(node, handle)
		}
		for _, r := range f.Replicas {
			s.store(node, r.Handle, r.Version)
		}
	case gfs.ReplicaStored:
		s.store(node, f.Handle, f.Version)
	case gfs.ReplicaDamaged:
		s.change(f.Handle, func(c *chunk) { c.replicas[node] = replica{c.replicas[node].version, true} })
	case gfs.ReplicaDropped:
		s.drop(node, f.Handle)
	}
}

func (s *gfsState) store(node env.Addr, handle gfs.Handle, version gfs.Version) {
	if s.stored[node] == nil {
		s.stored[node] = map[gfs.Handle]bool{}
	}
	s.stored[node][handle] = true
	s.change(handle, func(c *chunk) { c.replicas[node] = replica{version: version} })
}

func (s *gfsState) drop(node env.Addr, handle gfs.Handle) {
	delete(s.stored[node], handle)
	s.change(handle, func(c *chunk) { delete(c.replicas, node) })
}

func (s *gfsState) changeFile(file gfs.FileID, f func(*chunk)) {
	for _, handle := range s.files[file] {
		s.change(handle, f)
	}
}

func (s *gfsState) change(handle gfs.Handle, f func(*chunk)) {
	c := s.chunks[handle]
	if c == nil {
		c = &chunk{replicas: map[env.Addr]replica{}}
		s.chunks[handle] = c
	}
	f(c)
	if c.path == "" && len(c.replicas) == 0 {
		delete(s.chunks, handle)
		s.table.remove(handle)
		return
	}
	s.table.set(handle, c.file(), decimal(handle), decimal(c.version), string(c.primary), c.holders())
}

func (c *chunk) file() string {
	name := c.path
	switch {
	case name == "":
		return "(none)"
	case c.index > 0:
		name += " [" + strconv.Itoa(c.index) + "]"
	}
	if c.deleted {
		name += " (deleted)"
	}
	return name
}

func (c *chunk) holders() string {
	var names []string
	for node, r := range env.Sorted(c.replicas) {
		name := string(node)
		switch {
		case r.damaged:
			name += " (damaged)"
		case r.version < c.version:
			name += fmt.Sprintf(" (stale: version %d)", r.version)
		}
		names = append(names, name)
	}
	return strings.Join(names, ", ")
}

func decimal[N ~uint32 | ~uint64 | ~int64 | ~int](n N) string { return fmt.Sprintf("%d", n) }
