package mapreduce

import (
	"slices"
	"strings"
	"testing"

	"github.com/tabletop-sim/tabletop/sim/env"
)

func splitLines(t *testing.T, file env.Buf, splitSize int) (records []Record) {
	t.Helper()
	read := func(off, n int) (env.Buf, error) { return file.Slice(off, off+n), nil }
	for start := 0; start < file.Len(); start += splitSize {
		split := Split{Start: start, End: min(start+splitSize, file.Len()), Size: file.Len()}
		if err := Lines(split, read, func(r Record) error { records = append(records, r); return nil }); err != nil {
			t.Fatal(err)
		}
	}
	return records
}

// It tries every file of up to nine letters and newlines, with every size of split.
func TestEachLineBelongsToExactlyOneSplit(t *testing.T) {
	for length := range 10 {
		for newlines := range 1 << length {
			text := []byte("abcdefghi")[:length]
			for i := range text {
				if newlines>>i&1 == 1 {
					text[i] = '\n'
				}
			}
			var want []Record
			offset := 0
			for line := range strings.Lines(string(text)) {
				want = append(want, Record{Offset: offset, Line: env.Blob{Data: []byte(strings.TrimSuffix(line, "\n"))}})
				offset += len(line)
			}
			for size := 1; size <= length; size++ {
				got := splitLines(t, env.Bytes(text), size)
				if !slices.EqualFunc(got, want, func(a, b Record) bool { return a.RecordID == b.RecordID && a.Line.Equal(b.Line) }) {
					t.Fatalf("%q in splits of %d gives %v", text, size, got)
				}
			}
		}
	}
}

func TestLinesUndoesTextEvenForALineLongerThanManySplits(t *testing.T) {
	lines := []Pair{{Value: env.Blob{Data: []byte("long"), Filler: 30 << 20}}, {}, {Value: env.Blob{Data: []byte("short")}}}
	got := splitLines(t, Text(lines), 5<<20)
	if !slices.EqualFunc(got, lines, func(r Record, p Pair) bool { return r.Line.Equal(p.Value) }) {
		t.Fatalf("got %v", got)
	}
}
