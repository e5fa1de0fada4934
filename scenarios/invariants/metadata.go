package invariants

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tabletop-sim/tabletop/nodes/bigtable/master"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/metadata"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/protocol"
	"github.com/tabletop-sim/tabletop/sim"
	"github.com/tabletop-sim/tabletop/sim/env"
)

func watchDescriptors(w *World) Watcher {
	return &descriptors{
		w: w, catalogue: &protocol.Catalogue{LastTable: protocol.MetadataTable},
		revisions: map[string]uint64{}, rows: map[protocol.TableID][]*metadata.Descriptor{}, files: newTabletFiles(),
	}
}

// descriptors keeps the latest revision of each METADATA row that any process has
// written or read. That may lag behind the truth, but nobody acts on a row without
// first publishing it, so the rows known here are always a state that METADATA could
// be in. It checks that they tile every table, and watches the files that they name.
type descriptors struct {
	w         *World
	catalogue *protocol.Catalogue
	revisions map[string]uint64                           // by row key, retired rows too
	rows      map[protocol.TableID][]*metadata.Descriptor // those that exist, in order
	files     tabletFiles
}

func (m *descriptors) Observe(_ *sim.Process, fact env.Fact) {
	switch f := fact.(type) {
	case metadata.Written:
		m.learn([]metadata.Descriptor{f.Descriptor})
	case metadata.Observed:
		m.learn(f.Rows)
	case master.CatalogueSeen:
		m.learnCatalogue(f.Catalogue)
	default:
		m.observeFiles(fact)
	}
}

func (m *descriptors) learnCatalogue(next *protocol.Catalogue) {
	old := m.catalogue
	if next.Version <= old.Version {
		return
	}
	m.catalogue = next
	for id, rows := range env.Sorted(m.rows) {
		if m.deleted(id) {
			for _, d := range rows {
				m.files.count(d, -1)
			}
			delete(m.rows, id)
		}
	}
	for _, t := range next.Tables {
		if t.Served() && !old.Serves(t.ID) {
			m.checkTiling(t.ID, 0, len(m.rows[t.ID]))
		}
	}
}

func (m *descriptors) deleted(id protocol.TableID) bool {
	t := m.catalogue.Table(id)
	return id >= protocol.FirstUserTable && (t == nil || t.State == protocol.Dropping)
}

// learn takes in rows that were read together, and then checks around each.
func (m *descriptors) learn(rows []metadata.Descriptor) {
	var changed []*metadata.Descriptor
	for i := range rows {
		d := &rows[i]
		if key := d.Key(); d.Bookkeeping.Revision > m.revisions[key] && !m.deleted(d.Tablet.Table) {
			m.revisions[key] = d.Bookkeeping.Revision
			m.replace(new(*d))
			changed = append(changed, d)
		}
	}
	for _, d := range changed {
		m.checkFilesExist(d)
		if id := d.Tablet.Table; m.catalogue.Serves(id) {
			i, _ := m.position(d)
			m.checkTiling(id, max(i-2, 0), min(i+3, len(m.rows[id])))
		}
	}
}

func (m *descriptors) position(d *metadata.Descriptor) (int, bool) {
	return slices.BinarySearchFunc(m.rows[d.Tablet.Table], d.Tablet.Range.End, func(row *metadata.Descriptor, end string) int {
		if row.Tablet.Range.End == "" || end == "" {
			return len(end) - len(row.Tablet.Range.End) // the empty end is the last
		}
		return strings.Compare(row.Tablet.Range.End, end)
	})
}

func (m *descriptors) replace(d *metadata.Descriptor) {
	rows := m.rows[d.Tablet.Table]
	i, found := m.position(d)
	var old *metadata.Descriptor
	if found {
		old = rows[i]
		rows = slices.Delete(rows, i, i+1)
		m.files.count(old, -1)
	}
	if d.Exists() {
		rows = slices.Insert(rows, i, d)
		m.files.count(d, +1)
		m.files.noteLog(old, d)
	}
	m.rows[d.Tablet.Table] = rows
}

// tablets returns the tablets that some of a table's rows describe.
func (m *descriptors) tablets(id protocol.TableID, from, to int) []metadata.Descriptor {
	rows := make([]metadata.Descriptor, 0, to-from)
	for _, d := range m.rows[id][from:to] {
		rows = append(rows, *d)
	}
	return metadata.Tablets(rows)
}

// checkTiling checks the boundaries between some of a table's rows.
func (m *descriptors) checkTiling(id protocol.TableID, from, to int) {
	tablets := m.tablets(id, from, to)
	end := "" // of the tablet before
	for i := range tablets {
		r := tablets[i].Tablet.Range
		switch {
		case i == 0 && from > 0:
		case r.Start > end:
			m.w.Fail("metadata-tiling", "METADATA has no tablet for the rows of %v from %.40q to %.40q", id, end, r.Start)
		case r.Start < end:
			m.w.Fail("metadata-tiling", "METADATA has two tablets that overlap: %v and %v", tablets[i-1].Tablet, r)
		}
		end = r.End
	}
	if to == len(m.rows[id]) && (end != "" || to == 0) {
		m.w.Fail("metadata-tiling", "METADATA has no tablet for the rows of %v from %.40q on", id, end)
	}
}

func (m *descriptors) Pending() (check, why string) {
	for _, t := range m.catalogue.Tables {
		if t.State != protocol.Active {
			return "schema-change", fmt.Sprintf("table %s is still marked as %s", t.Schema.Name, t.State)
		}
	}
	if file := m.uncollected(); file != "" {
		return "garbage-collection", fmt.Sprintf("no tablet needs %s, and it has not been deleted", file)
	}
	return "", ""
}
