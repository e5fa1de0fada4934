package bigtable

import "github.com/tabletop-sim/tabletop/sim/env"

// Mutation is an atomic change to one row. If every condition holds of the row
// as it stands, the operations are applied in order, each seeing the effect of
// those before it. Otherwise, or if any of them fails, nothing changes.
//
// The server gives each mutation one timestamp: its wall clock, or one more than
// the last that the tablet gave out if that is higher. These rise strictly for
// any one row, across crashes, moves, splits and merges. Timestamps that clients
// choose have no effect on them.
type Mutation struct {
	Row string
	If  []Condition
	Ops []Op
}

// OpKind says what an Op does.
type OpKind uint8

// The kinds of operation. The functions of the same names give their meaning.
const (
	OpSet OpKind = iota
	OpDeleteVersions
	OpDeleteColumn
	OpDeleteFamily
	OpDeleteRow
	OpIncrement
	OpAppend
)

// Op is one step of a mutation. A delete removes the cells that are there at that
// step. It never hides a later write, whatever the timestamps.
type Op struct {
	Kind OpKind
	Column
	Timestamp Timestamp // of a Set
	Versions  TimeRange // of a DeleteVersions
	Value     env.Blob  // of a Set or an Append
	Delta     int64     // of an Increment
}

// Set writes a cell at the mutation's timestamp.
func Set(c Column, value env.Blob) Op { return SetAt(c, ServerTime, value) }

// SetAt writes a cell at t, replacing any of that column and timestamp. If the
// column now has more versions than its family keeps, the one with the lowest
// timestamp is gone for good, even if it is the one just written.
func SetAt(c Column, t Timestamp, value env.Blob) Op {
	return Op{Kind: OpSet, Column: c, Timestamp: t, Value: value}
}

// DeleteVersions removes the versions of a column in a time range. It is
// ErrInvalid in a family with MaxVersions, where it would uncover an older
// version or not according to whether a compaction had run.
func DeleteVersions(c Column, versions TimeRange) Op {
	return Op{Kind: OpDeleteVersions, Column: c, Versions: versions}
}

// DeleteVersion is DeleteVersions of the single timestamp t.
func DeleteVersion(c Column, t Timestamp) Op { return DeleteVersions(c, TimeRange{t, t + 1}) }

// DeleteColumn removes every version of a column.
func DeleteColumn(c Column) Op { return Op{Kind: OpDeleteColumn, Column: c} }

// DeleteFamily removes every cell that the row has in a family.
func DeleteFamily(family string) Op { return Op{Kind: OpDeleteFamily, Family: family} }

// DeleteRow removes every cell of the row.
func DeleteRow() Op { return Op{Kind: OpDeleteRow} }

// Increment adds delta to the newest version of a counter, wrapping on overflow.
// A column with no cell counts as zero; a value that is not eight bytes long
// fails the mutation with ErrNotCounter. The sum is Set at the mutation's
// timestamp or, if the version read has a higher one, at one above that.
func Increment(c Column, delta int64) Op { return Op{Kind: OpIncrement, Column: c, Delta: delta} }

// Append adds suffix to the end of the newest version, or of an empty value if
// there is none. The result is written as Increment's is. A mutation whose results
// would come to more than MaxResults fails with ErrTooLarge.
func Append(c Column, suffix env.Blob) Op { return Op{Kind: OpAppend, Column: c, Value: suffix} }

// Reads reports whether the operation's effect depends on what the row holds.
func (o *Op) Reads() bool { return o.Kind == OpIncrement || o.Kind == OpAppend }

// Test says what a Condition asks.
type Test uint8

// The tests. The functions of the same names give their meaning.
const (
	TestEquals Test = iota
	TestAbsent
	TestPresent
	TestNewestAt
)

// Condition is a test of the newest version of one column.
type Condition struct {
	Test Test
	Column
	Value     env.Blob  // of IfEquals
	Timestamp Timestamp // of IfNewestAt
}

// IfEquals holds if the column has a cell and the newest has this value.
func IfEquals(c Column, value env.Blob) Condition {
	return Condition{Test: TestEquals, Column: c, Value: value}
}

// IfAbsent holds if the column has no cell.
func IfAbsent(c Column) Condition { return Condition{Test: TestAbsent, Column: c} }

// IfPresent holds if the column has a cell.
func IfPresent(c Column) Condition { return Condition{Test: TestPresent, Column: c} }

// IfNewestAt holds if the column has a cell and the newest has timestamp t. With
// IfAbsent it lets a client read a row, compute anything, and write the outcome
// only if what it read still stands.
func IfNewestAt(c Column, t Timestamp) Condition {
	return Condition{Test: TestNewestAt, Column: c, Timestamp: t}
}

// Holds evaluates the condition on a row.
func (c Condition) Holds(row Row) bool {
	newest, present := row.Newest(c.Column)
	switch c.Test {
	case TestEquals:
		return present && newest.Value.Equal(c.Value)
	case TestNewestAt:
		return present && newest.Timestamp == c.Timestamp
	default:
		return present == (c.Test == TestPresent)
	}
}

// Reads reports whether the mutation's outcome depends on what the row holds.
func (m *Mutation) Reads() bool {
	for i := range m.Ops {
		if m.Ops[i].Reads() {
			return true
		}
	}
	return len(m.If) > 0
}

// WireSize estimates the bytes that the mutation takes in a message.
func (m *Mutation) WireSize() int {
	size := len(m.Row) + fieldOverhead
	for i := range m.If {
		size += m.If[i].wireSize(m.If[i].Value)
	}
	for i := range m.Ops {
		size += m.Ops[i].wireSize(m.Ops[i].Value)
	}
	return size
}

// Result is the outcome of a mutation that did not fail.
type Result struct {
	Applied   bool      // whether the conditions held
	Timestamp Timestamp // the mutation's, if it was applied
	Cells     []Cell    // what each Increment and Append wrote, in order
}

// WireSize estimates the bytes that the result takes in a message.
func (r Result) WireSize() int { return Row{Cells: r.Cells}.WireSize() }

// RequestID makes a mutation take effect at most once, however often it is sent:
// a repeat gets the first outcome. The zero RequestID asks for no such care.
type RequestID struct {
	Client uint64 // never zero, and new each time that a client starts
	Seq    uint64 // counts the client's mutations from 1
	Oldest uint64 // the lowest Seq that the client still waits for; at most Seq
}
