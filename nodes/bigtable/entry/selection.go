package entry

import (
	"slices"
	"sort"

	"github.com/tabletop-sim/tabletop/nodes/bigtable"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/codec"
)

// Column is a column key as it is stored.
type Column struct {
	Family    bigtable.FamilyID
	Qualifier string
}

// Selection is the part of each row that a read needs. It only saves work: the reader
// may be given more, and filters what it gets. The zero Selection is everything.
type Selection struct {
	// If neither of these names anything, every column is needed.
	Families []bigtable.FamilyID
	Columns  []Column
	// Versions is how many of a column's newest cells are needed from each layer, or zero
	// for all. It must be zero if a DeleteVersions might uncover older ones.
	Versions int

	Omitted int // the Size of all that Decode has left out
}

// OnlyColumns returns the columns that are needed, if they are all named.
func (s *Selection) OnlyColumns() []Column {
	if len(s.Families) > 0 {
		return nil
	}
	return s.Columns
}

// Decode reads a layer into the storage of dst. Of a long one it takes only the
// selected cells, and the deletions that may reach them.
func (s *Selection) Decode(dst []Entry, r *codec.Decoder, base bigtable.Timestamp) []Entry {
	dst = dst[:0]
	if isIndexed(r) {
		return s.search(dst, readIndexed(r, base))
	}
	for more := true; more; {
		dst = append(dst, Entry{})
		more = dst[len(dst)-1].decode(r, base)
	}
	return dst
}

// search goes through a layer in order, and leaps over each run that is not needed. It
// looks at the start of every family, where a deletion of the family would be.
func (s *Selection) search(found []Entry, layer indexed) []Entry {
	for i := 0; i < layer.len(); {
		switch e := layer.at(i); {
		case e.Kind >= DeleteColumn && !s.hasColumnOf(&e):
			next := s.columnAfter(&e)
			i = layer.leap(i, func(later Entry) bool {
				return later.Family != e.Family || next != nil && string(later.Qualifier) >= next.Qualifier
			})
		case e.Kind == Cell && s.isSurplus(&e, found):
			i = layer.leap(i, func(later Entry) bool { return !later.SameColumn(&e) })
		default:
			found, i = append(found, e), i+1
		}
	}
	s.Omitted += layer.size - Size(found)
	return found
}

func (s *Selection) hasColumnOf(e *Entry) bool {
	return len(s.Families)+len(s.Columns) == 0 || slices.Contains(s.Families, e.Family) ||
		slices.ContainsFunc(s.Columns, func(c Column) bool { return c.Family == e.Family && c.Qualifier == string(e.Qualifier) })
}

// columnAfter returns the next named column in an entry's family, or nil.
func (s *Selection) columnAfter(e *Entry) (next *Column) {
	for i, c := range s.Columns {
		if c.Family == e.Family && c.Qualifier > string(e.Qualifier) && (next == nil || c.Qualifier < next.Qualifier) {
			next = &s.Columns[i]
		}
	}
	return next
}

// isSurplus reports whether found ends with all the versions that are needed of a cell's column.
func (s *Selection) isSurplus(cell *Entry, found []Entry) bool {
	if s.Versions <= 0 || len(found) < s.Versions {
		return false
	}
	first := &found[len(found)-s.Versions]
	return first.Kind == Cell && first.SameColumn(cell)
}

// leap returns the first place after i whose entry is past some point. Its steps double,
// so that a short leap costs little.
func (x *indexed) leap(i int, past func(Entry) bool) int {
	step := 1
	for ; i+step < x.len() && !past(x.at(i+step)); step *= 2 {
		i += step
	}
	return i + 1 + sort.Search(min(step, x.len()-i)-1, func(k int) bool { return past(x.at(i + 1 + k)) })
}
