package memtable

import (
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/tabletop-sim/tabletop/nodes/bigtable"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/codec"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/entry"
)

type keepAll struct{}

func (keepAll) Trim(layer []entry.Entry) []entry.Entry { return layer }

func put(m *Memtable, row, value string) {
	var w codec.Encoder
	entry.Encode(&w, []entry.Entry{{Kind: entry.Cell, Family: 1, Timestamp: 1, Value: bigtable.Text(value)}}, 0)
	m.Add(row, w.Data)
}

func drain(c entry.Cursor) (rows []string) {
	for row, layer, _ := c.Next(nil); row != nil; row, layer, _ = c.Next(nil) {
		rows = append(rows, string(row)+"="+string(layer[0].Value.Data))
	}
	return rows
}

// Each scan is drained some steps after it began, and must show the rows as they
// were then: they are copy-on-write.
func TestMemtableIsASortedMapWithSnapshots(t *testing.T) {
	key := rapid.StringMatching(`(longprefix)?[a-e]{1,3}`)
	rapid.Check(t, func(t *rapid.T) {
		m := New()
		model := map[string]string{}
		finishScan := func() {}
		t.Repeat(map[string]func(*rapid.T){
			"put": func(t *rapid.T) {
				value := rapid.StringN(0, 700, -1).Draw(t, "value")
				for _, row := range rapid.SliceOfN(key, 1, 20).Draw(t, "rows") {
					put(m, row, value)
					model[row] = value
				}
			},
			"get": func(t *rapid.T) {
				row := key.Draw(t, "row")
				want, present := model[row]
				if got := m.Get(nil, row, &entry.Selection{}, keepAll{}); present != (len(got) == 1) || present && string(got[0].Value.Data) != want {
					t.Fatalf("got %v, want %q", got, want)
				}
			},
			"scan": func(t *rapid.T) {
				finishScan()
				rows := bigtable.RowRange{Start: key.Draw(t, "start"), End: rapid.OneOf(rapid.Just(""), key).Draw(t, "end")}
				var want []string
				for _, row := range slices.Sorted(maps.Keys(model)) {
					if rows.Contains(row) {
						want = append(want, row+"="+model[row])
					}
				}
				c := m.Scan(rows, &entry.Selection{}, keepAll{})
				finishScan = func() {
					if got := drain(c); !slices.Equal(got, want) {
						t.Fatalf("got %q, want %q", got, want)
					}
				}
			},
		})
		finishScan()
	})
}

// visits is a Trimmer that counts the entries of every new image.
type visits int

func (v *visits) Trim(layer []entry.Entry) []entry.Entry {
	*v += visits(len(layer))
	return layer
}

func TestWritesToOneRowAreNotQuadratic(t *testing.T) {
	const columns = 1 << 11
	first := entry.Selection{Columns: []entry.Column{{Family: 1, Qualifier: "\x00\x00"}}}
	for _, readEvery := range []int{1, 7, columns} {
		m := New()
		var copied visits
		for i := range columns {
			var w codec.Encoder
			entry.Encode(&w, []entry.Entry{{Kind: entry.Cell, Family: 1, Qualifier: []byte{byte(i >> 8), byte(i)}}}, 0)
			if m.Add("wide", w.Data); (i+1)%readEvery != 0 {
				continue
			}
			if got := m.Get(nil, "wide", &first, &copied); len(got) > 2*smallImage || string(got[0].Qualifier) != "\x00\x00" {
				t.Fatalf("a read of the first of %d columns gave %d entries, beginning with %v", i+1, len(got), got[0])
			}
		}
		if layer := m.Get(nil, "wide", &entry.Selection{}, &copied); len(layer) != columns || copied > smallImage*columns {
			t.Fatalf("read every %d writes, the row has %d cells, and making it copied %d", readEvery, len(layer), copied)
		}
	}
}
