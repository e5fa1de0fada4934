package trace

import (
	"cmp"
	"slices"
	"time"

	"github.com/tabletop-sim/tabletop/scenarios/result"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// A memory decides how much of the past the tables keep.
type memory struct {
	now   func() time.Duration
	room  int           // for how many more rows that are no longer true
	focus time.Duration // rows that were true at this moment are always kept
	full  time.Duration // when a row was first forgotten, or 0
}

// keeps reports whether to remember something that was true for a while.
func (m *memory) keeps(past result.Interval) bool {
	if past.From == past.Until {
		return false
	}
	if m.room > 0 || past.Overlaps(result.Interval{From: m.focus, Until: m.focus}) {
		m.room--
		return true
	}
	m.full = cmp.Or(m.full, past.Until)
	return false
}

// A table is one part of the cluster's state, with the time for which each of its
// rows was true.
type table[K cmp.Ordered] struct {
	*memory
	past    result.StateTable
	current map[K]result.StateRow
}

func newTable[K cmp.Ordered](m *memory, title string, header ...string) *table[K] {
	return &table[K]{m, result.StateTable{Title: title, Header: header}, map[K]result.StateRow{}}
}

func (t *table[K]) set(key K, cells ...string) {
	if !slices.Equal(t.current[key].Cells, cells) {
		t.remove(key)
		t.current[key] = result.StateRow{From: t.now(), Until: env.Forever, Cells: cells}
	}
}

func (t *table[K]) remove(key K) {
	row, ok := t.current[key]
	delete(t.current, key)
	if row.Until = t.now(); ok && t.keeps(row.Interval) {
		t.past.Rows = append(t.past.Rows, row)
	}
}

// history returns the rows of the past and then, in order of key, of the present.
func (t *table[K]) history() result.StateTable {
	all := t.past
	all.Rows = slices.Clone(all.Rows)
	for _, row := range env.Sorted(t.current) {
		all.Rows = append(all.Rows, row)
	}
	return all
}
