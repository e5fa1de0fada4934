package cluster

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/tabletop-sim/tabletop/scenarios/settings"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// Job is a kind of process. It is the stem of its processes' addresses.
type Job string

// The jobs of a cell.
const (
	Chunkserver  Job = "chunkserver"
	Chubby       Job = "chubby"
	GFSMaster    Job = "gfs/master"
	Master       Job = "master"
	TabletServer Job = "tabletserver"
	Client       Job = "client"     // in the first cell only
	Replicator   Job = "replicator" // in the first cell, if there is a second

	Worker          Job = "mapreduce/worker" // in the first cell only
	MapReduceMaster Job = "mapreduce/master" // in the first cell, if it has workers
)

// Jobs returns the jobs of a cell, in the order in which they are placed.
func Jobs() []Job {
	return []Job{Chunkserver, Chubby, GFSMaster, Master, TabletServer, Client, Replicator, Worker, MapReduceMaster}
}

// PeerPrefix begins every address in the second cell of a replicated cluster.
const PeerPrefix = "peer/"

// Limits on a cluster, well above the papers' largest.
const (
	MaxProcesses = 10_000 // of one job, and the most machines and racks
	maxReplicas  = 15     // of Chubby or of a master
)

// Shape says how many there are of everything.
type Shape struct {
	TabletServers int `yaml:"tablet_servers" doc:"tablet servers at the start"`
	Chunkservers  int `yaml:"chunkservers" doc:"GFS chunkservers at the start"`
	LockReplicas  int `yaml:"lock_replicas" doc:"replicas in the Chubby cell"`
	Clients       int `yaml:"clients" doc:"client processes that run the workload"`
	Workers       int `yaml:"workers" doc:"MapReduce workers, which run on the chunkservers' machines"`
	Racks         int `yaml:"racks" doc:"racks, among which machines are dealt in turn"`
	Machines      int `yaml:"machines" doc:"machines that the processes share, dealt out in turn; 0 gives each its own"`
	Masters       int `yaml:"masters" doc:"Bigtable masters, of which all but one stand by"`
	GFSMasters    int `yaml:"gfs_masters" doc:"replicas of the GFS master, of which all but one are shadows"`

	Peer         bool          `yaml:"peer" doc:"add a second cell of the same shape, to which tables can be replicated"`
	RestartDelay time.Duration `yaml:"restart_delay" doc:"how long the scheduler takes to restart a process that exits"`
}

// DefaultShape returns a cluster that is small, yet survives the loss of any machine.
func DefaultShape() Shape {
	return Shape{
		TabletServers: 3, Chunkservers: 5, LockReplicas: 5, Clients: 4, Racks: 2,
		Masters: 1, GFSMasters: 1, RestartDelay: 2 * time.Second,
	}
}

// Validate refuses a shape that cannot run, or is past the limits.
func (s Shape) Validate() error {
	for _, n := range []struct {
		key              string
		value, low, high int
	}{
		{"tablet_servers", s.TabletServers, 1, MaxProcesses},
		{"chunkservers", s.Chunkservers, 1, MaxProcesses},
		{"lock_replicas", s.LockReplicas, 1, maxReplicas},
		{"clients", s.Clients, 0, MaxProcesses},
		{"workers", s.Workers, 0, MaxProcesses},
		{"racks", s.Racks, 1, MaxProcesses},
		{"machines", s.Machines, 0, MaxProcesses},
		{"masters", s.Masters, 1, maxReplicas},
		{"gfs_masters", s.GFSMasters, 1, maxReplicas},
	} {
		if n.value < n.low || n.value > n.high {
			return settings.Errorf(n.key, "must be from %d to %d, not %d", n.low, n.high, n.value)
		}
	}
	if least := max(s.Chunkservers, s.LockReplicas, s.GFSMasters); s.Machines != 0 && s.Machines < least {
		return settings.Errorf("machines", "must be at least %d, so that replicas do not share a machine", least)
	}
	if s.RestartDelay < time.Millisecond || s.RestartDelay > time.Minute {
		return settings.Errorf("restart_delay", "must be from 1ms to 1m")
	}
	return nil
}

// Count returns how many processes of a job the first cell starts with.
func (s Shape) Count(job Job) int {
	counts := []int{s.Chunkservers, s.LockReplicas, s.GFSMasters, s.Masters, s.TabletServers, s.Clients, 0, s.Workers, min(s.Workers, 1)}
	if s.Peer && job == Replicator {
		return 1
	}
	return counts[slices.Index(Jobs(), job)]
}

// FirstCellOnly reports whether the second cell has no processes of the job.
func (j Job) FirstCellOnly() bool {
	return j == Client || j == Replicator || j == Worker || j == MapReduceMaster
}

// RacksInUse returns how many of a cell's racks have a machine in them at the start.
func (s Shape) RacksInUse() int {
	processes := -s.Workers // they take no machines of their own
	for _, job := range Jobs() {
		processes += s.Count(job)
	}
	return min(s.Racks, cmp.Or(s.Machines, processes))
}

// addr returns the address of a job's ith process. A master that is alone has no number.
func (s Shape) addr(prefix string, job Job, i int) env.Addr {
	if job == Master && s.Masters == 1 || job == GFSMaster && s.GFSMasters == 1 || job == MapReduceMaster {
		return env.Addr(prefix + string(job))
	}
	return env.Addr(prefix + string(job) + "/" + strconv.Itoa(i))
}
