package command

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tabletop-sim/tabletop/nodes/bigtable/protocol"
	"github.com/tabletop-sim/tabletop/scenarios/fault"
	"github.com/tabletop-sim/tabletop/scenarios/settings"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// longestAdvance keeps a slip of the finger from tying the shell up.
const longestAdvance = 24 * time.Hour

// operatorVerbs act on one tablet, and return when that is done.
func operatorVerbs() []verb {
	return []verb{
		{Verb{"flush", "TABLE [ROW]", "write the memtable of the row's tablet to an SSTable"}, operate(protocol.ActionFlush)},
		{Verb{"compact", "TABLE [ROW]", "rewrite the row's tablet as one SSTable"}, operate(protocol.ActionCompact)},
		{Verb{"split", "TABLE ROW", "split a tablet so that the row begins one"}, operate(protocol.ActionSplit)},
		{Verb{"merge", "TABLE [ROW]", "merge the row's tablet with its neighbour"}, operate(protocol.ActionMerge)},
		{Verb{"move", "TABLE [ROW] [to=SERVER]", "move the row's tablet to another server"}, operate(protocol.ActionMove)},
	}
}

func operate(what protocol.Action) func(*arguments) action {
	return func(a *arguments) action {
		request := protocol.OperateRequest{Action: what}
		if what == protocol.ActionMove {
			request.Server = env.Addr(a.option("to"))
		}
		name := a.next("table")
		if request.Row = a.optional(); request.Row == "" && what == protocol.ActionSplit {
			a.fail("the row is missing")
		}
		return calling(func(c *call) error {
			t, err := c.Bigtable.Open(name)
			if err != nil {
				return err
			}
			request.Table = t.ID()
			return c.Bigtable.Operate(request)
		})
	}
}

func faultVerbs() []verb {
	all := []verb{
		{Verb{"advance", "DURATION", "let time pass"}, advance},
		{Verb{"heal", "", "undo every fault, and cancel those that have not fired"}, heal},
	}
	for _, kind := range fault.Kinds() {
		if !slices.ContainsFunc(operatorVerbs(), func(v verb) bool { return v.Name == kind.Name }) {
			all = append(all, verb{Verb{kind.Name, "[TARGET] [KEY=VALUE ...]", kind.Description}, inject(fault.Kind(kind.Name))})
		}
	}
	return all
}

func advance(a *arguments) action {
	d := a.duration(a.next("duration"))
	if d > longestAdvance {
		a.fail("the most is %s at a time", settings.FormatDuration(longestAdvance))
	}
	return func(p *Player) error {
		if !p.session.Advance(d) {
			return ErrStopped
		}
		return nil
	}
}

func heal(*arguments) action {
	return func(p *Player) error {
		p.session.Heal()
		return nil
	}
}

// inject takes the keys of a fault in a scenario file.
func inject(kind fault.Kind) func(*arguments) action {
	return func(a *arguments) action {
		f := fault.Fault{Do: kind}
		for len(a.words) > 0 {
			key, value, assigns := strings.Cut(a.optional(), "=")
			if !assigns && f.Target == "" {
				key, value = "target", key
			} else if !assigns { // "for 10s" reads as well as "for=10s"
				value = a.next("value of " + key)
			}
			if (key == "from" || key == "methods") && !strings.HasPrefix(value, "[") {
				value = "[" + value + "]"
			}
			if err := settings.Assign(&f, key, value); err != nil {
				a.fail("%w", err)
			}
		}
		return func(p *Player) error {
			if err := p.session.Inject(f); err != nil {
				return fmt.Errorf("%w: %w", ErrRefused, err)
			}
			return nil
		}
	}
}
