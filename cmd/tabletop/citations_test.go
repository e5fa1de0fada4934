package main

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	citedTest    = regexp.MustCompile("`((?:Test|Example|Benchmark)[A-Z_]\\w*)`")
	citedFile    = regexp.MustCompile("`([\\w/*]+\\.go)`")
	citedSetting = regexp.MustCompile("`([a-z]+(?:_[a-z]+)+)`")
	declaration  = regexp.MustCompile(`(?m)^func (\w+)\(|yaml:"(\w+)`)
)

// TestTheDocsCiteOnlyWhatExists holds every page to the commands, tests and Go files
// that it names, and the papers' pages to their settings too. A file may be named by the end
// of its path.
func TestTheDocsCiteOnlyWhatExists(t *testing.T) {
	var files []string
	declared, pages := map[string]bool{}, map[string]string{}
	root := os.DirFS("../..")
	err := fs.WalkDir(root, ".", func(name string, _ fs.DirEntry, err error) error {
		kind := path.Ext(name)
		if err != nil || kind != ".go" && kind != ".md" {
			return err
		}
		text, err := fs.ReadFile(root, name)
		if kind == ".md" {
			pages[name] = string(text)
			return err
		}
		files = append(files, name)
		for _, match := range declaration.FindAllStringSubmatch(string(text), -1) {
			declared[match[1]+match[2]] = true
		}
		return err
	})
	if err != nil || pages["docs/papers/bigtable.md"] == "" {
		t.Fatalf("found %d pages: %v", len(pages), err)
	}

	for page, text := range pages {
		requireAccepted(t, page, text)
		names := citedTest.FindAllStringSubmatch(text, -1)
		if path.Dir(page) == "docs/papers" {
			names = append(names, citedSetting.FindAllStringSubmatch(text, -1)...)
		}
		for _, name := range names {
			if !declared[name[1]] {
				t.Errorf("%s cites %s, which is not declared", page, name[1])
			}
		}
		for _, file := range citedFile.FindAllStringSubmatch(text, -1) {
			ending := regexp.MustCompile("(^|/)" + strings.ReplaceAll(regexp.QuoteMeta(file[1]), `\*`, `\w*`) + "$")
			if !slices.ContainsFunc(files, ending.MatchString) {
				t.Errorf("%s cites %s, and there is no such file", page, file[1])
			}
		}
	}
}
