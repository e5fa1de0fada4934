package spec

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// row specifies a Bigtable row: a set of cells that mutations change one at a
// time and reads see between mutations.
//
// Every assigned timestamp is held as Assigned, and position gives their order.
// Two orders of operations that leave the same values thus leave equal rows.
type row struct {
	*schema
	columns []column // in the order of a read; each has a version
}

type column struct {
	name   string
	newest *version
}

// schema is what the rows of a table share.
type schema struct {
	versions map[string]int
	patterns map[string]*regexp.Regexp
}

// justAssigned marks the cells of the mutation being applied, which share a timestamp.
const justAssigned = Assigned + 1

func (r *row) Apply(op *Op) (State, Result, bool) {
	switch op.Kind {
	case Get:
		return r, Result{Value: r.newest(op.Column)}, true
	case Read:
		return r, Result{Cells: r.read(op.Filter)}, true
	case Put:
		return r.put(op.Column, op.Value), Result{}, true
	case Delete:
		return r.mutate(Mutation{Kind: DeleteColumn, Column: op.Column}), Result{}, true
	case Mutate:
		return r.mutate(op.Mutations...), Result{}, true
	case CAS:
		if r.newest(op.Column) != op.Expect {
			return r, Result{}, true
		}
		if len(op.Mutations) > 0 {
			return r.mutate(op.Mutations...), Result{Done: true}, true
		}
		return r.put(op.Column, op.Value), Result{Done: true}, true
	case Increment:
		n, ok := Count(r.newest(op.Column))
		n += op.Delta
		return r.put(op.Column, strconv.FormatInt(n, 10)), Result{Number: n}, ok
	case Append:
		joined := r.newest(op.Column).Data + op.Value
		return r.put(op.Column, joined), Result{Value: Some(joined)}, true
	default:
		return r, Result{}, false
	}
}

func (r *row) Equal(other State) bool {
	o, ok := other.(*row)
	return ok && (r == o || slices.EqualFunc(r.columns, o.columns, func(a, b column) bool {
		return a.name == b.name && a.newest.equal(b.newest)
	}))
}

func (r *row) String() string { return describeCells(r.read(nil)) }

func (r *row) find(name string) (int, bool) {
	return slices.BinarySearchFunc(r.columns, name, func(c column, name string) int { return compareColumns(c.name, name) })
}

func (r *row) newest(column string) Value {
	if i, found := r.find(column); found {
		return Some(r.columns[i].newest.value)
	}
	return Value{}
}

func (r *row) put(column, value string) *row {
	return r.mutate(Mutation{Kind: Set, Column: column, Value: value})
}

func (r *row) mutate(mutations ...Mutation) *row {
	next := &row{r.schema, slices.Clone(r.columns)}
	for _, m := range mutations {
		switch m.Kind {
		case Set:
			next.set(m.Column, justAssigned, m.Value)
		case SetAt:
			next.set(m.Column, m.Timestamp, m.Value)
		default:
			for i, c := range next.columns {
				next.columns[i].newest = m.leaves(c)
			}
			next.columns = slices.DeleteFunc(next.columns, func(c column) bool { return c.newest == nil })
		}
	}
	for _, c := range next.columns {
		if c.newest.timestamp == justAssigned {
			c.newest.timestamp = Assigned // no other row has this version yet
		}
	}
	return next
}

// set adds a cell to a row that is being made, and drops the oldest of its column if
// the family keeps no more.
func (r *row) set(name string, timestamp int64, value string) {
	i, found := r.find(name)
	if !found {
		r.columns = slices.Insert(r.columns, i, column{name: name})
	}
	kept, declared := r.versions[familyOf(name)]
	if !declared {
		kept = 1
	}
	c := &r.columns[i]
	if c.newest = c.newest.with(timestamp, value); kept > 0 {
		c.newest = c.newest.first(kept)
	}
}

// leaves returns what a deletion leaves of a column.
func (m Mutation) leaves(c column) *version {
	switch {
	case m.Kind == DeleteRow, m.Kind == DeleteFamily && familyOf(c.name) == m.Column, m.Kind == DeleteColumn && c.name == m.Column:
		return nil
	case m.Kind == DeleteVersions && c.name == m.Column:
		return c.newest.without(m.Timestamp, m.Before)
	default:
		return c.newest
	}
}

func (r *row) read(f *Filter) []Cell {
	if f == nil {
		f = &Filter{}
	}
	passed := make([]Cell, 0, len(r.columns))
	for _, c := range r.columns {
		if !r.passes(f, c.name) {
			continue
		}
		for v, n := c.newest, 0; v != nil && (f.Versions == 0 || n < f.Versions); v = v.older {
			if within(v.timestamp, f.From, f.Before) {
				passed, n = append(passed, Cell{c.name, v.timestamp, v.value}), n+1
			}
		}
	}
	return passed
}

func (s *schema) passes(f *Filter, column string) bool {
	named := slices.Contains(f.Families, familyOf(column)) || slices.Contains(f.Columns, column)
	if !named && len(f.Families)+len(f.Columns) > 0 {
		return false
	}
	if f.Pattern == "" {
		return true
	}
	if s.patterns[f.Pattern] == nil {
		s.patterns[f.Pattern] = regexp.MustCompile(wholly(f.Pattern)) // Validate has compiled it
	}
	return s.patterns[f.Pattern].MatchString(column)
}

// wholly makes a pattern match whole names only, with a dot for any character.
func wholly(pattern string) string { return `^(?s:` + pattern + `)$` }

func within(timestamp, from, before int64) bool {
	return from <= timestamp && (before == 0 || timestamp < before)
}

func familyOf(column string) string {
	family, _, _ := strings.Cut(column, ":")
	return family
}

// compareColumns orders by family and then by qualifier.
func compareColumns(a, b string) int {
	return cmp.Or(strings.Compare(familyOf(a), familyOf(b)), strings.Compare(a, b))
}

func compareRow(r RowCells, key string) int { return strings.Compare(r.Row, key) }
