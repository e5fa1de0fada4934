package paxos

import (
	"bytes"
	"errors"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/tabletop-sim/tabletop/sim"
	"github.com/tabletop-sim/tabletop/sim/env"
	"github.com/tabletop-sim/tabletop/sim/simtest"
)

// writeLog writes a log of random records, and passes them to then.
func writeLog(t *rapid.T, then func(e env.Env, f *logFile, written []record)) {
	values := rapid.SliceOfN(rapid.SliceOfN(rapid.Byte(), 1, 20), 1, 5).Draw(t, "values")
	simtest.New(t, sim.Options{}).Do("replica", time.Minute, func(e env.Env) {
		written := []record{{Promised: 1, Snapshot: &snapshot{State: values[0]}}}
		f, err := createLogFile(e, written[0])
		for i, value := range values[1:] {
			written = append(written, record{Promised: 1, Votes: []vote{{Slot: Slot(i + 1), Ballot: 1, Entry: entry{Value: value}}}})
			err = errors.Join(err, f.append(written[i+1]))
		}
		env.Assert(err == nil, "the disk works")
		then(e, f, written)
	})
}

// readsBack reports whether the log holds exactly want, or else why it cannot be read.
func readsBack(e env.Env, want []record) (bool, error) {
	got, err := readLogFile(e, false)
	if err != nil {
		return false, err
	}
	got[0].Mark = ""
	return bytes.Equal(env.Encode(got), env.Encode(want)), nil
}

func TestDamageToSyncedRecordsIsNeverTakenForATornWrite(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		at, cut := rapid.IntRange(0, 1000).Draw(t, "at"), rapid.Bool().Draw(t, "cut")
		flips := rapid.SliceOfN(rapid.ByteRange(1, 255), 1, 100).Draw(t, "flips")
		var err error
		writeLog(t, func(e env.Env, f *logFile, written []record) {
			log, _ := readFile(e, logName)
			log, at = slices.Clone(log), at%len(log)
			if cut {
				f.log.Truncate(max(at, 1))
			} else {
				for i := 0; i < len(flips) && at+i < len(log); i++ {
					log[at+i] ^= flips[i]
				}
				_ = f.log.WriteAt(0, env.Bytes(log))
			}
			_, err = readsBack(e, written)
		})
		equal(t, "whether the damage was reported", errors.Is(err, errDamaged), true)
	})
}

func TestTornRecordOrTornMarkLosesNothingThatWasSynced(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		garbage, inMark := rapid.SliceOfN(rapid.Byte(), 1, 40).Draw(t, "garbage"), rapid.Bool().Draw(t, "in the mark")
		var same bool
		var err error
		writeLog(t, func(e env.Env, f *logFile, written []record) {
			if inMark {
				_ = f.mark.WriteAt(0, env.Bytes(garbage))
			} else {
				_ = f.log.Append(env.Bytes(garbage))
			}
			same, err = readsBack(e, written)
		})
		equal(t, "the error", err, nil)
		equal(t, "whether the records are the same", same, true)
	})
}

func TestWellFramedNonsenseIsDamage(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		_, _, err := decodeRecords(frame(append(newFrame(0), rapid.SliceOf(rapid.Byte()).Draw(t, "payload")...)))
		equal(t, "whether the damage was reported", errors.Is(err, errDamaged), true)
	})
}
