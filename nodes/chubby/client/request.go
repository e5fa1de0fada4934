package client

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/tabletop-sim/tabletop/nodes/chubby"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// awaitSafe blocks while the session is in jeopardy.
func (s *Session) awaitSafe(stop stopper) error {
	s.lastUsed = s.c.e.Now()
	for {
		if err := stop(); err != nil || s.Valid() {
			return err
		}
		s.c.e.Probe(probeBlockedInJeopardy)
		if s.State() == Jeopardy && stop() == nil {
			s.c.wait(&env.Cond{}, "its Chubby session to come out of jeopardy", env.Forever)
		}
	}
}

// query asks the master a question.
func (s *Session) query(req chubby.QueryRequest, stop stopper) (*chubby.QueryReply, error) {
	if err := s.awaitSafe(stop); err != nil {
		return nil, err
	}
	var epoch chubby.Epoch
	dropped := s.dropped
	reply, err := s.c.call(chubby.Query, callTimeout, stop, func(to chubby.Epoch) *chubby.QueryRequest {
		attempt := req
		attempt.Epoch, attempt.Session, epoch = to, s.id, to
		return &attempt
	})
	if errors.Is(err, chubby.ErrSessionExpired) {
		s.end()
	}
	if err == nil && reply.Cacheable {
		s.keep(req.Target.Name, file{reply.Contents, reply.Stat}, epoch, dropped)
	}
	return reply, err
}

// list returns the children of a directory.
func (s *Session) list(t chubby.Target, stop stopper) ([]chubby.Entry, error) {
	reply, err := s.query(chubby.QueryRequest{Question: chubby.AskChildren, Target: t}, stop)
	if err != nil {
		return nil, err
	}
	return slices.Clone(reply.Children), nil
}

// change has the cell make a change, once. If the session ends or stop returns
// an error after the request was sent, the error is ErrUnknownOutcome.
func (s *Session) change(req chubby.ChangeRequest, stop stopper) (chubby.ChangeReply, error) {
	return s.changeNumbered(s.number(), req, stop)
}

// number reserves the number of a change, which changeNumbered must then make.
func (s *Session) number() uint64 {
	s.lastChange++
	s.unsettled = append(s.unsettled, s.lastChange)
	return s.lastChange
}

func (s *Session) changeNumbered(number uint64, req chubby.ChangeRequest, stop stopper) (chubby.ChangeReply, error) {
	defer func() { s.unsettled = slices.DeleteFunc(s.unsettled, func(n uint64) bool { return n == number }) }()
	if err := req.Check(); err != nil {
		return chubby.ChangeReply{}, err
	}
	req.Session, req.Number, req.Contents = s.id, number, bytes.Clone(req.Contents)
	if err := s.awaitSafe(stop); err != nil {
		return chubby.ChangeReply{}, err
	}
	var sent bool
	var stopped error
	reply, err := s.c.call(chubby.Change, callTimeout, func() error { stopped = stop(); return stopped },
		func(epoch chubby.Epoch) *chubby.ChangeRequest {
			attempt := req
			attempt.Epoch, attempt.Settled, sent = epoch, s.unsettled[0], true
			return &attempt
		})
	expired := errors.Is(err, chubby.ErrSessionExpired)
	if expired {
		s.end()
	}
	switch {
	case err == nil:
		return *reply, nil
	case sent && (expired || errors.Is(err, stopped)):
		// The cause is given as text, since its own code would promise "no effect".
		s.c.e.Probe(probeUnknownOutcome)
		return chubby.ChangeReply{}, fmt.Errorf("%w (%s)", chubby.ErrUnknownOutcome, err.Error())
	}
	return chubby.ChangeReply{}, err
}
