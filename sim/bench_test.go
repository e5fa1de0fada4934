package sim_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tabletop-sim/tabletop/sim"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// Ping is pairs of clients and servers, each client making one blocking call
// after another: 16 bytes out and 1000 back, over gigabit links, 100 µs each way.
const (
	pingRequest = 16
	pingReply   = 1000
	pingLatency = 100 * time.Microsecond
	byteTime    = 8 * time.Nanosecond
)

// Timers is this many tasks, each sleeping from 1 ms to 1 s at a time.
const sleepers = 1000

func nap(r *rand.Rand) time.Duration { return env.Between(r, time.Millisecond, time.Second) }

type sized struct{ Size int }

func (s *sized) WireSize() int { return s.Size }

var ping = env.NewMethod[*sized, *sized]("test.Ping")

// startPing starts the pairs, and calls done after each round trip. Each pair
// shares a rack, so that its path has the latency above.
func startPing(k *sim.Kernel, pairs int, done func()) {
	request, reply := &sized{pingRequest}, &sized{pingReply}
	for i := range pairs {
		server := env.Addr(fmt.Sprint("server/", i))
		k.Start(k.AddMachine(i/20), server, func(e env.Env) {
			ping.Handle(e, func(*sized) (*sized, error) { return reply, nil })
		})
		k.Start(k.AddMachine(i/20), env.Addr(fmt.Sprint("client/", i)), func(e env.Env) {
			for {
				if _, err := ping.Call(e, server, request, time.Second); err != nil {
					panic(err)
				}
				done()
			}
		})
	}
}

func startSleepers(k *sim.Kernel, done func()) {
	k.Start(k.AddMachine(0), "sleepers", func(e env.Env) {
		for range sleepers {
			e.Go("sleeper", func() {
				for {
					e.Sleep(nap(e.Rand()))
					done()
				}
			})
		}
	})
}

// measure times b.N operations, after enough others to fill the kernel's pools.
func measure(b *testing.B, start func(k *sim.Kernel, done func())) {
	k := sim.New(sim.Options{Seed: 1})
	defer k.Close()
	left := 0
	start(k, func() {
		if left--; left == 0 {
			k.Stop()
		}
	})
	for _, left = range []int{10_000, b.N} {
		b.ReportAllocs()
		b.ResetTimer()
		if err := k.Run(env.Forever); err != nil {
			b.Fatal(err)
		}
	}
	b.StopTimer()
}

func BenchmarkPing(b *testing.B) {
	for _, pairs := range []int{1, 500} {
		b.Run(fmt.Sprint("pairs=", pairs), func(b *testing.B) {
			measure(b, func(k *sim.Kernel, done func()) { startPing(k, pairs, done) })
		})
	}
}

func BenchmarkTimers(b *testing.B) { measure(b, startSleepers) }

// inBubble shares b.N operations among goroutines in a synctest bubble.
func inBubble(b *testing.B, goroutines int, work func(id, operations int)) {
	b.ReportAllocs()
	procs := runtime.GOMAXPROCS(0)
	ran := false
	bubble := func(*testing.T) {
		ran = true
		var group sync.WaitGroup
		for id := range goroutines {
			group.Go(func() { work(id, (b.N+id)/goroutines) })
		}
		group.Wait()
	}
	// synctest.Test wants a *testing.T, which a benchmark can get only from
	// RunTests. That repeats a test for -count and -cpu, as b already does.
	test := testing.InternalTest{Name: "bubble", F: func(t *testing.T) {
		runtime.GOMAXPROCS(procs)
		if !ran {
			synctest.Test(t, bubble)
		}
	}}
	if !testing.RunTests(func(_, _ string) (bool, error) { return true, nil }, []testing.InternalTest{test}) {
		b.Fatal("the bubble failed")
	} else if !ran {
		b.Skip("any -skip flag also skips the bubble")
	}
}

// The synctest versions do less: no link or core is contended, and no call has a timeout.
func BenchmarkSynctestPing(b *testing.B) {
	for _, pairs := range []int{1, 500} {
		b.Run(fmt.Sprint("pairs=", pairs), func(b *testing.B) {
			inBubble(b, pairs, func(_, operations int) {
				request, reply := &sized{pingRequest}, &sized{pingReply}
				requests, replies := make(chan *sized, 1), make(chan *sized, 1)
				defer close(requests)
				go func() {
					for range requests {
						time.Sleep(pingLatency + pingReply*byteTime)
						replies <- reply
					}
				}()
				for range operations {
					time.Sleep(pingLatency + pingRequest*byteTime)
					requests <- request
					<-replies
				}
			})
		})
	}
}

func BenchmarkSynctestTimers(b *testing.B) {
	inBubble(b, sleepers, func(id, operations int) {
		r := rand.New(rand.NewPCG(1, uint64(id)))
		for range operations {
			time.Sleep(nap(r))
		}
	})
}
