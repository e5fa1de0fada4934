package paxos

import (
	"reflect"
	"testing"
)

func TestRecordReadsBackWholeOrNotAtAll(t *testing.T) {
	want := record{
		Promised: 300, Chosen: 7, Mark: "paxos/mark-1",
		Snapshot: &snapshot{Slot: 7, Epoch: 4, Rejoins: []uint64{0, 1 << 63, 5}, State: []byte("state")},
		Votes: []vote{
			{Slot: 8, Ballot: 4, Entry: entry{Epoch: 4, Value: []byte("value")}},
			{Slot: 9, Ballot: 300, Entry: entry{Epoch: 4, Rejoin: &rejoin{Replica: 0, Nonce: 1 << 60}}},
			{Slot: 10, Ballot: 300, Entry: entry{Epoch: 300}},
		},
	}
	data := want.encode(nil)
	if got, ok := decodeRecord(data); !ok || !reflect.DeepEqual(got, want) {
		t.Errorf("read back %+v, %v", got, ok)
	}
	for n := range data {
		if got, ok := decodeRecord(data[:n]); ok && (got.Snapshot != nil || len(got.Votes) != len(want.Votes)) {
			t.Errorf("the first %d bytes read as %+v", n, got)
		}
	}
}
