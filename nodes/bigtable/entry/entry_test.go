package entry

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/tabletop-sim/tabletop/nodes/bigtable"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/codec"
)

var entries = rapid.Custom(func(t *rapid.T) Entry {
	e := Entry{Kind: min(Cell, Kind(rapid.IntRange(0, 12).Draw(t, "kind")))}
	e.Timestamp = bigtable.Timestamp(rapid.IntRange(1, 4).Draw(t, "timestamp"))
	if e.Kind >= DeleteFamily {
		e.Family = bigtable.FamilyID(rapid.IntRange(1, 2).Draw(t, "family"))
	}
	if e.Kind >= DeleteColumn {
		e.Qualifier = []byte(rapid.SampledFrom([]string{"", "q"}).Draw(t, "qualifier"))
	}
	if e.Kind == DeleteVersions {
		e.Until = bigtable.Timestamp(rapid.IntRange(0, 5).Draw(t, "until"))
	}
	if e.Kind == Cell {
		e.Value = bigtable.Counter(rapid.Int64().Draw(t, "value"))
	}
	return e
})

func TestAnyGroupingOfLayersGivesTheSameRow(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		steps := rapid.SliceOfN(entries, 1, 30).Draw(t, "steps")
		var want []Entry
		var layers [][]Entry
		for _, step := range steps {
			want = slices.DeleteFunc(want, func(old Entry) bool { return step.Deletes(&old) || compare(&step, &old) == 0 })
			want, layers = Cells(append(want, step)), append(layers, []Entry{step})
		}
		slices.SortFunc(want, func(a, b Entry) int { return compare(&a, &b) })
		for len(layers) > 1 {
			i := rapid.IntRange(0, len(layers)-2).Draw(t, "merge")
			layers = slices.Replace(layers, i, i+2, Overlay(nil, layers[i+1], layers[i]))
		}
		for _, got := range [][]Entry{Cells(layers[0]), Cells(Squash(steps))} {
			if fmt.Sprint(got) != fmt.Sprint(want) {
				t.Fatalf("got %v, want %v", got, want)
			}
		}
	})
}

func TestLayersRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		layer, base := rapid.SliceOfN(entries, rapid.SampledFrom([]int{1, maxShort}).Draw(t, "least"), 2*maxShort).Draw(t, "layer"), bigtable.Timestamp(rapid.Int64().Draw(t, "base"))
		var w codec.Encoder
		Encode(&w, layer, base)
		r := codec.NewDecoder(w.Data)
		skipped := r
		if n, size := Skip(&skipped); n != len(layer) || size != Size(layer) || skipped.More() {
			t.Fatalf("skipped %d entries of size %d", n, size)
		}
		if got := Decode(nil, &r, base); fmt.Sprint(got) != fmt.Sprint(layer) || r.More() || r.Err() != nil {
			t.Fatalf("got %v, %v", got, r.Err())
		}
	})
}

func TestSkipAndDecodeAgreeOnAnyBytes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		head := rapid.SampledFrom([][]byte{nil, {indexTag}, {indexTag, 0, 8, 4, 0, 0, 0, 8, 0, 0, 0}}).Draw(t, "head")
		decoded := codec.NewDecoder(slices.Concat(head, rapid.SliceOf(rapid.Byte()).Draw(t, "data")))
		skipped := decoded
		Skip(&skipped)
		if Decode(nil, &decoded, 0); decoded.Err() == nil && len(decoded.Rest()) != len(skipped.Rest()) {
			t.Fatal("they stopped at different places")
		}
	})
}
