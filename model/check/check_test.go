package check

import (
	"bytes"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tabletop-sim/tabletop/model/spec"
)

// parse reads lines of "CALL RETURN OP KEYS". A RETURN of ? is an unknown outcome,
// and of x a failure. The table is t, the row r and the column f:q, unless KEYS begin with another.
func parse(t *testing.T, text string) *spec.History {
	t.Helper()
	var lines []string
	for line := range strings.Lines(strings.TrimSpace(text)) {
		parts := append(strings.SplitN(strings.TrimSpace(line), " ", 4), `"client":0`)
		outcome := map[string]string{"?": `"outcome":"unknown"`, "x": `"outcome":"failed"`}[parts[1]]
		if outcome == "" {
			outcome = `"outcome":"ok","return":` + parts[1]
		}
		keys := parts[3]
		for _, usual := range [][2]string{{`"table":`, `"t"`}, {`"row":`, `"r"`}, {`"column":`, `"f:q"`}} {
			if !strings.HasPrefix(parts[3], usual[0]) {
				keys += "," + usual[0] + usual[1]
			}
		}
		lines = append(lines, `{"call":`+parts[0]+`,`+outcome+`,"op":"`+parts[2]+`",`+keys+`}`)
	}
	h, err := spec.ReadHistory(strings.NewReader(strings.Join(lines, "\n")), "test")
	if err != nil {
		t.Fatal(err)
	}
	return h
}

const (
	cellA    = `{"column":"f:q","timestamp":2000000000000,"value":"a"}`
	cellB    = `{"column":"f:r","timestamp":2000000000000,"value":"b"}`
	setsBoth = `"mutations":[{"op":"set","column":"f:q","value":"a"},{"op":"set","column":"f:r","value":"b"}]`
	rowR     = `{"row":"r","cells":[` + cellA + `]}`
	rowS     = `{"row":"s","cells":[` + cellA + `]}`
)

func TestLegalHistoriesPass(t *testing.T) {
	for name, text := range map[string]string{
		"a read overlaps a write and sees either value": `
			1 9 put "value":"a"
			2 3 get "result":null
			4 5 get "result":"a"`,
		"operations that touch at an instant overlap": `
			1 2 put "value":"a"
			2 3 get "result":null`,
		"an unknown write never happens": `
			1 ? put "value":"a"
			2 3 get "result":null`,
		"an unknown write happens long after": `
			1 ? put "value":"a"
			2 3 put "value":"b"
			4 5 get "result":"b"
			6 7 get "result":"a"`,
		"an unknown write that nobody sees makes a cas fail": `
			1 2 put "value":"a"
			3 ? put "value":"b"
			4 5 cas "expect":"a","value":"c","result":false`,
		"unknown writes build on one another": `
			1 ? cas "expect":"a","value":"b"
			2 ? put "value":"a"
			3 4 get "result":"b"`,
		"some unknown increments count": `
			1 ? increment "delta":1
			2 ? increment "delta":2
			3 ? increment "delta":4
			4 5 increment "delta":8,"result":13
			6 7 get "result":13`,
		"rows, columns and tables are independent": `
			1 2 put "value":"a"
			3 4 get "row":"s","result":null
			3 4 get "column":"f:r","result":null
			3 4 get "table":"u","result":null`,
		"a scan is no snapshot": `
			1 9 scan "result":[` + rowS + `]
			2 3 put "value":"a"
			4 5 put "row":"s","value":"a"`,
		"a scan says nothing past its limit or its end": `
			1 2 put "value":"a"
			1 2 put "row":"s","value":"a"
			3 4 scan "limit":1,"result":[` + rowR + `]
			3 4 scan "end_row":"s","result":[` + rowR + `]
			3 x scan`,
		"a lock passes on when a session may have expired": `
			1 2 acquire "value":"x","result":true,"generation":1
			3 ? release "value":"x"
			4 5 acquire "value":"y","result":true,"generation":2
			6 7 check-lock "value":"x","result":false`,
	} {
		if report := History(parse(t, text), 0); report.Verdict != Pass {
			t.Errorf("%s: %+v", name, report)
		}
	}
}

func TestIllegalHistoriesFailAndNameTheOperationsInConflict(t *testing.T) {
	for _, c := range []struct {
		name     string
		conflict []int
		text     string
	}{
		{"stale read", []int{1, 2, 4}, `
			1 2 put "value":"z"
			3 4 put "value":"a"
			5 6 put "value":"b"
			5 6 put "column":"f:r","value":"c"
			7 8 get "result":"a"`},
		{"lost write", []int{0, 1}, `
			1 2 put "value":"a"
			3 4 get "result":null`},
		{"doubled increment", []int{0, 1}, `
			1 2 increment "delta":1,"result":1
			3 4 increment "delta":1,"result":3`},
		{"doubled unknown increment", []int{1}, `
			1 ? increment "delta":1
			3 4 increment "delta":1,"result":3`},
		{"lost update", []int{0, 1}, `
			1 4 cas "expect":null,"value":"a","result":true
			2 5 cas "expect":null,"value":"b","result":true`},
		{"deleted value returns", []int{0, 1, 2}, `
			1 2 put "value":"a"
			3 4 delete
			5 6 get "result":"a"`},
		{"failed write is seen", []int{0, 1}, `
			1 x put "value":"a"
			3 4 get "result":"a"`},
		{"read from the future", []int{0, 1}, `
			1 2 get "result":"a"
			3 ? put "value":"a"`},
		{"unknown write is undone", []int{0, 1, 2}, `
			1 ? put "value":"a"
			2 3 get "result":"a"
			4 5 get "result":null`},
		{"unknown write happens twice", []int{0, 2, 3}, `
			1 ? put "value":"a"
			2 3 get "result":"a"
			4 5 put "value":"b"
			6 7 get "result":"a"`},
		{"half a mutation", []int{0, 1}, `
			1 4 mutate ` + setsBoth + `
			2 5 read "result":[` + cellB + `]`},
		{"scan skips a row", []int{0, 2}, `
			1 2 put "value":"a"
			1 2 put "row":"s","value":"a"
			3 4 scan "result":[` + rowS + `]`},
		{"scan stops short", []int{1, 2}, `
			1 2 put "value":"a"
			1 2 put "row":"s","value":"a"
			3 4 scan "limit":2,"result":[` + rowR + `]`},
		{"scan invents a row", []int{0}, `1 2 scan "result":[` + rowS + `]`},
		{"scan repeats a row", []int{1}, `
			1 2 put "value":"a"
			3 4 scan "result":[` + rowR + `,` + rowR + `]`},
		{"scan leaves its range", []int{1}, `
			1 2 put "value":"a"
			3 4 scan "row":"s","result":[` + rowR + `]`},
		{"two holders of a lock", []int{0, 1}, `
			1 2 acquire "value":"x","result":true
			3 4 acquire "value":"y","shared":true,"result":true`},
		{"file created twice", []int{0, 1}, `
			1 2 file-create "value":"a","result":true
			3 4 file-create "value":"b","result":true`},
	} {
		report := History(parse(t, c.text), 0)
		if report.Verdict != Fail || len(report.Violations) != 1 {
			t.Errorf("%s: %+v", c.name, report)
		} else if v := report.Violations[0]; !slices.Equal(v.Conflict, c.conflict) {
			t.Errorf("%s: names %v, want %v\n%s", c.name, v.Conflict, c.conflict, v.Message)
		}
	}
}

const staleRead = `
	1 2 put "value":"<script>"
	3 4 put "client":1,"value":"b"
	5 6 get "client":2,"result":"<script>"`

func TestMessageIsInPlainWords(t *testing.T) {
	want := `row "r" of table "t": client 2's get f:q → "<script>" fits no order of the operations; it should have returned "b"
  client 0, from 1 to 2 (line 1): put f:q = "<script>": wrote the value that was seen
  client 1, from 3 to 4 (line 2): put f:q = "b": is the last change before it
  client 2, from 5 to 6 (line 3): get f:q → "<script>": cannot be explained`
	if got := History(parse(t, staleRead), 0).Violations[0].Message; got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestViewEscapesStatesAndPlacesNotes(t *testing.T) {
	h := parse(t, staleRead)
	for i := range h.Ops {
		h.Ops[i].CallTime, h.Ops[i].ReturnTime = time.Duration(h.Ops[i].Call)*time.Second, time.Duration(h.Ops[i].Return)*time.Second
	}
	var page strings.Builder
	err := History(h, 0).Violations[0].WriteView(&page,
		Note{From: 4500 * time.Millisecond, To: time.Minute, Tag: "fault", Text: "pause"}, Note{From: time.Hour, Text: "too late"})
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]bool{`\u0026lt;script\u0026gt;`: true, `"pause"`: true, "too late": false} {
		if strings.Contains(page.String(), text) != want {
			t.Errorf("the page has %s: %t", text, !want)
		}
	}
}

func TestSpentBudgetIsInconclusive(t *testing.T) {
	h := shape{ops: 500, clients: 4, rows: 1, kinds: registerKinds}.generate(rand.New(rand.NewPCG(1, 1)))
	if report := History(h, 100); report.Verdict != Inconclusive || len(report.Undecided) == 0 {
		t.Errorf("%+v", report)
	}
}

func TestReportsAndViewsRepeatExactly(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	h := shape{ops: 2000, clients: 6, rows: 30, unknown: 5, kinds: richKinds}.generate(r)
	for range 300 {
		spoil(r, h)
	}
	first, second := History(h, 0), History(h, 0)
	if len(first.Violations) != maxViolations || !reflect.DeepEqual(first, second) {
		t.Fatalf("%d violations, and the two reports differ: %t", len(first.Violations), !reflect.DeepEqual(first, second))
	}
	for _, v := range first.Violations {
		var a, b bytes.Buffer
		if v.WriteView(&a) != nil || v.WriteView(&b) != nil || !bytes.Equal(a.Bytes(), b.Bytes()) {
			t.Errorf("two views differ for %s", v.Message)
		}
	}
}

func TestHistoriesSurviveTheirFile(t *testing.T) {
	for _, kinds := range [][]spec.Kind{richKinds, fileKinds, lockKinds} {
		h := shape{ops: 300, clients: 3, rows: 3, unknown: 10, kinds: kinds}.generate(rand.New(rand.NewPCG(3, 3)))
		var file bytes.Buffer
		if err := h.Write(&file); err != nil {
			t.Fatal(err)
		}
		read, err := spec.ReadHistory(&file, "history.jsonl")
		if err != nil {
			t.Fatal(err)
		}
		if report := History(read, 0); report.Verdict != Pass || read.Counts() != h.Counts() {
			t.Errorf("%+v", report)
		}
	}
}
