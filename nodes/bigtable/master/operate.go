package master

import (
	"fmt"
	"slices"

	"github.com/tabletop-sim/tabletop/nodes/bigtable"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/protocol"
	"github.com/tabletop-sim/tabletop/sim/env"
)

var errNoOtherServer = fmt.Errorf("%w: no other tablet server can take the tablet", bigtable.ErrInvalid)

// operate makes one attempt at what an operator asks. The client tries again.
func (m *master) operate(req *protocol.OperateRequest) (env.Empty, error) {
	switch req.Action {
	case protocol.ActionCollect:
		return env.Empty{}, m.collect()
	case protocol.ActionDrain, protocol.ActionUndrain, protocol.ActionShutdown:
		return env.Empty{}, m.operateOnServer(req)
	case protocol.ActionFlush, protocol.ActionCompact, protocol.ActionSplit, protocol.ActionMove, protocol.ActionMerge:
		return env.Empty{}, m.operateOnTablet(req)
	}
	return env.Empty{}, fmt.Errorf("%w: there is no action %.40q", bigtable.ErrInvalid, req.Action)
}

// serverAt returns the server that answers at an address.
func (m *master) serverAt(addr env.Addr) (*server, error) {
	err := fmt.Errorf("%w: there is no tablet server at %.80q", bigtable.ErrInvalid, addr)
	for _, s := range m.roster {
		if s.id.Addr == addr && s.answering {
			return s, nil
		} else if s.id.Addr == addr {
			err = fmt.Errorf("%w: %v does not answer", protocol.ErrBusy, s.id)
		}
	}
	return nil, err
}

func (m *master) operateOnServer(req *protocol.OperateRequest) error {
	s, err := m.serverAt(req.Server)
	if err != nil {
		return err
	}
	if req.Action == protocol.ActionUndrain {
		return m.mark(s, "")
	}
	if req.Action == protocol.ActionDrain && m.roomiest(s) == nil {
		return errNoOtherServer
	}
	if err = m.mark(s, protocol.MarkDraining); err != nil {
		return err
	}
	if req.Action == protocol.ActionShutdown {
		_, err = m.ask(s, protocol.Shutdown, &protocol.ServerRequest{Server: s.id}, 0)
		return err
	}
	tablets := slices.Clone(s.tablets)
	err = env.InParallel(m.e, "drain a server", len(tablets), m.cfg.BalanceMoves, func(i int) error {
		return m.rearrangeNow(func() error { return m.moveAway(tablets[i]) }, tablets[i])
	})
	if err == nil && len(s.tablets) > 0 {
		return fmt.Errorf("%w: %v still has tablets", protocol.ErrBusy, s.id)
	}
	return err
}

// rearrangeNow is rearrange that checks the tablets and waits for the work.
func (m *master) rearrangeNow(work func() error, tablets ...*tablet) error {
	for _, t := range tablets {
		if !t.idle() {
			return fmt.Errorf("%w: %v is between servers", protocol.ErrBusy, t)
		}
	}
	_, err := m.rearrange(work, tablets...).Wait(m.e, "a move or a merge")
	return err
}

// viewOf returns the view of a table, or says why there is none.
func (m *master) viewOf(id protocol.TableID) (*table, error) {
	if view := m.tables[id]; view != nil {
		return view, nil
	}
	catalogue, _, err := m.readCatalogue()
	if err == nil && !catalogue.Serves(id) {
		return nil, fmt.Errorf("%w: %v", bigtable.ErrNoTable, id)
	}
	return nil, fmt.Errorf("%w: the tablets of %v are not known yet", protocol.ErrBusy, id)
}

func (m *master) operateOnTablet(req *protocol.OperateRequest) error {
	if req.Action == protocol.ActionMerge && m.tables[req.Table] != nil {
		// A refusal is final, so it must not rest on a view that has missed a split.
		if err := m.surveyTable(req.Table); err != nil {
			return err
		}
	}
	view, err := m.viewOf(req.Table)
	if err != nil {
		return err
	}
	i := view.index(req.Row)
	t := view.tablets[i]
	switch {
	case req.Action == protocol.ActionMerge && len(view.tablets) == 1:
		return fmt.Errorf("%w: %v has only one tablet", bigtable.ErrInvalid, req.Table)
	case req.Action == protocol.ActionMerge:
		i = min(i, len(view.tablets)-2)
		left, right := view.tablets[i], view.tablets[i+1]
		return m.rearrangeNow(func() error { return m.merge(left, right) }, left, right)
	case req.Action == protocol.ActionMove:
		return m.moveNow(t, req.Server)
	case req.Action == protocol.ActionSplit && t.Table == protocol.RootTable:
		return fmt.Errorf("%w: the root tablet is never split", bigtable.ErrInvalid)
	case t.server == nil:
		return fmt.Errorf("%w: %v has no server", protocol.ErrBusy, t)
	}
	_, err = m.ask(t.server, protocol.Maintain,
		&protocol.MaintainRequest{Server: t.server.id, Action: req.Action, Table: req.Table, Row: req.Row}, t.report.Size)
	return err
}

func (m *master) moveNow(t *tablet, addr env.Addr) error {
	if addr == "" {
		return m.rearrangeNow(func() error { return m.moveAway(t) }, t)
	}
	to, err := m.serverAt(addr)
	if err != nil || t.idle() && t.server == to {
		return err
	}
	return m.rearrangeNow(func() error { return m.move(t, to) }, t)
}
