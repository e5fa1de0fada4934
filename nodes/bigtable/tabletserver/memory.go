package tabletserver

import (
	"github.com/tabletop-sim/tabletop/nodes/bigtable/protocol"
)

func (t *owned) memtableBytes() int { return t.data.MemtableSize() + t.data.FrozenSize() }

// countMemory takes note of the size of t's memtables, and starts a flush if they
// or the level's have grown too large.
func (s *server) countMemory(t *owned) {
	size := t.memtableBytes()
	t.level.memory += size - t.memory
	t.memory = size
	if size >= int(s.cfg.MemtableSize) || size > 0 && seldom(s.e, hookFlushEarly) {
		s.startFlush(t)
	}
	s.manageMemory(t.level)
}

// throttle holds w back until flushes have made room for it. Otherwise writes that
// come faster than GFS takes them would fill the server's memory.
func (s *server) throttle(l *level, w write) {
	if len(l.throttled) >= s.cfg.MaxQueue {
		s.turnAway(&w, protocol.ErrBusy)
		return
	}
	s.e.Probe(probeWriteThrottled)
	l.throttled = append(l.throttled, w)
	s.manageMemory(l)
}

// manageMemory admits throttled writes if there is room. If there is little, it
// sees that some flush is making more.
func (s *server) manageMemory(l *level) {
	budget := int(s.cfg.MemtableBudget)
	if waiting := l.throttled; len(waiting) > 0 && l.memory < budget {
		l.throttled = nil
		s.e.Go("throttled writes", func() {
			for _, w := range waiting {
				s.e.SetCause(w.cause)
				s.admit(w)
			}
		})
	}
	if l.flushing > 0 || l.memory < budget-budget/4 {
		return
	}
	var largest *owned
	for _, t := range s.tablets {
		if t.level == l && t.state == serving && t.memory > 0 && (largest == nil || t.memory > largest.memory) {
			largest = t
		}
	}
	if largest != nil {
		s.startFlush(largest)
	}
}
