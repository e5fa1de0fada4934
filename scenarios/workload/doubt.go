package workload

import (
	"slices"

	"github.com/tabletop-sim/tabletop/model/spec"
)

// The cost of checking a row is exponential in the writes that might have taken
// effect at any one moment. An outage would pile those up without limit, and a
// sixth teaches nothing that five did not, so clients hold further writes back.

// crowded reports whether a row has as many writes in doubt as it may.
func (w *Workload) crowded(row string) bool { return len(w.doubts[row]) >= w.cfg.MostInDoubt }

// begin records the call of an operation.
func (s *session) begin(op spec.Op) int {
	index := s.setting.Recorder.Begin(s.e, op)
	if !op.ReadOnly() {
		s.doubts[op.Row] = append(s.doubts[op.Row], index)
	}
	return index
}

// settle notes that the operation at index has returned. If its row answered, the
// writes that clients had given up on have most likely happened or never will.
func (w *Workload) settle(index int) {
	ops := w.setting.Recorder.History().Ops
	op := &ops[index]
	if op.Outcome == spec.Unknown || len(w.doubts[op.Row]) == 0 {
		return
	}
	w.doubts[op.Row] = slices.DeleteFunc(w.doubts[op.Row], func(i int) bool {
		givenUp := ops[i].ReturnTime != 0 || i < w.restarted[ops[i].Client]
		return i == index || op.Outcome == spec.OK && givenUp
	})
}

// forget notes that a client has started afresh, and so waits for nothing.
func (w *Workload) forget(client int) { w.restarted[client] = len(w.setting.Recorder.History().Ops) }
