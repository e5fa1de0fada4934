package sim_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/tabletop-sim/tabletop/model/hardware"
	"github.com/tabletop-sim/tabletop/sim"
	"github.com/tabletop-sim/tabletop/sim/env"
	"github.com/tabletop-sim/tabletop/sim/simtest"
)

// These tests hold the hardware model, as node code meets it, to arithmetic.

const (
	transfer = 64 << 20
	goodput  = 125.0 * 1448 / 1538 // MB/s of a gigabit link, less the headers of full packets
)

func megabytesPerSecond(bytes int, d time.Duration) float64 {
	return float64(bytes) / 1e6 / d.Seconds()
}

// flow sends a transfer between new machines, or to an existing receiver, and
// returns where its duration on the wire will be.
func flow(w *simtest.World, from, to env.Addr, fromRack, toRack, size int) *time.Duration {
	took := new(time.Duration)
	if w.Process(to) == nil {
		m := w.AddMachine(toRack)
		m.SlowCPU(0)
		w.Start(m, to, func(e env.Env) { ping.Handle(e, func(*sized) (*sized, error) { return &sized{}, nil }) })
	}
	m := w.AddMachine(fromRack)
	m.SlowCPU(0)
	w.Start(m, from, func(e env.Env) {
		start := w.Now()
		if _, err := ping.Call(e, to, &sized{size}, time.Hour); err == nil {
			*took = w.Now() - start
		}
	})
	return took
}

func TestALoneTransferGetsTheLinksRate(t *testing.T) {
	for rack := range 2 {
		w := newWorld(t, 1)
		took := flow(w, "a", "b", 0, rack, transfer)
		w.Pass(time.Minute)
		between(t, "MB/s", megabytesPerSecond(transfer, *took), 0.99*goodput, goodput)
	}
}

func TestTwoFlowsGetHalfEach(t *testing.T) {
	w := newWorld(t, 1)
	flows := []*time.Duration{flow(w, "a", "sink", 0, 0, transfer), flow(w, "b", "sink", 0, 0, transfer)}
	w.Pass(time.Minute)
	for _, took := range flows {
		between(t, "MB/s", megabytesPerSecond(transfer, *took), 0.49*goodput, 0.51*goodput)
	}
}

func TestASmallMessageDoesNotWaitForATransfer(t *testing.T) {
	w := newWorld(t, 1)
	for i := range 20 {
		flow(w, env.Addr(fmt.Sprint("bulk/", i)), "sink", 0, 0, transfer)
	}
	w.Pass(100 * time.Millisecond)
	took := flow(w, "small", "sink", 0, 0, 100)
	w.Pass(time.Second)
	between(t, "the round trip", *took, 200*time.Microsecond, 2*time.Millisecond)
}

func TestAnUplinkCapsItsRack(t *testing.T) {
	const machines, window = 40, time.Second
	w := newWorld(t, 1)
	for i := range machines {
		flow(w, env.Addr(fmt.Sprint("from/", i)), env.Addr(fmt.Sprint("to/", i)), 0, 1+i, 16*transfer)
	}
	w.Pass(window)
	var sending time.Duration
	for _, m := range w.Machines() {
		sending += m.Usage().LinkOut
	}
	between(t, "gigabits a second out of the rack", sending.Seconds()/window.Seconds(), 3.9, 4.1)
}

func TestADiskGivesEightyRandomReadsOrFiftyMegabytesASecond(t *testing.T) {
	w := newWorld(t, 1)
	w.Do("node", 10*time.Hour, func(e env.Env) {
		// Files lie anywhere on the platters; these all lie on the first disk.
		var files []env.File
		for i := range 4000 {
			f, _ := e.Disk().Create(fmt.Sprint(i))
			if i%2 == 0 {
				equal(t, "append", f.Append(env.Filler(4096)), nil)
				files = append(files, f)
			}
		}
		w.Machine("node").DropPageCache()
		readAll := func() float64 {
			start := w.Now()
			for _, f := range files {
				_, err := f.ReadAt(0, 4096)
				equal(t, "read", err, nil)
				e.Yield()
			}
			return float64(len(files)) / (w.Now() - start).Seconds()
		}
		between(t, "random reads a second", readAll(), 75, 85)
		between(t, "cached reads a second", readAll(), 1e5, 1e7)

		const size, block = 4 << 30, 64 << 10 // twice the page cache
		f, _ := e.Disk().Create("big")
		start := w.Now()
		for range size / block {
			equal(t, "append", f.Append(env.Filler(block)), nil)
		}
		equal(t, "sync", f.Sync(), nil)
		between(t, "MB/s written", megabytesPerSecond(size, w.Now()-start), 50, 60)
		start = w.Now()
		for off := 0; off < size; off += block {
			_, err := f.ReadAt(off, block)
			equal(t, "read", err, nil)
		}
		between(t, "MB/s read", megabytesPerSecond(size, w.Now()-start), 50, 60)
	})
}

func TestFourCoresAreAnMM4Queue(t *testing.T) {
	// With a load of a = 3 on c = 4 servers, Erlang's C formula gives a chance of
	// waiting of 13.5/26.5, and a mean wait of that over (c - a) service times.
	const jobs, service, wantWait = 200_000, time.Millisecond, 13.5 / 26.5
	w := newWorld(t, 1)
	var waited time.Duration
	w.Do("node", time.Hour, func(e env.Env) {
		const compare = 100 * time.Nanosecond // its cost in the default profile
		for range jobs {
			e.Sleep(env.Exponential(e.Rand(), service/3))
			e.Go("job", func() {
				start, n := w.Now(), env.Exponential(e.Rand(), service)/compare
				e.Charge(env.Compare, int(n))
				e.Yield()
				waited += w.Now() - start - n*compare
			})
		}
	})
	between(t, "the mean wait, in service times", waited.Seconds()/jobs/service.Seconds(), 0.93*wantWait, 1.07*wantWait)
	between(t, "utilisation", w.Machine("node").Usage().CPU.Seconds()/w.Now().Seconds(), 0.74, 0.76)
}

func TestAMessageWaitsForOtherJobsAsOftenAsTheyRun(t *testing.T) {
	const slice = 100 * time.Millisecond
	profile := hardware.Default()
	profile.Background = hardware.BackgroundProfile{BusyMachines: 1, CPUShare: 1, TimeSlice: slice}
	profile.BackgroundLoad = 100 // so that they take all that they can, which is 95%
	w := simtest.New(t, sim.Options{Seed: 1, Hardware: &profile})
	took := flow(w, "a", "b", 0, 0, 100)
	w.Pass(time.Second)
	const want = 2 * (slice / 2 * 95 / 100) // at each end
	between(t, "the round trip", *took, want, want+time.Millisecond)
}

func TestALongComputationSharesItsCoreAndSpeedsUpWhenTheMachineHeals(t *testing.T) {
	const tenSeconds = 100_000_000 // of comparisons
	w := newWorld(t, 1)
	w.Do("node", 24*time.Hour, func(e env.Env) {
		start, machine := w.Now(), w.Machine("node")
		machine.SlowCPU(1000)
		e.After(time.Minute, func() { machine.SlowCPU(1) })
		var computations env.Group
		for range 4 {
			computations.Go(e, "compute", func() error {
				e.Charge(env.Compare, tenSeconds)
				e.Yield()
				return nil
			})
		}
		e.Sleep(time.Second / 2)
		e.Charge(env.Compare, 1)
		e.Yield()
		between(t, "seconds until a short one has run", (w.Now() - start).Seconds(), 0.9, 1.1)
		equal(t, "the long ones", computations.Wait(e, "the computations"), nil)
		between(t, "seconds until they have", (w.Now() - start).Seconds(), 69.9, 71)
	})
}
