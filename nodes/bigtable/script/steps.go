package script

import (
	"slices"

	"go.starlark.net/syntax"
)

// countSteps makes a node that can run its body many times pay for each. A step is one
// piece of syntax, such as a name or an operator. The interpreter's own count will not do:
// it is the same for a turn of any loop, however long the body.
func countSteps(node syntax.Node) {
	switch n := node.(type) {
	case *syntax.File:
		n.Stmts = paidFor(n.Stmts, 0)
	case *syntax.ForStmt:
		n.Body = paidFor(n.Body, steps(n.Vars))
	case *syntax.WhileStmt:
		n.Body = paidFor(n.Body, steps(n.Cond))
	case *syntax.DefStmt:
		n.Body = paidFor(n.Body, len(n.Params))
	case *syntax.LambdaExpr:
		n.Body = &syntax.BinaryExpr{X: pay(n, len(n.Params)+steps(n.Body)), Op: syntax.AND, OpPos: n.Lambda, Y: n.Body}
	case *syntax.Comprehension:
		rest := steps(n.Body)
		for i, clause := range slices.Backward(slices.Clone(n.Clauses)) {
			if loop, ok := clause.(*syntax.ForClause); ok {
				toll := &syntax.IfClause{If: loop.For, Cond: pay(loop, steps(loop.Vars)+rest)}
				n.Clauses = slices.Insert(n.Clauses, i+1, syntax.Node(toll))
			}
			rest += steps(clause)
		}
	}
}

// paidFor returns a block that first pays for all of its own steps, and for some more.
func paidFor(block []syntax.Stmt, more int) []syntax.Stmt {
	if len(block) == 0 {
		return nil
	}
	return slices.Insert(block, 0, syntax.Stmt(&syntax.ExprStmt{X: pay(block[0], steps(block...)+more)}))
}

// pay returns an expression that takes so many steps, and is true.
func pay(at syntax.Node, steps int) syntax.Expr {
	start, _ := at.Span()
	var x syntax.Expr = &syntax.Literal{Token: syntax.INT, TokenPos: start, Value: int64(steps)}
	wrap(&x, hookSteps)
	return x
}

func steps[N syntax.Node](nodes ...N) (n int) {
	for _, node := range nodes {
		syntax.Walk(node, func(node syntax.Node) bool {
			if node != nil { // nil marks the end of a node
				n++
			}
			return true
		})
	}
	return n
}
