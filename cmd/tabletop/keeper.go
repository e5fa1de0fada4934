package main

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/tabletop-sim/tabletop/reports"
	"github.com/tabletop-sim/tabletop/scenarios/search"
)

// A keeper holds a sweep's record in its output directory or, if it has none, in
// the user's cache until the sweep is over.
type keeper struct {
	record *search.Record
	out    *reports.Dir
}

func (k *keeper) path() string {
	r := k.record
	if k.out != nil {
		return k.out.Path(r.FileName())
	}
	cache, _ := os.UserCacheDir() // empty if the user has none
	key := sha256.Sum256(fmt.Append(nil, r.Build, r.Settings, r.Seeds, r.Shard))
	return filepath.Join(cmp.Or(cache, os.TempDir()), "tabletop-sweeps", fmt.Sprintf("%.8x", key), r.FileName())
}

// load returns what an earlier sweep left, or nil.
func (k *keeper) load() (*search.Record, error) {
	earlier, err := search.ReadRecord(k.path())
	if errors.Is(err, fs.ErrNotExist) || err != nil && k.out == nil {
		return nil, nil
	}
	return earlier, err
}

func (k *keeper) save() error {
	dir, err := reports.OpenDir(filepath.Dir(k.path()))
	if err != nil {
		return err
	}
	return dir.WriteJSON(k.record.FileName(), k.record)
}

// clear empties the sweep's place in the cache.
func (k *keeper) clear() {
	if k.out == nil {
		_ = os.RemoveAll(filepath.Dir(k.path())) // what is left only saves work next time
	}
}
