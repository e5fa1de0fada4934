package sim

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"github.com/tabletop-sim/tabletop/sim/env"
)

// Process is one life of a node, from its start to its death. It is the env.Env
// of the node's code.
type Process struct {
	kernel    *Kernel
	machine   *Machine
	dead      bool
	pauses    int
	number    uint64
	listeners []listener
	tasks     []*task
	addr      env.Addr

	lastCalled   env.Addr // saves a search when it is called again
	lastEndpoint *endpoint

	held   eventList // what came due while it was paused or dead
	name   string    // of its random streams
	random *rand.Rand
	chance *rand.Rand // for the kernel's draws about it
	volume *Volume
}

var _ env.Env = (*Process)(nil)

// An endpoint is an address, and whatever last ran there.
type endpoint struct {
	process *Process
	lives   int
}

// Start runs main as the first task of a new process. The process lives on after
// main returns. The machine must be on, and no living process may have the address.
func (k *Kernel) Start(m *Machine, addr env.Addr, main func(env.Env)) *Process {
	env.Assert(!m.off, "a process starts on a machine that is on")
	env.Assert(k.Process(addr) == nil, "an address has one living process")
	at := k.endpoints[addr]
	if at == nil {
		at = &endpoint{}
		k.endpoints[addr] = at
	}
	at.lives++
	k.started++
	p := &Process{kernel: k, machine: m, addr: addr, number: k.started, volume: m.Volume(addr)}
	p.name = string(addr) + "#" + strconv.Itoa(at.lives)
	p.random, p.chance = k.Stream(p.name), k.Stream(p.name+"/chance")
	at.process = p
	m.processes = append(m.processes, p)
	k.trace(p, Record{Kind: Started})
	p.Go("main", func() {
		p.SetCause(0)
		main(p)
	})
	return p
}

// Process returns the living process at addr, or nil.
func (k *Kernel) Process(addr env.Addr) *Process {
	if at := k.endpoints[addr]; at != nil && !at.process.dead {
		return at.process
	}
	return nil
}

// Processes returns the living processes, oldest first.
func (k *Kernel) Processes() []*Process {
	var all []*Process
	for _, m := range k.machines {
		all = append(all, m.processes...)
	}
	slices.SortFunc(all, func(a, b *Process) int { return cmp.Compare(a.number, b.number) })
	return all
}

// Addr implements env.Env.
func (p *Process) Addr() env.Addr { return p.addr }

// Locate implements env.Env. An address where nothing ever ran is nowhere: -1.
func (p *Process) Locate(addr env.Addr) env.Place {
	if at := p.kernel.endpoints[addr]; at != nil {
		return at.process.machine.place
	}
	return env.Place{Machine: -1, Rack: -1}
}

// Rand implements env.Env.
func (p *Process) Rand() *rand.Rand { return p.random }

// Disk implements env.Env.
func (p *Process) Disk() env.Disk { return disk{p} }

// Machine returns the machine that the process runs on.
func (p *Process) Machine() *Machine { return p.machine }

// Volume returns the files of the process, to inspect or damage them.
func (p *Process) Volume() *Volume { return p.volume }

// Alive reports whether the process has not ended.
func (p *Process) Alive() bool { return !p.dead }

// Paused reports whether the process is paused.
func (p *Process) Paused() bool { return p.pauses > 0 }

// Crash kills the process, if it is alive. What it wrote stays in the page cache.
func (p *Process) Crash() { p.end("crash", false) }

// Exit implements env.Env.
func (p *Process) Exit(reason string) {
	p.enter()
	p.end(reason, true)
	panic(killed{})
}

// Ending is how a process died.
type Ending struct {
	Reason string
	Exited bool // by its own choice
}

func (p *Process) end(reason string, exited bool) {
	if p.dead {
		return
	}
	k := p.kernel
	p.dead, p.listeners, p.volume.unstalled = true, nil, env.Cond{}
	p.machine.processes = slices.DeleteFunc(p.machine.processes, func(q *Process) bool { return q == p })
	k.dying = append(k.dying, p)
	k.trace(p, Record{Kind: Ended, Text: reason})
	for _, observe := range k.onEnd {
		observe(p, Ending{reason, exited})
	}
	if k.turn.process == nil {
		k.reap()
	}
}

// reap unwinds the tasks of processes that have died. It runs between turns.
func (k *Kernel) reap() {
	for _, p := range k.dying {
		for len(p.tasks) > 0 {
			t := p.tasks[len(p.tasks)-1]
			k.turn = turn{process: p, task: t}
			if !t.resume() {
				t.retire()
			}
		}
	}
	k.dying, k.turn = nil, turn{}
}

// Pause stops the process until Resume, while its clock runs on. Pauses nest.
func (p *Process) Pause() {
	if p.pauses++; p.pauses == 1 && !p.dead {
		p.kernel.trace(p, Record{Kind: Paused})
	}
}

// Resume undoes one Pause. The messages and timers that came due meanwhile are
// delivered in random order, as a process's threads wake in no particular one.
func (p *Process) Resume() {
	env.Assert(p.pauses > 0, "only a paused process resumes")
	if p.pauses--; p.pauses > 0 || p.dead {
		return
	}
	k := p.kernel
	k.trace(p, Record{Kind: Resumed})
	for e := p.held.head; e != nil; e = p.held.head {
		e.cancel()
		k.schedule(e, k.now+env.Between(p.chance, 0, time.Millisecond))
	}
}
