package benchmark

import (
	"fmt"
	"time"

	"github.com/tabletop-sim/tabletop/nodes/bigtable"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/client"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// A driver is one client's part in a load.
type driver struct {
	e         env.Env
	table     *client.Table
	load      *Load
	filter    bigtable.Filter
	meter     *meter
	scheduler env.Addr
	err       error

	// The range in hand, and the calls that are open on it.
	next, end int
	batch     batch
	taken     int // of the batch
	idle      []*slot
	window    int
	streams   int      // of a scan
	moved     env.Cond // to the end of the range, or to no open call
}

// A slot is room for one open call. Its callbacks are bound once.
type slot struct {
	driver  *driver
	row     int
	began   time.Duration
	onWrite func(bigtable.Result, error)
	onRead  func(bigtable.Row, error)
}

// warmUp fills the location cache of a client that will visit every tablet. That
// costs the same at any scale, so timing it would slow down a small run.
func (d *driver) warmUp(prefetch int) error {
	t := d.load.Table
	for i := 0; d.load.Row != nil && i < t.Tablets; i += prefetch {
		if err := touch(d.table, t.firstKey(i)); err != nil {
			return err
		}
	}
	return nil
}

// run does one range after another, until the scheduler has none.
func (d *driver) run() error {
	d.filter = bigtable.Filter{Families: []string{d.load.column().Family}}
	for range d.window {
		s := &slot{driver: d}
		s.onWrite, s.onRead = s.wrote, s.read
		d.idle = append(d.idle, s)
	}
	for d.going() {
		r, err := nextRange.Call(d.e, d.scheduler, env.Empty{}, time.Minute)
		if err != nil {
			return err
		}
		if r.From == r.To {
			break
		}
		if d.load.Do == Scan {
			d.err = d.scanRange(r.From, r.To)
			continue
		}
		// A range's last calls overlap the first of the next. Waiting for them would
		// cost the same at any scale, and so would slow down a small run.
		d.next, d.end = r.From, r.To
		for d.issue(); d.next < d.end && d.going(); {
			d.moved.Wait(d.e, "the calls of a range")
		}
	}
	for len(d.idle) < d.window {
		d.moved.Wait(d.e, "the last calls")
	}
	return d.err
}

func (d *driver) going() bool { return d.err == nil && !d.meter.over() }

// issue starts calls until the window is full or the range is spent.
func (d *driver) issue() {
	for len(d.idle) > 0 && d.next < d.end && d.going() {
		if d.taken == len(d.batch.rows) {
			d.batch.fill(d.load, d.next, min(d.next+batchSize, d.end))
			d.taken = 0
		}
		s, i := d.idle[len(d.idle)-1], d.taken
		d.idle, d.taken, d.next = d.idle[:len(d.idle)-1], i+1, d.next+1
		s.row, s.began = d.batch.rows[i], d.meter.now()
		if d.load.Do == Write {
			d.table.StartApply(bigtable.Mutation{Row: d.batch.key(i), Ops: d.batch.ops[i : i+1 : i+1]}, s.onWrite)
		} else {
			d.table.StartRead(d.batch.key(i), d.filter, s.onRead)
		}
	}
}

func (s *slot) wrote(_ bigtable.Result, err error) { s.finish(err) }

func (s *slot) read(row bigtable.Row, err error) {
	switch {
	case err != nil:
	case s.driver.load.Do == Read:
		err = verify(row, s.row)
	case len(row.Cells) > 0:
		err = fmt.Errorf("row %s has cells, but none was written", Key(s.row))
	}
	s.finish(err)
}

func (s *slot) finish(err error) {
	d := s.driver
	if err != nil && d.err == nil {
		d.err = err
	}
	d.meter.record(s.began, 1)
	d.idle = append(d.idle, s)
	issuing := d.next < d.end
	if d.issue(); issuing && d.next == d.end || len(d.idle) == d.window {
		d.moved.Signal()
	}
}

// scanRange scans the rows [start, end), in a few parts at once.
func (d *driver) scanRange(start, end int) error {
	var parts env.Group
	n := min(d.streams, end-start)
	for i := range n {
		from, to := start+i*(end-start)/n, start+(i+1)*(end-start)/n
		parts.Go(d.e, "scan", func() error { return d.scan(from, to) })
	}
	return parts.Wait(d.e, "the parts of a scan")
}

// scan reads the rows [next, end), one batch after another.
func (d *driver) scan(next, end int) error {
	query := client.Query{Range: bigtable.RowRange{Start: Key(next), End: Key(end)}, Filter: d.filter}
	for more := true; more; {
		began := d.meter.now()
		got, err := d.table.ScanBatch(query)
		if err != nil {
			return err
		}
		for _, row := range got.Rows {
			if err := verify(row, next); err != nil {
				return err
			}
			next++
		}
		d.meter.record(began, len(got.Rows))
		query, more = got.Rest, got.More
	}
	if next != end {
		return fmt.Errorf("a scan ended at row %s, before %s", Key(next), Key(end))
	}
	return nil
}
