// Package sstable is the SSTable of section 4: a persistent, ordered, immutable
// map, here from row keys to layers. It has the refinements of section 6 that
// concern one file: compression, Bloom filters, the scan cache, the block cache
// and loading into memory. Damaged bytes give ErrCorrupt, never a wrong answer.
// docs/formats/sstable.md gives the layout.
package sstable

import (
	"bytes"
	"encoding/binary"
	"fmt"

	"github.com/tabletop-sim/tabletop/nodes/bigtable"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/codec"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/entry"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// Reader is a finished file.
type Reader interface {
	// ReadAt returns exactly n bytes from offset off, or an error. It may block.
	ReadAt(off, n int) (env.Buf, error)
}

// Table is an open SSTable. Any number of tasks may read it at once.
type Table struct {
	e       env.Env
	file    Reader
	size    int
	index   index
	bloom   bloomFilter
	tallies entry.Tallies

	caches   *Caches
	cached   []*cachedBlock // by block; nil until one is cached
	inMemory bool
	resident []block // every block, once an in-memory table has been read
	fetching []span
	fetched  env.Cond
}

const (
	magic      = "SSTABLE1"
	footerSize = codec.SealSize + len(magic) + 8

	// tailGuess is how much Open reads in the hope of getting the whole trailer.
	tailGuess = 64 << 10
)

// Open reads the index of a table of the given size into memory. It blocks. It
// also returns the note that the table's writer left.
func Open(e env.Env, file Reader, size int, caches *Caches) (t *Table, note env.Blob, err error) {
	if size < footerSize {
		return nil, note, fmt.Errorf("%w: %d bytes are too few for an SSTable", bigtable.ErrCorrupt, size)
	}
	t = &Table{e: e, file: file, size: size, caches: caches}
	trailer, err := t.readTrailer()
	if err != nil {
		return nil, note, err
	}
	e.Charge(env.Parse, trailer.Len())
	payload, err := codec.Unseal(trailer)
	if err == nil {
		note, err = t.decodeTrailer(payload.Data, size-footerSize-trailer.Len())
	}
	if err != nil {
		return nil, note, fmt.Errorf("the SSTable's trailer: %w", err)
	}
	return t, note, nil
}

func (t *Table) readTrailer() (env.Buf, error) {
	tailAt, footerAt := max(t.size-tailGuess, 0), t.size-footerSize
	tail, err := t.file.ReadAt(tailAt, t.size-tailAt)
	if err != nil {
		return env.Buf{}, err
	}
	footer, err := codec.Unseal(tail.Slice(footerAt-tailAt, tail.Len()))
	offset, ours := bytes.CutPrefix(footer.Data, []byte(magic))
	if err != nil || !ours || len(offset) != 8 || binary.LittleEndian.Uint64(offset) > uint64(footerAt) {
		return env.Buf{}, fmt.Errorf("the SSTable's footer: %w", bigtable.ErrCorrupt)
	}
	trailerAt := int(binary.LittleEndian.Uint64(offset))
	if trailerAt < tailAt {
		return t.file.ReadAt(trailerAt, footerAt-trailerAt)
	}
	return tail.Slice(trailerAt-tailAt, footerAt-tailAt), nil
}

func (t *Table) encodeTrailer(w *codec.Encoder, note env.Blob) {
	t.index.encode(w)
	t.bloom.encode(w)
	w.Size(len(t.tallies))
	for _, tally := range t.tallies {
		w.Uint(uint64(tally.Family))
		w.Size(tally.Bytes)
		w.Flag(tally.DeletesVersions)
	}
	w.Value(note)
}

func (t *Table) decodeTrailer(data []byte, blocksSize int) (note env.Blob, err error) {
	r := codec.NewDecoder(data)
	t.index.decode(&r, blocksSize)
	t.bloom.decode(&r)
	for n := r.Size(); n > 0 && r.More(); n-- {
		t.tallies = append(t.tallies, entry.Tally{Family: bigtable.FamilyID(r.Uint()), Bytes: r.Size(), DeletesVersions: r.Flag()})
	}
	note = r.Value()
	return note, r.Err()
}

// Size returns the length of the file.
func (t *Table) Size() int { return t.size }

// Tallies returns what each family has in the table.
func (t *Table) Tallies() entry.Tallies { return t.tallies }

// Get returns a row's layer, if it has one, in the storage of dst. It may block,
// for one read at most. It may leave out what has no bearing on the selection.
func (t *Table) Get(dst []entry.Entry, row []byte, wanted *entry.Selection) ([]entry.Entry, error) {
	t.e.Charge(env.Lookup, 1)
	i := t.index.find(row)
	if i < 0 {
		return dst[:0], nil
	}
	if t.bloom.rulesOut(row, wanted.OnlyColumns()) {
		t.e.Probe(probeBloomSkip)
		return dst[:0], nil
	}
	found, hit := t.caches.rows.get(t, row)
	if hit {
		t.e.Probe(probeScanCacheHit)
	} else {
		b, err := t.block(i, i+1)
		if err != nil {
			return nil, err
		}
		if found, err = t.search(&b, row); err != nil {
			return nil, err
		}
	}
	dst = dst[:0]
	if found.layer != nil {
		r := codec.NewDecoder(found.layer)
		if dst = wanted.Decode(dst, &r, found.base); r.Err() != nil {
			return nil, r.Err()
		}
	}
	if !hit {
		t.caches.rows.add(t, row, found)
	}
	return dst, nil
}

// storedRow is a row as a search of a block finds it.
type storedRow struct {
	layer []byte // begins with the row's layer; nil if the row is absent
	base  bigtable.Timestamp
}

func (s storedRow) size() int {
	if s.layer == nil {
		return 0
	}
	r := codec.NewDecoder(s.layer)
	_, size := entry.Skip(&r)
	return size
}

func (t *Table) search(b *block, row []byte) (storedRow, error) {
	t.e.Charge(env.Lookup, 1)
	r := &t.caches.reader
	if r.seek(b, row) && bytes.Equal(r.key, row) {
		return storedRow{r.Rest(), r.base}, nil
	}
	return storedRow{}, r.Err()
}
