package workload

import (
	"errors"

	"github.com/tabletop-sim/tabletop/model/spec"
	"github.com/tabletop-sim/tabletop/nodes/chubby"
	"github.com/tabletop-sim/tabletop/nodes/chubby/client"
)

// sighting is a file as a client last saw it.
type sighting struct {
	contents spec.Value
	stat     chubby.Stat
}

// useFile does one operation on a file, by name or through a handle.
func (u *chubbyUser) useFile(name string) {
	if chance(u.r, u.cfg.ReadPercent) {
		read := pick(u.r, u.c.Read, u.c.Read, u.c.ReadUncached)
		if h := u.handles[name]; h != nil && chance(u.r, 50) {
			read = func(string) ([]byte, chubby.Stat, error) { return h.GetContentsAndStat() }
		}
		_ = u.read(name, read) // the history has the error
		return
	}
	op := spec.Op{Row: name, Value: u.name("v")}
	switch last, n := u.seen[name], u.r.IntN(10); {
	case !last.contents.Present:
		op.Kind = spec.FileCreate
		u.write(op, chubby.ErrGeneration, func() (chubby.Stat, error) { return u.c.WriteIf(name, []byte(op.Value), chubby.Stat{}) })
	case chance(u.r, 15):
		u.renewACL(name)
	case n < 5:
		// Values are unique, so to expect a version is to expect its contents.
		op.Kind, op.Expect = spec.FileCAS, last.contents
		u.write(op, chubby.ErrGeneration, func() (chubby.Stat, error) { return u.c.WriteIf(name, []byte(op.Value), last.stat) })
	case n < 9:
		op.Kind = spec.FileWrite
		u.write(op, chubby.ErrNotFound, func() (chubby.Stat, error) {
			h, err := u.handle(name, client.Options{Access: everyRight})
			if err != nil {
				return chubby.Stat{}, err
			}
			return h.SetContents([]byte(op.Value))
		})
	default:
		op.Kind, op.Value = spec.FileDelete, ""
		u.write(op, chubby.ErrNotFound, func() (chubby.Stat, error) { return chubby.Stat{}, u.c.Remove(name) })
	}
}

func (u *chubbyUser) read(name string, read func(string) ([]byte, chubby.Stat, error)) error {
	index, acl := u.begin(spec.Op{Kind: spec.FileRead, Row: name}), u.acls[name]
	contents, stat, err := read(name)
	u.checkACLGeneration(name, stat, acl)
	if errors.Is(err, chubby.ErrNotFound) {
		err = nil
	}
	saw := sighting{spec.Value{Data: string(contents), Present: stat.Instance != 0}, stat}
	if u.end(index, name, err, spec.Result{Value: saw.contents}); err == nil {
		u.seen[name] = saw
	}
	return err
}

// write records a change to a file. refusal is the error that means "not done".
func (u *chubbyUser) write(op spec.Op, refusal error, change func() (chubby.Stat, error)) {
	index := u.begin(op)
	stat, err := change()
	if errors.Is(err, refusal) {
		u.end(index, op.Row, nil, spec.Result{})
		return
	}
	if u.end(index, op.Row, err, spec.Result{Done: true}); err == nil {
		u.seen[op.Row] = sighting{spec.Value{Data: op.Value, Present: stat.Instance != 0}, stat}
	}
}
