package tablet

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/tabletop-sim/tabletop/nodes/bigtable"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/entry"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// Get returns the cells of a row that pass a filter and that user may read. It may
// block.
func (t *Tablet) Get(user, row string, f *bigtable.Filter) (bigtable.Row, error) {
	r := t.startRead(f)
	defer t.finishRead(r)
	if err := cmp.Or(t.schema.CheckRow(row), t.authorize(r, user)); err != nil {
		return bigtable.Row{}, err
	}
	return t.get(r, row)
}

// get stacks a row's layers, newest first: the memtables, before anything can
// block, and then the SSTables that there were at that moment.
func (t *Tablet) get(r *read, row string) (bigtable.Row, error) {
	if !t.rows.Contains(row) {
		return bigtable.Row{Key: row}, nil
	}
	files := t.files
	t.e.Charge(env.Lookup, 1+len(t.frozen))
	r.row.Reset()
	r.layer = t.memtable.Get(r.layer, row, &r.wanted, t)
	r.row.Underlay(r.layer)
	for _, m := range slices.Backward(t.frozen) {
		r.layer = m.Get(r.layer, row, &r.wanted, t)
		r.row.Underlay(r.layer)
	}

	r.keys = append(r.keys, row...)
	for i := range r.schema.Groups {
		if group := r.schema.Groups[i].Name; r.wantsGroup(group) {
			if err := r.getFromGroup(files, group, row); err != nil {
				return bigtable.Row{}, err
			}
		}
	}
	if r.wanted.Omitted > 0 {
		t.e.Probe(probePartOfRow)
	}
	r.choose(r.row.Layer)
	return bigtable.Row{Key: row, Cells: append([]bigtable.Cell(nil), r.cells...)}, nil
}

// getFromGroup adds to r.row what a locality group's SSTables hold of a row, whose key
// is also in r.keys. files is all of the tablet's, oldest first, and each counts only
// within its rows. It may block.
func (r *read) getFromGroup(files []file, group, row string) (err error) {
	r.group.Reset()
	for i := len(files) - 1; i >= 0; i-- {
		if f := &files[i]; f.Group == group && f.rows.Contains(row) {
			if r.layer, err = f.table.Get(r.layer, r.keys, &r.wanted); err != nil {
				return err
			}
			r.group.Underlay(r.layer)
		}
	}
	r.finishGroup()
	return nil
}

// read is the state of one Get, Scan or compaction. Its slices are reused by the next.
type read struct {
	e       env.Env
	schema  *bigtable.Schema
	now     bigtable.Timestamp
	user    string
	trusted bool // to read every family
	filter  bigtable.Filter
	pattern *regexp.Regexp
	wanted  entry.Selection // at least what the filter can pass

	layer      []entry.Entry
	view       merged
	row, group entry.Stack

	// What has been found so far.
	cells []bigtable.Cell
	keys  []byte
	ends  []rowEnd

	qualifier string // the last one met, which the next row may well share
	name      []byte // "family:qualifier", for the pattern
}

func (t *Tablet) startRead(f *bigtable.Filter) *read {
	var r *read
	if n := len(t.idleReads); n > 0 {
		r, t.idleReads = t.idleReads[n-1], t.idleReads[:n-1]
	} else {
		r = &read{e: t.e}
	}
	r.schema, r.now, r.filter, r.trusted, r.pattern = t.schema, t.now(), *f, false, nil
	r.cells, r.keys, r.ends = r.cells[:0], r.keys[:0], r.ends[:0]
	t.narrow(&r.wanted, f)
	return r
}

func (s *Store) finishRead(r *read) {
	r.view.reset()
	s.idleReads = append(s.idleReads, r)
}

// finishGroup adds one locality group's part to the row. A deletion of the row is
// written to every group, so each copy speaks only for its own group's files.
func (r *read) finishGroup() {
	if r.e.Bug(bugDeleteByTimestamp) {
		r.group.Layer = hideByTimestamp(r.group.Layer)
	}
	r.row.Underlay(entry.Cells(r.group.Layer))
}

// maxPatterns bounds the compiled column patterns that a server keeps.
const maxPatterns = 32

// authorize checks the read's filter on behalf of user.
func (s *Store) authorize(r *read, user string) (err error) {
	r.user = user
	if err := r.schema.CheckFilter(user, &r.filter); err != nil || r.filter.ColumnRegexp == "" {
		return err
	}
	if r.pattern = s.patterns[r.filter.ColumnRegexp]; r.pattern == nil {
		if len(s.patterns) == maxPatterns {
			clear(s.patterns)
		}
		if r.pattern, err = r.filter.Pattern(); err == nil {
			s.patterns[r.filter.ColumnRegexp] = r.pattern
		}
	}
	return err
}
