package tablet

import (
	"slices"

	"github.com/tabletop-sim/tabletop/nodes/bigtable"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/entry"
)

// Limit ends a batch of a scan. A zero field sets no limit.
type Limit struct {
	Rows int // returned
	// Bytes counts what is examined, returned or not, so that a filter that passes
	// little cannot make one batch long. The row that reaches it is the last.
	Bytes int
}

// Batch is a run of whole rows.
type Batch struct {
	Rows []bigtable.Row
	More bool   // whether a limit ended the batch before the end of the range
	Next string // if so, the key from which to go on
}

// rowEnd says where a found row's key ends in read.keys, and its cells in read.cells.
type rowEnd struct {
	key, cell int
}

// Scan returns the first rows that are in both the range and the tablet, with the
// cells that pass a filter and that user may read. It may block.
func (t *Tablet) Scan(user string, rows bigtable.RowRange, f *bigtable.Filter, limit Limit) (Batch, error) {
	r := t.startRead(f)
	defer t.finishRead(r)
	if err := t.authorize(r, user); err != nil {
		return Batch{}, err
	}
	view, ends := &r.view, t.merge(r, rows.Intersect(t.rows))
	for examined := 0; ; {
		found, err := view.next()
		if err != nil {
			return Batch{}, err
		}
		if !found || limit.Rows > 0 && len(r.ends) >= limit.Rows || limit.Bytes > 0 && examined >= limit.Bytes {
			return Batch{Rows: r.foundRows(), More: found, Next: string(view.row)}, nil
		}
		stack(&r.row, view.sources[:ends[0]])
		for g := 1; g < len(ends); g++ {
			stack(&r.group, view.sources[ends[g-1]:ends[g]])
			r.finishGroup()
		}
		examined += len(view.row) + entry.Size(r.row.Layer) + r.wanted.Omitted
		r.wanted.Omitted = 0
		before := len(r.cells)
		if r.choose(r.row.Layer); len(r.cells) > before {
			r.keys = append(r.keys, view.row...)
			r.ends = append(r.ends, rowEnd{len(r.keys), len(r.cells)})
		}
	}
}

// merge fills the read's view with the memtables and then each locality group that
// it wants, and says where the sources of each of those end.
func (t *Tablet) merge(r *read, rows bigtable.RowRange) (ends []int) {
	view := &r.view
	view.add(t.scanMemtables(rows, &r.wanted)...)
	ends = append(ends, len(view.sources))
	for _, group := range t.schema.Groups {
		if !r.wantsGroup(group.Name) {
			continue
		}
		for _, f := range slices.Backward(t.files) {
			if f.Group == group.Name {
				view.add(f.table.Scan(rows.Intersect(f.rows), &r.wanted, t.cfg.ReadAhead))
			}
		}
		ends = append(ends, len(view.sources))
	}
	return ends
}

// foundRows copies out what a scan has found, in three allocations.
func (r *read) foundRows() []bigtable.Row {
	if len(r.ends) == 0 {
		return nil
	}
	keys, cells, rows := string(r.keys), slices.Clone(r.cells), make([]bigtable.Row, len(r.ends))
	var start rowEnd
	for i, end := range r.ends {
		rows[i] = bigtable.Row{Key: keys[start.key:end.key], Cells: cells[start.cell:end.cell:end.cell]}
		start = end
	}
	return rows
}
