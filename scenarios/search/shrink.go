package search

import (
	"context"
	"slices"

	"github.com/tabletop-sim/tabletop/scenarios/result"
	"github.com/tabletop-sim/tabletop/scenarios/run"
	"github.com/tabletop-sim/tabletop/scenarios/scenario"
)

// DefaultEffort is enough for a scenario of chaos.
const DefaultEffort = 60

// ShrinkOptions say how hard Shrink tries.
type ShrinkOptions struct {
	Jobs int

	// Effort bounds the work, as a multiple of the events in the whole of the
	// scenario. Unlike a time limit, it gives the same answer on every machine.
	Effort int

	// Progress, if set, is called after each run with the best scenario so far.
	Progress func(*scenario.Scenario)
}

// Shrunk is a scenario that fails the same check as a larger one.
type Shrunk struct {
	Scenario *scenario.Scenario
	Outcome  *run.Outcome
	Runs     int // that it took to find
}

// A shrinker holds the smallest failing scenario so far.
type shrinker struct {
	Shrunk
	ctx    context.Context
	opts   ShrinkOptions
	check  string
	events int64 // that may still be spent

	// otherSeeds is how many seeds each change is tried on, besides the scenario's own.
	otherSeeds int
}

// Shrink makes a failing scenario smaller, for as long as it goes on failing the
// same check. failed is its outcome. When ctx ends, Shrink returns what it has.
func Shrink(ctx context.Context, s *scenario.Scenario, failed *run.Outcome, opts ShrinkOptions) Shrunk {
	// A run that stopped early says little of what the others will cost.
	const leastEvents = 150_000
	k := &shrinker{
		Shrunk: Shrunk{s, failed, 1}, ctx: ctx, opts: opts, check: failed.Result.Violations[0].Check,
		events: int64(opts.Effort) * int64(max(failed.Result.Events, leastEvents)),
	}
	// What makes runs cheaper comes first, since it pays for the rest.
	reserve := k.events / 3
	k.events -= reserve
	k.dropIdleFaults()
	k.shorten()
	k.dropExtras()
	// A change upsets the timing, so a bug that is still there may need another seed.
	for _, k.otherSeeds = range []int{0, 1, 4} {
		k.dropFaults()
		k.shorten()
		k.hasten()
		k.dropNodes()
		k.halveSizes()
	}
	// The rest is for the reader, and has a share of the effort to itself.
	k.otherSeeds, k.events = 0, k.events+reserve
	k.restoreDefaults()
	k.tidyFaults()
	k.listOperations()
	final := *k.Scenario
	final.Expect, k.Scenario = k.check, &final
	return k.Shrunk
}

// A change edits a copy of the best scenario. It must replace lists, not change them.
type change func(*scenario.Scenario)

// try adopts the first of the changes after which the scenario still fails, and
// returns its index, or -1.
func (k *shrinker) try(changes ...change) int {
	type trial struct {
		scenario *scenario.Scenario
		outcome  *run.Outcome
	}
	if k.events <= 0 {
		return -1
	}
	base, each := k.Scenario, 1+k.otherSeeds
	for i, t := range ordered(k.ctx, k.opts.Jobs, 0, len(changes)*each, func(i int) trial {
		s := *base
		s.Seed += uint64(i / len(changes))
		if changes[i%len(changes)](&s); s.Validate() != nil {
			return trial{}
		}
		return trial{&s, run.Scenario(&s, run.Options{})}
	}) {
		if t.outcome == nil {
			continue
		}
		const overhead = 2000 // of starting a run, in events
		r := t.outcome.Result
		k.Runs, k.events = k.Runs+1, k.events-int64(r.Events)-overhead
		fails := r.Verdict == result.Fail && r.Violations[0].Check == k.check
		if fails {
			k.Scenario, k.Outcome = t.scenario, t.outcome
		}
		if k.opts.Progress != nil {
			k.opts.Progress(k.Scenario)
		}
		if fails {
			return i % len(changes)
		}
		if k.events <= 0 {
			break
		}
	}
	return -1
}

// minimise removes as many items as it can: all at once, then by halves, and so
// on down to one at a time. It returns those that must stay.
func (k *shrinker) minimise[T any](items []T, remove func(s *scenario.Scenario, gone, kept []T)) []T {
	for size := len(items); size > 0; size = (size + 1) / 2 * min(size-1, 1) {
		// From the last, which are the least likely to be the cause of anything.
		for end := len(items); end > 0; {
			var changes []change
			var rests [][]T
			for to := end; to > 0; to -= size {
				from := max(to-size, 0)
				gone, kept := items[from:to], slices.Concat(items[:from], items[to:])
				changes, rests = append(changes, func(s *scenario.Scenario) { remove(s, gone, kept) }), append(rests, kept)
			}
			i := k.try(changes...)
			if i < 0 {
				break
			}
			items, end = rests[i], end-(i+1)*size
		}
		if k.events <= 0 || k.ctx.Err() != nil {
			break
		}
	}
	return items
}
