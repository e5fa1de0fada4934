package run

import (
	"time"

	"github.com/tabletop-sim/tabletop/nodes/bigtable/client"
	"github.com/tabletop-sim/tabletop/scenarios/cluster"
	"github.com/tabletop-sim/tabletop/scenarios/history"
	"github.com/tabletop-sim/tabletop/scenarios/result"
	"github.com/tabletop-sim/tabletop/scenarios/scenario"
	"github.com/tabletop-sim/tabletop/scenarios/workload"
	"github.com/tabletop-sim/tabletop/sim"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// A load is all that a scenario's clients do.
type load struct {
	scenario   *scenario.Scenario
	kernel     *sim.Kernel
	cluster    *cluster.Cluster
	cell       *cluster.Cell
	recorder   *history.Recorder
	workload   *workload.Workload
	activities []activity

	ready   bool     // the table exists
	waiting env.Cond // for that, in the operator's process
	early   []func() // start the clients that came before it
}

// An activity is one thing that clients do. Only name, client and stop are required.
type activity struct {
	name   string
	client func(e env.Env, i int) // a task of client i, each time that it starts
	stop   func()

	// final runs in the operator's process after the healing. An error means that
	// something did not serve within bound.
	final func(e env.Env, bound time.Duration) error

	// violations describes wrong answers that are not in the history. They are
	// reported as failures of check.
	check      string
	violations func() []string
}

func (l *load) start(c *cluster.Cluster, s *scenario.Scenario) {
	l.scenario, l.kernel, l.cluster, l.cell = s, c.Kernel, c, c.Cells[0]
	l.recorder = history.NewRecorder(l.kernel.Now)
	l.addTable()
	l.addChubby()
	l.addFiles()
	l.addSchemaChanges()
	l.addReplicated()
	l.cell.Administer("set-up", func(e env.Env, _ *cluster.Libraries) {
		// Faults may hold this up for as long as they last. After that, audit times it.
		for l.workload.Setup(e) != nil {
			e.Sleep(time.Second)
		}
		l.ready = true
		l.waiting.Broadcast()
		for _, begin := range l.early {
			begin()
		}
		l.kernel.Stop()
	})
}

// client is the first task of client i.
func (l *load) client(e env.Env, i int) {
	begin := func() {
		for _, a := range l.activities {
			e.Go(a.name, func() { a.client(e, i) })
		}
	}
	if l.ready {
		begin()
	} else {
		l.early = append(l.early, begin)
	}
}

func (l *load) stop() {
	for _, a := range l.activities {
		a.stop()
	}
}

// audit makes each activity's final check, and tells done whether all passed within bound.
func (l *load) audit(bound time.Duration, done func(error)) {
	l.cell.Administer("final checks", func(e env.Env, _ *cluster.Libraries) {
		deadline := e.Now().Add(bound)
		if !l.ready {
			l.waiting.WaitFor(e, "the table to be created", bound)
		}
		var checks env.Group
		for _, a := range l.activities {
			if a.final != nil {
				checks.Go(e, "final check", func() error { return a.final(e, max(deadline.Sub(e.Now()), time.Second).Round(time.Second)) })
			}
		}
		done(checks.Wait(e, "the final checks"))
	})
}

func (l *load) violations() []result.Violation {
	var violations []result.Violation
	for _, a := range l.activities {
		if a.violations == nil {
			continue
		}
		for _, message := range a.violations() {
			violations = append(violations, result.Violation{Check: a.check, Message: message})
		}
	}
	return violations
}

func connect(cell *cluster.Cell) func(env.Env, string) *client.Client {
	return func(e env.Env, user string) *client.Client { return cell.Libraries(e).As(user) }
}
