// Package chubby is the vocabulary of the Chubby lock service (Burrows, OSDI
// 2006): names, nodes, locks, events, errors, and the messages between a client
// and the master. It holds no state. The packages below it do the work:
//
//   - paxos is the replicated log (Paxos Made Live, sections 4 and 5);
//   - server is a replica: the database, and the master's sessions (2.2 to 2.9);
//   - client is the library that applications call (2.6 to 2.9).
package chubby

import (
	"fmt"
	"path"
	"strings"
)

// Limits on what a cell stores.
const (
	MaxContents = 256 << 10 // bytes in a file
	MaxName     = 4 << 10   // bytes in a name
)

// CheckName returns ErrBadName unless name is absolute and clean, like
// "/bigtable/servers/7". The root, "/", always exists.
func CheckName(name string) error {
	if len(name) > MaxName {
		return fmt.Errorf("%w: it has %d bytes and the limit is %d", ErrBadName, len(name), MaxName)
	}
	if !strings.HasPrefix(name, "/") || path.Clean(name) != name {
		return fmt.Errorf(`%w: %q must begin with "/" and have no empty, "." or ".." part`, ErrBadName, name)
	}
	return nil
}

// Stat is the metadata of a node, which is a file or a directory (section 2.3).
// The zero Stat stands for a node that does not exist.
type Stat struct {
	_ struct{} `cbor:",toarray"`

	// Instance is greater than that of any earlier node of the same name.
	Instance uint64
	// ContentGeneration is 1 in a new node, and rises by one with each write.
	ContentGeneration uint64
	// LockGeneration rises by one whenever the lock goes from free to held.
	LockGeneration uint64
	// ACLGeneration rises by one whenever the ACL names are written.
	ACLGeneration uint64

	Checksum  uint64 // of the contents
	Length    int
	Directory bool
	Ephemeral bool
	ACL       ACL
}

// Entry is one child of a directory.
type Entry struct {
	Name string // the last part only
	Stat Stat
}

// ACLDirectory holds the access lists. Each is a file of principals' names,
// separated by white space.
const ACLDirectory = "/acl"

// ACL names the files in ACLDirectory that say who may use a node. An empty name
// admits everyone, and the name of a missing file admits nobody.
type ACL struct {
	_ struct{} `cbor:",toarray"`

	Read, Write, Change string
}

// Access is a set of rights to a node.
type Access uint8

// The rights. Taking a lock, in either mode, needs Write, as does creating a
// child of a directory.
const (
	Read Access = 1 << iota
	Write
	ChangeACL
)

// check refuses names that no file in ACLDirectory could have.
func (a *ACL) check() error {
	if a == nil {
		return nil
	}
	for _, list := range []string{a.Read, a.Write, a.Change} {
		if list != "" && (strings.Contains(list, "/") || CheckName(ACLDirectory+"/"+list) != nil) {
			return fmt.Errorf("%w: access list %q must be the bare name of a file in %s", ErrBadName, list, ACLDirectory)
		}
	}
	return nil
}
