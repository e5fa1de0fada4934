package server

import (
	"slices"
	"time"

	"github.com/tabletop-sim/tabletop/nodes/chubby"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// handle is one opening of a node, and its subscription to events (sections 2.5
// and 2.6).
type handle struct {
	_ struct{} `cbor:",toarray"`

	Session   chubby.SessionID
	ID        chubby.HandleID
	Access    chubby.Access
	Events    chubby.EventKind
	LockDelay time.Duration
	Holds     chubby.LockMode
	Waits     bool // to be told when the lock is next free
}

// target is a chubby.Target, looked up.
type target struct {
	session chubby.SessionID
	name    string
	node    *node   // nil if it is absent
	handle  *handle // nil in a request by name
}

// resolve looks a target up, and checks its handle and sequencer.
func (db *database) resolve(id chubby.SessionID, of chubby.Target) (target, env.Error) {
	t := target{session: id, name: of.Name, node: db.Nodes[of.Name]}
	if of.Handle != 0 {
		if db.Sessions[id].handles[of.Handle] != of.Name {
			return t, chubby.ErrHandleInvalid
		}
		t.handle = &t.node.Handles[t.node.find(id, of.Handle)]
	}
	if of.Sequencer != nil && !db.valid(*of.Sequencer) {
		return t, chubby.ErrSequencer
	}
	return t, accepted
}

// find returns the index of a handle that is open on n.
func (n *node) find(s chubby.SessionID, id chubby.HandleID) int {
	return slices.IndexFunc(n.Handles, func(h handle) bool { return h.Session == s && h.ID == id })
}

// open adds a handle to a node, creating the node first if that is asked.
// Whoever creates a node has all the rights that they ask for.
func (db *database) open(t *target, req *chubby.ChangeRequest) env.Error {
	o := req.Open
	switch {
	case t.node == nil && o.Create == chubby.MustExist:
		return chubby.ErrNotFound
	case t.node == nil:
		if err := db.create(t, chubby.Stat{Directory: o.Directory, Ephemeral: o.Ephemeral}, req.ACL, req.Contents); err != accepted {
			return err
		}
	case o.Create == chubby.MustCreate:
		return chubby.ErrExists
	case o.Directory && !t.node.Stat.Directory:
		return chubby.ErrNotDirectory
	case len(req.Contents) > 0 && t.node.Stat.Directory:
		return chubby.ErrIsDirectory
	case !db.permits(*t, o.Access):
		return chubby.ErrPermission
	}
	id := chubby.HandleID(req.Number)
	t.node.Handles = append(t.node.Handles, handle{Session: t.session, ID: id, Access: o.Access, Events: o.Events, LockDelay: o.LockDelay})
	db.Sessions[t.session].handles[id] = t.name
	return accepted
}

// close removes a handle, if it is open, and releases its lock. failed says that
// its session expired.
func (db *database) close(s chubby.SessionID, id chubby.HandleID, failed bool) {
	name, open := db.Sessions[s].handles[id]
	if !open {
		return
	}
	n := db.Nodes[name]
	i := n.find(s, id)
	db.release(target{s, name, n, &n.Handles[i]}, failed)
	n.Handles = slices.Delete(n.Handles, i, i+1)
	delete(db.Sessions[s].handles, id)
	db.collect(name)
}

// raise sends an event about name to the handles on n that subscribe to its kind.
func (db *database) raise(n *node, kind chubby.EventKind, name string) {
	for _, h := range n.Handles {
		if h.Events&kind != 0 && (kind != chubby.ConflictingLock || h.Holds != chubby.Unlocked) {
			db.tell(h, chubby.Notice{Kind: chubby.NoticeEvent, Event: chubby.Event{Kind: kind, Name: name}})
		}
	}
}

// tell sends a notice to the owner of a handle.
func (db *database) tell(h handle, notice chubby.Notice) {
	notice.Handle = h.ID
	db.news.notices = append(db.news.notices, addressed{h.Session, notice})
}
