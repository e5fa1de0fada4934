// Package benchmark drives a cluster as section 7 of the Bigtable paper does, and
// measures it. Clients take ranges of operations from a central scheduler, keep a
// window of calls open, and verify everything that they read.
package benchmark

import (
	"cmp"
	"time"

	"github.com/tabletop-sim/tabletop/nodes/bigtable"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// Operation is what a load does to each row.
type Operation uint8

// The operations.
const (
	Write      Operation = iota
	Read                 // of a row that was written
	ReadAbsent           // of a row that was not
	Scan                 // of each range of rows at once, all of which were written
)

// Load is one benchmark: the same operation, many times.
type Load struct {
	Table  Table
	Family string // empty means Family
	Do     Operation

	// Count is how many operations there are. They are numbered from 0, and
	// cut into ten ranges for each client.
	Count int

	// Row gives the row of each operation. Nil gives operation i row i.
	Row func(i int) int

	// For, if set, deals the ranges out again and again until it has passed.
	For time.Duration

	// Window is how many calls each client keeps open, if not the hardware profile's number.
	Window int

	// Interval, if set, also measures each stretch of that length on its own.
	Interval time.Duration

	// RealBytes writes values that have no filler.
	RealBytes bool

	// Progress, if set, is told each further hundredth of Count that has been done.
	Progress func(percent int)
}

func (l *Load) row(i int) int {
	if l.Row == nil {
		return i
	}
	return l.Row(i)
}

func (l *Load) column() bigtable.Column { return bigtable.Column{Family: cmp.Or(l.Family, Family)} }

const rangesPerClient = 10

// span is the operations [From, To). An empty span means that none are left.
type span struct {
	env.Small
	From, To int
}

var nextRange = env.NewMethod[env.Empty, *span]("benchmark.NextRange")

// deal is the central scheduler: it gives the next range to whoever asks.
//
// The order is shuffled. A new table's tablets go to the servers in turn, so in
// order of key no two clients would ever meet at a server, as they do once splits
// and moves have scattered the tablets.
func deal(e env.Env, load *Load, clients int) {
	ranges, dealt := min(rangesPerClient*clients, load.Count), 0
	order := e.Rand().Perm(ranges)
	nextRange.Handle(e, func(env.Empty) (*span, error) {
		if dealt >= ranges && load.For == 0 {
			return &span{}, nil
		}
		i := order[dealt%ranges]
		dealt++
		return &span{From: i * load.Count / ranges, To: (i + 1) * load.Count / ranges}, nil
	})
}
