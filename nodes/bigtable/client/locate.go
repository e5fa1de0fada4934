package client

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tabletop-sim/tabletop/nodes/bigtable"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/protocol"
	"github.com/tabletop-sim/tabletop/sim/env"
)

const (
	errUnassigned env.Error = "the tablet has no server"
	errNoLocation env.Error = "METADATA has no tablet for the row"
	errLookingUp  env.Error = "the tablet's location is still being looked up"
)

// locator finds the tablets of one table (section 5.1). What is not in its cache
// it reads from the table one level up, which has a locator of its own, and the
// root's locator asks Chubby. So an empty cache costs three round trips. A stale
// one costs at most six, as each level first has to miss.
type locator struct {
	client  *Client
	table   protocol.TableID
	cache   cache
	waiting []*call // for a lookup; a task is at work while there are any
	working bool
}

// Locate returns the range and the server of the tablet that holds row, as
// METADATA has them now. Like any operation, it waits out a split or a crash until
// the deadline.
func (t *Table) Locate(row string) (protocol.Location, error) {
	e := t.client.e
	deadline, backoff := e.Now().Add(t.patience), env.Backoff{Min: shortestPause, Max: longestPause}
	for {
		locations, err := t.locator.lookUp(row, 1)
		switch {
		case err == nil:
			return locations[0], nil
		case protocol.Refused(err):
			return protocol.Location{}, err
		case e.Now() >= deadline:
			return protocol.Location{}, t.unanswered(ErrUnavailable, row, err)
		}
		e.Sleep(min(backoff.Next(e), deadline.Sub(e.Now())))
	}
}

// await sends c on its way once its tablet has been looked up. One lookup runs at
// a time, so that a hundred calls that miss the same tablet cost one.
func (l *locator) await(c *call) {
	e := l.client.e
	c.cause = e.Cause()
	c.expiry = e.After(c.deadline.Sub(e.Now()), func() {
		l.waiting = slices.DeleteFunc(l.waiting, func(other *call) bool { return other == c })
		c.giveUp(errLookingUp, 0)
	})
	l.waiting = append(l.waiting, c)
	if !l.working {
		l.working = true
		e.Go("locate "+l.table.String(), l.work)
	}
}

func (l *locator) work() {
	for len(l.waiting) > 0 {
		l.client.e.SetCause(l.waiting[0].cause)
		row := l.waiting[0].row
		err := l.refresh(row)
		l.release(row, err)
		if !l.client.cfg.LocationCache {
			l.cache = cache{}
		}
	}
	l.working = false
}

// refresh puts the location of row in the cache.
func (l *locator) refresh(row string) error {
	limit := l.client.cfg.Prefetch
	if l.cache.find(row) != nil {
		// The neighbours came with the stale entry, and are probably right.
		limit = min(limit, 2)
	}
	locations, err := l.lookUp(row, limit)
	if err == nil {
		l.cache.insert(locations, l.client.e.Now())
	}
	return err
}

// release resumes the calls that a lookup of row has settled, for better or worse.
func (l *locator) release(row string, err error) {
	waiting := l.waiting
	l.waiting = nil
	for _, c := range waiting {
		known := l.cache.find(c.row)
		found := known != nil && !known.stale
		if !found && c.row != row {
			l.waiting = append(l.waiting, c)
			continue
		}
		c.expiry.Stop()
		l.client.e.SetCause(c.cause)
		// When METADATA cannot say, the old location is better than none.
		if found || known != nil && known.Server != "" && !errors.Is(err, bigtable.ErrNoTable) {
			c.sendTo(known.Server)
		} else {
			c.lookupFailed(err)
		}
	}
}

// lookUp reads the location of the tablet that holds row, and of those after it up
// to limit in all, from the level above. It does not use this table's cache.
func (l *locator) lookUp(row string, limit int) ([]protocol.Location, error) {
	if l.table == protocol.RootTable {
		return l.lookUpRoot()
	}
	above := l.client.Table(l.table.Parent()).WithDeadline(2 * l.client.cfg.AttemptTimeout)
	query := Query{
		Range:  protocol.MetadataRange(l.table, row),
		Filter: bigtable.Filter{Columns: []bigtable.Column{protocol.LocationColumn()}},
		Limit:  limit,
	}
	for {
		// Prefetching takes what one call brings, and never makes another.
		batch, err := above.ScanBatch(query)
		switch {
		case err != nil:
			return nil, fmt.Errorf("looking in %v: %w", above.id, err)
		case len(batch.Rows) > 0:
			return l.parse(batch.Rows, row)
		case !batch.More:
			return nil, l.explainAbsence()
		}
		l.client.e.Probe(probeLookupCrossed)
		query = batch.Rest
	}
}

// parse returns the locations in rows, as far as each begins where the last ended.
// The first must hold row.
func (l *locator) parse(rows []bigtable.Row, row string) ([]protocol.Location, error) {
	locations := make([]protocol.Location, 0, len(rows))
	for i := range rows {
		location, err := protocol.ParseLocation(rows[i])
		if err != nil {
			return nil, err
		}
		if i > 0 && location.Range.Start != locations[i-1].Range.End {
			break
		}
		locations = append(locations, location)
	}
	if !locations[0].Range.Contains(row) {
		l.client.e.Probe(probeLookupMidSplit)
		return nil, l.explainAbsence()
	}
	return locations, nil
}

// explainAbsence tells a deleted table from a tablet that is half-way through a split.
func (l *locator) explainAbsence() error {
	if catalogue, err := l.client.catalogue(); err == nil && !catalogue.Serves(l.table) {
		return fmt.Errorf("%w: %v has been deleted", bigtable.ErrNoTable, l.table)
	}
	return errNoLocation
}

func (l *locator) lookUpRoot() ([]protocol.Location, error) {
	// Uncached, or every flush of the root would wait for every client.
	contents, _, err := l.client.locks.ReadUncached(l.client.cfg.Cell.RootFile())
	if err != nil {
		return nil, fmt.Errorf("finding the root tablet: %w", err)
	}
	server, _ := protocol.ParseRoot(contents)
	return []protocol.Location{{Server: server}}, nil
}
