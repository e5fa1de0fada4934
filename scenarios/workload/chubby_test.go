package workload_test

import (
	"cmp"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tabletop-sim/tabletop/model/check"
	"github.com/tabletop-sim/tabletop/nodes/chubby"
	"github.com/tabletop-sim/tabletop/nodes/chubby/client"
	"github.com/tabletop-sim/tabletop/nodes/chubby/server"
	"github.com/tabletop-sim/tabletop/scenarios/history"
	"github.com/tabletop-sim/tabletop/scenarios/invariants"
	"github.com/tabletop-sim/tabletop/scenarios/result"
	"github.com/tabletop-sim/tabletop/scenarios/workload"
	"github.com/tabletop-sim/tabletop/sim"
	"github.com/tabletop-sim/tabletop/sim/env"
	"github.com/tabletop-sim/tabletop/sim/simtest"
)

var chubbySeeds = flag.Uint64("chubby-seeds", 40, "how many runs TestChubbyAloneUnderRandomFaults makes")

// Chubby by itself takes far more faults and operations a second than it does
// under a whole cluster.
func TestChubbyAloneUnderRandomFaults(t *testing.T) {
	for seed := range *chubbySeeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			if failure := runChubbyAlone(t, seed, env.MaxDriftPPM, true); failure != "" {
				t.Fatal(failure)
			}
		})
	}
}

// Each check can fail: clocks far outside their bound break every lease,
// though not agreement or durability.
func TestChubbyChecksNoticeClocksOutsideTheirBound(t *testing.T) {
	for _, watched := range []bool{false, true} {
		failure := ""
		for seed := uint64(0); seed < 10 || seed < 100 && failure == ""; seed++ {
			failure = cmp.Or(failure, runChubbyAlone(t, seed, 9*env.MaxDriftPPM, watched))
		}
		if want := map[bool]string{false: "linearizability", true: "-lease"}[watched]; !strings.Contains(failure, want) {
			t.Fatalf("the first failure is %q, want one of %s", failure, want)
		}
	}
}

func TestChubbyWorkloadNoticesAWrongAdmissionAndAFileThatStays(t *testing.T) {
	w := simtest.New(t, sim.Options{Seed: 1})
	serverConfig, clientConfig := server.DefaultConfig(), client.DefaultConfig()
	serverConfig.Paxos.Replicas, serverConfig.Paxos.Format = []env.Addr{"chubby/0"}, true
	clientConfig.Replicas, clientConfig.Principal = serverConfig.Paxos.Replicas, "intruder"
	w.Spawn("chubby/0", func(e env.Env) { server.Run(e, serverConfig) })
	load := workload.NewChubby(workload.ChubbyConfig{Rate: 8, Files: 1, Ephemeral: true}, 1, serverConfig.SessionLease, w.Stream("load"), history.NewRecorder(w.Now))
	w.Do("client/0", time.Hour, func(e env.Env) {
		c := client.New(e, clientConfig)
		err := c.MakeDirectory("/acl")
		for _, name := range []string{"/acl/nobody", "/present-for-good"} {
			_, failure := c.Write(name, []byte("intruder"))
			err = cmp.Or(err, failure)
		}
		if err != nil {
			t.Error(err)
		}
		e.After(time.Minute, load.Stop)
		load.Client(e, 0, c)
		found := fmt.Sprint(load.Violations(), load.Final(e, c, time.Second))
		if !strings.Contains(found, "admits nobody") || !strings.Contains(found, "still holds the ephemeral file present-for-good") {
			t.Errorf("the workload found %s", found)
		}
	})
}

// tampered is a process whose calls are altered on their way out and back.
type tampered struct {
	env.Env
	request func(*chubby.ChangeRequest)
	reply   func(env.Message)
}

func (e tampered) Send(to env.Addr, m *env.Procedure, req env.Message, timeout time.Duration, done env.Receiver) {
	if change, ok := req.(*chubby.ChangeRequest); ok && e.request != nil {
		e.request(change)
	}
	e.Env.Send(to, m, req, timeout, tamperedReceiver{done, e.reply})
}

type tamperedReceiver struct {
	env.Receiver
	reply func(env.Message)
}

func (r tamperedReceiver) Receive(reply env.Message, err error) {
	if r.reply != nil {
		r.reply(reply)
	}
	r.Receiver.Receive(reply, err)
}

func onNotices(kind chubby.NoticeKind, alter func(*chubby.Notice)) func(env.Message) {
	return func(m env.Message) {
		if reply, ok := m.(*chubby.KeepAliveReply); ok {
			for i := range reply.Notices {
				if reply.Notices[i].Kind == kind {
					alter(&reply.Notices[i])
				}
			}
		}
	}
}

func TestChubbyWorkloadNoticesMistakesInEventsSequencersAndAccessLists(t *testing.T) {
	for want, mistake := range map[string]tampered{
		"was told neither":     {reply: onNotices(chubby.NoticeEvent, func(n *chubby.Notice) { n.Handle = 0 })},
		"shows no such change": {reply: onNotices(chubby.NoticeEvent, func(n *chubby.Notice) { n.Event.Kind |= chubby.LockAcquired })},
		"changes to its access": {reply: func(m env.Message) {
			if reply, ok := m.(*chubby.QueryReply); ok {
				reply.Stat.ACLGeneration = 0
			}
		}},
		"linearizability": {request: func(r *chubby.ChangeRequest) { r.Target.Sequencer = nil }},
		"changed to admit everyone": {request: func(r *chubby.ChangeRequest) {
			if r.Verb == chubby.VerbSetACL && strings.Contains(r.Target.Name, "present") {
				r.ACL = &chubby.ACL{Write: "nobody"}
			}
		}},
	} {
		w := simtest.New(t, sim.Options{Seed: 1})
		serverConfig, clientConfig := server.DefaultConfig(), client.DefaultConfig()
		serverConfig.Paxos.Replicas, serverConfig.Paxos.Format = []env.Addr{"chubby/0"}, true
		clientConfig.Replicas = serverConfig.Paxos.Replicas
		w.Spawn("chubby/0", func(e env.Env) { server.Run(e, serverConfig) })
		recorder := history.NewRecorder(w.Now)
		cfg := workload.ChubbyConfig{Rate: 4, Files: 1, Locks: 1, ReadPercent: 50, Ephemeral: true}
		load := workload.NewChubby(cfg, 2, serverConfig.SessionLease, w.Stream("load"), recorder)
		for i, addr := range []env.Addr{"client/0", "client/1"} {
			w.Spawn(addr, func(e env.Env) {
				mistake.Env = e
				load.Client(e, i, client.New(mistake, clientConfig))
			})
		}
		w.Pass(5 * time.Minute)
		found := strings.Join(load.Violations(), "; ")
		if want == "linearizability" && check.History(recorder.History(), 0).Verdict == check.Fail {
			found = want
		}
		if !strings.Contains(found, want) {
			t.Errorf("the workload found %q, want %q", found, want)
		}
	}
}

// runChubbyAlone returns the first failure of a run, or "".
func runChubbyAlone(t *testing.T, seed uint64, drift int, watched bool) (failure string) {
	w, r := simtest.New(t, sim.Options{Seed: seed, Paranoid: seed%8 == 0}), sim.Stream(seed, "test")
	if watched {
		invariants.Watch(w.Kernel, sim.Except(), func(v result.Violation) {
			if !strings.HasSuffix(v.Check, "-lease") {
				t.Errorf("%s, which needs no clock: %s", v.Check, v.Message)
			}
			failure = cmp.Or(failure, v.Check+": "+v.Message)
		})
	}
	replicas := []env.Addr{"chubby/0", "chubby/1", "chubby/2", "chubby/3", "chubby/4"}[:1+2*r.IntN(3)]
	clients := []env.Addr{"client/0", "client/1", "client/2"}
	serverConfig, clientConfig := server.DefaultConfig(), client.DefaultConfig()
	serverConfig.Paxos.Replicas, clientConfig.Replicas = replicas, replicas
	serverConfig.Paxos.MasterLease, serverConfig.Paxos.SnapshotAfter = env.Between(r, time.Second, 5*time.Second), 256<<r.IntN(8)
	serverConfig.SessionLease, clientConfig.GracePeriod = env.Between(r, time.Second, 12*time.Second), env.Between(r, time.Second, 30*time.Second)
	for _, addr := range replicas {
		first := true
		w.Spawn(addr, func(e env.Env) {
			cfg := serverConfig
			cfg.Paxos.Format, first = first, false
			server.Run(e, cfg)
		})
	}
	recorder := history.NewRecorder(w.Now)
	load := workload.NewChubby(workload.ChubbyConfig{Rate: 8, Files: 2, Locks: 2, ReadPercent: 70, Ephemeral: true}, len(clients), serverConfig.SessionLease, w.Stream("load"), recorder)
	for i, addr := range clients {
		w.Spawn(addr, func(e env.Env) { load.Client(e, i, client.New(e, clientConfig)) })
	}

	everyone := slices.Concat(replicas, clients)
	for range 20 {
		w.Pass(env.Between(r, time.Millisecond, 10*time.Second))
		w.After(env.Between(r, 0, 20*time.Second), disturb(w, r, everyone, drift))
	}
	w.Pass(20 * time.Second)
	load.Stop()
	w.Do("final", time.Hour, func(e env.Env) {
		if err := load.Final(e, client.New(e, clientConfig), 3*time.Minute); err != nil && drift <= env.MaxDriftPPM {
			failure = cmp.Or(failure, err.Error())
		}
	})
	if drift <= env.MaxDriftPPM {
		failure = cmp.Or(failure, strings.Join(load.Violations(), "; "))
	}
	if report := check.History(recorder.History(), 0); report.Verdict != check.Pass {
		failure = cmp.Or(failure, fmt.Sprintf("linearizability: %+v", report))
	}
	return failure
}

// disturb injects a fault at one of the addresses.
func disturb(w *simtest.World, r *rand.Rand, addrs []env.Addr, drift int) (undo func()) {
	victim := addrs[r.IntN(len(addrs))]
	w.Machine(victim).SetDrift((r.IntN(3) - 1) * drift)
	p := w.Process(victim)
	if p == nil {
		return func() {}
	}
	switch r.IntN(7) {
	case 0:
		p.Machine().PowerOff()
		return func() { w.Restart(victim) }
	case 1:
		w.Restart(victim)
		return func() {}
	case 2:
		p.Pause()
		return p.Resume
	case 3:
		return w.Partition(sim.Among(victim), sim.Except(victim), r.IntN(2) == 0)
	case 4:
		return w.Partition(sim.Except(victim), sim.Among(victim), true)
	case 5:
		return p.Volume().Stall()
	default:
		return w.AddRule(fmt.Sprint(w.Now()), sim.Rule{Loss: 0.1, Delay: 0.3, Duplicate: 0.3, MaxDelay: time.Second << r.IntN(5) / 4}).Remove
	}
}
