// Package codec writes and reads the fields that SSTables and the commit log are
// made of, and seals them with a checksum.
//
// The filler of every value that goes into an Encoder is summed and placed after
// all the real bytes. No field's width depends on how much of a value is filler,
// so every size, and so every timing, is the same as if all the bytes were real.
package codec

import (
	"encoding/binary"

	"github.com/tabletop-sim/tabletop/nodes/bigtable"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// Encoder appends fields to a Blob. The zero Encoder is empty.
type Encoder struct {
	env.Blob
}

// Reset empties the Encoder, which then overwrites the bytes that it held.
func (w *Encoder) Reset() { w.Data, w.Filler = w.Data[:0], 0 }

// Uint appends a varint.
func (w *Encoder) Uint(n uint64) { w.Data = binary.AppendUvarint(w.Data, n) }

// Size appends a length or a count.
func (w *Encoder) Size(n int) { w.Uint(uint64(n)) }

// Flag appends a byte that is zero or one.
func (w *Encoder) Flag(set bool) {
	if set {
		w.Uint(1)
	} else {
		w.Uint(0)
	}
}

// Int appends a signed varint.
func (w *Encoder) Int(n int64) { w.Data = binary.AppendVarint(w.Data, n) }

// Bytes appends a length and that many bytes.
func (w *Encoder) Bytes(b []byte) {
	w.Size(len(b))
	w.Data = append(w.Data, b...)
}

// Text is Bytes for a string.
func (w *Encoder) Text(s string) {
	w.Size(len(s))
	w.Data = append(w.Data, s...)
}

// Value appends a value's length, how much of it is real, and the real bytes.
func (w *Encoder) Value(v env.Blob) {
	w.Size(v.Len())
	data := w.Data
	for most, n := v.Len(), len(v.Data); most > 0; most, n = most>>8, n>>8 {
		data = append(data, byte(n))
	}
	data = append(data, v.Data...)
	w.Data = data
	w.Filler += v.Filler
}

// Decoder reads the fields that an Encoder wrote. After a field that makes no
// sense, it returns zeros and Err reports ErrCorrupt. What it returns shares the
// bytes that it was given.
type Decoder struct {
	data []byte
	at   int // past the end of data after a failure
}

// NewDecoder returns a Decoder of data.
func NewDecoder(data []byte) Decoder { return Decoder{data: data} }

// More reports whether there is anything left to read.
func (r *Decoder) More() bool { return r.at < len(r.data) }

// Rest returns what is left to read.
func (r *Decoder) Rest() []byte { return r.data[min(r.at, len(r.data)):] }

// Fail records that a field made no sense.
func (r *Decoder) Fail() { r.at = len(r.data) + 1 }

// Err returns ErrCorrupt if any field made no sense.
func (r *Decoder) Err() error {
	if r.at > len(r.data) {
		return bigtable.ErrCorrupt
	}
	return nil
}

// Uint reads a varint.
func (r *Decoder) Uint() uint64 {
	var n uint64
	for at, shift := r.at, 0; at < len(r.data) && shift < 64; at, shift = at+1, shift+7 {
		b := r.data[at]
		n |= uint64(b&0x7f) << (shift & 63)
		if b < 0x80 {
			r.at = at + 1
			return n
		}
	}
	r.Fail()
	return 0
}

// maxSize is far above any real length, and far enough below the largest int
// that sums of lengths cannot overflow.
const maxSize = 1 << 40

// Size reads a length or a count.
func (r *Decoder) Size() int {
	if n := r.Uint(); n <= maxSize {
		return int(n)
	}
	r.Fail()
	return 0
}

// Flag reads a flag.
func (r *Decoder) Flag() bool { return r.Uint() != 0 }

// Int reads a signed varint.
func (r *Decoder) Int() int64 {
	n := r.Uint()
	return int64(n>>1) ^ -int64(n&1)
}

// Bytes reads a length and that many bytes.
func (r *Decoder) Bytes() []byte { return r.Take(r.Uint()) }

// Value reads a value.
func (r *Decoder) Value() env.Blob {
	size, n := r.Size(), 0
	for shift := 0; size>>shift > 0; shift += 8 {
		if r.at < len(r.data) {
			n |= int(r.data[r.at]) << (shift & 63)
		}
		r.at++
	}
	if n > size {
		r.Fail()
		return env.Blob{}
	}
	return env.Blob{Data: r.Take(uint64(n)), Filler: size - n}
}

// Take reads n bytes.
func (r *Decoder) Take(n uint64) []byte {
	if n == 0 {
		return nil
	}
	if n > maxSize || r.at+int(n) > len(r.data) {
		r.Fail()
		return nil
	}
	r.at += int(n)
	return r.data[r.at-int(n) : r.at : r.at]
}
