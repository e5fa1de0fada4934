package workload

import (
	"fmt"
	"slices"
	"time"

	"github.com/tabletop-sim/tabletop/nodes/bigtable"
)

// lifeMaxAge is far longer than a run, so only cells that are given old timestamps
// come near it.
const lifeMaxAge = 20 * 365 * 24 * time.Hour

// ageSlack allows for a tablet's clock, which gains a microsecond with each write
// that finds the time of day behind it.
const ageSlack = time.Millisecond

// lifetimes are how long the aging cells have left when they are written. Some pass
// the limit at each later step of a table's life.
func lifetimes() []time.Duration {
	left := []time.Duration{-24 * time.Hour, -time.Second, -10 * time.Millisecond, 200 * time.Millisecond, 24 * time.Hour}
	for d := time.Second; d < 40*time.Second; d += d / 2 {
		left = append(left, d)
	}
	return left
}

// writeAging writes cells on both sides of the age limit, and checks them.
func (l *tableLife) writeAging() error {
	m, now := bigtable.Mutation{Row: lifeRows()[0]}, l.e.WallClock()
	for _, left := range lifetimes() {
		cell := bigtable.Cell{
			Column:    bigtable.Column{Family: "new", Qualifier: left.String()},
			Timestamp: bigtable.Timestamp(now + (left - lifeMaxAge).Microseconds()),
		}
		l.aging, m.Ops = append(l.aging, cell), append(m.Ops, bigtable.SetAt(cell.Column, cell.Timestamp, bigtable.Text(l.name)))
	}
	if _, err := l.table.Apply(m); err != nil {
		return err
	}
	return l.checkAging()
}

// checkAging requires a read to show each cell that was within the age limit until
// it returned, and none that was past it when it began, whether or not a compaction
// has met them. A server's clock decides, so the verdict allows for its error and
// for the client's.
func (l *tableLife) checkAging() error {
	began := l.e.WallClock()
	row, err := l.table.Read(lifeRows()[0], bigtable.Filter{})
	if err != nil {
		return err
	}
	ended, doubt := l.e.WallClock(), (2*l.clockError() + ageSlack).Microseconds()
	for _, cell := range l.aging {
		expires := int64(cell.Timestamp) + lifeMaxAge.Microseconds()
		switch shown := slices.ContainsFunc(row.Cells, func(c bigtable.Cell) bool { return c.Column == cell.Column }); {
		case shown && expires < began-doubt:
			return fmt.Errorf("a cell is shown %v after it passed its family's age limit", time.Duration(began-expires)*time.Microsecond)
		case !shown && expires > ended+doubt:
			return fmt.Errorf("a cell has gone %v before it reaches its family's age limit", time.Duration(expires-ended)*time.Microsecond)
		}
	}
	return nil
}
