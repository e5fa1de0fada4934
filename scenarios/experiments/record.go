package experiments

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"reflect"
	"strings"

	"github.com/tabletop-sim/tabletop/scenarios/result"
	"github.com/tabletop-sim/tabletop/scenarios/search"
)

// Record is an experiment, or a shard of one, as far as it has got.
type Record struct {
	result.Stamp
	Build      search.Build        `json:"build"`
	Experiment string              `json:"experiment"`
	Options    Options             `json:"options"`
	Shard      search.Shard        `json:"shard"`
	Outcomes   map[string]*Outcome `json:"outcomes"` // by job

	plan *plan
}

// RecordPattern matches the names of the files that hold records.
const RecordPattern = "jobs*.json"

// NewRecord returns the record of an experiment of which nothing has been run.
func NewRecord(name string, o Options, shard search.Shard) (*Record, error) {
	e, err := Find(name)
	if err != nil {
		return nil, err
	}
	r := &Record{Stamp: result.NewStamp(), Experiment: name, Shard: shard, Outcomes: map[string]*Outcome{}}
	if r.Options, err = o.complete(e); err != nil {
		return nil, err
	}
	if r.plan, err = e.plan(r.Options); err != nil {
		return nil, err
	}
	r.Build, err = search.ThisBuild()
	return r, err
}

// FileName returns the name under which to save the record.
func (r *Record) FileName() string { return r.Shard.FileName("jobs") }

// DirName returns a name for the experiment's directory. It is the same for two
// records just when one can resume from the other.
func (r *Record) DirName() string {
	digest := sha256.Sum256(fmt.Appendf(nil, "%q", []string{string(r.Build), r.Options.Scale.String(), r.Options.Hardware.Name, r.Options.Hardware.YAML, strings.Join(r.Options.Set, "\n")}))
	return fmt.Sprintf("%s-%.3x", r.Experiment, digest)
}

func readRecord(path string) (*Record, error) {
	return search.ReadSaved(path, "an experiment", func(r *Record) bool {
		return r.Format == result.Format && r.Shard.Count <= search.MaxShards
	})
}

// Resume takes over the finished jobs that are saved at path, if there is such a file.
func (r *Record) Resume(path string) error {
	saved, err := readRecord(path)
	if errors.Is(err, os.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	if err := r.adopt(saved); err != nil {
		return fmt.Errorf("cannot resume from %s: %w", path, err)
	}
	return nil
}

// adopt adds the outcomes of other, unless they would have been different here.
// A job's name holds its servers, benchmark and seed, so those options may differ.
func (r *Record) adopt(other *Record) error {
	if err := r.Build.Admit(other.Build); err != nil {
		return err
	}
	a, b := r.Options, other.Options
	switch {
	case r.Experiment != other.Experiment:
		return fmt.Errorf("it is of the experiment %q, not %s", other.Experiment, r.Experiment)
	case a.Scale != b.Scale:
		return fmt.Errorf("it was made at scale %v, not %v", b.Scale, a.Scale)
	case a.Hardware != b.Hardware || !reflect.DeepEqual(a.Set, b.Set):
		return errors.New("it was made with other hardware or other settings")
	}
	maps.Copy(r.Outcomes, other.Outcomes)
	return nil
}

// Merge joins the shards of an experiment, from the files that hold their records.
// It also returns the shards, as "I/N", that are missing or unfinished.
func Merge(paths []string) (e *result.Experiment, missing []string, err error) {
	var whole *Record
	count := 0
	for _, path := range paths {
		part, err := readRecord(path)
		if err != nil {
			return nil, nil, err
		}
		if whole == nil {
			count = max(part.Shard.Count, 1)
			if whole, err = NewRecord(part.Experiment, part.Options, search.Shard{}); err != nil {
				return nil, nil, fmt.Errorf("%s: %w", path, err)
			}
		}
		if err = whole.adopt(part); err == nil && !reflect.DeepEqual(whole.Options, part.Options) {
			err = errors.New("it was made with other options")
		}
		if err != nil {
			return nil, nil, fmt.Errorf("cannot merge %s: %w", path, err)
		}
	}
	for index := 1; index <= count; index++ {
		if whole.Shard = (search.Shard{Index: index, Count: count}); len(whole.pending()) > 0 {
			missing = append(missing, whole.Shard.String())
		}
	}
	return whole.Result(), missing, nil
}

// Result returns what the finished jobs show.
func (r *Record) Result() *result.Experiment {
	e := &result.Experiment{Stamp: r.Stamp, Name: r.Experiment, Scale: r.Options.Scale, Hardware: r.Options.Hardware.Name}
	outcomes, unfinished := make([]*Outcome, len(r.plan.jobs)), 0
	for i, j := range r.plan.jobs {
		if outcomes[i] = r.Outcomes[j.name]; outcomes[i] == nil {
			unfinished++
		}
	}
	r.plan.assemble(e, outcomes)
	e.Replay = r.Options.command(r.Experiment)
	if unfinished > 0 {
		e.Notes = append(e.Notes, fmt.Sprintf("Incomplete: %d of %d simulations have not been run.", unfinished, len(outcomes)))
	}
	return e
}
