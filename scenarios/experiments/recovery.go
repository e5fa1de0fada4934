package experiments

import (
	"fmt"
	"slices"
	"time"

	"github.com/tabletop-sim/tabletop/nodes/bigtable"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/master"
	"github.com/tabletop-sim/tabletop/nodes/chubby/paxos"
	"github.com/tabletop-sim/tabletop/scenarios/benchmark"
	"github.com/tabletop-sim/tabletop/scenarios/fault"
	"github.com/tabletop-sim/tabletop/scenarios/result"
	"github.com/tabletop-sim/tabletop/sim"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// An upset is something that happens to a cluster under a steady load of reads.
type upset struct {
	name, title, mark string
	faults            []fault.Fault
	hot               bool // from the mark on, every read is of the first tablet

	// The first fact after the upset that shows the cluster answering it is marked too.
	answer   string
	isAnswer func(env.Fact) bool
}

const (
	upsetServers = 4
	upsetWindow  = 8

	// When the load changes, the master's measures of it lag, and it moves
	// tablets that it later moves back. That is left out of the plots.
	upsetWarmUp = time.Minute
	upsetAt     = 20 * time.Second // after the warm-up
	upsetLength = 100 * time.Second
)

func is[T env.Fact](f env.Fact) bool {
	_, ok := f.(T)
	return ok
}

// upsets begins with the control, in which nothing happens.
func upsets() []upset {
	crash := func(target fault.Target, d time.Duration) []fault.Fault {
		return []fault.Fault{{At: upsetWarmUp + upsetAt, Do: "crash", Target: target, For: d}}
	}
	var additions []fault.Fault
	for i := range upsetServers {
		additions = append(additions, fault.Fault{At: upsetWarmUp + upsetAt, Do: "add", Target: fault.Target(fmt.Sprint("tabletserver/", upsetServers+i))})
	}
	return []upset{
		{name: "control", title: "Nothing happens"},
		{
			name: "tablet-server", title: "A tablet server dies", mark: "crash", faults: crash("tabletserver/1", 0),
			answer: "its lock is free", isAnswer: is[master.ServerDead],
		},
		{
			name: "master", title: "The master dies for 30 s", mark: "crash", faults: crash(fault.Master, 30*time.Second),
			answer: "a new master", isAnswer: is[master.Active],
		},
		{
			name: "chubby", title: "Chubby's master dies", mark: "crash", faults: crash(fault.ChubbyLeader, 0),
			answer: "another is elected", isAnswer: is[paxos.Elected],
		},
		{
			name: "added-servers", title: "Four tablet servers become eight", mark: "added", faults: additions,
			answer: "tablets begin to move", isAnswer: is[master.Moving],
		},
		{
			name: "hot-range", title: "One tablet gets all the reads", mark: "load shifts", hot: true,
			answer: "tablets begin to move", isAnswer: is[master.Moving],
		},
	}
}

func recovery() Experiment {
	return Experiment{
		Name: "recovery", Description: "throughput and tail latency through fail-overs, added servers and a hot key range",
		Scale: 1.0 / 32, Hardware: "2006", plan: planRecovery,
	}
}

func planRecovery(o Options) (*plan, error) {
	cfg, err := o.config(small(upsetServers, 2*upsetServers))
	p := &plan{assemble: assembleRecovery}
	for _, u := range upsets() {
		p.jobs = append(p.jobs, benchJob(u.name, cfg, o, u.measure))
	}
	return p, err
}

func (u upset) measure(b *bench) *Outcome {
	b.fill(bigtable.LocalityGroup{})
	b.inject(u.faults...)
	k, rows := b.rig.Kernel, b.table.Rows
	anywhere, hot := benchmark.Hashed(rows), benchmark.Hashed(max(rows/b.table.Tablets, 1))
	origin, marks := k.Now()+upsetWarmUp, []result.Mark{{X: upsetAt.Seconds(), Label: u.mark}}
	k.OnFact(func(_ *sim.Process, f env.Fact) {
		if at := k.Now() - origin; at >= upsetAt && len(marks) == 1 && u.isAnswer != nil && u.isAnswer(f) {
			marks = append(marks, result.Mark{X: at.Seconds(), Label: u.answer})
		}
	})
	m := b.run(benchmark.Load{
		Do: benchmark.Read, Count: rows, Window: upsetWindow, For: upsetWarmUp + upsetLength, Interval: time.Second,
		Row: func(i int) int {
			if u.hot && k.Now() >= origin+upsetAt {
				return hot(i)
			}
			return anywhere(i)
		},
	})
	if b.err != nil {
		return nil
	}
	seconds := m.Intervals[upsetWarmUp/time.Second:]
	rate, slowest := result.Series{Name: "reads", Style: result.TimeSeries}, time.Duration(0)
	for i, second := range seconds {
		rate.X, rate.Y, slowest = append(rate.X, float64(i)+0.5), append(rate.Y, second.Rate()), max(slowest, second.Slowest)
	}
	series := slices.Concat([]result.Series{rate},
		latencies("99th percentile", seconds, func(l result.Latency) float64 { return l.P99 }),
		latencies("median", seconds, func(l result.Latency) float64 { return l.P50 }))
	return &Outcome{Series: series, Marks: marks, Numbers: map[string]float64{"slowest": slowest.Seconds()}}
}

// latencies returns a line for each run of seconds in which some read returned.
func latencies(name string, seconds []benchmark.Measurement, pick func(result.Latency) float64) (lines []result.Series) {
	for i, second := range seconds {
		if second.Values == 0 {
			continue
		}
		if i == 0 || seconds[i-1].Values == 0 {
			lines = append(lines, result.Series{Name: name, Style: result.TimeSeries})
		}
		line := &lines[len(lines)-1]
		line.X, line.Y = append(line.X, float64(i)+0.5), append(line.Y, pick(second.Latency))
	}
	return lines
}

func assembleRecovery(e *result.Experiment, outcomes []*Outcome) {
	e.Title = "Bigtable under a steady load, through failures and change"
	e.Description = "Eight clients each keep eight random reads open on four tablet servers. The paper gives no figures for these."
	const span = 15 // seconds
	mean := func(rates []float64) (sum float64) {
		for _, rate := range rates {
			sum += rate / float64(len(rates))
		}
		return sum
	}
	var control []result.Series
	for i, u := range upsets() {
		if outcomes[i] == nil {
			continue
		}
		series, at := outcomes[i].Series, int(upsetAt.Seconds())
		rates := series[0].Y
		e.Comparisons = append(e.Comparisons,
			result.Comparison{Name: u.name + "-before", Description: u.title, Unit: perSecond, Measured: mean(rates[at-span : at])},
			result.Comparison{Name: u.name + "-worst-second", Unit: perSecond, Measured: slices.Min(rates[at:])},
			result.Comparison{Name: u.name + "-after", Unit: perSecond, Measured: mean(rates[len(rates)-span:])},
			result.Comparison{Name: u.name + "-slowest-read", Unit: "s", Measured: outcomes[i].Numbers["slowest"]})
		if i == 0 {
			control = []result.Series{{Name: "if nothing happens", Style: result.Limit, X: series[0].X, Y: rates}}
			continue
		}
		x, marks := result.Axis{Label: "Seconds"}, outcomes[i].Marks
		e.Charts = append(e.Charts,
			result.Chart{Name: u.name + "-throughput", Title: u.title, X: x, Y: result.Axis{Label: "Reads a second"}, Series: slices.Concat(series[:1], control), Marks: marks},
			result.Chart{Name: u.name + "-latency", Title: u.title, X: x, Y: result.Axis{Label: "Latency of a read (ms)", Log: true}, Series: series[1:], Marks: marks})
	}
}
