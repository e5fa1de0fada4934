package chubby

import (
	"time"

	"github.com/tabletop-sim/tabletop/sim/env"
)

// The calls from a client to a replica.
var (
	Locate    = env.NewMethod[env.Empty, *LocateReply]("chubby.Locate")
	Begin     = env.NewMethod[*BeginRequest, *BeginReply]("chubby.Begin")
	KeepAlive = env.NewMethod[*KeepAliveRequest, *KeepAliveReply]("chubby.KeepAlive")
	Query     = env.NewMethod[*QueryRequest, *QueryReply]("chubby.Query")
	Change    = env.NewMethod[*ChangeRequest, *ChangeReply]("chubby.Change")
)

// ErrNotMaster means that the replica is not the master of the request's epoch.
// The client library finds the master and asks again.
const ErrNotMaster env.Error = "chubby: this replica is not the master"

// Epoch names one mastership of the cell. Later ones are greater.
type Epoch uint64

// SessionID names a session. The cell never uses one twice.
type SessionID uint64

// HandleID names a handle within its session. It is the number of the request
// that opened it. Zero is no handle.
type HandleID uint64

// LocateReply is how the master makes itself known.
type LocateReply struct {
	env.Small
	Epoch Epoch
}

// BeginRequest asks for a session.
type BeginRequest struct {
	env.Small
	Epoch     Epoch
	Nonce     uint64 // the same in every copy of the request, so that they share a session
	Client    env.Addr
	Principal string
}

// BeginReply grants a session.
type BeginReply struct {
	env.Small
	Session SessionID
	Lease   Lease
}

// Lease is the master's promise not to end a session.
type Lease struct {
	// For is counted from when the master received the request.
	For time.Duration
	// Hold is the longest that the master keeps a KeepAlive before it answers.
	Hold time.Duration
}

// KeepAliveRequest asks for a longer lease, and acknowledges notices.
type KeepAliveRequest struct {
	env.Small
	Epoch   Epoch
	Session SessionID
	Number  uint64 // rises with each KeepAlive of the session
	Acked   int    // how many of this epoch's notices the client has acted on
}

// KeepAliveReply carries every notice that the request did not acknowledge.
type KeepAliveReply struct {
	Lease   Lease
	Notices []Notice
}

// WireSize implements env.Message.
func (r *KeepAliveReply) WireSize() int {
	size := 16
	for _, n := range r.Notices {
		size += 16 + len(n.Event.Name)
	}
	return size
}

// NoticeKind is what a Notice says.
type NoticeKind uint8

// The kinds of notice.
const (
	NoticeEvent      NoticeKind = iota // Event happened, and Handle subscribes to it
	NoticeInvalidate                   // drop Event.Name from the cache
	NoticeLockFree                     // the lock that Handle waits for is worth another try
	NoticeFailOver                     // earlier notices may have been lost
)

// Notice is a message from the master to a client.
type Notice struct {
	Kind   NoticeKind
	Handle HandleID
	Event  Event
}

// Target is the node that a request is about.
type Target struct {
	_ struct{} `cbor:",toarray"`

	Name string
	// Handle, if set, is open on that name, and its rights stand in for the ACL.
	Handle HandleID
	// Sequencer, if set, must be valid.
	Sequencer *Sequencer
}

func (t Target) size() int {
	if t.Sequencer != nil {
		return 40 + len(t.Name) + len(t.Sequencer.Name)
	}
	return 8 + len(t.Name)
}

// Question is what a query asks.
type Question uint8

// The questions.
const (
	AskContents Question = iota
	AskChildren
	AskSequencer // only whether Target.Sequencer is valid
)

// QueryRequest reads the master's state.
type QueryRequest struct {
	Epoch    Epoch
	Session  SessionID
	Question Question
	Target   Target
	Cache    bool // the client would like to cache the answer
}

// WireSize implements env.Message.
func (r *QueryRequest) WireSize() int { return 24 + r.Target.size() }

// QueryReply answers a query. For AskContents by name, an absent node is an
// answer too: the zero Stat.
type QueryReply struct {
	Stat     Stat
	Contents []byte
	Children []Entry
	// Cacheable means that the master will invalidate the answer before it changes.
	Cacheable bool
}

// statSize estimates the bytes of a Stat in a message.
const statSize = 64

// WireSize implements env.Message.
func (r *QueryReply) WireSize() int {
	size := statSize + len(r.Contents)
	for _, child := range r.Children {
		size += statSize + len(child.Name)
	}
	return size
}
