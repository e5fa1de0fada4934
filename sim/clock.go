package sim

import (
	"math/bits"
	"time"

	"github.com/tabletop-sim/tabletop/sim/env"
)

// epoch is the time of day at which every run starts, in microseconds since
// 1970: the first day of OSDI 2006.
const epoch = 1_162_771_200_000_000

const million = 1_000_000

// A clock is one machine's oscillator. It read `reading` at the true time `since`.
type clock struct {
	since    time.Duration
	reading  env.Time
	ppm      int64
	wallSkew time.Duration // from a reading to the time of day since the epoch
}

func (c *clock) read(now time.Duration) env.Time {
	if c.ppm == 0 {
		return c.reading.Add(now - c.since)
	}
	return c.reading.Add(scale(now-c.since, million+c.ppm, million))
}

// trueDuration returns how long this clock takes to count d.
func (c *clock) trueDuration(d time.Duration) time.Duration {
	if c.ppm == 0 {
		return d
	}
	return scale(d, million, million+c.ppm) + 1
}

// scale returns d*num/den, or a century or so if that is more.
func scale(d time.Duration, num, den int64) time.Duration {
	const most = 1 << 62
	high, low := bits.Mul64(uint64(d), uint64(num))
	if high >= uint64(den) {
		return most
	}
	quotient, _ := bits.Div64(high, low, uint64(den))
	return time.Duration(min(quotient, most))
}

// SetDrift makes the machine's clocks gain ppm parts per million from now on, or
// lose them if ppm is negative. Nodes are entitled to env.MaxDriftPPM either way.
// At -1,000,000 or less the clocks all but stop.
func (m *Machine) SetDrift(ppm int) {
	m.noteClockError()
	c, now := &m.clock, m.kernel.now
	c.reading, c.since = c.read(now), now
	c.ppm = max(int64(ppm), 1-million)
	// Timers that are set keep their time on this clock, not their true time.
	for _, e := range m.kernel.queue.matching(func(e *event) bool { return e.due != 0 && e.process.machine == m }) {
		e.cancel()
		e.process.setAlarm(e, e.due.Sub(c.reading))
	}
}

// JumpClock moves the machine's time of day by d. Its monotonic clock stays.
func (m *Machine) JumpClock(d time.Duration) {
	m.noteClockError()
	m.clock.wallSkew += d
	m.noteClockError()
}

// ClockError returns the furthest that any machine's time of day has been from the
// true one, at any moment so far.
func (k *Kernel) ClockError() time.Duration {
	for _, m := range k.machines {
		m.noteClockError()
	}
	return k.clockError
}

// noteClockError is called whenever a clock changes, since between changes its
// error is linear.
func (m *Machine) noteClockError() {
	k := m.kernel
	k.clockError = max(k.clockError, (time.Duration(m.Now()) + m.clock.wallSkew - k.now).Abs())
}

// Now reads the machine's monotonic clock.
func (m *Machine) Now() env.Time { return m.clock.read(m.kernel.now) }

// Now implements env.Env. It may also be called from outside the process.
func (p *Process) Now() env.Time {
	if turn := &p.kernel.turn; turn.process == p {
		if turn.polls++; turn.polls == maxPolls {
			panic(spinning{})
		}
	}
	return p.machine.Now()
}

// WallClock implements env.Env.
func (p *Process) WallClock() int64 {
	return epoch + time.Duration(p.Now().Add(p.machine.clock.wallSkew)).Microseconds()
}
