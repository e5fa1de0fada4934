package sstable

import (
	"github.com/tabletop-sim/tabletop/sim/env"
)

// scanCache is the higher level. It holds the rows that lookups in SSTables have
// returned, and their absences, for those who read the same data again. Each row
// has one slot that it may take, which makes a miss, the usual case, cheap.
type scanCache struct {
	capacity, used int
	slots          []cachedRow
	hand           int // goes round the slots, emptying them when there are too many bytes
}

type cachedRow struct {
	table *Table
	row   string
	hash  uint32
	size  int
	storedRow
}

const (
	bytesPerSlot = 512
	rowOverhead  = 128 // the bookkeeping that each row is charged for
)

// slot returns the place for a table's row, and the row's hash.
func (c *scanCache) slot(t *Table, row []byte) (*cachedRow, uint32) {
	if c.slots == nil {
		c.slots = make([]cachedRow, c.capacity/bytesPerSlot+1)
	}
	hash := env.CRC(uint32(t.size), row) // the size mostly sends two tables' copies apart
	return &c.slots[hash%uint32(len(c.slots))], hash
}

func (c *scanCache) get(t *Table, row []byte) (storedRow, bool) {
	if t.inMemory {
		return storedRow{}, false
	}
	slot, hash := c.slot(t, row)
	return slot.storedRow, slot.hash == hash && slot.table == t && slot.row == string(row)
}

func (c *scanCache) add(t *Table, row []byte, found storedRow) {
	size := len(row) + rowOverhead + found.size()
	if t.inMemory || size > c.capacity {
		return
	}
	slot, hash := c.slot(t, row)
	for c.evict(slot); c.used+size > c.capacity; c.hand = (c.hand + 1) % len(c.slots) {
		c.evict(&c.slots[c.hand])
	}
	*slot = cachedRow{t, string(row), hash, size, found}
	c.used += size
}

func (c *scanCache) evict(slot *cachedRow) {
	c.used -= slot.size
	*slot = cachedRow{}
}
