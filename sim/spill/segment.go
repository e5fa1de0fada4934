package spill

import (
	"encoding/binary"
	"runtime"

	"github.com/tabletop-sim/tabletop/sim/env"
)

const (
	// pageSize is the least that is read back, filler included.
	pageSize = 64 << 10
	pages    = SegmentSize / pageSize

	// A segment that has been read this often stays in memory. A pass over a file in
	// order does not come near that, and random reads soon do.
	manyReads = 4 * pages
)

// Segment is SegmentSize bytes in a Store. They never change.
type Segment struct {
	whole env.Buf // once it stays in memory
	reads int

	store  *Store
	slots  []uint32
	starts [pages + 1]uint32 // of each page's encoding, and the end of the last
}

// encode appends data page by page. A page is a run of Blobs: the length of the real
// bytes, those bytes, and the length of the filler.
func (s *Segment) encode(out []byte, data env.Buf) []byte {
	for page := range pages {
		for blob := range data.Slice(page*pageSize, (page+1)*pageSize).Blobs() {
			out = append(binary.AppendUvarint(out, uint64(len(blob.Data))), blob.Data...)
			out = binary.AppendUvarint(out, uint64(blob.Filler))
		}
		s.starts[page+1] = uint32(len(out))
	}
	return out
}

func decode(in []byte) env.Buf {
	number := func() int {
		n, size := binary.Uvarint(in)
		in = in[size:]
		return int(n)
	}
	var out env.Builder
	var last env.Blob
	for len(in) > 0 {
		n := number()
		if n > 0 {
			out.AppendBlob(last)
			last, in = env.Blob{Data: in[:n:n]}, in[n:]
		}
		last.Filler += number()
	}
	out.AppendBlob(last)
	return out.Buf()
}

// Slice returns the bytes in [from, to).
func (s *Segment) Slice(from, to int) (data env.Buf, err error) {
	if s.reads++; s.reads >= manyReads && s.whole.Len() == 0 {
		if s.whole, err = s.read(0, pages); err != nil {
			return data, err
		}
	}
	if s.whole.Len() > 0 {
		return s.whole.Slice(from, to), nil
	}
	first := from / pageSize
	if data, err = s.read(first, (to+pageSize-1)/pageSize); err != nil {
		return data, err
	}
	return data.Slice(from-first*pageSize, to-first*pageSize), nil
}

// read returns the pages [first, end).
func (s *Segment) read(first, end int) (env.Buf, error) {
	defer runtime.KeepAlive(s) // or its slots could be freed meanwhile
	encoded := make([]byte, s.starts[end]-s.starts[first])
	if err := s.store.transfer(s.store.file.ReadAt, s.slots, int(s.starts[first]), encoded); err != nil {
		return env.Buf{}, err
	}
	return decode(encoded), nil
}
