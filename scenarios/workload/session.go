package workload

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tabletop-sim/tabletop/model/spec"
	"github.com/tabletop-sim/tabletop/nodes/bigtable"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/client"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// A session performs operations in one process, and records them.
type session struct {
	*Workload
	e      env.Env
	number int
	guest  bool
	client *client.Client
	table  *client.Table
}

// session returns a session whose operations the history ascribes to client
// number. The guests are clients 1, 2 and so on; any others are staff.
func (w *Workload) session(e env.Env, number int) *session {
	s := &session{Workload: w, e: e, number: number}
	user := staff
	if 1 <= number && number <= w.cfg.Guests && number < w.setting.Clients {
		s.guest, user = true, guest
	}
	s.client = w.setting.Connect(e, user)
	return s
}

func (s *session) open() error {
	if s.table != nil {
		return nil
	}
	table, err := s.client.Open(Table)
	if err == nil {
		s.table = table
	}
	return err
}

// perform does one operation or one batch, less the writes to crowded rows.
func (s *session) perform(operations []*Operation) {
	if o := operations[0]; len(operations) == 1 {
		if writes := o.isMutation() || o.Op == readModifyWrite; !writes || !s.crowded(o.Row) {
			_, _ = s.do(o) // the history has the outcome
		}
		return
	}
	var indexes []int
	var mutations []bigtable.Mutation
	for _, o := range operations {
		if !s.crowded(o.Row) {
			op := s.prepare(o)
			indexes, mutations = append(indexes, s.begin(op)), append(mutations, s.codec.mutation(&op))
		}
	}
	if len(indexes) == 0 {
		return
	}
	for _, index := range indexes[:len(indexes)-1] {
		s.e.Serves(env.Cause(s.recorded(index).Cause))
	}
	for i, outcome := range s.tableFor(operations[0]).ApplyBatch(mutations) {
		s.applied(indexes[i], outcome.Result, outcome.Err)
	}
}

// recorded returns an operation of the history. It is good until the next begins.
func (s *session) recorded(index int) *spec.Op { return &s.setting.Recorder.History().Ops[index] }

func (s *session) tableFor(o *Operation) *client.Table {
	if o.Deadline > 0 {
		return s.table.WithDeadline(o.Deadline)
	}
	return s.table
}

// prepare returns o as this session's operation.
func (s *session) prepare(o *Operation) spec.Op {
	op := s.request(o)
	op.Client = s.number
	if o.Op == swap {
		op.Expect = s.latest[cell{op.Row, op.Column}]
	}
	return op
}

func (s *session) do(o *Operation) (spec.Op, error) {
	op, table := s.prepare(o), s.tableFor(o)
	var index int
	var err error
	switch {
	case o.Op == readModifyWrite:
		return s.transact(table, op)
	case op.Kind == spec.Scan:
		index, err = s.scan(table, op, o.Scripted)
	case op.ReadOnly():
		index, err = s.read(table, op)
	default:
		index = s.begin(op)
		var answer bigtable.Result
		answer, err = table.Apply(s.codec.mutation(&op))
		s.applied(index, answer, err)
	}
	return *s.recorded(index), err
}

func (s *session) applied(index int, answer bigtable.Result, err error) {
	var result spec.Result
	if err == nil {
		result = s.codec.result(s.recorded(index), answer)
	}
	s.end(index, result, err)
}

func (s *session) read(table *client.Table, op spec.Op) (int, error) {
	index := s.begin(s.visible(op))
	row, err := table.Read(op.Row, filterOf(&op))
	if op.Kind == spec.Get {
		s.end(index, spec.Result{Value: s.codec.only(op.Column, row.Cells)}, err)
	} else {
		s.end(index, spec.Result{Cells: s.codec.cells(row)}, err)
	}
	return index, err
}

func (s *session) scan(table *client.Table, op spec.Op, scripted bool) (int, error) {
	index := s.begin(s.visible(op))
	query := client.Query{Range: bigtable.RowRange{Start: op.Row, End: op.EndRow}, Filter: filterOf(&op), Limit: op.Limit}
	if scripted {
		query.Script = "emit.row()"
	}
	var result spec.Result
	for row, err := range table.Scan(query) {
		if err == nil {
			result.Rows = append(result.Rows, spec.RowCells{Row: row.Key, Cells: s.codec.cells(row)})
			continue
		}
		if n := len(result.Rows); n > 0 && (op.Limit == 0 || n < op.Limit) {
			// The rows that did come must be right: it was a scan of that many.
			s.recorded(index).Limit = n
			s.end(index, result, nil)
		} else {
			s.end(index, result, err)
		}
		return index, err
	}
	s.end(index, result, nil)
	return index, nil
}

// transact records each attempt of a read-modify-write as a cas on what it read.
func (s *session) transact(table *client.Table, op spec.Op) (spec.Op, error) {
	attempt := -1
	answer, err := table.ReadModifyWrite(op.Row, []bigtable.Column{columnOf(op.Column)}, func(row bigtable.Row) ([]bigtable.Op, error) {
		if attempt >= 0 {
			s.end(attempt, spec.Result{}, errOvertaken)
		}
		op.Expect = s.codec.only(op.Column, row.Cells)
		attempt = s.begin(op)
		return s.codec.mutation(&op).Ops, nil
	})
	if attempt < 0 {
		attempt = s.begin(op)
	}
	s.applied(attempt, answer, err)
	return *s.recorded(attempt), err
}

const errOvertaken env.Error = "the row changed after it was read"

// OutcomeOf returns what a history says of an operation that Bigtable's client ended with err.
func OutcomeOf(err error) spec.Outcome {
	switch {
	case err == nil:
		return spec.OK
	case errors.Is(err, client.ErrUnknown):
		return spec.Unknown
	default:
		return spec.Failed
	}
}

// end records the return of an operation.
func (s *session) end(index int, result spec.Result, err error) {
	op, outcome := s.recorded(index), OutcomeOf(err)
	s.setting.Recorder.End(index, outcome, result)
	s.settle(index)
	if outcome == spec.OK {
		s.remember(op)
	}
	if complaint := s.judge(op, err); complaint != "" && len(s.violations) < mostViolations {
		s.violations = append(s.violations, fmt.Sprintf("client %d's %v on row %q at %v %s", op.Client, op, op.Row, op.CallTime, complaint))
	}
}

const mostViolations = 20

// remember keeps a guess at what each column holds, so that most swaps succeed.
func (s *session) remember(op *spec.Op) {
	switch {
	case op.Kind == spec.Get || op.Kind == spec.Delete:
		s.latest[cell{op.Row, op.Column}] = op.Result.Value
	case op.ReadOnly():
		for _, c := range slices.Backward(op.Result.Cells) {
			if op.Filter == nil {
				s.latest[cell{op.Row, c.Column}] = spec.Some(c.Value)
			}
		}
	case len(op.Mutations) > 0:
		for _, m := range op.Mutations {
			if m.Kind == spec.Set || m.Kind == spec.DeleteColumn {
				s.latest[cell{op.Row, m.Column}] = spec.Value{Data: m.Value, Present: m.Kind == spec.Set}
			}
		}
	case op.Kind == spec.Put || op.Kind == spec.CAS:
		s.latest[cell{op.Row, op.Column}] = spec.Some(op.Value)
	}
}
