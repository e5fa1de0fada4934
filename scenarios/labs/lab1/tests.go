// Package lab1 tests SSTables, their Bloom filters and the merged read. README.md is
// the hand-out.
package lab1

import (
	"math/rand/v2"
	"time"

	"github.com/tabletop-sim/tabletop/scenarios/labs/exam"
	"github.com/tabletop-sim/tabletop/scenarios/trial"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// Tests returns the tests of the lab.
func Tests() []exam.Test {
	test := func(name string, points, rows int, description string, play func(*bench)) exam.Test {
		return exam.Test{Points: points, Seeds: 8, Name: name, Description: description, Operations: rows, Play: func(w *trial.World) {
			w.Do("tabletserver/0", "the test to finish", time.Minute, func(e env.Env) { play(&bench{w, e, w.Stream("rows")}) })
		}}
	}
	return []exam.Test{
		test("a-get", 10, 60, "Get finds each row with one read of one block, and no row that was not added", playGets),
		test("a-scan", 10, 60, "a scan returns exactly the rows in its range, in order", playScans),
		test("a-shared-prefixes", 5, 0, "a prefix that neighbouring rows share is seldom stored", playPrefixes),
		test("b-rows", 10, 0, "a filter of rows spares nine in ten reads of absent rows, and hides no row", playRowFilter),
		test("b-columns", 15, 0, "a filter of columns spares nine in ten reads of absent columns, and hides no cell or deletion", playColumnFilter),
		test("c-overlay", 20, 100, "layers have the same effect however they are grouped", playOverlays),
		test("d-get", 10, 25, "a tablet's Get gives the effect of all its SSTables in order of age", playTabletGets),
		test("d-scan", 10, 25, "a tablet's Scan gives each row once, with the effect of all its SSTables", playTabletScans),
		test("d-read-errors", 10, 25, "a read that meets a failing disk or a flipped bit gives an error, never a wrong answer", playReadErrors),
	}
}

// bench is one run of a test, inside its only process.
type bench struct {
	*trial.World
	e      env.Env
	random *rand.Rand
}

func (b *bench) oneIn(n int) bool { return b.random.IntN(n) == 0 }

// same fails the run unless an answer is as wanted.
func (b *bench) same(what, want, got string, err error) {
	if err != nil {
		got = "the error: " + err.Error()
	}
	if got != want {
		b.Failf("answer", "%s\n    expected: %s\n    got:      %s", what, want, got)
	}
}
