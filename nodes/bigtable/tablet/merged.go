package tablet

import (
	"bytes"
	"slices"

	"github.com/tabletop-sim/tabletop/nodes/bigtable"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/entry"
)

// merged is the merged view of some memtables and SSTables (section 5.3). They are
// all sorted, so it only has to advance them in step.
type merged struct {
	sources []source
	row     []byte
}

type source struct {
	cursor  entry.Cursor
	row     []byte // nil before the first and after the last
	layer   []entry.Entry
	current bool // whether it is at the view's row, or has not started
}

func (m *merged) add(cursors ...entry.Cursor) {
	for _, c := range cursors {
		m.sources = slices.Grow(m.sources, 1)[:len(m.sources)+1]
		s := &m.sources[len(m.sources)-1]
		s.cursor, s.current = c, true
	}
}

// reset removes the sources, and keeps the storage of their layers for the next.
func (m *merged) reset() {
	for i := range m.sources {
		m.sources[i].cursor = nil
	}
	m.sources = m.sources[:0]
}

// next moves to the lowest row that any source has left, and reports whether there
// is one. It leaves the key in m.row, or nil, and marks as current exactly the sources
// that are at it. It may block.
func (m *merged) next() (found bool, err error) {
	m.row = nil
	lowest := 0 // the first source that is at m.row
	for i := range m.sources {
		s := &m.sources[i]
		if s.current {
			if s.row, s.layer, err = s.cursor.Next(s.layer); err != nil {
				return false, err
			}
		}
		order := -1
		if s.row == nil {
			order = 1
		} else if m.row != nil {
			order = bytes.Compare(s.row, m.row)
		}
		if s.current = order <= 0; order < 0 {
			m.row, lowest = s.row, i
		}
	}
	for i := range lowest {
		m.sources[i].current = false
	}
	return m.row != nil, nil
}

// stack replaces the contents of a stack with the layers that the sources, which
// run from newest to oldest, have for the current row.
func stack(onto *entry.Stack, sources []source) {
	onto.Reset()
	for i := range sources {
		if sources[i].current {
			onto.Underlay(sources[i].layer)
		}
	}
}

// scanMemtables returns a cursor for each memtable that is not empty, newest first.
func (t *Tablet) scanMemtables(rows bigtable.RowRange, wanted *entry.Selection) []entry.Cursor {
	var cursors []entry.Cursor
	if t.memtable.Size() > 0 {
		cursors = append(cursors, t.memtable.Scan(rows, wanted, t))
	}
	for _, m := range slices.Backward(t.frozen) {
		cursors = append(cursors, m.Scan(rows, wanted, t))
	}
	return cursors
}
