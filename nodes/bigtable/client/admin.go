package client

import (
	"fmt"
	"time"

	"github.com/tabletop-sim/tabletop/nodes/bigtable"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/protocol"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// CreateTable makes a table with the families and locality groups that change
// adds, or fails with bigtable.ErrExists. It has one tablet, and one more
// beginning at each of splitKeys.
func (c *Client) CreateTable(name string, change bigtable.Change, splitKeys ...string) error {
	return c.changeTable(&protocol.ChangeTableRequest{Table: name, Create: &change, SplitKeys: splitKeys})
}

// AlterTable changes a table's schema. When it returns nil, every tablet obeys
// the new one. Until then, some may and others not.
func (c *Client) AlterTable(name string, change bigtable.Change) error {
	return c.changeTable(&protocol.ChangeTableRequest{Table: name, Alter: &change})
}

// DeleteTable removes a table, which takes the right to write all its families.
// When it returns nil, no server answers for any of its rows.
func (c *Client) DeleteTable(name string) error {
	return c.changeTable(&protocol.ChangeTableRequest{Table: name, Delete: true})
}

func (c *Client) changeTable(req *protocol.ChangeTableRequest) error {
	catalogue, err := c.catalogue()
	if err != nil {
		return err
	}
	req.ID, req.Seen, req.User = c.e.Rand().Uint64(), catalogue.Version, c.cfg.User
	_, err = c.insist(protocol.ChangeTable, req, ErrUnknown)
	return err
}

// Operate has the master do something at once, and returns when it is done. No
// action changes what the tables hold, and a retry may repeat one.
func (c *Client) Operate(req protocol.OperateRequest) error {
	_, err := c.insist(protocol.Operate, &req, ErrUnknown)
	return err
}

// Usage returns the disk and memory that each of the table's families takes up,
// as the servers last reported to the master.
func (t *Table) Usage() ([]bigtable.Usage, error) {
	reply, err := t.client.insist(protocol.Usage, &protocol.UsageRequest{Table: t.id}, ErrUnavailable)
	if err != nil {
		return nil, err
	}
	return reply.Families, nil
}

// insist calls the master until it answers or refuses. At the deadline it
// returns verdict.
func (c *Client) insist[Req, Reply env.Message](m env.Method[Req, Reply], req Req, verdict env.Error) (Reply, error) {
	deadline := c.e.Now().Add(c.cfg.Deadline)
	backoff := env.Backoff{Min: shortestPause, Max: longestPause}
	for timeout := 4 * c.cfg.AttemptTimeout; ; timeout = min(2*timeout, c.cfg.Deadline) {
		reply, err := c.CallMaster(m, req, max(min(timeout, deadline.Sub(c.e.Now())), 1))
		if err == nil || protocol.Refused(err) {
			return reply, err
		}
		if backoff.Sleep(c.e); c.e.Now() >= deadline {
			return reply, fmt.Errorf("%w: the master: %s", verdict, err.Error())
		}
	}
}

// CallMaster makes one call to the active master, which it finds through Chubby.
func (c *Client) CallMaster[Req, Reply env.Message](m env.Method[Req, Reply], req Req, timeout time.Duration) (Reply, error) {
	var none Reply
	if c.master == "" {
		addr, _, err := c.locks.ReadUncached(c.cfg.Cell.MasterFile())
		if err != nil {
			return none, fmt.Errorf("finding the master: %w", err)
		}
		if c.master = env.Addr(addr); c.master == "" {
			return none, protocol.ErrNotMaster
		}
	}
	reply, err := m.Call(c.e, c.master, req, timeout)
	if err != nil && !protocol.Refused(err) {
		c.master = ""
	}
	return reply, err
}
