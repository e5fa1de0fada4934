package master

import (
	"cmp"
	"errors"
	"slices"

	"github.com/tabletop-sim/tabletop/nodes/bigtable/protocol"
	"github.com/tabletop-sim/tabletop/nodes/chubby"
	chubbyclient "github.com/tabletop-sim/tabletop/nodes/chubby/client"
)

// suspect finds out whether a server that has failed to report is dead, and makes
// sure of it if so. Silence proves nothing; only the server's lock can.
func (m *master) suspect(s *server) {
	file, err := m.session.Open(m.cfg.Cell.ServerFile(s.id), chubbyclient.Options{})
	if err == nil {
		defer file.Close()
		err = file.TryAcquire(chubby.Exclusive)
	}
	if err == nil {
		// The server has lost its lock, but would take it again if it could.
		// Deleting the file is what ensures that it never serves again.
		m.e.Probe(probeServerLockTaken)
		err = file.Delete()
	}
	switch {
	case err == nil || errors.Is(err, chubby.ErrNotFound):
		m.bury(s)
	case !errors.Is(err, chubby.ErrLocked):
		s.lingering = 0 // the trouble may be ours
	case s.lingering == 0:
		s.lingering = m.e.Now()
	case m.e.Now().Sub(s.lingering) > m.cfg.EvictAfter:
		m.evict(s, file)
	}
}

// evict orders a server that reaches Chubby but not the master to exit. It would
// otherwise keep its lock, and so its tablets, for ever.
func (m *master) evict(s *server, file *chubbyclient.Handle) {
	// One at a time, in case it is the master that has been cut off.
	for _, other := range m.roster {
		other.lingering = 0
	}
	if _, err := file.SetContents([]byte(protocol.MarkEvicted)); err == nil {
		m.e.Probe(probeEvicted)
		m.e.Note(Evicted{s.id})
	}
}

// bury forgets a server whose file has gone, once: it marks it dead, wakes those who wait
// on it, and publishes ServerDead. It finds homes for the tablets that it is known to
// have had, and has the surveys look for others.
func (m *master) bury(s *server) {
	if s.dead {
		return
	}
	s.dead = true
	s.changed.Broadcast()
	delete(m.servers, s.id)
	m.roster = slices.DeleteFunc(m.roster, func(other *server) bool { return other == s })
	m.e.Note(ServerDead{s.id})
	for _, t := range slices.Clone(s.tablets) {
		t.setServer(nil, m.e.Now())
		m.assign(t, nil)
	}
	m.requestSurveys() // it may have had tablets that the master has not heard of
}

// fenceIfDead returns the live server with that ID. It returns nil and no error only
// if the server, should there be one, will never again answer a read or a write.
func (m *master) fenceIfDead(id protocol.ServerID) (*server, error) {
	if s := m.servers[id]; s != nil || id.None() {
		return s, nil
	}
	// One that is not on the roster may just be new.
	if alive, err := m.store.Alive(id); alive || err != nil {
		return nil, cmp.Or(err, error(protocol.ErrBusy))
	}
	// The loss of its file stops its reads. Only a seal stops its writes.
	_, err := m.files.Seal(m.cfg.Cell.LogDir(id))
	return nil, err
}
