package workload

import (
	"cmp"
	"errors"
	"slices"

	"github.com/tabletop-sim/tabletop/model/spec"
	"github.com/tabletop-sim/tabletop/nodes/bigtable"
)

// visible returns a read as the specification should judge it. A guest who names
// no family sees those that are not private, as if it had named them.
func (s *session) visible(op spec.Op) spec.Op {
	filter := *cmp.Or(op.Filter, &spec.Filter{})
	if !s.guest || op.Kind == spec.Get || len(filter.Families)+len(filter.Columns) > 0 {
		return op
	}
	for _, f := range s.cfg.Families {
		if !f.Private {
			filter.Families = append(filter.Families, f.Name)
		}
	}
	op.Filter = new(filter)
	return op
}

// judge says what is wrong with the fact that op was refused, or that it was not.
func (s *session) judge(op *spec.Op, err error) string {
	forbidden := s.guest && s.names(op, func(f Family) bool { return f.Private })
	switch {
	case err == nil && forbidden:
		return "succeeded, though a guest may not use a private family"
	case err == nil:
		return ""
	case errors.Is(err, bigtable.ErrDenied) && forbidden:
		return ""
	case errors.Is(err, bigtable.ErrQuota) && s.names(op, func(f Family) bool { return f.Quota > 0 }):
		return ""
	}
	for _, refusal := range []error{
		bigtable.ErrDenied, bigtable.ErrQuota, bigtable.ErrInvalid, bigtable.ErrNoTable, bigtable.ErrNoFamily, bigtable.ErrNotCounter,
	} {
		if errors.Is(err, refusal) {
			return "was refused without cause: " + err.Error()
		}
	}
	return ""
}

// names reports whether op names a family of some sort. Deleting a row names all.
func (s *session) names(op *spec.Op, sort func(Family) bool) bool {
	return slices.ContainsFunc(s.cfg.Families, func(f Family) bool {
		in := func(column string) bool { return columnOf(column).Family == f.Name }
		changes := func(m spec.Mutation) bool { return m.Kind == spec.DeleteRow || in(m.Column) }
		return sort(f) && (in(op.Column) || slices.ContainsFunc(op.Mutations, changes) ||
			op.Filter != nil && (slices.ContainsFunc(op.Filter.Families, in) || slices.ContainsFunc(op.Filter.Columns, in)))
	})
}
