package check

import (
	"math/rand/v2"
	"slices"

	"github.com/tabletop-sim/tabletop/model/spec"
)

// Unknown writes to different columns of a row can fall in so many ways that a
// search of them all never ends. Repair instead takes one order, which respects
// real time but may be illegal, and moves single actions while that brings the
// reads closer to what they returned. It can find a legal order, never rule one out.

// How many actions before and after the culprit a repair works on.
const repairBack, repairAhead = 96, 12

// repairFarthest bounds how far back it goes for a slow write.
const repairFarthest = 2000

// repair extends the furthest prefix until the budget is spent, and reports whether it could.
func (s *search) repair() bool {
	before := s.furthest.frontier
	random := rand.New(rand.NewPCG(uint64(before), uint64(s.round)))
	for s.furthest.frontier < len(s.definite) && !s.spent() {
		d := s.newDraft()
		for d.flaws > 0 && !s.spent() {
			d.improve(random)
		}
		// Only the specification decides what is kept.
		p := d.entry
		for _, a := range d.order[:len(d.marks)] {
			state, ok := s.step(p.state, a)
			if !ok {
				break
			}
			p = s.follow(p, a, state)
		}
	}
	return s.furthest.frontier > before
}

// A draft is an order of the actions around the culprit. It counts as far as the
// last that has returned by the horizon; those after that have yet to take effect.
type draft struct {
	search  *search
	entry   *prefix
	horizon int64
	order   []*action
	marks   []mark    // one for each action that counts
	flaws   int       // in all the marks
	slow    []*action // as in reach
}

// A mark is the state that an action leaves, and how far its result is from right.
type mark struct {
	state spec.State
	flaws int
}

// reach returns how many actions of the furthest prefix a repair works on. It goes further
// back than usual for slow writes: those that were placed before its usual start, and were
// still open half-way from there. The search may have taken them far too soon.
func (s *search) reach() (back int, slow []*action) {
	back = repairBack
	var halfway int64
	for p, n := s.furthest, 1; p.before != nil && n <= repairFarthest; p, n = p.before, n+1 {
		switch a := p.last; {
		case n <= repairBack/2 && a.class == nil:
			halfway = a.Return
		case n > repairBack && a.class == nil && !a.ReadOnly() && a.Return > halfway:
			back, slow = n, append(slow, a)
		}
	}
	return back, slow
}

func (s *search) newDraft() *draft {
	p := s.furthest
	d := &draft{search: s, entry: p, horizon: s.definite[min(p.frontier+repairAhead, len(s.definite)-1)].Return}
	var back int
	for back, d.slow = s.reach(); d.entry.before != nil && len(d.order) < back; d.entry = d.entry.before {
		d.order = append(d.order, d.entry.last)
	}
	slices.Reverse(d.order)
	last, _ := slices.BinarySearchFunc(s.segments, p.frontier+repairAhead+1, func(seg segment, end int) int { return seg.end - end })
	var open []*action
	for _, seg := range s.segments[s.stuckSegment():min(last+1, len(s.segments))] {
		open = append(open, seg.actions...)
	}
	slices.SortFunc(open, func(a, b *action) int { return a.rank - b.rank })
	d.order = append(d.order, slices.DeleteFunc(slices.Compact(open), func(a *action) bool { return a.Call > d.horizon || p.has(a) })...)

	// The members of a class are used in order of call.
	used := map[*class]int{}
	s.difference(nil, p.used, func(c *class, _ int) { used[c]++ })
	taken := map[*class]int{}
	s.difference(nil, d.entry.used, func(c *class, _ int) { taken[c]++ })
	for i, a := range d.order {
		if a.class != nil {
			d.order[i] = a.class.members[taken[a.class]]
			taken[a.class]++
		}
	}
	for i := range s.unknown {
		if a := &s.unknown[i]; a.Call <= d.horizon && a.rank >= used[a.class] {
			d.order = append(d.order, a)
		}
	}
	s.steps += int64(len(s.unknown))
	d.marks, d.flaws = d.judge(0, len(d.order))
	return d
}

// judge marks the order, which has changed only from one position to another.
func (d *draft) judge(from, to int) (marks []mark, flaws int) {
	end := len(d.order)
	for end > 0 && (d.order[end-1].class != nil || d.order[end-1].Return > d.horizon) {
		end--
	}
	marks = append(make([]mark, 0, end), d.marks[:min(from, len(d.marks), end)]...)
	for i := len(marks); i < end; i++ {
		state := d.entry.state
		if i > 0 {
			state = marks[i-1].state
		}
		if i > to && end == len(d.marks) && state.Equal(d.marks[i-1].state) {
			marks = append(marks, d.marks[i:]...)
			break
		}
		d.search.steps++
		marks = append(marks, markOf(state, d.order[i].Op))
	}
	for _, m := range marks {
		flaws += m.flaws
	}
	return marks, flaws
}

// improve moves one action near a flaw, and puts it back unless that did no harm.
// Now and then it keeps a bad move, to get out of a dead end.
func (d *draft) improve(random *rand.Rand) {
	d.search.steps++
	flaw := slices.IndexFunc(d.marks, func(m mark) bool { return m.flaws > 0 })
	near := func() int { return min(max(flaw+4-random.IntN(8<<random.IntN(5)), 0), len(d.order)-1) }
	from, to := near(), near()
	switch spare := len(d.order) - len(d.marks); random.IntN(6) {
	case 0, 1:
		if spare > 0 {
			from = len(d.marks) + random.IntN(spare)
		}
	case 2:
		to = len(d.order) - 1
	case 3:
		if len(d.slow) > 0 {
			from = slices.Index(d.order, d.slow[random.IntN(len(d.slow))])
		}
	}
	if to = d.move(from, to); to == from {
		return
	}
	marks, flaws := d.judge(min(from, to), max(from, to))
	if flaws <= d.flaws || random.IntN(flaws-d.flaws+64) == 0 {
		d.marks, d.flaws = marks, flaws
	} else {
		d.move(to, from)
	}
}

// move takes an action towards a position, as far as real time allows, and returns where it is.
func (d *draft) move(at, to int) int {
	precedes := func(a, b *action) bool { return a.class == nil && a.Return < b.Call }
	for o := d.order; at < to && !precedes(o[at], o[at+1]); at++ {
		o[at], o[at+1] = o[at+1], o[at]
	}
	for o := d.order; at > to && !precedes(o[at-1], o[at]); at-- {
		o[at], o[at-1] = o[at-1], o[at]
	}
	return at
}
