package apps

import (
	"fmt"

	"github.com/tabletop-sim/tabletop/nodes/bigtable"
	"github.com/tabletop-sim/tabletop/nodes/mapreduce"
	"github.com/tabletop-sim/tabletop/sim/env"
)

const (
	summaryJob      = "summary job"
	imageryPipeline = "imagery pipeline"
)

// Programs returns the applications' MapReduce programs, to be linked into the workers.
func Programs() mapreduce.Library {
	fixed := func(p mapreduce.Program) func(string) (mapreduce.Program, error) {
		return func(string) (mapreduce.Program, error) { return p, nil }
	}
	return mapreduce.Library{
		summaryJob:      fixed(mapreduce.Program{Map: countClicks, Reduce: summarize}),
		imageryPipeline: fixed(mapreduce.Program{Map: rateImages, Reduce: chooseClearest}),
	}
}

// reduces is the number of a job's reduce tasks.
const reduces = 4

// runJob computes one table from another on the cell's MapReduce. The output is
// expected to be that of a plain loop over what the input should hold.
func (a *App) runJob(name string, input, output *table) error {
	program, err := Programs().Load(name, "")
	if err != nil {
		return err
	}
	start, stamp := a.e.Now(), bigtable.Timestamp(a.e.WallClock())
	if err := a.RunJob(mapreduce.Spec{
		Program: name, Reduces: reduces,
		Input: mapreduce.Input{Table: input.name}, Output: mapreduce.Output{Table: output.name, Timestamp: stamp},
	}); err != nil {
		return fmt.Errorf("the %s: %w", name, err)
	}
	a.progress++

	var out mapreduce.Emitter
	for key, cells := range env.Sorted(input.expected) {
		program.Map(mapreduce.Record{Key: key, Cells: cells}, &out)
	}
	groups := map[string][]env.Blob{}
	for _, pair := range out.Pairs {
		groups[pair.Key] = append(groups[pair.Key], pair.Value)
	}
	for key, values := range env.Sorted(groups) {
		program.Reduce(key, values, &out)
	}
	for _, m := range out.Rows {
		output.expect(m.Row, stamp, m.Ops...)
	}
	a.find(name, "%d rows from %d, in %v", len(output.expected), len(input.expected), a.since(start))
	return nil
}
