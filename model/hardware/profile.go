// Package hardware says what a CPU, a disk and the network cost. Each resource
// is a queue: it is told of work when the work arrives, and answers when that
// work will be done. Throughput is never computed; it emerges from the queues.
//
// Times are durations since the start of a run, and all arithmetic that steers a
// run is exact, so a run is the same on every architecture.
package hardware

import (
	"errors"
	"time"

	"github.com/tabletop-sim/tabletop/sim/env"
)

// Profile describes every machine of a cluster and the network between them.
type Profile struct {
	CPU        CPUProfile        `yaml:"cpu"`
	Disk       DiskProfile       `yaml:"disk"`
	Network    NetworkProfile    `yaml:"network"`
	Background BackgroundProfile `yaml:"background"`

	ClientWindow  int      `yaml:"client_window" doc:"calls that a benchmark's client keeps open at once"`
	ScanStreams   int      `yaml:"scan_streams" doc:"parts of a range that a benchmark's client scans at once"`
	LogBatch      env.Size `yaml:"log_batch" doc:"most bytes that a benchmark's tablet server commits at once"`
	ServerThreads int      `yaml:"server_threads" doc:"reads that a benchmark's tablet server works on at once"`

	BackgroundLoad float64 `yaml:"background_load" doc:"multiplier on what other people's jobs take; 0 is an idle pool"`
	UplinkScale    float64 `yaml:"uplink_scale" doc:"multiplier on the rate of every rack uplink and of the root"`
}

// CPUProfile gives the time that one core takes over each kind of work.
type CPUProfile struct {
	Cores int `yaml:"cores" doc:"cores in a machine"`

	Message      time.Duration `yaml:"message" doc:"CPU time to send, or to receive, one message"`
	MessageBytes time.Duration `yaml:"message_per_kib" doc:"further CPU time to send, or to receive, a KiB"`

	Copy       time.Duration `yaml:"copy_per_kib" doc:"CPU time to move a KiB in memory"`
	Checksum   time.Duration `yaml:"checksum_per_kib" doc:"CPU time to checksum a KiB"`
	Parse      time.Duration `yaml:"parse_per_kib" doc:"CPU time to decode a KiB of a stored format"`
	Compress   time.Duration `yaml:"compress_per_kib" doc:"CPU time to compress a KiB"`
	Decompress time.Duration `yaml:"decompress_per_kib" doc:"CPU time to decompress a KiB"`
	Match      time.Duration `yaml:"match_per_kib" doc:"CPU time to search a KiB for a pattern"`

	Lookup     time.Duration `yaml:"lookup" doc:"CPU time to search a structure in memory"`
	Insert     time.Duration `yaml:"insert" doc:"CPU time to insert into a structure in memory"`
	Visit      time.Duration `yaml:"visit" doc:"CPU time to pass a cell or record through an iterator"`
	Compare    time.Duration `yaml:"compare" doc:"CPU time of a comparison in a sort"`
	ScriptStep time.Duration `yaml:"script_step" doc:"CPU time of a step of an interpreted script"`
}

func (c *CPUProfile) costs() []*time.Duration {
	return []*time.Duration{
		&c.Message, &c.MessageBytes, &c.Copy, &c.Checksum, &c.Parse, &c.Compress, &c.Decompress, &c.Match,
		&c.Lookup, &c.Insert, &c.Visit, &c.Compare, &c.ScriptStep,
	}
}

// DiskProfile describes a machine's disks and its page cache.
type DiskProfile struct {
	Count       int           `yaml:"count" doc:"disks in a machine"`
	Capacity    env.Size      `yaml:"capacity" doc:"size of one disk"`
	ShortSeek   time.Duration `yaml:"short_seek" doc:"time to seek to the next track"`
	LongSeek    time.Duration `yaml:"long_seek" doc:"time to seek across the whole disk"`
	Revolution  time.Duration `yaml:"revolution" doc:"time of one turn of the platters"`
	Rate        env.Size      `yaml:"rate" doc:"bytes a second, in sequence"`
	WriteCache  env.Size      `yaml:"write_cache" doc:"memory in a drive that takes a write before the platters do, and is safe from power loss"`
	PageCache   env.Size      `yaml:"page_cache" doc:"memory in a machine that caches files"`
	ReadAhead   env.Size      `yaml:"read_ahead" doc:"bytes fetched at once for a file that is being read in order, rounded up to pages of 64KiB"`
	WriteBehind env.Size      `yaml:"write_behind" doc:"unsynced bytes of a file that start a write to the disk"`
}

// NetworkProfile describes the two-level tree.
type NetworkProfile struct {
	LinkRate     env.Size      `yaml:"link_rate" doc:"bytes a second, each way, between a machine and its rack switch"`
	Trunks       int           `yaml:"trunks" doc:"links in a rack's uplink; a pair of machines always uses the same one"`
	TrunkRate    env.Size      `yaml:"trunk_rate" doc:"bytes a second, each way, on one link of an uplink"`
	RootRate     env.Size      `yaml:"root_rate" doc:"bytes a second through the root, in all"`
	Latency      time.Duration `yaml:"latency" doc:"delay of one idle link"`
	SwitchBuffer env.Size      `yaml:"switch_buffer" doc:"bytes that a switch holds for one link, and so the most that a one-packet message waits behind"`
	LossPenalty  float64       `yaml:"loss_penalty" doc:"bytes' worth of time that a machine's link loses for each byte dropped, when its senders overflow switch_buffer"`
	StackDelay   time.Duration `yaml:"stack_delay" doc:"time that a message of several packets waits in the receiver's network stack"`
}

// BackgroundProfile describes other people's jobs. They are long-running: what
// they take of a machine is drawn once for a run.
type BackgroundProfile struct {
	BusyMachines float64       `yaml:"busy_machines" doc:"fraction of machines that run other jobs"`
	CPUShare     float64       `yaml:"cpu_share" doc:"most that other jobs take of a busy machine's cores; each draws a share up to this"`
	TimeSlice    time.Duration `yaml:"time_slice" doc:"how long another job keeps a core; a message that finds one running waits for the rest of it"`
	UplinkShare  float64       `yaml:"uplink_share" doc:"fraction of every uplink that other jobs take"`
}

// Validate refuses a profile that no machine could have.
func (p *Profile) Validate() error {
	c, d, n, b := &p.CPU, &p.Disk, &p.Network, &p.Background
	for _, duration := range append(c.costs(), &d.ShortSeek, &d.LongSeek, &d.Revolution, &n.Latency, &b.TimeSlice) {
		if *duration < 0 || *duration > time.Second {
			return errors.New("every CPU cost, seek, revolution, latency and time slice must be from 0 to 1s")
		}
	}
	switch {
	case min(c.Cores, d.Count, n.Trunks) < 1 || max(c.Cores, d.Count, n.Trunks) > 1024:
		return errors.New("cpu.cores, disk.count and network.trunks must be from 1 to 1024")
	case min(d.Rate, n.LinkRate, n.TrunkRate, n.RootRate) < 100e3:
		return errors.New("every rate must be at least 100kB a second")
	case d.Capacity < env.MiB || d.Capacity > 1024*env.TiB:
		return errors.New("disk.capacity must be from 1MiB to 1024TiB")
	case min(d.PageCache, d.WriteCache, d.ReadAhead, d.WriteBehind, n.SwitchBuffer) < 0 || max(d.WriteCache, d.ReadAhead, d.WriteBehind, n.SwitchBuffer) > env.GiB:
		return errors.New("disk.page_cache cannot be negative, and disk.write_cache, disk.read_ahead, disk.write_behind and network.switch_buffer must be from 0 to 1GiB")
	case !within(n.LossPenalty, 0, 100) || n.StackDelay < 0 || n.StackDelay > time.Second:
		return errors.New("network.loss_penalty must be from 0 to 100, and network.stack_delay from 0 to 1s")
	case d.LongSeek < d.ShortSeek:
		return errors.New("disk.long_seek cannot be less than disk.short_seek")
	case !within(b.BusyMachines, 0, 1) || !within(b.CPUShare, 0, 1) || !within(b.UplinkShare, 0, 1):
		return errors.New("every fraction under background must be from 0 to 1")
	case min(p.ClientWindow, p.ScanStreams, p.ServerThreads) < 1 || max(p.ClientWindow, p.ScanStreams, p.ServerThreads) > 10_000:
		return errors.New("client_window, scan_streams and server_threads must be from 1 to 10000")
	case p.LogBatch < 1:
		return errors.New("log_batch must be at least one byte")
	case !within(p.BackgroundLoad, 0, 100):
		return errors.New("background_load must be from 0 to 100")
	case !within(p.UplinkScale, 0.01, 1000):
		return errors.New("uplink_scale must be from 0.01 to 1000")
	}
	return nil
}

// within is false for NaN.
func within(x, low, high float64) bool { return low <= x && x <= high }

// left returns the fraction of a resource that remains when other jobs want the
// given share of it. They never take it all.
func (p *Profile) left(share float64) float64 {
	const most = 0.95
	return 1 - min(float64(share*p.BackgroundLoad), most)
}
