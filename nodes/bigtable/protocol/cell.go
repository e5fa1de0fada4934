package protocol

import (
	"cmp"
	"fmt"
	"path"
	"strconv"
	"strings"

	"github.com/tabletop-sim/tabletop/sim/env"
)

// Cell is the directory under which one Bigtable cluster keeps its files, in
// Chubby and in GFS alike. The zero Cell is "/bigtable".
//
//	Chubby  master            the master lock; holds the active master's address
//	        root              the root tablet's location and descriptor
//	        catalogue         every table's ID, state and schema
//	        servers/SERVER    a tablet server's lock; holds the master's marker
//	GFS     sstables/TABLE/TABLET-EPOCH-N
//	        logs/SERVER/...   one incarnation's commit log
//	        sorted/SERVER/... that log, sorted after the server's death
type Cell string

// Dir returns the directory itself.
func (c Cell) Dir() string { return cmp.Or(string(c), "/bigtable") }

// MasterFile is the Chubby file whose lock the active master holds.
func (c Cell) MasterFile() string { return c.Dir() + "/master" }

// RootFile is the Chubby file that leads to the root tablet; see RootContents.
func (c Cell) RootFile() string { return c.Dir() + "/root" }

// CatalogueFile is the Chubby file that holds the Catalogue.
func (c Cell) CatalogueFile() string { return c.Dir() + "/catalogue" }

// ServersDir is the Chubby directory of the ServerFiles.
func (c Cell) ServersDir() string { return c.Dir() + "/servers" }

// ServerFile is the Chubby file whose lock s holds. The server creates it, empty
// and not ephemeral, before it writes anything to GFS or METADATA. Only a holder
// of the lock deletes it and nobody creates it again, so once it is gone, s is
// dead for good.
func (c Cell) ServerFile(s ServerID) string { return c.ServersDir() + "/" + s.FileName() }

// What the master may write in a ServerFile.
const (
	// MarkDraining means that the server is to be given no tablets.
	MarkDraining = "draining"
	// MarkEvicted orders the server to exit. It reaches a server that can
	// still talk to Chubby but no longer to the master.
	MarkEvicted = "evicted"
)

// SSTablesDir is the GFS directory beneath which every SSTable lies.
func (c Cell) SSTablesDir() string { return c.Dir() + "/sstables" }

// SSTable names the nth file that the owner of t makes during one epoch.
func (c Cell) SSTable(t Tablet, epoch, n uint64) string {
	return fmt.Sprintf("%s/%d/%x-%d-%d", c.SSTablesDir(), uint32(t.Table), uint64(t.ID), epoch, n)
}

// WrittenBy reports whether the SSTable was named for t, rather than inherited.
func WrittenBy(sstable string, t TabletID) bool {
	return strings.HasPrefix(path.Base(sstable), strconv.FormatUint(uint64(t), 16)+"-")
}

// LogsDir is the GFS directory of the LogDirs.
func (c Cell) LogsDir() string { return c.Dir() + "/logs" }

// LogDir is the GFS directory in which s keeps its commit log.
func (c Cell) LogDir(s ServerID) string { return c.LogsDir() + "/" + s.FileName() }

// SortedLogsDir is the GFS directory of the SortedLogDirs.
func (c Cell) SortedLogsDir() string { return c.Dir() + "/sorted" }

// SortedLogDir is the GFS directory for the output of sorting the log of s.
func (c Cell) SortedLogDir(s ServerID) string { return c.SortedLogsDir() + "/" + s.FileName() }

// LogOf returns the server to whose log, sorted or not, a GFS path belongs.
func (c Cell) LogOf(file string) (ServerID, bool) {
	for _, dir := range []string{c.LogsDir(), c.SortedLogsDir()} {
		if rest, found := strings.CutPrefix(file, dir+"/"); found {
			name, _, _ := strings.Cut(rest, "/")
			s, err := ParseServerID(name)
			return s, err == nil
		}
	}
	return ServerID{}, false
}

var (
	escape   = strings.NewReplacer("/", "%2F", "%", "%25")
	unescape = strings.NewReplacer("%2F", "/", "%25", "%")
)

// FileName writes s as one part of a path.
func (s ServerID) FileName() string {
	return escape.Replace(string(s.Addr)) + "@" + strconv.FormatUint(s.Incarnation, 16)
}

// ParseServerID undoes FileName.
func ParseServerID(name string) (ServerID, error) {
	addr, digits, _ := strings.CutLast(name, "@")
	incarnation, err := strconv.ParseUint(digits, 16, 64)
	s := ServerID{env.Addr(unescape.Replace(addr)), incarnation}
	if err != nil || s.FileName() != name {
		return ServerID{}, fmt.Errorf("%q is not the name of a tablet server", name)
	}
	return s, nil
}
