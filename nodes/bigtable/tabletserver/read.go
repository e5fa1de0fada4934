package tabletserver

import (
	"fmt"

	"github.com/tabletop-sim/tabletop/nodes/bigtable/protocol"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/tablet"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// maxScanBytes bounds the work of one Scan call, whatever the client asks for.
const maxScanBytes = 16 << 20

func (s *server) handleRead(req *protocol.ReadRequest, to env.Responder[*protocol.ReadReply]) {
	s.queueRead(req.Table, (*server).read, req, to)
}

func (s *server) handleScan(req *protocol.ScanRequest, to env.Responder[*protocol.ScanReply]) {
	s.queueRead(req.Table, (*server).scan, req, to)
}

// queueRead has one of a table's handlers answer req with what read returns.
func (s *server) queueRead[Req, Reply env.Message](table protocol.TableID, read func(*server, Req) (Reply, error), req Req, to env.Responder[Reply]) {
	queued := s.levelOf(table).handlers.submit(func() {
		if reply, err := read(s, req); err != nil {
			to.Fail(err)
		} else {
			to.Reply(reply)
		}
	})
	if !queued {
		to.Fail(protocol.ErrBusy)
	}
}

// readable returns the tablet that holds row, if what it holds at this instant is
// certain to be current. The caller must take its snapshot before it next blocks.
func (s *server) readable(table protocol.TableID, row string) (*owned, error) {
	t, err := s.servingRow(table, row)
	if err == nil && !s.holdsLock() {
		// A write is fenced by the seal on the log. A read touches nothing
		// that a new owner could have sealed.
		s.e.Probe(probeReadWithoutLease)
		return nil, protocol.ErrNotServing
	}
	return t, err
}

// read returns one row from the merged view of the memtable and the SSTables
// (section 5.3).
func (s *server) read(req *protocol.ReadRequest) (*protocol.ReadReply, error) {
	t, err := s.readable(req.Table, req.Row)
	if err != nil {
		return nil, err
	}
	t.operations++
	if s.e.Tracing() {
		s.e.Log(req.Row, fmt.Sprintf("reads %v as of mutation %d", t.Tablet, t.data.Seq()))
	}
	row, err := t.data.Get(req.User, req.Row, &req.Filter)
	return &protocol.ReadReply{Row: row}, err
}

// scan returns whole rows from the start of a range, and says where to go on.
func (s *server) scan(req *protocol.ScanRequest) (*protocol.ScanReply, error) {
	t, err := s.readable(req.Table, req.Range.Start)
	if err != nil {
		return nil, err
	}
	if s.e.Tracing() {
		s.e.Log(req.Range.Start, fmt.Sprintf("scans %v as of mutation %d", t.Tablet, t.data.Seq()))
	}
	limit := tablet.Limit{Rows: req.MaxRows, Bytes: maxScanBytes}
	if req.MaxBytes > 0 {
		limit.Bytes = min(req.MaxBytes, maxScanBytes)
	}
	batch, err := t.data.Scan(req.User, req.Range, &req.Filter, limit)
	if err != nil {
		return nil, err
	}
	t.operations += uint64(len(batch.Rows))
	reply := &protocol.ScanReply{Rows: batch.Rows, Next: t.Range.End}
	if batch.More {
		reply.Next = batch.Next
	}
	if req.Script != "" {
		return s.scripts.Run(req.Script, reply)
	}
	return reply, nil
}
