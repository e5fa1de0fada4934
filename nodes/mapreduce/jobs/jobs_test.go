package jobs

import (
	"fmt"
	"slices"
	"testing"

	"github.com/tabletop-sim/tabletop/nodes/bigtable"
	"github.com/tabletop-sim/tabletop/nodes/mapreduce"
)

func TestRangesOfKeysAreInOrderWhateverBytesTheyHold(t *testing.T) {
	keys := []string{""}
	for i := 0; len(keys[i]) < 5; i++ {
		for _, b := range []byte{0, ' ', 'a', '~', 0xff} {
			keys = append(keys, keys[i]+string([]byte{b}))
		}
	}
	slices.Sort(keys)
	for _, reduces := range []int{1, 7, 95, mapreduce.MaxReduces} {
		last := 0
		for _, key := range keys {
			n := byRange(key, reduces)
			if n < last || n >= reduces {
				t.Fatalf("%q goes to partition %d of %d, after %d", key, n, reduces, last)
			}
			last = n
		}
	}
}

func TestAHostsURLsShareAPartition(t *testing.T) {
	if byHost("http://a.com/x", 1000) != byHost("a.com/y/z", 1000) || byHost("a.com/x", 1000) == byHost("b.com/x", 1000) {
		t.Error("partitions do not follow hosts")
	}
}

// With a→b, a→c, b→c and c→a, the ranks solve a = .15 + .85c, b = .15 + .85a/2 and
// c = .15 + .85(a/2 + b).
func TestPageRankConvergesToTheSolutionOfItsEquations(t *testing.T) {
	page := func(key string, sources ...string) mapreduce.Record {
		r := mapreduce.Record{Key: key}
		for _, source := range sources {
			r.Cells = append(r.Cells, bigtable.Cell{Family: Anchor, Qualifier: source})
		}
		return r
	}
	records := []mapreduce.Record{page("a a", "c\n"), page("b", "a a"), page("c\n", "a a", "b")}
	var output *mapreduce.Emitter
	_, err := PageRank{Tolerance: 2}.Run(func(spec mapreduce.Spec) (mapreduce.Counters, error) {
		p, err := Library().Load(spec.Program, "")
		if err == nil {
			output, err = mapreduce.Local(p, records, 1)
		}
		if err != nil {
			return nil, err
		}
		records = nil
		for _, pair := range output.Pairs {
			records = append(records, mapreduce.Record{Line: bigtable.Text(fmt.Sprintf("%s\t%s", pair.Key, pair.Value.Data))})
		}
		return output.Counters, nil
	})
	if err != nil || len(output.Pairs) != 3 || output.Pairs[2].Key != "c\n" {
		t.Fatalf("%v: %v", err, output)
	}
	for i, want := range []int{1_163_369, 644_432, 1_192_199} {
		if got := number(string(output.Pairs[i].Value.Data)); max(got-want, want-got) > 30 {
			t.Errorf("%q has rank %d, want %d", output.Pairs[i].Key, got, want)
		}
	}
}
