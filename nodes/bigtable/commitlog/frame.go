package commitlog

import (
	"bytes"
	"encoding/binary"
	"hash/fnv"

	"github.com/tabletop-sim/tabletop/nodes/bigtable"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/codec"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// MaxFrame bounds the summed sizes of a frame's records, so that the frame fits in
// one GFS record append. Any one record is smaller.
const MaxFrame = 16<<20 - 1<<10

// A frame begins with a marker: markerLead and seven bytes of the file's salt.
const (
	markerSize = 8
	markerLead = 0xb7
)

// Salt returns the salt of the log file with the given name. Each file's frames
// have a marker of their own, so a value that holds a copy of another log cannot
// be taken for a frame.
func Salt(fileName string) uint64 {
	h := fnv.New64a()
	_, _ = h.Write([]byte(fileName)) // a hash never fails
	return h.Sum64()
}

func marker(salt uint64) (m [markerSize]byte) {
	binary.BigEndian.PutUint64(m[:], salt)
	m[0] = markerLead
	return m
}

// Frame encodes one group of records.
func Frame(e env.Env, salt uint64, records []Record) env.Buf {
	room := 0
	for i := range records {
		room += records[i].Size() - records[i].Change.Filler - records[i].Outcome.Filler
	}
	w := codec.Encoder{Data: make([]byte, 0, room)}
	for i := range records {
		records[i].encode(&w)
	}
	m := marker(salt)
	frame := codec.Seal(m[:], w.Blob)
	e.Charge(env.Copy, frame.Len())
	e.Charge(env.Checksum, frame.Len())
	return frame.Buf()
}

// Read returns the records of every whole frame in data that begins before the
// offset starts, in the order of the file. It passes over anything else.
func Read(e env.Env, salt uint64, data env.Buf, starts int) []Record {
	var records []Record
	for at := 0; at < min(starts, data.Len()); {
		var size int
		if records, size = readFrame(e, salt, data.Slice(at, data.Len()), records); size > 0 {
			at += size
			continue
		}
		// A failed append leaves padding or a fragment, and the writer carries on
		// behind it. What follows may well have been acknowledged.
		if e.Bug(bugStopAtDamage) {
			break
		}
		e.Probe(probeSkippedDamage)
		at = nextLead(data, at+1)
	}
	return records
}

// readFrame appends the records of the frame at the start of data, and returns
// its size: zero if no whole frame is there.
func readFrame(e env.Env, salt uint64, data env.Buf, records []Record) ([]Record, int) {
	m := marker(salt)
	if data.Len() < markerSize || !bytes.Equal(data.Slice(0, markerSize).Bytes(), m[:]) {
		return records, 0
	}
	payload, err := codec.Unseal(data.Slice(markerSize, data.Len()))
	if err != nil {
		return records, 0
	}
	e.Charge(env.Checksum, payload.Len())
	e.Charge(env.Parse, payload.Len())
	before := len(records)
	d := codec.NewDecoder(payload.Data)
	for d.More() {
		records = append(records, Record{})
		records[len(records)-1].decode(&d)
	}
	if d.Err() != nil {
		return records[:before], 0
	}
	return records, markerSize + codec.SealSize + payload.Len()
}

// nextLead returns the first offset from at on where a marker could begin.
func nextLead(data env.Buf, at int) int {
	for blob := range data.Slice(at, data.Len()).Blobs() {
		if i := bytes.IndexByte(blob.Data, markerLead); i >= 0 {
			return at + i
		}
		at += blob.Len()
	}
	return at
}

// ReadSorted returns the records in one Extent of a sorted segment. Those are
// written once, at known offsets, so here anything but whole frames is ErrCorrupt.
func ReadSorted(e env.Env, salt uint64, extent env.Buf) ([]Record, error) {
	var records []Record
	for extent.Len() > 0 {
		var size int
		if records, size = readFrame(e, salt, extent, records); size == 0 {
			return nil, bigtable.ErrCorrupt
		}
		extent = extent.Slice(size, extent.Len())
	}
	return records, nil
}
