package workload

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tabletop-sim/tabletop/nodes/bigtable"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/client"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// SchemaChanges is an administrator who keeps creating, altering and deleting a
// table, and checks after each change that it has taken effect on every tablet, and
// once only. Like a Workload it stands outside the simulated world.
type SchemaChanges struct {
	// Pause is the mean time between changes.
	Pause time.Duration
	// Connect returns a new Bigtable client in e's process, which acts as user.
	Connect func(e env.Env, user string) *client.Client
	// ClockError returns the furthest that any time of day has yet been from the true one.
	ClockError func() time.Duration

	names      int // how many table names have been used
	stopped    bool
	violations []string
}

// Stop ends Run after its current step.
func (s *SchemaChanges) Stop() { s.stopped = true }

// Violations describes the wrong answers so far.
func (s *SchemaChanges) Violations() []string { return s.violations }

// Run is the first task of the administrator's process, each time that it starts.
func (s *SchemaChanges) Run(e env.Env) {
	c := s.Connect(e, staff)
	for !s.stopped {
		s.names++
		life := tableLife{e: e, client: c, name: fmt.Sprint("s", s.names), clockError: s.ClockError}
		var err error
		for err == nil && !s.stopped {
			err = s.live(&life)
		}
		// After a step with no answer, anything may yet happen to this name.
		if err != nil && !errors.Is(err, client.ErrUnknown) && !errors.Is(err, client.ErrUnavailable) {
			s.violations = append(s.violations, fmt.Sprintf("table %s: %v", life.name, err))
		}
		if !s.stopped {
			_ = c.DeleteTable(life.name) // only to keep the catalogue small
		}
	}
}

// live takes a table from creation to deletion.
func (s *SchemaChanges) live(l *tableLife) error {
	for _, step := range []struct {
		what string
		do   func() error
	}{
		{"creating it", l.create},
		{"adding a family", l.addFamily},
		{"dropping a family", l.dropFamily},
		{"adding the dropped family again", l.restoreFamily},
		{"deleting it", l.delete},
	} {
		if l.e.Sleep(env.Between(l.e.Rand(), 0, 2*s.Pause)); s.stopped {
			return nil
		}
		if err := step.do(); err != nil {
			return fmt.Errorf("%s: %w", step.what, err)
		}
	}
	return nil
}

// tableLife is the steps in the life of one table. Each returns an error that is
// neither ErrUnknown nor ErrUnavailable only if Bigtable has given a wrong answer.
type tableLife struct {
	e      env.Env
	client *client.Client
	name   string
	table  *client.Table

	clockError func() time.Duration
	aging      []bigtable.Cell // those written with timestamps near the age limit
}

// lifeRows are the rows that each step uses. The table may split between any two.
func lifeRows() []string { return []string{"a", "b", "c"} }

func adding(family string) bigtable.Change {
	return bigtable.Change{AddFamilies: []bigtable.Family{{Name: family, MaxVersions: 1}}}
}

func (l *tableLife) create() (err error) {
	l.aging = nil
	if err = l.client.CreateTable(l.name, adding("old"), lifeRows()[1+l.e.Rand().IntN(3):]...); err != nil {
		return err
	}
	if l.table, err = l.client.Open(l.name); err != nil {
		return err
	}
	if err = l.expectCells(""); err != nil {
		return err
	}
	return l.write("old", nil)
}

func (l *tableLife) addFamily() error {
	change := adding("new")
	change.AddFamilies[0].DerivedFrom, change.AddFamilies[0].MaxAge = "old", lifeMaxAge
	if err := l.client.AlterTable(l.name, change); err != nil {
		return err
	}
	if err := l.write("new", nil); err != nil {
		return err
	}
	return l.writeAging()
}

func (l *tableLife) dropFamily() error {
	if err := l.client.AlterTable(l.name, bigtable.Change{DropFamilies: []string{"old"}}); err != nil {
		return err
	}
	if err := l.write("old", bigtable.ErrNoFamily); err != nil {
		return err
	}
	return l.checkAging()
}

func (l *tableLife) restoreFamily() error {
	if err := l.client.AlterTable(l.name, adding("old")); err != nil {
		return err
	}
	if err := l.expectCells("a/new b/new c/new "); err != nil {
		return err
	}
	return l.checkAging()
}

func (l *tableLife) delete() error {
	if err := l.client.DeleteTable(l.name); err != nil {
		return err
	}
	for _, row := range lifeRows() {
		_, err := l.table.Read(row, bigtable.Filter{})
		if err = expectError(err, bigtable.ErrNoTable); err != nil {
			return fmt.Errorf("a read of row %s: %w", row, err)
		}
	}
	return nil
}

// write sets a cell in each row, and expects each to end with want, which may be nil.
func (l *tableLife) write(family string, want error) error {
	for _, row := range lifeRows() {
		_, err := l.table.Apply(bigtable.Mutation{
			Row: row, Ops: []bigtable.Op{bigtable.Set(bigtable.Column{Family: family}, bigtable.Text(l.name))},
		})
		if err = expectError(err, want); err != nil {
			return fmt.Errorf("a write to family %s of row %s: %w", family, row, err)
		}
	}
	return nil
}

func expectError(err, want error) error {
	switch {
	case errors.Is(err, want):
		return nil
	case err == nil:
		return fmt.Errorf("it succeeded, and should have failed with %q", want.Error())
	}
	return err
}

// expectCells compares the row and family of every cell in the table with want,
// but for those that checkAging judges.
func (l *tableLife) expectCells(want string) error {
	got := ""
	for row, err := range l.table.Scan(client.Query{}) {
		if err != nil {
			return err
		}
		for _, cell := range row.Cells {
			if !slices.ContainsFunc(l.aging, func(c bigtable.Cell) bool { return c.Column == cell.Column }) {
				got += row.Key + "/" + cell.Family + " "
			}
		}
	}
	if got != want {
		return fmt.Errorf("the table holds the cells [%s] and should hold [%s]", got, want)
	}
	return nil
}
