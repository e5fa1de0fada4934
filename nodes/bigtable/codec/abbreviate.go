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
