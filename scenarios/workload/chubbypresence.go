package workload

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tabletop-sim/tabletop/nodes/chubby"
	"github.com/tabletop-sim/tabletop/nodes/chubby/client"
)

// presencePrefix begins the name of each presence. No name is used twice.
const presencePrefix = "present"

// presence is an ephemeral file by which a client shows that it is alive. Its
// access list lets nobody write it by name, until the client changes that.
type presence struct {
	session *client.Session
	handle  *client.Handle
}

// Violations describes the wrong answers so far that are not in the history.
func (w *Chubby) Violations() []string { return w.violations }

func (w *Chubby) violate(format string, args ...any) {
	w.violations = append(w.violations, fmt.Sprintf(format, args...))
}

// usePresence makes the client's presence, or else checks it and withdraws it.
func (u *chubbyUser) usePresence() {
	if u.presence != nil {
		u.checkPresence()
		u.withdraw()
		return
	}
	s, err := u.c.Session()
	if err != nil {
		return
	}
	// If this fails, the file goes with the session or was never made.
	h, err := s.Open("/"+u.name(presencePrefix), client.Options{
		Access: everyRight, Create: client.MustCreate, Ephemeral: true, ACL: &chubby.ACL{Write: "nobody"},
	})
	if err == nil {
		u.presence = &presence{s, h}
	}
}

// checkPresence requires the file to last as long as its session, and its access
// list to hold, both before and after a change to it.
func (u *chubbyUser) checkPresence() {
	name := u.presence.handle.Name()
	_, stat, err := u.c.Read(name)
	if errors.Is(err, chubby.ErrNotFound) && u.presence.session.Valid() {
		u.violate("the ephemeral file %s has gone while a handle is open on it", name)
	}
	if err != nil {
		return
	}
	if _, err := u.c.WriteIf(name, []byte("forged"), stat); err == nil {
		u.violate("%s was written, though its access list admits nobody", name)
		return
	}
	if u.presence.handle.SetACL(chubby.ACL{}) != nil {
		return
	}
	if _, err := u.c.WriteIf(name, []byte("welcome"), stat); errors.Is(err, chubby.ErrPermission) {
		u.violate("%s cannot be written, though its access list was changed to admit everyone", name)
	}
}

// withdraw closes the client's presence, if it has one, and requires it to go at once.
func (u *chubbyUser) withdraw() {
	p := u.presence
	if u.presence = nil; p == nil {
		return
	}
	// If the session has ended instead, the master may not know that yet.
	if p.handle.Close(); !p.session.Valid() {
		return
	}
	if _, _, err := u.c.Read(p.handle.Name()); err == nil {
		u.violate("the ephemeral file %s can be read after its last handle was closed", p.handle.Name())
	}
}

// noPresences returns nil once every presence has gone, those of dead clients too.
func (u *chubbyUser) noPresences() error {
	entries, err := u.c.List("/")
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name, presencePrefix) {
			return fmt.Errorf("it still holds the ephemeral file %s", entry.Name)
		}
	}
	return err
}
