package paxos

import "encoding/binary"

// record is a change to a replica's state, as docs/formats/paxos-log.md lays it out.
type record struct {
	Promised Ballot
	Chosen   Slot // the votes up to here, in this record and before, are for chosen entries
	Votes    []vote

	// Only the first record has these.
	Snapshot *snapshot
	Mark     string // the name of this log's mark
}

// size estimates the bytes of the encoded record.
func (r *record) size() int {
	size := 8
	for i := range r.Votes {
		size += r.Votes[i].Entry.size()
	}
	if r.Snapshot != nil {
		size += 128 + len(r.Snapshot.State)
	}
	return size
}

// encode appends the record to data.
func (r *record) encode(data []byte) []byte {
	data = appendNumbers(data, uint64(r.Promised), uint64(r.Chosen), uint64(len(r.Votes)))
	for _, v := range r.Votes {
		data = appendBytes(appendNumbers(data, uint64(v.Slot), uint64(v.Ballot), uint64(v.Entry.Epoch)), v.Entry.Value)
		if j := v.Entry.Rejoin; j != nil {
			data = appendNumbers(data, uint64(j.Replica)+1, j.Nonce)
		} else {
			data = appendNumbers(data, 0)
		}
	}
	if s := r.Snapshot; s != nil {
		data = appendNumbers(data, uint64(s.Slot), uint64(s.Epoch), uint64(len(s.Rejoins)))
		data = appendBytes(appendBytes(appendNumbers(data, s.Rejoins...), s.State), []byte(r.Mark))
	}
	return data
}

func appendNumbers(data []byte, numbers ...uint64) []byte {
	for _, n := range numbers {
		data = binary.AppendUvarint(data, n)
	}
	return data
}

func appendBytes(data, field []byte) []byte {
	return append(appendNumbers(data, uint64(len(field))), field...)
}

// decodeRecord undoes encode, and reports whether data was well formed. The record
// shares its bytes.
func decodeRecord(data []byte) (record, bool) {
	f := fields{rest: data}
	r := record{Promised: Ballot(f.number()), Chosen: Slot(f.number())}
	for range f.count() {
		v := vote{Slot: Slot(f.number()), Ballot: Ballot(f.number()), Entry: entry{Epoch: Epoch(f.number()), Value: f.bytes()}}
		if replica := f.number(); replica > 0 {
			v.Entry.Rejoin = &rejoin{Replica: int(replica - 1), Nonce: f.number()}
		}
		r.Votes = append(r.Votes, v)
	}
	if len(f.rest) > 0 {
		r.Snapshot = &snapshot{Slot: Slot(f.number()), Epoch: Epoch(f.number())}
		for range f.count() {
			r.Snapshot.Rejoins = append(r.Snapshot.Rejoins, f.number())
		}
		r.Snapshot.State, r.Mark = f.bytes(), string(f.bytes())
	}
	return r, !f.malformed && len(f.rest) == 0
}

// fields reads a record. From the first field that is malformed, it returns zeros.
type fields struct {
	rest      []byte
	malformed bool
}

func (f *fields) number() uint64 {
	n, size := binary.Uvarint(f.rest)
	if size <= 0 {
		*f = fields{malformed: true}
		return 0
	}
	f.rest = f.rest[size:]
	return n
}

// count reads the number of some things that each take at least a byte.
func (f *fields) count() int {
	if n := f.number(); n <= uint64(len(f.rest)) {
		return int(n)
	}
	*f = fields{malformed: true}
	return 0
}

func (f *fields) bytes() (field []byte) {
	if n := f.count(); n > 0 {
		field, f.rest = f.rest[:n:n], f.rest[n:]
	}
	return field
}
