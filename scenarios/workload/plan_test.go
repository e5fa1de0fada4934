package workload

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tabletop-sim/tabletop/model/spec"
)

func planOf(c Config, seed uint64) Config {
	return c.Expand(rand.New(rand.NewPCG(seed, 0)), 5, 150*time.Second)
}

func TestRegisterUsesFiveOperationsAtItsRate(t *testing.T) {
	plan := planOf(DefaultConfig(), 1).Operations
	kinds := map[spec.Kind]bool{}
	for _, o := range plan {
		op := o.request("f")
		kinds[op.Kind] = len(op.Mutations) == 0
	}
	want := map[spec.Kind]bool{spec.Get: true, spec.Put: true, spec.Delete: true, spec.CAS: true, spec.Increment: true}
	if !reflect.DeepEqual(kinds, want) || len(plan) < 2800 || len(plan) > 3200 {
		t.Errorf("%d operations in 150 s at 20 a second, of kinds %v", len(plan), kinds)
	}
}

func TestDrawnWorkloadsAreValidListsOfUniqueValues(t *testing.T) {
	const seeds = 12
	total := 0
	for seed := range uint64(seeds) {
		drawn := Draw(rand.New(rand.NewPCG(seed, 1)), seed%2 == 0)
		list := planOf(drawn, seed)
		for _, err := range []error{drawn.Validate(), list.Validate(), list.Fits(5, 150*time.Second)} {
			if err != nil {
				t.Fatalf("seed %d: %v", seed, err)
			}
		}
		if !reflect.DeepEqual(list, planOf(drawn, seed)) || !reflect.DeepEqual(list.splitKeys(), drawn.splitKeys()) {
			t.Fatalf("seed %d: the list does not repeat", seed)
		}
		written := map[string]bool{}
		for _, o := range list.Operations {
			for _, m := range append(o.Mutations, Mutation{Value: o.Value}) {
				if written[m.Value] && m.Value != "" {
					t.Fatalf("seed %d: %q is written twice", seed, m.Value)
				}
				written[m.Value] = true
			}
		}
		total += len(list.Operations)
	}
	if total < 2000*seeds {
		t.Errorf("%d operations a run, want at least 2000", total/seeds)
	}
}

func TestRowKeysRise(t *testing.T) {
	c := Config{Kind: Rich, Rows: 1500}
	for i := 1; i < c.Rows; i++ {
		if c.Row(i-1) >= c.Row(i) {
			t.Fatalf("row %d is %q, after %q", i, c.Row(i), c.Row(i-1))
		}
	}
}

func TestQuietSpellsHaveNoWrites(t *testing.T) {
	c := DefaultConfig()
	c.Quiet = 20 * time.Second
	writes := slices.DeleteFunc(planOf(c, 1).Operations, func(o Operation) bool { return !o.isMutation() })
	var longest time.Duration
	for i := 1; i < len(writes); i++ {
		longest = max(longest, writes[i].At-writes[i-1].At)
	}
	if longest < 15*time.Second || longest > 30*time.Second {
		t.Errorf("the longest time between writes is %v", longest)
	}
}

func TestImpossibleListsAreRefused(t *testing.T) {
	for want, o := range map[string]Operation{
		`operations.1.op: "fetch" is not`: {Op: "fetch", Row: "a"},
		"needs a row":                     {Op: "get"},
		"no such column family":           {Op: "put", Row: "a", Column: "z:q"},
		"family:qualifier":                {Op: "put", Row: "a", Column: "f"},
		"limits its versions":             {Op: "mutate", Row: "a", Mutations: []Mutation{{Op: "delete-versions", Column: "g:q"}}},
		"can hold only integers":          {Op: "put", Row: "a", Column: "f:q", Value: "x"},
		"not a regular expression":        {Op: "scan", Pattern: "("},
	} {
		c := DefaultConfig()
		c.Kind, c.Operations = List, []Operation{{Op: "increment", Row: "a", Delta: 1}, o}
		if err := c.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %s", o, err, want)
		}
	}
}
