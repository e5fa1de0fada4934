package workload

import (
	"fmt"
	"slices"
	"time"

	"github.com/tabletop-sim/tabletop/model/spec"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// A recovery is the time that a cluster has, once the faults have stopped, to serve again.
type recovery struct {
	e        env.Env
	bound    time.Duration
	deadline env.Time
}

func newRecovery(e env.Env, bound time.Duration) recovery {
	return recovery{e, bound, e.Now().Add(bound)}
}

// insist repeats an attempt until it succeeds, or fails after the deadline.
func (r recovery) insist(what string, backoff env.Backoff, attempt func() error) error {
	for ; ; backoff.Sleep(r.e) {
		err := attempt()
		if err == nil {
			return nil
		}
		if r.e.Now() >= r.deadline {
			return fmt.Errorf("%s still failed %v after the faults had stopped: %w", what, r.bound, err)
		}
	}
}

// finalWindow is how many rows Final works on at a time, for each thousand or part.
const finalWindow = 16

// Final reads everything that the workload may have written, and then writes to
// each of those rows. The reads join the history, where the checker finds any
// write that was lost. An error means that some row did not serve within bound.
func (w *Workload) Final(e env.Env, bound time.Duration) error {
	if w.cfg.Kind == None {
		return nil
	}
	s := w.session(e, w.setting.Clients)
	limit, backoff := newRecovery(e, bound), env.Backoff{Min: 100 * time.Millisecond, Max: 5 * time.Second}
	if err := limit.insist("opening the table", backoff, s.open); err != nil {
		return err
	}
	rows := w.finalOperations()
	return env.InParallel(e, "check every row", len(rows), finalWindow*(1+len(rows)/1000), func(i int) error {
		for _, o := range rows[i] {
			if err := limit.insist(fmt.Sprintf("a %s of row %q", o.Op, o.Row), backoff, func() error {
				o.Deadline = max(limit.deadline.Sub(e.Now()), time.Second)
				_, err := s.do(&o)
				return err
			}); err != nil {
				return err
			}
		}
		return nil
	})
}

// finalOperations returns what Final does to each row. A history of register
// operations stays one, so that other checkers can read it.
func (w *Workload) finalOperations() [][]Operation {
	columns, simple := w.touched()
	var rows [][]Operation
	for row, used := range env.Sorted(columns) {
		var operations []Operation
		if !simple {
			used, operations = nil, []Operation{{Op: string(spec.Read), Row: row}}
		}
		for _, column := range used {
			o := Operation{Op: string(spec.Get), Row: row, Column: column}
			if w.codec.uses[column] == spec.Increment {
				o.Op, o.Delta = string(spec.Increment), 1
			}
			operations = append(operations, o)
		}
		w.finals++
		rows = append(rows, append(operations, Operation{
			Op: string(spec.Put), Row: row, Column: w.cfg.Families[0].Name + ":end", Value: fmt.Sprint("end", w.finals, "."),
		}))
	}
	if !simple {
		rows = append(rows, []Operation{{Op: string(spec.Scan), Limit: longestScan}}) // for rows that nobody wrote
	}
	return rows
}

// touched returns the columns that the history names in each row, and whether it
// has only register operations. Every tablet that the table began with has a row.
func (w *Workload) touched() (columns map[string][]string, simple bool) {
	columns, simple = map[string][]string{}, true
	for _, row := range append(w.cfg.splitKeys(), Config{Rows: w.cfg.Rows}.Row(0)) {
		columns[row] = []string{w.cfg.Families[0].Name + ":q"}
	}
	history := w.setting.Recorder.History()
	for i := range history.Ops {
		op := &history.Ops[i]
		if op.Table != Table {
			continue
		}
		simple = simple && len(op.Mutations) == 0 && op.Kind != spec.Read && op.Kind != spec.Scan
		if op.Kind != spec.Scan && !slices.Contains(columns[op.Row], op.Column) {
			columns[op.Row] = append(columns[op.Row], op.Column)
		}
	}
	return columns, simple
}
