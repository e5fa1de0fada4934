package invariants

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tabletop-sim/tabletop/nodes/gfs"
	"github.com/tabletop-sim/tabletop/nodes/gfs/chunkserver"
	"github.com/tabletop-sim/tabletop/sim"
	"github.com/tabletop-sim/tabletop/sim/env"
)

func watchChunks(w *World) Watcher {
	return &chunkWatcher{w: w, chunks: map[gfs.Handle]*watchedChunk{}, servers: map[env.Addr]bool{}, trash: map[gfs.FileID]time.Duration{}}
}

// The checks of GFS.
const (
	currentReplica = "gfs-current-replica" // a replica regarded as current holds every acknowledged byte
	onePrimary     = "gfs-one-primary"     // only the newest lease orders mutations that succeed
	replicaCount   = "gfs-replication"     // in the end each chunk has its number of replicas
	fileGarbage    = "gfs-garbage"         // in the end deleted files and unwanted replicas are gone
)

// longestGarbageDelay is the longest that a run is expected to wait for deleted files to go.
const longestGarbageDelay = 2 * time.Minute

// chunkWatcher follows what each replica of each chunk has been through.
type chunkWatcher struct {
	w       *World
	chunks  map[gfs.Handle]*watchedChunk
	servers map[env.Addr]bool

	trash        map[gfs.FileID]time.Duration // when each was deleted
	garbageDelay time.Duration
	settling     time.Duration // when Pending was first asked; later changes need not settle
}

type watchedChunk struct {
	gfs.ChunkCommitted // with no Replicas while no file refers to it
	born               time.Duration
	leases             []watchedLease        // in order of version
	furthest           gfs.BatchAcknowledged // the acknowledged batch that reaches furthest
	replicas           []*watchedReplica
}

type watchedLease struct {
	version gfs.Version
	primary env.Addr
	ordered uint64 // the last batch to be applied before a later lease was granted
}

type watchedReplica struct {
	server  env.Addr
	version gfs.Version
	damaged bool
	made    gfs.Version           // when it was made or cloned,
	copied  int                   // and its length then
	applied []gfs.BatchApplied    // the last under each version
	lacks   gfs.BatchAcknowledged // the first acknowledged batch that it missed, if any
}

func (g *chunkWatcher) Observe(p *sim.Process, f env.Fact) {
	switch f := f.(type) {
	case gfs.MasterActive:
		g.takeOver(f)
	case gfs.FileDeleted:
		g.trash[f.File] = g.w.Now()
	case gfs.FileRenamed:
		delete(g.trash, f.File)
	case gfs.FileCollected:
		delete(g.trash, f.File)
	case gfs.ChunkCommitted:
		if c := g.chunk(f.Handle); f.Version >= c.Version { // else it is a deposed master's, told late
			c.ChunkCommitted = f
			g.check(c)
		}
	case gfs.ChunkCollected:
		g.chunk(f.Handle).Replicas = 0
	case gfs.LeaseGranted:
		g.granted(f)
	case gfs.ReplicaCounted:
		if r := g.chunk(f.Handle).on(f.Server); r != nil && r.lacks.Serial != 0 && r.lacks.Version <= f.Version {
			g.fail(r, "the master counts")
		}
	case gfs.ChunkserverStarted:
		g.started(p)
	case gfs.ReplicaStored:
		g.stored(p.Addr(), f)
	case gfs.ReplicaDamaged:
		g.chunk(f.Handle).on(p.Addr()).damaged = true
	case gfs.ReplicaDropped:
		g.drop(g.chunk(f.Handle), p.Addr())
	case gfs.BatchApplied:
		g.applied(p.Addr(), f)
	case gfs.BatchAcknowledged:
		g.acknowledged(p.Addr(), f)
	}
}

func (g *chunkWatcher) chunk(h gfs.Handle) *watchedChunk {
	c := g.chunks[h]
	if c == nil {
		c = &watchedChunk{Handle: h, born: g.w.Now()}
		g.chunks[h] = c
	}
	return c
}

func (c *watchedChunk) on(server env.Addr) *watchedReplica {
	if i := slices.IndexFunc(c.replicas, func(r *watchedReplica) bool { return r.server == server }); i >= 0 {
		return c.replicas[i]
	}
	return nil
}

func (g *chunkWatcher) takeOver(f gfs.MasterActive) {
	for _, c := range env.Sorted(g.chunks) {
		c.Replicas = 0
	}
	for _, committed := range f.Chunks {
		g.chunk(committed.Handle).ChunkCommitted = committed
	}
	trash := map[gfs.FileID]time.Duration{}
	for _, file := range f.Files {
		if strings.HasPrefix(file.Path, gfs.Trash+"/") {
			trash[file.ID] = g.trash[file.ID]
		}
	}
	g.trash, g.garbageDelay = trash, f.GarbageDelay
}

func (g *chunkWatcher) granted(f gfs.LeaseGranted) {
	c := g.chunk(f.Handle)
	// The version says which lease is the newest. A master that was paused once it had
	// logged one tells of it only when it wakes, perhaps after its successor's.
	i, taken := slices.BinarySearchFunc(c.leases, f.Version, func(l watchedLease, v gfs.Version) int { return cmp.Compare(l.version, v) })
	if taken {
		g.w.Fail(onePrimary, "version %d of chunk %d is leased to both %s and %s", f.Version, f.Handle, c.leases[i].primary, f.Primary)
	}
	c.leases = slices.Insert(c.leases, i, watchedLease{version: f.Version, primary: f.Primary})
}

// started compares a restarted chunkserver's disk with what it held before.
func (g *chunkWatcher) started(p *sim.Process) {
	g.servers[p.Addr()] = true
	found := map[gfs.Handle]bool{}
	for _, name := range p.Volume().List("") {
		replica, synced, ok := chunkserver.ParseFileName(name)
		if !ok {
			continue
		}
		found[replica.Handle] = true
		contents, _ := p.Volume().Contents(name)
		if c := g.chunk(replica.Handle); contents.Len() < synced && c.Replicas > 0 && replica.Version >= c.Version && c.furthest.Serial != 0 {
			g.w.Fail(currentReplica, "%s restarts with the current version of chunk %d, but has lost the last %d bytes of it, which it had acknowledged",
				p.Addr(), replica.Handle, synced-contents.Len())
		}
	}
	for h, c := range env.Sorted(g.chunks) {
		if !found[h] {
			g.drop(c, p.Addr())
		}
	}
}

// drop forgets a replica, and with its last a chunk that no file refers to.
func (g *chunkWatcher) drop(c *watchedChunk, server env.Addr) {
	c.replicas = slices.DeleteFunc(c.replicas, func(r *watchedReplica) bool { return r.server == server })
	if len(c.replicas) == 0 && c.Replicas == 0 {
		delete(g.chunks, c.Handle)
	}
}

func (g *chunkWatcher) stored(server env.Addr, f gfs.ReplicaStored) {
	c := g.chunk(f.Handle)
	if f.Created {
		c.replicas = append(c.replicas, &watchedReplica{server: server, made: f.Version, copied: f.Length})
	}
	r := c.on(server)
	if r.version = f.Version; r.lacks.Serial == 0 && f.Length < c.furthest.End {
		r.lacks = c.furthest
	}
	g.check(c)
}

func (g *chunkWatcher) applied(server env.Addr, f gfs.BatchApplied) {
	c := g.chunk(f.Handle)
	r := c.on(server)
	r.applied = append(slices.DeleteFunc(r.applied, func(b gfs.BatchApplied) bool { return b.Version == f.Version }), f)
	if n := len(c.leases); n > 0 && c.leases[n-1].version == f.Version {
		c.leases[n-1].ordered = max(c.leases[n-1].ordered, f.Serial)
	}
}

func (g *chunkWatcher) acknowledged(primary env.Addr, f gfs.BatchAcknowledged) {
	c := g.chunk(f.Handle)
	if c.Replicas == 0 {
		return // its file is gone
	}
	if !slices.ContainsFunc(c.leases, func(l watchedLease) bool {
		return l.version == f.Version && l.primary == primary && f.Serial <= l.ordered
	}) {
		g.w.Fail(onePrimary, "%s acknowledges batch %d of chunk %d, which it ordered without holding the newest lease", primary, f.Serial, f.Handle)
	}
	if f.End > c.furthest.End {
		c.furthest = f
	}
	for _, r := range c.replicas {
		// An acknowledgement may come after the batch has been cloned.
		cloned := f.Version < r.made && f.End <= r.copied
		if r.lacks.Serial == 0 && !cloned && !slices.Contains(r.applied, gfs.BatchApplied{Handle: f.Handle, Version: f.Version, Serial: f.Serial}) {
			r.lacks = f
		}
	}
	g.check(c)
}

// check requires that no replica with a current version has missed anything.
func (g *chunkWatcher) check(c *watchedChunk) {
	for _, r := range c.replicas {
		if c.Replicas > 0 && r.version >= c.Version && r.lacks.Serial != 0 {
			g.fail(r, "its version marks")
		}
	}
}

func (g *chunkWatcher) fail(r *watchedReplica, how string) {
	g.w.Fail(currentReplica, "%s the replica of chunk %d on %s as current, but it lacks batch %d of version %d, which was acknowledged",
		how, r.lacks.Handle, r.server, r.lacks.Serial, r.lacks.Version)
}

// Pending implements Settler.
func (g *chunkWatcher) Pending() (check, why string) {
	if g.settling == 0 {
		g.settling = g.w.Now()
	}
	for id, deleted := range env.Sorted(g.trash) {
		if deleted <= g.settling && g.garbageDelay <= longestGarbageDelay {
			return fileGarbage, fmt.Sprintf("deleted file %d has not been collected", id)
		}
	}
	servers := 0
	for addr := range env.Sorted(g.servers) {
		if g.w.Process(addr) != nil {
			servers++
		}
	}
	for h, c := range env.Sorted(g.chunks) {
		if c.born > g.settling {
			continue
		}
		healthy := 0
		for _, r := range c.replicas {
			switch {
			case g.w.Process(r.server) == nil:
			case c.Replicas == 0 || r.version < c.Version:
				return fileGarbage, fmt.Sprintf("%s still has a stale or orphaned replica of chunk %d", r.server, h)
			case !r.damaged:
				healthy++
			}
		}
		if want := min(c.Replicas, servers); healthy != want {
			return replicaCount, fmt.Sprintf("chunk %d has %d good replicas, and should have %d", h, healthy, want)
		}
	}
	return "", ""
}
