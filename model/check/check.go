// Package check decides whether a history is linearizable: whether each row,
// file and lock behaved as if every operation took effect at one instant between
// its call and its return.
//
// Porcupine searches for an order of the operations. This package gives it one
// object at a time, in short segments, and tells it which orders it need not try.
// The verdict, the messages and the count of steps depend on the history alone.
// Like package spec, it imports nothing from the nodes.
package check

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tabletop-sim/tabletop/model/spec"
)

// The default budget, in steps of a specification.
const (
	baseBudget  = 20_000_000
	budgetPerOp = 200
)

// History checks h, whose operations must be valid. It gives up after about
// budget steps of the specifications; 0 is a default that grows with the history.
func History(h *spec.History, budget int64) Report { return inSegments(h, budget, shortestSegment) }

func inSegments(h *spec.History, budget int64, shortest int) Report {
	objects, violations := partition(h)
	var ops int64
	for _, o := range objects {
		ops += int64(len(o.ops))
	}
	if budget <= 0 {
		budget = baseBudget + budgetPerOp*ops
	}
	report := Report{Verdict: Pass}
	var failed []*search
	for _, o := range objects {
		// One hard object may take half of what is left, but not the others' shares.
		share := budget / max(ops, 1) * int64(len(o.ops))
		s := newSearch(h, o, shortest)
		switch s.decide(max(share, (budget-report.Steps)/2), true) {
		case Fail:
			failed = append(failed, s)
		case Inconclusive:
			report.Verdict = Inconclusive
			report.Undecided = append(report.Undecided, fmt.Sprintf(
				"%s: no verdict after %d steps on %d operations, %d of them with unknown outcomes",
				o, s.steps, len(s.definite)+len(s.unknown), len(s.unknown)))
		}
		report.Steps += s.steps
	}
	slices.SortStableFunc(failed, func(a, b *search) int { return cmp.Compare(a.culprit().Return, b.culprit().Return) })
	for _, s := range failed[:min(len(failed), maxViolations)] {
		violations = append(violations, s.explain())
	}
	slices.SortStableFunc(violations, func(a, b Violation) int {
		return cmp.Compare(h.Ops[a.Culprit].Return, h.Ops[b.Culprit].Return)
	})
	report.Violations = append([]Violation{}, violations[:min(len(violations), maxViolations)]...)
	if len(violations) > 0 {
		report.Verdict = Fail
	}
	return report
}
