package trace

import (
	"slices"
	"testing"
	"time"

	"github.com/tabletop-sim/tabletop/nodes/gfs"
)

func TestALeaseToldLateDoesNotReplaceANewerOne(t *testing.T) {
	s := newGFSState(&memory{now: func() time.Duration { return 0 }})
	s.observe("master/0", gfs.ChunkCreated{Handle: 7, Path: "/log"})
	s.observe("master/1", gfs.LeaseGranted{Handle: 7, Version: 3, Primary: "chunkserver/2"})
	s.observe("master/0", gfs.LeaseGranted{Handle: 7, Version: 2, Primary: "chunkserver/1"})
	if got, want := s.table.current[7].Cells, []string{"/log", "7", "3", "chunkserver/2", ""}; !slices.Equal(got, want) {
		t.Fatalf("the chunk is shown as %q, want %q", got, want)
	}
}
