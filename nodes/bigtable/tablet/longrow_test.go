package tablet

import (
	"fmt"
	"testing"

	"github.com/tabletop-sim/tabletop/nodes/bigtable"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/entry"
)

// history sets versions 1 to n of the column.
func history(n int) (ops []bigtable.Op) {
	for at := 1; at <= n; at++ {
		ops = append(ops, bigtable.SetAt(column, bigtable.Timestamp(at), bigtable.Text(fmt.Sprint(at))))
	}
	return ops
}

func TestTheNewestVersionOfALongRowMayLieDeepInIt(t *testing.T) {
	for _, c := range []struct {
		name  string
		later bigtable.Op
		time  bigtable.TimeRange
		want  string
	}{
		{"at the top", bigtable.SetAt(column, 7, bigtable.Text("7")), bigtable.TimeRange{From: 5}, "100"},
		{"too new", bigtable.SetAt(column, 7, bigtable.Text("7")), bigtable.TimeRange{Until: 50}, "49"},
		{"deleted", bigtable.DeleteVersions(column, bigtable.TimeRange{From: 20}), bigtable.TimeRange{}, "19"},
	} {
		for flushes := range 3 {
			r := newRig(t, DefaultConfig(), oneFamily)
			for i, ops := range [][]bigtable.Op{history(100), {c.later}} {
				if r.do("row", ops...); i < flushes {
					r.flush()
				}
			}
			what, f := fmt.Sprintf("%s, with %d SSTables", c.name, flushes), &bigtable.Filter{Time: c.time, MaxVersions: 1}
			row, err := r.Get("", "row", f)
			r.must(err)
			batch, err := r.Scan("", bigtable.RowRange{}, f, Limit{})
			r.must(err)
			if len(row.Cells) != 1 || string(row.Cells[0].Value.Data) != c.want {
				t.Errorf("%s: got %v, want version %s", what, row, c.want)
			}
			expect(t, what+", scanned", fmt.Sprint(batch.Rows), fmt.Sprint([]bigtable.Row{row}))
		}
	}
}

func TestAScanCountsWhatItLeapsOver(t *testing.T) {
	r := newRig(t, DefaultConfig(), oneFamily)
	r.fill(10, history(100)...)
	r.flush()
	rowSize := 100 * (&entry.Entry{Qualifier: []byte(column.Qualifier)}).Size() // at least
	batch, err := r.Scan("", bigtable.RowRange{}, &bigtable.Filter{MaxVersions: 1}, Limit{Bytes: 3 * rowSize})
	r.must(err)
	expect(t, "rows in the batch", len(batch.Rows), 3)
}
