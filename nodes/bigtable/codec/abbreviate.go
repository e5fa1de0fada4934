package codec

import "encoding/binary"

// Abbreviate returns the first eight bytes of a key as a number. Keys whose
// abbreviations differ are in the same order as those, so a search seldom has to
// fetch the keys themselves from memory.
func Abbreviate(key []byte) uint64 {
	if len(key) >= 8 {
		return binary.BigEndian.Uint64(key)
	}
	var padded [8]byte
	copy(padded[:], key)
	return binary.BigEndian.Uint64(padded[:])
}

// Rank returns how many of the sorted abbreviations are less than the one given.
//
// It cuts the range in eight at each step. In a large cluster every probe misses the
// host's cache, and a processor waits for seven such misses no longer than for one.
func Rank(sorted []uint64, abbreviation uint64) int {
	const ways = 8
	low, n := 0, len(sorted)
	for n > 0 {
		step, below := (n+ways-1)/ways, 0
		for probe := step - 1; probe < n; probe += step {
			if sorted[low+probe] < abbreviation {
				below++
			}
		}
		low, n = low+below*step, min(step-1, n-below*step)
	}
	return low
}
