package sstable

import "github.com/tabletop-sim/tabletop/sim/env"

var (
	probeBloomSkip        = env.NewProbe("bloom-filter-skip", "a Bloom filter saved the search of an SSTable")
	probeLoadedIntoMemory = env.NewProbe("sstable-loaded-into-memory", "an SSTable of an in-memory locality group was first read")
	probeScanCacheHit     = env.NewProbe("scan-cache-hit", "the scan cache saved the search of a block")
	probeBlockCacheHit    = env.NewProbe("block-cache-hit", "the block cache saved a read of GFS")
	probeCompressed       = env.NewProbe("block-compressed", "a block of a new SSTable came out smaller for being compressed")
	probeDecompressed     = env.NewProbe("block-decompressed", "a compressed block was read back")
)
