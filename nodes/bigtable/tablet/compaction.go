package tablet

import (
	"fmt"
	"slices"

	"github.com/tabletop-sim/tabletop/nodes/bigtable"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/entry"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/sstable"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// Compaction rewrites frozen memtables, or SSTables, as new SSTables (section 5.4).
// The server plans one, writes it, commits Replace's list to METADATA and installs
// it. Reads and writes go on meanwhile, and it may be abandoned before the commit.
// A minor compaction may overlap one of another kind, but not two of a kind.
type Compaction struct {
	tablet    *Tablet
	schema    *bigtable.Schema
	now       bigtable.Timestamp // by which cells have grown old
	memtables []frozen           // the input of a minor compaction, oldest first
	outputs   []output
}

// output is a compaction's work in one locality group.
type output struct {
	group    bigtable.LocalityGroup
	families []bigtable.Family // in the group, with the limits to enforce
	inputs   []file            // oldest first
	bottom   bool              // whether nothing older lies beneath the inputs
	written  file              // with a nil table if there was nothing to write
}

func (t *Tablet) newCompaction() *Compaction {
	// No later reader, on any server, may think young a cell that this drops as old.
	// The output's note carries the clock to them.
	if slices.ContainsFunc(t.schema.Families, func(f bigtable.Family) bool { return f.MaxAge > 0 }) {
		t.clock = t.now()
	}
	return &Compaction{tablet: t, schema: t.schema, now: t.clock}
}

func (c *Compaction) plan(group bigtable.LocalityGroup, inputs []file, bottom bool) {
	t := c.tablet
	var newer []file
	if len(inputs) > 0 {
		newer = t.files[slices.Index(t.files, inputs[len(inputs)-1])+1:]
	}
	out := output{group: t.cfg.effective(group), inputs: inputs, bottom: bottom}
	for _, f := range c.schema.Families {
		if f.Group == group.Name {
			if t.mayDeleteVersions(f.ID, newer) {
				f.MaxVersions = 0
			}
			out.families = append(out.families, f)
		}
	}
	c.outputs = append(c.outputs, out)
}

// Outputs returns the most files that the compaction writes.
func (c *Compaction) Outputs() int { return len(c.outputs) }

// Seq returns, for a minor compaction, the tablet's new redo point: the sequence
// number of the last record that its SSTables will reflect.
func (c *Compaction) Seq() uint64 { return c.memtables[len(c.memtables)-1].seq }

// Write writes the new SSTables under the given names, one for each of Outputs. It
// blocks. A group that has no rows to write gets no file, unless that would leave
// none at all to carry the tablet's note.
func (c *Compaction) Write(names []string) error {
	env.Assert(len(names) == len(c.outputs), "each output has a name")
	wroteAny := false
	for i := range c.outputs {
		out := &c.outputs[i]
		if err := c.write(out, names[i], !wroteAny && i == len(c.outputs)-1); err != nil {
			return fmt.Errorf("writing %s: %w", names[i], err)
		}
		wroteAny = wroteAny || out.written.table != nil
	}
	return nil
}

func (c *Compaction) write(out *output, name string, evenIfEmpty bool) error {
	t := c.tablet
	r := t.startRead(&bigtable.Filter{})
	defer t.finishRead(r)
	if err := c.merge(out, &r.view); err != nil {
		return err
	}
	layer, err := c.nextRow(out, r)
	if err != nil || len(layer) == 0 && !evenIfEmpty {
		return err
	}
	w, err := t.fs.Create(name)
	if err != nil {
		return err
	}
	builder := sstable.NewBuilder(t.e, w, out.group)
	for len(layer) > 0 {
		if err := builder.Add(r.view.row, layer); err != nil {
			return err
		}
		if layer, err = c.nextRow(out, r); err != nil {
			return err
		}
	}
	table, err := builder.Finish(t.note(), t.fs.Open(name), t.caches)
	if err == nil {
		out.written = file{Name: name, Group: out.group.Name, Size: table.Size(), table: table}
	}
	return err
}

// merge fills a view with an output's inputs, clipped to the tablet. It refuses any that
// hold a family newer than the schema, whose cells would be taken for a dropped family's.
func (c *Compaction) merge(out *output, view *merged) error {
	t := c.tablet
	var tallies entry.Tallies
	for _, m := range slices.Backward(c.memtables) {
		view.add(m.Scan(t.rows, new(entry.Selection), t))
		tallies = append(tallies, m.Tallies()...)
	}
	for _, f := range slices.Backward(out.inputs) {
		view.add(f.table.Stream(f.rows, t.cfg.ReadAhead))
		tallies = append(tallies, f.table.Tallies()...)
	}
	if slices.ContainsFunc(tallies, func(t entry.Tally) bool { return t.Family > c.schema.LastFamily }) {
		return ErrStaleSchema
	}
	return nil
}

// nextRow advances to the next row of which anything is to be kept, and returns
// that. It returns nothing at the end.
func (c *Compaction) nextRow(out *output, r *read) ([]entry.Entry, error) {
	for {
		if found, err := r.view.next(); !found {
			return nil, err
		}
		stack(&r.row, r.view.sources)
		layer := r.row.Layer
		c.tablet.e.Charge(env.Visit, len(layer))
		if out.bottom {
			layer = entry.Cells(layer)
		}
		if layer = collect(layer, out.families, c.now); len(layer) > 0 {
			return layer, nil
		}
	}
}

// Replace returns a tablet's list of files as it is after the compaction, oldest
// first. An output takes its inputs' place in that order. files is not changed.
func (c *Compaction) Replace(files []bigtable.File) []bigtable.File {
	files = slices.Clone(files)
	for _, out := range c.outputs {
		at := len(files) // a minor compaction's output is the newest
		for _, input := range out.inputs {
			at = slices.Index(files, input.File)
			env.Assert(at >= 0, "a compaction's inputs stay until it is committed")
			files = slices.Delete(files, at, at+1)
		}
		if out.written.table != nil {
			files = slices.Insert(files, at, out.written.File)
		}
	}
	return files
}

// Install switches reads over to the SSTables of a committed compaction.
func (t *Tablet) Install(c *Compaction) {
	list := c.Replace(t.Files())
	files := make([]file, len(list))
	for i, listed := range list {
		if at := slices.IndexFunc(t.files, func(f file) bool { return f.File == listed }); at >= 0 {
			files[i] = t.files[at]
		} else {
			files[i] = c.outputs[slices.IndexFunc(c.outputs, func(out output) bool { return out.written.File == listed })].written
		}
	}
	t.setFiles(files)
	if len(c.memtables) > 0 {
		env.Assert(t.frozen[0].Memtable == c.memtables[0].Memtable, "minor compactions are installed in order")
		t.frozen = slices.Delete(t.frozen, 0, len(c.memtables))
	}
}
