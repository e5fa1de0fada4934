package lab5

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/tabletop-sim/tabletop/nodes/gfs"
	"github.com/tabletop-sim/tabletop/nodes/gfs/chunkserver"
	"github.com/tabletop-sim/tabletop/nodes/gfs/client"
	"github.com/tabletop-sim/tabletop/nodes/gfs/master"
	"github.com/tabletop-sim/tabletop/scenarios/invariants"
	"github.com/tabletop-sim/tabletop/scenarios/result"
	"github.com/tabletop-sim/tabletop/scenarios/trial"
	"github.com/tabletop-sim/tabletop/sim"
	"github.com/tabletop-sim/tabletop/sim/env"
)

const (
	masterAddr = "gfs/master"
	path       = "/log"
	chunkSize  = 2048
	timeout    = 20 * time.Second // of the test's own calls
)

func chunkservers() (all []env.Addr) {
	for i := range 6 {
		all = append(all, env.Addr(fmt.Sprint("chunkserver/", i)))
	}
	return all
}

// cluster is GFS under the invariants, with one file.
type cluster struct {
	*trial.World
	random  *rand.Rand
	master  master.Config
	client  client.Config
	file    gfs.FileID
	records []record // that were acknowledged
}

func newCluster(w *trial.World) *cluster {
	c := &cluster{World: w, random: w.Stream("test"), master: master.DefaultConfig(), client: client.DefaultConfig()}
	server, masters := chunkserver.DefaultConfig(), []env.Addr{masterAddr}
	c.master.Log.Replicas, server.Masters, c.client.Masters = masters, masters, masters
	c.master.ChunkSize, c.master.Rebalance, server.ScrubInterval = chunkSize, 0, 0
	c.master.ClonePercent = 1 // one clone at a time, so that they have an order
	invariants.Watch(w.Kernel, sim.Except(), func(v result.Violation) { w.Failf(v.Check, "%s", v.Message) })
	for _, addr := range chunkservers() {
		w.Spawn(addr, func(e env.Env) { chunkserver.Run(e, server) })
	}
	first := true
	w.Spawn(masterAddr, func(e env.Env) {
		c.master.Log.Format, first = first, false
		master.Run(e, c.master)
	})
	w.Pass(booted - time.Second)
	c.want(nil, "Create", func(e env.Env) error {
		f, err := client.New(e, c.client).Create(path, 0)
		if err == nil {
			c.file = f.Info().ID
		}
		return err
	})
	return c
}

// want makes a call, which must return the given error, or nil.
func (c *cluster) want(want error, what string, call func(env.Env) error) {
	c.Do("operator", what+" to return", 5*time.Minute, func(e env.Env) {
		if got := call(e); !errors.Is(got, want) {
			c.Failf("answer", "expected %s to return %v, and it returned %v", what, want, got)
		}
	})
}

// chunks returns the master's view of a file.
func (c *cluster) chunks(path string) (all []gfs.Chunk) {
	c.want(nil, "a lookup of "+path, func(e env.Env) error {
		for {
			reply, err := gfs.Lookup.Call(e, masterAddr, &gfs.LookupRequest{Path: path, First: len(all)}, timeout)
			if err != nil || len(all) >= reply.Count {
				return err
			}
			all = append(all, reply.Chunks...)
		}
	})
	return all
}

// read returns what a replica holds of a chunk. The call must return the given error, or nil.
func (c *cluster) read(want error, replica env.Addr, chunk gfs.Chunk) (data []byte) {
	c.want(want, fmt.Sprintf("a read of version %d of chunk %d at %s", chunk.Version, chunk.Handle, replica), func(e env.Env) error {
		reply, err := gfs.Read.Call(e, replica, &gfs.ReadRequest{Handle: chunk.Handle, Version: chunk.Version, Length: 2 * chunkSize}, timeout)
		if err == nil {
			data = reply.Data.Bytes()
		}
		return err
	})
	return data
}

// awaitReplicas waits until every chunk has its three, and audits them.
func (c *cluster) awaitReplicas() {
	const limit = 3 * time.Minute
	for end := c.Now() + limit; ; c.Pass(10 * time.Second) {
		chunks := c.chunks(path)
		i := slices.IndexFunc(chunks, func(chunk gfs.Chunk) bool { return len(chunk.Replicas) != c.master.Replicas })
		if i < 0 {
			c.audit()
			return
		}
		if c.Now() > end {
			c.Failf("replication", "expected chunk %d to have %d replicas within %v, and it is on %v", chunks[i].Handle, c.master.Replicas, limit, chunks[i].Replicas)
		}
	}
}

// facts returns a list to which every later fact of type F is added.
func (c *cluster) facts[F env.Fact]() *[]F {
	var all []F
	c.OnFact(func(_ *sim.Process, fact env.Fact) {
		if f, ok := fact.(F); ok {
			all = append(all, f)
		}
	})
	return &all
}
