package main

import (
	"os"
	"runtime"
	"runtime/debug"

	"github.com/tabletop-sim/tabletop/sim/env"
)

// The ballast is never touched, and so takes no real memory.
var ballast []byte //nolint:unused // it only has to be held

// tuneCollector lets the heap grow to twice what is live, and a fixed amount more for
// each run in progress. A small run keeps little and allocates much, so by default the
// collector would run hundreds of times a second. A greater multiple would instead
// cost a long run gigabytes.
func tuneCollector(jobs int) {
	if os.Getenv("GOGC") == "" {
		ballast = nil // or the collection that the new one starts would count both
		ballast = make([]byte, (32+32*min(jobs, runtime.GOMAXPROCS(0)))<<20)
	}
}

// tuneCollectorWithin is for work that has been given a share of memory. The collector
// is rare until the heap nears that, which is where it pays.
func tuneCollectorWithin(memory env.Size) {
	debug.SetMemoryLimit(int64(memory / 10 * 9))
	if os.Getenv("GOGC") == "" {
		ballast = nil
		debug.SetGCPercent(400)
	}
}
