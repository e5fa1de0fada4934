// Package tree holds Tabletop's source in memory, and cuts hand-outs from it.
package tree

//determinism:host it reads and writes source files

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/tabletop-sim/tabletop/scenarios/labs/rules"
)

// Tree is the contents of files, by their paths with slashes.
type Tree map[string][]byte

// Root returns the root of the clone or hand-out that holds the working directory.
func Root() (string, error) {
	here, err := os.Getwd()
	if err != nil {
		return "", err
	}
	for dir := here; ; dir = filepath.Dir(dir) {
		if text, err := os.ReadFile(filepath.Join(dir, "go.mod")); err == nil && modfile.ModulePath(text) == rules.Module {
			return dir, nil
		}
		if dir == filepath.Dir(dir) {
			return "", fmt.Errorf("the labs need Tabletop's source, and %s is not within a clone or a hand-out", here)
		}
	}
}

// IsClone reports whether the tree at root is a clone rather than a hand-out,
// which never has the instructor's guide.
func IsClone(root string) bool {
	_, err := os.Stat(filepath.Join(root, "docs", "instructors.md"))
	return err == nil
}

// Reference reads the source of the clone at root, without its hidden files.
func Reference(root string) (Tree, error) {
	source, t := os.DirFS(root), Tree{}
	if !IsClone(root) {
		return nil, fmt.Errorf("%s is a hand-out, with no solutions; run this from a clone of Tabletop", root)
	}
	for top := range strings.FieldsSeq("cmd sim model nodes scenarios reports docs go.mod go.sum LICENSE") {
		err := fs.WalkDir(source, top, func(name string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
			case strings.HasPrefix(entry.Name(), ".") && entry.IsDir():
				return fs.SkipDir
			case !strings.HasPrefix(entry.Name(), ".") && entry.Type().IsRegular():
				t[name], err = fs.ReadFile(source, name)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return t, nil
}

// Write saves the tree in dir, which must be empty or not exist.
func (t Tree) Write(dir string) error {
	if entries, err := os.ReadDir(dir); len(entries) > 0 {
		return fmt.Errorf("%s is not empty, and may hold somebody's work: choose another place", dir)
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for name, content := range t {
		path := filepath.Join(dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(path, content, 0o666); err != nil {
			return err
		}
	}
	return nil
}

// InPackage reports whether a file is part of the package in dir, and not a test of it.
func InPackage(name, dir string) bool {
	base, within := strings.CutPrefix(name, dir+"/")
	return within && !strings.Contains(base, "/") && strings.IndexAny(base, "._") > 0 &&
		strings.HasSuffix(base, ".go") && !strings.HasSuffix(base, "_test.go")
}
