package master

import (
	"slices"
	"time"

	"github.com/tabletop-sim/tabletop/nodes/bigtable/protocol"
	"github.com/tabletop-sim/tabletop/nodes/chubby"
	chubbyclient "github.com/tabletop-sim/tabletop/nodes/chubby/client"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// server is what the master knows of one tablet server.
type server struct {
	id      protocol.ServerID
	tablets []*tablet // that it has, or is being given

	asked     bool // the first request for a report is over
	answered  bool // some request has succeeded
	answering bool // the latest one has
	marked    bool // draining or evicted
	dead      bool
	changed   env.Cond

	// lingering is since when it has held its lock and not answered, or zero.
	lingering env.Time

	// shunnedUntil follows a failed load. The server may be cut off from GFS.
	shunnedUntil env.Time

	loads [protocol.Levels]env.Semaphore
}

// ask calls s, and gives up early if s is found dead. It allows time for the server
// to read or write the given amount of data.
func (m *master) ask[Req, Reply env.Message](s *server, method env.Method[Req, Reply], req Req, data env.Size) (Reply, error) {
	var outcome env.Future[Reply]
	method.Start(m.e, s.id.Addr, req, callTimeout+time.Duration(data/env.MiB)*timePerMiB, func(reply Reply, err error) {
		outcome.Resolve(reply, err)
		s.changed.Broadcast()
	})
	for !outcome.Done() && !s.dead {
		s.changed.Wait(m.e, "an answer from a tablet server")
	}
	outcome.Resolve(*new(Reply), protocol.ErrWrongServer)
	return outcome.Wait(m.e, "nothing")
}

// watchServers keeps the roster in step with the servers directory.
func (m *master) watchServers() error {
	_, err := m.session.Open(m.cfg.Cell.ServersDir(), chubbyclient.Options{
		Events:  chubby.ChildEvents,
		OnEvent: func(chubby.Event) { m.relist.request() },
	})
	if err == nil {
		err = m.listServers()
	}
	m.relist.start(m.e, "list the servers", m.cfg.SurveyPeriod, m.listServers)
	return err
}

func (m *master) listServers() error {
	before := slices.Clone(m.roster)
	entries, err := m.locks.List(m.cfg.Cell.ServersDir())
	if err != nil {
		return err
	}
	listed := make(map[protocol.ServerID]bool, len(entries))
	for _, entry := range entries {
		id, err := protocol.ParseServerID(entry.Name)
		if err != nil {
			continue // not a server's file
		}
		// A server that was buried during the listing returns for a moment,
		// and is buried again when it fails to report.
		if listed[id] = true; m.servers[id] == nil {
			m.enrol(id)
		}
		m.servers[id].marked = entry.Stat.Length > 0
	}
	for _, s := range before {
		if !listed[s.id] {
			m.bury(s)
		}
	}
	return nil
}

func (m *master) enrol(id protocol.ServerID) {
	s := &server{id: id}
	for level := range s.loads {
		s.loads[level].Slots = loadsAtOnce
	}
	m.servers[id], m.roster = s, append(m.roster, s)
	m.e.Go("watch "+id.String(), func() { m.watch(s) })
}

const (
	reportTimeout = 2 * time.Second
	// startingTime is allowed for a new server to lock the file that it has made.
	startingTime = time.Second
	// suspectsAtOnce keeps the master from swamping Chubby when thousands fall silent.
	suspectsAtOnce = 64
)

// watch asks s for reports until it is dead.
func (m *master) watch(s *server) {
	enrolled := m.e.Now()
	for backoff := (env.Backoff{Min: 50 * time.Millisecond, Max: time.Second}); !s.dead; {
		asked := m.e.Now()
		report, err := protocol.Report.Call(m.e, s.id.Addr, &protocol.ServerRequest{Server: s.id}, reportTimeout)
		s.asked, s.answered, s.answering = true, s.answered || err == nil, err == nil
		s.changed.Broadcast()
		if err == nil {
			s.lingering = 0
			m.takeReport(s, report, asked)
			m.e.Sleep(env.Jitter(m.e.Rand(), m.cfg.ReportPeriod))
			continue
		}
		if m.e.Now().Sub(enrolled) > startingTime {
			m.inquiry.Acquire(m.e, "a turn to try a silent server's lock")
			m.suspect(s)
			m.inquiry.Release()
		}
		backoff.Sleep(m.e)
	}
}

// mark writes in a server's file, where the next master will find it too.
func (m *master) mark(s *server, marker string) error {
	// Through a handle, since a write by name would create a file that has gone.
	file, err := m.session.Open(m.cfg.Cell.ServerFile(s.id), chubbyclient.Options{})
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err = file.SetContents([]byte(marker)); err == nil {
		s.marked = marker != ""
	}
	return err
}
