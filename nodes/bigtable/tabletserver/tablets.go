package tabletserver

import (
	"slices"
	"sort"

	"github.com/tabletop-sim/tabletop/nodes/bigtable/metadata"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/protocol"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/tablet"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// owned is a tablet that this server has claimed.
type owned struct {
	protocol.Tablet
	level *level
	data  *tablet.Tablet
	state tabletState

	descriptor metadata.Descriptor // as last written
	replay     protocol.ServerID   // whose log it must recover from, while it is being loaded
	outputs    outputNames

	issued     uint64 // the last sequence number given to a write
	operations uint64 // rows read and written
	memory     int    // its share of level.memory
	pins       logPins

	// A tablet that has split keeps its halves, for writes that were under way.
	// Each half knows the last sequence number that the parent issued.
	left, right *owned
	inherited   uint64

	// Take these in the order listed. One flush and one other compaction may
	// run side by side; a split or a merge excludes both.
	compacting, flushing, updating env.Mutex

	flushStarted, tidyStarted bool    // whether there is a background task for it
	erased                    erasure // by its last major compaction
}

type tabletState uint8

const (
	paused  tabletState = iota // being loaded, unloaded or merged
	serving                    // answering requests
	gone                       // unloaded, split or merged
)

// own returns a paused tablet for a descriptor that names this server.
func (s *server) own(d metadata.Descriptor) *owned {
	return &owned{Tablet: d.Tablet, level: s.levelOf(d.Tablet.Table), descriptor: d}
}

// serve starts to answer for t's rows.
func (s *server) serve(t *owned) {
	t.data.SetSchema(s.schemas[t.Table])
	t.state = serving
	s.tablets.add(t)
	s.e.Note(Serving{t.Tablet, t.descriptor.Epoch})
	s.noteContents(t, Opened)
	s.countMemory(t)
	s.startTidying(t)
}

// pause stops answering for t's rows, in order to split, merge or unload it.
func (s *server) pause(t *owned, to string) {
	t.state = paused
	s.e.Note(Stopped{t.Tablet, to})
}

// forget drops a paused tablet that the server no longer owns.
func (s *server) forget(t *owned) {
	t.state = gone
	s.tablets.remove(t)
	t.level.memory -= t.memory
}

// servingRow returns the tablet that answers for row.
func (s *server) servingRow(table protocol.TableID, row string) (*owned, error) {
	s.e.Charge(env.Lookup, 1)
	t := s.tablets.holding(table, row)
	if t == nil || t.state != serving || s.lock.handle == nil {
		return nil, protocol.ErrNotServing
	}
	return t, nil
}

// tabletIndex holds tablets that do not overlap, in order of table and row.
type tabletIndex []*owned

// search returns the place of the first tablet that ends after row.
func (x tabletIndex) search(table protocol.TableID, row string) int {
	return sort.Search(len(x), func(i int) bool {
		t := x[i]
		return t.Table > table || t.Table == table && t.Range.EndsAfter(row)
	})
}

// holding returns the tablet whose range holds row, or nil.
func (x tabletIndex) holding(table protocol.TableID, row string) *owned {
	if i := x.search(table, row); i < len(x) && x[i].Table == table && x[i].Range.Start <= row {
		return x[i]
	}
	return nil
}

// overlapping returns the first tablet that shares a row with t, or nil.
func (x tabletIndex) overlapping(t protocol.Tablet) *owned {
	i := x.search(t.Table, t.Range.Start)
	if i < len(x) && x[i].Table == t.Table && !x[i].Range.Intersect(t.Range).Empty() {
		return x[i]
	}
	return nil
}

// find returns t if it is there, or nil.
func (x tabletIndex) find(t protocol.Tablet) *owned {
	if found := x.overlapping(t); found != nil && found.ID == t.ID {
		return found
	}
	return nil
}

func (x *tabletIndex) add(t *owned) {
	if x.find(t.Tablet) != t {
		env.Assert(x.overlapping(t.Tablet) == nil, "a server's tablets do not overlap")
		*x = slices.Insert(*x, x.search(t.Table, t.Range.Start), t)
	}
}

func (x *tabletIndex) remove(t *owned) {
	*x = slices.DeleteFunc(*x, func(other *owned) bool { return other == t })
}
