package entry

import (
	"encoding/binary"

	"github.com/tabletop-sim/tabletop/nodes/bigtable"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/codec"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// An entry begins with a tag: its family, its kind, and whether it ends the layer.
const (
	lastBit     = 1
	kindShift   = 1
	kindMask    = 7
	familyShift = 4
)

// A layer of more than maxShort entries begins with an index, so that a read of one
// column need not pass over thousands. The index has a tag that no entry has.
const (
	maxShort = 32
	indexTag = kindMask << kindShift
)

// Encode appends a layer, which must not be empty. Timestamps are stored as
// differences from base.
func Encode(w *codec.Encoder, layer []Entry, base bigtable.Timestamp) {
	env.Assert(len(layer) > 0, "a stored layer has an entry")
	indexed := len(layer) > maxShort
	if indexed {
		w.Uint(indexTag)
		w.Size(Size(layer))
		w.Bytes(make([]byte, 4*len(layer)))
	}
	start := len(w.Data)
	for i := range layer {
		layer[i].encode(w, base, i == len(layer)-1)
		if indexed {
			binary.LittleEndian.PutUint32(w.Data[start-4*(len(layer)-i):], uint32(len(w.Data)-start))
		}
	}
}

func (e *Entry) encode(w *codec.Encoder, base bigtable.Timestamp, last bool) {
	tag := uint64(e.Family)<<familyShift | uint64(e.Kind)<<kindShift
	if last {
		tag |= lastBit
	}
	w.Uint(tag)
	w.Bytes(e.Qualifier)
	w.Int(int64(e.Timestamp - base))
	if e.Kind == Cell {
		w.Value(e.Value)
	} else {
		w.Int(int64(e.Until))
	}
}

// decode fills a zero Entry, and reports whether its layer has another.
func (e *Entry) decode(r *codec.Decoder, base bigtable.Timestamp) (more bool) {
	tag := r.Uint()
	e.Kind, e.Family = Kind(tag>>kindShift&kindMask), bigtable.FamilyID(tag>>familyShift)
	e.Qualifier = r.Bytes()
	e.Timestamp = base + bigtable.Timestamp(r.Int())
	switch {
	case e.Kind == Cell:
		e.Value = r.Value()
	case e.Kind < Cell:
		e.Until = bigtable.Timestamp(r.Int())
	default:
		r.Fail()
	}
	return tag&lastBit == 0 && r.Err() == nil
}

// Decode reads a whole layer into the storage of dst.
func Decode(dst []Entry, r *codec.Decoder, base bigtable.Timestamp) []Entry {
	return new(Selection).Decode(dst, r, base)
}

// Skip passes over a layer. It returns how many entries that has, and their Size.
func Skip(r *codec.Decoder) (entries, size int) {
	if isIndexed(r) {
		layer := readIndexed(r, 0)
		return layer.len(), layer.size
	}
	for more := true; more; entries++ {
		var e Entry
		more = e.decode(r, 0)
		size += e.Size()
	}
	return entries, size
}

// indexed is a stored layer whose entries can be read in any order.
type indexed struct {
	source  *codec.Decoder // which is failed if an entry makes no sense
	base    bigtable.Timestamp
	size    int
	ends    []byte // where each entry ends
	entries []byte
}

func isIndexed(r *codec.Decoder) bool { return r.More() && r.Rest()[0] == indexTag }

// readIndexed moves r past a layer that has an index, and decodes no entry.
func readIndexed(r *codec.Decoder, base bigtable.Timestamp) indexed {
	r.Uint()
	layer := indexed{source: r, base: base, size: r.Size(), ends: r.Bytes()}
	layer.entries = r.Take(layer.start(layer.len()))
	return layer
}

func (x *indexed) len() int { return len(x.ends) / 4 }

func (x *indexed) start(i int) uint64 {
	if i == 0 {
		return 0
	}
	return uint64(binary.LittleEndian.Uint32(x.ends[4*(i-1):]))
}

func (x *indexed) at(i int) (e Entry) {
	r := codec.NewDecoder(x.entries)
	r.Take(x.start(i))
	if e.decode(&r, x.base); r.Err() != nil {
		x.source.Fail()
	}
	return e
}
