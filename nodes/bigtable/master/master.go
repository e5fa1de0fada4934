// Package master is the Bigtable master (sections 5 and 5.2 of the paper). It
// assigns tablets to servers, notices servers come and go, balances their load,
// starts merges, changes schemas, coordinates the sorting of dead servers' logs,
// and collects garbage in GFS. No client data passes through it.
//
// The master keeps nothing of its own. It derives what there is to do, again and
// again, from Chubby, METADATA and the servers' reports, so a message that is lost
// or a master that dies costs only time. And it only suggests: a server claims a
// tablet in METADATA for itself, so a master that has been deposed, or is simply
// wrong, cannot give one tablet to two servers.
package master

import (
	"fmt"
	"slices"
	"time"

	"github.com/tabletop-sim/tabletop/nodes/bigtable/client"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/metadata"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/protocol"
	"github.com/tabletop-sim/tabletop/nodes/chubby"
	chubbyclient "github.com/tabletop-sim/tabletop/nodes/chubby/client"
	gfsclient "github.com/tabletop-sim/tabletop/nodes/gfs/client"
	"github.com/tabletop-sim/tabletop/sim/env"
)

type master struct {
	e       env.Env
	cfg     Config
	locks   *chubbyclient.Client
	session *chubbyclient.Session // the one that holds the master lock
	files   *gfsclient.Client
	store   *metadata.Store

	servers map[protocol.ServerID]*server // those not known to be dead
	roster  []*server                     // the same, in order of arrival
	relist  chore
	inquiry env.Semaphore // bounds the servers that are under suspicion

	tables  map[protocol.TableID]*table
	surveys [protocol.Levels]chore

	placing     [protocol.Levels]int // assignments under way
	placed      env.Cond
	rearranging int // moves and merges under way

	catalogue        *protocol.Catalogue // the latest seen
	catalogueChanged env.Cond
	reader           protocol.CatalogueReader
	finishing        map[protocol.TableID]bool // tables whose change a task is seeing through

	sorts         map[protocol.ServerID]*env.Future[sortedLog]
	awaitingSorts int
	sorter        int // the place in the roster of the last server asked to sort
}

// Run waits to become the active master, and then starts its work. The process
// exits when it stops being the master.
func Run(e env.Env, cfg Config, locks *chubbyclient.Client, files *gfsclient.Client, tables *client.Client) {
	m := &master{
		e: e, cfg: cfg, locks: locks, files: files, store: metadata.NewStore(e, cfg.Cell, locks, tables),
		servers:   map[protocol.ServerID]*server{},
		tables:    map[protocol.TableID]*table{},
		inquiry:   env.Semaphore{Slots: suspectsAtOnce},
		catalogue: &protocol.Catalogue{},
		finishing: map[protocol.TableID]bool{},
		sorts:     map[protocol.ServerID]*env.Future[sortedLog]{},
	}
	if err := m.start(); err != nil {
		e.Exit(fmt.Sprintf("cannot start as the master: %v", err))
	}
}

// start takes the four steps of section 5.2.
func (m *master) start() error {
	// 1. Take the master lock.
	if err := m.takeLock(); err != nil {
		return err
	}
	m.e.Note(Active{m.cfg.Cell})
	m.e.Probe(probeActive)

	// 2. Find the live servers in Chubby.
	if err := m.watchServers(); err != nil {
		return err
	}

	// 3. Ask each which tablets it has. One that does not answer keeps them all
	// the same: only its death or its own release frees a tablet.
	for _, s := range slices.Clone(m.roster) {
		for !s.asked && !s.dead {
			s.changed.Wait(m.e, "a tablet server's first report")
		}
		if !s.answered {
			m.e.Probe(probeSilentAtStart)
		}
	}

	// 4. Scan METADATA for the tablets that nobody has. Each level can be read
	// only once the one before it is served.
	for level := range m.surveys {
		m.surveys[level].start(m.e, "survey", m.cfg.SurveyPeriod, func() error { return m.survey(level) })
		m.surveys[level].request()
	}

	new(chore).start(m.e, "tend", m.cfg.BalancePeriod, m.tend)
	new(chore).start(m.e, "collect garbage", m.cfg.CollectPeriod, m.collect)
	protocol.Notice.HandleAsync(m.e, m.notice)
	protocol.SortLog.Handle(m.e, m.sortLog)
	protocol.ChangeTable.Handle(m.e, m.changeTable)
	protocol.Operate.Handle(m.e, m.operate)
	protocol.Usage.Handle(m.e, m.usage)
	return nil
}

// takeLock blocks until this process holds the master lock and has published its
// address. From then on, the end of its Chubby session is the end of the process.
func (m *master) takeLock() (err error) {
	if err = m.locks.MakeDirectory(m.cfg.Cell.ServersDir()); err != nil {
		return err
	}
	if m.session, err = m.locks.Session(); err != nil {
		return err
	}
	lock, err := m.session.Open(m.cfg.Cell.MasterFile(), chubbyclient.Options{Create: chubbyclient.CreateIfAbsent})
	if err != nil {
		return err
	}
	if err = lock.Acquire(chubby.Exclusive); err != nil {
		return err
	}
	m.session.Watch(func(state chubbyclient.State) {
		if state == chubbyclient.Expired {
			m.e.Go("resign", m.resign)
		}
	})
	_, err = lock.SetContents([]byte(m.e.Addr()))
	return err
}

func (m *master) resign() {
	m.e.Probe(probeResigned)
	m.e.Note(Resigned{})
	m.e.Exit("the master's Chubby session has expired")
}

// tend does the work that is never urgent.
func (m *master) tend() error {
	m.drain()
	m.balance()
	m.mergeSmallTablets()
	return m.enforceQuotas()
}

// These bound a call that a server answers only after real work. Giving up does not
// stop that work, and the master finds out later how it went.
const (
	callTimeout = 15 * time.Second
	timePerMiB  = 500 * time.Millisecond
)
