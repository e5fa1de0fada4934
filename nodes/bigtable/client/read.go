package client

import (
	"time"

	"github.com/tabletop-sim/tabletop/nodes/bigtable"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/protocol"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// Read returns the cells of a row that pass the filter. A row that does not exist
// has none, which is not an error.
func (t *Table) Read(row string, filter bigtable.Filter) (bigtable.Row, error) {
	var result env.Future[bigtable.Row]
	t.StartRead(row, filter, result.Resolve)
	return result.Wait(t.client.e, "a Bigtable read")
}

// StartRead is Read without blocking.
func (t *Table) StartRead(row string, filter bigtable.Filter, done func(bigtable.Row, error)) {
	r, reused := pop(&t.client.spareReads)
	if !reused {
		r.onReply = r.receive
	}
	r.call, r.done = t.newCall(r, row), done
	r.message = &protocol.ReadRequest{Table: t.id, User: t.client.cfg.User, Row: row, Filter: filter}
	r.attempt()
}

type readCall struct {
	call
	message *protocol.ReadRequest
	onReply func(*protocol.ReadReply, error) // receive, bound once
	done    func(bigtable.Row, error)
}

func (r *readCall) send(to env.Addr, timeout time.Duration) {
	protocol.Read.Start(r.table.client.e, to, r.message, timeout, r.onReply)
}

func (r *readCall) receive(reply *protocol.ReadReply, err error) {
	if err != nil {
		r.failed(err)
	} else {
		r.finish(reply.Row, nil)
	}
}

func (r *readCall) abandon(err error) { r.finish(bigtable.Row{}, err) }

func (r *readCall) finish(row bigtable.Row, err error) {
	client := r.table.client
	r.message, client.spareReads = nil, append(client.spareReads, r)
	r.done(row, err)
}

// pop takes a spare if there is one, and otherwise makes a new T.
func pop[T any](spares *[]*T) (t *T, reused bool) {
	n := len(*spares)
	if n == 0 {
		return new(T), false
	}
	t, *spares = (*spares)[n-1], (*spares)[:n-1]
	return t, true
}
