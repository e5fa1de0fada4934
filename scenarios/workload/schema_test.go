package workload_test

import (
	"strings"
	"testing"
	"time"

	"github.com/tabletop-sim/tabletop/nodes/bigtable/client"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/protocol"
	"github.com/tabletop-sim/tabletop/scenarios/cluster"
	"github.com/tabletop-sim/tabletop/scenarios/clustertest"
	"github.com/tabletop-sim/tabletop/scenarios/workload"
	"github.com/tabletop-sim/tabletop/sim/env"
)

func connectTo(cell *cluster.Cell) func(env.Env, string) *client.Client {
	return func(e env.Env, user string) *client.Client { return cell.Libraries(e).As(user) }
}

func TestSchemaChangesNoticeAServerThatKeepsAnOldSchema(t *testing.T) {
	c := clustertest.New(t)
	changes := &workload.SchemaChanges{Pause: time.Second, Connect: connectTo(c.Cells[0]), ClockError: c.Kernel.ClockError}
	c.Do(func(e env.Env, _ *cluster.Libraries) { e.Go("changes", func() { changes.Run(e) }) })
	if c.Pass(time.Minute); len(changes.Violations()) > 0 || c.Kernel.Probes()["table-half-deleted"] == 0 {
		t.Fatalf("with sound servers: %q", changes.Violations())
	}
	for _, n := range c.Cells[0].Nodes(cluster.TabletServer) {
		protocol.SetSchema.Handle(n.Process(), func(*protocol.SetSchemaRequest) (env.Empty, error) { return env.Empty{}, nil })
	}
	if c.Pass(time.Minute); !strings.Contains(strings.Join(changes.Violations(), "\n"), "adding a family: a write to family new") {
		t.Errorf("with servers that ignore new schemas: %q", changes.Violations())
	}
}

// A server whose clock is wrong, unknown to the check, acts like one with a wrong age limit.
func TestSchemaChangesNoticeAnAgeLimitThatIsSlightlyWrong(t *testing.T) {
	for _, test := range []struct {
		jump  time.Duration
		known bool
		want  string
	}{
		{-100 * time.Millisecond, false, "after it passed its family's age limit"},
		{time.Second, false, "before it reaches its family's age limit"},
		{-time.Minute, true, ""},
		{time.Minute, true, ""},
	} {
		c := clustertest.New(t)
		changes := &workload.SchemaChanges{Pause: time.Second, Connect: connectTo(c.Cells[0]), ClockError: c.Kernel.ClockError}
		if !test.known {
			changes.ClockError = func() time.Duration { return 0 }
		}
		for _, n := range c.Cells[0].Nodes(cluster.TabletServer) {
			n.Machine.JumpClock(test.jump)
		}
		c.Do(func(e env.Env, _ *cluster.Libraries) { e.Go("changes", func() { changes.Run(e) }) })
		c.Pass(20 * time.Second)
		if found := strings.Join(changes.Violations(), "\n"); !strings.Contains(found, test.want) || test.known && found != "" {
			t.Errorf("with clocks off by %v, the check found %q, want %q", test.jump, found, test.want)
		}
	}
}

func TestReplicaConvergesOnlyWhileTheReplicatorRuns(t *testing.T) {
	c := clustertest.New(t, "cluster.peer=true")
	writer := &workload.Replicated{Pause: 200 * time.Millisecond, Connect: connectTo(c.Cells[0]), ConnectPeer: connectTo(c.Cells[1])}
	c.Do(func(e env.Env, _ *cluster.Libraries) {
		e.Go("writer", func() { writer.Run(e) })
		e.Sleep(10 * time.Second)
		replicator := c.Cells[0].Nodes(cluster.Replicator)[0].Process()
		replicator.Pause()
		e.Sleep(5 * time.Second)
		writer.Stop()
		if err := writer.Converged(e, 10*time.Second); err == nil || !strings.Contains(err.Error(), "the replica lacks") {
			t.Errorf("with the replicator paused: %v", err)
		}
		replicator.Resume()
		c.Check(writer.Converged(e, time.Minute))
	})
}
