package script

import (
	"cmp"
	"fmt"

	"go.starlark.net/syntax"
)

// The hooks through which an instrumented script reports to its meter. No script
// can spell these names.
const (
	hookSteps   = "$steps"   // charges for so many steps, and returns True
	hookRead    = "$read"    // charges for reading all of a value, and returns it
	hookOperand = "$operand" // wraps a value, to meter the operator or attribute that is applied to it
	hookUpdate  = "$update"  // the same, for the right side of += and its like
	hookSlice   = "$slice"   // the same, for a value that is sliced
)

// instrument rewrites a script so that everything whose cost depends on the size of
// a value goes past the meter first. Counting steps is not enough: in three of them,
// "x" * 1000000000 builds a gigabyte.
func instrument(file *syntax.File) (err error) {
	syntax.Walk(file, func(node syntax.Node) bool {
		countSteps(node)
		switch n := node.(type) {
		case *syntax.LoadStmt:
			err = cmp.Or(err, fmt.Errorf("%v: a script cannot load others", n.Load))
		case *syntax.AssignStmt:
			err = cmp.Or(err, instrumentAssignment(n))
		case *syntax.BinaryExpr:
			instrumentBinary(n)
		case *syntax.CallExpr:
			for _, arg := range n.Args {
				if spread, ok := arg.(*syntax.UnaryExpr); ok && (spread.Op == syntax.STAR || spread.Op == syntax.STARSTAR) {
					wrap(&spread.X, hookRead)
				}
			}
		case *syntax.DotExpr:
			wrap(&n.X, hookOperand)
		case *syntax.SliceExpr:
			wrap(&n.X, hookSlice)
		case *syntax.IndexExpr:
			wrap(&n.Y, hookRead) // it may be hashed
		case *syntax.DictEntry:
			wrap(&n.Key, hookRead)
		}
		return true
	})
	return err
}

func instrumentBinary(n *syntax.BinaryExpr) {
	switch n.Op {
	case syntax.AND, syntax.OR, syntax.EQ: // EQ names an argument
	case syntax.EQL, syntax.NEQ, syntax.LT, syntax.LE, syntax.GT, syntax.GE:
		wrap(&n.X, hookRead)
	case syntax.IN, syntax.NOT_IN:
		wrap(&n.Y, hookOperand)
	default:
		wrap(&n.X, hookOperand)
	}
}

func instrumentAssignment(n *syntax.AssignStmt) error {
	switch n.Op {
	case syntax.EQ:
	case syntax.PERCENT_EQ, syntax.LTLT_EQ, syntax.GTGT_EQ:
		// These three never hand control to their right operand.
		op := n.Op - syntax.PLUS_EQ + syntax.PLUS
		name, ok := n.LHS.(*syntax.Ident)
		if !ok {
			return fmt.Errorf("%v: %v needs a plain name on its left; write x = x %v y", n.OpPos, n.Op, op)
		}
		n.Op, n.RHS = syntax.EQ, &syntax.BinaryExpr{X: new(*name), OpPos: n.OpPos, Op: op, Y: n.RHS}
	default:
		wrap(&n.RHS, hookUpdate)
	}
	return nil
}

func wrap(x *syntax.Expr, hook string) {
	start, end := (*x).Span()
	*x = &syntax.CallExpr{Fn: &syntax.Ident{NamePos: start, Name: hook}, Lparen: start, Args: []syntax.Expr{*x}, Rparen: end}
}
