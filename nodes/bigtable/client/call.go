package client

import (
	"errors"
	"fmt"
	"time"

	"github.com/tabletop-sim/tabletop/nodes/bigtable"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/protocol"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// The pause between retries starts short, for a tablet that is moving, and grows
// for one whose server has died.
const (
	shortestPause = 20 * time.Millisecond
	longestPause  = 2 * time.Second
)

// request is the part of a call that differs between reads, writes and scans.
type request interface {
	// send makes one attempt, and passes any error to the call's failed.
	send(to env.Addr, timeout time.Duration)
	// abandon ends the call with an error.
	abandon(err error)
}

// call takes one request to whichever server has its row, and tries again until
// there is an answer or the deadline passes. It never blocks.
type call struct {
	request  request
	table    *Table
	row      string
	mutates  bool
	deadline env.Time

	failures int
	timeouts int
	backoff  env.Backoff
	server   env.Addr // of the latest attempt
	inDoubt  bool     // whether some copy of a mutation may have reached a server

	// While the call waits for a lookup:
	cause  env.Cause
	expiry env.Timer
}

func (t *Table) newCall(r request, row string) call {
	return call{
		request: r, table: t, row: row,
		deadline: t.client.e.Now().Add(t.patience),
		backoff:  env.Backoff{Min: shortestPause, Max: longestPause},
	}
}

// cachedServer returns where the cache says that the row is, if it says.
func (c *call) cachedServer() (env.Addr, bool) {
	if known := c.table.locator.cache.find(c.row); known != nil && !known.stale {
		return known.Server, true
	}
	return "", false
}

func (c *call) attempt() {
	if server, ok := c.cachedServer(); ok {
		c.sendTo(server)
	} else {
		c.table.locator.await(c)
	}
}

func (c *call) sendTo(server env.Addr) {
	c.server = server
	if server == "" {
		c.retry(errUnassigned)
		return
	}
	c.request.send(server, c.timeout())
}

// timeout grows with each one that passes, so that a server that is only slow is
// not buried in repeats.
func (c *call) timeout() time.Duration {
	client := c.table.client
	return max(min(client.cfg.AttemptTimeout<<min(c.timeouts, 2), c.deadline.Sub(client.e.Now())), 1)
}

// failed takes the error of one attempt.
func (c *call) failed(err error) {
	if protocol.Refused(err) && !errors.Is(err, bigtable.ErrNoTable) {
		c.request.abandon(err)
		return
	}
	// Even "not served here" proves nothing: the network may have made two
	// copies of this attempt, and the other may have been served.
	c.inDoubt = c.inDoubt || c.mutates && !errors.Is(err, env.ErrRefused)
	if errors.Is(err, env.ErrTimeout) {
		c.timeouts++
	}
	c.retry(fmt.Errorf("%s: %w", c.server, err))
}

func (c *call) lookupFailed(err error) {
	switch {
	case !errors.Is(err, bigtable.ErrNoTable):
		c.retry(err)
	case c.inDoubt:
		c.giveUp(err, 0)
	default:
		c.request.abandon(err)
	}
}

// retry arranges the next attempt. The first retry is made at once, since the
// usual cause is a stale location.
func (c *call) retry(why error) {
	e := c.table.client.e
	var pause time.Duration
	if c.failures++; c.failures > 1 {
		pause = c.backoff.Next(e)
	}
	if e.Tracing() {
		e.Log(c.row, fmt.Sprintf("attempt %d failed: %v", c.failures, why))
	}
	left := c.deadline.Sub(e.Now())
	if left <= shortestPause {
		c.giveUp(why, max(left, 0))
		return
	}
	pause = min(pause, left-left/8) // so that there is a last attempt
	e.After(pause, func() {
		// A location that another call fetched during the pause is worth a try.
		known := c.table.locator.cache.find(c.row)
		if known != nil && known.Server == c.server && e.Now().Sub(known.fetched) >= pause && !errors.Is(why, protocol.ErrBusy) {
			known.stale = true
		}
		c.attempt()
	})
}

// giveUp ends the call for want of an answer, in a later turn once wait has passed.
func (c *call) giveUp(why error, wait time.Duration) {
	verdict := ErrUnavailable
	if c.inDoubt {
		verdict = ErrUnknown
	}
	e := c.table.client.e
	e.After(wait, func() {
		if c.inDoubt {
			e.Probe(probeOutcomeUnknown)
		}
		c.request.abandon(c.table.unanswered(verdict, c.row, why))
	})
}

// unanswered returns the error of an operation that has reached its deadline. The
// cause is only text, so that nobody takes it for the verdict.
func (t *Table) unanswered(verdict env.Error, row string, why error) error {
	return fmt.Errorf("%w: %v, row %.40q: %s", verdict, t.id, row, why.Error())
}
