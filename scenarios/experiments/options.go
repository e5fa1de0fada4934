package experiments

import (
	"errors"
	"fmt"
	"math/big"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/tabletop-sim/tabletop/model/hardware"
	"github.com/tabletop-sim/tabletop/scenarios/cluster"
	"github.com/tabletop-sim/tabletop/scenarios/result"
	"github.com/tabletop-sim/tabletop/scenarios/settings"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// Options say how to run an experiment. A zero field takes the experiment's default.
type Options struct {
	Scale      result.Scale `json:"scale"`
	Servers    []int        `json:"servers,omitempty"`
	Benchmarks []string     `json:"benchmarks,omitempty"`
	Seed       uint64       `json:"seed"`
	Seeds      int          `json:"seeds,omitempty"` // for each measurement, counting from Seed

	Hardware Hardware `json:"hardware"`
	Set      []string `json:"set,omitempty"` // KEY=VALUE, for any key of a cluster's settings
}

// Limits on the options.
const (
	minScale = 1.0 / 1024
	maxSeeds = 1000
)

// ParseScale reads "1/32", "0.25" or "1".
func ParseScale(text string) (result.Scale, error) {
	if fraction, ok := new(big.Rat).SetString(strings.ReplaceAll(text, " ", "")); ok {
		if scale, _ := fraction.Float64(); minScale <= scale && scale <= 1 {
			return result.Scale(scale), nil
		}
	}
	return 0, fmt.Errorf("%q is not a scale from 1/1024 to 1, such as 1/32", text)
}

// Hardware is a built-in profile, or one that a user wrote.
type Hardware struct {
	Name string `json:"name"`
	YAML string `json:"yaml,omitempty"` // what a user's profile changes of the experiment's own
}

// LoadHardware returns the built-in profile of that name, or else reads that file.
func LoadHardware(name string) (Hardware, error) {
	if _, ok := hardware.Find(name); ok || name == "" {
		return Hardware{Name: name}, nil
	}
	file, err := os.Open(name)
	if errors.Is(err, os.ErrNotExist) {
		return Hardware{}, fmt.Errorf("there is no file %q, and the built-in hardware profiles are %s", name, strings.Join(hardware.Names(), ", "))
	} else if err != nil {
		return Hardware{}, err
	}
	defer file.Close()
	// What the file leaves out is as in 2006.
	profile, defaults, origins := hardware.Pool(), hardware.Pool(), settings.Origins{}
	if err := settings.Read(&profile, origins, name, file); err != nil {
		return Hardware{}, err
	}
	if err := settings.Check(&profile, &defaults, origins, (*hardware.Profile).Validate); err != nil {
		return Hardware{}, err
	}
	return Hardware{Name: name, YAML: settings.Write(&profile, &defaults) + "\n"}, nil
}

func (h Hardware) profile() (hardware.Profile, error) {
	if profile, ok := hardware.Find(h.Name); ok {
		return profile, nil
	}
	profile := hardware.Pool()
	return profile, settings.Read(&profile, settings.Origins{}, h.Name, strings.NewReader(h.YAML))
}

// complete fills in e's defaults, and refuses what e has no use for.
func (o Options) complete(e Experiment) (Options, error) {
	for _, option := range []struct {
		name  string
		given bool
	}{{"servers", o.Servers != nil}, {"benchmarks", o.Benchmarks != nil}, {"seeds", o.Seeds != 0}} {
		if option.given && !slices.Contains(e.Takes, option.name) {
			return o, fmt.Errorf("the experiment %s does not take --%s", e.Name, option.name)
		}
	}
	if o.Seeds < 0 || o.Seeds > maxSeeds {
		return o, fmt.Errorf("--seeds must be from 1 to %d", maxSeeds)
	}
	if o.Scale == 0 {
		o.Scale = e.Scale
	}
	if o.Hardware.Name == "" {
		o.Hardware.Name = e.Hardware
	}
	return o, nil
}

// scaled returns a size at the options' scale.
func (o *Options) scaled(n int) int { return max(int(float64(n)*float64(o.Scale)), 1) }

// config returns the settings of a cluster: the papers' as adjust leaves them, with
// every store of data shrunk to the scale, and then what the user has set. Values,
// blocks and the units of transfer keep their size.
func (o *Options) config(adjust func(*cluster.Config)) (cluster.Config, error) {
	cfg := cluster.DefaultConfig()
	var err error
	if cfg.Hardware, err = o.Hardware.profile(); err != nil {
		return cfg, err
	}
	adjust(&cfg)
	server, master := &cfg.Bigtable.Server, &cfg.Bigtable.Master
	for _, size := range []*env.Size{
		&server.MemtableSize, &server.MemtableBudget, &server.SplitSize, &server.LogFileSize,
		&server.Storage.BlockCacheSize, &server.Storage.ScanCacheSize, &master.MergeSize, &master.SortSegment,
		&cfg.GFS.Master.ChunkSize, &cfg.Hardware.Disk.PageCache,
	} {
		*size = env.Size(o.scaled(int(*size)))
	}

	// GFS would keep deleted logs and SSTables for days, in the host's memory.
	cfg.GFS.Master.GarbageDelay = time.Duration(o.scaled(int(time.Minute)))

	before, origins := cfg, settings.Origins{}
	for _, assignment := range o.Set {
		if err := settings.Set(&cfg, origins, assignment); err != nil {
			return cfg, err
		}
	}
	if server.Handlers == before.Bigtable.Server.Handlers {
		server.Handlers = cfg.Hardware.ServerThreads
	}
	if server.LogBatch == before.Bigtable.Server.LogBatch {
		server.LogBatch = cfg.Hardware.LogBatch
	}
	if cfg.Shape != before.Shape {
		return cfg, errors.New("an experiment chooses its own cluster, so --set cannot change the keys under cluster")
	}
	return cfg, settings.Check(&cfg, &before, origins, (*cluster.Config).Validate)
}

// faithful reports whether the options leave the experiment's own hardware and
// settings alone, and do not shrink it further, so that the fit to the paper applies.
func (o *Options) faithful(e Experiment) bool {
	return o.Hardware.Name == e.Hardware && len(o.Set) == 0 && o.Scale >= e.Scale
}
