package spill

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"pgregory.net/rapid"

	"github.com/tabletop-sim/tabletop/sim/env"
)

func newStore(t *testing.T) *Store {
	s, err := Create(filepath.Join(t.TempDir(), "scratch"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := s.Close(); err != nil {
			t.Error(err)
		}
		if _, err := os.Stat(s.file.Name()); err == nil {
			t.Error("Close left the file")
		}
	})
	return s
}

func realBytes(b env.Buf) (n int) {
	for blob := range b.Blobs() {
		n += len(blob.Data)
	}
	return n
}

func TestWhatComesBackIsWhatWentIn(t *testing.T) {
	s := newStore(t)
	rapid.Check(t, func(t *rapid.T) {
		var whole env.Builder
		for i := range rapid.IntRange(0, 20).Draw(t, "blobs") {
			data := bytes.Repeat([]byte{byte(i + 1), 0, 7}, rapid.IntRange(0, 3*slotSize).Draw(t, "real"))
			whole.AppendBlob(env.Blob{Data: data, Filler: rapid.IntRange(0, 2*pageSize).Draw(t, "filler")})
		}
		whole.AppendBlob(env.Blob{Filler: SegmentSize})
		want := whole.Buf().Slice(0, SegmentSize)
		segment, err := s.Put(want)
		if err != nil {
			t.Fatal(err)
		}
		segment.reads = manyReads - 3 // so that it is read from the file and from memory
		for range 4 {
			from := rapid.IntRange(0, SegmentSize-1).Draw(t, "from")
			to := rapid.IntRange(from+1, min(from+3*pageSize, SegmentSize)).Draw(t, "to")
			got, err := segment.Slice(from, to)
			if want := want.Slice(from, to); err != nil || !bytes.Equal(got.Bytes(), want.Bytes()) || realBytes(got) != realBytes(want) {
				t.Fatalf("[%d, %d) came back changed, or with the error %v", from, to, err)
			}
		}
	})
}

func TestOnlyAStoresOwnFileIsReplaced(t *testing.T) {
	theirs, left := filepath.Join(t.TempDir(), "theirs"), filepath.Join(t.TempDir(), "left")
	if err := errors.Join(os.WriteFile(theirs, []byte("notes"), 0o600), os.WriteFile(left, []byte(header+"data"), 0o600)); err != nil {
		t.Fatal(err)
	}
	if _, err := Create(theirs); !errors.Is(err, os.ErrExist) {
		t.Errorf("over somebody's file, the error is %v", err)
	}
	if kept, _ := os.ReadFile(theirs); string(kept) != "notes" {
		t.Errorf("their file holds %q", kept)
	}
	if s, err := Create(left); err != nil || s.Close() != nil {
		t.Errorf("over an earlier store's file, the error is %v", err)
	}
}

// numbered returns a segment's worth of bytes that takes one slot.
func numbered(n int) env.Buf {
	return env.Blob{Data: []byte{byte(n), byte(n >> 8), byte(n >> 16)}, Filler: SegmentSize - 3}.Buf()
}

func TestReplicasAreStoredOnce(t *testing.T) {
	s := newStore(t)
	for _, n := range []int{1, 2, 1, 2, 1} {
		if _, err := s.Put(numbered(n)); err != nil {
			t.Fatal(err)
		}
	}
	if s.slots != 3 {
		t.Errorf("the header and two different segments take %d slots", s.slots)
	}
}

func TestRoomIsReusedOnlyWhenNothingNeedsIt(t *testing.T) {
	const count = 8 * remembered
	s := newStore(t)
	kept := map[int]*Segment{}
	for n := range count {
		segment, err := s.Put(numbered(n))
		if err != nil {
			t.Fatal(err)
		}
		if n%1000 == 0 {
			kept[n] = segment
			runtime.GC()
		}
	}
	if s.slots > count/2 {
		t.Errorf("%d segments, nearly all forgotten, take %d slots", count, s.slots)
	}
	for n, segment := range kept {
		if got, err := segment.Slice(0, 3); err != nil || !bytes.Equal(got.Bytes(), numbered(n).Slice(0, 3).Bytes()) {
			t.Errorf("segment %d holds %x, or the error %v", n, got.Bytes(), err)
		}
	}
}
