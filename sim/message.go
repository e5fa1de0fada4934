package sim

import (
	"time"

	"github.com/tabletop-sim/tabletop/model/hardware"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// rpcHeader is the bytes that every message adds: method, call number, checksum.
const rpcHeader = 48

// An exchange is what a request and its reply have in common.
type exchange struct {
	id         uint64
	procedure  *env.Procedure
	caller     *Process
	endpoint   *endpoint // of the callee; nil if nothing ever ran there
	call       *call     // nil if no reply is wanted
	callSerial uint32
	duplicated bool
	callee     env.Addr
}

// A message is a request on its way, then being served, and then its reply.
type message struct {
	event
	exchange
	kernel  *Kernel
	serial  uint32
	isReply bool
	sender  *Process
	body    env.Message
	err     error
	handler env.Handler
	size    int
	unsent  int           // of size, the bytes that have yet to join a link's queue
	delay   time.Duration // added by the receiver's network stack, and by faults
	sealed  []byte        // in a paranoid run, the body as it was sent
}

func (k *Kernel) newMessage() *message {
	m := k.idleMessages.get()
	if m == nil {
		m = &message{kernel: k}
		m.target = m
	}
	return m
}

func (m *message) free() {
	m.body, m.err = nil, nil
	m.kernel.idleMessages.put(m)
}

// load fills the message with a body, or with an error in its place.
func (m *message) load(body env.Message, err error) {
	m.process, m.delay, m.size = nil, 0, rpcHeader
	if err != nil {
		m.body, m.err = nil, err
		return
	}
	m.body, m.err = body, nil
	m.size += body.WireSize()
	m.delay = m.kernel.network.StackDelay(m.size)
	if m.kernel.options.Paranoid {
		m.sealed = env.Encode(body)
	}
}

// receiver returns the process that the message is heading for, dead or alive.
func (m *message) receiver() *Process {
	switch {
	case m.isReply:
		return m.caller
	case m.endpoint != nil:
		return m.endpoint.process
	}
	return nil
}

// send passes the message through the network's faults. It leaves at the time
// ready, when its sender's core has finished with it.
func (m *message) send(ready time.Duration) {
	k := m.kernel
	k.mix(uint64(m.size))
	if k.onTrace != nil {
		m.trace(m.sender, Record{Kind: Sent, Begin: ready})
	}
	switch {
	case m.receiver() == nil:
		m.drop("no such address")
	case len(k.rules) == 0 || m.survivesRules(ready):
		m.unsent = m.size
		m.transmit(ready)
	}
}

// transmit sends the next segment. It joins the links' queues now, and the wait
// for the sender's core is added to its passage, which saves an event.
func (m *message) transmit(ready time.Duration) {
	k := m.kernel
	n := min(m.unsent, hardware.Segment)
	to := m.receiver().machine
	crossing := k.network.Send(k.now, &m.sender.machine.port, &to.port, n)
	at := ready + crossing.Queue + crossing.Wire
	if m.unsent -= n; m.unsent == 0 {
		at += crossing.Latency + to.cpu.Lag() + m.delay
	}
	if k.onTrace != nil {
		m.trace(m.sender, Record{Kind: Transmitted, Begin: ready, Queue: crossing.Queue, Service: at - ready - crossing.Queue})
	}
	k.schedule(&m.event, at)
}

func (m *message) drop(why string) {
	if m.kernel.onTrace != nil {
		m.trace(m.sender, Record{Kind: Dropped, Text: why})
	}
	m.free()
}

func (m *message) fire() {
	k := m.kernel
	if m.process != nil { // it was held during a pause, and its turn has begun
		m.deliver(m.process)
		return
	}
	switch p := m.receiver(); {
	case m.unsent > 0 && m.sender.dead:
		m.drop("the sender died")
	case m.unsent > 0:
		m.transmit(k.now)
	case p.dead:
		m.bounce(p)
	case p.pauses > 0:
		m.process = p
		p.held.push(&m.event)
	default:
		k.beginTurn(p, m.cause)
		m.deliver(p)
	}
}

// bounce answers for a process that does not serve the request. A refusal
// promises that no copy is served, so a duplicated request gets none.
func (m *message) bounce(p *Process) {
	if m.isReply || m.call == nil || m.duplicated || p.machine.off {
		m.drop("nobody is listening")
		return
	}
	m.sender, m.isReply = p, true
	m.load(nil, env.ErrRefused)
	m.send(m.kernel.now)
}

// deliver hands the message to node code, within p's turn.
func (m *message) deliver(p *Process) {
	k := m.kernel
	k.turn.owed += k.prices.Message(m.size)
	if k.options.Paranoid && m.err == nil {
		m.unseal()
	}
	if m.isReply {
		m.deliverReply(p)
		return
	}
	l := p.listener(m.procedure)
	if l == nil {
		m.bounce(p)
		return
	}
	if k.onTrace != nil {
		m.trace(p, Record{Kind: Received})
	}
	m.process, m.handler = p, l.handler
	if l.blocking {
		m.serveAsTask(p)
	} else {
		m.serve()
	}
}

func (m *message) deliverReply(p *Process) {
	c, reply, err := m.call, m.body, m.err
	if c.serial != m.callSerial {
		m.drop("the caller no longer waits")
		return
	}
	if m.kernel.onTrace != nil {
		m.trace(p, Record{Kind: Received})
	}
	m.free()
	c.finish(reply, err)
}

func (m *message) serve() { m.handler.Serve(m.body, m, m.serial) }

// Respond implements env.Exchange.
func (m *message) Respond(serial uint32, reply env.Message, err error) {
	env.Assert(serial == m.serial, "a request is answered at most once")
	k, p := m.kernel, m.process
	p.enter()
	m.serial++
	if m.call == nil {
		m.free()
		return
	}
	if err != nil {
		err = env.Flatten(err)
	}
	m.sender, m.isReply = p, true
	m.load(reply, err)
	m.send(k.chargeSend(m.size))
}

// ends returns the addresses that the message travels between.
func (m *message) ends() (from, to env.Addr) {
	if m.isReply {
		return m.callee, m.caller.addr
	}
	return m.caller.addr, m.callee
}

func (m *message) describe() string {
	from, to := m.ends()
	kind := " request from "
	if m.isReply {
		kind = " reply from "
	}
	return m.procedure.Name + kind + string(from) + " to " + string(to)
}
