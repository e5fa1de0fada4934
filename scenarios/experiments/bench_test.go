package experiments

import (
	"fmt"
	"testing"
)

// BenchmarkFigure6 gives the host's time for each simulated operation, set-up included.
func BenchmarkFigure6(b *testing.B) {
	for _, n := range []int{1, 50, 500} {
		o, err := Options{}.complete(figure6())
		if err != nil {
			b.Fatal(err)
		}
		cfg, err := o.config(pool(n))
		if err != nil {
			b.Fatal(err)
		}
		for _, s := range figure6Series() {
			b.Run(fmt.Sprintf("servers=%d/%s", n, s.name), func(b *testing.B) {
				b.ReportAllocs()
				rows := o.scaled(s.rowsPerServer) * n
				for b.Loop() {
					if _, err := s.job(cfg, rows, 1).run(site{show: func(string) {}, keep: func(string, *Outcome) {}}); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*rows*len(s.steps)), "ns/value")
			})
		}
	}
}
