package benchmark

import (
	"encoding/binary"
	"fmt"

	"github.com/tabletop-sim/tabletop/nodes/bigtable"
	"github.com/tabletop-sim/tabletop/sim/env"
)

const (
	// ValueSize is the length of every value.
	ValueSize = 1000

	keyDigits = 8 // in base 32
	stampSize = 4 // the real bytes of a value; the rest is filler

	// Family is the column family that loads use unless they name another.
	Family = "data"
)

// Key returns the key of row number n. Keys sort as their numbers do.
func Key(n int) string { return string(appendKey(nil, n)) }

func appendKey(key []byte, n int) []byte {
	var digits [keyDigits]byte
	for i := keyDigits - 1; i >= 0; i-- {
		digits[i], n = "0123456789abcdefghijklmnopqrstuv"[n%32], n/32
	}
	return append(key, digits[:]...)
}

// Hashed spreads the numbers of operations over so many rows, by a hash modulo rows.
func Hashed(rows int) func(int) int {
	return func(i int) int { return int(scramble(i) % uint64(rows)) }
}

// scramble is the finaliser of the SplitMix64 generator.
func scramble(n int) uint64 {
	x := uint64(n) + 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// stamp is how the value of row n begins, so that a reader can tell it from any other.
func stamp(n int) uint32 { return uint32(scramble(^n)) }

// verify returns an error unless row holds just what a write of row n put there.
func verify(row bigtable.Row, n int) error {
	if len(row.Cells) != 1 {
		return fmt.Errorf("row %s has %d cells, but one was written", Key(n), len(row.Cells))
	}
	if v := row.Cells[0].Value; v.Len() != ValueSize || len(v.Data) < stampSize || binary.LittleEndian.Uint32(v.Data) != stamp(n) {
		return fmt.Errorf("row %s holds %d bytes that begin %.4x, which were never written there", Key(n), v.Len(), v.Data)
	}
	return nil
}

// A batch is the keys and mutations of some consecutive operations. They are
// made together because the host allocates much faster that way.
type batch struct {
	rows []int
	keys string
	ops  []bigtable.Op
}

const batchSize = 8

// fill makes the batch for operations [from, to).
func (b *batch) fill(load *Load, from, to int) {
	var text [batchSize * keyDigits]byte
	b.rows = b.rows[:0]
	for i := from; i < to; i++ {
		n := load.row(i)
		appendKey(text[:len(b.rows)*keyDigits], n)
		b.rows = append(b.rows, n)
	}
	b.keys = string(text[:len(b.rows)*keyDigits])
	if load.Do != Write {
		return
	}
	realBytes := stampSize
	if load.RealBytes {
		realBytes = ValueSize
	}
	data := make([]byte, len(b.rows)*realBytes)
	b.ops = make([]bigtable.Op, len(b.rows))
	for i, n := range b.rows {
		value := data[i*realBytes:][:realBytes:realBytes]
		for j := 0; j < realBytes; j += stampSize {
			binary.LittleEndian.PutUint32(value[j:], stamp(n+j<<40))
		}
		b.ops[i] = bigtable.Set(load.column(), env.Blob{Data: value, Filler: ValueSize - realBytes})
	}
}

func (b *batch) key(i int) string { return b.keys[i*keyDigits:][:keyDigits] }
