package script

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tabletop-sim/tabletop/nodes/bigtable"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/protocol"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/storagetest"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// numbers returns rows 000 to n-1, each with its number as text and as a counter.
func numbers(n int) (rows []bigtable.Row) {
	for i := range n {
		rows = append(rows, bigtable.Row{Key: fmt.Sprintf("%03d", i), Cells: []bigtable.Cell{
			{Family: "f", Qualifier: "count", Timestamp: 7, Value: bigtable.Counter(int64(i))},
			{Family: "g", Qualifier: "text", Timestamp: 8, Value: bigtable.Text(fmt.Sprint(i))},
		}})
	}
	return rows
}

// run scans rows in batches of the given size, and returns the outcome as text.
func run(r *Runner, source string, rows []bigtable.Row, batch int) (string, error) {
	var lines []string
	all := totals{}
	for len(rows) > 0 {
		scanned := &protocol.ScanReply{Rows: rows[:min(batch, len(rows))], Next: "end"}
		if batch < len(rows) {
			scanned.Next = rows[batch].Key
		}
		reply, err := r.Run(source, scanned)
		if err == nil {
			err = all.merge(reply.Emitted)
		}
		if err != nil {
			return "", err
		}
		for _, row := range reply.Rows {
			lines = append(lines, fmt.Sprint(row))
		}
		rows = slices.DeleteFunc(slices.Clone(rows), func(row bigtable.Row) bool { return row.Key < reply.Next })
	}
	aggregates, err := all.finish()
	for _, a := range aggregates {
		lines = append(lines, a.String())
	}
	return strings.Join(lines, "\n"), err
}

func newRunner() *Runner { return NewRunner(storagetest.NewEnv(), DefaultConfig()) }

const everything = `
n = row.cells("f")[0].count
if n == 3:
    emit.row({"g:square": str(n * n)})
emit.sum("sum", n, key="odd" if n % 2 else "even")
emit.maximum("maximum", n % 50, row.key, n=3)
emit.top("top", row.get("g:text")[0], n=2)
emit.quantiles("quantiles", n, n=4)
emit.sample("sample", row.key, n=3)
if n > 98:
    emit.collection("collection", row.key)
`

func TestAggregatesDoNotDependOnBatches(t *testing.T) {
	const want = `{003 ["g:square"@0="9" (1 bytes)]}
collection = "099", "100"
maximum = "049" 49, "099" 49, "048" 48
quantiles = 0, 25, 50, 75, 100
sample = "087", "081", "002"
sum["even"] = 2550
sum["odd"] = 2500
top = "1" 12, "2" 11`
	rapid.Check(t, func(t *rapid.T) {
		cfg := DefaultConfig()
		cfg.MaxSteps = rapid.IntRange(500, 20_000).Draw(t, "steps") // few of them end a batch early
		got, err := run(NewRunner(storagetest.NewEnv(), cfg), everything, numbers(101), rapid.IntRange(1, 200).Draw(t, "batch"))
		if err != nil || got != want {
			t.Fatalf("got %v\n%s", err, got)
		}
	})
}

func TestMeteringChangesNoMeaning(t *testing.T) {
	for _, c := range [][2]string{
		{"x = 7; x %= 4; x <<= 2; x >>= 1; x -= 1; x *= -3", "-15"},
		{"y = [1]; x = y; y += (2,); y = y + [3]", "[1, 2]"},
		{"y = {1: 2}; x = y; y |= {3: 4}; y[1] += 5", "{1: 7, 3: 4}"},
		{"x = [2 in [1, 2], 'b' not in 'abc', 1 in {}, 5 in range(1 << 40), 1 < 2 and 3]", "[True, False, False, True, 3]"},
		{"x = '%s-%d' % ('a', 2 * 3) + '{}'.format(1 / 2) + 'abc'[::-1] + 2 * 'z'", "a-60.5cbazz"},
		{"def f(a, b=2, *c, **d): return a, b, c, d\nx = f(*[1, 2, 3], **{'k': 4})", `(1, 2, (3,), {"k": 4})`},
		{"x = sorted('b a  c'.split(), key=lambda s: -ord(s)) + [getattr('a', 'upper')()]", `["c", "b", "a", "A"]`},
		{"x = [(lambda: 0)(), [(i, j) for i in range(3) if i for j in range(i)]]", "[0, [(1, 0), (2, 0), (2, 1)]]"},
		{"x = {k: len(k) for k in ['a', 'bc'] if k != 'a'}", `{"bc": 2}`},
		{"c = row.cells('g:text')[0]; x = [c.family, c.qualifier, c.timestamp, c.size, c.value, row.get('g:no', 5)]", `["g", "text", 8, 1, "0", 5]`},
		{"\ufeffx = 1\r\nif x:\r\n\tx = 2\r", "2"},
		{"d = {}\nfor w in ('the cat ' * 10000).split(): d[w] = d.get(w, 0) + 1\nx = d", `{"the": 10000, "cat": 10000}`},
	} {
		got, err := run(newRunner(), c[0]+"\nemit.collection('x', str(x))", numbers(1), 1)
		if want := fmt.Sprintf("x = %q", c[1]); err != nil || got != want {
			t.Errorf("%s\ngot %s, %v\nwant %s", c[0], got, err, want)
		}
	}
}

func TestABadScriptFailsOnlyItsOwnScan(t *testing.T) {
	const big, doubled = "s = 'x' * 100000\n", "t = (1,)\nfor i in range(60): t = (t, t)\n"
	r := NewRunner(storagetest.NewEnv(), Config{MaxSteps: 100_000, MaxMemory: 3 * env.MiB})
	for _, c := range [][2]string{
		{"x = (", "script:1:6: got end of file"},
		{"\nemitt.sum('a')", "script:2:1: undefined: emitt"},
		{"x = 1\nx.y", `on row "000": script:2:2: int has no .y field`},
		{"1 + 'a'", "script:1:3: unknown binary op: int + string"},
		{"row.key = 'a'", "can't assign to .key field of row"},
		{"row.cells('g')[0].count", "not an 8-byte counter"},
		{"row.get('g')", "family:qualifier"},
		{"load('a', 'b')", "cannot load"},
		{"x = [1]; x[0] %= 2", "write x = x % y"},
		{"emit.sum('a', 1.5)", "got float, want int"},
		{"emit.sum('a'); emit.top('a', 'b')", "as sum"},
		{"emit.top('a', 'b', n=0)", "n is 0"},
		{"emit.sum('a', 1 << 62)", "overflowed"},
		{"emit.row(); emit.row()", "already"},
		{"emit.row({'f:q': 1})", "int, not string"},
		{big + "fail(s)", "fail: xxx"},
		{"#" + strings.Repeat("x", MaxSource), "limit"},
		{"def f(): f()\nf()", "recursively"},
		{"while True: pass", "100000 steps"},
		{"[0 for i in range(1 << 60) if False]", "steps"},
		{"x = 1\nfor i in range(100): " + strings.Repeat("x = x;", 9000), "steps"},
		{"max(range(1 << 60))", "steps"},
		{"def f(*a): pass\nf(*range(1 << 40))", "steps"},
		{"x = []\nx += range(1 << 40)", "steps"},
		{"getattr([], 'extend')(range(1 << 40))", "steps"},
		{big + "while True: 'y' in s", "steps"},
		{big + "int(s.replace('x', '9'))", "steps"},
		{doubled + "str(t)", "steps"},
		{doubled + "{t: 1}", "steps"},
		{doubled + "{}[t]", "steps"},
		{doubled + "t == t", "steps"},
		{"x = []\nx.append(x)\nstr(x)", "contains itself"},
		{"x = 3\nwhile True: x *= x", "1024 bits"},
		{"x = 3\nwhile True: x <<= 500", "1024 bits"},
		{"'x' * 1000000000", "script:1:5: it needed more than 3MiB"},
		{"1000000000 * [0]", "memory"},
		{"s = 'x'\nwhile True: s += s", "memory|steps"},
		{"s = [0]\nwhile True: s.extend(s)", "memory|steps"},
		{big + "s.replace('x', s)", "memory"},
		{big + "s.join(['a'] * 900)", "memory"},
		{big + "max([['a'] * 900], key=s.join)", "memory"},
		{big + "('{0}' * 9000).format(s)", "memory"},
		{big + "('%(a)s' * 9000) % {'a': s}", "memory"},
		{big + "(s * 9).split('x')", "memory"},
		{big + "[s[::-1] for i in range(9000)]", "memory|steps"},
		{big + "emit.row({'f:%d' % i: s for i in range(900)})", "steps"},
		{big + "while True: emit.collection('a', s)", "memory|steps"},
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := run(r, c[0], numbers(2), 2)
		runtime.ReadMemStats(&after)
		says := func(part string) bool { return strings.Contains(err.Error(), part) }
		if !errors.Is(err, protocol.ErrScript) || !slices.ContainsFunc(strings.Split(c[1], "|"), says) || len(err.Error()) > 1000 {
			t.Errorf("%.80s\ngot %.300v, want %q", c[0], err, c[1])
		}
		if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 20<<20 {
			t.Errorf("%.80s\nallocated %d bytes", c[0], allocated)
		}
		if got, err := run(r, "emit.sum('rows')", numbers(2), 2); got != "rows = 2" {
			t.Fatalf("after %.80s\ngot %s, %v", c[0], got, err)
		}
	}
}

func TestAScriptRemembersNothingBetweenRows(t *testing.T) {
	got, err := run(newRunner(), "def f(seen=[]):\n  seen.append(1)\n  return len(seen)\nemit.maximum('seen', f())", numbers(5), 5)
	if got != "seen = 1" {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestEachRunOfABodyIsChargedForItsLength(t *testing.T) {
	charged := func(source string, names int) int {
		e := storagetest.NewEnv()
		source = "x = 1\n" + strings.Replace(source, "BODY", "["+strings.Repeat("x,", names)+"]", 1)
		if _, err := run(NewRunner(e, DefaultConfig()), source, numbers(1), 1); err != nil {
			t.Fatalf("%.80s: %v", source, err)
		}
		return e.Work[env.ScriptStep]
	}
	// The script as a whole pays for the body once, and so does each loop around it.
	for source, payments := range map[string]int{
		"BODY":                                           1,
		"for i in range(50): BODY":                       1 + 50,
		"i = 0\nwhile i < 50: i += 1; BODY":              1 + 50,
		"i = 0\nwhile BODY and i < 50: i += 1":           1 + 50,
		"def f(i): BODY\nfor i in range(50): f(i)":       1 + 50,
		"max(range(50), key=lambda i: BODY and i)":       1 + 50,
		"[BODY for i in range(50)]":                      1 + 50,
		"{i: 0 for i in range(50) if not BODY}":          1 + 50,
		"[BODY for i in range(5) for j in range(10)]":    1 + 5 + 50,
		"for i in range(5):\n  for j in range(10): BODY": 1 + 5 + 50,
	} {
		if got := charged(source, 101) - charged(source, 1); got != 100*payments {
			t.Errorf("%s\n100 more names took %d more steps, want %d", source, got, 100*payments)
		}
	}
}

func BenchmarkRow(b *testing.B) {
	r, scanned := newRunner(), &protocol.ScanReply{Rows: numbers(100)}
	for b.Loop() {
		if _, err := r.Run(everything, scanned); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(b.Elapsed())/float64(100*b.N), "ns/row")
}

// The network's checksum keeps damage out of a reply. Even so, none may panic the client.
func TestDamagedAggregatesNeverPanic(t *testing.T) {
	reply, err := newRunner().Run(everything, &protocol.ScanReply{Rows: numbers(4)})
	if err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		list, err := env.Decode[[]Aggregate](reply.Emitted)
		if err != nil {
			t.Fatal(err)
		}
		a := &list[rapid.IntRange(0, len(list)-1).Draw(t, "aggregate")]
		a.N = rapid.SampledFrom([]int{a.N, a.N, 0, -1, 1 << 60}).Draw(t, "n")
		a.Items[0].Weight = rapid.Int64().Draw(t, "weight")
		a.Items = a.Items[:rapid.IntRange(0, len(a.Items)).Draw(t, "items")]
		emitted := env.Encode(list)
		if rapid.Bool().Draw(t, "flip") {
			emitted[rapid.IntRange(0, len(emitted)-1).Draw(t, "at")] = rapid.Byte().Draw(t, "byte")
		}
		all := totals{}
		if all.merge(emitted) != nil {
			return
		}
		finished, _ := all.finish() // a sum may overflow
		for _, a := range finished {
			if len(a.Items) == 0 {
				t.Fatalf("%s was taken with no items", a.Label())
			}
		}
	})
}
