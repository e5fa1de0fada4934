// Package tabletserver is the tablet server of sections 5 and 6 of the Bigtable
// paper. It serves reads and writes of the tablets that it has claimed, keeps one
// commit log for them all, and compacts, splits, merges and hands them over. What
// is inside a tablet belongs to package tablet.
//
// It promises that the operations on a row are linearizable, and that a write is
// applied at most once and is durable when it is acknowledged, whoever else
// believes that they own the tablet. Three things keep that promise:
//
//   - Ownership and files change only by compare-and-swap on the tablet's
//     descriptor, so a deposed server cannot alter them (descriptor.go).
//   - A new owner seals the old one's log before reading it, so a deposed
//     server cannot acknowledge a write (recover.go).
//   - Every read checks the server's Chubby lease against the clock, so a
//     deposed server cannot answer with old data (lock.go).
//
// To follow a write, read write.go, log.go and flush.go. To follow a tablet, read
// load.go, split.go and unload.go.
package tabletserver

import (
	"time"

	"github.com/tabletop-sim/tabletop/nodes/bigtable"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/client"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/metadata"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/protocol"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/script"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/tablet"
	chubbyclient "github.com/tabletop-sim/tabletop/nodes/chubby/client"
	gfsclient "github.com/tabletop-sim/tabletop/nodes/gfs/client"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// A server is one incarnation of a tablet server. It keeps nothing on its own
// disk, and a restart is a new server with no tablets.
type server struct {
	e    env.Env
	cfg  Config
	id   protocol.ServerID
	cell protocol.Cell

	chubby   *chubbyclient.Client
	gfs      *gfsclient.Client
	bigtable *client.Client
	metadata *metadata.Store
	storage  *tablet.Store
	scripts  *script.Runner

	lock      serverLock
	log       *commitLog
	levels    [protocol.Levels]level
	tablets   tabletIndex
	loading   map[protocol.TabletID]*env.Future[env.Empty]
	schemas   map[protocol.TableID]*bigtable.Schema // the latest heard of
	catalogue protocol.CatalogueReader
	leaving   bool

	rowLocks map[rowName]*rowLock
	inLog    map[requestName]bool // numbered, and not yet applied
}

// Run starts a tablet server. It returns once the server has its Chubby lock.
func Run(e env.Env, cfg Config, locks *chubbyclient.Client, files *gfsclient.Client, tables *client.Client) {
	s := &server{
		e: e, cfg: cfg, cell: cfg.Cell, chubby: locks, gfs: files, bigtable: tables,
		id:       protocol.ServerID{Addr: e.Addr(), Incarnation: e.Rand().Uint64()},
		metadata: metadata.NewStore(e, cfg.Cell, locks, tables),
		storage:  tablet.NewStore(e, cfg.Storage, sstableFiles{files}),
		scripts:  script.NewRunner(e, cfg.Script),
		loading:  map[protocol.TabletID]*env.Future[env.Empty]{},
		schemas:  map[protocol.TableID]*bigtable.Schema{},
		rowLocks: map[rowName]*rowLock{},
		inLog:    map[requestName]bool{},
	}
	s.log = newCommitLog(s)
	for i := range s.levels {
		s.levels[i].init(e, cfg)
	}
	s.listen()
	s.register()
	e.Go("lock keeper", s.keepLock)
	if cfg.MajorInterval > 0 {
		e.Go("major compactions", s.eraseRegularly)
	}
}

func (s *server) listen() {
	protocol.Read.HandleAsync(s.e, s.handleRead)
	protocol.Scan.HandleAsync(s.e, s.handleScan)
	protocol.Write.HandleAsync(s.e, s.handleWrite)
	protocol.WriteBatch.HandleAsync(s.e, s.handleWriteBatch)

	protocol.Load.Handle(s.e, s.handleLoad)
	protocol.Unload.Handle(s.e, s.handleUnload)
	protocol.Merge.Handle(s.e, s.handleMerge)
	protocol.Maintain.Handle(s.e, s.handleMaintain)
	protocol.Report.Handle(s.e, s.handleReport)
	protocol.SetSchema.Handle(s.e, s.handleSetSchema)
	protocol.Shutdown.Handle(s.e, s.handleShutdown)
	protocol.SortSegment.Handle(s.e, s.handleSortSegment)
}

// retryBackoff spaces out the attempts at work that must succeed in the end.
func retryBackoff() env.Backoff {
	return env.Backoff{Min: 100 * time.Millisecond, Max: 5 * time.Second}
}
