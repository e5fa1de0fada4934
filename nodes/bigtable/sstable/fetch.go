package sstable

import (
	"fmt"
	"slices"

	"github.com/tabletop-sim/tabletop/sim/env"
)

// span is the blocks [from, to).
type span struct {
	from, to int
}

// KeepInMemory says whether the table belongs to an in-memory locality group. Such
// a table is loaded whole when it is first read, and never touches GFS again.
func (t *Table) KeepInMemory(keep bool) {
	if t.inMemory = keep; !keep {
		t.resident = nil
	}
}

// Resident reports whether the table has been loaded into memory.
func (t *Table) Resident() bool { return t.resident != nil }

// block returns block i, from memory if it can. If it has to read, it also brings
// the blocks from there up to ahead into the cache.
func (t *Table) block(i, ahead int) (block, error) {
	for {
		if t.resident != nil {
			return t.resident[i], nil
		}
		if b, hit := t.caches.blocks.get(t, i); hit {
			t.e.Probe(probeBlockCacheHit)
			return b, nil
		}
		// Sequential readers miss on the same block together. One fetches it.
		if !t.isFetching(i) {
			break
		}
		t.fetched.Wait(t.e, "another reader's fetch of a block")
	}
	if t.inMemory {
		return t.load(i)
	}
	to := i + 1
	for to < ahead && !t.caches.blocks.holds(t, to) {
		to++
	}
	var one [1]block
	blocks, err := t.fetchShared(one[:0], span{i, to}, t.caches.blocks.capacity > 0)
	if err != nil {
		return block{}, err
	}
	for n, b := range blocks {
		t.caches.blocks.add(t, i+n, b)
	}
	return blocks[0], nil
}

// load brings the whole table into memory, and returns block i.
func (t *Table) load(i int) (block, error) {
	blocks, err := t.fetchShared(nil, span{0, t.index.blocks()}, true)
	if err != nil {
		return block{}, err
	}
	if t.inMemory {
		t.resident = blocks
	}
	t.e.Probe(probeLoadedIntoMemory)
	return blocks[i], nil
}

func (t *Table) isFetching(i int) bool {
	return slices.ContainsFunc(t.fetching, func(s span) bool { return s.from <= i && i < s.to })
}

// fetchShared is fetch that, if the blocks will be kept, makes others who want
// them wait.
func (t *Table) fetchShared(dst []block, s span, kept bool) ([]block, error) {
	if !kept {
		return t.fetch(dst, s)
	}
	t.fetching = append(t.fetching, s)
	dst, err := t.fetch(dst, s)
	at := slices.Index(t.fetching, s)
	t.fetching = slices.Delete(t.fetching, at, at+1)
	t.fetched.Broadcast()
	return dst, err
}

// fetch appends some blocks to dst, with one read of the file.
func (t *Table) fetch(dst []block, s span) ([]block, error) {
	start := t.index.offset(s.from)
	size := t.index.offset(s.to) - start
	stored, err := t.file.ReadAt(start, size)
	if err != nil {
		return nil, err
	}
	env.Assert(stored.Len() == size, "a read of an SSTable is whole or fails")
	for i := s.from; i < s.to; i++ {
		b, err := openBlock(t.e, stored.Slice(t.index.offset(i)-start, t.index.offset(i+1)-start))
		if err != nil {
			return nil, fmt.Errorf("the SSTable's block at %d: %w", t.index.offset(i), err)
		}
		dst = append(dst, b)
	}
	return dst, nil
}
