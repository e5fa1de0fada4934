package benchmark

import (
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"

	"github.com/tabletop-sim/tabletop/scenarios/result"
	"github.com/tabletop-sim/tabletop/sim"
)

// Measurement is how a load went, or one interval of it.
type Measurement struct {
	Values  int64         // read or written
	Elapsed time.Duration // until the last client finished
	Latency result.Latency
	Slowest time.Duration // of the calls

	Utilisation []result.Utilisation // not for an interval
	Intervals   []Measurement
}

// Rate returns values a second.
func (m *Measurement) Rate() float64 { return float64(m.Values) / m.Elapsed.Seconds() }

// A meter is the stopwatch of a load. It stands outside the cluster, and reads the true time.
type meter struct {
	kernel *sim.Kernel
	load   *Load
	start  time.Duration

	whole, interval tally
	intervals       []Measurement
	percent         int // as last reported
}

type tally struct {
	values    int64
	latencies *hdrhistogram.Histogram // in microseconds
}

const longestLatency = time.Hour

func newTally() tally { return tally{latencies: hdrhistogram.New(1, longestLatency.Microseconds(), 2)} }

func (t *tally) add(latency time.Duration, values int) {
	t.values += int64(values)
	_ = t.latencies.RecordValue(min(latency, longestLatency).Microseconds()) // only a value out of range fails
}

func (t *tally) over(elapsed time.Duration) Measurement {
	milliseconds := func(percentile float64) float64 { return float64(t.latencies.ValueAtPercentile(percentile)) / 1000 }
	return Measurement{
		Values: t.values, Elapsed: elapsed, Slowest: time.Duration(t.latencies.Max()) * time.Microsecond,
		Latency: result.Latency{P50: milliseconds(50), P90: milliseconds(90), P99: milliseconds(99), P999: milliseconds(99.9)},
	}
}

func newMeter(k *sim.Kernel, load *Load) *meter {
	return &meter{kernel: k, load: load, start: k.Now(), whole: newTally(), interval: newTally()}
}

// now returns the time since the load began.
func (m *meter) now() time.Duration { return m.kernel.Now() - m.start }

// over reports whether a load that runs for a set time has done so.
func (m *meter) over() bool { return m.load.For > 0 && m.now() >= m.load.For }

// record counts a call that has just returned.
func (m *meter) record(began time.Duration, values int) {
	now := m.now()
	m.whole.add(now-began, values)
	if count := int64(m.load.Count); m.load.Progress != nil && 100*m.whole.values >= int64(m.percent+1)*count {
		m.percent = int(100 * m.whole.values / count)
		m.load.Progress(m.percent)
	}
	if step := m.load.Interval; step > 0 {
		for len(m.intervals) < int(now/step) {
			m.intervals = append(m.intervals, m.interval.over(step))
			m.interval = newTally()
		}
		m.interval.add(now-began, values)
	}
}

func (m *meter) finish() Measurement {
	whole := m.whole.over(m.now())
	whole.Intervals = m.intervals
	return whole
}
