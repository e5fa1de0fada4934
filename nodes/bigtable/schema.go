package bigtable

import (
	"slices"
	"time"

	"github.com/tabletop-sim/tabletop/sim/env"
)

// Schema describes one table. It is kept in Chubby, access lists included. Make
// one with NewSchema and the next with Alter; never change one in place.
type Schema struct {
	_ struct{} `cbor:",toarray"`

	Name     string
	Version  uint64          // rises with each Alter
	Families []Family        // in order of name
	Groups   []LocalityGroup // in order of name

	// LastFamily is the highest ID ever given out. IDs are not reused, so the
	// cells of a dropped family cannot appear in a new one of the same name.
	LastFamily FamilyID

	// Metadata marks the tables that Bigtable keeps for itself. Their row keys
	// contain users' keys, and so may be a little longer than MaxRowKey.
	Metadata bool
}

// FamilyID stands for a family in stored data. IDs count from 1.
type FamilyID uint32

// Family is a column family: the unit of access control, accounting and garbage
// collection.
type Family struct {
	_ struct{} `cbor:",toarray"`

	Name  string
	ID    FamilyID // set by NewSchema and Alter
	Group string   // its locality group; empty means DefaultGroup

	// MaxVersions, unless zero, keeps only the versions of each column with the
	// highest timestamps.
	MaxVersions int

	// MaxAge, unless zero, keeps only the versions whose timestamps are no
	// further than this behind the tablet's clock. That clock is the highest of
	// its server's wall clock and the times that it has already recorded.
	MaxAge time.Duration

	// Who may read the family, write it, and create families derived from it.
	// Conditions need the right to read; Increment and Append need both.
	Readers, Writers, Derivers AccessList

	// DerivedFrom names the family that this one is computed from, if any.
	DerivedFrom string

	// Quota, unless zero, bounds the bytes that the family stores in the whole
	// table. The master sets OverQuota while it is exceeded. Then Set, Increment
	// and Append fail with ErrQuota, and deletes still work.
	Quota     env.Size
	OverQuota bool
}

// AccessList names users. An empty list admits everybody.
type AccessList []string

// Admits reports whether user is on the list, or the list is empty.
func (l AccessList) Admits(user string) bool { return len(l) == 0 || slices.Contains(l, user) }

// DefaultGroup is the locality group of families that name none.
const DefaultGroup = "default"

// LocalityGroup is a set of families that are stored together, in SSTables of
// their own (section 6). Its settings never change an answer.
type LocalityGroup struct {
	_ struct{} `cbor:",toarray"`

	Name        string
	BlockSize   env.Size // zero means the tablet server's setting
	Compression Compression
	Bloom       Bloom
	InMemory    bool // keep each SSTable in memory once it has been read
}

// Compression names the way in which SSTable blocks are compressed.
type Compression string

// The kinds of compression. The empty name means NoCompression.
const (
	NoCompression Compression = "none"
	TwoPass       Compression = "two-pass" // Bentley-McIlroy, then a fast pass with a small window
	Snappy        Compression = "snappy"
	Zstd          Compression = "zstd"
)

// Bloom says what an SSTable's Bloom filter holds.
type Bloom string

// The kinds of Bloom filter. The empty name means NoBloom.
const (
	NoBloom     Bloom = "none"
	RowBloom    Bloom = "row"
	ColumnBloom Bloom = "row-column" // rows, and also pairs of row and column
)

// Family returns the family of that name, or nil.
func (s *Schema) Family(name string) *Family {
	for i := range s.Families {
		if s.Families[i].Name == name {
			return &s.Families[i]
		}
	}
	return nil
}

// FamilyByID returns the family with that ID, or nil.
func (s *Schema) FamilyByID(id FamilyID) *Family {
	for i := range s.Families {
		if s.Families[i].ID == id {
			return &s.Families[i]
		}
	}
	return nil
}

// Group returns the locality group of that name, or nil.
func (s *Schema) Group(name string) *LocalityGroup {
	for i := range s.Groups {
		if s.Groups[i].Name == name {
			return &s.Groups[i]
		}
	}
	return nil
}

// Usage is what one family takes up, in a tablet or summed over a table.
type Usage struct {
	Family       FamilyID
	Disk, Memory env.Size
}
