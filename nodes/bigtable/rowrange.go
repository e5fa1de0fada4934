package bigtable

import "fmt"

// RowRange is the row keys in [Start, End). An empty End sets no upper bound, so
// the zero RowRange is the whole table.
type RowRange struct {
	Start, End string
}

// Successor returns the first key after row.
func Successor(row string) string { return row + "\x00" }

// SingleRow returns the range of one row.
func SingleRow(row string) RowRange { return RowRange{row, Successor(row)} }

// Prefix returns the range of the rows that begin with prefix.
func Prefix(prefix string) RowRange {
	for i := len(prefix) - 1; i >= 0; i-- {
		if prefix[i] != 0xff {
			return RowRange{prefix, prefix[:i] + string([]byte{prefix[i] + 1})}
		}
	}
	return RowRange{Start: prefix}
}

// Contains reports whether row is in the range.
func (r RowRange) Contains(row string) bool { return r.Start <= row && r.EndsAfter(row) }

// EndsAfter reports whether row is in the range or before it.
func (r RowRange) EndsAfter(row string) bool { return r.End == "" || row < r.End }

// Empty reports whether no key is in the range.
func (r RowRange) Empty() bool { return r.End != "" && r.End <= r.Start }

// Intersect returns the keys that are in both ranges.
func (r RowRange) Intersect(s RowRange) RowRange {
	if r.End == "" || s.End != "" && s.End < r.End {
		r.End = s.End
	}
	r.Start = max(r.Start, s.Start)
	return r
}

// String shows the range with its keys quoted, and cut short if they are long.
func (r RowRange) String() string {
	if r.End == "" {
		return fmt.Sprintf("[%.40q, end)", r.Start)
	}
	return fmt.Sprintf("[%.40q, %.40q)", r.Start, r.End)
}
