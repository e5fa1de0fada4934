package workload

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/tabletop-sim/tabletop/scenarios/settings"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// The kinds of workload.
const (
	Register = "register" // get, put, delete, cas and increment, on single columns
	Rich     = "rich"     // the whole of Bigtable's data model
	List     = "list"     // exactly Config.Operations
	None     = "none"     // no table and no operations
)

// Config is the workload section of a scenario.
type Config struct {
	Kind      string   `yaml:"kind" doc:"register, rich, list or none"`
	Rows      int      `yaml:"rows" doc:"rows that the clients choose among"`
	Rate      float64  `yaml:"rate" doc:"operations a second, all clients together"`
	ValueSize env.Size `yaml:"value_size" doc:"mean size of a value; all but a few bytes are filler"`
	Tablets   int      `yaml:"tablets" doc:"tablets that the table starts with"`
	Mix       Mix      `yaml:"mix" doc:"relative weights of the operations"`

	HotPercent       int           `yaml:"hot_percent" doc:"share of operations that go to three hot rows"`
	RacePercent      int           `yaml:"race_percent" doc:"share of operations that follow the last on its column within milliseconds"`
	ImpatientPercent int           `yaml:"impatient_percent" doc:"share of operations with a deadline of a few seconds or less"`
	Quiet            time.Duration `yaml:"quiet" doc:"mean length of the spells without writes, which fill a third of the run; 0 is none"`
	StaleClients     int           `yaml:"stale_clients" doc:"clients that seldom do anything, so that their location caches go stale"`
	Guests           int           `yaml:"guests" doc:"clients that may not use private families"`
	Window           int           `yaml:"window" doc:"operations that a client may have in progress"`
	MostInDoubt      int           `yaml:"most_in_doubt" doc:"writes to a row are skipped while this many are in progress, or unknown since it last answered"`

	Families   []Family    `yaml:"families" doc:"column families; none gives the usual ones for the kind"`
	Groups     []Group     `yaml:"groups" doc:"locality groups"`
	Operations []Operation `yaml:"operations" doc:"what a list workload does"`
}

// Mix weighs the operations. A register workload uses only the first five.
type Mix struct {
	Get             int `yaml:"get" doc:"reads of one column"`
	Put             int `yaml:"put" doc:"writes of one column"`
	Delete          int `yaml:"delete" doc:"deletions of one column"`
	CAS             int `yaml:"cas" doc:"conditional writes"`
	Increment       int `yaml:"increment" doc:"increments of a counter"`
	Append          int `yaml:"append" doc:"appends to a column"`
	Mutate          int `yaml:"mutate" doc:"atomic changes to several columns, with timestamps and every kind of deletion"`
	Read            int `yaml:"read" doc:"reads of a row, some through a filter"`
	Scan            int `yaml:"scan" doc:"scans of a range of rows"`
	Batch           int `yaml:"batch" doc:"batches of writes to several rows"`
	ReadModifyWrite int `yaml:"read_modify_write" doc:"single-row transactions"`
}

// DefaultConfig returns a register workload on 50 rows.
func DefaultConfig() Config {
	return Config{
		Kind: Register, Rows: 50, Rate: 20, ValueSize: 512, Tablets: 4,
		Mix: Mix{
			Get: 35, Put: 25, Delete: 5, CAS: 15, Increment: 12,
			Append: 6, Mutate: 25, Read: 35, Scan: 5, Batch: 3, ReadModifyWrite: 4,
		},
		HotPercent: 20, RacePercent: 10, Window: 1, MostInDoubt: 5,
	}
}

// Draw returns a random workload of 2,000 operations in two and a half minutes. A busy
// one writes about as often as it reads. It leaves some kinds of operation out
// altogether, since one kind can repair the damage that would have exposed a bug in another.
func Draw(r *rand.Rand, busy bool) Config {
	c := DefaultConfig()
	c.Kind = pick(r, Rich, Rich, Rich, Rich, Register)
	c.Rate = 13.4
	c.Rows, c.Tablets = pick(r, 8, 8, 20, 20, 40, 40), pick(r, 1, 1, 2, 2, 3, 5)
	c.ValueSize = pick[env.Size](r, 0, 30, 60, 120, 250)
	// The few writes of a run that mostly reads stay longer in the log before a flush makes them safe.
	reading, groups := pick(r, 6, 16, 24, 24), pick(r, 1, 1, 1, 1, 2)
	if busy {
		c.Rows, c.Tablets = pick(r, 8, 20, 40, 40, 80, 150), pick(r, 1, 2, 3, 5, 8)
		reading, groups = pick(r, 1, 1, 1, 2), pick(r, 1, 1, 2, 2, 3)
	}
	for _, weight := range []*int{&c.Mix.Get, &c.Mix.Put, &c.Mix.Delete, &c.Mix.Read} {
		*weight = *weight * pick(r, 1, 2, 2, 3) / 2
	}
	for _, weight := range []*int{
		&c.Mix.CAS, &c.Mix.Increment, &c.Mix.Append, &c.Mix.Mutate, &c.Mix.Scan, &c.Mix.Batch, &c.Mix.ReadModifyWrite,
	} {
		*weight *= pick(r, 0, 1, 1, 1, 2)
	}
	c.Mix.Get, c.Mix.Read = c.Mix.Get*reading, c.Mix.Read*max(reading/2, 1)
	c.HotPercent, c.RacePercent, c.ImpatientPercent = pick(r, 0, 10, 30), pick(r, 5, 15, 30), pick(r, 0, 0, 5, 30)
	c.Quiet = pick(r, 0, 0, 5*time.Second, 20*time.Second)
	c.StaleClients, c.Window = r.IntN(3), pick(r, 1, 2, 4, 8)
	if c.Kind == Rich {
		c.Guests = r.IntN(2)
		c.Families, c.Groups = drawSchema(r, groups)
	}
	return c
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func chance(r *rand.Rand, percent int) bool { return r.IntN(100) < percent }

// Limits on a workload.
const (
	maxRows       = 10_000_000
	maxTablets    = 10_000
	maxValueSize  = 256 * env.KiB
	maxWeight     = 1_000_000
	maxOperations = 2_000_000
)

// Validate refuses impossible settings.
func (c Config) Validate() error {
	for _, s := range []struct {
		key              string
		value, low, high int
	}{
		{"rows", c.Rows, 1, maxRows},
		{"tablets", c.Tablets, 1, maxTablets},
		{"hot_percent", c.HotPercent, 0, 100},
		{"race_percent", c.RacePercent, 0, 90},
		{"impatient_percent", c.ImpatientPercent, 0, 100},
		{"window", c.Window, 1, 1000},
		{"most_in_doubt", c.MostInDoubt, 1, 1000},
	} {
		if s.value < s.low || s.value > s.high {
			return settings.Errorf(s.key, "%d is not between %d and %d", s.value, s.low, s.high)
		}
	}
	switch weights := c.weights(); {
	case c.ValueSize < 0 || c.ValueSize > maxValueSize:
		return settings.Errorf("value_size", "%v is not between 0 and %v", c.ValueSize, maxValueSize)
	case !c.drawn() && c.Kind != List && c.Kind != None:
		return settings.Errorf("kind", "%q is not register, rich, list or none", c.Kind)
	case c.Kind != List && len(c.Operations) > 0:
		return settings.Errorf("operations", "only a workload with kind: list has operations")
	case !(c.Rate == 0 || c.Rate >= 0.001 && c.Rate <= 1e6):
		return settings.Errorf("rate", "%v is neither 0 nor between 0.001 and 1000000", c.Rate)
	case c.Quiet != 0 && (c.Quiet < time.Millisecond || c.Quiet > 24*time.Hour):
		return settings.Errorf("quiet", "%v is neither 0 nor between 1ms and 24h", c.Quiet)
	case slices.Max(weights) == 0 || slices.Min(weights) < 0 || slices.Max(weights) > maxWeight:
		return settings.Errorf("mix", "weights are from 0 to %d, and one that the kind uses must be above 0", maxWeight)
	}
	schema, err := c.schema()
	if err != nil {
		return err
	}
	for i := range c.Operations {
		if err := c.Operations[i].validate(schema, c.families()[0].Name); err != nil {
			return settings.Within(fmt.Sprint("operations.", i), err)
		}
	}
	return c.validateCounters()
}

// drawn reports whether the operations come from the seed.
func (c Config) drawn() bool { return c.Kind == Register || c.Kind == Rich }

// Fits refuses a valid workload that so many clients cannot run in duration.
func (c Config) Fits(clients int, duration time.Duration) error {
	if c.drawn() && c.Rate*duration.Seconds() > maxOperations {
		return settings.Errorf("rate", "%v a second for %v is past the limit of %d operations", c.Rate, duration, maxOperations)
	}
	for i, o := range c.Operations {
		if o.Client >= clients {
			return settings.Errorf(fmt.Sprint("operations.", i, ".client"), "there is no client %d in a cluster with %d", o.Client, clients)
		}
		if o.At >= duration {
			return settings.Errorf(fmt.Sprint("operations.", i, ".at"), "%v is not before the end, at %v", o.At, duration)
		}
	}
	return nil
}

// Row returns the key of row i. Keys rise with i. In a rich workload some are
// long, and some follow their neighbours with no possible key in between.
func (c Config) Row(i int) string {
	digits := 3
	for n := 1000; n < c.Rows; n *= 10 {
		digits++
	}
	switch {
	case c.Kind == Rich && i%8 == 5:
		return c.Row(i-1) + "\x00"
	case c.Kind == Rich && i%16 == 10:
		return fmt.Sprintf("row%0*d/com.example.www/répertoire/一覧/index.html", digits, i)
	default:
		return fmt.Sprintf("row%0*d", digits, i)
	}
}
