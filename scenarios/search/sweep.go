// Package search looks for failures and makes them small: it sweeps a scenario
// over many seeds, joins the shards of a sweep, and shrinks a failing run.
//
// Its answers do not depend on the number of cores, the speed of the machine, how
// a sweep was sharded, or where it was interrupted.
package search

import (
	"context"
	"time"

	"github.com/tabletop-sim/tabletop/scenarios"
	"github.com/tabletop-sim/tabletop/scenarios/result"
	"github.com/tabletop-sim/tabletop/scenarios/run"
)

// One seed in this many is run twice, to check that it repeats.
const rerunEvery = 50

// Sweep is a run of one scenario on many seeds. It can be stopped and continued.
type Sweep struct {
	source *scenarios.Source
	record Record
}

// NewSweep returns a sweep that has not begun.
func NewSweep(source *scenarios.Source, seeds Seeds, shard Shard) (*Sweep, error) {
	build, err := ThisBuild()
	tally := emptyTally()
	tally.Scenario, tally.Bugs = source.Name(), source.Bugs()
	tally.Seeds, tally.Shard = seeds.String(), shard.String()
	return &Sweep{source, Record{Build: build, Settings: source.Digest(), Seeds: seeds, Shard: shard, Tally: tally}}, err
}

// Size returns the number of seeds to run.
func (s *Sweep) Size() int { return s.record.size() }

// Record returns what has been done so far, to save for Resume or Merge.
func (s *Sweep) Record() *Record { return &s.record }

// Resume takes over the work of an earlier sweep, which must be of the same kind.
func (s *Sweep) Resume(earlier *Record) error {
	if err := s.record.sameWork(earlier); err != nil {
		return err
	}
	s.record = *earlier
	return nil
}

// SweepOptions say how a sweep is carried out.
type SweepOptions struct {
	Jobs     int
	FailFast bool

	// Progress, if set, is called after each seed. An error ends the sweep.
	Progress func(sofar *result.Sweep) error
}

// Run runs the remaining seeds, or as many as it can before ctx ends.
func (s *Sweep) Run(ctx context.Context, opts SweepOptions) (*result.Sweep, error) {
	type outcome struct {
		tally result.Sweep
		err   error
	}
	began, tally := time.Now(), &s.record.Tally
	first, shard, from, to := s.record.Seeds.First, s.record.Shard, tally.Runs, s.Size()
	found := func() bool { return opts.FailFast && tally.Failed > 0 }
	if found() {
		to = from
	}
	for _, next := range ordered(ctx, opts.Jobs, from, to, func(n int) (o outcome) {
		item := shard.Item(n)
		o.tally, o.err = s.runSeed(first+uint64(item), item%rerunEvery == 0)
		return o
	}) {
		if next.err != nil {
			return nil, next.err
		}
		add(tally, next.tally)
		if opts.Progress != nil {
			if err := opts.Progress(tally); err != nil {
				return nil, err
			}
		}
		if found() {
			break
		}
	}
	final := *tally
	final.Interrupted = tally.Runs < s.Size() && !found()
	final.HostSeconds = time.Since(began).Seconds()
	return &final, nil
}

func (s *Sweep) runSeed(seed uint64, twice bool) (result.Sweep, error) {
	scenario, err := s.source.Scenario(seed)
	if err != nil {
		return result.Sweep{}, err
	}
	r := run.Scenario(scenario, run.Options{}).Result
	if twice {
		if differs := run.Repeat(scenario, r.Fingerprint); differs != nil {
			r.Verdict, r.Violations = result.Fail, []result.Violation{*differs}
		}
	}
	r.Replay = s.source.Command("run", seed)
	tally := tallyOf(r)
	if twice {
		tally.Rerun = 1
	}
	return tally, nil
}
