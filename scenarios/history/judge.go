package history

import (
	"github.com/tabletop-sim/tabletop/model/check"
	"github.com/tabletop-sim/tabletop/model/spec"
	"github.com/tabletop-sim/tabletop/scenarios/result"
)

// Violations returns what a check of the history found or, if it found nothing,
// what it could not decide.
func Violations(history *spec.History, report check.Report) []result.Violation {
	violations := []result.Violation{}
	for _, v := range report.Violations {
		found := result.Violation{Check: v.Check, Message: v.Message, Table: v.Table, Row: result.Key(v.Row), At: history.Ops[v.Culprit].ReturnTime}
		for _, i := range v.Conflict {
			if cause := history.Ops[i].Cause; cause != 0 {
				found.Operations = append(found.Operations, cause)
			}
		}
		violations = append(violations, found)
	}
	if len(violations) == 0 {
		for _, message := range report.Undecided {
			violations = append(violations, result.Violation{Check: "linearizability", Message: message})
		}
	}
	return violations
}
