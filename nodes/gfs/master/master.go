// Package master is the GFS master (§2.3, §2.6, §4, §5.1). It owns the namespace,
// the chunks of each file and their versions, all of which it keeps in a replicated
// operation log. Where the replicas are it learns from the chunkservers.
//
// It promises that namespace operations are linearizable and happen at most once,
// and that a replica whose version is at least the logged one holds every
// acknowledged write.
//
// The code has three layers. The state is durable and the same at every replica of
// the master. The census of chunkservers is what each replica has heard. A reign is
// the work of the active master, and ends with its mastership; the other replicas
// serve as read-only shadows.
package master

import (
	"github.com/tabletop-sim/tabletop/nodes/chubby/paxos"
	"github.com/tabletop-sim/tabletop/nodes/gfs"
	"github.com/tabletop-sim/tabletop/sim/env"
)

type master struct {
	e      env.Env
	cfg    Config
	log    *paxos.Log[result]
	state  *state
	census census
	reign  *reign // nil at a shadow
}

// Run starts one replica of the master from its checkpoint and operation log.
func Run(e env.Env, cfg Config) {
	m := &master{e: e, cfg: cfg, census: newCensus()}
	m.state = newState(m)
	m.startLog()

	gfs.Heartbeat.HandleAsync(e, m.heartbeat)
	m.serveQuery(gfs.Lookup, func(req *gfs.LookupRequest) bool { return req.Stale }, m.lookup)
	m.serveQuery(gfs.List, func(req *gfs.ListRequest) bool { return req.Stale }, m.list)
	m.serve(gfs.Create, (*reign).create)
	m.serve(gfs.Lease, (*reign).lease)
	m.serve(gfs.Close, (*reign).close)
	m.serve(gfs.Delete, (*reign).delete)
	m.serve(gfs.Rename, (*reign).rename)
	m.serve(gfs.Snapshot, (*reign).snapshot)
	m.serve(gfs.Seal, (*reign).seal)
	m.serve(gfs.Purge, (*reign).purge)
	e.Go("watch chunkservers", m.watch)
}

// active reports whether this replica is, at this instant, the only master.
func (m *master) active() bool { return m.reign != nil && m.log.HoldsLease() }

// serve handles a method that only the active master may, and that may block.
func (m *master) serve[Req, Reply env.Message](method env.Method[Req, Reply], f func(*reign, Req) (Reply, error)) {
	method.Handle(m.e, func(req Req) (none Reply, _ error) {
		r := m.reign
		if r == nil {
			return none, gfs.ErrNotMaster
		}
		m.e.Charge(env.Lookup, 1)
		reply, err := f(r, req)
		// The answer may rest on local state, which only the lease vouches for.
		if r.over() || !m.active() {
			return none, gfs.ErrNotMaster
		}
		return reply, err
	})
}

// serveQuery handles a method that only reads. A shadow may answer it if the
// client can bear a stale answer (§5.1.3).
func (m *master) serveQuery[Req, Reply env.Message](method env.Method[Req, Reply], stale func(Req) bool, f func(Req) (Reply, error)) {
	method.HandleAsync(m.e, func(req Req, responder env.Responder[Reply]) {
		if !m.active() {
			if !stale(req) {
				responder.Fail(gfs.ErrNotMaster)
				return
			}
			m.e.Probe(probeShadowRead)
		}
		m.e.Charge(env.Lookup, 1)
		if reply, err := f(req); err != nil {
			responder.Fail(err)
		} else {
			responder.Reply(reply)
		}
	})
}
