package sim

import "github.com/tabletop-sim/tabletop/sim/env"

// losePower leaves the file as a power loss might: with none, all or only the
// start of what was written since the last sync.
func (f *file) losePower() {
	f.dirty = 0
	if f.changes == f.syncedChanges {
		return
	}
	r, written := f.volume.random, f.data.whole()
	switch r.IntN(4) {
	case 0:
		f.replace(f.synced.whole())
	case 1:
		// It had all reached the platter.
	default:
		first := f.synced.len()
		if f.rewritten > f.syncedChanges {
			first = 0
		}
		f.replace(overwrite(f.synced.whole(), 0, written.Slice(0, first+r.IntN(written.Len()-first+1))))
		if missing := written.Len() - f.data.len(); missing > 0 && r.IntN(2) == 0 {
			// The new length was journalled, over whatever the sectors held before.
			garbage := make([]byte, min(missing, 64))
			for i := range garbage {
				garbage[i] = byte(r.Uint32())
			}
			f.write(f.data.len(), env.Blob{Data: garbage, Filler: missing - len(garbage)}.Buf())
		}
	}
	f.synced, f.syncedChanges = f.data.contents, f.changes
}

// rot flips a bit of one real byte, and reports whether the file has any.
func (f *file) rot() bool {
	r, data := f.volume.random, f.data.whole()
	victim, seen, off := -1, 0, 0
	for blob := range data.Blobs() {
		// Each real byte seen so far is equally likely to be the victim.
		if seen += len(blob.Data); len(blob.Data) > 0 {
			if i := r.IntN(seen); i < len(blob.Data) {
				victim = off + i
			}
		}
		off += blob.Len()
	}
	if victim < 0 {
		return false
	}
	rotten := env.Bytes([]byte{data.Slice(victim, victim+1).Bytes()[0] ^ 1<<r.IntN(8)})
	f.replace(overwrite(data, victim, rotten))
	if victim < f.synced.len() {
		f.synced = contents{rest: overwrite(f.synced.whole(), victim, rotten)}
	}
	return true
}
