package benchmark

import "testing"

func TestAbout8GBAreCompactedAtOnce(t *testing.T) {
	for want, table := range map[int]Table{
		67:   {Rows: 500_000_000, Tablets: 4000},      // the paper's largest
		2147: {Rows: 500_000_000 / 32, Tablets: 4000}, // more than its servers, and so no bound
		1:    {Rows: 20_000_000, Tablets: 1},
	} {
		if got := table.compactedAtOnce(); got != want {
			t.Errorf("%d tablets of %+v, want %d", got, table, want)
		}
	}
}
