package tablet

import (
	"bytes"
	"slices"

	"github.com/tabletop-sim/tabletop/nodes/bigtable"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/entry"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// A landmark is a row, with the bytes that lie between it and the next landmark of
// the same memtable or SSTable.
type landmark struct {
	row  []byte
	size int
}

// SplitRow returns a row that divides the tablet's bytes about evenly, and has
// another row before it. It reads no file. There is none if the tablet, as far as
// its indexes show, holds only one row.
func (t *Tablet) SplitRow() (string, bool) {
	landmarks := t.landmarks()
	if len(landmarks) == 0 {
		return "", false
	}
	slices.SortFunc(landmarks, func(a, b landmark) int { return bytes.Compare(a.row, b.row) })
	total := 0
	for _, l := range landmarks {
		total += l.size
	}
	var best []byte
	leastGap, before := 0, landmarks[0].size
	for i := 1; i < len(landmarks); i++ {
		gap := max(total-2*before, 2*before-total)
		if !bytes.Equal(landmarks[i].row, landmarks[i-1].row) && (best == nil || gap < leastGap) {
			best, leastGap = landmarks[i].row, gap
		}
		before += landmarks[i].size
	}
	return string(best), best != nil
}

func (t *Tablet) landmarks() []landmark {
	var landmarks []landmark
	for _, f := range t.files {
		for row, size := range f.table.Landmarks(f.rows) {
			landmarks = append(landmarks, landmark{row, size})
		}
	}
	// Memtables have no blocks, so mark them more finely than the outcome needs.
	spacing := t.Size() / 256
	for _, c := range t.scanMemtables(t.rows, new(entry.Selection)) {
		since := spacing + 1
		for row, layer, _ := c.Next(nil); row != nil; row, layer, _ = c.Next(layer) {
			if since > spacing {
				landmarks, since = append(landmarks, landmark{row: row}), 0
			}
			size := len(row) + entry.Size(layer)
			landmarks[len(landmarks)-1].size += size
			since += size
		}
	}
	return landmarks
}

// Split returns the tablets before row and from row on. They share the SSTables
// and memtables of t, which is not to be used again, so a split copies no data
// (section 6, "Exploiting immutability"). Each carries on from t's sequence
// number, clock and record of requests.
func (t *Tablet) Split(row string) (left, right *Tablet) {
	env.Assert(t.rows.Contains(row) && row != t.rows.Start, "a tablet splits inside its range")
	t.Freeze()
	return t.half(bigtable.RowRange{Start: t.rows.Start, End: row}), t.half(bigtable.RowRange{Start: row, End: t.rows.End})
}

func (t *Tablet) half(rows bigtable.RowRange) *Tablet {
	child := *t
	child.rows, child.requests, child.memtable = rows, t.requests.clone(), t.memtable.Successor()
	child.frozen = slices.Clone(t.frozen)
	for i := range child.frozen {
		child.frozen[i].size /= 2
	}
	child.setFiles(slices.Clone(t.files))
	return &child
}
