package command

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/tabletop-sim/tabletop/model/spec"
	"github.com/tabletop-sim/tabletop/nodes/bigtable"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/client"
	"github.com/tabletop-sim/tabletop/scenarios/cluster"
	"github.com/tabletop-sim/tabletop/scenarios/workload"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// A table was created by a command. Its operations go into the history, to be
// checked like a workload's, until a command does what the specification of a row
// cannot express. The history follows the newest version of each column.
type table struct {
	alias     string // its name in the history, where a name is never reused
	lives     int
	counters  map[cell]bool // whether a column that has been written is a counter
	unchecked string        // why it is no longer recorded
}

type cell struct {
	row    string
	column bigtable.Column
}

func (c *call) created(name string, families []bigtable.Family) {
	t := &table{alias: name, lives: 1, counters: map[cell]bool{}}
	if old := c.tables[name]; old != nil {
		t.lives = old.lives + 1
		t.alias = fmt.Sprintf("%s (%d)", name, t.lives)
	}
	c.tables[name] = t
	c.noteExpiry(name, families, nil)
}

// noteExpiry stops recording a table if one of these families expires its cells.
func (c *call) noteExpiry(name string, families []bigtable.Family, err error) {
	if slices.ContainsFunc(families, func(f bigtable.Family) bool { return f.MaxAge > 0 }) {
		c.stopRecording(name, "its cells were set to expire", err)
	}
}

// stopRecording gives up checking a table, unless err shows that nothing happened.
func (c *call) stopRecording(name, why string, err error) {
	if t := c.tables[name]; t != nil && workload.OutcomeOf(err) != spec.Failed {
		t.unchecked = cmp.Or(t.unchecked, why)
	}
}

// Unchecked has a sentence for each table whose later operations the history lacks.
func (p *Player) Unchecked() []string {
	var sentences []string
	for name, t := range env.Sorted(p.tables) {
		if t.unchecked != "" {
			sentences = append(sentences, fmt.Sprintf("Table %s is checked only up to when %s.", name, t.unchecked))
		}
	}
	return sentences
}

// Audit reads every table that the history follows, so that a lost write shows even
// if no command looked. It fails if one cannot be read within bound.
func (p *Player) Audit(e env.Env, libraries *cluster.Libraries, bound time.Duration) error {
	c, deadline := &call{p, libraries, e, &Output{}}, e.Now().Add(bound)
	for name, t := range env.Sorted(p.tables) {
		for t.unchecked == "" {
			err := c.scan(name, client.Query{}, func(bigtable.Row) {})
			if err == nil {
				break
			}
			if e.Now() >= deadline {
				return fmt.Errorf("table %s could not be read: %w", name, err)
			}
			e.Sleep(time.Second)
		}
	}
	return nil
}

// changing is calling, for a command that writes. The workload's checks would
// take a write to its table for one that nobody made.
func changing(name string, f func(*call) error) action {
	return calling(func(c *call) error {
		if name == workload.Table && c.tables[name] == nil {
			if _, err := c.Bigtable.Schema(name); err != nil {
				return err
			}
			return fmt.Errorf("table %s belongs to the scenario's workload, and can only be read; create another", name)
		}
		return f(c)
	})
}

// record begins an operation in the history, and returns the function that ends it.
func (c *call) record(name string, op spec.Op) func(spec.Result, error) {
	t := c.tables[name]
	if t == nil || t.unchecked != "" {
		return func(spec.Result, error) {}
	}
	op.Table = t.alias
	recorder := c.session.Recorder()
	index := recorder.Begin(c.e, op)
	c.out.Cause = uint64(c.e.Cause())
	return func(result spec.Result, err error) { recorder.End(index, workload.OutcomeOf(err), result) }
}

// mutationOp returns a mutation as the history has it.
func (c *call) mutationOp(name string, m bigtable.Mutation) spec.Op {
	op := spec.Op{Kind: spec.Mutate, Row: m.Row}
	for _, step := range m.Ops {
		change := spec.Mutation{Column: step.String(), Value: string(step.Value.Data), Timestamp: int64(step.Timestamp)}
		switch step.Kind {
		case bigtable.OpIncrement:
			c.use(name, cell{m.Row, step.Column}, true)
			return spec.Op{Kind: spec.Increment, Row: m.Row, Column: change.Column, Delta: step.Delta}
		case bigtable.OpDeleteRow:
			change = spec.Mutation{Kind: spec.DeleteRow}
		case bigtable.OpDeleteColumn:
			change.Kind = spec.DeleteColumn
		default:
			c.use(name, cell{m.Row, step.Column}, false)
			if change.Kind = spec.SetAt; step.Timestamp == bigtable.ServerTime {
				change.Kind = spec.Set
			} else if change.Timestamp >= spec.Assigned {
				c.stopRecording(name, "it was given a timestamp that a server might choose", nil)
			}
		}
		op.Mutations = append(op.Mutations, change)
	}
	return op
}

// use notes that a column holds a counter, or text.
func (c *call) use(name string, at cell, counter bool) {
	if t := c.tables[name]; t != nil {
		if was, used := t.counters[at]; used && was != counter {
			c.stopRecording(name, "a column was used for both text and a counter", nil)
		}
		t.counters[at] = counter
	}
}

// text returns a cell's value, in decimal if it is known to be a counter. t may be nil.
func (t *table) text(row string, c bigtable.Cell) (text string, isCounter bool) {
	if n, err := bigtable.Count(c.Value); err == nil && t != nil && t.counters[cell{row, c.Column}] {
		return strconv.FormatInt(n, 10), true
	}
	return string(c.Value.Data), false
}

func recordedFilter(f bigtable.Filter) *spec.Filter {
	if f.Families == nil && f.Columns == nil {
		return nil
	}
	filter := &spec.Filter{Families: f.Families}
	for _, column := range f.Columns {
		filter.Columns = append(filter.Columns, column.String())
	}
	return filter
}

func (c *call) newestCells(name string, row bigtable.Row) []spec.Cell {
	var cells []spec.Cell
	for i, cell := range row.Cells {
		if i == 0 || cell.Column != row.Cells[i-1].Column {
			value, _ := c.tables[name].text(row.Key, cell)
			cells = append(cells, spec.Cell{Column: cell.Column.String(), Timestamp: int64(cell.Timestamp), Value: value})
		}
	}
	return cells
}
