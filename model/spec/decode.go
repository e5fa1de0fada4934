package spec

import (
	"cmp"
	"encoding/json/v2"
	"fmt"
	"slices"
	"strconv"
)

// op turns a line into a valid operation.
func (l *line) op() (Op, error) {
	op := Op{
		Client: l.Client, CallTime: l.CallTime, ReturnTime: l.ReturnTime, Cause: l.Cause,
		Kind: l.Op, Outcome: l.Outcome, Table: l.Table.Data, Row: l.Row.Data, Column: l.Column.Data,
		Value: l.Value.Data, Expect: l.Expect.Value, Shared: l.Shared, EndRow: l.EndRow.Data, Limit: l.Limit,
		Call: orZero(l.Call), Return: orZero(l.Return), Delta: orZero(l.Delta),
		Mutations: mapped(l.Mutations, mutationJSON.decode),
	}
	if f := l.Filter; f != nil {
		op.Filter = &Filter{mapped(f.Families, text.data), mapped(f.Columns, text.data), f.Pattern, f.From, f.Before, f.Versions}
	}
	f := formOf(&op)
	if key := l.missing(f); key != "" {
		return op, fmt.Errorf("the operation needs %q", key)
	}
	if err := op.Validate(); err != nil {
		return op, err
	}
	for _, m := range l.Mutations {
		if key := m.missing(); key != "" {
			return op, fmt.Errorf("the %s mutation needs %q", m.Op, key)
		}
		if m.Timestamp != nil && m.Op != SetAt {
			return op, fmt.Errorf(`the %s mutation takes no "timestamp"; only set-at does`, m.Op)
		}
	}
	if op.Outcome != OK || f.result == "" {
		return op, nil
	}
	if op.Kind == Acquire {
		op.Result.Number = l.Generation
	}
	if !op.decodeResult(l.Result, f.result) {
		return op, fmt.Errorf(`the "result" of %s must be %s, not %s`, op.Kind, f.result, name(string(l.Result)))
	}
	return op, nil
}

func orZero(n *int64) int64 {
	if n == nil {
		return 0
	}
	return *n
}

// missing returns a key that the line needs and lacks, if there is one.
func (l *line) missing(f form) string {
	return cmp.Or(
		keyIf(l.Op == "", "op"),
		keyIf(l.Outcome == "", "outcome"),
		keyIf(l.Call == nil, "call"),
		keyIf(l.Return == nil && l.Outcome == OK, "return"),
		keyIf(!l.Row.Present && l.Op != Scan, "row"),
		keyIf(f.column && !l.Column.Present, "column"),
		keyIf(f.expect && !l.Expect.given, "expect"),
		keyIf(f.value && !l.Value.Present, "value"),
		keyIf(l.Op == Increment && l.Delta == nil, "delta"),
		keyIf(l.Op == Mutate && len(l.Mutations) == 0, "mutations"),
		keyIf(f.result != "" && l.Outcome == OK && l.Result == nil, "result"),
	)
}

func (m mutationJSON) missing() string {
	return cmp.Or(
		keyIf(m.Op == DeleteFamily && !m.Family.Present, "family"),
		keyIf(m.Op != DeleteFamily && m.Op != DeleteRow && !m.Column.Present, "column"),
		keyIf((m.Op == Set || m.Op == SetAt) && !m.Value.Present, "value"),
		keyIf(m.Op == SetAt && m.Timestamp == nil, "timestamp"),
	)
}

func keyIf(missing bool, key string) string {
	if missing {
		return key
	}
	return ""
}

func (m mutationJSON) decode() Mutation {
	decoded := Mutation{m.Op, m.Column.Data, cmp.Or(orZero(m.Timestamp), m.From), m.Before, m.Value.Data}
	if m.Op == DeleteFamily {
		decoded.Column = m.Family.Data
	}
	return decoded
}

// decodeResult sets the result, and reports whether data has the right form.
func (op *Op) decodeResult(data []byte, f resultForm) bool {
	r := &op.Result
	r.Counter = op.Kind == Get && (data[0] == '-' || '0' <= data[0] && data[0] <= '9')
	var err error
	switch {
	case f == numberResult || r.Counter:
		r.Number, err = strconv.ParseInt(string(data), 10, 64)
	case f == doneResult:
		r.Done = string(data) == "true"
		return r.Done || string(data) == "false"
	case f == valueResult:
		var t text
		err = t.UnmarshalJSON(data)
		r.Value = t.Value
	case f == cellsResult:
		var cells []cellJSON
		if json.Unmarshal(data, &cells, lenient) != nil || slices.ContainsFunc(cells, cellJSON.incomplete) {
			return false
		}
		r.Cells = mapped(cells, cellJSON.decode)
	default:
		var rows []rowJSON
		if json.Unmarshal(data, &rows, lenient) != nil || slices.ContainsFunc(rows, rowJSON.incomplete) {
			return false
		}
		r.Rows = mapped(rows, func(j rowJSON) RowCells { return RowCells{j.Row.Data, mapped(j.Cells, cellJSON.decode)} })
	}
	return err == nil
}

func (c cellJSON) incomplete() bool {
	return !c.Column.Present || c.Timestamp == nil || !c.Value.Present
}

func (c cellJSON) decode() Cell { return Cell{c.Column.Data, *c.Timestamp, c.Value.Data} }

func (r rowJSON) incomplete() bool {
	return !r.Row.Present || r.Cells == nil || slices.ContainsFunc(r.Cells, cellJSON.incomplete)
}
