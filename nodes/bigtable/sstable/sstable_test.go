package sstable

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/tabletop-sim/tabletop/nodes/bigtable"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/codec"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/entry"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/storagetest"
	"github.com/tabletop-sim/tabletop/sim"
	"github.com/tabletop-sim/tabletop/sim/env"
	"github.com/tabletop-sim/tabletop/sim/simtest"
)

type contents map[string][]entry.Entry

var (
	keys      = rapid.StringMatching(`(longprefix)?[\x00ab]{1,4}`)
	someCells = rapid.SliceOfN(rapid.Custom(func(t *rapid.T) entry.Entry {
		value := env.Blob{Data: []byte(keys.Draw(t, "data")), Filler: rapid.IntRange(0, 300).Draw(t, "filler")}
		return entry.Entry{Kind: entry.Cell, Family: 1, Timestamp: bigtable.Timestamp(rapid.Int64Min(1).Draw(t, "at")), Value: value}
	}), 1, 3)
	groups = rapid.Custom(func(t *rapid.T) bigtable.LocalityGroup {
		return bigtable.LocalityGroup{
			BlockSize:   rapid.SampledFrom([]env.Size{1, 300, 4000, 64 << 10}).Draw(t, "block size"),
			Compression: rapid.SampledFrom([]bigtable.Compression{"none", "two-pass", "snappy", "zstd"}).Draw(t, "compression"),
			Bloom:       rapid.SampledFrom([]bigtable.Bloom{"none", "row", "row-column"}).Draw(t, "bloom"),
		}
	})
	plainGroup = bigtable.LocalityGroup{BlockSize: 64 << 10, Compression: bigtable.NoCompression, Bloom: bigtable.NoBloom}
)

func build(t simtest.T, e env.Env, rows contents, group bigtable.LocalityGroup, caches *Caches) (*Table, *storagetest.File) {
	file := &storagetest.File{}
	b := NewBuilder(e, file, group)
	for row, layer := range env.Sorted(rows) {
		if err := b.Add([]byte(row), layer); err != nil {
			t.Fatalf("%v", err)
		}
	}
	table, err := b.Finish(bigtable.Text("note"), file, caches)
	if err != nil || table.Size() != file.Contents.Len() {
		t.Fatalf("finishing: %v", err)
	}
	return table, file
}

// compare checks a get and a scan against the model, unless they fail.
func compare(t *rapid.T, table *Table, model contents) error {
	row := keys.Draw(t, "row")
	got, getErr := table.Get(nil, []byte(row), &entry.Selection{})
	if getErr == nil && fmt.Sprint(got) != fmt.Sprint(model[row]) {
		t.Fatalf("got %v, want %v", got, model[row])
	}
	bound := rapid.OneOf(rapid.Just(""), keys)
	rows := bigtable.RowRange{Start: bound.Draw(t, "start"), End: bound.Draw(t, "end")}
	c := table.Scan(rows, &entry.Selection{}, 2000)
	if rapid.Bool().Draw(t, "stream") {
		c = table.Stream(rows, 2000)
	}
	want := slices.DeleteFunc(slices.Sorted(maps.Keys(model)), func(row string) bool { return !rows.Contains(row) })
	for _, wantRow := range append(want, "") {
		row, layer, err := c.Next(nil)
		if err != nil {
			return err
		}
		if string(row) != wantRow || fmt.Sprint(layer) != fmt.Sprint(model[wantRow]) {
			t.Fatalf("scanned %q %v, want %q %v", row, layer, wantRow, model[wantRow])
		}
	}
	return getErr
}

func TestSSTableIsASortedMap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		e, model := storagetest.NewEnv(), rapid.MapOfN(keys, someCells, rapid.IntRange(0, 40).Draw(t, "rows"), -1).Draw(t, "model")
		sizes := rapid.SampledFrom([]env.Size{0, 1000, 20_000})
		caches := NewCaches(sizes.Draw(t, "block cache"), sizes.Draw(t, "scan cache"))
		table, file := build(t, e, model, groups.Draw(t, "group"), caches)
		t.Repeat(map[string]func(*rapid.T){
			"read": func(t *rapid.T) {
				if err := compare(t, table, model); err != nil {
					t.Fatal(err)
				}
			},
			"reopen": func(t *rapid.T) {
				reopened, note, err := Open(e, file, table.Size(), caches)
				if err != nil || string(note.Data) != "note" || !slices.Equal(reopened.Tallies(), table.Tallies()) {
					t.Fatalf("got %v, %v", note, err)
				}
				table = reopened
				table.KeepInMemory(rapid.Bool().Draw(t, "in memory"))
			},
			"measure": func(t *rapid.T) {
				row := keys.Draw(t, "row")
				if table.SizeOf(bigtable.RowRange{End: row})+table.SizeOf(bigtable.RowRange{Start: row}) != table.SizeOf(bigtable.RowRange{}) {
					t.Fatal("the halves do not add up")
				}
			},
		})
	})
}

func TestDamageGivesAnErrorNeverAWrongValue(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		e, model := storagetest.NewEnv(), rapid.MapOf(keys, someCells).Draw(t, "model")
		_, file := build(t, e, model, groups.Draw(t, "group"), nil)
		at := rapid.IntRange(0, file.Contents.Len()-1).Draw(t, "at")
		if file.Contents = storagetest.Flip(file.Contents, at, at%8); rapid.Bool().Draw(t, "cut") {
			file.Contents = file.Contents.Slice(0, at)
		}
		table, _, err := Open(e, file, file.Contents.Len(), NewCaches(0, 0))
		if err == nil {
			_ = compare(t, table, model) // it fails the test on a wrong value
			_, err = table.load(0)
		}
		if !errors.Is(err, bigtable.ErrCorrupt) {
			t.Fatalf("got %v", err)
		}
	})
}

func TestNonsenseUnderAGoodChecksumNeverPanics(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		e := storagetest.NewEnv()
		table, file := build(t, e, rapid.MapOfN(keys, someCells, 1, -1).Draw(t, "model"), groups.Draw(t, "group"), nil)
		var rewritten env.Builder
		for rest := file.Contents; rest.Len() > 0; {
			payload, err := codec.Unseal(rest)
			if err != nil {
				t.Fatal(err)
			}
			if payload.Data = slices.Clone(payload.Data); rest.Len() > footerSize && rapid.Bool().Draw(t, "damage") {
				payload.Data[rapid.IntRange(0, len(payload.Data)-1).Draw(t, "at")] = rapid.Byte().Draw(t, "byte")
			}
			rewritten.AppendBlob(codec.Seal(nil, payload))
			rest = rest.Slice(codec.SealSize+payload.Len(), rest.Len())
		}
		table, _, err := Open(e, &storagetest.File{Contents: rewritten.Buf()}, table.Size(), NewCaches(0, 0))
		if err == nil {
			_, err = table.Get(nil, []byte(keys.Draw(t, "row")), &entry.Selection{Columns: []entry.Column{{Family: 1}}})
			for c, row := table.Scan(bigtable.RowRange{}, &entry.Selection{}, 0), []byte{}; row != nil && err == nil; {
				row, _, err = c.Next(nil)
			}
		}
		if err != nil && !errors.Is(err, bigtable.ErrCorrupt) {
			t.Fatalf("got %v", err)
		}
	})
}

// numbered returns the even rows below 2n, each with one column of 1000 bytes.
func numbered(n int) contents {
	rows := contents{}
	for i := range n {
		rows[string(key(2*i))] = []entry.Entry{{Kind: entry.Cell, Family: 1, Qualifier: []byte("q"), Timestamp: 1, Value: env.Blob{Filler: 1000}}}
	}
	return rows
}

func key(i int) []byte { return fmt.Appendf(nil, "%010d", i) }

// reads returns how often the file is read while a column of n rows is fetched.
func reads(t *testing.T, table *Table, file *storagetest.File, n int, row func(int) int, qualifier string) int {
	t.Helper()
	before := file.Reads
	for i := range n {
		if _, err := table.Get(nil, key(row(i)), &entry.Selection{Columns: []entry.Column{{Family: 1, Qualifier: qualifier}}}); err != nil {
			t.Error(err)
		}
	}
	return file.Reads - before
}

func even(i int) int { return 2 * i }
func odd(i int) int  { return 2*i + 1 }

func TestALookupCostsOneSeekAndOneBlock(t *testing.T) {
	table, file := build(t, storagetest.NewEnv(), numbered(1000), plainGroup, NewCaches(0, 0))
	if n := reads(t, table, file, 1000, even, "q"); n != 1000 || file.BytesRead > 1000*(66<<10) {
		t.Errorf("%d reads, of %d bytes", n, file.BytesRead)
	}
}

func TestALargeIndexIsReadToo(t *testing.T) {
	e, group := storagetest.NewEnv(), plainGroup
	group.BlockSize = 1
	table, file := build(t, e, numbered(6000), group, nil)
	table, _, err := Open(e, file, table.Size(), NewCaches(0, 0))
	if err != nil || file.Reads != 2 || table.index.blocks() != 6000 {
		t.Errorf("%d reads: %v", file.Reads, err)
	}
}

func TestBloomFilterSavesTheDiskReadForAnAbsentRowOrColumn(t *testing.T) {
	for _, c := range []struct {
		bloom                      bigtable.Bloom
		savesRow, savesOtherColumn bool
	}{{bigtable.NoBloom, false, false}, {bigtable.RowBloom, true, false}, {bigtable.ColumnBloom, true, true}} {
		group := plainGroup
		group.Bloom = c.bloom
		table, file := build(t, storagetest.NewEnv(), numbered(1000), group, NewCaches(0, 0))
		rows, columns := reads(t, table, file, 999, odd, "q"), reads(t, table, file, 999, even, "other")
		if (rows < 40) != c.savesRow || (columns < 40) != c.savesOtherColumn {
			t.Errorf("%s: %d reads for absent rows, and %d for absent columns", c.bloom, rows, columns)
		}
	}
}

func TestBlockCacheServesReadsOfNearbyRows(t *testing.T) {
	table, file := build(t, storagetest.NewEnv(), numbered(1000), plainGroup, NewCaches(200*env.KiB, 0))
	for range 2 { // it is too small to help the second time
		if n := reads(t, table, file, 1000, even, "q"); n != table.index.blocks() {
			t.Errorf("%d reads of %d blocks", n, table.index.blocks())
		}
	}
}

func TestScanCacheServesRepeatedReads(t *testing.T) {
	table, file := build(t, storagetest.NewEnv(), numbered(1000), plainGroup, NewCaches(0, env.MiB))
	if n := reads(t, table, file, 1000, func(i int) int { return i % 10 * 199 }, "q"); n != 10 {
		t.Errorf("%d reads of 10 rows", n)
	}
}

func TestInMemoryTableIsLoadedLazilyAndOnce(t *testing.T) {
	table, file := build(t, storagetest.NewEnv(), numbered(1000), plainGroup, NewCaches(0, 0))
	if table.KeepInMemory(true); file.Reads != 0 || reads(t, table, file, 1000, even, "q") != 1 {
		t.Errorf("%d reads", file.Reads)
	}
}

func TestReadersOfOneBlockShareAFetchAndOutliveItsFailure(t *testing.T) {
	simtest.New(t, sim.Options{}).Do("server", time.Minute, func(e env.Env) {
		table, file := build(t, e, numbered(1000), plainGroup, NewCaches(env.MiB, 0))
		file.BeforeRead = func() error {
			if e.Sleep(time.Millisecond); file.Reads == 1 {
				return env.ErrIO
			}
			return nil
		}
		var readers env.Group
		found := 0
		for i := range 10 {
			readers.Go(e, "reader", func() error {
				layer, err := table.Get(nil, key(2*i), &entry.Selection{})
				found += len(layer)
				return err
			})
		}
		if err := readers.Wait(e, "the readers"); !errors.Is(err, env.ErrIO) || found != 9 || file.Reads != 2 {
			t.Errorf("%d rows in %d reads: %v", found, file.Reads, err)
		}
	})
}
