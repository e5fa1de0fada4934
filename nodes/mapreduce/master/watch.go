package master

import (
	"github.com/tabletop-sim/tabletop/nodes/mapreduce"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// missesToFail is how many pings in a row a worker may leave unanswered. Counting
// pings, not seconds, keeps a master that was itself paused from blaming its workers.
const missesToFail = 3

type worker struct {
	addr     env.Addr
	place    env.Place
	session  uint64 // zero until it has answered, and after it has failed
	attempts [mapreduce.Phases]*attempt
	maps     []*task // completed, with their output on its disk
	pace     [mapreduce.Phases]pace
}

// watch pings a worker until the job ends (§3.3, "Worker Failure").
func (m *master) watch(w *worker) {
	for serial, misses := 1, 0; !m.ended.Done(); serial++ {
		req := m.orders(w, serial)
		reply, err := mapreduce.Ping.Call(m.e, w.addr, req, m.cfg.Ping+m.cfg.Timeout)
		switch {
		case m.ended.Done():
			return
		case err != nil:
			if misses++; misses >= missesToFail {
				m.workerFailed(w)
			}
			m.e.Sleep(m.cfg.Ping)
			continue
		case reply.Session != w.session:
			// It may have restarted between two pings, and missed neither.
			m.workerFailed(w)
			w.session, w.place = reply.Session, m.e.Locate(w.addr)
		case !m.hear(w, reply):
			// The fault may be this worker's own, so let others take the task first.
			m.e.Sleep(2 * m.cfg.Ping)
		}
		misses = 0
		m.schedule(w)
	}
}

// orders returns the ping that tells a worker what to run, and forwards to its reduce
// task the regions that it has not heard of (§3.1, step 4).
func (m *master) orders(w *worker, serial int) *mapreduce.PingRequest {
	req := &mapreduce.PingRequest{Job: m.job, Spec: m.spec, Serial: serial, Session: w.session}
	for kind, a := range w.attempts {
		if a != nil {
			req.Tasks[kind] = a.assignment
		}
	}
	if a := w.attempts[mapreduce.ReducePhase]; a != nil {
		req.Regions, req.First, req.Mapped = m.regions[a.task.id.Index][a.heard:], a.heard, m.unmapped == 0
	}
	return req
}

// hear acts on the state of a worker's attempts, and reports whether all is well with it.
func (m *master) hear(w *worker, reply *mapreduce.PingReply) (well bool) {
	well = true
	for kind := range mapreduce.Phases {
		// An attempt that was stopped since the ping is gone, and its news is ignored.
		a, status := w.attempts[kind], &reply.Tasks[kind]
		if a == nil {
			continue
		}
		m.advance(a.task, status.Progress)
		switch status.State {
		case mapreduce.Running:
			a.heard = status.Heard
			continue
		case mapreduce.Succeeded:
			m.recordSuccess(a)
			m.complete(a, status)
			continue
		default:
		}
		m.e.Note(mapreduce.AttemptFailed{Task: a.task.id, Worker: w.addr, Error: status.Error})
		m.retry(a)
		switch status.State {
		case mapreduce.Crashed:
			m.crashed(a.task, status)
		case mapreduce.Hopeless:
			m.fail(a.task, status)
		default:
			well = false
			m.e.Probe(probeAttemptFaulted)
		}
	}
	return well
}

// workerFailed makes idle every task whose work is lost with a worker (§3.3).
func (m *master) workerFailed(w *worker) {
	if w.session == 0 {
		return
	}
	for _, a := range w.attempts {
		if a != nil {
			m.retry(a)
		}
	}
	// The output of its completed map tasks is on its own disk, where nobody can reach
	// it now. That of its completed reduce tasks is in GFS or Bigtable, and is safe.
	lost := w.maps
	if m.e.Bug(bugMapsNotRedone) {
		lost = nil
	}
	for _, t := range lost {
		m.phases[mapreduce.MapPhase].completed--
		m.makeIdle(t)
	}
	m.report.WorkerFailures++
	m.report.MapsLost += len(lost)
	m.e.Note(mapreduce.WorkerFailed{Worker: w.addr, Maps: len(w.maps)})
	w.session, w.maps = 0, nil
	if len(lost) > 0 {
		m.e.Probe(probeMapsLost)
	}
}
