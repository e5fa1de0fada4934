package env

import (
	"math/bits"
	"math/rand/v2"
	"time"
)

// Between draws a duration uniformly from [low, high].
func Between(r *rand.Rand, low, high time.Duration) time.Duration {
	return low + r.N(high-low+1)
}

// Jitter draws a duration within a quarter of d either way, which keeps
// periodic work on different nodes from falling into step.
func Jitter(r *rand.Rand, d time.Duration) time.Duration {
	return Between(r, d-d/4, d+d/4)
}

// Exponential draws from the exponential distribution. It uses von Neumann's
// method, which only compares integers, because math.Log gives different bits on
// different architectures.
func Exponential(r *rand.Rand, mean time.Duration) time.Duration {
	for whole := time.Duration(0); ; whole += mean {
		// A descending run that starts at x has odd length with probability e^-x.
		first := r.Uint64()
		odd := true
		for last, next := first, r.Uint64(); next < last; last, next = next, r.Uint64() {
			odd = !odd
		}
		if odd {
			fraction, _ := bits.Mul64(first, uint64(mean))
			return whole + time.Duration(fraction)
		}
	}
}

// Backoff spaces out retries. Each wait is about twice the last, from Min up to Max.
type Backoff struct {
	Min, Max time.Duration
	last     time.Duration
}

// Next returns how long to wait before the next attempt.
func (b *Backoff) Next(e Env) time.Duration {
	b.last = min(max(2*b.last, b.Min), b.Max)
	return Jitter(e.Rand(), b.last)
}

// Sleep blocks until the next attempt is due.
func (b *Backoff) Sleep(e Env) { e.Sleep(b.Next(e)) }
