package tablet

import (
	"github.com/tabletop-sim/tabletop/nodes/bigtable"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/entry"
)

// firstColumn returns the leading entries of a layer that are versions of one
// column, or else the deletion that leads it.
func firstColumn(layer []entry.Entry) []entry.Entry {
	n := 1
	for layer[0].Kind == entry.Cell && n < len(layer) && layer[n].SameColumn(&layer[0]) {
		n++
	}
	return layer[:n]
}

// horizon returns the lowest timestamp that a family keeps.
func horizon(f *bigtable.Family, now bigtable.Timestamp) bigtable.Timestamp {
	if f.MaxAge == 0 {
		return 0
	}
	return now - bigtable.Timestamp(f.MaxAge.Microseconds())
}

// kept returns the versions of a column, newest first, that its family keeps. Reads
// apply it as well as compactions, and so need not care whether one has run.
func kept(f *bigtable.Family, versions []entry.Entry, now bigtable.Timestamp) []entry.Entry {
	n := len(versions)
	if f.MaxVersions > 0 {
		n = min(n, f.MaxVersions)
	}
	for oldest := horizon(f, now); n > 0 && versions[n-1].Timestamp < oldest; {
		n--
	}
	return versions[:n]
}

// collect removes from a layer, in place, all but what the families keep. It leaves
// deletions of rows, and drops every other entry whose family is not listed.
func collect(layer []entry.Entry, families []bigtable.Family, now bigtable.Timestamp) []entry.Entry {
	listed, n := bigtable.Schema{Families: families}, 0
	for at := 0; at < len(layer); {
		entries := firstColumn(layer[at:])
		from := at
		at += len(entries)
		switch f := listed.FamilyByID(entries[0].Family); {
		case f == nil && entries[0].Kind != entry.DeleteRow:
			continue
		case entries[0].Kind == entry.Cell:
			entries = kept(f, entries, now)
		}
		if n != from {
			copy(layer[n:], entries)
		}
		n += len(entries)
	}
	return layer[:n]
}

// Trim implements memtable.Trimmer: it drops the versions beyond each family's count.
func (t *Tablet) Trim(layer []entry.Entry) []entry.Entry {
	trimmed := layer[:0]
	for len(layer) > 0 {
		entries := firstColumn(layer)
		layer = layer[len(entries):]
		f := t.schema.FamilyByID(entries[0].Family)
		if f != nil && f.MaxVersions > 0 && len(entries) > f.MaxVersions && !t.mayDeleteVersions(f.ID, nil) {
			entries = entries[:f.MaxVersions]
		}
		trimmed = append(trimmed, entries...)
	}
	return trimmed
}

// mayDeleteVersions reports whether a DeleteVersions of a family may lie in a
// memtable, in one of the given files, or on its way through the log. A family
// with a version limit refuses new ones, but may have some from before it was
// given the limit. They can uncover surplus versions, which must stay until then.
func (t *Tablet) mayDeleteVersions(family bigtable.FamilyID, files []file) bool {
	found := t.unappliedVersionDeletes > 0 || t.memtable.Tallies().DeleteVersions(family)
	for _, m := range t.frozen {
		found = found || m.Tallies().DeleteVersions(family)
	}
	for _, f := range files {
		found = found || f.table.Tallies().DeleteVersions(family)
	}
	return found
}
