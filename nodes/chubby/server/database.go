package server

import (
	"slices"

	"github.com/tabletop-sim/tabletop/nodes/chubby"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// database is the replicated state. Its exported fields are the snapshot, in
// which an empty collection is left out so that equal states give equal bytes.
type database struct {
	Nodes        map[string]*node
	Sessions     map[chubby.SessionID]*session `cbor:",omitempty"`
	LastInstance uint64
	LastSession  chubby.SessionID

	byNonce map[uint64]chubby.SessionID
	news    news // of the command being applied
}

// session is what survives of a session through a fail-over. Its lease does not.
type session struct {
	Client    env.Addr
	Principal string
	Nonce     uint64
	handles   map[chubby.HandleID]string // the name that each is open on

	// The outcomes of the changes numbered Settled or more, for copies to get.
	Settled  uint64
	Outcomes []outcome `cbor:",omitempty"`
}

// command is a value in the log. Exactly one field is set.
type command struct {
	_ struct{} `cbor:",toarray"`

	Begin    *chubby.BeginRequest
	Change   *chubby.ChangeRequest
	Expire   chubby.SessionID
	EndDelay *delayEnd
}

// outcome is the result of a command.
type outcome struct {
	_ struct{} `cbor:",toarray"`

	Number  uint64             // of the change
	Reply   chubby.ChangeReply // if Err is empty
	Err     env.Error
	session chubby.SessionID // that a Begin was given
}

// news is what a command did that the master must act on.
type news struct {
	began, ended chubby.SessionID
	notices      []addressed
	delayed      []string // nodes whose lock-delay has begun
	collected    bool     // an ephemeral node has gone
	facts        []env.Fact
}

type addressed struct {
	to     chubby.SessionID
	notice chubby.Notice
}

// accepted is the env.Error of a change that was not refused. The database
// returns codes rather than errors because it stores them.
const accepted env.Error = ""

// errSettled answers a copy of a change that the client no longer waits for.
const errSettled env.Error = "chubby: the change was settled already"

func newDatabase() *database {
	root := &node{Stat: chubby.Stat{Instance: 1, ContentGeneration: 1, Directory: true}, children: map[string]*node{}}
	return &database{
		Nodes:        map[string]*node{"/": root},
		Sessions:     map[chubby.SessionID]*session{},
		LastInstance: root.Stat.Instance,
		byNonce:      map[uint64]chubby.SessionID{},
	}
}

// apply carries out a command.
func (db *database) apply(c command) (outcome, news) {
	var result outcome
	db.news = news{}
	switch {
	case c.Begin != nil:
		result.session = db.begin(c.Begin)
	case c.Change != nil:
		result = db.changeOnce(c.Change)
	case c.EndDelay != nil:
		db.endDelay(*c.EndDelay)
	default:
		db.end(c.Expire, true)
	}
	return result, db.news
}

// begin returns the session of the request's nonce, making one if there is none.
// The cell picks the ID. If the client did, a late copy of the request could
// bring back a session that had ended, without its record of outcomes.
func (db *database) begin(req *chubby.BeginRequest) chubby.SessionID {
	if id, ok := db.byNonce[req.Nonce]; ok {
		return id
	}
	db.LastSession++
	id := db.LastSession
	db.Sessions[id] = &session{Client: req.Client, Principal: req.Principal, Nonce: req.Nonce, handles: map[chubby.HandleID]string{}}
	db.byNonce[req.Nonce] = id
	db.news.began = id
	db.note(SessionBegan{Session: id, Client: req.Client})
	return id
}

// end removes a session, if it exists, and closes its handles.
func (db *database) end(id chubby.SessionID, expired bool) {
	s := db.Sessions[id]
	if s == nil {
		return
	}
	db.note(SessionEnded{Session: id, Client: s.Client, Expired: expired})
	for h := range env.Sorted(s.handles) {
		db.close(id, h, expired)
	}
	delete(db.Sessions, id)
	delete(db.byNonce, s.Nonce)
	db.news.ended = id
}

// changeOnce carries out a change unless it has been already, and returns the
// outcome that it had the first time.
func (db *database) changeOnce(req *chubby.ChangeRequest) outcome {
	if earlier, ok := db.decided(req); ok {
		return earlier
	}
	s := db.Sessions[req.Session]
	s.Settled = max(s.Settled, req.Settled)
	s.Outcomes = slices.DeleteFunc(s.Outcomes, func(o outcome) bool { return o.Number < s.Settled })
	result := outcome{Number: req.Number}
	result.Reply, result.Err = db.change(req)
	s.Outcomes = append(s.Outcomes, result)
	return result
}

// decided returns the outcome of a change that must not be carried out now,
// because it has been, or because nobody waits for it.
func (db *database) decided(req *chubby.ChangeRequest) (outcome, bool) {
	s := db.Sessions[req.Session]
	if s == nil {
		return outcome{Err: chubby.ErrSessionExpired}, true
	}
	if req.Number < s.Settled {
		return outcome{Err: errSettled}, true
	}
	if i := slices.IndexFunc(s.Outcomes, func(o outcome) bool { return o.Number == req.Number }); i >= 0 {
		return s.Outcomes[i], true
	}
	return outcome{}, false
}

// change carries out a well-formed change from a session that exists. If it
// returns an error, no node is altered.
func (db *database) change(req *chubby.ChangeRequest) (reply chubby.ChangeReply, err env.Error) {
	switch req.Verb {
	case chubby.VerbEnd:
		db.end(req.Session, false)
		return reply, accepted
	case chubby.VerbClose:
		db.close(req.Session, req.Target.Handle, false)
		return reply, accepted
	default:
	}
	t, err := db.resolve(req.Session, req.Target)
	if err != accepted {
		return reply, err
	}
	existed := t.node != nil
	switch req.Verb {
	case chubby.VerbOpen:
		err = db.open(&t, req)
	case chubby.VerbMakeDirectory:
		err = db.makeDirectory(&t)
	case chubby.VerbSetContents:
		err = db.setContents(&t, req.Contents, req.If)
	case chubby.VerbDelete:
		err = db.delete(t)
	case chubby.VerbSetACL:
		err = db.setACL(t, *req.ACL)
	case chubby.VerbAcquire:
		err = db.acquire(t, req.Mode, req.Wait)
	default:
		if !db.release(t, false) {
			err = chubby.ErrNotHeld
		}
	}
	if err == accepted {
		reply = chubby.ChangeReply{Stat: t.node.Stat, Created: !existed}
	}
	return reply, err
}

func (db *database) note(f env.Fact) { db.news.facts = append(db.news.facts, f) }
