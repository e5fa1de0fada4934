package hardware

import (
	"math/rand/v2"
	"testing"
	"time"
)

func TestALogThatTheWriteCacheAbsorbsDoesNotMakeADriveLookBusy(t *testing.T) {
	const writes, size, interval = 1000, 5500, 10 * time.Millisecond // each is 100 µs of transfer
	for _, c := range []struct {
		profile     Profile
		least, most float64
	}{{shipped(), 0.009, 0.013}, {Default(), 0.40, 0.46}} {
		d := NewDisk(&c.profile, rand.New(rand.NewPCG(1, 1)))
		for i := range writes {
			d.Write(time.Duration(i)*interval, i*size, size)
		}
		if busy := float64(d.Busy(writes*interval)) / float64(writes*interval); busy < c.least || busy > c.most {
			t.Errorf("with a write cache of %v, the drive was busy %.3f of the time", c.profile.Disk.WriteCache, busy)
		}
	}
}
