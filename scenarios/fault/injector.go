package fault

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"time"

	"github.com/tabletop-sim/tabletop/nodes/bigtable"
	"github.com/tabletop-sim/tabletop/scenarios/cluster"
	"github.com/tabletop-sim/tabletop/scenarios/result"
	"github.com/tabletop-sim/tabletop/scenarios/settings"
	"github.com/tabletop-sim/tabletop/sim"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// A fault that finds no one to strike yet, or no safe moment, tries again this often.
const retryEvery = time.Second

// Injector fires faults in one cluster, and undoes them.
type Injector struct {
	cluster *cluster.Cluster
	kernel  *sim.Kernel
	roles   map[*cluster.Cell]*roles
	copies  map[*cluster.Cell]*copies
	dials   map[dial][]*strike

	probes  []*env.Probe
	traps   [][]*trap // by index of probe
	strikes []*strike // that have fired
	used    []bool    // by order of scheduling, whether a fault has fired
	era     int       // rises at each healing, which cancels what was scheduled before
}

// A plan is a scheduled Fault.
type plan struct {
	Fault
	injector *Injector
	index    int
	era      int
	random   *rand.Rand
}

// A trap is a plan that waits for a probe.
type trap struct {
	*plan
	target address
	seen   int
}

// A strike is one firing of a plan.
type strike struct {
	*plan
	self   env.Addr
	nodes  []*cluster.Node
	undo   []func()
	undone bool
	record result.Fault
}

// NewInjector returns an injector for a cluster that has not begun to run.
func NewInjector(c *cluster.Cluster) *Injector {
	in := &Injector{
		cluster: c, kernel: c.Kernel, dials: map[dial][]*strike{}, probes: env.Probes(),
		roles: map[*cluster.Cell]*roles{}, copies: map[*cluster.Cell]*copies{},
	}
	in.traps = make([][]*trap, len(in.probes))
	for _, cell := range c.Cells {
		in.roles[cell], in.copies[cell] = &roles{holders: map[Target]env.Addr{}, claims: map[bigtable.RowRange]claim{}}, newCopies(cell)
	}
	in.kernel.OnFact(func(p *sim.Process, f env.Fact) {
		if n := c.Node(p.Addr()); n != nil && n.Cell != nil {
			in.roles[n.Cell].observe(n, f)
			in.copies[n.Cell].observe(n, f)
		}
	})
	in.kernel.OnProbe(func(p *sim.Process, probe *env.Probe) {
		for _, t := range in.traps[probe.Index] {
			t.spring(p.Addr())
		}
	})
	return in
}

// Schedule arranges for a valid fault to fire. If its time has come and it waits
// for nothing else, it fires at once.
func (in *Injector) Schedule(f Fault) {
	// The stream's name leaves out the fault's place and time, so that a change to
	// those, or to another fault, does not change its draws.
	p := &plan{f, in, len(in.used), in.era, in.kernel.Stream("fault/" + string(f.Do) + "/" + string(f.Target))}
	in.used = append(in.used, false)
	p.after(f.At-in.kernel.Now(), func() {
		switch {
		case f.When != "":
			probe := in.probes[slices.IndexFunc(in.probes, func(p *env.Probe) bool { return p.Name == f.When })].Index
			in.traps[probe] = append(in.traps[probe], &trap{plan: p, target: f.Target.parse()})
		case f.Every != 0:
			p.recur(0)
		default:
			p.fire("")
		}
	})
}

// Heal undoes every fault, and cancels those that have not fired.
func (in *Injector) Heal() {
	in.era++
	clear(in.traps)
	for _, s := range in.strikes {
		s.end()
	}
}

// Fired returns the faults that have fired, in order.
func (in *Injector) Fired() []result.Fault {
	fired := make([]result.Fault, len(in.strikes))
	for i, s := range in.strikes {
		if fired[i] = s.record; !s.undone && len(s.undo) > 0 {
			fired[i].Until = in.kernel.Now()
		}
	}
	return fired
}

// Used reports, for each fault in order of scheduling, whether it has fired.
func (in *Injector) Used() []bool { return in.used }

// after calls f when d has passed, unless there has been a healing.
func (p *plan) after(d time.Duration, f func()) {
	if d <= 0 {
		f()
		return
	}
	p.injector.kernel.After(d, func() {
		if p.era == p.injector.era {
			f()
		}
	})
}

func (p *plan) recur(fired int) {
	if p.Times == 0 || fired < p.Times {
		p.after(1+env.Exponential(p.random, p.Every), func() {
			p.fire("")
			p.recur(fired + 1)
		})
	}
}

func (t *trap) spring(self env.Addr) {
	if t.seen >= t.Skip+max(t.Times, 1) || t.target.isSelf() && !t.canStrike(self) {
		return
	}
	if t.seen++; t.seen > t.Skip {
		t.after(t.After, func() { t.fire(self) })
	}
}

func (t *trap) canStrike(addr env.Addr) bool {
	n := t.injector.cluster.Node(addr)
	if n == nil || n.Cell == nil || t.target.job != "" && t.target.job != n.Job {
		return false
	}
	return n.Job == cluster.TabletServer || kindOf(t.Do).aim == atNodes
}

func (p *plan) fire(self env.Addr) {
	s := &strike{plan: p, self: self}
	if p.Target != "" && p.Do != Add {
		s.nodes = s.resolve(p.Target)
		if len(s.nodes) == 0 || p.IfSafe && !s.safe() {
			if p.Every == 0 {
				p.after(retryEvery, func() { p.fire(self) })
			}
			return
		}
	}
	in := p.injector
	s.record = result.Fault{Kind: string(p.Do), Target: string(p.Target), Detail: p.detail(), At: in.kernel.Now(), Until: in.kernel.Now()}
	for _, n := range s.nodes {
		s.record.Nodes = append(s.record.Nodes, string(n.Addr))
	}
	in.strikes, in.used[p.index] = append(in.strikes, s), true
	kindOf(p.Do).apply(s)
	if p.For > 0 {
		p.after(p.For, s.end)
	}
}

func (s *strike) onUndo(f func()) { s.undo = append(s.undo, f) }

func (s *strike) end() {
	if s.undone || len(s.undo) == 0 {
		return
	}
	s.undone, s.record.Until = true, s.injector.kernel.Now()
	for _, undo := range s.undo {
		undo()
	}
}

// detail returns the keys of a fault that a result.Fault has no field for.
func (f Fault) detail() string {
	f.At, f.Skip, f.Every, f.Times, f.Do, f.Target, f.IfSafe, f.For = 0, 0, 0, 0, "", "", false, 0
	if reflect.ValueOf(f).IsZero() {
		return ""
	}
	text := settings.Inline(&f)
	return text[1 : len(text)-1]
}
