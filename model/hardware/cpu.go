package hardware

import (
	"math/rand/v2"
	"time"

	"github.com/tabletop-sim/tabletop/sim/env"
)

// Effort is an amount of computation, in 1024ths of a nanosecond of an idle core.
type Effort int64

// Prices turns what node code did into Effort.
type Prices struct {
	work                 [env.WorkKinds]Effort
	message, messageByte Effort
}

// Prices returns the cost of a unit of each kind of work.
func (c *CPUProfile) Prices() Prices {
	const each = 1024 // a time for a KiB is already the Effort of a byte
	return Prices{
		message: Effort(c.Message) * each, messageByte: Effort(c.MessageBytes),
		work: [...]Effort{
			env.Copy: Effort(c.Copy), env.Checksum: Effort(c.Checksum), env.Parse: Effort(c.Parse),
			env.Compress: Effort(c.Compress), env.Decompress: Effort(c.Decompress), env.Match: Effort(c.Match),
			env.Lookup: Effort(c.Lookup) * each, env.Insert: Effort(c.Insert) * each, env.Visit: Effort(c.Visit) * each,
			env.Compare: Effort(c.Compare) * each, env.ScriptStep: Effort(c.ScriptStep) * each,
		},
	}
}

// Work returns the cost of n units of w.
func (p *Prices) Work(w env.Work, n int) Effort { return p.work[w] * Effort(n) }

// Message returns the cost of sending, or of receiving, a message.
func (p *Prices) Message(size int) Effort { return p.message + p.messageByte*Effort(size) }

// CPU is the cores of one machine, fed from one queue. Other people's jobs take
// their share of every core, which stretches our work.
type CPU struct {
	cores   []queue
	stretch ratio
	lag     time.Duration
	left    float64 // the fraction that other jobs leave
}

// NewCPU returns a machine's cores, and draws what other jobs take of them.
func NewCPU(p *Profile, r *rand.Rand) CPU {
	busy, share := r.Float64() < p.Background.BusyMachines, r.Float64()*p.Background.CPUShare
	if !busy {
		share = 0
	}
	c := CPU{cores: make([]queue, p.CPU.Cores), left: p.left(share)}
	c.lag = time.Duration((1 - c.left) * float64(p.Background.TimeSlice/2))
	c.SetSlowdown(1)
	return c
}

// SetSlowdown makes later work take factor times as long. 1 is normal.
func (c *CPU) SetSlowdown(factor float64) { c.stretch = newRatio(factor / c.left / 1024) }

// stint is the longest that a computation which yields keeps a core.
const stint = time.Second

// Stint returns the work that a core does in one stint, at its present speed.
func (c *CPU) Stint() Effort { return max(Effort(stint<<ratioBits)/Effort(max(c.stretch, 1)), 1) }

// Lag returns how long a message waits, on average, for another job to give up the
// core that is to receive it: half a time slice, as often as such a job is running.
func (c *CPU) Lag() time.Duration { return c.lag }

// NextCore returns the core that will be free first.
func (c *CPU) NextCore() int {
	best, freeAt := 0, env.Forever
	for i := range c.cores {
		if at := c.cores[i].freeAt; at < freeAt {
			best, freeAt = i, at
		}
	}
	return best
}

// Run queues work on a core.
func (c *CPU) Run(core int, now time.Duration, work Effort) Service {
	return c.cores[core].serve(now, c.stretch.of(int64(work)))
}

// Busy returns how long the average core has spent on our work, up to now.
func (c *CPU) Busy(now time.Duration) time.Duration {
	var sum time.Duration
	for i := range c.cores {
		sum += c.cores[i].busy(now)
	}
	return sum / time.Duration(len(c.cores))
}
