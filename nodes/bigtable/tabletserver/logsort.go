package tabletserver

import (
	"strings"

	"github.com/tabletop-sim/tabletop/nodes/bigtable/commitlog"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/protocol"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// A dead server's tablets go to many others, and each needs only a little of its
// log. So the master has the log sorted by tablet, in segments and on many servers
// at once, and each new owner reads only its own runs (section 6).

// handleSortSegment sorts one segment of a sealed log into a new file. The log
// itself is left alone, so a failure here loses nothing.
func (s *server) handleSortSegment(req *protocol.SortSegmentRequest) (*protocol.SortSegmentReply, error) {
	if err := s.checkAddressee(req.Server); err != nil {
		return nil, err
	}
	records, err := s.readSegment(req.File, req.From, req.To)
	if err != nil || len(records) == 0 {
		return &protocol.SortSegmentReply{}, err
	}
	sorted, extents := commitlog.Sort(s.e, commitlog.Salt(req.Output), records)
	s.e.Probe(probeSegmentSorted)
	reply := &protocol.SortSegmentReply{}
	for _, x := range extents {
		reply.Runs = append(reply.Runs, protocol.Run{
			Tablet: protocol.TabletID(x.Tablet), File: req.Output, Offset: x.Offset, Length: x.Length,
		})
	}
	return reply, s.gfs.WriteFile(req.Output, sorted, 0)
}

// readSegment returns the records in the frames that begin in [from, to).
func (s *server) readSegment(name string, from, to int) ([]commitlog.Record, error) {
	f, err := s.gfs.Open(name)
	if err != nil {
		return nil, err
	}
	length, err := f.Length()
	if err != nil {
		return nil, err
	}
	// The last frame may end after the segment does, but an appended one stays
	// within its chunk.
	chunk := f.ChunkSize()
	end := min(length, to+f.MaxRecord(), (to+chunk-1)/chunk*chunk)
	if from == 0 && strings.HasSuffix(name, oversize) {
		end = length
	}
	data, err := f.ReadAt(from, end-from)
	if err != nil {
		return nil, err
	}
	return commitlog.Read(s.e, commitlog.Salt(name), data, to-from), nil
}

// readSortedLog has the master seal and sort a dead server's log, unless it has,
// and returns the records of some tablets.
func (s *server) readSortedLog(log protocol.ServerID, ids []protocol.TabletID) ([]commitlog.Record, error) {
	req := &protocol.SortLogRequest{Log: log, Tablets: ids}
	reply, err := s.bigtable.CallMaster(protocol.SortLog, req, s.cfg.LogSortTimeout)
	if err != nil {
		return nil, err
	}
	var records []commitlog.Record
	var readers env.Group
	for _, run := range reply.Runs {
		readers.Go(s.e, "sorted log reader", func() error {
			more, err := s.readRun(run)
			records = append(records, more...)
			return err
		})
	}
	err = readers.Wait(s.e, "the runs of a sorted log")
	return records, err
}

func (s *server) readRun(run protocol.Run) ([]commitlog.Record, error) {
	f, err := s.gfs.Open(run.File)
	if err != nil {
		return nil, err
	}
	data, err := f.ReadAt(run.Offset, run.Length)
	if err != nil {
		return nil, err
	}
	return commitlog.ReadSorted(s.e, commitlog.Salt(run.File), data)
}
