package client

import (
	"errors"
	"slices"
	"time"

	"github.com/tabletop-sim/tabletop/nodes/chubby"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// callTimeout is how long a replica may be silent before the client looks for
// the master again.
const callTimeout = 2 * time.Second

func searchBackoff() env.Backoff { return env.Backoff{Min: 100 * time.Millisecond, Max: time.Second} }

// A stopper returns the reason to give a call up, or nil. Whoever changes its
// answer calls wakeAll.
type stopper func() error

// call sends a request to the master, whichever replica that is, again and again
// until one is answered or stop returns an error. request makes each attempt,
// at the moment that it is sent.
func (c *Client) call[Req, Reply env.Message](method env.Method[Req, Reply], timeout time.Duration, stop stopper, request func(chubby.Epoch) Req) (Reply, error) {
	for {
		var a attempt[Reply]
		if err := c.findMaster(stop); err != nil {
			return a.reply, err
		}
		epoch := c.epoch
		method.Start(c.e, c.master, request(epoch), timeout, a.answer)
		for !a.answered && c.epoch == epoch && stop() == nil {
			c.wait(&a.wake, "the Chubby master", env.Forever)
		}
		if err := a.err; a.answered && !errors.Is(err, chubby.ErrNotMaster) && !errors.Is(err, env.ErrTimeout) && !errors.Is(err, env.ErrRefused) {
			return a.reply, err
		}
		if a.answered && c.epoch == epoch {
			c.master = ""
		}
	}
}

// attempt is one sending of a request.
type attempt[Reply env.Message] struct {
	reply    Reply
	err      error
	answered bool
	wake     env.Cond
}

func (a *attempt[Reply]) answer(reply Reply, err error) {
	a.reply, a.err, a.answered = reply, err, true
	a.wake.Signal()
}

// findMaster blocks until some replica is thought to be master (section 2.2).
func (c *Client) findMaster(stop stopper) error {
	for {
		if err := stop(); err != nil || c.master != "" {
			return err
		}
		if c.e.Now() >= c.nextSearch {
			c.search()
		}
		c.wait(&env.Cond{}, "a Chubby master to be elected", c.nextSearch.Sub(c.e.Now()))
	}
}

// search asks every replica at once whether it is master, so that a dead one
// costs no time.
func (c *Client) search() {
	c.nextSearch = c.e.Now().Add(c.backoff.Next(c.e))
	for _, addr := range c.cfg.Replicas {
		chubby.Locate.Start(c.e, addr, env.Empty{}, callTimeout, func(reply *chubby.LocateReply, err error) {
			if err == nil && reply.Epoch >= c.epoch {
				c.master, c.epoch, c.backoff = addr, reply.Epoch, searchBackoff()
				c.wakeAll()
			}
		})
	}
}

// wait blocks on own, which only this task uses, until it is signalled, wakeAll
// is called, or the timeout passes.
func (c *Client) wait(own *env.Cond, why string, timeout time.Duration) {
	c.waiting = append(c.waiting, own)
	own.WaitFor(c.e, why, timeout)
	if i := slices.Index(c.waiting, own); i >= 0 {
		c.waiting = slices.Delete(c.waiting, i, i+1)
	}
}

// wakeAll makes every blocked call look again at what it waits for.
func (c *Client) wakeAll() {
	for _, own := range c.waiting {
		own.Signal()
	}
	c.waiting = nil
}

// within returns a stopper that gives up with ErrUnavailable once d has passed,
// and the timer to stop when it is no longer needed.
func (c *Client) within(d time.Duration) (stopper, env.Timer) {
	var err error
	return func() error { return err }, c.e.After(d, func() {
		err = chubby.ErrUnavailable
		c.wakeAll()
	})
}
