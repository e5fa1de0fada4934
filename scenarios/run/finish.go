package run

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tabletop-sim/tabletop/model/check"
	"github.com/tabletop-sim/tabletop/scenarios/history"
	"github.com/tabletop-sim/tabletop/scenarios/result"
	"github.com/tabletop-sim/tabletop/sim"
)

// Finish runs to the end of the scenario, heals everything, and makes the final checks.
func (s *Session) Finish() *Outcome {
	s.Advance(max(s.scenario.Duration-s.Now(), 0))
	if len(s.violations) == 0 {
		s.load.stop()
		s.setHooks(0)
		s.Heal()
		// Liveness comes first, because a restart would clear a deadlock.
		s.checkService("liveness", "the healing")
		s.awaitApp()
		s.awaitJob()
		s.checkDurability()
		s.auditApp()
		s.auditJob()
		s.checkSettling()
	}
	return s.outcome()
}

// checkService requires every row to be read and written within the bound.
func (s *Session) checkService(name, since string) {
	if len(s.violations) > 0 {
		return
	}
	bound := s.scenario.RecoveryBound
	finished, err := false, error(nil)
	s.load.audit(bound, func(outcome error) {
		finished, err = true, outcome
		s.kernel.Stop()
	})
	// The audit gives up by itself at the bound, and can then say what failed.
	if s.advanceUntil(2*bound, func() bool { return finished }) && err == nil {
		return
	}
	if err == nil {
		err = errors.New("the final reads and writes have not returned")
	}
	s.failWaiting(name, fmt.Sprintf("after %s: %v", since, err))
}

// checkDurability cuts all power, so that only what is on disk is left to serve from.
func (s *Session) checkDurability() {
	if !s.scenario.FinalRestart || len(s.violations) > 0 {
		return
	}
	var restores []func()
	for _, cell := range s.Cluster.Cells {
		for _, m := range cell.Machines() {
			restores = append(restores, s.Cluster.CutPower(m))
		}
	}
	s.Advance(time.Second)
	for _, restore := range restores {
		restore()
	}
	s.checkService("durability", "a restart of the whole cluster")
}

// checkSettling waits for what the invariants expect of a cluster that is left alone.
func (s *Session) checkSettling() {
	end := s.Now() + s.scenario.RecoveryBound + s.scenario.Cluster.Housekeeping()
	for _, world := range s.worlds {
		for step := time.Second; len(s.violations) == 0; step += step / 4 {
			name, why := world.Pending()
			if name == "" {
				break
			}
			if s.Now() >= end {
				s.failWaiting(name, why)
			}
			s.Advance(min(step, end-s.Now()))
		}
	}
}

// failWaiting fails a check of progress, and says who waits for what.
func (s *Session) failWaiting(name, message string) {
	if len(s.violations) > 0 {
		return
	}
	waits := s.kernel.Waits()
	// A deadlock shows among the parked tasks, and a futile retry among the sleeping.
	rank := func(w sim.Wait) int {
		switch {
		case w.Sleeping:
			return 1
		case strings.HasPrefix(w.For, "a reply"):
			return 2
		}
		return 0
	}
	slices.SortStableFunc(waits, func(a, b sim.Wait) int { return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.Since, b.Since)) })
	const most = 80
	lines := []string{message}
	for _, w := range waits[:min(len(waits), most)] {
		lines = append(lines, w.String())
	}
	if len(waits) > most {
		lines = append(lines, fmt.Sprintf("and %d more tasks", len(waits)-most))
	}
	s.Fail(result.Violation{Check: name, Message: strings.Join(lines, "\n    "), At: s.Now()})
}

func (s *Session) outcome() *Outcome {
	seen := s.load.recorder.History()
	sc, faults := s.scenario, s.injector.Fired()
	r := &result.Run{
		Stamp: result.NewStamp(), Scenario: sc.Name, Description: sc.Description, Seed: sc.Seed, Bugs: strings.Fields(sc.Bug),
		Fingerprint: s.kernel.Fingerprint(), Events: s.kernel.Events(),
		SimulatedSeconds: float64(s.Now().Milliseconds()) / 1e3,
		Operations:       result.Outcomes(seen.Counts()),
		FaultsFired:      len(faults), Faults: faults, Probes: s.kernel.Probes(),
	}
	s.reportApp(r)
	s.reportJob(r)
	var report check.Report
	r.Verdict, r.Violations, report = history.Judge(seen, 0, append(s.load.violations(), s.violations...)...)
	return &Outcome{r, seen, report, s.injector.Used()}
}
