package master

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/tabletop-sim/tabletop/nodes/bigtable/protocol"
)

// loadsAtOnce bounds the loads of one level that a server is asked for at a time.
const loadsAtOnce = 8

// assign starts to give t to a server: to, or else the one with most room.
func (m *master) assign(t *tablet, to *server) {
	if t.busy {
		return // the task that has it will prompt a survey if it fails
	}
	t.busy = true
	m.placing[t.Table.Level()]++
	m.e.Go("assign "+t.String(), func() {
		err := m.place(t, to)
		m.placing[t.Table.Level()]--
		m.placed.Broadcast()
		if err != nil && !m.levelsAboveServed(t) {
			m.e.Probe(probeAssignedWithoutMetadata)
			if m.e.Bug(bugRecoveryAbandoned) {
				return
			}
		}
		m.release(t, err)
	})
}

// release ends a task's work on t. After a failure the master does not try to
// remember how far it had got: it has the descriptor say what is left to do.
func (m *master) release(t *tablet, err error) {
	t.busy = false
	if err != nil || t.server == nil && !t.gone {
		m.surveys[t.Table.Level()].request()
	}
}

// place asks one server, once, to load t, which the caller has made busy.
func (m *master) place(t *tablet, s *server) error {
	// Loading t means writing its descriptor, so let the levels above go first.
	for deadline := m.e.Now().Add(callTimeout); m.levelsAboveBusy(t) && m.e.Now() < deadline; {
		m.placed.WaitFor(m.e, "the tablets of METADATA to be assigned", deadline.Sub(m.e.Now()))
	}
	if s == nil || s.dead {
		s = m.roomiest(nil)
	}
	if s == nil || t.gone {
		return fmt.Errorf("%w: there is no server for %v", protocol.ErrBusy, t)
	}
	t.setServer(s, m.e.Now())
	m.e.Note(Assigned{t.Tablet, s.id})

	slots := &s.loads[t.Table.Level()]
	slots.Acquire(m.e, "its turn to have a tablet loaded")
	_, err := m.ask(s, protocol.Load, &protocol.LoadRequest{Server: s.id, Tablet: t.Tablet}, t.report.Size)
	slots.Release()

	if errors.Is(err, protocol.ErrNoTablet) {
		m.e.Probe(probeAssignedStaleTablet)
	} else if err != nil && !errors.Is(err, protocol.ErrOwned) {
		s.shunnedUntil = m.e.Now().Add(2 * callTimeout)
	}
	if err != nil || s.dead {
		s = nil
	}
	t.setServer(s, m.e.Now())
	return err
}

func (m *master) levelsAboveBusy(t *tablet) bool {
	return slices.ContainsFunc(m.placing[:t.Table.Level()], func(n int) bool { return n > 0 })
}

func (m *master) levelsAboveServed(t *tablet) bool {
	for id := range protocol.TableID(t.Table.Level()) {
		if view := m.tables[id]; view == nil || slices.ContainsFunc(view.tablets, func(above *tablet) bool { return !above.idle() }) {
			return false
		}
	}
	return true
}

// roomiest returns the server, other than except, that should get the next tablet.
// A server that is marked will do only for a tablet that has none.
func (m *master) roomiest(except *server) *server {
	var best *server
	least, now := math.MaxInt, m.e.Now()
	for _, s := range m.roster {
		if s == except || !s.answering || s.marked && except != nil {
			continue
		}
		burden := len(s.tablets)
		if s.marked || now < s.shunnedUntil {
			burden += math.MaxInt / 2
		}
		if burden < least {
			best, least = s, burden
		}
	}
	return best
}

// move has t, which the caller has made busy, unloaded and then loaded at to.
func (m *master) move(t *tablet, to *server) error {
	from := t.server
	d, err := m.store.Read(t.Table, t.Range.End)
	if err != nil {
		return err
	}
	if from == nil || d.Tablet != t.Tablet || d.Owner != from.id {
		return fmt.Errorf("%w: %v is not where it was", protocol.ErrBusy, t)
	}
	m.e.Note(Moving{t.Tablet, from.id, to.id})
	t.setServer(to, m.e.Now()) // so that other moves take this one into account
	if _, err = m.ask(from, protocol.Unload, &protocol.UnloadRequest{Server: from.id, Tablet: t.Tablet, Epoch: d.Epoch}, t.report.Size); err != nil {
		t.setServer(nil, m.e.Now())
		return err
	}
	m.e.Probe(probeMoveHalfDone)
	return m.place(t, to)
}
