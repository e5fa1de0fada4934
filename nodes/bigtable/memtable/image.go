package memtable

import (
	"bytes"
	"slices"

	"github.com/tabletop-sim/tabletop/nodes/bigtable/codec"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/entry"
)

// A page is images end to end. Each is a row's key and layer, encoded, and never changes.
type page struct {
	codec.Encoder
	// beneath is the older part of a large row, whose newer part is this page's only
	// image. It has a nil page if there is none.
	beneath image
}

func newPage(data []byte) *page { return &page{Data: data} }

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

func (m image) decode(dst []entry.Entry, wanted *entry.Selection) []entry.Entry {
	r := codec.NewDecoder(m.page.Data[m.end:])
	return wanted.Decode(dst, &r, 0)
}

func (m image) entries() int {
	r := codec.NewDecoder(m.page.Data[m.end:])
	n, _ := entry.Skip(&r)
	return n
}

func compare(a, b image) int { return bytes.Compare(a.key(), b.key()) }

func less(a, b image) bool { return compare(a, b) < 0 }

// read returns the one layer that an image and those beneath it make, in the storage of dst.
func (s *scratch) read(dst []entry.Entry, top image, wanted *entry.Selection) []entry.Entry {
	dst = top.decode(dst, wanted)
	for older := top.page.beneath; older.page != nil; older = older.page.beneath {
		s.layer = older.decode(s.layer, wanted)
		s.spare = entry.Overlay(s.spare[:0], dst, s.layer)
		dst = append(dst[:0], s.spare...)
	}
	return dst
}

// Trimmer removes from a layer, in place, cells that no read can return. It keeps
// the image of a row that is written again and again from growing.
type Trimmer interface {
	Trim(layer []entry.Entry) []entry.Entry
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

// An image of up to so many entries is copied by every update to its row.
const smallImage = 32

// overlay returns a new image of a row: update on top of old. It leaves beneath it any
// image of more than twice its size. A row of n entries is thus at most log n images,
// and each entry is copied about as many times.
func (m *Memtable) overlay(update, old image, trimmer Trimmer) image {
	var all entry.Selection
	m.top = m.read(m.top, update, &all)
	for ; old.page != nil && old.entries() <= max(smallImage, 2*len(m.top)); old = old.page.beneath {
		m.layer = old.decode(m.layer, &all)
		m.top, m.spare = entry.Overlay(m.spare[:0], m.top, m.layer), m.top
	}
	m.page.Reset()
	overlaid := addImage(&m.page, update.key())
	entry.Encode(&m.page.Encoder, trimmer.Trim(m.top), 0)
	overlaid.page = newPage(bytes.Clone(m.page.Data))
	overlaid.page.beneath = old
	return overlaid
}
