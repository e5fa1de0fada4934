package tablet

import (
	"cmp"
	"slices"

	"github.com/tabletop-sim/tabletop/nodes/bigtable"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/entry"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// narrow sets a selection to what a filter needs of the memtables and files that the
// tablet has now.
func (t *Tablet) narrow(s *entry.Selection, f *bigtable.Filter) {
	*s = entry.Selection{Families: s.Families[:0], Columns: s.Columns[:0]}
	for _, name := range f.Families {
		if family := t.schema.Family(name); family != nil {
			s.Families = append(s.Families, family.ID)
		}
	}
	for _, c := range f.Columns {
		if family := t.schema.Family(c.Family); family != nil {
			s.Columns = append(s.Columns, entry.Column{Family: family.ID, Qualifier: c.Qualifier})
		}
	}
	// The newest versions are enough, unless some may be too new or may have been deleted.
	if f.MaxVersions > 0 && f.Time.Until == 0 && !t.mayDeleteVersions(entry.AnyFamily, t.files) {
		s.Versions = f.MaxVersions
	}
}

// wantsGroup reports whether the read may return anything from a locality group.
// If not, it need not touch that group's files.
func (r *read) wantsGroup(group string) bool {
	for i := range r.schema.Families {
		if f := &r.schema.Families[i]; f.Group == group && r.wantsFamily(f) {
			return true
		}
	}
	return false
}

func (r *read) wantsFamily(f *bigtable.Family) bool {
	return (r.trusted || f.Readers.Admits(r.user)) && (r.wantsAllOf(f) ||
		slices.ContainsFunc(r.filter.Columns, func(c bigtable.Column) bool { return c.Family == f.Name }))
}

func (r *read) wantsAllOf(f *bigtable.Family) bool {
	return len(r.filter.Families)+len(r.filter.Columns) == 0 || slices.Contains(r.filter.Families, f.Name)
}

func (r *read) wantsColumn(f *bigtable.Family, qualifier []byte) bool {
	named := func(c bigtable.Column) bool { return c.Qualifier == string(qualifier) && c.Family == f.Name }
	if !r.wantsAllOf(f) && !slices.ContainsFunc(r.filter.Columns, named) {
		return false
	}
	if r.pattern == nil {
		return true
	}
	r.name = append(append(append(r.name[:0], f.Name...), ':'), qualifier...)
	r.e.Charge(env.Match, len(r.name))
	return r.pattern.Match(r.name)
}

// choose appends to r.cells those of a whole row's cells that the read returns.
func (r *read) choose(row []entry.Entry) {
	r.e.Charge(env.Visit, len(row))
	if r.e.Bug(bugDeleteByTimestamp) {
		row = hideByTimestamp(row)
	}
	first, inOrder := len(r.cells), true
	var family *bigtable.Family
	for row = entry.Cells(row); len(row) > 0; {
		versions := firstColumn(row)
		row = row[len(versions):]
		if family == nil || family.ID != versions[0].Family {
			if family = r.schema.FamilyByID(versions[0].Family); family == nil || !r.wantsFamily(family) {
				family = nil
				continue
			}
			inOrder = inOrder && (len(r.cells) == first || r.cells[len(r.cells)-1].Family < family.Name)
		}
		if r.wantsColumn(family, versions[0].Qualifier) {
			r.chooseVersions(family, kept(family, versions, r.now))
		}
	}
	// Families are stored in order of ID, and returned in order of name.
	if !inOrder {
		slices.SortStableFunc(r.cells[first:], func(a, b bigtable.Cell) int { return cmp.Compare(a.Family, b.Family) })
	}
}

func (r *read) chooseVersions(family *bigtable.Family, versions []entry.Entry) {
	chosen := 0
	for i := range versions {
		v := &versions[i]
		if !r.filter.Time.Contains(v.Timestamp) {
			continue
		}
		if r.qualifier != string(v.Qualifier) {
			r.qualifier = string(v.Qualifier)
		}
		column := bigtable.Column{Family: family.Name, Qualifier: r.qualifier}
		r.cells = append(r.cells, bigtable.Cell{Column: column, Timestamp: v.Timestamp, Value: v.Value})
		r.e.Charge(env.Copy, v.Size())
		if chosen++; chosen == r.filter.MaxVersions {
			return
		}
	}
}
