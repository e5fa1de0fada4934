// Package lab2 tests the commit log and a tablet's compactions, with a small
// stand-in for the tablet server. README.md is the hand-out.
package lab2

import (
	"time"

	"github.com/tabletop-sim/tabletop/scenarios/labs/exam"
	"github.com/tabletop-sim/tabletop/scenarios/trial"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// Tests returns the tests of the lab.
func Tests() []exam.Test {
	calm := func(name string, points, seeds, operations int, check func(*trial.World, env.Env), description string) exam.Test {
		play := func(w *trial.World) { w.Do(address, "the test to finish", time.Hour, func(e env.Env) { check(w, e) }) }
		return exam.Test{Points: points, Seeds: seeds, Name: name, Description: description, Operations: operations, Play: play}
	}
	storms := []trial.Storm{{Count: 8, Until: 8 * time.Second, Targets: []string{address}, Like: []trial.Fault{
		{Do: trial.PowerLoss, For: 100 * time.Millisecond}, {Do: trial.PowerLoss, For: 100 * time.Millisecond},
		{Do: trial.Crash, For: 100 * time.Millisecond}, {Do: trial.DiskErrors, Chance: 0.2, For: 300 * time.Millisecond},
		{Do: trial.ClockJump, By: -time.Hour}, {Do: trial.ClockJump, By: time.Minute, For: time.Second},
	}}}
	stormy := func(name string, points int, d duties, description string) exam.Test {
		return exam.Test{Points: points, Seeds: 10, Name: name, Description: description, Operations: 300, Storms: storms, Play: d.play}
	}
	return []exam.Test{
		calm("a-frames", 10, 10, 20, checkFrames, "Frame keeps to the format, and Read returns the records of each frame that begins before starts"),
		calm("a-damage", 15, 20, 20, checkDamage, "Read returns the records of every whole frame of its own file, whatever lies between"),
		calm("b-in-order", 10, 20, 30, checkInOrder, "InOrder returns the records above the redo point once each, or ErrGap if one is missing"),
		calm("b-sort", 10, 10, 40, checkSort, "Sort gives each tablet one extent, which ReadSorted reads only if it is undamaged"),
		stormy("c-recovery", 10, duties{}, "a read returns the last write, across power losses and jumps of the clock"),
		stormy("d-minor", 15, duties{flush: true}, "minor compactions change no answer, even if the power fails during one"),
		calm("e-major", 10, 3, 40, checkMajor, "a major compaction leaves one SSTable for each group, with no deletions and no deleted data"),
		calm("e-merging", 10, 1, 128, checkMerging, "merging changes no answer, keeps a group to MaxSSTables, and rewrites at most 8 bytes for each that is flushed"),
		stormy("e-everything", 10, duties{flush: true, merge: true}, "compactions of all kinds change no answer, even if they overlap and the power fails"),
	}
}
