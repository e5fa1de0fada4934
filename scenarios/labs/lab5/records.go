package lab5

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tabletop-sim/tabletop/nodes/gfs"
	"github.com/tabletop-sim/tabletop/nodes/gfs/client"
	"github.com/tabletop-sim/tabletop/scenarios/trial"
	"github.com/tabletop-sim/tabletop/sim/env"
)

type record struct {
	offset int
	text   string
}

// appendAll starts three clients, which append n records of up to size bytes between
// them. done reports whether they have finished.
func (c *cluster) appendAll(n, size int, pause time.Duration) (done func() bool) {
	busy := 0
	for i := range 3 {
		busy++
		addr := env.Addr(fmt.Sprint("client/", i))
		c.Spawn(addr, func(env.Env) {})
		e := c.Process(addr)
		e.Go("workload", func() {
			f, err := client.New(e, c.client).Open(path)
			for err == nil && n > 0 {
				n--
				text := fmt.Sprintf("<%d%s>", n, strings.Repeat(".", c.random.IntN(size)))
				if offset, err := f.Append(env.Bytes([]byte(text))); err == nil {
					c.records = append(c.records, record{offset, text})
				}
				e.Sleep(env.Between(c.random, 0, pause))
			}
			busy--
		})
	}
	return func() bool { return busy == 0 }
}

// audit looks for each acknowledged record on each replica that the master would name to a reader.
func (c *cluster) audit() {
	chunks := c.chunks(path)
	for _, r := range c.records {
		if i := r.offset / chunkSize; i >= len(chunks) || len(chunks[i].Replicas) == 0 || r.offset%chunkSize+len(r.text) > chunkSize {
			c.Failf("record", "expected the %d bytes at %d to lie within one chunk of %d bytes that has a replica, and the chunks are %+v", len(r.text), r.offset, chunkSize, chunks)
		}
	}
	for i, chunk := range chunks {
		for _, replica := range chunk.Replicas {
			data := append(c.read(nil, replica, chunk), make([]byte, chunkSize)...)
			for _, r := range c.records {
				if got := string(data[r.offset%chunkSize:][:min(len(r.text), chunkSize-r.offset%chunkSize)]); r.offset/chunkSize == i && got != r.text {
					c.Failf("record", "expected %s to hold %.30q at %d, in chunk %d, and it holds %.30q", replica, r.text, r.offset, chunk.Handle, got)
				}
			}
		}
	}
}

func playQuietAppends(c *cluster) {
	granted := c.facts[gfs.LeaseGranted]()
	c.Await("the appends to return", time.Minute, c.appendAll(c.Operations, 200, 0))
	c.audit()
	if len(c.records) != c.Operations {
		c.Failf("record", "expected all %d appends to succeed, and %d did", c.Operations, len(c.records))
	}
	if chunks := len(c.chunks(path)); len(*granted) > chunks {
		c.Failf("lease", "expected no append to fail, and so one lease for each of %d chunks, and there were %d", chunks, len(*granted))
	}
}

func playAppends(c *cluster) {
	done := c.appendAll(c.Operations, 100, 1500*time.Millisecond)
	c.Pass(stormy + 5*time.Second - c.Now())
	c.Heal()
	c.Await("the appends to return, now that the faults are over,", 2*time.Minute, done)
	c.Pass(time.Minute)
	c.audit()
	if len(c.records) < c.Operations*9/10 {
		c.Failf("liveness", "expected nine in ten of %d appends to succeed, and %d did", c.Operations, len(c.records))
	}
}

func playRepair(c *cluster) {
	c.Pass(c.master.DeadAfter)
	c.Await("the appends to return", time.Minute, c.appendAll(40, 400, 0))
	done := c.appendAll(300, 1, 200*time.Millisecond)
	c.Pass(time.Second)
	open := c.chunks(path)
	c.Inject(trial.Fault{Do: trial.PowerLoss, Target: string(open[len(open)-1].Replicas[0])})
	c.Await("the appends to return", 2*time.Minute, done)
	c.Pass(2 * c.master.DeadAfter)
	c.awaitReplicas()
}

// playPriority restarts the master, so that it learns of two deaths at one moment.
func playPriority(c *cluster) {
	const deleted = 10 // outweighs any loss
	lost := chunkservers()[:2]
	rank := map[gfs.Handle]int{} // the lower, the sooner
	for _, name := range []string{"/deleted", "/live"} {
		c.want(nil, "WriteFile", func(e env.Env) error { return client.New(e, c.client).WriteFile(name, env.Filler(24*chunkSize), 0) })
		for _, chunk := range c.chunks(name) {
			if rank[chunk.Handle] = len(slices.DeleteFunc(slices.Clone(chunk.Replicas), func(a env.Addr) bool { return slices.Contains(lost, a) })); name == "/deleted" {
				rank[chunk.Handle] += deleted
			}
		}
	}
	c.want(nil, "Delete", func(e env.Env) error { return client.New(e, c.client).Delete("/deleted") })
	stored := c.facts[gfs.ReplicaStored]()
	c.Inject(trial.Fault{Do: trial.PowerLoss, Target: string(lost[0] + "+" + lost[1])})
	c.Inject(trial.Fault{Do: trial.Crash, Target: masterAddr, For: time.Second})
	c.Pass(2 * time.Minute)

	var order []int
	for _, f := range *stored {
		if r, first := rank[f.Handle]; first && f.Sources != nil {
			order = append(order, r)
			delete(rank, f.Handle)
		}
	}
	if len(order) == 0 || !slices.IsSorted(order) {
		c.Failf("priority", "expected clones in order of the replicas left, plus %d for a deleted file, and the order was %v", deleted, order)
	}
}
