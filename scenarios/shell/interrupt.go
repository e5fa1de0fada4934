package shell

import (
	"errors"
	"time"

	"github.com/tabletop-sim/tabletop/scenarios/run"
)

// errInterrupted means that an advance was cut short. The time that had passed is kept.
var errInterrupted = errors.New("interrupted")

// stride is how much time passes between looks for an interruption.
const stride = 10 * time.Second

// A stoppable is a session whose Advance can be cut short.
type stoppable struct {
	*run.Session
	interrupted func() bool // or nil, as in a replay
	stopped     bool
}

// Advance lets d pass, or less if it is interrupted.
func (s *stoppable) Advance(d time.Duration) bool {
	for ; s.interrupted != nil && d > stride; d -= stride {
		if !s.Session.Advance(stride) {
			return false
		}
		if s.stopped = s.interrupted(); s.stopped {
			return true
		}
	}
	return s.Session.Advance(d)
}

// ExecuteUntil is Execute, but stops an advance once interrupted reports true.
func (sh *Shell) ExecuteUntil(line string, interrupted func() bool) error {
	sh.interrupted = interrupted
	defer func() { sh.interrupted = nil }()
	return sh.Execute(line)
}
