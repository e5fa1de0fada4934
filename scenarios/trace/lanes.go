package trace

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tabletop-sim/tabletop/scenarios/result"
	"github.com/tabletop-sim/tabletop/sim"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// lanes holds the conditions that each node has been in. A span that has not
// ended lasts for ever.
type lanes map[string][]result.Span

func (l lanes) observe(r *sim.Record) {
	node := string(r.Process)
	switch r.Kind {
	case sim.Started:
		l.begin(node, result.Up, r.At)
	case sim.Ended:
		l.end(node, r.At, result.Up, result.Leader, result.Paused)
	case sim.Paused:
		l.begin(node, result.Paused, r.At)
	case sim.Resumed:
		l.end(node, r.At, result.Paused)
	case sim.Noted:
		if leads, changed := leadership(r.Fact); changed {
			l.end(node, r.At, result.Leader)
			if leads {
				l.begin(node, result.Leader, r.At)
			}
		}
	default:
	}
}

func (l lanes) begin(node string, c result.Condition, at time.Duration) {
	l[node] = append(l[node], result.Span{From: at, Until: env.Forever, Condition: c})
}

func (l lanes) end(node string, at time.Duration, conditions ...result.Condition) {
	for i, span := range l[node] {
		if span.Until == env.Forever && slices.Contains(conditions, span.Condition) {
			l[node][i].Until = at
		}
	}
}

// addFault shows a fault of which the kernel's trace has no sign.
func (l lanes) addFault(f result.Fault) {
	condition := result.Impaired
	switch {
	case f.Until <= f.At || slices.Contains([]string{"crash", "power-loss", "pause"}, f.Kind):
		return
	case f.Kind == "partition" || f.Kind == "flap":
		condition = result.CutOff
	}
	for _, node := range f.Nodes {
		l[node] = append(l[node], result.Span{From: f.At, Until: f.Until, Condition: condition})
	}
}

// eventful returns at most limit lanes, those in which most happened, with
// clients first and then each system above the one that it is built on.
func (l lanes) eventful(limit int) []result.Lane {
	var all []result.Lane
	for node, spans := range env.Sorted(l) {
		all = append(all, result.Lane{Node: node, Spans: spans})
	}
	order := func(a, b result.Lane) int { return compareNodes(a.Node, b.Node) }
	slices.SortFunc(all, order)
	all = top(all, limit, func(lane result.Lane) float64 { return float64(len(lane.Spans)) })
	slices.SortFunc(all, order)
	return all
}

// compareNodes orders addresses from clients down to Chubby, and then by number.
func compareNodes(a, b string) int {
	layer := func(addr string) int {
		return slices.IndexFunc([]string{"client", "operator", "mapreduce", "master", "tabletserver", "gfs", "chunkserver", "chubby", ""},
			func(node string) bool { return node == "" || isAt(addr, node) })
	}
	number := func(addr string) int {
		n, _ := strconv.Atoi(addr[strings.LastIndex(addr, "/")+1:]) // 0 if it has none
		return n
	}
	return cmp.Or(cmp.Compare(layer(a), layer(b)), cmp.Compare(number(a), number(b)), strings.Compare(a, b))
}
