package history

import (
	"github.com/tabletop-sim/tabletop/model/check"
	"github.com/tabletop-sim/tabletop/model/spec"
	"github.com/tabletop-sim/tabletop/scenarios/result"
)

// Judge checks a history, and joins the outcome to the violations that others found.
// What a client saw comes first, since it came no later than whatever stopped the run.
// A budget of 0 is the checker's usual one.
func Judge(seen *spec.History, budget int64, others ...result.Violation) (result.Verdict, []result.Violation, check.Report) {
	report := check.History(seen, budget)
	verdict, found := result.Verdict(report.Verdict), violations(seen, report)
	if len(others) > 0 && verdict != result.Fail {
		verdict, found = result.Fail, nil
	}
	return verdict, append(found, others...), report
}

// Check judges a history that was read from a file.
func Check(seen *spec.History, file string, budget int64) *result.Check {
	rows := map[[2]string]bool{}
	for i := range seen.Ops {
		rows[[2]string{seen.Ops[i].Table, seen.Ops[i].Row}] = true
	}
	c := &result.Check{Stamp: result.NewStamp(), File: file, Operations: result.Outcomes(seen.Counts()), Rows: len(rows)}
	c.Verdict, c.Violations, _ = Judge(seen, budget)
	return c
}

// violations returns what a check of the history found or, if it found nothing,
// what it could not decide.
func violations(history *spec.History, report check.Report) []result.Violation {
	all := []result.Violation{}
	for _, v := range report.Violations {
		found := result.Violation{Check: v.Check, Message: v.Message, Table: v.Table, Row: result.Key(v.Row), At: history.Ops[v.Culprit].ReturnTime}
		for _, i := range v.Conflict {
			if cause := history.Ops[i].Cause; cause != 0 {
				found.Operations = append(found.Operations, cause)
			}
		}
		all = append(all, found)
	}
	if len(all) == 0 {
		for _, message := range report.Undecided {
			all = append(all, result.Violation{Check: "linearizability", Message: message})
		}
	}
	return all
}
