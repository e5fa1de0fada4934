package tabletserver

import (
	"cmp"
	"errors"
	"time"

	"github.com/tabletop-sim/tabletop/nodes/bigtable/protocol"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/script"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/tablet"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// Config holds a tablet server's settings. Those that are counted "per level"
// apply to the root, to METADATA and to users' tablets separately.
type Config struct {
	Cell protocol.Cell `yaml:"-"`

	Storage tablet.Config `yaml:",inline"`
	Script  script.Config `yaml:",inline"`

	MemtableSize   env.Size      `yaml:"memtable_size" doc:"size at which a memtable is frozen and written out"`
	MemtableBudget env.Size      `yaml:"memtable_budget" doc:"memory for a server's memtables, per level; past it, writes wait"`
	SplitSize      env.Size      `yaml:"split_size" doc:"size at which a tablet splits"`
	MajorInterval  time.Duration `yaml:"major_compaction_interval" doc:"how often a server erases deleted data from all its tablets; 0 is never"`

	GroupCommit     bool          `yaml:"group_commit" doc:"write all waiting mutations to the log in one append"`
	LogBatch        env.Size      `yaml:"log_batch" doc:"most bytes of mutations in one such append"`
	SecondLogWriter bool          `yaml:"second_log_writer" doc:"switch to another log file when an append is slow"`
	LogSpike        time.Duration `yaml:"log_spike" doc:"the least delay that makes the log writers switch"`
	LogTimeout      time.Duration `yaml:"log_timeout" doc:"how long a log writer persists with one file before it starts another"`
	LogFailureLimit time.Duration `yaml:"log_failure_limit" doc:"how long a server tries to log a batch before it exits"`
	LogFileSize     env.Size      `yaml:"log_file_size" doc:"size at which a log file is closed"`
	MaxLogFiles     int           `yaml:"max_log_files" doc:"closed log files that a server keeps before it flushes the tablets that need them"`

	LogSort           bool          `yaml:"log_sort" doc:"have the master sort a dead server's log, so that it is read once"`
	LogSortTimeout    time.Duration `yaml:"log_sort_timeout" doc:"how long a server waits for that sort before it reads the whole log"`
	TwoCompactionMove bool          `yaml:"two_compaction_move" doc:"flush a tablet that is to move while still serving it, and again after"`
	ShutdownLimit     time.Duration `yaml:"shutdown_limit" doc:"how long a server that is shutting down tries to unload its tablets"`

	Handlers        int `yaml:"handlers" doc:"reads that a server works on at once, per level"`
	MaxQueue        int `yaml:"max_queue" doc:"requests that may wait in any one of a server's queues; it tells others that it is busy"`
	LoadSlots       int `yaml:"load_slots" doc:"tablets that a server loads at once, per level"`
	FlushSlots      int `yaml:"flush_slots" doc:"minor compactions that a server runs at once, per level"`
	CompactionSlots int `yaml:"compaction_slots" doc:"merging and major compactions that a server runs at once, per level"`
}

// DefaultConfig returns settings for the paper's server, which has 1 GB of memory.
func DefaultConfig() Config {
	return Config{
		Storage: tablet.DefaultConfig(), Script: script.DefaultConfig(),

		MemtableSize: 64 * env.MiB, MemtableBudget: 512 * env.MiB, SplitSize: 200 * env.MiB,
		MajorInterval: 24 * time.Hour,

		GroupCommit: true, LogBatch: 16 * env.MiB, SecondLogWriter: true,
		LogSpike: 100 * time.Millisecond, LogTimeout: 10 * time.Second, LogFailureLimit: time.Minute,
		LogFileSize: 256 * env.MiB, MaxLogFiles: 8,

		LogSort: true, LogSortTimeout: 20 * time.Second, TwoCompactionMove: true, ShutdownLimit: time.Minute,

		Handlers: 64, MaxQueue: 1 << 14, LoadSlots: 8, FlushSlots: 4, CompactionSlots: 2,
	}
}

// Validate refuses impossible settings.
func (c Config) Validate() error {
	switch {
	case min(c.MemtableSize, c.MemtableBudget, c.SplitSize, c.LogBatch, c.LogFileSize) < 1:
		return errors.New("memtable_size, memtable_budget, split_size, log_batch and log_file_size must be at least one byte")
	case min(c.LogSpike, c.LogTimeout, c.LogFailureLimit, c.LogSortTimeout, c.ShutdownLimit) <= 0:
		return errors.New("log_spike, log_timeout, log_failure_limit, log_sort_timeout and shutdown_limit must be positive")
	case c.MajorInterval < 0 || c.MaxLogFiles < 0:
		return errors.New("major_compaction_interval and max_log_files cannot be negative")
	case min(c.Handlers, c.MaxQueue, c.LoadSlots, c.FlushSlots, c.CompactionSlots) < 1:
		return errors.New("handlers, max_queue, load_slots, flush_slots and compaction_slots must be at least 1")
	}
	return cmp.Or(c.Storage.Validate(), c.Script.Validate())
}
