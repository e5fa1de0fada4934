// Package entry is a row as the commit log, the memtable and SSTables store it: a
// sorted list of cells and deletion entries (sections 5.3 and 5.4).
//
// Each such list is a layer. A row is its layers stacked in order of age, and a
// layer hides whatever it replaces or deletes in those beneath it. Nothing else
// decides what is hidden, so a deletion never hides a later write, and stacking
// neighbouring layers into one, as a compaction does, changes no answer.
package entry

import (
	"bytes"
	"cmp"

	"github.com/tabletop-sim/tabletop/nodes/bigtable"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// Kind says whether an entry is a cell, or what it deletes.
type Kind uint8

// The kinds, in the order in which they sort within a column.
const (
	DeleteRow Kind = iota
	DeleteFamily
	DeleteColumn
	DeleteVersions
	Cell
)

// Entry is a cell or a deletion. The fields that are wider than a deletion's
// reach are zero, so it sorts ahead of everything that it deletes.
type Entry struct {
	Kind      Kind
	Family    bigtable.FamilyID
	Qualifier []byte
	Timestamp bigtable.Timestamp // of a DeleteVersions, where its range begins
	Until     bigtable.Timestamp // of a DeleteVersions, where its range ends
	Value     env.Blob
}

// Size returns roughly the bytes that the entry takes when stored.
func (e *Entry) Size() int { return len(e.Qualifier) + e.Value.Len() + 12 }

// Size returns the sum of the sizes of a layer's entries.
func Size(layer []Entry) int {
	size := 0
	for i := range layer {
		size += layer[i].Size()
	}
	return size
}

// SameColumn reports whether two entries have one family and qualifier.
func (e *Entry) SameColumn(other *Entry) bool {
	return e.Family == other.Family && bytes.Equal(e.Qualifier, other.Qualifier)
}

// Deletes reports whether e is a deletion that leaves nothing of an older entry.
func (e *Entry) Deletes(older *Entry) bool {
	switch e.Kind {
	case DeleteRow:
		return true
	case DeleteFamily:
		return e.Family == older.Family
	case DeleteColumn:
		return older.Kind >= DeleteColumn && e.SameColumn(older)
	case DeleteVersions:
		versions := bigtable.TimeRange{From: e.Timestamp, Until: e.Until}
		return older.Kind == Cell && e.SameColumn(older) && versions.Contains(older.Timestamp)
	default:
		return false
	}
}

// compare orders a layer: by column, then deletions, then cells newest first.
// Entries compare equal if one replaces the other.
func compare(a, b *Entry) int {
	if a.Family != b.Family {
		return cmp.Compare(a.Family, b.Family)
	}
	if order := bytes.Compare(a.Qualifier, b.Qualifier); order != 0 {
		return order
	}
	if a.Kind != b.Kind || a.Kind < DeleteVersions {
		return cmp.Compare(a.Kind, b.Kind)
	}
	return cmp.Or(cmp.Compare(b.Timestamp, a.Timestamp), cmp.Compare(b.Until, a.Until))
}
