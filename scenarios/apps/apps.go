// Package apps is the applications of the Bigtable paper (sections 2 and 8) and the
// core workloads of YCSB, on generated data.
//
// An application is a finite job. It runs in the operator's process, which no fault
// strikes, and retries for as long as it takes. It keeps a copy of all that it has
// written, against which it checks its reads, and at the end every table.
package apps

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/tabletop-sim/tabletop/nodes/bigtable/client"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/metadata"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/script"
	"github.com/tabletop-sim/tabletop/nodes/mapreduce"
	"github.com/tabletop-sim/tabletop/scenarios/cluster"
	"github.com/tabletop-sim/tabletop/scenarios/result"
	"github.com/tabletop-sim/tabletop/scenarios/settings"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// Config is the app section of a scenario.
type Config struct {
	Kind       string `yaml:"kind" doc:"webtable, analytics, earth, personalized-search, or ycsb-a to ycsb-f; empty is no application"`
	Rows       int    `yaml:"rows" doc:"pages, sessions, images, users or records to generate"`
	Operations int    `yaml:"operations" doc:"operations of a YCSB workload, lookups in earth, or actions in personalized-search"`
	Threads    int    `yaml:"threads" doc:"operations that the application has in progress at once"`
	Folder     string `yaml:"folder" doc:"webtable stores the files under this folder in place of generated pages"`
	Script     string `yaml:"script" doc:"Starlark to run at the end over the application's first table"`
}

// DefaultConfig returns no application.
func DefaultConfig() Config { return Config{Rows: 1000, Operations: 10_000, Threads: 16} }

// The kinds that have needs of their own.
const (
	webtableKind  = "webtable"
	analyticsKind = "analytics"
	earthKind     = "earth"
	searchKind    = "personalized-search"
)

// A kind of application, and the most rows that it may be asked to keep in memory.
type kind struct {
	run     func(*App) error
	maxRows int
}

func kinds() map[string]kind {
	all := map[string]kind{
		webtableKind:  {(*App).webtable, 20_000},
		analyticsKind: {(*App).analytics, 200_000},
		earthKind:     {(*App).earth, 200_000},
		searchKind:    {(*App).personalizedSearch, 200_000},
	}
	for _, w := range ycsbWorkloads() {
		all[w.name] = kind{w.run, 200_000}
	}
	return all
}

// Validate refuses impossible settings, and an application that the cluster cannot run.
func (c Config) Validate(shape cluster.Shape) error {
	if c.Kind == "" {
		if c != DefaultConfig() {
			return settings.Errorf("kind", "is missing, so the other keys of app would do nothing")
		}
		return nil
	}
	if err := settings.OneOf("application", c.Kind, slices.Sorted(maps.Keys(kinds()))); err != nil {
		return settings.Within("kind", err)
	}
	switch most := kinds()[c.Kind].maxRows; {
	case c.Rows < 1 || c.Rows > most:
		return settings.Errorf("rows", "%d is not between 1 and %d", c.Rows, most)
	case c.Operations < 1 || c.Operations > 2_000_000:
		return settings.Errorf("operations", "%d is not between 1 and 2000000", c.Operations)
	case c.Threads < 1 || c.Threads > 1000:
		return settings.Errorf("threads", "%d is not between 1 and 1000", c.Threads)
	case c.Kind == searchKind && !shape.Peer:
		return settings.Errorf("kind", "%s is replicated, so it needs cluster.peer: true", c.Kind)
	case (c.Kind == analyticsKind || c.Kind == earthKind) && shape.Workers == 0:
		return settings.Errorf("kind", "%s runs a MapReduce, so it needs cluster.workers", c.Kind)
	case c.Folder != "" && c.Kind != webtableKind:
		return settings.Errorf("folder", "only webtable reads a folder")
	case c.Folder != "":
		if _, err := listFolder(c.Folder); err != nil {
			return settings.Within("folder", err)
		}
	}
	return settings.Within("script", script.Check(c.Script))
}

// Setting is what an application needs from the run that it is part of.
type Setting struct {
	Rand *rand.Rand // a stream that nothing else draws from

	// Client and Metadata are the operator's, in the first cell.
	Client   *client.Client
	Metadata *metadata.Store

	// RunJob runs a MapReduce in the first cell, and blocks until it has ended.
	RunJob func(mapreduce.Spec) error

	// OnPeer runs f with a client of the second cell, and blocks until it returns.
	OnPeer func(f func(env.Env, *client.Client) error) error
}

// App is one run of an application.
type App struct {
	Setting
	e      env.Env
	cfg    Config
	tables []*table

	progress   int
	operations int
	findings   []result.Finding
}

// New returns an application that has a valid Config, to be run by a task of e.
func New(e env.Env, cfg Config, setting Setting) *App { return &App{Setting: setting, e: e, cfg: cfg} }

// Run does the application's work, and then runs the scenario's script. An error
// means a wrong answer or a refusal.
func (a *App) Run() error {
	if err := kinds()[a.cfg.Kind].run(a); err != nil || a.cfg.Script == "" {
		return err
	}
	return a.tables[0].report(a.cfg.Script)
}

// Audit checks that every table holds exactly what the application has written.
func (a *App) Audit() error {
	for _, t := range a.tables {
		if err := t.audit(t.Table, func(int) { a.progress++ }); err != nil {
			return err
		}
	}
	return nil
}

// Progress counts the answers that the application has had.
func (a *App) Progress() int { return a.progress }

// Operations counts the application's own reads, writes and short scans.
func (a *App) Operations() int { return a.operations }

// answered counts one operation.
func (a *App) answered() {
	a.operations++
	a.progress++
}

// Findings returns what the application has measured and computed so far.
func (a *App) Findings() []result.Finding { return a.findings }

func (a *App) find(name, format string, args ...any) {
	a.findings = append(a.findings, result.Finding{Name: name, Value: fmt.Sprintf(format, args...)})
}

func (a *App) since(start env.Time) time.Duration {
	return a.e.Now().Sub(start).Round(time.Millisecond)
}

// inParallel calls do with each number below n, from as many tasks as there are
// threads, and returns how long that took.
func (a *App) inParallel(n int, do func(i int) error) (time.Duration, error) {
	start := a.e.Now()
	err := env.InParallel(a.e, "run the application", n, a.cfg.Threads, do)
	return a.e.Now().Sub(start), err
}

// insist repeats a call that is safe to repeat until it has an answer.
func insist(e env.Env, call func() error) error {
	for {
		if err := call(); !errors.Is(err, client.ErrUnavailable) && !errors.Is(err, client.ErrUnknown) {
			return err
		}
		e.Sleep(time.Second)
	}
}

// latencies are how long some operations took.
type latencies []time.Duration

func (l latencies) String() string {
	slices.SortFunc(l, cmp.Compare)
	at := func(percent int) time.Duration { return l[(len(l)-1)*percent/100].Round(time.Microsecond) }
	return fmt.Sprintf("%d, median %v, 99th percentile %v", len(l), at(50), at(99))
}

// ratio writes how many times larger a is than b.
func ratio(a, b int) string {
	tenths := (a*10 + b/2) / max(b, 1)
	return fmt.Sprintf("%d.%d to 1", tenths/10, tenths%10)
}
