package lab5

import (
	"fmt"
	"slices"
	"time"

	"github.com/tabletop-sim/tabletop/nodes/gfs"
	"github.com/tabletop-sim/tabletop/scenarios/trial"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// lease asks for the lease on the file's first chunk, as a client does after a
// mutation has failed under the given version. The call must return the given error, or nil.
func (c *cluster) lease(want error, failed gfs.Version) (chunk gfs.Chunk) {
	c.want(want, "a request for a lease", func(e env.Env) error {
		reply, err := gfs.Lease.Call(e, masterAddr, &gfs.LeaseRequest{File: c.file, Failed: failed}, timeout)
		if err == nil {
			chunk = reply.Chunk
		}
		return err
	})
	return chunk
}

// newLease is lease, where the answer must be a later version that all its replicas have.
func (c *cluster) newLease(old gfs.Chunk, failed gfs.Version, replicas int, when string) gfs.Chunk {
	chunk := c.lease(nil, failed)
	if chunk.Version <= old.Version || len(chunk.Replicas) != replicas {
		c.Failf("lease", "expected a version above %d on %d replicas %s, and got version %d on %v", old.Version, replicas, when, chunk.Version, chunk.Replicas)
	}
	for _, replica := range chunk.Replicas {
		c.read(nil, replica, chunk)
	}
	return chunk
}

func playLeases(c *cluster) {
	granted := c.facts[gfs.LeaseGranted]()
	first := c.newLease(gfs.Chunk{}, 0, 3, "for a new chunk")
	second := c.newLease(first, first.Version, 3, "after a failure")
	for _, failed := range []gfs.Version{0, first.Version} {
		if again := c.lease(nil, failed); again.Version != second.Version || again.Replicas[0] != second.Replicas[0] {
			c.Failf("lease", "expected the lease in force, %+v, for a client that has not seen it fail, and got %+v", second, again)
		}
	}
	c.Pass(c.master.Lease + time.Second)
	third := c.newLease(second, 0, 3, "once the lease had run out")
	if !slices.ContainsFunc(*granted, func(f gfs.LeaseGranted) bool { return f.Version == third.Version && f.Primary == third.Replicas[0] }) {
		c.Failf("facts", "expected a gfs.LeaseGranted for %+v, and there were %v", third, *granted)
	}
}

// playSilentReplica pauses a replica, so that it gets the master's request late.
func playSilentReplica(c *cluster) {
	first := c.newLease(gfs.Chunk{}, 0, 3, "for a new chunk")
	c.Pass(c.master.DeadAfter) // a new master settles for no fewer than three
	for _, addr := range chunkservers() {
		if !slices.Contains(first.Replicas, addr) {
			c.Inject(trial.Fault{Do: trial.Crash, Target: string(addr)}) // so that no clone is made
		}
	}
	silent := first.Replicas[c.random.IntN(len(first.Replicas))]
	resume := c.Inject(trial.Fault{Do: trial.Pause, Target: string(silent)})
	second := c.newLease(first, first.Version, 2, "with "+string(silent)+" paused")
	c.Inject(trial.Fault{Do: trial.Partition, Target: string(silent), From: masterAddr}) // nor is it deleted
	resume()
	c.Pass(time.Second)
	c.read(gfs.ErrVersion, silent, second)

	c.Inject(trial.Fault{Do: trial.DiskErrors, Target: string(second.Replicas[0])})
	c.lease(gfs.ErrBusy, second.Version)
}

func playMasterRestart(c *cluster) {
	first := c.newLease(gfs.Chunk{}, 0, 3, "for a new chunk")
	second := c.lease(nil, first.Version)
	c.Inject(trial.Fault{Do: trial.PowerLoss, Target: masterAddr, For: time.Second})
	c.Pass(20 * time.Second)
	if known := c.chunks(path); len(known) != 1 || known[0].Version != second.Version {
		c.Failf("lease", "expected the restarted master to know of version %d, which a client was given, and it has %+v", second.Version, known)
	}
	c.newLease(second, 0, 3, "from the restarted master")
}

// playFencing plays a primary that is late, repeats itself, and is deposed.
func playFencing(c *cluster) {
	chunk := c.lease(nil, 0)
	secondary, applied := chunk.Replicas[1], c.facts[gfs.BatchApplied]()
	apply := func(want error, which string, serial uint64, text, left string) {
		data := gfs.Payload{Length: len(text), Inline: env.Bytes([]byte(text))}
		c.want(want, fmt.Sprintf("batch %d, %s,", serial, which), func(e env.Env) error {
			req := &gfs.ApplyRequest{Handle: chunk.Handle, Version: chunk.Version, Serial: serial, Mutations: []gfs.Mutation{{Data: data}}}
			_, err := gfs.Apply.Call(e, secondary, req, timeout)
			return err
		})
		if got := c.read(nil, secondary, chunk); string(got) != left {
			c.Failf("replica", "expected the replica to hold %q after batch %d, %s, and it holds %q", left, serial, which, got)
		}
	}
	apply(nil, "the first", 1, "one", "one")
	apply(nil, "which skips two that failed", 4, "four", "four")
	apply(gfs.ErrOrder, "which comes late", 3, "three", "four")
	apply(nil, "which comes again", 4, "copy", "four")
	if len(*applied) != 2 {
		c.Failf("facts", "expected a gfs.BatchApplied for each of two batches, and there were %v", *applied)
	}
	next := c.lease(nil, chunk.Version)
	apply(gfs.ErrVersion, "from a deposed primary", 5, "five", "four")
	chunk = next
	c.Inject(trial.Fault{Do: trial.PowerLoss, Target: string(secondary), For: time.Second})
	c.Pass(2 * time.Second)
	apply(gfs.ErrVersion, "sent after a restart", 1, "more", "four")
}
