package sstable

import (
	"github.com/tabletop-sim/tabletop/nodes/bigtable"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/entry"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// Scan returns a cursor over the rows in a range that reads through the block
// cache. Its reads grow with the distance that it has come, up to readAhead, so
// that a short scan wastes little and a long one seldom seeks.
func (t *Table) Scan(rows bigtable.RowRange, wanted *entry.Selection, readAhead env.Size) entry.Cursor {
	// Blocks that are read ahead must still be cached when their turn comes.
	return t.newCursor(rows, wanted, min(int(readAhead), t.caches.blocks.capacity/8), false)
}

// Stream returns a cursor for a compaction. It reads readAhead bytes at a time,
// and leaves the caches to data that will be wanted again.
func (t *Table) Stream(rows bigtable.RowRange, readAhead env.Size) entry.Cursor {
	return t.newCursor(rows, new(entry.Selection), int(readAhead), true)
}

type cursor struct {
	table     *Table
	rows      bigtable.RowRange
	wanted    *entry.Selection
	blocks    span // that may hold those rows
	next      int  // the block after the one being read
	readAhead int
	streaming bool
	ahead     []block // of a stream: from next on
	reader    blockReader
}

func (t *Table) newCursor(rows bigtable.RowRange, wanted *entry.Selection, readAhead int, streaming bool) *cursor {
	t.e.Charge(env.Lookup, 1)
	from, to := t.index.beginningIn(rows)
	if i := t.index.find([]byte(rows.Start)); i >= 0 && !rows.Empty() {
		from = i
	}
	return &cursor{table: t, rows: rows, wanted: wanted, blocks: span{from, to}, next: from, readAhead: readAhead, streaming: streaming}
}

func (c *cursor) Next(dst []entry.Entry) (row []byte, layer []entry.Entry, err error) {
	r := &c.reader
	for found := r.step(); !found; {
		if r.Err() != nil || c.next >= c.blocks.to {
			return nil, dst[:0], r.Err()
		}
		b, err := c.nextBlock()
		if err != nil {
			return nil, dst[:0], err
		}
		var target []byte
		if c.next == c.blocks.from {
			target = []byte(c.rows.Start)
		}
		found = r.seek(&b, target)
		c.next++
	}
	if c.next == c.blocks.to && c.rows.End != "" && string(r.key) >= c.rows.End {
		return nil, dst[:0], nil
	}
	layer = c.wanted.Decode(dst, &r.Decoder, r.base)
	return r.key, layer, r.Err()
}

func (c *cursor) nextBlock() (b block, err error) {
	t := c.table
	if !c.streaming || t.resident != nil && len(c.ahead) == 0 {
		come := t.index.offset(c.next) - t.index.offset(c.blocks.from)
		return t.block(c.next, c.reach(min(2*come, c.readAhead)))
	}
	if len(c.ahead) == 0 {
		if c.ahead, err = t.fetch(nil, span{c.next, c.reach(c.readAhead)}); err != nil {
			return block{}, err
		}
	}
	b, c.ahead = c.ahead[0], c.ahead[1:]
	return b, nil
}

// reach returns where a read of up to size bytes, and at least one block, ends.
func (c *cursor) reach(size int) int {
	x, to := &c.table.index, c.next+1
	for to < c.blocks.to && x.offset(to+1)-x.offset(c.next) <= size {
		to++
	}
	return to
}
