package master

import (
	"encoding/binary"
	"errors"

	"github.com/tabletop-sim/tabletop/nodes/gfs"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// kind says what an operation does, and so which of its fields matter.
type kind uint64

const (
	opCreate     kind = iota + 1 // path, number of replicas
	opClose                      // file, number of bytes
	opDelete                     // path, time
	opRename                     // path, to
	opSnapshot                   // path, to
	opSeal                       // path
	opFreeze                     // file, number of bytes: the last step of a seal
	opPurge                      // path, time
	opCollect                    // time, number of microseconds to keep deleted files
	opReserve                    // number of handles and versions
	opLease                      // file, number of the chunk, handle, version
	opSetVersion                 // handle, version
	kinds
)

// operation is one record of the operation log (§2.6.3).
type operation struct {
	kind     kind
	request  gfs.RequestID // zero unless a client asked for it
	path, to string
	file     gfs.FileID
	handle   gfs.Handle
	version  gfs.Version
	number   int
	time     int64 // by the proposer's wall clock
}

// result is the outcome of an operation. It is the same at every replica.
type result struct {
	_ struct{} `cbor:",toarray"`

	Number uint64 // the new file, or the last number reserved
	Err    env.Error
}

func (op operation) encode() []byte {
	data := make([]byte, 0, 48+len(op.path)+len(op.to))
	for _, field := range [...]uint64{
		uint64(op.kind), op.request.Client, op.request.Serial, op.request.Floor,
		uint64(op.file), uint64(op.handle), uint64(op.version), uint64(op.number), uint64(op.time),
		uint64(len(op.path)), uint64(len(op.to)),
	} {
		data = binary.AppendUvarint(data, field)
	}
	return append(append(data, op.path...), op.to...)
}

var errBadOperation = errors.New("malformed record in the operation log")

func decodeOperation(data []byte) (operation, error) {
	var f [11]uint64
	for i := range f {
		var n int
		if f[i], n = binary.Uvarint(data); n <= 0 {
			return operation{}, errBadOperation
		}
		data = data[n:]
	}
	if f[0] == 0 || kind(f[0]) >= kinds || f[9] > uint64(len(data)) || f[10] != uint64(len(data))-f[9] {
		return operation{}, errBadOperation
	}
	return operation{
		kind:    kind(f[0]),
		request: gfs.RequestID{Client: f[1], Serial: f[2], Floor: f[3]},
		file:    gfs.FileID(f[4]),
		handle:  gfs.Handle(f[5]),
		version: gfs.Version(f[6]),
		number:  int(f[7]),
		time:    int64(f[8]),
		path:    string(data[:f[9]]),
		to:      string(data[f[9]:]),
	}, nil
}
