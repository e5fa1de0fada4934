package script

import (
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

// operand is a value on its way into an operator or a dot. The interpreter knows no
// such type, so it hands the operation over, which can then be charged for before it
// is done. A script never gets hold of one.
type operand struct {
	starlark.Value
	meter   *meter
	inPlace bool
}

// Binary implements starlark.HasBinary.
func (o operand) Binary(op syntax.Token, other starlark.Value, side starlark.Side) (starlark.Value, error) {
	x, y := o.Value, other
	if side == starlark.Right {
		x, y = y, x
	}
	if update := inPlaceMethod(op, x, y); o.inPlace && update != nil {
		_, err := o.meter.call(update, starlark.Tuple{y}, nil)
		return x, err
	}
	if err := o.meter.build(o.meter.estimateBinary(op, x, y)); err != nil {
		return nil, err
	}
	return starlark.Binary(op, x, y)
}

// inPlaceMethod returns the method of x that "x op= y" stands for, if it has one.
func inPlaceMethod(op syntax.Token, x, y starlark.Value) *starlark.Builtin {
	var method starlark.Value
	switch x := x.(type) {
	case *starlark.List:
		if _, ok := y.(starlark.Iterable); ok && op == syntax.PLUS {
			method, _ = x.Attr("extend") // every list has it
		}
	case *starlark.Dict:
		if _, ok := y.(*starlark.Dict); ok && op == syntax.PIPE {
			method, _ = x.Attr("update") // every dict has it
		}
	}
	builtin, _ := method.(*starlark.Builtin)
	return builtin
}

// estimateBinary charges for reading the operands, and bounds the bytes of the result.
func (m *meter) estimateBinary(op syntax.Token, x, y starlark.Value) int {
	left := m.read(x)
	if op == syntax.IN {
		if kind := y.Type(); kind != "dict" && kind != "set" && kind != "range" {
			m.read(y)
		}
		return 0
	}
	right := m.read(y)
	if format, ok := x.(starlark.String); ok && op == syntax.PERCENT {
		return formatted(left, right, strings.Count(string(format), "%("))
	}
	if op == syntax.STAR {
		return times(ownSize(x), repeats(y)) + times(ownSize(y), repeats(x))
	}
	return ownSize(x) + ownSize(y)
}

// formatted bounds a format's result, if its arguments may be used again so often.
func formatted(format, arguments, reuses int) int { return format + times(arguments, reuses+1) }

func repeats(v starlark.Value) int {
	n, _ := starlark.AsInt32(v) // zero if it is not a count, and then the operator fails
	return n
}

// Attr implements starlark.HasAttrs. Any method that it returns is metered.
func (o operand) Attr(name string) (starlark.Value, error) {
	holder, ok := o.Value.(starlark.HasAttrs)
	if !ok {
		return nil, nil
	}
	v, err := holder.Attr(name)
	return o.meter.metered(v), err
}

// AttrNames implements starlark.HasAttrs.
func (o operand) AttrNames() []string {
	if holder, ok := o.Value.(starlark.HasAttrs); ok {
		return holder.AttrNames()
	}
	return nil
}

// sliced is a value on its way into a slice expression.
type sliced struct {
	starlark.Sliceable
	meter *meter
}

// Slice implements starlark.Sliceable. A part is no larger than the whole, so it can
// be charged for afterwards.
func (s sliced) Slice(start, end, step int) starlark.Value {
	part := s.Sliceable.Slice(start, end, step)
	_ = s.meter.build(ownSize(part)) // a failure stops the script at its next call
	return part
}

// names returns the hooks, and a metered stand-in for each built-in function.
func (m *meter) names() starlark.StringDict {
	names := starlark.StringDict{}
	for _, name := range starlark.Universe.Keys() {
		if builtin, ok := starlark.Universe[name].(*starlark.Builtin); ok {
			names[name] = m.metered(builtin)
		}
	}
	hook := func(name string, f func(starlark.Value) starlark.Value) {
		names[name] = starlark.NewBuiltin(name, func(_ *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, _ []starlark.Tuple) (starlark.Value, error) {
			v := f(args[0])
			return v, m.exceeded
		})
	}
	hook(hookSteps, func(v starlark.Value) starlark.Value {
		m.take(repeats(v))
		return starlark.True
	})
	hook(hookRead, func(v starlark.Value) starlark.Value {
		m.read(v)
		return v
	})
	hook(hookOperand, func(v starlark.Value) starlark.Value { return operand{v, m, false} })
	hook(hookUpdate, func(v starlark.Value) starlark.Value { return operand{v, m, true} })
	hook(hookSlice, func(v starlark.Value) starlark.Value {
		if whole, ok := v.(starlark.Sliceable); ok {
			return sliced{whole, m}
		}
		return v
	})
	return names
}
