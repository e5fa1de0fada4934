// Package experiments reproduces the papers' measurements, and makes some that
// they left out. An experiment is a list of independent jobs, each one simulated
// cluster under load, and a way to put their outcomes beside the papers' numbers.
// Those numbers live here, where no simulated code can read them.
package experiments

import (
	"slices"

	"github.com/tabletop-sim/tabletop/scenarios/result"
	"github.com/tabletop-sim/tabletop/scenarios/settings"
	"github.com/tabletop-sim/tabletop/sim/env"
	"github.com/tabletop-sim/tabletop/sim/spill"
)

// Experiment is something that `tabletop reproduce` can run.
type Experiment struct {
	Name, Description string

	// Scale is the default size, as a share of the paper's.
	Scale result.Scale

	// Hardware names the default profile.
	Hardware string

	// Takes lists which of "servers", "benchmarks" and "seeds" it can be given.
	Takes []string

	plan func(Options) (*plan, error)
}

// A plan is an experiment with its options applied.
type plan struct {
	jobs []job

	// assemble adds to e what the jobs found. Those that were not run are nil.
	assemble func(e *result.Experiment, outcomes []*Outcome)
}

// A job is one simulation.
type job struct {
	name   string   // unique in its plan, and the same under any choice of other jobs
	memory env.Size // that it needs on the host, roughly
	run    func(site) (*Outcome, error)

	// spilledMemory, if set, is what it needs with its simulated disks in a scratch file.
	spilledMemory env.Size
}

// A site is what the host lends to a running job. None of it changes the outcome.
type site struct {
	scratch *spill.Store // or nil
	show    func(stage string)

	// keep records the outcome of another job, which would have been the start of this one.
	keep func(job string, outcome *Outcome)
}

// Outcome is what one job found.
type Outcome struct {
	Cells   []result.Cell      `json:"cells,omitempty"`
	Numbers map[string]float64 `json:"numbers,omitempty"`
	Series  []result.Series    `json:"series,omitempty"`
	Marks   []result.Mark      `json:"marks,omitempty"`
}

// All returns the experiments.
func All() []Experiment {
	return []Experiment{figure6(), gfs(), mapReduce(), refinements(), recovery()}
}

// List describes the experiments.
func List() []result.Item {
	var items []result.Item
	for _, e := range All() {
		items = append(items, result.Item{Name: e.Name, Description: e.Description})
	}
	return items
}

// Find returns the experiment of that name.
func Find(name string) (Experiment, error) {
	all := All()
	var names []string
	for _, e := range all {
		names = append(names, e.Name)
	}
	if err := settings.OneOf("experiment", name, names); err != nil {
		return Experiment{}, err
	}
	return all[slices.Index(names, name)], nil
}
