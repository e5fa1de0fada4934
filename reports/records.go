package reports

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/tabletop-sim/tabletop/scenarios/result"
)

// Record prints one record of a trace on a line: its time, event number, node and operation.
func (t *Terminal) Record(r *result.Record) {
	op := ""
	if r.Op != 0 {
		op = fmt.Sprintf("#%d", r.Op)
	}
	t.Linef("%11.6fs %8d  %-15s %-6s %s", r.At.Seconds(), r.Event, oneLine(r.Node), op, oneLine(recordText(r)))
}

func recordText(r *result.Record) string {
	text := r.Text
	switch r.Kind {
	case result.Request:
		text = fmt.Sprintf("-> %s %s", r.Peer, text)
	case result.Reply:
		text = fmt.Sprintf("-> %s reply to %s", r.Peer, text)
	case result.Probe:
		text = "reaches " + text
	case result.Disk:
		text = "disk " + text
	}
	if r.Row != "" {
		text = fmt.Sprintf(`%s, for row "%s"`, text, r.Row)
	}
	var notes []string
	if r.Bytes > 0 {
		notes = append(notes, fmt.Sprintf("%d B", r.Bytes))
	}
	if r.Took > 0 {
		notes = append(notes, r.Took.Round(time.Microsecond).String())
	}
	if r.Lost {
		notes = append(notes, "lost")
	}
	if notes != nil {
		text += " (" + strings.Join(notes, ", ") + ")"
	}
	if r.Problem != "" {
		text += ": " + r.Problem
	}
	return text
}

// RecordWriter writes the records of a trace, as they come, into one JSON array.
type RecordWriter struct {
	out     io.Writer
	chrome  bool
	nodes   map[string]int // their numbers in a Chrome trace
	written int
	err     error
}

// NewJSONRecords writes records as they are.
func NewJSONRecords(out io.Writer) *RecordWriter { return &RecordWriter{out: out} }

// NewChromeRecords writes records in Chrome's trace event format, which Perfetto
// opens. Each node is a process; messages and disk operations are spans.
func NewChromeRecords(out io.Writer) *RecordWriter {
	return &RecordWriter{out: out, chrome: true, nodes: map[string]int{}}
}

// A chromeEvent is an entry of the trace event format.
type chromeEvent struct {
	Name     string     `json:"name"`
	Category string     `json:"cat,omitempty"`
	Phase    string     `json:"ph"`
	Micros   float64    `json:"ts"`
	Process  int        `json:"pid"`
	Thread   int        `json:"tid"`
	ID       int        `json:"id,omitempty"` // pairs the ends of a span
	Args     chromeArgs `json:"args,omitzero"`
}

type chromeArgs struct {
	Name string `json:"name,omitempty"`
	*result.Record
}

// Record writes one record. Close reports any error.
func (w *RecordWriter) Record(r *result.Record) {
	if !w.chrome {
		w.write(r)
		return
	}
	node, known := w.nodes[r.Node]
	if !known {
		node = len(w.nodes) + 1
		w.nodes[r.Node] = node
		w.write(chromeEvent{Name: "process_name", Phase: "M", Process: node, Args: chromeArgs{Name: r.Node}})
		w.write(chromeEvent{Name: "thread_name", Phase: "M", Process: node, Thread: node, Args: chromeArgs{Name: "events"}})
	}
	event := chromeEvent{Name: r.Text, Category: string(r.Kind), Phase: "i", Micros: float64(r.At) / 1e3, Process: node, Thread: node, Args: chromeArgs{Record: r}}
	if r.Kind == result.Disk {
		// A viewer gives each name of a span its own row, and there are thousands of files.
		verb, _, _ := strings.Cut(r.Text, " ")
		event.Name = "disk " + verb
	}
	if r.Took > 0 {
		// Spans on one node overlap without nesting, which only asynchronous ones may.
		event.Phase, event.ID = "b", w.written
		w.write(event)
		event.Phase, event.Micros, event.Args = "e", float64(r.At+r.Took)/1e3, chromeArgs{}
	}
	w.write(event)
}

func (w *RecordWriter) write(value any) {
	separator := ",\n"
	if w.written++; w.written == 1 {
		separator = "[\n"
	}
	if w.err == nil {
		var text []byte
		if text, w.err = json.Marshal(value); w.err == nil {
			_, w.err = fmt.Fprintf(w.out, "%s%s", separator, text)
		}
	}
}

// Close ends the array, and returns the first error in writing it.
func (w *RecordWriter) Close() error {
	end := "\n]\n"
	if w.written == 0 {
		end = "[]\n"
	}
	if w.err == nil {
		_, w.err = io.WriteString(w.out, end)
	}
	return w.err
}
