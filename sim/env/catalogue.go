package env

import "slices"

// The catalogues fill while packages are initialised and are only read after.
var (
	probes     = &catalogue[Probe]{}
	bugs       = &catalogue[Bug]{}
	hooks      = &catalogue[Hook]{}
	procedures = &catalogue[Procedure]{}
)

// A catalogue is in order of name.
type catalogue[T Probe | Bug | Hook | Procedure] struct {
	names   []string
	entries []*T
}

func (c *catalogue[T]) add(name string, entry *T) *T {
	at, declared := slices.BinarySearch(c.names, name)
	Assert(!declared, name+" is declared once")
	c.names, c.entries = slices.Insert(c.names, at, name), slices.Insert(c.entries, at, entry)
	return entry
}

func (c *catalogue[T]) sorted() []*T { return slices.Clone(c.entries) }
