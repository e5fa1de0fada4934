// Package memtable is the sorted buffer that holds a tablet's recent updates
// (section 5.3).
//
// Each row is copy-on-write (section 6): an update makes a new image of the row
// and leaves the old one to whoever is reading it, so reads and writes proceed
// side by side. Updates are only queued as they arrive, and are sorted in when
// the memtable is next read. A burst of writes is thus sorted in one go, while
// the tree is in the processor's cache.
package memtable

import (
	"encoding/binary"

	"github.com/tidwall/btree"

	"github.com/tabletop-sim/tabletop/nodes/bigtable"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/codec"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/entry"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// Memtable maps row keys to layers.
type Memtable struct {
	rows    *btree.BTreeG[image]
	queue   []*page // of the images that are not yet in rows
	sorted  int     // the bytes of the first page that are
	size    int
	tallies entry.Tallies

	*scratch
}

// scratch is space for use within one call.
type scratch struct {
	page              page
	layer, top, spare []entry.Entry
	covered           []image
}

// New returns an empty memtable.
func New() *Memtable { return &Memtable{scratch: &scratch{}} }

// Successor returns an empty memtable that shares m's scratch space.
func (m *Memtable) Successor() *Memtable { return &Memtable{scratch: m.scratch} }

// Size returns the bytes added so far. Like the log that backs it, it does not
// fall when an update overwrites or deletes another.
func (m *Memtable) Size() int { return m.size }

// Tallies returns the same bytes by family.
func (m *Memtable) Tallies() entry.Tallies { return m.tallies }

// The queue's pages grow from small to large, so that a tiny memtable is cheap.
const minPage, maxPage = 512, 32 << 10

// Add puts a layer, encoded with a base of zero, on top of a row.
func (m *Memtable) Add(row string, layer []byte) {
	r := codec.NewDecoder(layer)
	m.layer = entry.Decode(m.layer, &r, 0)
	env.Assert(r.Err() == nil && !r.More(), "an update is one whole layer")
	m.size += m.tallies.Add(len(row), m.layer)

	need := binary.MaxVarintLen32 + len(row) + len(layer)
	if n := len(m.queue); n == 0 || cap(m.queue[n-1].Data)-len(m.queue[n-1].Data) < need {
		m.queue = append(m.queue, newPage(make([]byte, 0, max(need, min(minPage<<min(n, 8), maxPage)))))
	}
	last := m.queue[len(m.queue)-1]
	last.Text(row)
	last.Data = append(last.Data, layer...)
}

// At this degree a full node of the tree nearly fills its allocation. At 16 the tree is 40% larger.
const degree = 18

// sort moves the queued updates into the tree, in the order that they came.
func (m *Memtable) sort(trimmer Trimmer) {
	if m.rows == nil {
		m.rows = btree.NewBTreeGOptions(less, btree.Options{NoLocks: true, Degree: degree})
	}
	if len(m.queue) == 0 || len(m.queue) == 1 && m.sorted == len(m.queue[0].Data) {
		return
	}
	covered := m.covered[:0]
	for _, p := range m.queue {
		for r := codec.NewDecoder(p.Data[m.sorted:]); r.More(); entry.Skip(&r) {
			keySize := len(r.Bytes())
			end := len(p.Data) - len(r.Rest())
			if old, found := m.rows.Set(image{p, uint32(end - keySize), uint32(end)}); found {
				covered = append(covered, old)
			}
		}
		m.sorted = 0
	}
	m.restack(covered, trimmer)
	clear(covered)
	m.covered = covered
	last := m.queue[len(m.queue)-1] // it may have room left
	m.queue, m.sorted = append(m.queue[:0], last), len(last.Data)
}

// pivot returns an image to search with, valid until the next use of the scratch page.
func (m *Memtable) pivot(row string) image {
	m.page.Reset()
	return addImage(&m.page, []byte(row))
}

// Get returns a row's layer, if it has one, in the storage of dst. It may leave out
// what has no bearing on the selection.
func (m *Memtable) Get(dst []entry.Entry, row string, wanted *entry.Selection, trimmer Trimmer) []entry.Entry {
	if m.size == 0 {
		return dst[:0]
	}
	m.sort(trimmer)
	found, ok := m.rows.Get(m.pivot(row))
	if !ok {
		return dst[:0]
	}
	return m.read(dst, found, wanted)
}

// Scan returns a cursor over the rows in a range, as they are now. It sees none
// of the updates that are added later.
func (m *Memtable) Scan(rows bigtable.RowRange, wanted *entry.Selection, trimmer Trimmer) entry.Cursor {
	m.sort(trimmer)
	c := &cursor{scratch: m.scratch, end: rows.End, wanted: wanted}
	c.iter.Init(m.rows.Copy(), false) // the tree's nodes are copy-on-write too
	c.valid = c.iter.Seek(m.pivot(rows.Start))
	return c
}

type cursor struct {
	iter   btree.IterG[image]
	valid  bool
	end    string
	wanted *entry.Selection
	*scratch
}

func (c *cursor) Next(dst []entry.Entry) (row []byte, layer []entry.Entry, err error) {
	if !c.valid || c.end != "" && string(c.iter.Item().key()) >= c.end {
		return nil, dst[:0], nil
	}
	row, layer = c.iter.Item().key(), c.read(dst, c.iter.Item(), c.wanted)
	c.valid = c.iter.Next()
	return row, layer, nil
}
