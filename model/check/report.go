package check

import "time"

// Verdict is the outcome of a check.
type Verdict string

// The verdicts.
const (
	Pass         Verdict = "pass"
	Fail         Verdict = "fail"
	Inconclusive Verdict = "inconclusive" // the budget ran out; never a pass
)

// Report is the outcome of checking a history.
type Report struct {
	Verdict Verdict `json:"verdict"`
	// Violations has one entry for each row, file or lock that failed, earliest
	// first, up to maxViolations.
	Violations []Violation `json:"violations"`
	// Undecided has a sentence for each one whose budget ran out.
	Undecided []string `json:"undecided,omitempty"`
	// Steps counts the steps of the specifications that were taken.
	Steps int64 `json:"steps"`
}

// maxViolations is how many violations a Report holds at most.
const maxViolations = 20

// Violation is a set of operations that no correct system could have answered so.
type Violation struct {
	Check   string `json:"check"` // "linearizability"
	Message string `json:"message"`
	// Table and Row name the row. A file or a lock has its path in Row.
	Table string `json:"table,omitempty"`
	Row   string `json:"row,omitempty"`
	// Culprit is the first operation that no order explains, and Conflict is the
	// few that the message names, Culprit among them, in order of call. Both are
	// indexes into the history's Ops.
	Culprit  int   `json:"culprit"`
	Conflict []int `json:"conflict"`
	// Timeline is the row's operations around the culprit, in order of call.
	Timeline []Entry `json:"-"`
}

// Entry is one operation in the timeline of a violation.
type Entry struct {
	Op                   int // an index into the history's Ops
	Client               int
	Call, Return         int64 // for an unknown outcome, Return is the end of the timeline
	CallTime, ReturnTime time.Duration
	Unknown              bool
	Text                 string // such as: get f:q → "a"
	// Place is the operation's position, from 1, in the longest legal order that
	// was found, and State is the row after it. Place is 0 if it has none.
	Place int
	State string
}
