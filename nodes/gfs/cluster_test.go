package gfs_test

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	chubby "github.com/tabletop-sim/tabletop/nodes/chubby/server"
	"github.com/tabletop-sim/tabletop/nodes/gfs"
	"github.com/tabletop-sim/tabletop/nodes/gfs/chunkserver"
	"github.com/tabletop-sim/tabletop/nodes/gfs/client"
	"github.com/tabletop-sim/tabletop/nodes/gfs/master"
	"github.com/tabletop-sim/tabletop/sim"
	"github.com/tabletop-sim/tabletop/sim/env"
	"github.com/tabletop-sim/tabletop/sim/simtest"
)

const chunkSize = 4096

// settings describes a test cluster.
type settings struct {
	sim.Options
	masters, chunkservers int
	chubby                bool
	watch                 func(*sim.Kernel) // called before anything starts

	master      master.Config
	chunkserver chunkserver.Config
	client      client.Config
}

// cluster is GFS in a simulated world, with a record of its facts.
type cluster struct {
	*simtest.World
	settings
	t       simtest.T
	servers []env.Addr
	active  env.Addr // the master
	facts   []fact
}

type fact struct {
	env.Fact
	by env.Addr
	at time.Duration
}

func addrs(job string, n int) []env.Addr {
	all := make([]env.Addr, n)
	for i := range all {
		all[i] = env.Addr(fmt.Sprint(job, "/", i))
	}
	return all
}

// newCluster starts one master and six chunkservers with tiny chunks, unless a change says otherwise.
func newCluster(t simtest.T, changes ...func(*settings)) *cluster {
	s := settings{
		Seed: 1, Paranoid: true, masters: 1, chunkservers: 6,
		master: master.DefaultConfig(), chunkserver: chunkserver.DefaultConfig(), client: client.DefaultConfig(),
	}
	s.master.ChunkSize, s.chunkserver.ChecksumBlock, s.client.PacketSize = chunkSize, 256, 512
	for _, change := range changes {
		change(&s)
	}
	masters := addrs("gfs/master", s.masters)
	s.master.Log.Replicas, s.chunkserver.Masters, s.client.Masters = masters, masters, masters
	c := &cluster{World: simtest.New(t, s.Options), settings: s, t: t}
	c.ok(errors.Join(s.master.Validate(), s.chunkserver.Validate(), s.client.Validate()))
	c.OnFact(func(p *sim.Process, f env.Fact) {
		c.facts = append(c.facts, fact{f, p.Addr(), c.Now()})
		if _, ok := f.(gfs.MasterActive); ok {
			c.active = p.Addr()
		}
	})
	if s.watch != nil {
		s.watch(c.Kernel)
	}
	for range s.chunkservers {
		c.addServer()
	}
	if s.chubby {
		cfg := chubby.DefaultConfig()
		cfg.Paxos.Replicas, cfg.Paxos.Format = addrs("chubby", 1), true
		c.master.Chubby.Replicas = cfg.Paxos.Replicas
		c.Spawn("chubby/0", func(e env.Env) {
			first := cfg
			cfg.Paxos.Format = false
			chubby.Run(e, first)
		})
	}
	for _, addr := range masters {
		fresh := true
		c.Spawn(addr, func(e env.Env) {
			cfg := c.master
			cfg.Log.Format, fresh = fresh, false
			master.Run(e, cfg)
		})
	}
	c.Pass(15 * time.Second)
	return c
}

func (c *cluster) addServer() env.Addr {
	addr := env.Addr(fmt.Sprint("chunkserver/", len(c.servers)))
	c.servers = append(c.servers, addr)
	c.Spawn(addr, func(e env.Env) { chunkserver.Run(e, c.chunkserver) })
	return addr
}

// run calls f in the client process with a new client, and returns how long it took.
func (c *cluster) run(f func(*client.Client)) time.Duration {
	c.t.Helper()
	began := c.Now()
	c.Do("client/0", time.Hour, func(e env.Env) { f(client.New(e, c.client)) })
	return c.Now() - began
}

func (c *cluster) ok(err error) { c.t.Helper(); c.fails(err, nil) }

func (c *cluster) fails(err, want error) {
	c.t.Helper()
	c.expect(errors.Is(err, want), "got error %v, want %v", err, want)
}

func (c *cluster) expect(holds bool, format string, args ...any) {
	c.t.Helper()
	if !holds {
		c.t.Fatalf("at %v: %s", c.Now(), fmt.Sprintf(format, args...))
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func second[T any](_ T, err error) error { return err }

// noise returns n bytes that depend on the seed.
func noise(seed uint64, n int) env.Buf {
	data, r := make([]byte, n), rand.New(rand.NewPCG(seed, 0))
	for i := range data {
		data[i] = byte(1 + r.IntN(255))
	}
	return env.Bytes(data)
}

func text(s string) env.Buf { return env.Bytes([]byte(s)) }

func (c *cluster) write(path string, data env.Buf) {
	c.t.Helper()
	c.run(func(fs *client.Client) { c.ok(fs.WriteFile(path, data, 0)) })
}

func (c *cluster) holds(path string, want env.Buf) {
	c.t.Helper()
	c.run(func(fs *client.Client) {
		got, err := fs.ReadFile(path)
		c.ok(err)
		c.expect(bytes.Equal(got.Bytes(), want.Bytes()), "%s holds %d bytes that are not the %d written", path, got.Len(), want.Len())
	})
}

// locations returns where the master says that each chunk of a file is.
func (c *cluster) locations(path string) (all [][]env.Addr) {
	c.run(func(fs *client.Client) { all = must(must(fs.Open(path)).Locations()) })
	return all
}

// stored counts the replicas on the servers' disks, or on all.
func (c *cluster) stored(servers ...env.Addr) int {
	if servers == nil {
		servers = c.servers
	}
	n := 0
	for _, addr := range servers {
		n += len(c.volume(addr).List("chunk/"))
	}
	return n
}

func (c *cluster) volume(addr env.Addr) *sim.Volume { return c.Machine(addr).Volume(addr) }

// calls counts the requests that are sent while f runs, by method, and their bytes by sender.
func (c *cluster) calls(f func()) (methods map[string]int, sent map[env.Addr]int) {
	methods, sent = map[string]int{}, map[env.Addr]int{}
	c.OnTrace(func(r *sim.Record) {
		if r.Kind == sim.Sent {
			sent[r.From] += r.Bytes
			if !r.Reply {
				methods[r.Name]++
			}
		}
	})
	f()
	c.OnTrace(nil)
	return methods, sent
}

// noted returns the facts of one type so far.
func noted[F env.Fact](c *cluster) (facts []F) {
	for _, f := range c.facts {
		if typed, ok := f.Fact.(F); ok {
			facts = append(facts, typed)
		}
	}
	return facts
}

func (c *cluster) lastLease() gfs.LeaseGranted { return last(noted[gfs.LeaseGranted](c)) }

func last[T any](all []T) T { return all[len(all)-1] }

// clones returns the facts of re-replication, in order.
func (c *cluster) clones() []fact {
	return slices.DeleteFunc(slices.Clone(c.facts), func(f fact) bool {
		stored, ok := f.Fact.(gfs.ReplicaStored)
		return !ok || stored.Sources == nil
	})
}

// once calls f the next time that a probe is reached.
func (c *cluster) once(probe string, f func(*sim.Process)) {
	c.OnProbe(func(p *sim.Process, reached *env.Probe) {
		if do := f; do != nil && reached.Name == probe {
			f = nil
			do(p)
		}
	})
}

// restartAfter starts a process again, later.
func (c *cluster) restartAfter(d time.Duration, addr env.Addr) {
	c.After(d, func() { c.Restart(addr) })
}

func (c *cluster) powerCycle() {
	all := slices.Concat(c.servers, c.client.Masters)
	for _, addr := range all {
		c.Machine(addr).PowerOff()
	}
	for _, addr := range all {
		c.Restart(addr)
	}
}
