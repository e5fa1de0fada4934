package master

import (
	"fmt"

	"github.com/tabletop-sim/tabletop/nodes/bigtable/protocol"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// mergeSmallTablets starts to merge neighbours that together are small.
func (m *master) mergeSmallTablets() {
	ready := func(t *tablet) bool {
		return t.idle() && t.reported != 0 && m.e.Now().Sub(t.changed) >= m.cfg.MergeAfter
	}
	for _, view := range env.Sorted(m.tables) {
		for i := 1; i < len(view.tablets) && !m.throttled(); i++ {
			left, right := view.tablets[i-1], view.tablets[i]
			if ready(left) && ready(right) && left.report.Size+right.report.Size < m.cfg.MergeSize {
				m.rearrange(func() error { return m.merge(left, right) }, left, right)
			}
		}
	}
}

// merge brings two neighbours, which the caller has made busy, to one server and
// has it join them.
func (m *master) merge(left, right *tablet) error {
	s := right.server
	if s == nil {
		return fmt.Errorf("%w: %v has no server", protocol.ErrBusy, right)
	}
	if left.server != s {
		if err := m.move(left, s); err != nil {
			return err
		}
	}
	req := &protocol.MergeRequest{Server: s.id, Left: left.Tablet, Right: right.Tablet}
	change, err := m.ask(s, protocol.Merge, req, left.report.Size+right.report.Size)
	if err != nil {
		return err
	}
	m.e.Note(Merged{left.Tablet, right.Tablet})
	m.replace(change)
	return nil
}
