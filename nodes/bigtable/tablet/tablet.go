// Package tablet is one tablet's data (sections 5.3, 5.4 and 6): a memtable, the
// memtables frozen before it, and the SSTables of each locality group. It gives
// the merged view that reads see, turns mutations into log records and applies
// them, and carries out compactions. It knows nothing of the network, the log's
// files or METADATA: the tablet server decides when to do what, and commits it.
//
// A read sees the tablet as it was when the call was made, however long it blocks.
// No answer depends on which compactions have run. A tablet's clock and its record
// of requests are written into its SSTables, so they follow the data through
// every move, split and merge.
package tablet

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/tabletop-sim/tabletop/nodes/bigtable"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/codec"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/entry"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/memtable"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/sstable"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// ErrStaleSchema means that the tablet holds data of a family or a locality group
// that is newer than the schema it was given. Read the schema again.
const ErrStaleSchema env.Error = "the tablet's data is newer than its schema"

// FileSystem is where SSTables live.
type FileSystem interface {
	// Open returns a reader of a file. It does not block.
	Open(name string) sstable.Reader
	// Create makes a file under a name that was never used. It may block.
	Create(name string) (sstable.Writer, error)
}

// Store is what the tablets of one server share.
type Store struct {
	e        env.Env
	cfg      Config
	fs       FileSystem
	caches   *sstable.Caches
	patterns map[string]*regexp.Regexp // recent column patterns, compiled

	// Scratch space.
	empty     *memtable.Memtable
	idleReads []*read
	steps     []entry.Entry
	encoder   codec.Encoder
}

// NewStore returns a store with empty caches.
func NewStore(e env.Env, cfg Config, fs FileSystem) *Store {
	return &Store{
		e: e, cfg: cfg, fs: fs, empty: memtable.New(),
		caches:   sstable.NewCaches(cfg.BlockCacheSize, cfg.ScanCacheSize),
		patterns: map[string]*regexp.Regexp{},
	}
}

// Tablet is a range of a table's rows. Its methods block only if they say so.
type Tablet struct {
	*Store
	schema *bigtable.Schema
	rows   bigtable.RowRange

	seq       uint64             // of the last record applied
	frozenSeq uint64             // of the last one that is in a frozen memtable or an SSTable
	clock     bigtable.Timestamp // the latest time given to a mutation or used by a compaction
	requests  requests

	memtable *memtable.Memtable
	frozen   []frozen // oldest first
	files    []file   // oldest first; replaced, never changed, as reads hold on to it

	unappliedVersionDeletes int // records with a DeleteVersions, between Resolve and Apply
}

// frozen is a memtable that takes no more writes. Siblings may share it.
type frozen struct {
	*memtable.Memtable
	seq  uint64 // of the last record before it froze
	size int    // this tablet's share
}

// file is an SSTable as this tablet sees it. Siblings may share the table.
type file struct {
	bigtable.File
	table *sstable.Table
	rows  bigtable.RowRange // that count here
	size  int               // of those rows
}

// Open reads the indexes of a tablet's SSTables, which reflect every record up to
// flushedSeq. It blocks. The caller then applies the log's later records.
func (s *Store) Open(schema *bigtable.Schema, rows bigtable.RowRange, files []bigtable.File, flushedSeq uint64) (*Tablet, error) {
	t := &Tablet{Store: s, schema: schema, rows: rows, seq: flushedSeq, frozenSeq: flushedSeq}
	t.requests.others, t.memtable = map[uint64][]answer{}, s.empty.Successor()
	opened := make([]file, len(files))
	var readers env.Group
	for i, f := range files {
		if schema.Group(f.Group) == nil {
			return nil, fmt.Errorf("%w: locality group %s", ErrStaleSchema, f.Group)
		}
		opened[i].File = f
	}
	for i := range opened {
		readers.Go(s.e, "open an SSTable", func() error { return t.open(&opened[i]) })
	}
	if err := readers.Wait(s.e, "the indexes of a tablet's SSTables"); err != nil {
		return nil, err
	}
	t.setFiles(opened)
	return t, nil
}

func (t *Tablet) open(f *file) error {
	table, note, err := sstable.Open(t.e, t.fs.Open(f.Name), f.Size, t.caches)
	if err == nil {
		f.table, err = table, t.absorbNote(note)
	}
	if err != nil {
		return fmt.Errorf("opening %s: %w", f.Name, err)
	}
	return nil
}

// note returns what the tablet writes into each new SSTable besides rows. It may
// be ahead of the file's rows, but only by records that are in the log.
func (t *Tablet) note() env.Blob {
	w := codec.Encoder{Data: make([]byte, 0, 32*len(t.requests.clients))}
	w.Int(int64(t.clock))
	t.requests.encode(&w)
	return w.Blob
}

func (t *Tablet) absorbNote(note env.Blob) error {
	r := codec.NewDecoder(note.Data)
	t.clock = max(t.clock, bigtable.Timestamp(r.Int()))
	t.requests.absorb(&r)
	return r.Err()
}

// setFiles takes over a list of files, and clips each to the tablet's range. A
// file from before a split also holds the sibling's rows, as they were then.
func (t *Tablet) setFiles(files []file) {
	for i := range files {
		f := &files[i]
		f.rows = f.Rows.Intersect(t.rows)
		f.size = f.table.SizeOf(f.rows)
		f.table.KeepInMemory(t.cfg.effective(*t.schema.Group(f.Group)).InMemory)
	}
	t.files = files
}

// SetSchema adopts a schema, unless the tablet has a later one.
func (t *Tablet) SetSchema(schema *bigtable.Schema) {
	if schema.Version > t.schema.Version {
		t.schema = schema
		t.setFiles(slices.Clone(t.files))
	}
}

// Schema returns the schema in force.
func (t *Tablet) Schema() *bigtable.Schema { return t.schema }

// Seq returns the sequence number of the last record applied.
func (t *Tablet) Seq() uint64 { return t.seq }

// Files returns the tablet's SSTables, oldest first.
func (t *Tablet) Files() []bigtable.File {
	files := make([]bigtable.File, len(t.files))
	for i := range files {
		files[i] = t.files[i].File
	}
	return files
}

// now returns the time by which cells grow old.
func (t *Tablet) now() bigtable.Timestamp { return max(t.clock, bigtable.Timestamp(t.e.WallClock())) }
