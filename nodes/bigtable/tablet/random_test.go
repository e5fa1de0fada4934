package tablet

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/tabletop-sim/tabletop/nodes/bigtable"
	"github.com/tabletop-sim/tabletop/sim/env"
)

func pick[T any](t *rapid.T, label string, from ...T) T {
	return rapid.SampledFrom(from).Draw(t, label)
}

// table is some tablets that tile the key space, beside a model of them.
type table struct {
	tablets []*rig
	model   model
	written map[*rig]*[2]*Compaction // a minor one and another, not yet installed
	sent    []request
	epoch   bigtable.Timestamp // client timestamps lie on both sides of it
	stamped map[string]bigtable.Timestamp
}

type request struct {
	id       bigtable.RequestID
	mutation *bigtable.Mutation
	answer   string
}

func drawGroup(t *rapid.T, name string) bigtable.LocalityGroup {
	return bigtable.LocalityGroup{
		Name: name, BlockSize: pick[env.Size](t, "block", 0, 1, 200), InMemory: pick(t, "in memory", false, false, true),
		Compression: pick[bigtable.Compression](t, "codec", "none", "two-pass", "snappy", "zstd"),
		Bloom:       pick[bigtable.Bloom](t, "bloom", "row-column", "row", "none"),
	}
}

func newTable(t *rapid.T) *table {
	cfg := DefaultConfig()
	cfg.MaxSSTables, cfg.ReadAhead = pick(t, "max", 1, 2, 3), pick[env.Size](t, "ahead", 0, 500)
	cfg.BlockCacheSize, cfg.ScanCacheSize = pick[env.Size](t, "blocks", 0, 4000), pick[env.Size](t, "rows", 0, 1000)
	r := newRig(t, cfg, []bigtable.Family{
		{Name: "c", Group: "g"},
		{Name: "a", Group: "h", MaxVersions: pick(t, "versions", 0, 1, 2)},
		{Name: "b", Group: "g", MaxAge: pick(t, "age", 0, 2250*time.Millisecond)},
	}, drawGroup(t, "g"), drawGroup(t, "h"))
	r.world.Rare = rapid.Bool().Draw(t, "rare")
	return &table{
		tablets: []*rig{r}, model: model{r.schema, map[string][]bigtable.Cell{}, r.world.Wall},
		written: map[*rig]*[2]*Compaction{}, epoch: bigtable.Timestamp(r.world.Wall), stamped: map[string]bigtable.Timestamp{},
	}
}

func drawRow(t *rapid.T) string { return pick(t, "row", "m", "m\x00", "a", "z", "mm") }

func drawColumn(t *rapid.T) bigtable.Column {
	return bigtable.Column{Family: pick(t, "family", "c", "a", "b"), Qualifier: pick(t, "qualifier", "", "q")}
}

// drawTime keeps well away from the times at which cells expire, so that the few
// microseconds by which a tablet's clock runs ahead of the model's do not matter.
func (tb *table) drawTime(t *rapid.T) bigtable.Timestamp {
	return tb.epoch + bigtable.Timestamp(rapid.IntRange(-3, 3).Draw(t, "second"))*1e6 + 5e5
}

func (tb *table) drawOp(t *rapid.T) bigtable.Op {
	c, at := drawColumn(t), tb.drawTime(t)
	value := env.Blob{Data: []byte(pick(t, "value", "", "x", "y", "8 bytes!")), Filler: pick(t, "filler", 0, 0, 300)}
	return pick(t, "op", bigtable.Set(c, value), bigtable.SetAt(c, at, value), bigtable.SetAt(c, at, bigtable.Counter(7)),
		bigtable.DeleteVersion(c, at), bigtable.DeleteVersions(c, bigtable.TimeRange{From: at}), bigtable.DeleteColumn(c),
		bigtable.Increment(c, 3), bigtable.Append(c, value), bigtable.DeleteFamily(c.Family), bigtable.DeleteRow())
}

// drawLongRun sets so many columns, or versions of one, that their layer has an index.
func (tb *table) drawLongRun(t *rapid.T) (ops []bigtable.Op) {
	c, at, wide := drawColumn(t), tb.drawTime(t), rapid.Bool().Draw(t, "wide")
	for i := range 40 {
		if wide {
			c.Qualifier = string(rune('q' - 35 + i))
		}
		ops = append(ops, bigtable.SetAt(c, at-bigtable.Timestamp(i), bigtable.Counter(int64(i))))
	}
	return ops
}

func (tb *table) drawFilter(t *rapid.T) *bigtable.Filter {
	c, at := drawColumn(t), tb.drawTime(t)
	return &bigtable.Filter{
		Families:     pick(t, "families", nil, nil, []string{"a"}, []string{"c", "b"}),
		Columns:      pick(t, "columns", nil, []bigtable.Column{c}),
		ColumnRegexp: pick(t, "pattern", "", "", "", ".:q", "[ab]:"),
		Time:         pick(t, "time", bigtable.TimeRange{}, bigtable.TimeRange{From: at}, bigtable.TimeRange{Until: at}),
		MaxVersions:  pick(t, "versions", 0, 1, 2),
	}
}

func (tb *table) owner(row string) *rig {
	return tb.tablets[slices.IndexFunc(tb.tablets, func(r *rig) bool { return r.rows.Contains(row) })]
}

func same[T any](t *rapid.T, got, want T) {
	t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Fatalf("\n got %v\nwant %v", got, want)
	}
}

func (tb *table) mutate(t *rapid.T) {
	c := drawColumn(t)
	m := &bigtable.Mutation{Row: drawRow(t), Ops: rapid.SliceOfN(rapid.Custom(tb.drawOp), 1, 4).Draw(t, "ops")}
	if pick(t, "long", false, false, false, false, true) {
		m.Ops = append(tb.drawLongRun(t), m.Ops...)
	}
	if pick(t, "conditional", false, false, false, true) {
		m.If = append(m.If, pick(t, "if", bigtable.IfAbsent(c), bigtable.IfPresent(c),
			bigtable.IfEquals(c, bigtable.Text("x")), bigtable.IfNewestAt(c, tb.drawTime(t))))
	}
	id := bigtable.RequestID{Client: pick[uint64](t, "client", 1, 1<<63, 1<<64-1), Seq: uint64(len(tb.sent) + 1), Oldest: uint64(max(1, len(tb.sent)-4))}
	got, err := tb.owner(m.Row).mutate(id, m)
	if errors.Is(err, bigtable.ErrInvalid) {
		return // a DeleteVersions where versions are limited
	}
	if got.Applied && got.Timestamp <= tb.stamped[m.Row] {
		t.Fatalf("timestamp %d follows %d", got.Timestamp, tb.stamped[m.Row])
	}
	tb.stamped[m.Row] = max(tb.stamped[m.Row], got.Timestamp)
	want, wantErr := tb.model.mutate(m, tb.owner(m.Row).clock)
	same(t, fmt.Sprintln(got, err), fmt.Sprintln(want, wantErr))
	tb.sent = append(tb.sent, request{id, m, fmt.Sprintln(got, err)})
}

func (tb *table) retry(t *rapid.T) {
	if len(tb.sent) == 0 {
		return
	}
	req := pick(t, "request", tb.sent...)
	got, err := tb.owner(req.mutation.Row).mutate(req.id, req.mutation)
	if !errors.Is(err, bigtable.ErrStaleRequest) || req.id.Seq >= tb.sent[len(tb.sent)-1].id.Oldest {
		same(t, fmt.Sprintln(got, err), req.answer)
	}
}

func (tb *table) get(t *rapid.T) {
	row, f := drawRow(t), tb.drawFilter(t)
	got, err := tb.owner(row).Get("", row, f)
	tb.owner(row).must(err)
	same(t, got, tb.model.read(row, f))
}

func (tb *table) scan(t *rapid.T, rows bigtable.RowRange, f *bigtable.Filter, limit Limit) {
	var got, want []bigtable.Row
	for _, r := range tb.tablets {
		for batch := (Batch{More: true, Next: rows.Start}); batch.More; got = append(got, batch.Rows...) {
			var err error
			if batch, err = r.Scan("", bigtable.RowRange{Start: batch.Next, End: rows.End}, f, limit); err != nil || limit.Rows > 0 && len(batch.Rows) > limit.Rows {
				t.Fatalf("%d rows: %v", len(batch.Rows), err)
			}
		}
	}
	for key := range env.Sorted(tb.model.rows) {
		if row := tb.model.read(key, f); rows.Contains(key) && len(row.Cells) > 0 {
			want = append(want, row)
		}
	}
	same(t, got, want)
}

// compact installs the compaction that is written in a slot, or else writes one.
func (tb *table) compact(t *rapid.T) {
	r, slot := pick(t, "tablet", tb.tablets...), pick(t, "slot", 0, 1)
	if tb.written[r] == nil {
		tb.written[r] = &[2]*Compaction{}
	}
	c := &tb.written[r][slot]
	switch {
	case *c != nil:
		r.install(*c)
		*c = nil
	case slot == 0:
		r.Freeze()
		*c = r.PlanMinor()
	default:
		*c = pick(t, "plan", r.PlanMerging, r.PlanMerging, r.PlanMajor)()
	}
	if *c != nil {
		r.write(*c)
	}
}

func (tb *table) reshape(t *rapid.T) {
	i := rapid.IntRange(0, len(tb.tablets)-1).Draw(t, "tablet")
	r := tb.tablets[i]
	delete(tb.written, r)
	switch pick(t, "change", "recover", "split", "merge") {
	case "recover":
		r.recover()
	case "split":
		if row, ok := r.SplitRow(); ok {
			left, right := r.split(row)
			tb.tablets = slices.Replace(tb.tablets, i, i+1, left, right)
		}
	case "merge":
		if i+1 < len(tb.tablets) {
			r.absorb(tb.tablets[i+1])
			tb.tablets = slices.Delete(tb.tablets, i+1, i+2)
		}
	}
}

func (tb *table) alter(t *rapid.T) {
	f := *tb.model.schema.Family(drawColumn(t).Family)
	limited := f
	limited.MaxVersions = 1
	for _, change := range pick(t, "changes",
		[]bigtable.Change{{SetGroups: []bigtable.LocalityGroup{drawGroup(t, "g")}}},
		[]bigtable.Change{{UpdateFamilies: []bigtable.Family{limited}}},
		[]bigtable.Change{{DropFamilies: []string{f.Name}}, {AddFamilies: []bigtable.Family{{Name: f.Name, Group: "h"}}}},
	) {
		for _, r := range tb.tablets {
			r.alter(change)
			tb.model.schema = r.schema
		}
		tb.model.tidyAll()
	}
}

func TestNoAnswerDependsOnCompactionsSplitsMergesOrRecovery(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		tb := newTable(t)
		actions := []func(*rapid.T){
			tb.mutate, tb.compact, tb.mutate, tb.get, tb.mutate, tb.compact, tb.reshape, tb.retry, tb.alter,
			func(t *rapid.T) {
				if r := pick(t, "tablet", tb.tablets...); tb.written[r] == nil || tb.written[r][0] == nil {
					r.flush()
				} else {
					r.Freeze()
				}
			},
			func(t *rapid.T) {
				rows := bigtable.RowRange{Start: pick(t, "start", "", drawRow(t)), End: pick(t, "end", "", drawRow(t))}
				tb.scan(t, rows, tb.drawFilter(t), Limit{pick(t, "rows", 0, 1, 2), pick(t, "bytes", 0, 1, 400)})
			},
			func(*rapid.T) {
				tb.tablets[0].world.Wall += 1e6
				tb.model.now += 1e6
				tb.model.tidyAll()
			},
		}
		for range rapid.IntRange(1, 4).Draw(t, "rounds") * 30 {
			actions[rapid.IntRange(0, 1<<20).Draw(t, "action")%len(actions)](t)
			if pick(t, "look", false, true) { // not always, as a read sorts the memtable
				tb.scan(t, bigtable.RowRange{}, &bigtable.Filter{}, Limit{})
			}
		}
	})
}
