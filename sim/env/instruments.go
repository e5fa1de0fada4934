package env

// Instruments let a test watch and steer node code. A production runtime would
// do nothing for each, and answer false.
type Instruments interface {
	// Probe marks that the code reached p. A fault may be waiting for it, so
	// the process can die here, and a task can be paused here as if blocked.
	Probe(p *Probe)

	// Bug reports whether the known bug b is switched on.
	Bug(b *Bug) bool

	// Rarely reports whether to take the legal but unusual path h. It is false
	// unless the run has enabled h, and then true now and again.
	Rarely(h *Hook) bool

	// Note publishes a fact to the invariant checks and the trace.
	Note(f Fact)

	// Tracing reports whether Log does anything. Nothing but a call of Log may
	// depend on it.
	Tracing() bool

	// Log adds a line to the trace, about a row if row is not empty.
	Log(row, text string)

	// Cause returns the client operation that the current turn works for. It
	// follows messages, tasks and timers by itself.
	Cause() Cause

	// SetCause makes the current task or callback work for c.
	SetCause(c Cause)

	// Serves records that the work of the current cause is also done for c, as
	// one log write is for every mutation in its group. Background work takes c
	// as its cause.
	Serves(c Cause)
}

// Cause identifies a client operation in a trace. Zero is background work.
type Cause uint64

// Fact is a change of state that a node publishes, such as a tablet loaded or a
// value chosen. Nodes never read facts. String gives a short sentence for the
// trace, without the name of the node.
type Fact interface {
	String() string
}

// Point is a named place in node code.
type Point struct {
	Name        string // in lower case with hyphens: "split-committed"
	Description string // one line
	Index       int    // dense among the points of its kind
}

// Probe is a place that tests should be shown to reach.
type Probe struct{ Point }

// Bug is a mistake that a real system of this design once shipped.
type Bug struct{ Point }

// Hook is a legal path that would seldom be taken unaided.
type Hook struct{ Point }

// NewProbe declares a probe. Call it once, for a package-level variable.
func NewProbe(name, description string) *Probe {
	return probes.add(name, &Probe{Point{name, description, len(probes.entries)}})
}

// NewBug declares a known bug. Call it once, for a package-level variable.
func NewBug(name, description string) *Bug {
	return bugs.add(name, &Bug{Point{name, description, len(bugs.entries)}})
}

// NewHook declares a rare path. Call it once, for a package-level variable.
func NewHook(name, description string) *Hook {
	return hooks.add(name, &Hook{Point{name, description, len(hooks.entries)}})
}

// Probes returns every declared probe, in order of name.
func Probes() []*Probe { return probes.sorted() }

// Bugs returns every declared bug, in order of name.
func Bugs() []*Bug { return bugs.sorted() }

// Hooks returns every declared hook, in order of name.
func Hooks() []*Hook { return hooks.sorted() }

// Assert panics if an invariant does not hold, which fails the run.
func Assert(holds bool, invariant string) {
	if !holds {
		panic("assertion failed: " + invariant)
	}
}
