package trace

import (
	"cmp"
	"fmt"

	"github.com/tabletop-sim/tabletop/nodes/chubby"
	chubbyclient "github.com/tabletop-sim/tabletop/nodes/chubby/client"
	"github.com/tabletop-sim/tabletop/nodes/chubby/server"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// chubbyState follows locks, files, and sessions as both their ends see them.
type chubbyState struct {
	locks, files *table[string]
	sessions     *table[chubby.SessionID]
	known        map[env.Addr]map[chubby.SessionID]*session // by client
}

type session struct {
	masterView, clientView string // empty once that end has done with it
}

func newChubbyState(m *memory) *chubbyState {
	return &chubbyState{
		locks:    newTable[string](m, "Chubby locks", "name", "mode", "holder", "session"),
		sessions: newTable[chubby.SessionID](m, "Chubby sessions", "client", "session", "to the master", "to the client"),
		files:    newTable[string](m, "Chubby files", "name", "generation"),
		known:    map[env.Addr]map[chubby.SessionID]*session{},
	}
}

func (s *chubbyState) observe(node env.Addr, fact env.Fact) {
	switch f := fact.(type) {
	case server.SessionBegan:
		s.change(f.Session, f.Client, func(v *session) { v.masterView = "open" })
	case server.SessionEnded:
		s.change(f.Session, f.Client, func(v *session) { v.masterView = "" })
	case chubbyclient.StateChanged:
		view := fmt.Sprint(f.State)
		if f.State == chubbyclient.Expired {
			view = ""
		}
		s.change(f.Session, node, func(v *session) { v.clientView = view })
	case server.LockAcquired:
		s.locks.set(f.Name+" "+decimal(f.Session), f.Name, fmt.Sprint(f.Mode), string(f.Client), decimal(f.Session))
	case server.LockReleased:
		s.locks.remove(f.Name + " " + decimal(f.Session))
	case server.NodeWritten:
		s.files.set(f.Name, f.Name, decimal(f.Stat.ContentGeneration))
	case server.NodeDeleted:
		s.files.remove(f.Name)
	}
}

// died forgets a dead process's view of its sessions.
func (s *chubbyState) died(node env.Addr) {
	for id := range env.Sorted(s.known[node]) {
		s.change(id, node, func(v *session) { v.clientView = "" })
	}
}

func (s *chubbyState) change(id chubby.SessionID, client env.Addr, f func(*session)) {
	if s.known[client] == nil {
		s.known[client] = map[chubby.SessionID]*session{}
	}
	v := s.known[client][id]
	if v == nil {
		v = &session{}
		s.known[client][id] = v
	}
	if f(v); v.masterView == "" && v.clientView == "" {
		delete(s.known[client], id)
		s.sessions.remove(id)
		return
	}
	s.sessions.set(id, string(client), decimal(id), cmp.Or(v.masterView, "none"), cmp.Or(v.clientView, "none"))
}
