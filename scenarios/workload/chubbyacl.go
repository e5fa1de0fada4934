package workload

import (
	"github.com/tabletop-sim/tabletop/nodes/chubby"
	"github.com/tabletop-sim/tabletop/nodes/chubby/client"
)

const everyRight = chubby.Read | chubby.Write | chubby.ChangeACL

// aclChanges counts the calls of SetACL that have succeeded on one instance of a file.
type aclChanges struct{ instance, count uint64 }

// renewACL sets the ACL names of a shared file to what they were, which changes
// only the metadata that other clients may have cached.
func (u *chubbyUser) renewACL(name string) {
	var stat chubby.Stat
	h, err := u.handle(name, client.Options{Access: everyRight})
	if err == nil {
		stat, err = h.GetStat()
	}
	if err == nil {
		err = h.SetACL(stat.ACL)
	}
	switch known := u.acls[name]; {
	case err != nil:
		u.close(name)
	case stat.Instance > known.instance:
		u.acls[name] = aclChanges{stat.Instance, 1}
	case stat.Instance == known.instance:
		u.acls[name] = aclChanges{stat.Instance, known.count + 1}
	}
}

// checkACLGeneration requires a read to show the changes that were known when it began.
func (w *Chubby) checkACLGeneration(name string, read chubby.Stat, known aclChanges) {
	if read.Instance == known.instance && read.ACLGeneration < known.count {
		w.violate("a read of %s shows %d changes to its access lists, after %d had been made", name, read.ACLGeneration, known.count)
	}
}
