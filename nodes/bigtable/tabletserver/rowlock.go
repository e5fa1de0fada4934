package tabletserver

import (
	"github.com/tabletop-sim/tabletop/nodes/bigtable"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/protocol"
)

// A rowLock makes a read-modify-write atomic (section 3, single-row transactions).
// It exists only while it is held. Plain writes never take a free one, since the
// log puts them in order, but they queue behind one that is held.
//
// Locks belong to the server and not to a tablet, so they outlast a split.
type rowLock struct {
	queue []write // the holder, and then those that wait
}

type rowName struct {
	table protocol.TableID
	key   string
}

func (w *write) row() rowName { return rowName{w.Table, w.Mutation.Row} }

// awaitRowLock queues w for its row's lock. It does not block.
func (s *server) awaitRowLock(w write) {
	row := w.row()
	switch lock := s.rowLocks[row]; {
	case lock != nil && len(lock.queue) < s.cfg.MaxQueue:
		lock.queue = append(lock.queue, w)
		s.e.Probe(probeRowLockWait)
	case lock == nil && s.levelOf(row.table).handlers.submit(func() { s.serveRowLock(row) }):
		s.rowLocks[row] = &rowLock{[]write{w}}
	default:
		s.turnAway(&w, protocol.ErrBusy)
	}
}

// serveRowLock gives the lock on a row to each write in turn, until none waits.
func (s *server) serveRowLock(row rowName) {
	for lock := s.rowLocks[row]; len(lock.queue) > 0; lock.queue = lock.queue[1:] {
		w := lock.queue[0]
		s.e.SetCause(w.cause)
		if err := s.readModifyWrite(&w); err != nil {
			s.turnAway(&w, err)
		}
	}
	delete(s.rowLocks, row)
}

// readModifyWrite submits w, which holds its row's lock, with the row as every
// earlier write leaves it. Unless it returns an error, w will be answered.
func (s *server) readModifyWrite(w *write) error {
	// Writes that came before the lock may still be waiting for the log, and
	// the memtable does not show them yet. One may be a copy of this request.
	m := &w.Mutation
	for s.inLog[nameOf(w.ID)] || m.Reads() && s.log.hasWriteTo(w.row()) && !s.e.Bug(bugRowReadTooEarly) {
		s.log.awaitBatch()
	}
	t, err := s.servingRow(w.Table, m.Row)
	if err != nil || s.answerRepeat(t, w) {
		return err
	}
	var row bigtable.Row
	if m.Reads() && t.data.Schema().CheckMutation(w.User, m) == nil {
		if row, err = t.data.Fetch(m); err != nil {
			return err
		}
	}
	// The read may have blocked. A split since then is harmless, but if the
	// tablet has been away, another server may have changed the row.
	if t = t.heirTo(m.Row); t.state != serving {
		return protocol.ErrNotServing
	}
	s.submit(t, w, row)
	return nil
}

// heirTo returns t or, if t has split, the part of it that holds row.
func (t *owned) heirTo(row string) *owned {
	switch {
	case t.left == nil:
		return t
	case t.left.Range.Contains(row):
		return t.left.heirTo(row)
	}
	return t.right.heirTo(row)
}
