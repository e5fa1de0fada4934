package protocol

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tabletop-sim/tabletop/nodes/bigtable"
	"github.com/tabletop-sim/tabletop/nodes/chubby"
	chubbyclient "github.com/tabletop-sim/tabletop/nodes/chubby/client"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// Catalogue lists the users' tables. It is one Chubby file, which only masters
// write, each on condition that it has not changed since they read it.
type Catalogue struct {
	Version   uint64  // rises by one with each write
	LastTable TableID // the highest ID ever given out
	Tables    []Table // in order of ID

	// Decisions holds the answers to the latest requests, oldest first, so that
	// a repeat gets the same answer from any master.
	Decisions []Decision
}

// Table is a table's entry in the catalogue.
type Table struct {
	ID        TableID
	State     TableState
	Schema    *bigtable.Schema
	SplitKeys []string // while it is Creating
}

// TableState records a change that spans Chubby, METADATA and the tablet servers,
// so that any master can finish it.
type TableState string

// The states of a table. Its tablets are served while it is Active or Altering.
const (
	Creating TableState = "creating" // some of its METADATA rows may be missing
	Active   TableState = "active"
	Altering TableState = "altering" // some servers may have the schema before
	Dropping TableState = "dropping" // some of its METADATA rows may be gone
)

// Served reports whether the table's tablets should be served.
func (t *Table) Served() bool { return t.State == Active || t.State == Altering }

// Decision is what became of a ChangeTableRequest.
type Decision struct {
	_ struct{} `cbor:",toarray"`

	Request uint64
	Version uint64  // of the catalogue that first held it
	Table   TableID // that was changed, unless there is a Refusal
	Refusal Failure
}

// CatalogueReader saves decoding a catalogue that has not changed.
type CatalogueReader struct {
	last *Catalogue
	stat chubby.Stat
}

// Read asks Chubby for the catalogue, which the caller must not change. Before the
// first table is created it is empty, and its Stat is zero.
func (r *CatalogueReader) Read(locks *chubbyclient.Client, cell Cell) (*Catalogue, chubby.Stat, error) {
	contents, stat, err := locks.ReadUncached(cell.CatalogueFile())
	if errors.Is(err, chubby.ErrNotFound) {
		return &Catalogue{LastTable: MetadataTable}, chubby.Stat{}, nil
	}
	if err == nil && stat != r.stat {
		var catalogue *Catalogue
		if catalogue, err = decodeCatalogue(contents); err == nil {
			r.last, r.stat = catalogue, stat
		}
	}
	if err != nil {
		return nil, chubby.Stat{}, fmt.Errorf("reading the catalogue: %w", err)
	}
	return r.last, stat, nil
}

func decodeCatalogue(contents []byte) (*Catalogue, error) {
	c, err := env.Decode[Catalogue](contents)
	if err != nil || slices.ContainsFunc(c.Tables, func(t Table) bool { return t.Schema == nil }) {
		return nil, bigtable.ErrCorrupt
	}
	return &c, nil
}

// Table returns the entry with that ID, or nil.
func (c *Catalogue) Table(id TableID) *Table {
	for i := range c.Tables {
		if c.Tables[i].ID == id {
			return &c.Tables[i]
		}
	}
	return nil
}

// Named returns the entry with that name, or nil. A table gives up its name as
// soon as it is Dropping.
func (c *Catalogue) Named(name string) *Table {
	for i := range c.Tables {
		if t := &c.Tables[i]; t.Schema.Name == name && t.State != Dropping {
			return t
		}
	}
	return nil
}

// Serves reports whether the tablets of a table should be served.
func (c *Catalogue) Serves(id TableID) bool {
	t := c.Table(id)
	return id < FirstUserTable || t != nil && t.Served()
}

// Schema returns the schema of any table that is served, the root and METADATA
// included. For any other it returns bigtable.ErrNoTable.
func (c *Catalogue) Schema(id TableID) (*bigtable.Schema, error) {
	switch {
	case id < FirstUserTable:
		return metadataSchema(id), nil
	case c.Serves(id):
		return c.Table(id).Schema, nil
	}
	return nil, fmt.Errorf("%w: %v", bigtable.ErrNoTable, id)
}
