package master

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/tabletop-sim/tabletop/nodes/bigtable/metadata"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/protocol"
	"github.com/tabletop-sim/tabletop/nodes/gfs"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// collect is one cycle of mark-and-sweep (section 6), over SSTables and the logs
// of dead servers. What it deletes can never be needed again, so it is safe however
// long it takes, and even in a master that has been deposed.
func (m *master) collect() error {
	// List first and mark second. A file's name is in a descriptor before the
	// file exists, so one that was listed and then not marked has left for good.
	sstables, err := m.files.List(m.cfg.Cell.SSTablesDir())
	if err != nil {
		return err
	}
	logs, err := m.sealDeadLogs()
	if err != nil {
		return err
	}
	m.e.Probe(probeCollectListed)
	live, err := m.markLive()
	if err != nil {
		return err
	}
	m.e.Probe(probeCollectMarked)

	sstables = slices.DeleteFunc(sstables, func(f gfs.FileInfo) bool { return live.sstables[f.Path] })
	logs = slices.DeleteFunc(logs, func(s protocol.ServerID) bool { return live.logs[s] })
	if err := cmp.Or(m.sweepSSTables(sstables), m.sweepLogs(logs), m.sweepRows(live.catalogue)); err != nil {
		return err
	}
	if len(sstables)+len(logs) > 0 {
		m.e.Note(Collected{len(sstables), len(logs)})
	}
	return nil
}

// sealDeadLogs returns the dead servers that have logs, sorted or not, and seals
// those logs. A dead server may only be paused; unless it is stopped here, it could
// claim a tablet behind the scan and log a write that the sweep would destroy.
func (m *master) sealDeadLogs() ([]protocol.ServerID, error) {
	var dead []protocol.ServerID
	seen := map[protocol.ServerID]bool{}
	for _, dir := range []string{m.cfg.Cell.LogsDir(), m.cfg.Cell.SortedLogsDir()} {
		files, err := m.files.List(dir)
		if err != nil {
			return nil, err
		}
		for _, f := range files {
			id, ok := m.cfg.Cell.LogOf(f.Path)
			if !ok || seen[id] {
				continue
			}
			seen[id] = true
			// A log that cannot be sealed now waits for the next cycle.
			if s, err := m.fenceIfDead(id); s == nil && err == nil {
				dead = append(dead, id)
			}
		}
	}
	return dead, nil
}

// marks is what the tablets of the whole cluster need.
type marks struct {
	catalogue *protocol.Catalogue
	sstables  map[string]bool
	logs      map[protocol.ServerID]bool
}

// markLive scans the descriptors of every table, and fails unless it has seen all.
func (m *master) markLive() (marks, error) {
	catalogue, _, err := m.readCatalogue()
	if err != nil {
		return marks{}, err
	}
	tables := []protocol.TableID{protocol.RootTable, protocol.MetadataTable}
	for _, t := range catalogue.Tables {
		if t.State == protocol.Dropping {
			// Its rows no longer tile, and some of its tablets may still be served.
			return marks{}, fmt.Errorf("%w: %v is being deleted", protocol.ErrBusy, t.ID)
		}
		if t.Served() { // a table that is being created has nothing yet
			tables = append(tables, t.ID)
		}
	}
	live := marks{catalogue, map[string]bool{}, map[protocol.ServerID]bool{}}
	for _, id := range tables {
		tablets, err := m.store.Scan(id)
		if err != nil {
			return marks{}, err
		}
		for i := range tablets {
			m.markTablet(&tablets[i], live)
		}
	}
	return live, nil
}

// markTablet marks all that a descriptor names, whether or not the tablet is loaded.
func (m *master) markTablet(d *metadata.Descriptor, live marks) {
	live.logs[d.Log] = true
	owner := m.servers[d.Owner]
	unloaded := owner == nil || !owner.answering
	for _, f := range d.Files {
		if unloaded && !protocol.WrittenBy(f.Name, d.Tablet.ID) {
			m.e.Probe(probeMarkedForUnloadedChild)
			if m.e.Bug(bugParentFilesCollected) {
				continue
			}
		}
		live.sstables[f.Name] = true
	}
	if !m.e.Bug(bugPendingFileCollected) {
		for _, name := range d.Pending {
			live.sstables[name] = true
		}
	}
}

func (m *master) sweepSSTables(garbage []gfs.FileInfo) error {
	return env.InParallel(m.e, "delete SSTables", len(garbage), fanOut, func(i int) error {
		if err := m.files.Delete(garbage[i].Path); !errors.Is(err, gfs.ErrNotExist) {
			return err
		}
		return nil // another cycle got there first
	})
}

// sweepLogs empties the logs' directories. They stay sealed, so that a dead server
// which wakes up cannot start its log again.
func (m *master) sweepLogs(garbage []protocol.ServerID) error {
	return env.InParallel(m.e, "delete logs", len(garbage), fanOut, func(i int) error {
		m.e.Probe(probeLogCollected)
		delete(m.sorts, garbage[i])
		return cmp.Or(m.files.Purge(m.cfg.Cell.LogDir(garbage[i])), m.files.Purge(m.cfg.Cell.SortedLogDir(garbage[i])))
	})
}

// sweepRows removes METADATA rows of deleted tables. A write that was delayed can
// put one back after the deletion is complete.
func (m *master) sweepRows(c *protocol.Catalogue) error {
	first := protocol.FirstUserTable // of a run of IDs that are not in the catalogue
	for _, t := range append(slices.Clone(c.Tables), protocol.Table{ID: c.LastTable + 1}) {
		if first < t.ID {
			rows, err := m.store.RowsBetween(first, t.ID-1)
			for i := 0; i < len(rows) && err == nil; i++ {
				err = m.store.Remove(rows[i])
			}
			if err != nil {
				return err
			}
		}
		first = t.ID + 1
	}
	return nil
}
