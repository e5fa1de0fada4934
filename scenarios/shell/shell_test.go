package shell

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tabletop-sim/tabletop/reports"
	"github.com/tabletop-sim/tabletop/scenarios/command"
	"github.com/tabletop-sim/tabletop/scenarios/result"
	"github.com/tabletop-sim/tabletop/scenarios/run"
	"github.com/tabletop-sim/tabletop/scenarios/scenario"
)

const idle = "duration: 0s\nworkload: {kind: none}\n"

// A user types at a shell, and keeps what it saves.
type user struct {
	*Shell
	t      *testing.T
	screen bytes.Buffer
	saved  string
	report *result.Run
}

func (u *user) SaveScenario(_, text string) error { u.saved = text; return nil }

func (u *user) SaveReport(dir string, r *result.Run) (string, error) { u.report = r; return dir, nil }

func open(t *testing.T, text string) *user {
	t.Helper()
	s, err := scenario.Read("test", strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	u := &user{t: t}
	u.Shell = New(s, reports.NewTerminal(&u.screen), u)
	t.Cleanup(u.Close)
	return u
}

// types runs lines that must succeed, and returns what they print.
func (u *user) types(lines ...string) string {
	u.t.Helper()
	u.screen.Reset()
	for _, line := range lines {
		if err := u.Execute(line); err != nil {
			u.t.Fatalf("%s: %v", line, err)
		}
	}
	return u.screen.String()
}

func (u *user) sees(line string, parts ...string) {
	u.t.Helper()
	text := u.types(line)
	for _, part := range parts {
		if !strings.Contains(text, part) {
			u.t.Errorf("%s prints no %q:\n%s", line, part, text)
		}
	}
}

func (u *user) fingerprint() string { return u.session.Cluster.Kernel.Fingerprint() }

func TestRowsSurviveWhatIsDoneToTheirTablets(t *testing.T) {
	u := open(t, idle)
	u.types("createtable t families=f:maxversions=2", "createfamily t g", `set t a f:q=1 g:q=x`, "set t a f:q=2", `set t "z\x00\x1b" f:q=3@7`)
	u.sees("ls t", "f  maxversions=2")
	u.sees("addtocell t m g:n=-5", "-5")
	u.sees("messages", "bigtable.", "gfs.", "disk writes")
	before := u.types("read t")
	u.types("flush t", "split t m", "move t m", "power-loss all for 5s")
	u.sees("nodes master", "down")
	if after := u.types("read t"); after != before {
		t.Errorf("before:\n%s\nafter:\n%s", before, after)
	}
	u.sees("events", "replays", "serves t")
	u.sees("read t prefix=z", `"z\x00\x1b"  f:q  @7  "3"`)
	u.sees("tablets", `t ["", "m")`, `t ["m", end)`)
	u.sees("metadata", `t ["m", end)`)
	u.sees("sstables", "/sstables/2/")
	u.sees("chubby", "/bigtable/master")
	u.sees("gfs", "chunkserver/")
	u.types("merge t", "compact t", "deletecolumn t a g q", "deleterow t m")
	u.sees("count t", "2")
	if got := u.types("lookup t a cells-per-column=1"); strings.Count(got, "\n") != 1 || !strings.Contains(got, `"2"`) {
		t.Errorf("got %s", got)
	}
	u.sees("report here", "PASS")
	if n := len(u.report.Trace.Operations); n != 13 { // with the two final reads
		t.Errorf("the report has %d operations", n)
	}
}

func TestAMistypedCommandChangesNothing(t *testing.T) {
	u := open(t, idle)
	u.types("createtable t families=f", "set t r f:q=v")
	was := u.fingerprint()
	for _, line := range []string{"sett t r f:q=w", "set t r", "crash tabletserver/9", "crash", "rewind 1h", "rewind", "undo 2", "source /no/such/file", `set t "r`} {
		if err := u.Execute(line); err == nil || u.fingerprint() != was || len(u.steps) != 2 {
			t.Errorf("%s: error %v, with %d steps", line, err, len(u.steps))
		}
	}
	u.sees("lookup t r", `"v"`)
}

func TestGoingBackAllowsAnotherFuture(t *testing.T) {
	u := open(t, idle)
	u.types("createtable t families=f", "set t r f:q=first", "advance 10s")
	was := u.fingerprint()
	u.types("set t r f:q=second")
	u.sees("undo", "set t r f:q=second")
	if u.fingerprint() != was {
		t.Error("undo gave a different past")
	}
	u.types("deletetable t")
	u.sees("rewind 5s", "Back at 5.000s", "deletetable t")
	u.sees("lookup t r", "first")
	u.sees("rewind 0s", "Back at 0.000s")
	if tables := u.types("ls"); tables != "" {
		t.Errorf("at the start there are tables: %s", tables)
	}
}

func TestASavedSessionReplaysExactly(t *testing.T) {
	script := filepath.Join(t.TempDir(), "count.star")
	if err := os.WriteFile(script, []byte("\ufeffif row.key:\r\n    emit.sum('rows', 1)\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	u := open(t, "duration: 5s")
	u.types("createtable mine families=f", `set mine "#r: [\"" 'f:q=a: b'`, "partition master from=chubby/0,chubby/1 one_way=true", "advance 3s", "heal")
	u.sees("script mine file="+strconv.Quote(script), "rows")
	if u.Execute("set t r f:q=v") == nil || u.Execute("lookup none r") == nil {
		t.Error("a write to the workload's table, or a read of no table, succeeded")
	}
	u.types("save file", "report here")

	again := open(t, u.saved)
	if again.fingerprint() != u.fingerprint() {
		t.Errorf("a shell on the saved file is elsewhere:\n%s", u.saved)
	}
	if r := run.Scenario(again.scenario, run.Options{}).Result; r.Verdict != result.Pass || r.Fingerprint != u.report.Fingerprint {
		t.Errorf("the saved file gives %s, %s, and the session %s", r.Verdict, r.Fingerprint, u.report.Fingerprint)
	}
}

func TestTheChecksJudgeWhatIsTyped(t *testing.T) {
	u := open(t, idle+"bug: retry-applied-twice")
	u.types("createtable t families=f", "lookup t r", "drop-replies tabletserver/0 for=1s", "drop-replies tabletserver/1 for=1s", "drop-replies tabletserver/2 for=1s")
	if err := u.Execute("addtocell t r f:n=1"); !errors.Is(err, command.ErrStopped) {
		u.sees("check", "FAIL")
	}
	if u.Verdict() != result.Fail {
		t.Errorf("the verdict is %s", u.Verdict())
	}
}

func TestTheFinalChecksFindALostWriteThatNobodyRead(t *testing.T) {
	for bug, want := range map[string]string{"": "PASS", "failed-append-acked": "FAIL"} {
		u := open(t, idle+"bug: '"+bug+"'")
		u.types("createtable t families=f", "lookup t r", "partition tabletserver/owner row=r from=chunkserver/all for=10s",
			"set t r f:q=v", "crash tabletserver/owner row=r")
		u.sees("check", want)
	}
}

func TestWhatTheHistoryCannotExpressIsNotJudged(t *testing.T) {
	u := open(t, idle)
	u.types("createtable t families=f", "set t r f:q=old", "deletetable t", "createtable t families=f,g", "lookup t r",
		"set t r g:q=v", "deletefamily t g", "lookup t r",
		"createtable u families=f:maxage=1s", "set u r f:q=v", "advance 2s", "lookup u r")
	u.sees("check", "PASS", "Table t is checked only up to when a family was deleted", "Table u")
}

func TestCompletion(t *testing.T) {
	u := open(t, idle)
	u.types("createtable webtable families=f")
	for line, want := range map[string]string{"look": "lookup ", "read web": "read webtable ", "pause chubby/l": "pause chubby/leader "} {
		if got := u.Complete(line); !slices.Equal(got, []string{want}) {
			t.Errorf("%q completes to %q", line, got)
		}
	}
}

func TestAnInterruptedAdvanceKeepsTheTimeThatPassed(t *testing.T) {
	cut, whole := open(t, idle), open(t, idle)
	looks := 0
	if err := cut.ExecuteUntil("advance 24h", func() bool { looks++; return looks == 3 }); !errors.Is(err, errInterrupted) {
		t.Fatalf("the error is %v", err)
	}
	whole.types("advance 30s")
	rest := []string{"createtable u families=f", "set u r f:q=v", "lookup u r", "chubby", "history", "check"}
	if got, want := cut.types(rest...), whole.types(rest...); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
