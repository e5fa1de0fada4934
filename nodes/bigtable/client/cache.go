package client

import (
	"math"
	"slices"
	"sort"

	"github.com/tabletop-sim/tabletop/nodes/bigtable/codec"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/protocol"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// cache holds the known locations of one table's tablets, in order and without
// overlap. Any of them may be wrong: the tablet server checks.
type cache struct {
	entries []entry

	// ends[i] abbreviates the end row of entries[i]. A search mostly stays in
	// this dense array, and seldom follows a pointer to a key.
	ends []uint64
}

type entry struct {
	protocol.Location
	start   uint64 // abbreviated
	fetched env.Time
	stale   bool // a request that was sent there has failed
}

// find returns the entry whose range holds row, or nil. It is valid until the
// next insert.
func (c *cache) find(row string) *entry {
	if i := c.search(row); i < len(c.entries) {
		if found := &c.entries[i]; found.start < abbreviate(row) || found.Range.Start <= row {
			return found
		}
	}
	return nil
}

// search returns the index of the first entry that ends after row.
func (c *cache) search(row string) int {
	first, tied := slices.BinarySearch(c.ends, abbreviate(row))
	if !tied {
		return first
	}
	return first + sort.Search(len(c.ends)-first, func(i int) bool { return c.entries[first+i].Range.EndsAfter(row) })
}

// insert adds locations, which are in order and do not overlap, in place of the
// entries that overlap the span from the first to the last.
func (c *cache) insert(locations []protocol.Location, now env.Time) {
	entries, ends := make([]entry, len(locations)), make([]uint64, len(locations))
	for i, l := range locations {
		entries[i], ends[i] = entry{Location: l, start: abbreviate(l.Range.Start), fetched: now}, math.MaxUint64
		if l.Range.End != "" {
			ends[i] = abbreviate(l.Range.End)
		}
	}
	end := locations[len(locations)-1].Range.End
	from := c.search(locations[0].Range.Start)
	to := from
	for to < len(c.entries) && (end == "" || c.entries[to].Range.Start < end) {
		to++
	}
	c.entries = slices.Replace(c.entries, from, to, entries...)
	c.ends = slices.Replace(c.ends, from, to, ends...)
}

func abbreviate(key string) uint64 { return codec.Abbreviate([]byte(key)) }
