package determinism

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/inspector"
)

// checkConcurrency reports what the host's scheduler would decide.
func (c *checker) checkConcurrency(cursor inspector.Cursor) {
	const channels = "channels wait outside virtual time: use env.Cond, env.Future or a slice as a queue"
	switch n := cursor.Node().(type) {
	case *ast.GoStmt:
		c.report(n, "a goroutine runs when the host pleases: start a task with e.Go")
	case *ast.SelectStmt:
		c.report(n, "select chooses at random: wait on one env.Cond, with WaitFor for a timeout")
	case *ast.ChanType, *ast.SendStmt:
		c.report(n, channels)
	case *ast.UnaryExpr:
		if n.Op == token.ARROW {
			c.report(n, channels)
		}
	case *ast.RangeStmt:
		if is[*types.Chan](c.TypesInfo.TypeOf(n.X)) {
			c.report(n, channels)
		}
	}
}

// A ban forbids names in a package: those listed, or else all but the exceptions.
// A method is listed as Type.Method.
type ban struct {
	path, names, exceptions string
	why                     string
}

const (
	whyClock  = "uses the host's clock: use e.Now, e.WallClock, e.Sleep or e.After"
	whyRandom = "does not come from the run's seed: draw from e.Rand()"
	whySync   = "is for goroutines: tasks take turns, so use plain variables, or env.Mutex around a section that blocks"
	whyMath   = "can give different bits on different processors: use integers, a table, or env.Exponential"
	whyHost   = "depends on the host: take a setting from Config, or use env.Disk"
	whyMemory = "depends on the host's garbage collector: keep and drop references yourself"
)

var bans = []ban{
	{path: "time", names: "Now Since Until Sleep After AfterFunc Tick NewTimer NewTicker Local Time.Local", why: whyClock},
	{path: "context", names: "WithTimeout WithTimeoutCause WithDeadline WithDeadlineCause AfterFunc", why: whyClock},
	{path: "math/rand", exceptions: "New NewSource NewZipf Rand Source Source64 Zipf", why: whyRandom},
	{path: "math/rand/v2", exceptions: "New NewPCG NewChaCha8 NewZipf Rand Source PCG ChaCha8 Zipf", why: whyRandom},
	{path: "math/rand", names: "NewZipf Rand.NormFloat64 Rand.ExpFloat64", why: whyMath},
	{path: "math/rand/v2", names: "NewZipf Rand.NormFloat64 Rand.ExpFloat64", why: whyMath},
	{path: "crypto/rand", why: whyRandom},
	{path: "uuid", names: "New NewV4 NewV7", why: whyRandom},
	{path: "hash/maphash", why: "is seeded anew in each process: use hash/fnv or env.CRC"},
	// A value computed once is a constant, whichever run computes it.
	{path: "sync", exceptions: "OnceValue OnceValues", why: whySync},
	{path: "sync/atomic", why: whySync},
	{path: "golang.org/x/sync/errgroup", why: "starts goroutines: use env.Group"},
	// IEEE 754 fixes the results of the exceptions.
	{path: "math", why: whyMath, exceptions: "Abs Ceil Copysign Dim FMA Float32bits Float32frombits Float64bits Float64frombits " +
		"Floor Frexp Inf IsInf IsNaN Ldexp Max Min Mod Modf NaN Nextafter Pow10 Remainder Round RoundToEven Signbit Sqrt Trunc"},
	{path: "math/cmplx", why: whyMath},
	{path: "os", names: "Getenv LookupEnv Environ Getpid Hostname Args", why: whyHost},
	{path: "runtime", names: "NumCPU GOMAXPROCS NumGoroutine GOOS GOARCH ReadMemStats", why: whyHost},
	{path: "runtime", names: "SetFinalizer AddCleanup", why: whyMemory},
	{path: "weak", why: whyMemory},
	{path: "reflect", names: "Value.MapKeys Value.MapRange", why: "visits a map in an order that differs from run to run: sort the keys"},
}

// checkLibrary reports uses of banned names.
func (c *checker) checkLibrary(cursor inspector.Cursor) {
	id, ok := cursor.Node().(*ast.Ident)
	if !ok {
		return
	}
	object := c.TypesInfo.Uses[id]
	if object == nil || object.Pkg() == nil {
		return
	}
	name, topLevel := object.Name(), object.Parent() == object.Pkg().Scope()
	if f, ok := object.(*types.Func); ok && f.Signature().Recv() != nil {
		receiver := types.TypeString(f.Signature().Recv().Type(), func(*types.Package) string { return "" })
		name = strings.TrimPrefix(receiver, "*") + "." + name
	}
	_, constant := object.(*types.Const)
	for _, b := range bans {
		if b.path != object.Pkg().Path() {
			continue
		}
		wholesale := b.names == "" && topLevel && !constant && !slices.Contains(strings.Fields(b.exceptions), name)
		if wholesale || slices.Contains(strings.Fields(b.names), name) {
			c.report(id, "%s.%s %s", object.Pkg().Name(), name, b.why)
		}
	}
}

// is reports whether t, or any type that t may stand for, has the underlying type T.
func is[T types.Type](t types.Type) bool {
	if t == nil {
		return false
	}
	switch u := t.Underlying().(type) {
	case *types.Interface:
		return slices.ContainsFunc(slices.Collect(u.EmbeddedTypes()), is[T])
	case *types.Union:
		return slices.ContainsFunc(slices.Collect(u.Terms()), func(term *types.Term) bool { return is[T](term.Type()) })
	default:
		_, ok := u.(T)
		return ok
	}
}
