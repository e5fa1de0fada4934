package client_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tabletop-sim/tabletop/nodes/bigtable"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/client"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/protocol"
	"github.com/tabletop-sim/tabletop/scenarios/cluster"
	"github.com/tabletop-sim/tabletop/scenarios/clustertest"
	"github.com/tabletop-sim/tabletop/sim"
	"github.com/tabletop-sim/tabletop/sim/env"
)

const still = "bigtable.balance=false"

// roundTrips returns the calls that the operator makes for f, session upkeep aside.
func roundTrips(c *clustertest.Cluster, f func(*cluster.Libraries)) (names []string) {
	for _, call := range c.Calls(func() { c.Do(func(_ env.Env, libs *cluster.Libraries) { f(libs) }) }) {
		if call.From == clustertest.Operator && !strings.Contains(call.Name, "KeepAlive") {
			names = append(names, call.Name)
		}
	}
	return names
}

func read(c *clustertest.Cluster, table *client.Table, rows ...string) {
	for _, key := range rows {
		row, err := table.Read(key, bigtable.Filter{})
		if c.Check(err); len(row.Cells) != 1 {
			c.Check(fmt.Errorf("row %s has cells %v", key, row.Cells))
		}
	}
}

func manyRows(n int) (rows []string) {
	for i := range n {
		rows = append(rows, fmt.Sprintf("row%04d", i))
	}
	return rows
}

func TestEmptyLocationCacheCostsThreeRoundTrips(t *testing.T) {
	// So small a split size gives METADATA several tablets of its own.
	c := clustertest.New(t, still, "bigtable.split_size=4KiB", "bigtable.memtable_size=2KiB")
	rows := manyRows(40)
	id := c.Create("t", rows...).ID()
	c.Pass(time.Minute)
	if n := len(c.Tablets(protocol.MetadataTable)); n < 3 {
		t.Fatalf("METADATA has only %d tablets", n)
	}
	for _, row := range rows {
		calls := roundTrips(c, func(libs *cluster.Libraries) { read(c, libs.As("").Table(id), row) })
		if len(calls) != 4 || !strings.HasPrefix(calls[0], "chubby.") || !slices.Equal(calls[1:], []string{"bigtable.Scan", "bigtable.Scan", "bigtable.Read"}) {
			t.Fatalf("reading %s took %v", row, calls)
		}
	}
}

func TestStaleLocationCacheCostsAtMostSixRoundTrips(t *testing.T) {
	for stale, want := range []int{0, 2, 4, 6} {
		c := clustertest.New(t, still)
		table := c.Create("t", "a")
		for _, id := range []protocol.TableID{table.ID(), protocol.MetadataTable, protocol.RootTable}[:stale] {
			c.Operate(protocol.OperateRequest{Action: protocol.ActionMove, Table: id})
		}
		if calls := roundTrips(c, func(*cluster.Libraries) { read(c, table, "a") }); len(calls)-1 != want {
			t.Errorf("with %d levels stale, a read took %v; want %d calls before the last", stale, calls, want)
		}
	}
}

func TestPrefetchingAndCachingSaveLookups(t *testing.T) {
	rows := manyRows(20)
	for setting, want := range map[string]int{
		"bigtable.location_prefetch=64": 3, "bigtable.location_prefetch=10": 4,
		"bigtable.location_prefetch=1": 22, "bigtable.location_cache=false": 3 * 40,
	} {
		c := clustertest.New(t, still, setting)
		id := c.Create("t", rows...).ID()
		calls := roundTrips(c, func(libs *cluster.Libraries) { read(c, libs.As("").Table(id), slices.Concat(rows, rows)...) })
		if lookups := len(calls) - 2*len(rows); lookups != want {
			t.Errorf("%s: %d lookups, want %d", setting, lookups, want)
		}
	}
}

func TestCallsThatMissTogetherShareOneLookup(t *testing.T) {
	c := clustertest.New(t, still)
	id := c.Create("t", "a").ID()
	calls := roundTrips(c, func(libs *cluster.Libraries) {
		table := libs.As("").Table(id)
		for _, outcome := range table.ApplyBatch(slices.Repeat([]bigtable.Mutation{clustertest.Put("a", "a")}, 100)) {
			c.Check(outcome.Err)
		}
	})
	if len(calls) != 103 {
		t.Errorf("100 writes took %d calls", len(calls))
	}
}

func TestLocateWaitsOutASplitThatIsHalfDone(t *testing.T) {
	c := clustertest.New(t, still)
	table := c.Create("t", "a", "x")
	c.Do(func(e env.Env, libs *cluster.Libraries) {
		var halfDone env.Future[env.Empty]
		c.At("split-half-done", func(p *sim.Process) {
			p.Pause()
			c.Kernel.After(time.Second, p.Resume)
			halfDone.Resolve(env.Empty{}, nil)
		})
		e.Go("split", func() { operation(protocol.ActionSplit)(c, table, libs) })
		_, _ = halfDone.Wait(e, "the split")
		if _, err := table.WithDeadline(100 * time.Millisecond).Locate("a"); !errors.Is(err, client.ErrUnavailable) {
			t.Errorf("a hasty Locate returned %v", err)
		}
		if location, err := table.Locate("a"); err != nil || location.Range.End != "m" {
			t.Errorf("Locate returned %v and %v, want the left half", location.Range, err)
		}
	})
}

func TestClientsNeverTalkToTheMaster(t *testing.T) {
	c := clustertest.New(t)
	c.Create("t", "a", "b")
	c.Node("master").Hold()
	c.Node("master").Crash()
	var table *client.Table
	c.Do(func(_ env.Env, libs *cluster.Libraries) {
		var err error
		table, err = libs.As("").Open("t")
		c.Check(err)
		_, err = table.Apply(clustertest.Put("c", "c"))
		c.Check(err)
	})
	c.Expect(table, "a", "b", "c")
}

func TestBatchSendsOneMessageToEachServer(t *testing.T) {
	c := clustertest.New(t, still)
	rows := manyRows(12)
	table := c.Create("t", rows...)
	var batch []bigtable.Mutation
	for _, row := range rows {
		batch = append(batch, clustertest.Put(row, row))
	}
	calls := roundTrips(c, func(*cluster.Libraries) {
		for _, outcome := range table.ApplyBatch(batch) {
			c.Check(outcome.Err)
		}
	})
	if !slices.Equal(calls, slices.Repeat([]string{"bigtable.WriteBatch"}, 3)) {
		t.Errorf("a batch for three servers took %v", calls)
	}
}

// disturbances are things that can happen to the tablet of row "m".
var disturbances = map[string]func(*clustertest.Cluster, *client.Table, *cluster.Libraries){
	"move":  operation(protocol.ActionMove),
	"split": operation(protocol.ActionSplit),
	"merge": operation(protocol.ActionMerge),
	"flush and crash": func(c *clustertest.Cluster, table *client.Table, libs *cluster.Libraries) {
		operation(protocol.ActionFlush)(c, table, libs)
		crashOwner(c, table, libs)
	},
	"crash": crashOwner,
}

func operation(action protocol.Action) func(*clustertest.Cluster, *client.Table, *cluster.Libraries) {
	return func(c *clustertest.Cluster, table *client.Table, libs *cluster.Libraries) {
		c.Check(libs.Bigtable.Operate(protocol.OperateRequest{Action: action, Table: table.ID(), Row: "m"}))
	}
}

func crashOwner(c *clustertest.Cluster, table *client.Table, _ *cluster.Libraries) {
	location, err := table.Locate("m")
	c.Check(err)
	c.Node(location.Server).Crash()
}

func loseRepliesToWrites(c *clustertest.Cluster) *sim.ActiveRule {
	return c.Kernel.AddRule("lose replies", sim.Rule{
		To: sim.Among(clustertest.Operator), Methods: []string{"bigtable.Write"}, Only: sim.Replies, Loss: 1,
	})
}

func TestRetriesTakeEffectExactlyOnce(t *testing.T) {
	counter := bigtable.Column{Family: "f", Qualifier: "n"}
	for name, disturb := range disturbances {
		t.Run(name, func(t *testing.T) {
			c := clustertest.New(t, still)
			table := c.Create("t", "a", "x")
			c.Do(func(e env.Env, libs *cluster.Libraries) {
				loss := loseRepliesToWrites(c)
				e.Go("disturb", func() {
					e.Sleep(time.Second)
					disturb(c, table, libs)
					loss.Remove()
				})
				for want := range int64(2) {
					if sum, err := table.Increment("m", counter, 1); sum != want+1 || err != nil {
						t.Errorf("increment %d gave %d, %v", want+1, sum, err)
					}
				}
				if loss.Hits == 0 {
					t.Error("no reply was lost")
				}
			})
		})
	}
}

func TestScanResumesWhereItStopped(t *testing.T) {
	for name, disturb := range disturbances {
		t.Run(name, func(t *testing.T) {
			c := clustertest.New(t, still, "bigtable.scan_batch=1B")
			table := c.Create("t", "a", "x")
			var keys string
			c.Do(func(_ env.Env, libs *cluster.Libraries) {
				table.ApplyBatch([]bigtable.Mutation{clustertest.Put("b", ""), clustertest.Put("m", ""), clustertest.Put("n", ""), clustertest.Put("y", "")})
				for row, err := range table.Scan(client.Query{Limit: 5}) {
					c.Check(err)
					if keys += row.Key; row.Key == "a" {
						disturb(c, table, libs)
					}
				}
			})
			if keys != "abmnx" {
				t.Errorf("the scan returned %q", keys)
			}
		})
	}
}

func TestUnknownComesOnlyAtTheDeadlineAndOnlyIfAWriteWasSent(t *testing.T) {
	const deadline = 5 * time.Second
	c := clustertest.New(t, still)
	table := c.Create("t", "m").WithDeadline(deadline)
	c.Do(func(e env.Env, libs *cluster.Libraries) {
		loss, began := loseRepliesToWrites(c), e.Now()
		_, err := table.Apply(clustertest.Put("m", "lost reply"))
		if took := e.Now().Sub(began); !errors.Is(err, client.ErrUnknown) || took < deadline || took > deadline+time.Millisecond {
			t.Errorf("with replies lost: %v, after %v", err, took)
		}
		loss.Remove()

		c.Kernel.Partition(sim.Among(clustertest.Operator), nil, false)
		if _, err = table.Read("m", bigtable.Filter{}); !errors.Is(err, client.ErrUnavailable) {
			t.Errorf("a read that had no answer: %v", err)
		}
		began = e.Now()
		_, err = libs.As("").Table(table.ID()).WithDeadline(deadline).Apply(clustertest.Put("m", "never sent"))
		if took := e.Now().Sub(began); !errors.Is(err, client.ErrUnavailable) || took > deadline+time.Millisecond {
			t.Errorf("a write that was never sent: %v, after %v", err, took)
		}
	})
}

func TestConcurrentTransactionsLoseNoUpdate(t *testing.T) {
	c := clustertest.New(t)
	table := c.Create("t", "a")
	column := clustertest.Column()
	c.Do(func(e env.Env, _ *cluster.Libraries) {
		var writers env.Group
		for range 8 {
			writers.Go(e, "writer", func() error {
				_, err := table.ReadModifyWrite("a", []bigtable.Column{column}, func(row bigtable.Row) ([]bigtable.Op, error) {
					return []bigtable.Op{bigtable.Set(column, bigtable.Text(string(row.Cells[0].Value.Data)+"+"))}, nil
				})
				return err
			})
		}
		c.Check(writers.Wait(e, "the writers"))
		row, err := table.Read("a", bigtable.Filter{MaxVersions: 1})
		if c.Check(err); string(row.Cells[0].Value.Data) != "a++++++++" {
			t.Errorf("the row holds %q", row.Cells[0].Value.Data)
		}
	})
}

func TestLongestRowKeysCanBeStoredAndSplitAt(t *testing.T) {
	c := clustertest.New(t)
	long := strings.Repeat("k", bigtable.MaxRowKey)
	table := c.Create("t", "a", long)
	c.Operate(protocol.OperateRequest{Action: protocol.ActionSplit, Table: protocol.MetadataTable, Row: protocol.MetadataKey(table.ID(), long)})
	c.Expect(table, "a", long)
	c.Do(func(env.Env, *cluster.Libraries) {
		for _, key := range []string{"", long + "k"} {
			if _, err := table.Apply(clustertest.Put(key, "")); !errors.Is(err, bigtable.ErrInvalid) {
				t.Errorf("a key of %d bytes: %v", len(key), err)
			}
		}
	})
}

func TestOneLostMessageDoesNotMakeAClientDependOnMetadata(t *testing.T) {
	c := clustertest.New(t, still)
	table := c.Create("t", "a")
	c.Kernel.AddRule("no lookups", sim.Rule{Methods: []string{"bigtable.Scan"}, Loss: 1})
	loss := c.Kernel.AddRule("a lost read", sim.Rule{Methods: []string{"bigtable.Read"}, Loss: 1})
	c.Kernel.After(time.Second, loss.Remove)
	c.Do(func(env.Env, *cluster.Libraries) { read(c, table.WithDeadline(env.Forever), "a") })
}

// BenchmarkRead is one read from memory, through client, network and tablet server,
// with a hundred in flight and 5,000 tablets in the location cache.
func BenchmarkRead(b *testing.B) {
	c := clustertest.New(b, still, "cluster.tablet_servers=20", "bigtable.survey_period=10h", "bigtable.collect_period=10h")
	rows := manyRows(5000)
	table := c.Create("t", rows...)
	b.ReportAllocs()
	b.ResetTimer()
	c.Do(func(e env.Env, _ *cluster.Libraries) {
		var finished env.Future[env.Empty]
		var next func(bigtable.Row, error)
		started := 0
		next = func(_ bigtable.Row, err error) {
			if started++; started > b.N || err != nil {
				finished.Resolve(env.Empty{}, err)
				return
			}
			table.StartRead(rows[e.Rand().IntN(len(rows))], bigtable.Filter{}, next)
		}
		for range 100 {
			next(bigtable.Row{}, nil)
		}
		_, err := finished.Wait(e, "the reads")
		c.Check(err)
	})
}
