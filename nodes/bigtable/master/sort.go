package master

import (
	"cmp"
	"fmt"

	"github.com/tabletop-sim/tabletop/nodes/bigtable/protocol"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// sortedLog says where the records of each tablet are after a log has been sorted.
type sortedLog map[protocol.TabletID][]protocol.Run

// sortLog serves a server that needs some tablets' records from a dead server's
// log. The log is sorted once, however many servers take its tablets, and each
// then reads only its own part (section 6).
func (m *master) sortLog(req *protocol.SortLogRequest) (*protocol.SortLogReply, error) {
	outcome := m.sorts[req.Log]
	if outcome == nil {
		outcome = &env.Future[sortedLog]{}
		m.sorts[req.Log] = outcome
		sorted, err := m.sort(req.Log)
		if outcome.Resolve(sorted, err); err != nil {
			delete(m.sorts, req.Log)
		}
	}
	// Callers that have given up on a slow sort are still counted, so refuse when
	// there are more than could really be waiting.
	if !outcome.Done() && m.awaitingSorts >= loadsAtOnce*protocol.Levels*len(m.roster) {
		return nil, fmt.Errorf("%w: too many wait for logs to be sorted", protocol.ErrBusy)
	}
	m.awaitingSorts++
	sorted, err := outcome.Wait(m.e, "a log to be sorted")
	m.awaitingSorts--
	if err != nil {
		return nil, err
	}
	reply := &protocol.SortLogReply{}
	for _, id := range req.Tablets {
		reply.Runs = append(reply.Runs, sorted[id]...)
	}
	return reply, nil
}

// sort seals a log, cuts it into segments and has them sorted side by side on
// different servers. It returns all of the log or an error, and never changes it.
func (m *master) sort(log protocol.ServerID) (sortedLog, error) {
	if alive, err := m.store.Alive(log); alive || err != nil {
		return nil, cmp.Or(err, error(protocol.ErrOwned))
	}
	files, err := m.files.Seal(m.cfg.Cell.LogDir(log))
	if err != nil {
		return nil, err
	}
	var segments []protocol.SortSegmentRequest
	for _, file := range files {
		info, size := file.Info(), int(m.cfg.SortSegment)
		for from := 0; from < info.Length; from += size {
			segments = append(segments, protocol.SortSegmentRequest{Log: log, File: info.Path, From: from, To: min(from+size, info.Length)})
		}
	}
	runs := make([][]protocol.Run, len(segments))
	err = env.InParallel(m.e, "sort a log", len(segments), 2*len(m.roster)+1, func(i int) (err error) {
		runs[i], err = m.sortSegment(segments[i])
		return err
	})
	if err != nil {
		return nil, err
	}
	sorted := sortedLog{}
	for _, ofSegment := range runs {
		for _, run := range ofSegment {
			sorted[run.Tablet] = append(sorted[run.Tablet], run)
		}
	}
	m.e.Note(LogSorted{log, len(segments)})
	m.e.Probe(probeLogSorted)
	return sorted, nil
}

// sortAttempts is how many servers are asked to sort one segment.
const sortAttempts = 3

func (m *master) sortSegment(segment protocol.SortSegmentRequest) ([]protocol.Run, error) {
	for range sortAttempts {
		s := m.nextSorter()
		if s == nil {
			break
		}
		// Each attempt has its own output, since an earlier one may still be writing.
		req := segment
		req.Server, req.Output = s.id, fmt.Sprintf("%s/%x", m.cfg.Cell.SortedLogDir(req.Log), m.e.Rand().Uint64())
		if reply, err := m.ask(s, protocol.SortSegment, &req, env.Size(req.To-req.From)); err == nil {
			return reply.Runs, nil
		}
		m.e.Probe(probeSortRetried)
	}
	return nil, fmt.Errorf("%w: no server could sort %s", protocol.ErrBusy, segment.File)
}

// nextSorter returns the servers that answer, in rotation.
func (m *master) nextSorter() *server {
	for range m.roster {
		m.sorter = (m.sorter + 1) % len(m.roster)
		if s := m.roster[m.sorter]; s.answering {
			return s
		}
	}
	return nil
}
