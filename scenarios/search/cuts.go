package search

import (
	"slices"
	"strings"
	"time"

	"github.com/tabletop-sim/tabletop/scenarios/cluster"
	"github.com/tabletop-sim/tabletop/scenarios/fault"
	"github.com/tabletop-sim/tabletop/scenarios/scenario"
	"github.com/tabletop-sim/tabletop/scenarios/settings"
	"github.com/tabletop-sim/tabletop/scenarios/workload"
	"github.com/tabletop-sim/tabletop/sim"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// dropIdleFaults removes the faults that never fired.
func (k *shrinker) dropIdleFaults() {
	var fired []fault.Fault
	for i, f := range k.Scenario.Faults {
		if k.Outcome.Fired[i] || f.Do == fault.Add { // others may name the added server
			fired = append(fired, f)
		}
	}
	if len(fired) < len(k.Scenario.Faults) {
		k.try(func(s *scenario.Scenario) { s.Faults = fired })
	}
}

func (k *shrinker) dropFaults() {
	k.dropIdleFaults()
	k.minimise(k.Scenario.Faults, func(s *scenario.Scenario, _, kept []fault.Fault) { s.Faults = kept })
}

// shorten ends the scenario as soon as it can: just after the last fault, or the violation.
func (k *shrinker) shorten() {
	for {
		last := time.Duration(0)
		for _, f := range k.Outcome.Result.Faults {
			last = max(last, f.At)
		}
		now := k.Scenario.Duration
		ends := []time.Duration{k.Outcome.Result.Violations[0].At, (last + min(now, k.Outcome.Result.Violations[0].At)) / 2}
		if last > 0 {
			ends = append(ends, last)
		}
		slices.Sort(ends)
		var changes []change
		for _, end := range ends {
			if end = end.Truncate(time.Second) + time.Second; end < now-now/10 {
				changes = append(changes, func(s *scenario.Scenario) { endAt(s, end) })
			}
		}
		if k.try(changes...) < 0 {
			return
		}
	}
}

func endAt(s *scenario.Scenario, end time.Duration) {
	s.Duration = end
	s.Faults = slices.DeleteFunc(slices.Clone(s.Faults), func(f fault.Fault) bool { return f.At > end })
	s.Workload.Operations = slices.DeleteFunc(slices.Clone(s.Workload.Operations), func(o workload.Operation) bool { return o.At >= end })
}

// hasten cuts out the longest stretch in which no fault begins, or else half of it.
func (k *shrinker) hasten() {
	for k.Scenario.Workload.Kind != workload.List {
		var from, to, previous time.Duration
		starts := []time.Duration{}
		for _, f := range k.Outcome.Result.Faults {
			starts = append(starts, f.At)
		}
		if len(starts) == 0 {
			starts = append(starts, k.Scenario.Duration)
		}
		for _, at := range starts {
			if at-previous > to-from {
				from, to = previous, at
			}
			previous = at
		}
		const worthCutting = 15 * time.Second
		cut := func(length time.Duration) change {
			length = length.Truncate(time.Second)
			return func(s *scenario.Scenario) {
				s.Duration, s.Faults = s.Duration-length, slices.Clone(s.Faults)
				for i, f := range s.Faults {
					if f.At > from {
						s.Faults[i].At = max(f.At-length, from)
					}
				}
			}
		}
		if to-from < worthCutting || k.try(cut(to-from-5*time.Second), cut((to-from)/2)) < 0 {
			return
		}
	}
}

// dropExtras switches off whatever runs beside the workload.
func (k *shrinker) dropExtras() {
	k.restore(func(key string) bool {
		return slices.Contains([]string{"hooks", "paranoid", "chubby_workload.rate", "gfs_workload", "schema_changes", "cluster.peer"}, key)
	})
	if k.Scenario.FinalRestart && k.Outcome.Result.Violations[0].At > k.Scenario.Duration {
		k.try(func(s *scenario.Scenario) { s.FinalRestart = false })
	}
}

// restoreDefaults takes out of the file every setting that the failure does not need.
func (k *shrinker) restoreDefaults() {
	k.restore(func(key string) bool {
		kept := []string{"name", "description", "seed", "bug", "expect", "duration", "faults", "commands", "final_restart", "workload.operations"}
		if k.Scenario.Workload.Kind == workload.List {
			kept = append(kept, "workload.kind")
		} else {
			kept = append(kept, "workload.rate")
		}
		counts := strings.HasPrefix(key, "cluster.") && key != "cluster.restart_delay"
		return !slices.Contains(kept, key) && !counts
	})
	k.minimise(k.Scenario.Hooks, func(s *scenario.Scenario, _, kept []string) { s.Hooks = kept })
}

func (k *shrinker) restore(chosen func(key string) bool) {
	defaults := scenario.Default()
	keys := slices.DeleteFunc(settings.Changed(k.Scenario, defaults), func(key string) bool { return !chosen(key) })
	k.minimise(keys, func(s *scenario.Scenario, gone, _ []string) {
		for _, key := range gone {
			settings.Copy(s, defaults, key)
		}
	})
}

// dropNodes makes the cluster smaller.
func (k *shrinker) dropNodes() {
	for _, count := range []struct {
		field func(*cluster.Shape) *int
		tries []int
	}{
		{func(s *cluster.Shape) *int { return &s.Machines }, []int{0}},
		{func(s *cluster.Shape) *int { return &s.GFSMasters }, []int{1}},
		{func(s *cluster.Shape) *int { return &s.Masters }, []int{1}},
		{func(s *cluster.Shape) *int { return &s.LockReplicas }, []int{1, 3}},
		{func(s *cluster.Shape) *int { return &s.TabletServers }, []int{1, 2, 3}},
		{func(s *cluster.Shape) *int { return &s.Chunkservers }, []int{3, 4}},
		{func(s *cluster.Shape) *int { return &s.Clients }, []int{1, 2}},
	} {
		var changes []change
		for _, n := range count.tries {
			if n < *count.field(&k.Scenario.Cluster.Shape) {
				changes = append(changes, func(s *scenario.Scenario) { *count.field(&s.Cluster.Shape) = n })
			}
		}
		k.try(changes...)
	}
}

// halveSizes makes tablets flush and split twice as soon, so that half the run will do.
func (k *shrinker) halveSizes() {
	for k.Scenario.Duration > 10*time.Second && k.Scenario.Cluster.Bigtable.Server.MemtableSize > env.KiB {
		if k.try(func(s *scenario.Scenario) {
			server := &s.Cluster.Bigtable.Server
			server.MemtableSize /= 2
			server.SplitSize = max(server.SplitSize/2, min(server.SplitSize, 4*env.KiB))
			endAt(s, (s.Duration * 6 / 10).Truncate(time.Second))
		}) < 0 {
			return
		}
	}
}

// tidyFaults rounds the faults' times, and takes away the keys that make no difference.
func (k *shrinker) tidyFaults() {
	indexes := make([]int, len(k.Scenario.Faults))
	for i := range indexes {
		indexes[i] = i
	}
	for _, tidy := range []func(*fault.Fault){
		func(f *fault.Fault) { f.At, f.For, f.By = whole(f.At), whole(f.For), whole(f.By) },
		func(f *fault.Fault) { f.OneWay, f.After, f.Chance = false, 0, 0 },
		func(f *fault.Fault) { f.From, f.Methods = nil, nil },
	} {
		untidy := slices.DeleteFunc(slices.Clone(indexes), func(i int) bool {
			f := k.Scenario.Faults[i]
			tidy(&f)
			return len(settings.Changed(&f, &k.Scenario.Faults[i])) == 0
		})
		k.minimise(untidy, func(s *scenario.Scenario, chosen, _ []int) {
			s.Faults = slices.Clone(s.Faults)
			for _, i := range chosen {
				tidy(&s.Faults[i])
			}
		})
	}
}

// whole rounds d to seconds, unless it is less than one.
func whole(d time.Duration) time.Duration {
	if d.Abs() < time.Second {
		return d
	}
	return d.Round(time.Second)
}

// mostListed is how many operations a shrunk scenario may spell out. Beyond that,
// the few settings that draw them are easier to read.
const mostListed = 40

// listOperations spells out the workload and cuts it down. If too much of it is
// left, the workload stays as it was.
func (k *shrinker) listOperations() {
	drawn, s := k.Shrunk, k.Scenario
	list := s.Workload.Expand(sim.Stream(s.Seed, "workload"), s.Cluster.Shape.Clients, s.Duration)
	keep := func(s *scenario.Scenario, _, kept []workload.Operation) { s.Workload.Operations = kept }
	if k.try(func(s *scenario.Scenario) { s.Workload = list }) < 0 {
		return
	}
	if row := string(k.Outcome.Result.Violations[0].Row); row != "" {
		same := slices.DeleteFunc(slices.Clone(list.Operations), func(o workload.Operation) bool { return o.Row != row })
		k.try(func(s *scenario.Scenario) { keep(s, nil, same) })
	}
	if left := k.minimise(k.Scenario.Workload.Operations, keep); len(left) > mostListed && s.Workload.Kind != workload.List {
		k.Scenario, k.Outcome = drawn.Scenario, drawn.Outcome
		return
	}
	k.try(func(s *scenario.Scenario) {
		s.Workload.Operations = slices.Clone(s.Workload.Operations)
		for i := range s.Workload.Operations {
			s.Workload.Operations[i].At = s.Workload.Operations[i].At.Truncate(time.Millisecond)
		}
	})
	k.shorten()
	k.dropFaults()
	k.restoreDefaults()
}
