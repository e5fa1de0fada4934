package codec

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestRankAgreesWithABinarySearch(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sorted := make([]uint64, rapid.IntRange(0, 600).Draw(t, "length"))
		run := rapid.IntRange(1, 20).Draw(t, "ties")
		for i := range sorted {
			sorted[i] = uint64(1 + i/run*2)
		}
		for key := range uint64(2*len(sorted)/run + 3) {
			if want, _ := slices.BinarySearch(sorted, key); Rank(sorted, key) != want {
				t.Fatalf("the rank of %d is %d, want %d", key, Rank(sorted, key), want)
			}
		}
	})
}
