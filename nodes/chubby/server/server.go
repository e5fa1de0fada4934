// Package server is a Chubby replica (sections 2.2 to 2.9 of the paper).
//
// It has two layers. The database is the state machine that Paxos replicates:
// sessions (database.go), nodes (namespace.go), handles (handle.go), locks
// (lock.go) and access lists (access.go). It has no clock. The master is what one
// replica keeps in memory for one epoch: session leases (lease.go), who caches
// what (cache.go), and the requests in progress (master.go). A new master
// rebuilds that from the database, assuming the worst of what it cannot know.
//
// Reads and changes are linearizable, and each change takes effect at most once.
// A session is never ended while its client may believe in its lease.
package server

import (
	"fmt"
	"time"

	"github.com/tabletop-sim/tabletop/nodes/chubby"
	"github.com/tabletop-sim/tabletop/nodes/chubby/paxos"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// Config is the settings of one replica.
type Config struct {
	// Paxos holds the wiring too: Replicas and Format.
	Paxos paxos.Config `yaml:",inline"`

	SessionLease time.Duration `yaml:"session_lease" doc:"how far a KeepAlive extends a session"`
}

// DefaultConfig returns the paper's settings.
func DefaultConfig() Config {
	return Config{Paxos: paxos.DefaultConfig(), SessionLease: 12 * time.Second}
}

// Validate refuses impossible settings.
func (c Config) Validate() error {
	if c.SessionLease < time.Second || c.SessionLease > time.Hour {
		return fmt.Errorf("session_lease is %v, and must be from 1s to 1h", c.SessionLease)
	}
	return c.Paxos.Validate()
}

// replica joins the database and the master to the log.
type replica struct {
	e      env.Env
	cfg    Config
	log    *paxos.Log[outcome] // nil during recovery
	db     *database
	master *master // nil unless this replica leads
}

// Run starts a replica.
func Run(e env.Env, cfg Config) {
	r := &replica{e: e, cfg: cfg, db: newDatabase()}
	r.log = paxos.Start[outcome](e, cfg.Paxos, r)

	chubby.Locate.HandleAsync(e, func(_ env.Empty, reply env.Responder[*chubby.LocateReply]) {
		if r.log.HoldsLease() {
			reply.Reply(&chubby.LocateReply{Epoch: r.master.epoch})
		} else {
			reply.Fail(chubby.ErrNotMaster)
		}
	})
	r.serve(chubby.Begin, func(q *chubby.BeginRequest) chubby.Epoch { return q.Epoch }, (*master).begin)
	r.serve(chubby.KeepAlive, func(q *chubby.KeepAliveRequest) chubby.Epoch { return q.Epoch }, (*master).keepAlive)
	r.serve(chubby.Query, func(q *chubby.QueryRequest) chubby.Epoch { return q.Epoch }, (*master).query)
	r.serve(chubby.Change, func(q *chubby.ChangeRequest) chubby.Epoch { return q.Epoch }, (*master).change)
}

// serve passes a method's requests to the master, if this replica holds the
// master lease in the epoch that they name.
func (r *replica) serve[Req, Reply env.Message](method env.Method[Req, Reply], epoch func(Req) chubby.Epoch, handle func(*master, Req, env.Responder[Reply])) {
	method.HandleAsync(r.e, func(req Req, reply env.Responder[Reply]) {
		if r.log.HoldsLease() && epoch(req) == r.master.epoch {
			handle(r.master, req, reply)
		} else {
			reply.Fail(chubby.ErrNotMaster)
		}
	})
}

// Apply implements paxos.StateMachine.
func (r *replica) Apply(value []byte) outcome {
	c, err := env.Decode[command](value)
	env.Assert(err == nil, "the log holds only commands")
	r.e.Charge(env.Insert, 1)
	result, news := r.db.apply(c)
	// One replica speaks for the cell. A new master does so already while it
	// finishes its predecessor's slots, so no fact is missed.
	if r.log != nil && r.log.Master() == r.e.Addr() {
		for _, fact := range news.facts {
			r.e.Note(fact)
		}
	}
	if r.master != nil {
		r.master.spread(news)
	}
	return result
}

// Snapshot implements paxos.StateMachine.
func (r *replica) Snapshot() []byte { return env.Encode(r.db) }

// Restore implements paxos.StateMachine.
func (r *replica) Restore(snapshot []byte) error {
	db, err := decodeDatabase(snapshot)
	if err == nil {
		r.db = db
	}
	return err
}

// Lead implements paxos.StateMachine.
func (r *replica) Lead(epoch paxos.Epoch) { r.master = takeOver(r, chubby.Epoch(epoch)) }

// Follow implements paxos.StateMachine.
func (r *replica) Follow() {
	r.master.retire()
	r.master = nil
}
