package sstable

import (
	"bytes"
	"encoding/binary"
	"sort"

	"github.com/tabletop-sim/tabletop/nodes/bigtable"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/codec"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/compress"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/entry"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// A row's key is stored as its difference from the key before, except at every
// restartInterval-th row. A search bisects those restart points, and then has
// only a few rows to pass over.
const restartInterval = 8

// blockBuilder lays out one block: a base for its timestamps, its rows, the
// offsets of its restart points and their count.
type blockBuilder struct {
	codec.Encoder
	base     bigtable.Timestamp
	rows     int
	restarts []byte
	last     []byte // the key of the last row
}

// add appends a row and its layer, as docs/formats/sstable.md lays them out. The first
// row of a block also writes the base, which is the timestamp of its first entry.
func (b *blockBuilder) add(row []byte, layer []entry.Entry) {
	if b.rows == 0 {
		b.base = layer[0].Timestamp
		b.Int(int64(b.base))
	}
	shared := 0
	if b.rows%restartInterval == 0 {
		b.restarts = binary.LittleEndian.AppendUint32(b.restarts, uint32(len(b.Data)))
	} else {
		for shared < min(len(row), len(b.last)) && row[shared] == b.last[shared] {
			shared++
		}
	}
	b.Size(shared)
	b.Bytes(row[shared:])
	entry.Encode(&b.Encoder, layer, b.base)
	b.last = append(b.last[:shared], row[shared:]...)
	b.rows++
}

// finish returns the block as it is stored, and starts another.
func (b *blockBuilder) finish(e env.Env, format bigtable.Compression) env.Blob {
	b.Data = binary.LittleEndian.AppendUint32(append(b.Data, b.restarts...), uint32(len(b.restarts)/4))
	e.Charge(env.Copy, b.Len())
	if format != bigtable.NoCompression {
		e.Charge(env.Compress, b.Len())
	}
	stored := codec.Seal(nil, env.Blob{Data: compress.Pack(format, b.Data), Filler: b.Filler})
	e.Charge(env.Checksum, stored.Len())
	if stored.Len() < codec.SealSize+b.Len() {
		e.Probe(probeCompressed)
	}
	b.Reset()
	b.rows, b.restarts = 0, b.restarts[:0]
	return stored
}

// A block has been checked and decompressed, but its rows are still encoded.
type block struct {
	data     []byte // the base and the rows, then the restart points
	restarts int    // where those begin
	size     int    // with filler
}

func openBlock(e env.Env, stored env.Buf) (block, error) {
	e.Charge(env.Checksum, stored.Len())
	payload, err := codec.Unseal(stored)
	if err != nil {
		return block{}, err
	}
	data, compressed, err := compress.Unpack(payload.Data)
	if err != nil {
		return block{}, err
	}
	end := len(data) - 4
	if end < 0 || codec.SealSize+payload.Len() != stored.Len() {
		return block{}, bigtable.ErrCorrupt
	}
	b := block{data[:end], end - 4*int(binary.LittleEndian.Uint32(data[end:])), len(data) + payload.Filler}
	if b.restarts < 0 || b.restarts == end {
		return block{}, bigtable.ErrCorrupt
	}
	if compressed {
		e.Charge(env.Decompress, b.size)
		e.Probe(probeDecompressed)
	}
	e.Charge(env.Parse, b.size)
	return b, nil
}

// restart returns a decoder of the rows from the ith restart point on.
func (b *block) restart(i int) codec.Decoder {
	offset := int(binary.LittleEndian.Uint32(b.data[b.restarts+4*i:]))
	r := codec.NewDecoder(b.data[min(offset, b.restarts):b.restarts])
	if offset >= b.restarts {
		r.Fail()
	}
	return r
}

// blockReader steps through a block. After each step the decoder stands at the
// layer of row key, which must be decoded or skipped before the next.
type blockReader struct {
	codec.Decoder
	base bigtable.Timestamp
	key  []byte
}

// seek moves the reader into b, whatever it read before, and steps to the first row at
// or after target. It reports whether there is one.
func (r *blockReader) seek(b *block, target []byte) bool {
	head := codec.NewDecoder(b.data)
	r.base = bigtable.Timestamp(head.Int())
	r.Decoder = b.restart(sort.Search((len(b.data)-b.restarts)/4-1, func(i int) bool {
		next := b.restart(i + 1)
		next.Uint() // it shares nothing
		return bytes.Compare(next.Bytes(), target) > 0
	}))
	for r.key = r.key[:0]; r.step(); entry.Skip(&r.Decoder) {
		if bytes.Compare(r.key, target) >= 0 {
			return true
		}
	}
	return false
}

// step reads the next row's key into r.key, and reports whether there is one. There is
// none at the end of the block or before a seek. A malformed key fails the decoder.
func (r *blockReader) step() bool {
	if !r.More() {
		return false
	}
	shared, suffix := r.Uint(), r.Bytes()
	if shared > uint64(len(r.key)) || len(suffix) == 0 {
		r.Fail()
		return false
	}
	r.key = append(r.key[:shared], suffix...)
	return true
}
