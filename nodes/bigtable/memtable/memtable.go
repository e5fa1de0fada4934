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
	"bytes"
	"encoding/binary"
	"slices"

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
	encoder codec.Encoder
	layer   []entry.Entry
	stack   entry.Stack
	covered []image
}

// New returns an empty memtable.
func New() *Memtable { return &Memtable{scratch: &scratch{}} }

// Successor returns an empty memtable that shares m's scratch space.
func (m *Memtable) Successor() *Memtable { return &Memtable{scratch: m.scratch} }

// A page is images end to end. Each is a row's key and layer, encoded, and never changes.
type page = codec.Encoder

// An image is known by its place in a page. That takes half the room of a slice, which
// matters when hundreds of servers hold a million rows each.
type image struct {
	page       *page
	start, end uint32 // of the key; the layer follows
}

// addImage begins an image at the end of a page. The caller adds the layer.
func addImage(p *page, row []byte) image {
	p.Bytes(row)
	return image{p, uint32(len(p.Data) - len(row)), uint32(len(p.Data))}
}

func (m image) key() []byte { return m.page.Data[m.start:m.end:m.end] }

func (m image) decode(dst []entry.Entry) []entry.Entry {
	r := codec.NewDecoder(m.page.Data[m.end:])
	return entry.Decode(dst, &r, 0)
}

func compare(a, b image) int { return bytes.Compare(a.key(), b.key()) }

func less(a, b image) bool { return compare(a, b) < 0 }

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
		m.queue = append(m.queue, newPage(max(need, min(minPage<<min(n, 8), maxPage))))
	}
	last := m.queue[len(m.queue)-1]
	last.Text(row)
	last.Data = append(last.Data, layer...)
}

func newPage(room int) *page { return &page{Blob: env.Blob{Data: make([]byte, 0, room)}} }

// Trimmer removes from a layer, in place, cells that no read can return. It keeps
// the image of a row that is written again and again from growing.
type Trimmer interface {
	Trim(layer []entry.Entry) []entry.Entry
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

// restack puts images that were displaced from the tree, in that order, back beneath
// the latest of their rows.
func (m *Memtable) restack(covered []image, trimmer Trimmer) {
	slices.SortStableFunc(covered, compare)
	for len(covered) > 0 {
		n := 1
		for n < len(covered) && !less(covered[0], covered[n]) {
			n++
		}
		latest, _ := m.rows.Get(covered[0])
		m.rows.Set(m.overlay(latest, m.squash(covered[:n], trimmer), trimmer))
		covered = covered[n:]
	}
}

// squash returns one image with the effect of several of a row, oldest first. It
// works by halves, so that n updates to a wide row do not each copy all of it.
func (m *Memtable) squash(images []image, trimmer Trimmer) image {
	if len(images) == 1 {
		return images[0]
	}
	half := len(images) / 2
	return m.overlay(m.squash(images[half:], trimmer), m.squash(images[:half], trimmer), trimmer)
}

// overlay returns a new image of a row: update on top of old.
func (m *Memtable) overlay(update, old image, trimmer Trimmer) image {
	m.stack.Reset()
	for _, layer := range [...]image{update, old} {
		m.layer = layer.decode(m.layer)
		m.stack.Underlay(m.layer)
	}
	m.encoder.Reset()
	overlaid := addImage(&m.encoder, update.key())
	entry.Encode(&m.encoder, trimmer.Trim(m.stack.Layer), 0)
	overlaid.page = &page{Blob: env.Blob{Data: bytes.Clone(m.encoder.Data)}}
	return overlaid
}

// pivot returns an image to search with, valid until the next use of the encoder.
func (m *Memtable) pivot(row string) image {
	m.encoder.Reset()
	return addImage(&m.encoder, []byte(row))
}

// Get returns a row's layer, if it has one, in the storage of dst.
func (m *Memtable) Get(dst []entry.Entry, row string, trimmer Trimmer) []entry.Entry {
	if m.size == 0 {
		return dst[:0]
	}
	m.sort(trimmer)
	found, ok := m.rows.Get(m.pivot(row))
	if !ok {
		return dst[:0]
	}
	return found.decode(dst)
}

// Scan returns a cursor over the rows in a range, as they are now. It sees none
// of the updates that are added later.
func (m *Memtable) Scan(rows bigtable.RowRange, trimmer Trimmer) entry.Cursor {
	m.sort(trimmer)
	c := &cursor{end: rows.End}
	c.iter.Init(m.rows.Copy(), false) // the tree's nodes are copy-on-write too
	c.valid = c.iter.Seek(m.pivot(rows.Start))
	return c
}

type cursor struct {
	iter  btree.IterG[image]
	valid bool
	end   string
}

func (c *cursor) Next(dst []entry.Entry) (row []byte, layer []entry.Entry, err error) {
	if !c.valid || c.end != "" && string(c.iter.Item().key()) >= c.end {
		return nil, dst[:0], nil
	}
	row, layer = c.iter.Item().key(), c.iter.Item().decode(dst)
	c.valid = c.iter.Next()
	return row, layer, nil
}
