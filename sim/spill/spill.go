// Package spill keeps the contents of simulated disks in a file on the host, for a
// cluster that holds more than the host's memory. What comes back is what went in, so
// a run is the same with or without it.
package spill

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"io"
	"os"
	"runtime"
	"sync"

	"github.com/tabletop-sim/tabletop/sim/env"
)

const (
	// SegmentSize is the length, filler included, of what is stored at a time.
	SegmentSize = 1 << 20

	// slotSize is the unit in which the host's file is handed out.
	slotSize = 4 << 10

	// header is in the first slot.
	header = "Tabletop keeps simulated disks here while it runs. Otherwise this file can be deleted.\n"

	// remembered is how many segments, at least, a new one is compared with. The
	// replicas of a chunk are written at nearly the same time.
	remembered = 4 << 10
)

// Store is the file. It serves one Kernel.
type Store struct {
	file    *os.File
	encoded []byte                            // scratch space
	recent  [2]map[[sha256.Size]byte]*Segment // the newer first

	failure error // the first, of the file

	mu    sync.Mutex //determinism:ok the collector's goroutine frees slots, and no run sees which it gets
	slots uint32     // in the file
	free  []uint32
}

// Create makes a store in a file, in place of any that an earlier one left there.
func Create(path string) (*Store, error) {
	if err := Discard(path); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, err
	}
	s := &Store{file: file}
	s.recent[0] = map[[sha256.Size]byte]*Segment{}
	if s.transfer(file.WriteAt, s.take(1), 0, []byte(header)) != nil {
		return nil, s.Close()
	}
	return s, nil
}

// Discard removes the file of a store that was never closed. It leaves any other file alone.
func Discard(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return nil // Create will say why, if there is one
	}
	start, err := io.ReadAll(io.LimitReader(file, int64(len(header))))
	if err = errors.Join(err, file.Close()); err != nil || string(start) != header {
		return err
	}
	return os.Remove(path)
}

// Close removes the file. It reports any failure of it, earlier ones too.
func (s *Store) Close() error {
	return errors.Join(s.failure, s.file.Close(), os.Remove(s.file.Name()))
}

// Put stores SegmentSize bytes. Their room is reused once the Segment is unreachable.
func (s *Store) Put(data env.Buf) (*Segment, error) {
	env.Assert(data.Len() == SegmentSize, "a segment is whole")
	segment := &Segment{store: s}
	s.encoded = segment.encode(s.encoded[:0], data)
	digest := sha256.Sum256(s.encoded)
	for _, known := range s.recent {
		if same := known[digest]; same != nil {
			return same, nil
		}
	}
	if len(s.recent[0]) == remembered {
		s.recent[0], s.recent[1] = map[[sha256.Size]byte]*Segment{}, s.recent[0]
	}
	segment.slots = s.take((len(s.encoded) + slotSize - 1) / slotSize)
	runtime.AddCleanup(segment, s.release, segment.slots) //determinism:ok only the size of the file depends on when
	if err := s.transfer(s.file.WriteAt, segment.slots, 0, s.encoded); err != nil {
		return nil, err
	}
	s.recent[0][digest] = segment
	return segment, nil
}

func (s *Store) take(n int) []uint32 {
	s.mu.Lock()
	defer s.mu.Unlock()
	kept := max(len(s.free)-n, 0)
	slots := append(make([]uint32, 0, n), s.free[kept:]...)
	for s.free = s.free[:kept]; len(slots) < n; s.slots++ {
		slots = append(slots, s.slots)
	}
	return slots
}

func (s *Store) release(slots []uint32) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.free = append(s.free, slots...)
}

// transfer reads or writes data, at an offset in some slots laid end to end.
func (s *Store) transfer(move func([]byte, int64) (int, error), slots []uint32, offset int, data []byte) error {
	for len(data) > 0 {
		first, adjacent := offset/slotSize, 1
		for first+adjacent < len(slots) && slots[first+adjacent] == slots[first]+uint32(adjacent) {
			adjacent++
		}
		n := min(len(data), adjacent*slotSize-offset%slotSize)
		if _, err := move(data[:n], int64(slots[first])*slotSize+int64(offset%slotSize)); err != nil {
			s.failure = cmp.Or(s.failure, err)
			return err
		}
		offset, data = offset+n, data[n:]
	}
	return nil
}
