package tabletserver

import (
	"time"

	"github.com/tabletop-sim/tabletop/nodes/bigtable"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/protocol"
)

// noticeTimeout bounds the one attempt to tell the master of a split.
const noticeTimeout = 5 * time.Second

func (s *server) tooLarge(t *owned) bool {
	// The root never splits, which keeps the hierarchy to three levels.
	return t.Table != protocol.RootTable && t.data.Size() >= int(s.cfg.SplitSize)
}

// splitRow chooses the row that would begin t's right half.
func splitRow(t *owned) (string, bool) {
	row, ok := t.data.SplitRow()
	if t.Table == protocol.MetadataTable {
		// A lookup wants the first row after some key. If each METADATA tablet
		// ends with a row, that row is in the same tablet as the key.
		row = bigtable.Successor(row)
	}
	return row, ok && t.canSplitAt(row)
}

func (t *owned) canSplitAt(row string) bool {
	return t.Table != protocol.RootTable && t.Range.Contains(row) && row != t.Range.Start
}

// split replaces t with two tablets, the second of which begins at row (sections
// 5.2 and 6). The caller holds t.compacting.
//
// No data moves and no request waits. The halves share t's SSTables and memtables.
// Writes go on under t's ID until the commit is known to have succeeded, which is
// safe whatever its outcome: each half's descriptor names t as its parent, and its
// recovery replays t's records before its own.
func (s *server) split(t *owned, row string) error {
	t.flushing.Lock(s.e, "the tablet's flush or move")
	defer t.flushing.Unlock()
	if t.state != serving {
		return protocol.ErrNotServing
	}
	if t.descriptor.FlushedSeq < t.inherited {
		// A descriptor names one ancestor only, so t must be done with its own.
		s.awaitApplied(t, t.inherited)
		s.flush(t)
	}

	left := s.half(t, bigtable.RowRange{Start: t.Range.Start, End: row})
	right := s.half(t, bigtable.RowRange{Start: row, End: t.Range.End})
	var err error
	left.descriptor, right.descriptor, err = s.metadata.CommitSplit(t.descriptor, left.descriptor, right.descriptor)
	s.exitIfDeposed(err)
	s.e.Probe(probeSplitCommitted)

	s.pause(t, "split")
	s.forget(t)
	t.left, t.right = left, right
	left.data, right.data = t.data.Split(row)
	s.e.Note(Split{t.Tablet, left.Tablet, right.Tablet})
	for _, half := range []*owned{left, right} {
		half.issued, half.inherited, half.pins = t.issued, t.issued, t.pins
		s.serve(half)
	}
	s.tellMaster(&protocol.TabletsChanged{
		Server: s.id, Old: []protocol.Tablet{t.Tablet}, New: []protocol.Tablet{left.Tablet, right.Tablet},
	})
	return nil
}

// half returns a new tablet for some of parent's rows, with a descriptor that has
// yet to be committed.
func (s *server) half(parent *owned, rows bigtable.RowRange) *owned {
	d := parent.descriptor
	d.Tablet.ID, d.Tablet.Range, d.Parent = protocol.NewTabletID(s.e), rows, parent.ID
	t := s.own(d)
	t.outputs.most = parent.outputs.most
	t.outputs.spare = s.listPending(t, &t.descriptor)
	return t
}

// tellMaster sends a notice in the background. If it is lost, the master learns
// from the server's next report or from METADATA.
func (s *server) tellMaster(change *protocol.TabletsChanged) {
	if !s.e.Rarely(hookLoseSplitNotice) {
		s.e.Go("split notice", func() { _, _ = s.bigtable.CallMaster(protocol.Notice, change, noticeTimeout) })
	}
}
