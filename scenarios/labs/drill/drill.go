// Package drill makes a lab's test from a scenario file. It runs on a whole cluster,
// under all the checks that tabletop run makes.
package drill

//determinism:host it writes reports

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"slices"

	"github.com/tabletop-sim/tabletop/reports"
	"github.com/tabletop-sim/tabletop/scenarios/labs/exam"
	"github.com/tabletop-sim/tabletop/scenarios/result"
	"github.com/tabletop-sim/tabletop/scenarios/run"
	"github.com/tabletop-sim/tabletop/scenarios/scenario"
	"github.com/tabletop-sim/tabletop/scenarios/search"
	"github.com/tabletop-sim/tabletop/scenarios/trace"
	"github.com/tabletop-sim/tabletop/sim"
)

// A Demand is something that a test asks beyond the usual checks. It is called before
// the run, which it may watch but not change. What it returns is called after a run
// that has passed, and says what is wrong with it, if anything is.
type Demand func(*sim.Kernel) (complain func(*run.Outcome) string)

// demandCheck is the check that an unmet Demand fails.
const demandCheck = "lab"

type drill struct {
	base    *scenario.Scenario
	demands []Demand
}

// Test returns the test whose scenario is the file NAME.yaml. It panics if there is
// no such scenario.
func Test(files fs.ReadFileFS, name string, points, seeds int, demands ...Demand) exam.Test {
	text, err := files.ReadFile(name + ".yaml")
	d := drill{demands: demands}
	if err == nil {
		d.base, err = scenario.Read(name+".yaml", bytes.NewReader(text))
	}
	if err != nil {
		panic(err)
	}
	d.base.Name = name
	return exam.Test{
		Points: points, Seeds: seeds, Name: name, Description: d.base.Description,
		Judge: func(seed uint64) *result.Run { return d.run(d.scenario(seed)).Result }, Explain: d.explain,
	}
}

func (d drill) scenario(seed uint64) *scenario.Scenario {
	s := *d.base
	s.Seed = seed
	return &s
}

func (d drill) run(s *scenario.Scenario) *run.Outcome {
	var complaints []func(*run.Outcome) string
	o := run.Scenario(s, run.Options{Attach: func(k *sim.Kernel) {
		for _, demand := range d.demands {
			complaints = append(complaints, demand(k))
		}
	}})
	for _, complain := range complaints {
		if o.Result.Verdict != result.Pass {
			break
		}
		if complaint := complain(o); complaint != "" {
			o.Result.Verdict, o.Result.Violations = result.Fail, []result.Violation{{Check: demandCheck, Message: complaint}}
		}
	}
	return o
}

// explain leaves a run that fails a Demand as it is, since that speaks of the whole scenario.
func (d drill) explain(seed uint64, path string) (*result.Run, error) {
	const effort, file = 10, "shrunk.yaml"
	s := d.scenario(seed)
	o := d.run(s)
	if o.Result.Verdict == result.Fail && !slices.Contains([]string{demandCheck, string(sim.Spinning)}, o.Result.Violations[0].Check) {
		shrunk := search.Shrink(context.Background(), s, o, search.ShrinkOptions{Jobs: 1, Effort: effort})
		s, o = shrunk.Scenario, shrunk.Outcome
	}
	dir, err := reports.OpenDir(path)
	if err != nil {
		return nil, err
	}
	r := o.Result
	r.Source, r.Trace, r.Replay = s.String(), trace.Gather(s, o), "go run ./cmd/tabletop run --log "+dir.Path(file)
	return r, cmp.Or(dir.WriteFile(file, []byte(r.Source)), dir.Write(reports.HistoryFile, o.History.Write), dir.SaveRun(r))
}

// After is the Demand that needs only the finished run.
func After(complain func(*run.Outcome) string) Demand {
	return func(*sim.Kernel) func(*run.Outcome) string { return complain }
}

// Answered demands that every operation succeeds before its deadline.
func Answered() Demand {
	return After(func(o *run.Outcome) string {
		if n := o.Result.Operations; n.OK < n.Total() {
			return fmt.Sprintf("expected all %d operations to succeed, and %d did", n.Total(), n.OK)
		}
		return ""
	})
}

// Reached demands that the node code reaches a probe.
func Reached(probe string) Demand {
	return After(func(o *run.Outcome) string {
		if o.Result.Probes[probe] == 0 {
			return "expected the run to reach the probe " + probe + ", and it did not"
		}
		return ""
	})
}
