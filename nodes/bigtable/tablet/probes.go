package tablet

import "github.com/tabletop-sim/tabletop/sim/env"

var probePartOfRow = env.NewProbe("part-of-a-row", "a read takes what it needs from a long layer, and leaps over the rest")

var hookMergeAnyRun = env.NewHook("merge-any-run", "a merging compaction takes any neighbouring SSTables, not only the newest")
