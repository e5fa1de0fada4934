package experiments

import "github.com/tabletop-sim/tabletop/sim/env"

// What a row takes of the host, with room for the collector to work in. The peak is when
// the writes end: most of the commit logs, and the memtables or SSTables too.
const (
	diskBytesPerRow  = 136
	otherBytesPerRow = 24
)

// hostMemory estimates what a cluster of n servers with so many rows takes of the host.
func hostMemory(n, rows int) env.Size {
	return 64*env.MiB + env.Size(n)*1500*env.KiB + env.Size(rows)*(diskBytesPerRow+otherBytesPerRow)
}
