package script

import (
	"fmt"
	"math"

	"go.starlark.net/starlark"
)

// meter holds a script to its limits for one row. It counts in terms of the script's
// own values, never the host's clock or heap, so a script fails at the same step on
// every machine.
type meter struct {
	cfg      Config
	thread   *starlark.Thread
	steps    int
	built    int   // bytes; none are given back before the row ends
	exceeded error // the first limit that was passed
}

const (
	// elementSize is what an element of a list, tuple, dict or set counts for.
	// Reading so many bytes costs one step.
	elementSize = 64
	maxDepth    = 100 // of values within values
	maxIntBits  = 1024
)

func (m *meter) start(cfg Config) *starlark.Thread {
	*m = meter{cfg: cfg, thread: &starlark.Thread{Print: func(*starlark.Thread, string) {}}}
	return m.thread
}

// exceed stops the script at its next call, which every turn of a loop makes.
func (m *meter) exceed(format string, args ...any) {
	if m.exceeded == nil {
		m.exceeded = fmt.Errorf(format, args...)
		m.thread.Cancel(m.exceeded.Error())
	}
}

// take charges for some steps.
func (m *meter) take(steps int) {
	if m.steps = min(m.steps+steps, m.cfg.MaxSteps+1); m.steps > m.cfg.MaxSteps {
		m.exceed("it took more than %d steps", m.cfg.MaxSteps)
	}
}

// work charges for passing over some bytes.
func (m *meter) work(size int) { m.take(size / elementSize) }

// reserve reports whether the script may go on and build so many bytes.
func (m *meter) reserve(size int) error {
	if size > int(m.cfg.MaxMemory)-m.built {
		m.exceed("it needed more than %v of memory", m.cfg.MaxMemory)
	}
	return m.exceeded
}

// build charges for so many bytes of new values.
func (m *meter) build(size int) error {
	if m.reserve(size) == nil {
		m.built += size
		m.work(size)
	}
	return m.exceeded
}

// read charges for passing over all of a value, and returns its size. A value that
// holds another twice counts it twice, as printing or hashing it would. It gives up
// as soon as a limit is passed.
func (m *meter) read(v starlark.Value) int { return m.readWithin(v, 0) }

func (m *meter) readWithin(v starlark.Value, depth int) int {
	size := elementSize
	switch v := v.(type) {
	case starlark.String, starlark.Bytes:
		size += starlark.Len(v)
	case starlark.Int:
		if _, small := v.Int64(); !small && v.BigInt().BitLen() > maxIntBits {
			m.exceed("an integer has more than %d bits", maxIntBits)
		}
	case starlark.Iterable:
		m.work(size)
		return size + m.readElements(v, depth+1)
	}
	m.work(size)
	return size
}

func (m *meter) readElements(v starlark.Iterable, depth int) (size int) {
	if depth > maxDepth {
		m.exceed("a value is nested more than %d deep, or contains itself", maxDepth)
		return 0
	}
	dict, _ := v.(*starlark.Dict)
	for element := range starlark.Elements(v) {
		if size += m.readWithin(element, depth); m.exceeded != nil {
			break
		}
		if dict != nil {
			value, _, _ := dict.Get(element) // it is one of the keys
			size += m.readWithin(value, depth)
		}
	}
	return size
}

// ownSize returns the bytes of a value, without those of the values that it holds.
func ownSize(v starlark.Value) int {
	switch v.(type) {
	case starlark.String, starlark.Bytes:
		return starlark.Len(v)
	case *starlark.List, starlark.Tuple, *starlark.Dict, *starlark.Set:
		return (starlark.Len(v) + 1) * elementSize
	default:
		return 0
	}
}

// times multiplies sizes, and stops at one that is past any limit.
func times(a, b int) int {
	const huge = math.MaxInt / 8
	if b > 0 && a > huge/b {
		return huge
	}
	return a * max(b, 0)
}
