package main

import (
	"runtime"
	"runtime/debug"
	"syscall"

	"github.com/tabletop-sim/tabletop/sim/env"
)

// preferHugePages asks Linux to back so much of the heap with huge pages. A large
// cluster touches memory at random, and with small pages the host spends a tenth of
// its time on page faults and on translating addresses.
func preferHugePages(size env.Size) {
	// The advice stays with the addresses, which the collector hands out again.
	// Nothing is touched, so no memory is used.
	const step = 64 * env.MiB
	var held [][]byte
	for range size / step {
		held = append(held, make([]byte, step))
		_ = syscall.Madvise(held[len(held)-1], syscall.MADV_HUGEPAGE) // it is only advice
	}
	runtime.KeepAlive(held)
	debug.FreeOSMemory()
}
