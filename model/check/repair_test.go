package check

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/tabletop-sim/tabletop/model/spec"
)

// repaired reports whether repair alone finds a legal order of every object.
func repaired(h *spec.History, shortest int, budget int64) bool {
	objects, _ := partition(h)
	for _, o := range objects {
		s := newSearch(h, o, shortest)
		s.study()
		s.limit = budget
		if s.repair(); s.furthest.frontier < len(s.definite) {
			return false
		}
	}
	return true
}

func TestRepairFindsLegalOrdersAndNoOthers(t *testing.T) {
	legal, found := 0, 0
	const histories = 1500
	for seed := range uint64(histories) {
		r := rand.New(rand.NewPCG(seed, 0))
		kinds := [][]spec.Kind{registerKinds, richKinds, richKinds, {spec.Mutate, spec.Mutate, spec.Read}}[seed%4]
		h := shape{ops: 4 + r.IntN(7), clients: 1 + r.IntN(4), rows: 1, unknown: 20 * r.IntN(4), kinds: kinds}.generate(r)
		for range r.IntN(5) {
			spoil(r, h)
		}
		var ops []*spec.Op
		for i := range h.Ops {
			ops = append(ops, &h.Ops[i])
		}
		want, got := bruteForce(h.Initial(spec.OnRow, ""), ops), repaired(h, 1+r.IntN(3), 1000)
		if got && !want {
			t.Fatalf("seed %d: an illegal history was repaired", seed)
		}
		if want {
			legal++
		}
		if got {
			found++
		}
	}
	if legal > histories*9/10 || found < legal*9/10 {
		t.Errorf("%d histories are legal, and an order was found for %d", legal, found)
	}
}

// Each file is a row from a run of chaos that the search of all orders cannot decide. It has
// some twenty unknown writes to several columns, or a write that overlaps 150 operations.
func TestHardRowsGetAVerdict(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.jsonl") // fails only for a malformed pattern
	if len(paths) == 0 {
		t.Fatal("no histories")
	}
	for _, path := range paths {
		file, err := os.Open(path)
		if err != nil {
			t.Fatal(err)
		}
		defer file.Close()
		h, err := spec.ReadHistory(file, path)
		if err != nil {
			t.Fatal(err)
		}
		if report := History(h, baseBudget/10); report.Verdict != Pass {
			t.Errorf("%s: %s %v", path, report.Verdict, report.Undecided)
		}
	}
}
