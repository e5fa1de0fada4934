package reports

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/tabletop-sim/tabletop/scenarios/result"
)

// awkward is text that a page, a terminal or a spreadsheet would act on.
const awkward = "=1+1</script><img src=x onerror=alert(1)>\x1b[2J\r\u009b\u202e\xff"

func awkwardRun() *result.Run {
	return &result.Run{
		Verdict: result.Fail, Scenario: awkward, Description: awkward, Source: awkward, Replay: "tabletop run " + awkward,
		Faults: []result.Fault{{Kind: "crash", Target: awkward}}, Probes: map[string]int{awkward: 0},
		Findings:   []result.Finding{{Name: awkward, Value: awkward}},
		Violations: []result.Violation{{Check: awkward, Message: awkward + "\n" + awkward}, {Check: awkward, Message: awkward}},
	}
}

func awkwardSweep() *result.Sweep {
	return &result.Sweep{
		Scenario: awkward, Runs: 1, Failed: 1, Probes: map[string]int{awkward: 0},
		Causes: []result.Cause{{Check: awkward, Message: awkward, Replay: awkward, Seeds: []uint64{7}}},
	}
}

func awkwardExperiment() *result.Experiment {
	return &result.Experiment{
		Name: "x", Title: awkward, Description: awkward, Hardware: awkward, Notes: []string{awkward}, Scale: 1,
		Comparisons: []result.Comparison{{Name: awkward, Unit: "@SUM(A1)", Measured: -2}},
		Charts:      []result.Chart{{Name: "y", Title: awkward, Series: []result.Series{{Name: awkward, X: []float64{1}, Y: []float64{1}}}}},
	}
}

func TestUsersTextCannotActOnATerminal(t *testing.T) {
	for name, show := range map[string]func(*Terminal){
		"run":        func(t *Terminal) { t.Run(awkwardRun(), awkward) },
		"sweep":      func(t *Terminal) { t.Sweep(awkwardSweep(), awkward) },
		"check":      func(t *Terminal) { t.Check(&result.Check{File: awkward, Violations: awkwardRun().Violations}) },
		"experiment": func(t *Terminal) { t.Experiment(awkwardExperiment(), awkward) },
		"list":       func(t *Terminal) { t.List([]result.Item{{Name: awkward, Description: awkward}}) },
		"record":     func(t *Terminal) { t.Record(&result.Record{Row: awkward, Text: awkward, Problem: awkward}) },
	} {
		var out bytes.Buffer
		show(NewTerminal(&out))
		if text := out.String(); strings.ContainsAny(text, "\x1b\r\u009b\u202e\ufffd") || !strings.Contains(text, `\x1b[2J\r\u009b\u202e\xff`) {
			t.Errorf("%s prints %q", name, text)
		}
	}
}

func TestUsersTextIsNotMarkupInAPage(t *testing.T) {
	for _, p := range []page{runPage(awkwardRun()), sweepPage(awkwardSweep()), experimentPage(awkwardExperiment())} {
		var out bytes.Buffer
		must(t, p.write(&out))
		if strings.Contains(out.String(), "<img src=x") {
			t.Errorf("the page has the user's element:\n%s", &out)
		}
		wantAll(t, out.String(), "&lt;img src=x")
	}
}

func TestUsersTextIsNotAFormulaInCSV(t *testing.T) {
	var out bytes.Buffer
	must(t, CSV(&out, awkwardExperiment()))
	rows, err := csv.NewReader(&out).ReadAll()
	must(t, err)
	if row := rows[1]; !strings.HasPrefix(row[0], "'=1+1") || row[2] != "'@SUM(A1)" || row[3] != "-2" {
		t.Errorf("got %q", row)
	}
}

func TestAFailureEndsWithItsReplayCommand(t *testing.T) {
	var out bytes.Buffer
	NewTerminal(&out).Run(&result.Run{Verdict: result.Fail, Replay: "tabletop run chaos --seed 7"}, "report.html")
	if !strings.HasPrefix(out.String(), "FAIL") || !strings.HasSuffix(out.String(), "tabletop run chaos --seed 7\n") {
		t.Errorf("got:\n%s", &out)
	}
}

func TestABinaryKeySurvivesJSON(t *testing.T) {
	var out bytes.Buffer
	var back result.Violation
	must(t, JSON(&out, result.Violation{Row: awkward + `"\`}))
	must(t, json.Unmarshal(out.Bytes(), &back))
	if back.Row != awkward+`"\` {
		t.Errorf("got %q", string(back.Row))
	}
}

func TestAChromeTracePairsTheEndsOfEachSpan(t *testing.T) {
	var out bytes.Buffer
	w := NewChromeRecords(&out)
	w.Record(&result.Record{At: 1000, Took: 2500, Kind: result.Request, Node: "a", Peer: "b", Text: "gfs.Read"})
	w.Record(&result.Record{At: 4000, Kind: result.Fact, Node: "a", Text: "splits"})
	must(t, w.Close())
	var events []struct {
		Name, Ph string
		TS       float64
		ID, PID  int
		Args     struct{ Name, Peer string }
	}
	must(t, json.Unmarshal(out.Bytes(), &events))
	if len(events) != 5 {
		t.Fatalf("got %s", &out)
	}
	name, begin, end, fact := events[0], events[2], events[3], events[4]
	if name.Args.Name != "a" || name.PID != begin.PID || begin.Ph != "b" || begin.Args.Peer != "b" ||
		end.Ph != "e" || end.ID != begin.ID || end.TS-begin.TS != 2.5 || fact.Ph != "i" {
		t.Errorf("got %s", &out)
	}
}

func TestAChromeTraceHasOneRowForANodesWritesToAllFiles(t *testing.T) {
	var out bytes.Buffer
	w := NewChromeRecords(&out)
	for _, text := range []string{"writes chunk/1", "writes chunk/2", "reads chunk/1"} {
		w.Record(&result.Record{Took: 1000, Kind: result.Disk, Node: "a", Text: text})
	}
	must(t, w.Close())
	var events []chromeEvent
	must(t, json.Unmarshal(out.Bytes(), &events))
	var got string
	for _, e := range events {
		if e.Phase == "b" {
			got += e.Name + ": " + e.Args.Text + "\n"
		}
	}
	if want := "disk writes: writes chunk/1\ndisk writes: writes chunk/2\ndisk reads: reads chunk/1\n"; got != want {
		t.Errorf("the spans are %q, want %q", got, want)
	}
}

func TestTerminalKeepsAnErrorOfWriting(t *testing.T) {
	reader, writer := io.Pipe()
	reader.CloseWithError(io.ErrShortWrite)
	terminal := NewTerminal(writer)
	if terminal.Linef("lost"); !errors.Is(terminal.Err(), io.ErrShortWrite) {
		t.Errorf("the error is %v", terminal.Err())
	}
}
