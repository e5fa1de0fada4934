package search

import (
	"context"

	"github.com/tabletop-sim/tabletop/scenarios"
	"github.com/tabletop-sim/tabletop/scenarios/result"
	"github.com/tabletop-sim/tabletop/scenarios/run"
	"github.com/tabletop-sim/tabletop/scenarios/scenario"
)

// Find is how soon a sweep finds a known bug.
type Find struct {
	Bug   string `json:"bug"`
	Found bool   `json:"found"`
	Tried int    `json:"seeds_tried"` // counting the one that found it
	Seed  uint64 `json:"seed,omitempty"`
	Check string `json:"check,omitempty"`

	// Shrunk is the number of faults that shrinking leaves, if that was asked for.
	Shrunk *int `json:"faults_after_shrinking,omitempty"`
}

// Hunt runs a source that has a bug on, seed by seed, until a run fails that passes
// without the bug. With some effort, it then shrinks that run.
func Hunt(ctx context.Context, source *scenarios.Source, seeds Seeds, opts ShrinkOptions) (Find, error) {
	type trial struct {
		scenario *scenario.Scenario
		failure  *run.Outcome
		err      error
	}
	find := Find{Bug: source.Bugs()[0]}
	for _, t := range ordered(ctx, opts.Jobs, 0, int(seeds.Last-seeds.First)+1, func(i int) trial {
		s, err := source.Scenario(seeds.First + uint64(i))
		if err != nil {
			return trial{err: err}
		}
		outcome, mended := run.Scenario(s, run.Options{}), *s
		if mended.Bug = ""; outcome.Result.Verdict != result.Fail || run.Scenario(&mended, run.Options{}).Result.Verdict != result.Pass {
			return trial{}
		}
		return trial{scenario: s, failure: outcome}
	}) {
		if t.err != nil {
			return find, t.err
		}
		if find.Tried++; t.failure == nil {
			continue
		}
		find.Found, find.Seed, find.Check = true, t.scenario.Seed, t.failure.Result.Violations[0].Check
		if opts.Effort > 0 {
			find.Shrunk = new(len(Shrink(ctx, t.scenario, t.failure, opts).Scenario.Faults))
		}
		break
	}
	return find, ctx.Err()
}
