package tabletserver

import (
	"github.com/tabletop-sim/tabletop/nodes/bigtable/protocol"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// A level holds the resources for one level of the location hierarchy.
//
// Loading or flushing a user's tablet waits for METADATA, which may be on this
// same server. If the two shared slots or memory, a server full of waiting user
// tablets would starve the METADATA tablet that they wait for.
type level struct {
	handlers                    handlerPool
	loads, flushes, compactions env.Semaphore

	memory    int     // bytes in memtables, frozen ones too
	flushing  int     // tablets that are being flushed in the background
	throttled []write // that wait for memory
}

func (l *level) init(e env.Env, cfg Config) {
	l.handlers = handlerPool{e: e, idle: cfg.Handlers, limit: cfg.MaxQueue}
	l.handlers.body = l.handlers.work
	l.loads.Slots, l.flushes.Slots, l.compactions.Slots = cfg.LoadSlots, cfg.FlushSlots, cfg.CompactionSlots
}

func (s *server) levelOf(table protocol.TableID) *level {
	if s.e.Bug(bugLevelsShareSlots) {
		return &s.levels[0]
	}
	return &s.levels[table.Level()]
}

// A handlerPool runs the parts of requests that may block, a few at a time and in
// order of arrival. The rest wait as entries in a queue, not as tasks.
type handlerPool struct {
	e     env.Env
	idle  int
	queue fifo[job]
	limit int    // of the queue
	body  func() // work, bound once
}

type job struct {
	run   func()
	cause env.Cause
}

// submit queues run, unless the queue is full.
func (p *handlerPool) submit(run func()) bool {
	if p.queue.len() >= p.limit {
		return false
	}
	p.queue.push(job{run, p.e.Cause()})
	if p.idle > 0 {
		p.idle--
		p.e.Go("request handler", p.body)
	}
	return true
}

func (p *handlerPool) work() {
	for p.queue.len() > 0 {
		j := p.queue.waiting()[0]
		p.queue.drop(1)
		p.e.SetCause(j.cause)
		j.run()
		if p.queue.len() > 0 {
			p.e.Yield() // so that other handlers can use other cores
		}
	}
	p.idle++
}
