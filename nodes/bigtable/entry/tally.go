package entry

import (
	"slices"

	"github.com/tabletop-sim/tabletop/nodes/bigtable"
)

// Tally sums up one family's entries in a memtable or an SSTable.
type Tally struct {
	Family          bigtable.FamilyID // zero for deletions of rows
	Bytes           int               // before compression
	DeletesVersions bool              // whether there is a DeleteVersions among them
}

// Tallies has one Tally for each family that has an entry.
type Tallies []Tally

// Add counts a row's layer, and returns its size. The key counts towards the
// first family.
func (ts *Tallies) Add(keySize int, layer []Entry) int {
	total, at := 0, 0
	for i := range layer {
		e := &layer[i]
		if i == 0 || e.Family != layer[i-1].Family {
			if at = ts.find(e.Family); at == len(*ts) {
				*ts = append(*ts, Tally{Family: e.Family})
			}
		}
		t := &(*ts)[at]
		t.Bytes += keySize + e.Size()
		t.DeletesVersions = t.DeletesVersions || e.Kind == DeleteVersions
		total, keySize = total+keySize+e.Size(), 0
	}
	return total
}

// Of returns the tally of a family.
func (ts Tallies) Of(family bigtable.FamilyID) Tally {
	if at := ts.find(family); at < len(ts) {
		return ts[at]
	}
	return Tally{Family: family}
}

// AnyFamily stands for all of them. No family has this ID.
const AnyFamily bigtable.FamilyID = 0

// DeleteVersions reports whether a family has a DeleteVersions among its entries.
func (ts Tallies) DeleteVersions(family bigtable.FamilyID) bool {
	return slices.ContainsFunc(ts, func(t Tally) bool { return t.DeletesVersions && (family == AnyFamily || t.Family == family) })
}

func (ts Tallies) find(family bigtable.FamilyID) int {
	for i := range ts {
		if ts[i].Family == family {
			return i
		}
	}
	return len(ts)
}
