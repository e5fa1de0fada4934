package search

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tabletop-sim/tabletop/scenarios/result"
)

// Record is a sweep, or a shard of one, as far as it has got.
type Record struct {
	Build    Build        `json:"build"`
	Settings string       `json:"settings"` // a digest
	Seeds    Seeds        `json:"seeds"`
	Shard    Shard        `json:"shard"`
	Tally    result.Sweep `json:"tally"` // of the shard's first Tally.Runs seeds
}

// RecordPattern matches the names of the files that hold records.
const RecordPattern = "progress*.json"

// FileName returns the name under which to save the record.
func (r *Record) FileName() string { return r.Shard.FileName("progress") }

// ReadRecord reads a record that was saved as JSON.
func ReadRecord(path string) (*Record, error) {
	return ReadSaved(path, "a sweep", func(r *Record) bool {
		seedless := slices.ContainsFunc(r.Tally.Causes, func(c result.Cause) bool { return len(c.Seeds) == 0 })
		return r.Tally.Format == result.Format && r.Tally.Probes != nil && !seedless && r.Shard.Count <= MaxShards
	})
}

func (r *Record) size() int { return r.Shard.Share(int(r.Seeds.Last-r.Seeds.First) + 1) }

// sameWork returns an error unless other is part of the same sweep.
func (r *Record) sameWork(other *Record) error {
	if err := r.Build.Admit(other.Build); err != nil {
		return err
	}
	switch {
	case r.Settings != other.Settings:
		return errors.New("it was made with another scenario or other settings")
	case r.Seeds != other.Seeds:
		return fmt.Errorf("it covers seeds %v, not %v", &other.Seeds, &r.Seeds)
	case r.Shard.Count != other.Shard.Count:
		return fmt.Errorf("its sweep was cut into %d shards, not %d", max(other.Shard.Count, 1), max(r.Shard.Count, 1))
	}
	return nil
}

// Merge joins the shards of a sweep, from the files that hold their records. If
// all are there and finished, the result is that of the sweep without shards.
func Merge(paths []string) (*result.Sweep, error) {
	var first *Record
	shards := map[int]*Record{}
	for _, path := range paths {
		r, err := ReadRecord(path)
		if err != nil {
			return nil, err
		}
		if first == nil {
			first = r
		}
		if err := first.sameWork(r); err != nil {
			return nil, fmt.Errorf("cannot merge %s with %s: %w", path, paths[0], err)
		}
		// A shard that was killed may have been run again somewhere else.
		if index := max(r.Shard.Index, 1); shards[index] == nil || shards[index].Tally.Runs < r.Tally.Runs {
			shards[index] = r
		}
	}
	sum := emptyTally()
	sum.Stamp, sum.Scenario, sum.Bugs, sum.Seeds = first.Tally.Stamp, first.Tally.Scenario, first.Tally.Bugs, first.Tally.Seeds
	for index, count := 1, max(first.Shard.Count, 1); index <= count; index++ {
		r := shards[index]
		if r != nil {
			add(&sum, r.Tally)
		}
		if r == nil || r.Tally.Runs < r.size() {
			sum.MissingShards = append(sum.MissingShards, (&Shard{index, count}).String())
		}
	}
	sortSeeds(&sum)
	return &sum, nil
}
