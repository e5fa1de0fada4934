package entry

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/tabletop-sim/tabletop/nodes/bigtable"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/codec"
)

var columns = rapid.Custom(func(t *rapid.T) Column {
	return Column{bigtable.FamilyID(rapid.IntRange(1, 3).Draw(t, "family")), rapid.StringMatching(`[p-r]{0,2}`).Draw(t, "qualifier")}
})

// drawLong returns a layer that has an index, with every kind of entry.
func drawLong(t *rapid.T) []Entry {
	layer := rapid.SliceOf(entries).Draw(t, "entries")
	for i, c := range rapid.SliceOfN(columns, maxShort+1, 100).Draw(t, "cells") {
		layer = append(layer, Entry{Kind: Cell, Family: c.Family, Qualifier: []byte(c.Qualifier), Timestamp: bigtable.Timestamp(i)})
	}
	slices.SortFunc(layer, func(a, b Entry) int { return compare(&a, &b) })
	return slices.CompactFunc(layer, func(a, b Entry) bool { return compare(&a, &b) == 0 })
}

func TestASelectionTakesItsCellsAndTheirDeletionsFromALongLayer(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		layer := drawLong(t)
		s := Selection{
			Families: rapid.SampledFrom([][]bigtable.FamilyID{nil, nil, {2}, {3, 1}}).Draw(t, "families"),
			Columns:  rapid.SliceOfN(columns, 0, 4).Draw(t, "columns"),
			Versions: rapid.IntRange(0, 3).Draw(t, "versions"),
		}
		var want []Entry
		versions := map[Column]int{}
		for _, e := range layer {
			c := Column{e.Family, string(e.Qualifier)}
			if e.Kind == Cell {
				versions[c]++
			}
			named := len(s.Families)+len(s.Columns) == 0 || slices.Contains(s.Families, c.Family) || slices.Contains(s.Columns, c)
			if e.Kind < DeleteColumn || named && (s.Versions == 0 || versions[c] <= s.Versions) {
				want = append(want, e)
			}
		}
		var w codec.Encoder
		Encode(&w, layer, 2)
		r := codec.NewDecoder(w.Data)
		if got := s.Decode(nil, &r, 2); fmt.Sprint(got) != fmt.Sprint(want) || r.More() || r.Err() != nil {
			t.Fatalf("got %v, %v, want %v", got, r.Err(), want)
		}
		if s.Omitted != Size(layer)-Size(want) {
			t.Fatalf("left out %d bytes of %d, and kept %d", s.Omitted, Size(layer), Size(want))
		}
	})
}
