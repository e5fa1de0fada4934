package lab1

import (
	"fmt"
	"strings"

	"github.com/tabletop-sim/tabletop/nodes/bigtable"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/entry"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/sstable"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/storagetest"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// contents is what an SSTable should hold.
type contents map[string][]entry.Entry

func (b *bench) drawContents(value string, families ...bigtable.FamilyID) contents {
	rows := contents{}
	for range b.Operations {
		rows[b.drawKey()] = b.drawLayer(value, families...)
	}
	return rows
}

func (b *bench) drawBlockSize() env.Size {
	return []env.Size{1, 200, 1000, 64 * env.KiB}[b.random.IntN(4)]
}

// build writes an SSTable, and opens it afresh with no caches.
func (b *bench) build(rows contents, blockSize env.Size, bloom bigtable.Bloom) (*sstable.Table, *storagetest.File) {
	file, caches := &storagetest.File{}, sstable.NewCaches(0, 0)
	builder := sstable.NewBuilder(b.e, file, bigtable.LocalityGroup{BlockSize: blockSize, Bloom: bloom, Compression: bigtable.NoCompression})
	for row, layer := range env.Sorted(rows) {
		b.same("adding a row", "", "", builder.Add([]byte(row), layer))
	}
	_, err := builder.Finish(bigtable.Text("\x00"), file, caches) // the note of a tablet whose clock is zero
	b.same("finishing the SSTable", "", "", err)
	table, _, err := sstable.Open(b.e, file, file.Contents.Len(), caches)
	b.same("opening the SSTable", "", "", err)
	file.Reads = 0
	return table, file
}

func (b *bench) get(table *sstable.Table, rows contents, row string, columns ...entry.Column) {
	got, err := table.Get(nil, []byte(row), &entry.Selection{Columns: columns})
	b.same(fmt.Sprintf("Get of row %q, columns %+v", row, columns), show(rows[row]), show(got), err)
}

func playGets(b *bench) {
	rows := b.drawContents("v", 1)
	table, file := b.build(rows, b.drawBlockSize(), bigtable.NoBloom)
	for present := range env.Sorted(rows) {
		for _, row := range []string{present, b.drawKey()} {
			file.Reads = 0
			if b.get(table, rows, row); file.Reads > 1 {
				b.Failf("reads", "expected one read at most for row %q, and there were %d", row, file.Reads)
			}
		}
	}
}

func playScans(b *bench) {
	rows := b.drawContents("v", 1)
	table, _ := b.build(rows, b.drawBlockSize(), bigtable.NoBloom)
	for range 10 {
		span := b.drawRange()
		cursor, what := table.Scan(span, &entry.Selection{}, 0), fmt.Sprintf("the next row of a scan from %q to %q", span.Start, span.End)
		next := func(row string) {
			key, layer, err := cursor.Next(nil)
			b.same(what, fmt.Sprintf("%q %s", row, show(rows[row])), fmt.Sprintf("%q %s", key, show(layer)), err)
		}
		for row := range env.Sorted(rows) {
			if span.Contains(row) {
				next(row)
			}
		}
		next("")
	}
}

// manyRows is enough for a rate of false positives to be steady.
const manyRows = 200

// drawMany returns rows with one cell each, in column 1:x.
func (b *bench) drawMany(prefix string) contents {
	rows := contents{}
	for range manyRows {
		rows[fmt.Sprintf("%s%08x", prefix, b.random.Uint32())] = []entry.Entry{{Kind: entry.Cell, Family: 1, Qualifier: []byte("x"), Timestamp: 1}}
	}
	return rows
}

func playPrefixes(b *bench) {
	const prefix, most = 200, manyRows * 60
	rows := b.drawMany(strings.Repeat("p", prefix))
	table, _ := b.build(rows, 64*env.KiB, bigtable.NoBloom)
	if table.Size() > most {
		b.Failf("size", "expected %d rows that share %d bytes to take at most %d bytes, and they take %d", manyRows, prefix, most, table.Size())
	}
	for row := range env.Sorted(rows) {
		b.get(table, rows, row)
	}
}

func (b *bench) expectFewReads(file *storagetest.File, of string) {
	if file.Reads > manyRows/10 {
		b.Failf("reads", "expected at most %d reads for %d lookups of %s, and there were %d", manyRows/10, manyRows, of, file.Reads)
	}
}

func playRowFilter(b *bench) {
	for _, bloom := range []bigtable.Bloom{bigtable.RowBloom, bigtable.ColumnBloom} {
		rows := b.drawMany("")
		table, file := b.build(rows, 200, bloom)
		for row := range env.Sorted(rows) {
			b.get(table, rows, row+"?")
		}
		b.expectFewReads(file, "absent rows")
		for row := range env.Sorted(rows) {
			b.get(table, rows, row)
			b.get(table, rows, row, entry.Column{Family: 1, Qualifier: "x"})
		}
	}
}

func playColumnFilter(b *bench) {
	wanted, absent := entry.Column{Family: 1, Qualifier: "y"}, entry.Column{Family: 2, Qualifier: "x"}
	rows := b.drawMany("")
	table, file := b.build(rows, 200, bigtable.ColumnBloom)
	for row := range env.Sorted(rows) {
		_, err := table.Get(nil, []byte(row), &entry.Selection{Columns: []entry.Column{wanted, absent}})
		b.same("Get of absent columns", "", "", err)
	}
	b.expectFewReads(file, "absent columns in rows that exist")

	// Each of these bears on the wanted column.
	bearing := []entry.Entry{
		{Kind: entry.DeleteRow},
		{Kind: entry.DeleteFamily, Family: 1},
		{Kind: entry.DeleteColumn, Family: 1, Qualifier: []byte("y")},
		{Kind: entry.DeleteVersions, Family: 1, Qualifier: []byte("y"), Timestamp: 1, Until: 2},
		{Kind: entry.Cell, Family: 1, Qualifier: []byte("y"), Timestamp: 1},
	}
	for row, layer := range env.Sorted(rows) {
		if e := bearing[b.random.IntN(len(bearing))]; e.Qualifier == nil {
			rows[row] = []entry.Entry{e, layer[0]}
		} else {
			rows[row] = []entry.Entry{layer[0], e}
		}
	}
	table, _ = b.build(rows, 200, bigtable.ColumnBloom)
	for row := range env.Sorted(rows) {
		b.get(table, rows, row, absent, wanted)
	}
}
