package client

import (
	"fmt"
	"slices"

	"github.com/tabletop-sim/tabletop/nodes/gfs"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// Create makes an empty file whose chunks have the given number of replicas, or
// the cluster's default if that is 0. It fails with gfs.ErrExist or gfs.ErrSealed.
func (c *Client) Create(path string, replicas int) (*File, error) {
	id, a := c.begin(), c.attempts()
	defer c.end(id)
	reply, err := c.ask(&a, gfs.Create, &gfs.CreateRequest{ID: id, Path: path, Replicas: replicas})
	if err != nil {
		return nil, failure("create", path, err)
	}
	f := c.newFile(reply, 0)
	f.created = true
	return f, nil
}

// WriteFile is Create, WriteAt and Close. After an error the file may exist, unclosed.
func (c *Client) WriteFile(path string, data env.Buf, replicas int) error {
	f, err := c.Create(path, replicas)
	if err != nil {
		return err
	}
	if err := f.WriteAt(0, data); err != nil {
		return err
	}
	return f.Close()
}

// Open returns a file, or gfs.ErrNotExist. Reads through it see every write that was
// acknowledged before the call. It caches chunk locations, so keep it for as long as
// it is useful. There is nothing to release.
func (c *Client) Open(path string) (*File, error) {
	asked, a := c.now(), c.attempts()
	reply, err := c.ask(&a, gfs.Lookup, &gfs.LookupRequest{Path: path, Stale: c.stale})
	if err != nil {
		return nil, failure("open", path, err)
	}
	return c.newFile(reply, asked), nil
}

// ReadFile is Open and File.ReadAll.
func (c *Client) ReadFile(path string) (env.Buf, error) {
	f, err := c.Open(path)
	if err != nil {
		return env.Buf{}, err
	}
	return f.ReadAll()
}

// List returns the files beneath dir, at any depth, in order of path. It is an
// atomic view. A directory that does not exist is empty.
func (c *Client) List(dir string) ([]gfs.FileInfo, error) {
	a := c.attempts()
	reply, err := c.ask(&a, gfs.List, &gfs.ListRequest{Dir: dir, Stale: c.stale})
	if err != nil {
		return nil, failure("list", dir, err)
	}
	return slices.Clone(reply.Files), nil
}

// Delete removes a file's name. It fails with gfs.ErrNotExist, or with gfs.ErrSealed
// in a sealed directory. Those who have the file open can read it until it is
// collected, and get gfs.ErrNotExist after that.
func (c *Client) Delete(path string) error {
	_, err := c.change(gfs.Delete, path, "")
	return failure("delete", path, err)
}

// Rename atomically gives a file, or a directory and all beneath it, a new name.
// It fails with gfs.ErrNotExist, with gfs.ErrExist if to exists, or with gfs.ErrSealed.
func (c *Client) Rename(from, to string) error {
	_, err := c.change(gfs.Rename, from, to)
	return failure("rename", from, err)
}

// Snapshot copies a file or a directory without copying any data (§3.4). The copy
// holds every write acknowledged before the call, and none begun after it returns.
// It fails with gfs.ErrNotExist, gfs.ErrExist or gfs.ErrSealed.
func (c *Client) Snapshot(from, to string) error {
	_, err := c.change(gfs.Snapshot, from, to)
	return failure("snapshot", from, err)
}

// Seal fences off whoever writes beneath dir, for ever, and returns its files in
// order of path, closed and ready to read. They hold every write that has been or
// ever will be acknowledged there. Creating, writing, renaming and deleting there fail
// from now on with gfs.ErrSealed. Seal is idempotent: every call returns the same files
// with the same lengths, until Purge. dir need not exist.
func (c *Client) Seal(dir string) ([]*File, error) {
	asked := c.now()
	reply, err := c.change(gfs.Seal, dir, "")
	if err != nil {
		return nil, failure("seal", dir, err)
	}
	files := make([]*File, len(reply.Files))
	for i, f := range reply.Files {
		files[i] = c.newFile(f, asked)
	}
	return files, nil
}

// Purge seals dir, if it is not sealed, and deletes every file beneath it. The
// directory stays sealed.
func (c *Client) Purge(dir string) error {
	_, err := c.change(gfs.Purge, dir, "")
	return failure("purge", dir, err)
}

// change asks the master for one mutation of the namespace.
func (c *Client) change[Reply env.Message](method env.Method[*gfs.PathRequest, Reply], path, to string) (Reply, error) {
	id, a := c.begin(), c.attempts()
	defer c.end(id)
	return c.ask(&a, method, &gfs.PathRequest{ID: id, Path: path, To: to})
}

// failure says which call met err, if any did.
func failure(call, path string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s %s: %w", call, path, err)
}
