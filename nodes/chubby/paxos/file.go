package paxos

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/tabletop-sim/tabletop/sim/env"
)

// A replica's log is one file of records, the first of which has a snapshot. It
// is laid out in docs/formats/paxos-log.md.
//
// A bad record at the end of a log may be a torn write, which nobody was told of
// and which is safe to drop. It may also be a vote that was counted and has since
// rotted. A second file, the mark, tells them apart: it says how much was synced.
const (
	logName    = "paxos/log"
	nextName   = "paxos/next" // a replacement that is still being written
	markPrefix = "paxos/mark-"

	frameSize = 8 // a checksum and a length
)

const errDamaged env.Error = "the Paxos log is damaged"

// logFile is the log, open for appending.
type logFile struct {
	e         env.Env
	log, mark env.File
	start     int // where the first record ends
}

// createLogFile replaces the log, atomically, with one that holds only first.
func createLogFile(e env.Env, first record) (f *logFile, err error) {
	first.Mark = fmt.Sprintf("%s%016x", markPrefix, e.Rand().Uint64())
	body := frame(first.encode(newFrame(first.size())))
	e.Charge(env.Checksum, len(body))
	f = &logFile{e: e, start: len(body)}
	if f.mark, err = e.Disk().Create(first.Mark); err != nil {
		return nil, err
	}
	if f.log, err = e.Disk().Create(nextName); err != nil {
		return nil, err
	}
	if err := f.log.Append(env.Bytes(body)); err != nil {
		return nil, err
	}
	if err := f.log.Sync(); err != nil {
		return nil, err
	}
	if first.Chosen > 0 {
		e.Probe(probeSnapshotWritten)
	}
	if err := e.Disk().Rename(nextName, logName); err != nil {
		return nil, err
	}
	for _, name := range e.Disk().List(markPrefix) {
		if name != first.Mark {
			e.Disk().Remove(name)
		}
	}
	return f, nil
}

// outgrown reports whether the records after the snapshot come to limit, and to
// as much as the snapshot, so that snapshots never cost more than the log does.
func (f *logFile) outgrown(limit env.Size) bool {
	return f.log.Size()-f.start >= max(int(limit), f.start)
}

// append adds a record, and returns once neither a power loss nor damage can
// remove it unnoticed.
func (f *logFile) append(r record) error {
	body := frame(r.encode(newFrame(r.size())))
	f.e.Charge(env.Checksum, len(body))
	if err := f.writeDurably(f.log, f.log.Size(), body); err != nil {
		return err
	}
	return f.writeDurably(f.mark, 0, encodeMark(f.log.Size()))
}

func (f *logFile) writeDurably(file env.File, offset int, data []byte) error {
	if err := file.WriteAt(offset, env.Bytes(data)); err != nil || f.e.Bug(bugUnsyncedVote) {
		return err
	}
	f.e.Probe(probeUnsynced)
	return file.Sync()
}

// readLogFile returns the records on disk. It returns env.ErrNotExist if there
// is no log, unless format is set: then it creates the log of a new replica,
// which is empty and so cannot be half written.
func readLogFile(e env.Env, format bool) ([]record, error) {
	log, err := readFile(e, logName)
	if format && errors.Is(err, env.ErrNotExist) {
		_, err = e.Disk().Create(logName)
	}
	if err != nil || len(log) == 0 {
		return nil, err
	}
	records, whole, err := decodeRecords(log)
	if err != nil {
		return nil, err
	}
	mark, err := readFile(e, records[0].Mark)
	if err != nil {
		return nil, err
	}
	if synced := decodeMark(mark, len(log)); whole < synced {
		return nil, fmt.Errorf("%w at byte %d of %d", errDamaged, whole, synced)
	}
	if whole < len(log) {
		e.Probe(probeTornLog)
	}
	return records, nil
}

func readFile(e env.Env, name string) ([]byte, error) {
	file, err := e.Disk().Open(name)
	if err != nil {
		return nil, err
	}
	contents, err := file.ReadAt(0, file.Size())
	e.Charge(env.Checksum, contents.Len())
	return contents.Bytes(), err
}

// decodeRecords returns the records before the first bad frame, and how many
// bytes they fill. There is at least one, or else errDamaged.
func decodeRecords(log []byte) (records []record, whole int, err error) {
	for payload, ok := unframe(log); ok; payload, ok = unframe(log[whole:]) {
		r, ok := decodeRecord(payload)
		if !ok {
			return nil, 0, fmt.Errorf("%w: the record at byte %d is malformed", errDamaged, whole)
		}
		records = append(records, r)
		whole += frameSize + len(payload)
	}
	if len(records) == 0 || records[0].Snapshot == nil {
		return nil, 0, fmt.Errorf("%w in its snapshot", errDamaged)
	}
	return records, whole, nil
}

func encodeMark(synced int) []byte {
	return frame(binary.LittleEndian.AppendUint64(newFrame(8), uint64(synced)))
}

// decodeMark returns how many bytes must be whole in a log of the given size.
func decodeMark(mark []byte, size int) int {
	payload, ok := unframe(mark)
	switch {
	case len(mark) == 0:
		return 0 // nobody was told of any record after the first
	case !ok || len(payload) != 8:
		return size // a mark is written, and so torn, only while the whole log is synced
	}
	return int(min(binary.LittleEndian.Uint64(payload), math.MaxInt))
}

// newFrame returns room for a frame's header, to which a payload of about the given
// size is to be appended.
func newFrame(size int) []byte { return make([]byte, frameSize, frameSize+size) }

// frame fills in the header: a checksum and the length of the payload.
func frame(framed []byte) []byte {
	binary.LittleEndian.PutUint32(framed[4:], uint32(len(framed)-frameSize))
	binary.LittleEndian.PutUint32(framed, env.CRC(0, framed[4:]))
	return framed
}

// unframe returns the payload of the frame at the start of data, if it is whole.
func unframe(data []byte) (payload []byte, whole bool) {
	if len(data) < frameSize {
		return nil, false
	}
	end := frameSize + uint64(binary.LittleEndian.Uint32(data[4:]))
	if end > uint64(len(data)) || binary.LittleEndian.Uint32(data) != env.CRC(0, data[4:end]) {
		return nil, false
	}
	return data[frameSize:end], true
}
