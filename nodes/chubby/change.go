package chubby

import (
	"cmp"
	"fmt"
	"time"
)

// Verb is what a change does.
type Verb uint8

// The verbs. Those up to VerbDelete work by name; all the rest but VerbEnd need a handle.
const (
	VerbOpen Verb = iota + 1
	VerbMakeDirectory
	VerbSetContents // by name, it creates an absent file
	VerbDelete
	VerbSetACL
	VerbAcquire
	VerbRelease
	VerbClose
	VerbEnd // the session
)

// Creation says whether opening a node may create it.
type Creation uint8

// The choices of Creation.
const (
	MustExist      Creation = iota // or ErrNotFound
	CreateIfAbsent                 // the reply tells which
	MustCreate                     // or ErrExists
)

// ChangeRequest asks for a change, which goes through the replicated log. However
// many copies arrive, at however many masters, it takes effect at most once.
type ChangeRequest struct {
	_ struct{} `cbor:",toarray"`

	Epoch   Epoch
	Session SessionID
	// Number rises with each change of the session. The client waits for no
	// number below Settled, so the cell can forget those and refuse their copies.
	Number, Settled uint64

	Verb     Verb
	Target   Target
	Contents []byte
	ACL      *ACL

	Open *Opening // for VerbOpen
	If   *Version // for VerbSetContents: the version that must be current
	Mode LockMode // for VerbAcquire
	Wait bool     // for VerbAcquire: if refused, send NoticeLockFree later
}

// Opening is the arguments of VerbOpen.
type Opening struct {
	_ struct{} `cbor:",toarray"`

	Access               Access
	Create               Creation
	Directory, Ephemeral bool
	Events               EventKind
	LockDelay            time.Duration
}

// Version identifies one state of a file's contents. The zero Version is absence.
type Version struct {
	Instance, Generation uint64
}

// WireSize implements env.Message.
func (r *ChangeRequest) WireSize() int { return 64 + r.Target.size() + len(r.Contents) }

// Check refuses a request that no state of the cell could satisfy.
func (r *ChangeRequest) Check() error {
	switch {
	case r.Verb < VerbOpen || r.Verb > VerbEnd:
		return fmt.Errorf("%w: verb %d", ErrBadRequest, r.Verb)
	case r.Verb == VerbEnd:
		return nil
	case len(r.Contents) > MaxContents:
		return fmt.Errorf("%w: %d bytes, and the limit is %d", ErrTooLarge, len(r.Contents), MaxContents)
	case r.Verb > VerbDelete && r.Target.Handle == 0, r.Verb == VerbOpen && r.Open == nil, r.Verb == VerbSetACL && r.ACL == nil:
		return fmt.Errorf("%w: verb %d lacks an argument", ErrBadRequest, r.Verb)
	case r.Verb == VerbAcquire && r.Mode != Shared && r.Mode != Exclusive:
		return fmt.Errorf("%w: a lock is acquired shared or exclusive, not %v", ErrBadRequest, r.Mode)
	}
	return cmp.Or(CheckName(r.Target.Name), r.ACL.check(), r.checkOpening())
}

func (r *ChangeRequest) checkOpening() error {
	switch o := r.Open; {
	case o == nil:
	case o.LockDelay < 0 || o.LockDelay > MaxLockDelay:
		return fmt.Errorf("%w: a lock-delay of %v is not from 0s to %v", ErrBadRequest, o.LockDelay, MaxLockDelay)
	case o.Create > MustCreate || o.Access > Read|Write|ChangeACL:
		return fmt.Errorf("%w: creation %d with access %d", ErrBadRequest, o.Create, o.Access)
	case o.Create == MustExist && (o.Directory || o.Ephemeral || len(r.Contents) > 0 || r.ACL != nil):
		return fmt.Errorf("%w: it describes a new node but may not create one", ErrBadRequest)
	case o.Directory && len(r.Contents) > 0:
		return fmt.Errorf("%w: a directory has no contents", ErrBadRequest)
	}
	return nil
}

// ChangeReply is the outcome of a change that succeeded.
type ChangeReply struct {
	_ struct{} `cbor:",toarray"`

	Stat    Stat // of the node afterwards
	Created bool
}

// WireSize implements env.Message.
func (*ChangeReply) WireSize() int { return statSize }
