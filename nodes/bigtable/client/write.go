package client

import (
	"time"

	"github.com/tabletop-sim/tabletop/nodes/bigtable"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/protocol"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// Apply changes one row atomically, and returns once the change is durable. A
// mutation with conditions is a check-and-mutate: if one does not hold, nothing
// changes, there is no error, and the result is not Applied.
func (t *Table) Apply(m bigtable.Mutation) (bigtable.Result, error) {
	var result env.Future[bigtable.Result]
	t.StartApply(m, result.Resolve)
	return result.Wait(t.client.e, "a Bigtable write")
}

// StartApply is Apply without blocking. Mutations that are in flight together may
// take effect in any order.
func (t *Table) StartApply(m bigtable.Mutation, done func(bigtable.Result, error)) {
	t.newWrite(m, done).attempt()
}

// writeCall sends the same request, under the same ID, in every attempt. Tablets
// remember the outcome of each ID, so a repeat learns it and changes nothing.
type writeCall struct {
	call
	id      bigtable.RequestID
	message *protocol.WriteRequest
	onReply func(*protocol.WriteReply, error) // receive, bound once
	done    func(bigtable.Result, error)
}

func (t *Table) newWrite(m bigtable.Mutation, done func(bigtable.Result, error)) *writeCall {
	w, reused := pop(&t.client.spareWrites)
	if !reused {
		w.onReply = w.receive
	}
	w.call, w.done = t.newCall(w, m.Row), done
	w.mutates, w.id = true, t.client.window.open()
	w.message = &protocol.WriteRequest{Table: t.id, User: t.client.cfg.User, ID: w.id, Mutation: m}
	return w
}

func (w *writeCall) send(to env.Addr, timeout time.Duration) {
	protocol.Write.Start(w.table.client.e, to, w.message, timeout, w.onReply)
}

func (w *writeCall) receive(reply *protocol.WriteReply, err error) {
	if err != nil {
		w.failed(err)
	} else {
		w.finish(reply.Result, nil)
	}
}

func (w *writeCall) abandon(err error) { w.finish(bigtable.Result{}, err) }

func (w *writeCall) finish(result bigtable.Result, err error) {
	client := w.table.client
	client.window.close(w.id)
	w.message, client.spareWrites = nil, append(client.spareWrites, w)
	w.done(result, err)
}

// window numbers a client's mutations and tracks the oldest that is unfinished.
// Each request carries that number, which lets tablets forget earlier outcomes.
type window struct {
	client   uint64
	oldest   uint64
	finished []bool // finished[i] is about number oldest+i
}

func (w *window) open() bigtable.RequestID {
	w.finished = append(w.finished, false)
	return bigtable.RequestID{Client: w.client, Seq: w.oldest + uint64(len(w.finished)) - 1, Oldest: w.oldest}
}

func (w *window) close(id bigtable.RequestID) {
	w.finished[id.Seq-w.oldest] = true
	for len(w.finished) > 0 && w.finished[0] {
		w.finished = w.finished[1:]
		w.oldest++
	}
}
