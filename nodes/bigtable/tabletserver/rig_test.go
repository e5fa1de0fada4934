package tabletserver_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tabletop-sim/tabletop/nodes/bigtable"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/client"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/metadata"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/protocol"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/tabletserver"
	"github.com/tabletop-sim/tabletop/scenarios/cluster"
	"github.com/tabletop-sim/tabletop/scenarios/clustertest"
	"github.com/tabletop-sim/tabletop/sim"
	"github.com/tabletop-sim/tabletop/sim/env"
)

var (
	column = clustertest.Column()
	set    = clustertest.Put
)

// rig is a cluster with one table. Tests run inside the operator's process, which
// is the table's client.
type rig struct {
	*clustertest.Cluster
	t *testing.T
	e env.Env

	libs     *cluster.Libraries
	admin    *client.Client
	metadata *metadata.Store
	table    *client.Table

	recoveries *[]tabletserver.Recovered
}

// setup is what a test may change before the cluster starts.
type setup struct {
	settings  string // assignments, separated by spaces; the section is bigtable unless one is named
	schema    bigtable.Change
	splitKeys []string
}

func settings(format string, args ...any) setup { return setup{settings: fmt.Sprintf(format, args...)} }

// tiny makes a few rows enough for flushes, splits and log rolls.
const tiny = "memtable_size=8KiB split_size=32KiB log_file_size=16KiB block_size=2KiB "

// withCluster runs test against a new cluster, in which nothing moves unasked.
func withCluster(t *testing.T, s setup, test func(*rig)) {
	t.Helper()
	assignments := strings.Fields("cluster.lock_replicas=1 balance=false client_deadline=5m " + s.settings)
	for i, a := range assignments {
		if !strings.Contains(a, ".") {
			assignments[i] = "bigtable." + a
		}
	}
	if s.schema.AddFamilies == nil {
		s.schema.AddFamilies = []bigtable.Family{{Name: column.Family}}
	}
	c := clustertest.New(t, assignments...)
	c.Do(func(e env.Env, libs *cluster.Libraries) {
		r := &rig{
			Cluster: c, t: t, e: e, libs: libs, admin: libs.Bigtable, metadata: clustertest.Store(e, libs),
			recoveries: c.Facts[tabletserver.Recovered](),
		}
		r.Check(r.admin.CreateTable("t", s.schema, s.splitKeys...))
		var err error
		r.table, err = r.admin.Open("t")
		r.Check(err)
		r.scan() // which waits until every tablet is served
		test(r)
	})
}

func (r *rig) require(holds bool, format string, args ...any) {
	r.t.Helper()
	if !holds {
		r.t.Fatalf(format, args...)
	}
}

func (r *rig) reached(probe string) int {
	r.t.Helper()
	n, declared := r.Kernel.Probes()[probe]
	r.require(declared, "there is no probe %s", probe)
	return n
}

func (r *rig) requireReached(probe string) {
	r.t.Helper()
	r.require(r.reached(probe) > 0, "%s was not reached", probe)
}

// descriptor returns the METADATA row of the tablet of a table that holds row.
func (r *rig) descriptor(table protocol.TableID, row string) metadata.Descriptor {
	r.t.Helper()
	all, err := r.metadata.Scan(table)
	r.Check(err)
	return all[slices.IndexFunc(all, func(d metadata.Descriptor) bool { return d.Tablet.Range.Contains(row) })]
}

// owner returns the process at the address of the owner of row.
func (r *rig) owner(row string) *sim.Process {
	return r.Kernel.Process(r.descriptor(r.table.ID(), row).Owner.Addr)
}

// files returns the SSTables of the tablet that holds row.
func (r *rig) files(row string) []bigtable.File { return r.descriptor(r.table.ID(), row).Files }

func (r *rig) operate(action protocol.Action, row string) {
	r.t.Helper()
	r.Check(r.admin.Operate(protocol.OperateRequest{Action: action, Table: r.table.ID(), Row: row}))
}

// place moves the tablet of a table that holds row to the nth server.
func (r *rig) place(table protocol.TableID, row string, n int) {
	r.t.Helper()
	to := r.Cells[0].Addr(cluster.TabletServer, n)
	if r.descriptor(table, row).Owner.Addr != to {
		r.Check(r.admin.Operate(protocol.OperateRequest{Action: protocol.ActionMove, Table: table, Row: row, Server: to}))
	}
}

// isolate leaves server 0 with the tablets of the given rows, and neither the root
// nor METADATA, and returns it.
func (r *rig) isolate(rows ...string) *sim.Process {
	r.t.Helper()
	r.place(protocol.RootTable, "x", 1)
	r.place(protocol.MetadataTable, "x", 1)
	for _, row := range rows {
		r.place(r.table.ID(), row, 0)
	}
	return r.owner(rows[0])
}

func (r *rig) put(row, value string) {
	r.t.Helper()
	_, err := r.table.Apply(set(row, value))
	r.Check(err)
}

func (r *rig) expect(row, want string) {
	r.t.Helper()
	got, err := r.table.Read(row, bigtable.Filter{})
	r.Check(err)
	cell, _ := got.Newest(column)
	r.require(string(cell.Value.Data) == want, "row %s holds %q, not %q", row, cell.Value.Data, want)
}

func key(i int) string { return fmt.Sprintf("r%05d", i) }

// fill writes 1000 bytes to each of n rows, keeping window writes in flight, and
// returns the longest that one took.
func (r *rig) fill(n, window int) (slowest time.Duration) {
	r.t.Helper()
	var writers env.Group
	for w := range window {
		writers.Go(r.e, "writer", func() error {
			for i := w; i < n; i += window {
				m, start := set(key(i), key(i)), r.Kernel.Now()
				m.Ops[0].Value.Filler = 1000 - len(key(i))
				if _, err := r.table.Apply(m); err != nil {
					return err
				}
				slowest = max(slowest, r.Kernel.Now()-start)
			}
			return nil
		})
	}
	r.Check(writers.Wait(r.e, "the writers"))
	return slowest
}

func (r *rig) scan() (rows []bigtable.Row) {
	r.t.Helper()
	for row, err := range r.table.Scan(client.Query{}) {
		r.Check(err)
		rows = append(rows, row)
	}
	return rows
}

// expectFilled checks that the table holds what fill wrote, once, and nothing else.
func (r *rig) expectFilled(n int) {
	r.t.Helper()
	rows := r.scan()
	r.require(len(rows) == n, "%d rows, not %d", len(rows), n)
	for i, row := range rows {
		r.require(row.Key == key(i) && len(row.Cells) == 1 && string(row.Cells[0].Value.Data) == key(i), "row %d is %v", i, row)
	}
}

// gfsFiles returns the contents of every GFS file beneath dir.
func (r *rig) gfsFiles(dir string) (contents [][]byte) {
	r.t.Helper()
	listed, err := r.libs.GFS.List(dir)
	r.Check(err)
	for _, f := range listed {
		data, err := r.libs.GFS.ReadFile(f.Path)
		r.Check(err)
		contents = append(contents, data.Bytes())
	}
	return contents
}

// logFiles counts the files in the log of the owner of row.
func (r *rig) logFiles(row string) int {
	return len(r.gfsFiles(protocol.Cell("").LogDir(r.descriptor(r.table.ID(), row).Owner)))
}

// background starts f, and returns a function that waits for it.
func (r *rig) background(f func() error) (wait func()) {
	var g env.Group
	g.Go(r.e, "background", f)
	return func() { r.t.Helper(); r.Check(g.Wait(r.e, "background work")) }
}
