package sstable

import (
	"encoding/binary"

	"github.com/bits-and-blooms/bloom/v3"

	"github.com/tabletop-sim/tabletop/nodes/bigtable"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/codec"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/entry"
)

// Ten bits a key and seven hashes let about one absent key in a hundred through.
const bloomBitsPerKey, bloomHashes = 10, 7

// anyColumn stands, in a Bloom filter, for a deletion of a row or a family. A read
// of any column of that row needs to see it.
var anyColumn = entry.Column{}

func appendColumnKey[Q string | []byte](key, row []byte, family bigtable.FamilyID, qualifier Q) []byte {
	return append(binary.AppendUvarint(append(key, row...), uint64(family)), qualifier...)
}

// bloomBuilder holds the keys until their number, and so the filter's size, is known.
type bloomBuilder struct {
	kind bigtable.Bloom
	keys []byte // run together
	ends []int
}

// add pushes the keys that the filter needs for a row: none, the row's own, or that and
// enough others for rulesOut to judge any column of it.
func (b *bloomBuilder) add(row []byte, layer []entry.Entry) {
	if b.kind == bigtable.NoBloom {
		return
	}
	b.push(append(b.keys, row...))
	for i := 0; b.kind == bigtable.ColumnBloom && i < len(layer); i++ {
		switch e := &layer[i]; {
		case e.Kind <= entry.DeleteFamily:
			b.push(appendColumnKey(b.keys, row, anyColumn.Family, anyColumn.Qualifier))
		case i == 0 || !e.SameColumn(&layer[i-1]):
			b.push(appendColumnKey(b.keys, row, e.Family, e.Qualifier))
		}
	}
}

func (b *bloomBuilder) push(keys []byte) { b.keys, b.ends = keys, append(b.ends, len(keys)) }

func (b *bloomBuilder) finish() bloomFilter {
	if len(b.ends) == 0 {
		return bloomFilter{}
	}
	bits := bloom.From(make([]uint64, len(b.ends)*bloomBitsPerKey/64+1), bloomHashes)
	start := 0
	for _, end := range b.ends {
		bits.Add(b.keys[start:end])
		start = end
	}
	return bloomFilter{bits, b.kind == bigtable.ColumnBloom}
}

// bloomFilter is nothing, a filter of rows, or one of rows and their columns.
type bloomFilter struct {
	bits       *bloom.BloomFilter
	hasColumns bool
}

// rulesOut reports whether the table surely has nothing that bears on these
// columns of the row or, if there are none, on any of it.
func (f bloomFilter) rulesOut(row []byte, columns []entry.Column) bool {
	switch {
	case f.bits == nil:
		return false
	case !f.bits.Test(row):
		return true
	case !f.hasColumns || len(columns) == 0:
		return false
	}
	var scratch [128]byte
	mayHold := func(c entry.Column) bool {
		return f.bits.Test(appendColumnKey(scratch[:0], row, c.Family, c.Qualifier))
	}
	for _, c := range columns {
		if mayHold(c) {
			return false
		}
	}
	return !mayHold(anyColumn)
}

func (f bloomFilter) encode(w *codec.Encoder) {
	var words []byte
	if f.bits != nil {
		for _, word := range f.bits.BitSet().Words() {
			words = binary.LittleEndian.AppendUint64(words, word)
		}
	}
	w.Bytes(words)
	w.Flag(f.hasColumns)
}

func (f *bloomFilter) decode(r *codec.Decoder) {
	stored := r.Bytes()
	f.hasColumns = r.Flag()
	words := make([]uint64, len(stored)/8)
	for i := range words {
		words[i] = binary.LittleEndian.Uint64(stored[8*i:])
	}
	if len(words) > 0 {
		f.bits = bloom.From(words, bloomHashes)
	}
}
