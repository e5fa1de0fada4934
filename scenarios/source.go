// Package scenarios finds the scenario that a user names: one of the built-in
// files, one that chaos draws from a seed, or a file of their own.
//
// The packages beneath it take a scenario from there. Package scenario defines
// it, cluster wires up its nodes, workload drives them, fault disturbs them,
// invariants watches them, run ties those together, and search does so many times.
package scenarios

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/tabletop-sim/tabletop/scenarios/chaos"
	"github.com/tabletop-sim/tabletop/scenarios/result"
	"github.com/tabletop-sim/tabletop/scenarios/scenario"
	"github.com/tabletop-sim/tabletop/scenarios/settings"
)

//go:embed builtin
var builtin embed.FS

// noBug is the value of Changes.Bug that switches a scenario's own bug off.
const noBug = "none"

// Changes are made to a scenario from the command line.
type Changes struct {
	Bug string
	Set []string // KEY=VALUE
}

// Source gives a scenario for each seed.
type Source struct {
	argument string
	changes  Changes
	chaos    *chaos.Generator   // or nil
	base     *scenario.Scenario // for chaos, that of its default seed
}

// Open finds a scenario by its built-in name or its path, and validates it with
// the changes made.
func Open(argument string, changes Changes) (*Source, error) {
	source := &Source{argument: argument, changes: changes, chaos: chaos.Find(argument)}
	var err error
	if source.chaos != nil {
		source.base, err = source.Scenario(scenario.Default().Seed)
		return source, err
	}
	s, origins := scenario.Default(), settings.Origins{}
	if err := read(s, origins, argument); err != nil {
		return nil, err
	}
	if s.Name == "" {
		s.Name = strings.TrimSuffix(filepath.Base(argument), filepath.Ext(argument))
	}
	if err := changes.apply(s, origins); err != nil {
		return nil, err
	}
	source.base = s
	return source, s.Check(origins)
}

func read(s *scenario.Scenario, origins settings.Origins, argument string) error {
	if text, err := builtin.ReadFile("builtin/" + argument + ".yaml"); err == nil {
		s.Name = argument
		return settings.Read(s, origins, argument, bytes.NewReader(text))
	}
	file, err := os.Open(argument)
	if errors.Is(err, fs.ErrNotExist) && filepath.Ext(argument) == "" {
		return fmt.Errorf("no such file, and %w", settings.OneOf("scenario", argument, Names()))
	}
	if err != nil {
		return err
	}
	defer file.Close()
	return settings.Read(s, origins, argument, file)
}

func (c Changes) apply(s *scenario.Scenario, origins settings.Origins) error {
	for _, assignment := range c.Set {
		if err := settings.Set(s, origins, assignment); err != nil {
			return err
		}
	}
	if c.Bug != "" {
		s.Bug, origins["bug"] = c.Bug, "--bug "+c.Bug
	}
	if s.Bug == noBug {
		s.Bug = ""
	}
	return nil
}

// Scenario returns the scenario for a seed. Its lists are shared: replace them,
// but do not change them.
func (s *Source) Scenario(seed uint64) (*scenario.Scenario, error) {
	if s.chaos == nil {
		seeded := *s.base
		seeded.Seed = seed
		return &seeded, nil
	}
	// The changes come before the faults are drawn, so that those fit the cluster
	// and the duration, and again after, in case they are changes to the faults.
	drawn, origins := s.chaos.Calm(seed), settings.Origins{}
	if len(s.changes.Set) == 0 && s.base != nil {
		drawn.Bug, drawn.Faults = s.base.Bug, s.chaos.Faults(seed, drawn)
		return drawn, nil
	}
	early := Changes{Set: slices.DeleteFunc(slices.Clone(s.changes.Set), func(a string) bool { return strings.HasPrefix(a, "faults") })}
	if err := early.apply(drawn, origins); err != nil {
		return nil, err
	}
	if err := drawn.Check(origins); err != nil {
		return nil, err
	}
	drawn.Faults = s.chaos.Faults(seed, drawn)
	if err := s.changes.apply(drawn, origins); err != nil {
		return nil, err
	}
	if s.base != nil {
		drawn.Seed = seed
	}
	return drawn, drawn.Check(origins)
}

// Name returns the scenario's name.
func (s *Source) Name() string { return s.base.Name }

// Seed returns the scenario's own seed.
func (s *Source) Seed() uint64 { return s.base.Seed }

// Bugs returns the names of the known bugs that are on.
func (s *Source) Bugs() []string { return strings.Fields(s.base.Bug) }

// Digest is equal for two sources if they give the same scenarios.
func (s *Source) Digest() string {
	text := s.base.String()
	if s.chaos != nil {
		text += fmt.Sprintf("%q", s.changes.Set)
	}
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(text)))
}

// Command returns the command line that applies a verb, such as "run", to one seed.
func (s *Source) Command(verb string, seed uint64) string {
	words := []string{"tabletop", verb, s.argument, "--seed", strconv.FormatUint(seed, 10)}
	if s.changes.Bug != "" {
		words = append(words, "--bug", s.changes.Bug)
	}
	for _, assignment := range s.changes.Set {
		words = append(words, "--set", assignment)
	}
	return shellescape.QuoteCommand(words)
}

// Names returns the names of the built-in scenarios: chaos, the general ones, and
// then those that begin with "bugs/" and "regressions/".
func Names() []string {
	names := []string{chaos.Name, chaos.MapReduceName}
	for _, pattern := range []string{"builtin/*.yaml", "builtin/*/*.yaml"} {
		paths, _ := fs.Glob(builtin, pattern) // fails only for a malformed pattern
		for _, path := range paths {
			names = append(names, strings.TrimSuffix(strings.TrimPrefix(path, "builtin/"), ".yaml"))
		}
	}
	return names
}

// List describes the built-in scenarios.
func List() ([]result.Item, error) {
	var items []result.Item
	for _, name := range Names() {
		source, err := Open(name, Changes{})
		if err != nil {
			return nil, err
		}
		items = append(items, result.Item{Name: name, Description: source.base.Description})
	}
	return items, nil
}
