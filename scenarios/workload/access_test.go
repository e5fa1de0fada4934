package workload

import (
	"testing"

	"github.com/tabletop-sim/tabletop/model/spec"
	"github.com/tabletop-sim/tabletop/nodes/bigtable"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/client"
	"github.com/tabletop-sim/tabletop/sim/env"
)

func TestWrongRefusalsAndWrongPermissionsAreViolations(t *testing.T) {
	w := &Workload{cfg: Config{Families: []Family{{Name: "f"}, {Name: "p", Private: true}, {Name: "q", Quota: 1}}}}
	deleteRow := spec.Op{Kind: spec.Mutate, Mutations: []spec.Mutation{{Kind: spec.DeleteRow}}}
	for i, c := range []struct {
		guest bool
		op    spec.Op
		err   error
		wrong bool
	}{
		{true, spec.Op{Column: "p:a"}, nil, true},
		{true, deleteRow, nil, true},
		{true, spec.Op{Filter: &spec.Filter{Families: []string{"p"}}}, nil, true},
		{true, spec.Op{Column: "p:a"}, bigtable.ErrDenied, false},
		{true, spec.Op{Column: "f:a"}, bigtable.ErrDenied, true},
		{false, spec.Op{Column: "p:a"}, bigtable.ErrDenied, true},
		{false, spec.Op{Column: "q:a"}, bigtable.ErrQuota, false},
		{false, spec.Op{Column: "f:a"}, bigtable.ErrQuota, true},
		{false, spec.Op{Column: "f:a"}, client.ErrUnavailable, false},
	} {
		if complaint := (&session{Workload: w, guest: c.guest}).judge(&c.op, c.err); (complaint != "") != c.wrong {
			t.Errorf("case %d: complaint %q", i, complaint)
		}
	}
}

func TestValueWithTheWrongFillerIsNotTheValueWritten(t *testing.T) {
	c := codec{meanSize: 100}
	blob := c.blob("f:q", "v1.")
	if c.text("f:q", blob) != "v1." || c.text("f:q", env.Blob{Data: blob.Data, Filler: blob.Filler - 1}) == "v1." {
		t.Errorf("%+v", blob)
	}
}
