package reports

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/dustin/go-humanize"
	"golang.org/x/term"

	"github.com/tabletop-sim/tabletop/scenarios/result"
)

// Terminal prints results for people to read.
type Terminal struct {
	out    io.Writer
	colour bool
	err    error
}

// NewTerminal prints to out, in colour if out is a terminal and NO_COLOR is not set.
func NewTerminal(out io.Writer) *Terminal {
	file, ok := out.(*os.File)
	return &Terminal{out: out, colour: ok && term.IsTerminal(int(file.Fd())) && os.Getenv("NO_COLOR") == ""}
}

// How much of a long list the terminal shows. The saved result has it all.
const (
	faultsShown     = 12
	violationsShown = 5
	seedsShown      = 10
)

// Run prints the outcome of a run, then where its report is, if that is not
// empty. Unless the run passed, it ends with the command that replays it.
func (t *Terminal) Run(r *result.Run, report string) {
	t.verdict(r.Verdict, runSubject(r))
	t.Linef("  %s", runFigures(r))
	t.Linef("  %s events, fingerprint %s", humanize.Comma(int64(r.Events)), r.Fingerprint)
	if len(r.Faults) > 0 {
		faults := table{Right: []bool{true}}
		for _, f := range r.Faults[:min(len(r.Faults), faultsShown)] {
			faults.add(moment(f.At), f.String()+f.Length())
		}
		t.Linef("")
		t.table("  ", faults)
		t.more(len(r.Faults)-faultsShown, "fault")
	}
	if len(r.Findings) > 0 {
		t.Linef("")
		t.table("  ", findings(r))
	}
	t.violations(r.Violations)
	t.report(report)
	if r.Verdict != result.Pass && r.Replay != "" {
		t.Linef("\nReplay: %s", oneLine(r.Replay))
	}
}

// Check prints the outcome of checking a history.
func (t *Terminal) Check(c *result.Check) {
	t.verdict(c.Verdict, oneLine(c.File))
	t.Linef("  %s on %s", outcomes(c.Operations), count(c.Rows, "row"))
	t.violations(c.Violations)
}

// Sweep prints the outcome of a sweep, then where its report is, if that is not
// empty, then its failures by cause, each with the command that replays it.
func (t *Terminal) Sweep(s *result.Sweep, report string) {
	t.verdict(s.Verdict(), sweepSubject(s))
	t.Linef("  %s", sweepTally(s))
	t.Linef("  %s", sweepFigures(s))
	if s.HostSeconds > 0 {
		t.Linef("  took %s", span(s.HostSeconds))
	}
	if s.Rerun > 0 {
		t.Linef("  %s run twice, to check determinism", count(s.Rerun, "seed"))
	}
	missed := unreached(s.Probes)
	t.Linef("  reached %d of %s", len(s.Probes)-len(missed), count(len(s.Probes), "probe"))
	if len(missed) > 0 {
		t.Linef("%s", indent("    ", wrap("never reached: "+strings.Join(missed, ", "), 96)))
	}
	t.report(report)
	for _, c := range s.Causes {
		t.Linef("\n%s, %s: %s", oneLine(c.Check), count(len(c.Seeds), "seed"), seedList(c.Seeds, seedsShown))
		t.Linef("%s", indent("  ", paragraph(c.Message)))
		t.Linef("Replay: %s", oneLine(c.Replay))
	}
}

// List prints names with their descriptions.
func (t *Terminal) List(items []result.Item) {
	var list table
	for _, item := range items {
		description := item.Description
		if item.Default != "" {
			description += " (default " + item.Default + ")"
		}
		list.add(item.Name, description)
	}
	t.table("", list)
}

// report says where a report is. It prints nothing for an empty path.
func (t *Terminal) report(path string) {
	if path != "" {
		t.Linef("\nReport: %s", oneLine(path))
	}
}

// Table prints rows in aligned columns, under a header unless that is nil.
func (t *Terminal) Table(header []string, rows [][]string) {
	t.table("", table{Header: header, Rows: rows})
}

// Linef prints a line, in which nothing can act on the terminal.
func (t *Terminal) Linef(format string, args ...any) { t.line(printable(fmt.Sprintf(format, args...))) }

// Err returns the error that stopped the printing, if there was one.
func (t *Terminal) Err() error { return t.err }

func (t *Terminal) line(text string) {
	if t.err == nil {
		_, t.err = fmt.Fprintln(t.out, text)
	}
}

func (t *Terminal) verdict(v result.Verdict, subject string) {
	word := strings.ToUpper(string(v))
	if t.colour {
		code := map[result.Verdict]int{result.Pass: 32, result.Fail: 31, result.Inconclusive: 33}[v]
		word = fmt.Sprintf("\x1b[1;%dm%s\x1b[0m", code, word)
	}
	t.line(word + "  " + subject)
}

func (t *Terminal) violations(violations []result.Violation) {
	for _, v := range violations[:min(len(violations), violationsShown)] {
		t.Linef("\n%s:\n%s", oneLine(v.Check), indent("  ", paragraph(v.Message)))
	}
	t.more(len(violations)-violationsShown, "violation")
}

func (t *Terminal) more(n int, noun string) {
	if n > 0 {
		t.Linef("  and %s", count(n, "more "+noun))
	}
}

func (t *Terminal) table(margin string, tab table) {
	for _, line := range tab.lines() {
		t.Linef("%s%s", margin, line)
	}
}

func indent(margin, text string) string {
	return margin + strings.ReplaceAll(text, "\n", "\n"+margin)
}
