package master

import (
	"time"

	"github.com/tabletop-sim/tabletop/sim/env"
)

// chore is work that one task does periodically and on request, and does again
// until it succeeds. Requests that come together are served together.
type chore struct {
	wanted bool
	wake   env.Cond
}

// request has the work done, starting afresh after this call.
func (c *chore) request() {
	c.wanted = true
	c.wake.Signal()
}

func (c *chore) start(e env.Env, name string, period time.Duration, work func() error) {
	e.Go(name, func() {
		for {
			if !c.wanted {
				c.wake.WaitFor(e, "the next time to "+name, env.Jitter(e.Rand(), period))
			}
			// Rounds that follow one another slow down, so that work which
			// keeps asking for itself cannot take over the cluster.
			for backoff := newBackoff(); ; {
				c.wanted = false
				err := work()
				if err != nil && e.Tracing() {
					e.Log("", name+": "+err.Error())
				}
				if backoff.Sleep(e); err == nil && !c.wanted {
					break
				}
			}
		}
	})
}

func newBackoff() env.Backoff { return env.Backoff{Min: 200 * time.Millisecond, Max: 4 * time.Second} }

// fanOut is how many calls one job has in flight.
const fanOut = 32
