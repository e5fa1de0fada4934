package sim

import (
	"math/bits"
	"time"
)

// A wheel is a hierarchical timing wheel with a resolution of one nanosecond.
// An event is filed under the highest byte in which its time differs from the
// cursor, so slots are in order of time, and events of equal time keep the order
// in which they were added.
type wheel struct {
	cursor   time.Duration
	words    uint32     // which words of occupied are not zero
	occupied [32]uint64 // slots that may hold events; cancelling leaves the bit set
	slots    [8 * 256]eventList
}

func (w *wheel) add(e *event) {
	level := uint(bits.Len64(uint64(e.at^w.cursor)|1)-1) / 8
	slot := (level<<8 | uint(uint8(e.at>>(8*level)))) % uint(len(w.slots))
	w.slots[slot].push(e)
	w.occupied[slot/64] |= 1 << (slot % 64)
	w.words |= 1 << (slot / 64)
}

// pop removes and returns the earliest event, unless that is after limit.
func (w *wheel) pop(limit time.Duration) *event {
	for w.words != 0 {
		word := uint(bits.TrailingZeros32(w.words)) % 32
		slot := word*64 + uint(bits.TrailingZeros64(w.occupied[word]))%64
		first := w.slots[slot].head
		switch level := slot >> 8; {
		case first == nil:
			w.empty(slot)
		case level == 0 || first.next == first:
			if first.at > limit {
				return nil
			}
			if first.next == first {
				w.empty(slot)
			}
			first.cancel()
			w.cursor = first.at
			return first
		default:
			start := first.at &^ (1<<(8*level) - 1)
			if start > limit {
				return nil
			}
			w.cursor = start
			w.empty(slot)
			first.prev.next = nil
			for e := first; e != nil; {
				next := e.next
				w.add(e)
				e = next
			}
		}
	}
	return nil
}

func (w *wheel) empty(slot uint) {
	w.slots[slot].head = nil
	w.occupied[slot/64] &^= 1 << (slot % 64)
	if w.occupied[slot/64] == 0 {
		w.words &^= 1 << (slot / 64)
	}
}

// matching returns the pending events that want accepts, in a repeatable order.
func (w *wheel) matching(want func(*event) bool) []*event {
	var found []*event
	for i := range w.slots {
		head := w.slots[i].head
		for e := head; e != nil; {
			if want(e) {
				found = append(found, e)
			}
			if e = e.next; e == head {
				break
			}
		}
	}
	return found
}
