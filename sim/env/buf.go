package env

import (
	"bytes"
	"hash/crc32"
	"iter"
	"slices"
)

// Blob is some real bytes followed by filler. Filler stands for incompressible
// bytes that nobody looks at: it costs CPU, wire, disk and cache space in the
// model and no memory on the host. Where it must be read, it reads as zeros.
// Data is never changed once the Blob is made, so any number of nodes may share it.
type Blob struct {
	Data   []byte
	Filler int
}

// Len returns the length, filler included.
func (b Blob) Len() int { return len(b.Data) + b.Filler }

// Equal reports whether the real bytes and the length of filler are the same.
func (b Blob) Equal(c Blob) bool { return b.Filler == c.Filler && bytes.Equal(b.Data, c.Data) }

// Buf returns a Buf of b alone.
func (b Blob) Buf() Buf { return Buf{pieces: []piece{{b.Data, b.Len()}}, to: b.Len()} }

// Buf is an immutable string of bytes with any number of stretches of filler: a
// log record, a file, part of a chunk. Slicing it copies nothing. The zero Buf is empty.
type Buf struct {
	pieces   []piece // from the one that holds offset from
	start    int     // the offset of pieces[0]
	from, to int
}

// A piece is data and then filler, up to the offset end.
type piece struct {
	data []byte
	end  int
}

// Bytes returns a Buf of data, which must not change afterwards.
func Bytes(data []byte) Buf { return Blob{Data: data}.Buf() }

// Filler returns a Buf of n bytes of filler.
func Filler(n int) Buf { return Blob{Filler: n}.Buf() }

// Concat joins bufs.
func Concat(bufs ...Buf) Buf {
	var joined Builder
	for _, b := range bufs {
		joined.Append(b)
	}
	return joined.Buf()
}

// Len returns the length, filler included.
func (b Buf) Len() int { return b.to - b.from }

// Slice returns the bytes in [from, to).
func (b Buf) Slice(from, to int) Buf {
	Assert(0 <= from && from <= to && to <= b.Len(), "a slice lies within its Buf")
	if from == to {
		return Buf{}
	}
	b.from, b.to = b.from+from, b.from+to
	if b.pieces[0].end <= b.from {
		i, _ := slices.BinarySearchFunc(b.pieces, b.from+1, func(p piece, end int) int { return p.end - end })
		b.pieces, b.start = b.pieces[i:], b.pieces[i-1].end
	}
	return b
}

// Blobs iterates over the contents. Where one Blob ends and the next begins
// depends on how the Buf was put together, and carries no meaning.
func (b Buf) Blobs() iter.Seq[Blob] {
	return func(yield func(Blob) bool) {
		for i, start := 0, b.start; max(start, b.from) < b.to; i++ {
			p := b.pieces[i]
			from, to := max(b.from, start)-start, min(b.to, p.end)-start
			data := p.data[min(from, len(p.data)):min(to, len(p.data))]
			if !yield(Blob{data[:len(data):len(data)], to - from - len(data)}) {
				return
			}
			start = p.end
		}
	}
}

// Blob returns the contents as one Blob. It undoes Blob.Buf, even after the Buf
// has been cut up and joined again. Filler that comes before real bytes turns
// into zeros. It copies only if the real bytes lie in several pieces.
func (b Buf) Blob() Blob {
	var whole Blob
	for next := range b.Blobs() {
		switch {
		case len(next.Data) == 0:
			whole.Filler += next.Filler
		case whole.Len() == 0:
			whole = next
		default:
			whole.Data = append(append(whole.Data, make([]byte, whole.Filler)...), next.Data...)
			whole.Filler = next.Filler
		}
	}
	return whole
}

// Bytes returns the contents, with zeros for filler. Do not change them.
func (b Buf) Bytes() []byte {
	whole := b.Blob()
	return append(whole.Data, make([]byte, whole.Filler)...)
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// CRC extends the CRC-32C sum with data. A new sum starts at zero.
func CRC(sum uint32, data []byte) uint32 { return crc32.Update(sum, castagnoli, data) }

// CRC extends the CRC-32C sum with the real bytes of b. Filler has no bits to
// damage, but a reader must check lengths separately.
func (b Buf) CRC(sum uint32) uint32 {
	for blob := range b.Blobs() {
		sum = CRC(sum, blob.Data)
	}
	return sum
}

// Builder makes a Buf by appending. The zero Builder is empty. Do not copy one.
type Builder struct {
	pieces []piece
	size   int
}

// Len returns the length so far.
func (w *Builder) Len() int { return w.size }

// AppendBlob adds b, sharing its bytes.
func (w *Builder) AppendBlob(b Blob) {
	if b.Len() > 0 {
		if w.pieces == nil {
			w.pieces = make([]piece, 0, 4) // few have only one
		}
		w.size += b.Len()
		w.pieces = append(w.pieces, piece{b.Data, w.size})
	}
}

// Append adds b, sharing its bytes.
func (w *Builder) Append(b Buf) {
	for blob := range b.Blobs() {
		w.AppendBlob(blob)
	}
}

// Buf returns the contents so far. Later appends do not change it.
func (w *Builder) Buf() Buf { return Buf{pieces: w.pieces, to: w.size} }
