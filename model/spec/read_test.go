package spec

import (
	"bytes"
	"reflect"
	"strings"
	"testing"
)

const example = `{"client":0,"call":1,"return":4,"table":"t","row":"r","column":"f:q","op":"put","value":"a","outcome":"ok"}
{"client":1,"call":2,"return":3,"table":"t","row":"r","column":"f:q","op":"get","result":null,"outcome":"ok"}
{"client":1,"call":5,"return":6,"table":"t","row":"r","column":"f:q","op":"cas","expect":"a","value":"b","result":true,"outcome":"ok"}
{"client":0,"call":7,"table":"t","row":"r","column":"f:q","op":"delete","outcome":"unknown"}
{"client":2,"call":8,"return":9,"table":"t","row":"r","column":"f:n","op":"increment","delta":2,"result":2,"outcome":"ok"}
`

func rewritten(t *testing.T, text string) string {
	t.Helper()
	h, err := ReadHistory(strings.NewReader(text), "h.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if err := h.Write(&out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestFilesAsPeopleSaveThemReadAlike(t *testing.T) {
	for name, text := range map[string]string{
		"clean":            example,
		"CRLF":             strings.ReplaceAll(example, "\n", "\r\n"),
		"byte-order mark":  "\ufeff" + example,
		"UTF-16":           "\xff\xfe" + strings.Join(strings.Split(example, ""), "\x00") + "\x00",
		"blank lines":      "\n# a comment\n" + strings.ReplaceAll(example, "\n", " \n\t\n"),
		"no final newline": strings.TrimSpace(example),
		"spaces":           strings.ReplaceAll(example, `":`, `" : `),
		"key order":        strings.ReplaceAll(example, `"table":"t","row":"r"`, `"row":"r","table":"t"`),
		"others' keys":     strings.ReplaceAll(example, `"call"`, `"index":3,"node":{"id":"n1"},"error":null,"call"`),
		"escapes":          strings.ReplaceAll(example, `"a"`, `"\u0061"`),
		"header":           `{"format":1}` + "\n" + example,
		"null return":      strings.ReplaceAll(example, `"call":7`, `"call":7,"return":null,"result":null`),
	} {
		if got := rewritten(t, text); got != example {
			t.Errorf("%s: got\n%s", name, got)
		}
	}
}

func TestEveryFormAndAnyBytesSurvive(t *testing.T) {
	const raw = "\xff\x00\"é\n"
	cells := []Cell{{"f:" + raw, 7, raw}, {"g:", Assigned + 9, ""}}
	filter := &Filter{Families: []string{"f"}, Columns: []string{"g:" + raw}, Pattern: "f:.*", From: 1, Before: 9, Versions: 2}
	h := &History{Families: []Family{{raw, "g", 0}}, Ops: []Op{
		{Kind: Put, Column: raw, Value: raw, CallTime: 5, ReturnTime: 6, Cause: 7},
		{Kind: Get, Column: "f:q", Result: Result{Value: Some("")}},
		{Kind: Get, Column: "f:n", Result: Result{Counter: true, Number: -1 << 63}},
		{Kind: Append, Column: "f:q", Value: "x", Result: Result{Value: Some(raw + "x")}},
		{Kind: CAS, Column: "f:q", Expect: Some(raw), Mutations: []Mutation{set("f:a", ""), setAt("f:a", 3, raw)}},
		{Kind: Mutate, Mutations: []Mutation{
			{Kind: DeleteVersions, Column: "g:", Timestamp: 2, Before: 5}, {Kind: DeleteColumn, Column: "g:"},
			{Kind: DeleteFamily, Column: "g"}, {Kind: DeleteRow},
		}},
		{Kind: Read},
		{Kind: Read, Filter: filter, Result: Result{Cells: cells}},
		{Kind: Scan, EndRow: raw, Limit: 3, Result: Result{Rows: []RowCells{{raw, cells}}}},
		{Kind: FileCAS, Value: "a", Result: Result{Done: true}},
		{Kind: Acquire, Value: "a", Shared: true, Result: Result{Done: true, Number: 4}},
	}}
	for i := range h.Ops {
		op := &h.Ops[i]
		op.Table, op.Row, op.Outcome, op.Line = raw, raw, OK, i+2
	}
	var file bytes.Buffer
	if err := h.Write(&file); err != nil {
		t.Fatal(err)
	}
	if got, err := ReadHistory(&file, "h.jsonl"); err != nil || !reflect.DeepEqual(got, h) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestBadLineGetsItsPlaceAndCause(t *testing.T) {
	const get = `{"call":1,"return":2,"row":"r","column":"f:q","outcome":"ok","op":"get","result":null`
	with := func(members string) string { // in place of get's own
		for member := range strings.SplitSeq(get[1:], ",") {
			if key, _, _ := strings.Cut(member, ":"); !strings.Contains(","+members, ","+key) {
				members += "," + member
			}
		}
		return "{" + members + "}"
	}
	for line, want := range map[string]string{
		get:                              "ends before its JSON object does",
		get + `},`:                       "after top-level value",
		get + `,}`:                       "not JSON",
		`[` + get + `}]`:                 "each line must be one JSON object",
		with(`"tabel":"a"`):              `unknown key "tabel"`,
		with(`"op":"put","vaule":"a"`):   `needs "value"`,
		with(`"op":"read","fitler":{}`):  `unknown key "fitler"`,
		with(`"index":1,"call":"x"`):     `"call" must be a 64-bit integer`,
		get + `,"index":1} {}`:           "after top-level value",
		with(`"call":1.5`):               `"call" must be a 64-bit integer, not 1.5`,
		with(`"call":3`):                 `"return" (2) is before "call" (3)`,
		with(`"return":null`):            `needs "return"`,
		with(`"op":"fetch"`):             `"op" is "fetch", which is none of`,
		with(`"outcome":"yes"`):          `"outcome" is "yes"`,
		with(`"op":"put"`):               `needs "value"`,
		with(`"row":7`):                  "must be a string",
		with(`"result":true`):            "must be a string or null, not true",
		with("\"row\":\"\xe9\""):         "not UTF-8",
		get + `,"row":"s"}`:              `the key "row" is given twice`,
		get + `,"Row":"s"}`:              `is given twice`,
		with(`"result":"\udce9"`):        "surrogate",
		with(`"shared":"yes"`):           `"shared" must be true or false, not string`,
		with(`"filter":{"versions":[]}`): `"filter/versions" must be a 64-bit integer`,
		`{"format":2}`:                   "has format 2",
		with(`"filter":{"from":-1}`):     "bounds of a time range",

		with(`"op":"cas","value":"a"`):                                  `needs "expect"`,
		with(`"op":"cas","value":"a","expect":null`):                    "must be true or false, not null",
		with(`"op":"read","result":[{"column":"f:q"}]`):                 "must be a list of cells",
		with(`"filter":{"pattern":"a)(b"}`):                             "not a regular expression",
		with(`"op":"mutate","mutations":[{"op":"set","column":"f:q"}]`): `the set mutation needs "value"`,
		strings.Repeat(" ", maxLine):                                    "longer than the limit",
	} {
		_, err := ReadHistory(strings.NewReader(get+"}\r\n\n"+line+"\n"+get+"}"), "h.jsonl")
		if err == nil || !strings.HasPrefix(err.Error(), "h.jsonl:3: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%.200s\ngot %v, want %s", line, err, want)
		}
	}
}

func TestEmptyFileIsRefusedButEmptyHistoryIsNot(t *testing.T) {
	if _, err := ReadHistory(strings.NewReader("\n"), "h.jsonl"); err == nil {
		t.Error("an empty file, such as a failed export leaves, would pass")
	}
	if header := "{\"format\":1}\n"; rewritten(t, header) != header {
		t.Errorf("an empty history is written as %q", rewritten(t, header))
	}
}

func FuzzReadHistory(f *testing.F) {
	f.Add(example)
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := ReadHistory(strings.NewReader(text), "h.jsonl"); err != nil {
			return
		}
		if once := rewritten(t, text); rewritten(t, once) != once {
			t.Errorf("%q changes when it is read and written again", once)
		}
	})
}
