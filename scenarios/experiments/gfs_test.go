package experiments

import (
	"math"
	"testing"

	"github.com/tabletop-sim/tabletop/scenarios/search"
)

func TestAppendsComeNearThePapersOnlyWithCongestion(t *testing.T) {
	o := Options{Seed: 1, Seeds: 1, Benchmarks: []string{"appends"}}
	for _, c := range runRecord(t, "gfs", o, search.Shard{}).Result().Comparisons {
		if math.Abs(c.Measured / *c.Paper - 1) > 0.15 {
			t.Errorf("%s is %.1f MB/s, and the paper's %.1f", c.Name, c.Measured, *c.Paper)
		}
	}
	o.Set = []string{"hardware.network.loss_penalty=0"}
	if got := measured(t, runRecord(t, "gfs", o, search.Shard{}).Result(), "appends-16"); got < 10 {
		t.Errorf("with no loss, appends reach %.1f MB/s of a link's 12.5", got)
	}
}
