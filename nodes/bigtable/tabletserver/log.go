package tabletserver

import (
	"time"

	"github.com/tabletop-sim/tabletop/nodes/bigtable/commitlog"
	gfsclient "github.com/tabletop-sim/tabletop/nodes/gfs/client"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// commitLog is the one log that all of a server's tablets share (section 6).
//
// One batch is in flight at a time, and whatever arrives meanwhile forms the next:
// that is group commit. Batches become durable, and are applied, in order.
type commitLog struct {
	e   env.Env
	cfg *Config
	gfs *gfsclient.Client
	dir string

	commit func(*loggedWrite, *commitlog.Record, batchNumber) // applies a durable write
	rolled func()                                             // hears that a file has been closed
	resign func(reason string)                                // ends the process

	// The writes that have not been applied, oldest first, and their records.
	writes  fifo[loggedWrite]
	records fifo[commitlog.Record]

	maxBatch                int         // bytes
	begun, durable, applied batchNumber // the last batch to get so far
	arrival                 env.Cond    // of a write
	progress                env.Cond    // by a writer
	batchApplied            env.Cond

	writers      [2]*logWriter // the active one first
	usualLatency time.Duration // a moving average over appends
	files        int           // named so far
	closed       []*logFile    // and not yet released
}

// batchNumber counts a server's batches from 1.
type batchNumber uint64

// loggedWrite is a write that has a sequence number in a tablet.
type loggedWrite struct {
	write
	tablet *owned
}

func newCommitLog(s *server) *commitLog {
	l := &commitLog{
		e: s.e, cfg: &s.cfg, gfs: s.gfs, dir: s.cell.LogDir(s.id),
		commit: s.commit, rolled: s.releaseLog, resign: s.resign, maxBatch: min(int(s.cfg.LogBatch), commitlog.MaxFrame),
	}
	for i := range l.writers {
		l.writers[i] = &logWriter{file: l.newFile(), backoff: retryBackoff()}
	}
	s.e.Go("group commit", l.run)
	return l
}

// add queues a record. Once it is durable, w is committed.
func (l *commitLog) add(record commitlog.Record, w loggedWrite) {
	l.records.push(record)
	l.writes.push(w)
	l.arrival.Signal()
}

func (l *commitLog) full() bool { return l.writes.len() >= l.cfg.MaxQueue }

// hasWriteTo reports whether a write to row has been added and not yet applied.
func (l *commitLog) hasWriteTo(row rowName) bool {
	records, writes := l.records.waiting(), l.writes.waiting()
	for i := range records {
		if records[i].Row == row.key && writes[i].tablet.Table == row.table {
			return true
		}
	}
	return false
}

// awaitBatch blocks until the next batch has been applied.
func (l *commitLog) awaitBatch() { l.batchApplied.Wait(l.e, "the commit log") }

// run commits one batch after another, for as long as the server lives.
func (l *commitLog) run() {
	for {
		for l.writes.len() == 0 {
			l.arrival.Wait(l.e, "a write to commit")
		}
		n := l.batchLength()
		records, writes := l.records.waiting()[:n], l.writes.waiting()[:n]
		l.e.SetCause(writes[0].cause)
		for i := 1; i < n; i++ {
			l.e.Serves(writes[i].cause)
		}
		l.makeDurable(records)
		l.e.Probe(probeBatchDurable)

		for i := range n {
			l.commit(&writes[i], &records[i], l.durable)
		}
		l.applied = l.durable
		l.records.drop(n)
		l.writes.drop(n)
		l.batchApplied.Broadcast()
	}
}

// batchLength returns how many of the queued writes go into the next batch.
func (l *commitLog) batchLength() int {
	records := l.records.waiting()
	n, size := 1, records[0].Size()
	for ; l.cfg.GroupCommit && n < len(records); n++ {
		if size += records[n].Size(); size > l.maxBatch {
			break
		}
	}
	return n
}
