package sim

import (
	"github.com/tabletop-sim/tabletop/sim/env"
	"github.com/tabletop-sim/tabletop/sim/spill"
)

// contents is the bytes of a file at one moment. If the kernel has a spill.Store, all
// but the last megabyte is there. A failure of the host's disk ends the run.
type contents struct {
	spilled []*spill.Segment
	rest    env.Buf
}

func (c *contents) len() int { return len(c.spilled)*spill.SegmentSize + c.rest.Len() }

func (c *contents) whole() env.Buf { return c.slice(0, c.len()) }

// slice returns the bytes in [from, to).
func (c *contents) slice(from, to int) env.Buf {
	var joined env.Builder
	for at := from; at < to; {
		part := c.part(at, to)
		if part.Len() == to-from {
			return part
		}
		joined.Append(part)
		at += part.Len()
	}
	return joined.Buf()
}

// part returns as much of [from, to) as lies together.
func (c *contents) part(from, to int) env.Buf {
	i := min(from/spill.SegmentSize, len(c.spilled))
	from, to = from-i*spill.SegmentSize, to-i*spill.SegmentSize
	if i == len(c.spilled) {
		return c.rest.Slice(from, to)
	}
	data, err := c.spilled[i].Slice(from, min(to, spill.SegmentSize))
	if err != nil {
		panic(err)
	}
	return data
}

// growing is contents that can be added to. Earlier copies of the contents stay as they were.
type growing struct {
	contents
	tail env.Builder // of rest
}

// append adds data, and moves what it can to the store, if there is one.
func (g *growing) append(data env.Buf, store *spill.Store) {
	g.tail.Append(data)
	if g.rest = g.tail.Buf(); store == nil || g.rest.Len() < spill.SegmentSize {
		return
	}
	for ; g.rest.Len() >= spill.SegmentSize; g.rest = g.rest.Slice(spill.SegmentSize, g.rest.Len()) {
		segment, err := store.Put(g.rest.Slice(0, spill.SegmentSize))
		if err != nil {
			panic(err)
		}
		g.spilled = append(g.spilled, segment)
	}
	g.tail = env.Builder{}
	g.tail.Append(g.rest)
	g.rest = g.tail.Buf()
}
