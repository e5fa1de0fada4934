package env

import "time"

// Addr names a process, such as "tabletserver/3". A restarted process has the
// same address, and may receive messages that were meant for its predecessor.
type Addr string

// Place is where a process runs.
type Place struct {
	Machine, Rack int
}

// Message is a request or a reply: a pointer to plain data in exported fields,
// or Empty. It is passed by reference, so neither side may change it, or
// anything that it points to, once it is sent.
type Message interface {
	// WireSize estimates the bytes that the message takes on the wire, without
	// packet and RPC headers.
	WireSize() int
}

// Small is embedded in a message that carries only a few short fields.
type Small struct{}

// WireSize implements Message.
func (Small) WireSize() int { return 64 }

// Empty is the message that says nothing.
type Empty struct{}

// WireSize implements Message.
func (Empty) WireSize() int { return 0 }

// Network carries calls between processes. It may lose, delay, reorder and
// duplicate requests and replies. Node code uses it through Method.
type Network interface {
	// Addr returns the address of this process.
	Addr() Addr

	// Locate returns the place where addr runs or last ran.
	Locate(addr Addr) Place

	// Call sends a request and blocks until its reply or the timeout.
	Call(to Addr, m *Procedure, req Message, timeout time.Duration) (Message, error)

	// Send sends a request and passes its reply, or the timeout, to done. With
	// a nil done, no reply is sent.
	Send(to Addr, m *Procedure, req Message, timeout time.Duration, done Receiver)

	// Listen passes requests for m to h, on a task of their own if blocking is
	// set. It replaces any earlier handler of m.
	Listen(m *Procedure, h Handler, blocking bool)
}

// Procedure is a Method without its types.
type Procedure struct {
	// Name is how traces and faults refer to the method: "gfs.Read".
	Name string
}

// Receiver takes the outcome of one call.
type Receiver interface {
	Receive(reply Message, err error)
}

// Handler takes the requests for one Procedure.
type Handler interface {
	Serve(req Message, x Exchange, serial uint32)
}

// Exchange is the runtime's side of a Responder. The runtime may reuse it, and
// tells its uses apart by serial number.
type Exchange interface {
	Respond(serial uint32, reply Message, err error)
}

// Method is a remote procedure with the types of its request and reply.
type Method[Req, Reply Message] struct {
	procedure *Procedure
}

// NewMethod declares a method. Call it once, for a package-level variable.
func NewMethod[Req, Reply Message](name string) Method[Req, Reply] {
	return Method[Req, Reply]{procedures.add(name, &Procedure{Name: name})}
}

// Procedures returns every declared method, in order of name.
func Procedures() []*Procedure { return procedures.sorted() }

// Call sends req and blocks until the reply comes or the timeout passes. After
// ErrTimeout the request may have been served, or may still be.
func (m Method[Req, Reply]) Call(e Env, to Addr, req Req, timeout time.Duration) (Reply, error) {
	reply, err := e.Call(to, m.procedure, req, timeout)
	typed, _ := reply.(Reply) // the zero Reply, after an error
	return typed, err
}

// Start is Call without blocking. It calls done exactly once, in a later turn.
// done must not block.
func (m Method[Req, Reply]) Start(e Env, to Addr, req Req, timeout time.Duration, done func(Reply, error)) {
	e.Send(to, m.procedure, req, timeout, receiver[Reply](done))
}

// Notify sends req and expects no reply.
func (m Method[Req, Reply]) Notify(e Env, to Addr, req Req) {
	e.Send(to, m.procedure, req, Forever, nil)
}

// Handle serves the method with f, which runs as a task and may block. If f
// returns an error, the caller gets the error and no reply.
func (m Method[Req, Reply]) Handle(e Env, f func(Req) (Reply, error)) {
	e.Listen(m.procedure, blockingHandler[Req, Reply](f), true)
}

// HandleAsync serves the method with f, which must not block. It may keep the
// Responder and answer later, which is far cheaper than a parked task.
func (m Method[Req, Reply]) HandleAsync(e Env, f func(Req, Responder[Reply])) {
	e.Listen(m.procedure, asyncHandler[Req, Reply](f), false)
}

// Responder answers one request, at most once.
type Responder[Reply Message] struct {
	exchange Exchange
	serial   uint32
}

// Reply sends the reply.
func (r Responder[Reply]) Reply(reply Reply) { r.exchange.Respond(r.serial, reply, nil) }

// Fail sends err in place of a reply.
func (r Responder[Reply]) Fail(err error) { r.exchange.Respond(r.serial, nil, err) }

type receiver[Reply Message] func(Reply, error)

func (f receiver[Reply]) Receive(reply Message, err error) {
	typed, _ := reply.(Reply) // the zero Reply, after an error
	f(typed, err)
}

type blockingHandler[Req, Reply Message] func(Req) (Reply, error)

func (f blockingHandler[Req, Reply]) Serve(req Message, x Exchange, serial uint32) {
	reply, err := f(req.(Req))
	x.Respond(serial, reply, err)
}

type asyncHandler[Req, Reply Message] func(Req, Responder[Reply])

func (f asyncHandler[Req, Reply]) Serve(req Message, x Exchange, serial uint32) {
	f(req.(Req), Responder[Reply]{x, serial})
}
