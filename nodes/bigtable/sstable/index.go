package sstable

import (
	"bytes"
	"iter"
	"slices"
	"sort"

	"github.com/tabletop-sim/tabletop/nodes/bigtable"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/codec"
)

// index locates blocks by their first rows. It stays in memory, so that a lookup
// costs a single disk seek.
type index struct {
	abbreviations []uint64 // of each block's first row
	ends          []blockEnd
	firstRows     []byte // run together
	lastRow       []byte
}

// blockEnd says where a block ends in the file, and its first row in firstRows.
type blockEnd struct {
	offset, key int
}

func (x *index) blocks() int { return len(x.ends) }

func (x *index) start(i int) blockEnd {
	if i == 0 {
		return blockEnd{}
	}
	return x.ends[i-1]
}

// offset returns where block i begins or, one past the last, where that ends.
func (x *index) offset(i int) int { return x.start(i).offset }

func (x *index) firstRow(i int) []byte { return x.firstRows[x.start(i).key:x.ends[i].key] }

func (x *index) add(firstRow []byte, size int) {
	x.abbreviations = append(x.abbreviations, codec.Abbreviate(firstRow))
	x.firstRows = append(x.firstRows, firstRow...)
	x.ends = append(x.ends, blockEnd{x.offset(x.blocks()) + size, len(x.firstRows)})
}

// before counts the blocks that begin before row, and reports whether the next
// one begins with it.
func (x *index) before(row []byte) (n int, exact bool) {
	abbreviation := codec.Abbreviate(row)
	n, tied := slices.BinarySearch(x.abbreviations, abbreviation)
	if !tied {
		return n, false
	}
	more, exact := sort.Find(x.blocks()-n, func(i int) int {
		if x.abbreviations[n+i] != abbreviation {
			return -1
		}
		return bytes.Compare(row, x.firstRow(n+i))
	})
	return n + more, exact
}

// find returns the block that would hold row, or -1 if row lies outside them all.
func (x *index) find(row []byte) int {
	if bytes.Compare(row, x.lastRow) > 0 {
		return -1
	}
	n, exact := x.before(row)
	if exact {
		return n
	}
	return n - 1
}

// beginningIn returns the blocks [from, to) whose first rows are in a range.
func (x *index) beginningIn(rows bigtable.RowRange) (from, to int) {
	from, _ = x.before([]byte(rows.Start))
	if to = x.blocks(); rows.End != "" {
		to, _ = x.before([]byte(rows.End))
	}
	return from, max(from, to)
}

// SizeOf estimates the stored bytes of the rows in a range. The estimates for
// ranges that tile the table add up to the whole.
func (t *Table) SizeOf(rows bigtable.RowRange) int {
	from, to := t.index.beginningIn(rows)
	return t.index.offset(to) - t.index.offset(from)
}

// Landmarks iterates over some rows in a range that are known without reading a
// block, each with the stored bytes from it to the next.
func (t *Table) Landmarks(rows bigtable.RowRange) iter.Seq2[[]byte, int] {
	return func(yield func([]byte, int) bool) {
		x := &t.index
		for i, to := x.beginningIn(rows); i < to; i++ {
			if !yield(x.firstRow(i), x.offset(i+1)-x.offset(i)) {
				return
			}
		}
		if x.blocks() > 0 && rows.Contains(string(x.lastRow)) {
			yield(x.lastRow, 0)
		}
	}
}

func (x *index) encode(w *codec.Encoder) {
	w.Size(x.blocks())
	for i := range x.blocks() {
		w.Bytes(x.firstRow(i))
		w.Size(x.offset(i+1) - x.offset(i))
	}
	w.Bytes(x.lastRow)
}

// decode reads the index of blocks that take size bytes in all.
func (x *index) decode(r *codec.Decoder, size int) {
	for n := r.Size(); n > 0 && r.More() && x.offset(x.blocks()) <= size; n-- {
		x.add(r.Bytes(), r.Size())
	}
	x.lastRow = r.Bytes()
	if x.offset(x.blocks()) != size {
		r.Fail()
	}
}
