package master

import (
	"slices"

	"github.com/tabletop-sim/tabletop/nodes/bigtable/metadata"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/protocol"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// finish carries out what the catalogue says of a table, until the table is active
// or gone. Every step can be repeated, so any master can pick up where another died.
func (m *master) finish(id protocol.TableID) {
	defer delete(m.finishing, id)
	for backoff := newBackoff(); ; {
		t := m.catalogue.Table(id)
		if t == nil || t.State == protocol.Active {
			return
		}
		var err error
		switch t.State {
		case protocol.Creating:
			err = m.createTablets(t)
		case protocol.Altering:
			err = m.spreadSchema(t)
		default:
			err = m.dropTablets(id)
		}
		if err == nil {
			err = m.conclude(t)
		}
		if err != nil {
			backoff.Sleep(m.e)
		}
	}
}

// conclude records that a change is complete, unless another has followed it.
func (m *master) conclude(done *protocol.Table) error {
	return m.amend(func(c *protocol.Catalogue) (bool, error) {
		t := c.Table(done.ID)
		if t == nil || t.State != done.State || t.Schema.Version != done.Schema.Version {
			return false, nil
		}
		if t.State == protocol.Dropping {
			c.Tables = slices.DeleteFunc(c.Tables, func(other protocol.Table) bool { return other.ID == done.ID })
		} else {
			t.State, t.SplitKeys = protocol.Active, nil
		}
		return true, nil
	})
}

func (m *master) createTablets(t *protocol.Table) error {
	return env.InParallel(m.e, "create tablets", len(t.SplitKeys)+1, fanOut, func(i int) error {
		m.store.Create(t.ID, t.SplitKeys, i)
		m.e.Probe(probeCreating)
		return nil
	})
}

// spreadSchema returns nil once no server can answer by an older schema than t's.
func (m *master) spreadSchema(t *protocol.Table) error {
	// Whoever claims a tablet after this scan reads the new schema for itself.
	tablets, err := m.store.Scan(t.ID)
	if err != nil {
		return err
	}
	// A tablet's last owner counts too, until the new one has sealed its log.
	var owners []protocol.ServerID
	seen := map[protocol.ServerID]bool{}
	for i := range tablets {
		for _, owner := range []protocol.ServerID{tablets[i].Owner, tablets[i].Log} {
			if !seen[owner] {
				seen[owner], owners = true, append(owners, owner)
			}
		}
	}
	return env.InParallel(m.e, "spread a schema", len(owners), fanOut, func(i int) error {
		s, err := m.fenceIfDead(owners[i])
		if s != nil {
			_, err = m.ask(s, protocol.SetSchema, &protocol.SetSchemaRequest{Server: s.id, Table: t.ID, Schema: t.Schema}, 0)
			m.e.Probe(probeAltering)
		}
		return err
	})
}

// dropTablets returns nil once the table has no rows, and so no live owners.
func (m *master) dropTablets(id protocol.TableID) error {
	for {
		rows, err := m.store.Rows(id)
		if err != nil || len(rows) == 0 {
			return err
		}
		if err = env.InParallel(m.e, "drop tablets", len(rows), fanOut, func(i int) error { return m.dropStep(rows[i]) }); err != nil {
			return err
		}
	}
}

// dropStep has a row's owner let go of it or, if it has none, removes the row.
func (m *master) dropStep(d metadata.Descriptor) error {
	s, err := m.fenceIfDead(d.Owner)
	if err == nil && d.Log != d.Owner {
		_, err = m.fenceIfDead(d.Log)
	}
	if err != nil {
		return err
	}
	m.e.Probe(probeDropping)
	if s == nil {
		return m.store.Remove(d)
	}
	if _, err = m.ask(s, protocol.Unload, &protocol.UnloadRequest{Server: s.id, Tablet: d.Tablet, Epoch: d.Epoch}, 0); err == nil {
		// A server that is still claiming the tablet has nothing to unload yet.
		m.e.Sleep(env.Jitter(m.e.Rand(), newBackoff().Min))
	}
	return err
}
