package workload

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/tabletop-sim/tabletop/nodes/bigtable"
	"github.com/tabletop-sim/tabletop/scenarios/settings"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// Table is the name of the table that the workload uses.
const Table = "t"

// The users that clients act as. Only staff may use a private family.
const (
	staff = "staff"
	guest = "guest"
)

// Family describes a column family of the table.
type Family struct {
	Name     string   `yaml:"name" doc:"the family's name"`
	Versions int      `yaml:"versions" doc:"versions kept of each column; 0 is all"`
	Group    string   `yaml:"group" doc:"its locality group"`
	Private  bool     `yaml:"private" doc:"guests may neither read nor write it"`
	Quota    env.Size `yaml:"quota" doc:"bytes that it may store; 0 is no limit"`
}

// Group describes a locality group of the table.
type Group struct {
	Name        string `yaml:"name" doc:"the group's name"`
	Compression string `yaml:"compression" doc:"none, two-pass, snappy or zstd"`
	Bloom       string `yaml:"bloom" doc:"none, row or row-column"`
	InMemory    bool   `yaml:"in_memory" doc:"keep its SSTables in memory"`
}

// families returns the families of the table.
func (c Config) families() []Family {
	switch {
	case len(c.Families) > 0:
		return c.Families
	case c.Kind == Register:
		return []Family{{Name: "f", Versions: 1}}
	default:
		return []Family{{Name: "f", Versions: 1}, {Name: "g", Versions: 3}, {Name: "h"}}
	}
}

func drawSchema(r *rand.Rand, localityGroups int) ([]Family, []Group) {
	groups := make([]Group, localityGroups)
	for i := range groups {
		groups[i] = Group{
			Name:        fmt.Sprint("group", i),
			Compression: pick(r, "none", "none", "none", "none", "snappy", "snappy", "two-pass", "zstd"),
			Bloom:       pick(r, "none", "row", "row-column"),
			InMemory:    chance(r, 20),
		}
	}
	// By whole name f-2:a would come before f:a. By family it comes after.
	families := []Family{{Name: "f", Versions: pick(r, 1, 1, 2)}, {Name: "f-2", Versions: pick(r, 1, 2, 3)}, {Name: "h"}}
	if chance(r, 50) {
		families = append(families, Family{Name: "p", Versions: r.IntN(2), Private: true})
	}
	if chance(r, 25) {
		families = append(families, Family{Name: "q", Versions: 2, Quota: pick[env.Size](r, 256, 2*env.KiB)})
	}
	for i := range families {
		families[i].Group = groups[i%len(groups)].Name
	}
	return families, groups
}

// creation returns the change that creates the table.
func (c Config) creation() bigtable.Change {
	var change bigtable.Change
	for _, g := range c.Groups {
		change.SetGroups = append(change.SetGroups, bigtable.LocalityGroup{
			Name: g.Name, Compression: bigtable.Compression(g.Compression), Bloom: bigtable.Bloom(g.Bloom), InMemory: g.InMemory,
		})
	}
	for _, f := range c.families() {
		family := bigtable.Family{Name: f.Name, Group: f.Group, MaxVersions: f.Versions, Quota: f.Quota}
		if f.Private {
			family.Readers, family.Writers = bigtable.AccessList{staff}, bigtable.AccessList{staff}
		}
		change.AddFamilies = append(change.AddFamilies, family)
	}
	return change
}

// schema returns the table's schema, or says which setting rules it out.
func (c Config) schema() (*bigtable.Schema, error) {
	change := c.creation()
	if _, err := bigtable.NewSchema(Table, nil, change.SetGroups...); err != nil {
		return nil, settings.Within("groups", err)
	}
	if first := c.families()[0]; first.Private || first.Quota > 0 {
		return nil, settings.Errorf("families.0", "every client must be able to write the first family: it cannot be private or have a quota")
	}
	schema, err := bigtable.NewSchema(Table, change.AddFamilies, change.SetGroups...)
	return schema, settings.Within("families", err)
}

// splitKeys divides the rows evenly among the first tablets.
func (c Config) splitKeys() []string {
	var keys []string
	for i := 1; i < c.Tablets; i++ {
		if row := i * c.Rows / c.Tablets; row > 0 {
			// The same for every kind, so that a list made from a workload gets its tablets.
			keys = append(keys, Config{Rows: c.Rows}.Row(row))
		}
	}
	return slices.Compact(keys)
}
