package reports

import (
	"bytes"
	"context"
	"fmt"
	"net/url"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/tabletop-sim/tabletop/model/check"
	"github.com/tabletop-sim/tabletop/model/spec"
	"github.com/tabletop-sim/tabletop/scenarios/result"
)

// A browser is a tab in headless Chromium. Anything on its console, and any
// request but for the page itself, fails the test.
type browser struct {
	t   testing.TB
	ctx context.Context
}

// openBrowser shows the page at path. It returns nil if there is no browser.
func openBrowser(t testing.TB, path string) *browser {
	names := []string{"chromium", "chromium-browser", "google-chrome"}
	i := slices.IndexFunc(names, func(name string) bool { _, err := exec.LookPath(name); return err == nil })
	if i < 0 {
		fmt.Printf("%s: no Chromium on the PATH, so the page was not driven\n", t.Name())
		return nil
	}
	// chromedp turns the sandbox off only for root, who cannot have one.
	ctx, stop := chromedp.NewExecAllocator(context.Background(), append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(names[i]), chromedp.DisableGPU, chromedp.WindowSize(1360, 1600),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"),
		// This keeps porcupine's frame in the tab's process, where its errors are heard.
		chromedp.Flag("disable-features", "IsolateSandboxedIframes"))...)
	t.Cleanup(stop)
	page := (&url.URL{Scheme: "file", Path: path}).String()
	var mu sync.Mutex
	var complaints []string
	ctx, _ = chromedp.NewContext(ctx, chromedp.WithListener(func(event any) {
		mu.Lock()
		defer mu.Unlock()
		if complaint := complaintOf(event, page); complaint != "" {
			complaints = append(complaints, complaint)
		}
	}))
	ctx, cancel := context.WithTimeout(ctx, 3*time.Minute)
	t.Cleanup(func() {
		must(t, chromedp.Cancel(ctx))
		cancel()
		mu.Lock()
		defer mu.Unlock()
		for _, complaint := range complaints {
			t.Error(complaint)
		}
	})
	b := &browser{t, ctx}
	b.do(chromedp.Navigate(page))
	return b
}

func complaintOf(event any, page string) string {
	switch e := event.(type) {
	case *runtime.EventExceptionThrown:
		return fmt.Sprintf("exception: %s %+v", e.ExceptionDetails.Text, e.ExceptionDetails.Exception)
	case *runtime.EventConsoleAPICalled:
		return fmt.Sprintf("console.%s was called", e.Type)
	case *log.EventEntryAdded:
		return "console: " + e.Entry.Text
	case *network.EventRequestWillBeSent:
		if address := e.Request.URL; address != page && !strings.HasPrefix(address, "data:") {
			return "request for " + address
		}
	}
	return ""
}

func (b *browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	must(b.t, chromedp.Do(b.ctx, steps...))
}

func (b *browser) eval(expression string) string {
	b.t.Helper()
	text, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	must(b.t, err)
	return text
}

func (b *browser) shows(id string, parts ...string) {
	b.t.Helper()
	wantAll(b.t, b.eval(`byId("`+id+`").textContent.replaceAll("\u00a0", " ")`), parts...)
}

// tracedRun is a stale read after a fail-over, in which every string that a user
// can choose is awkward.
func tracedRun(t testing.TB) *result.Run {
	const s = time.Second
	history := &spec.History{Ops: []spec.Op{
		{Kind: spec.Put, Value: awkward, Call: 1, Return: 2, CallTime: 10 * s, ReturnTime: 11 * s},
		{Kind: spec.Get, Client: 1, Call: 3, Return: 4, CallTime: 80 * s, ReturnTime: 81 * s},
	}}
	trace := &result.Trace{
		End:   100 * s,
		Lanes: []result.Lane{{Node: "tabletserver/0", Spans: []result.Span{{Until: 50 * s, Condition: result.Up}}}},
		Tenures: []result.Tenure{
			{Until: 50 * s, Table: awkward, End: awkward, Server: "tabletserver/0"},
			{From: 45 * s, Until: 100 * s, Table: awkward, Server: "tabletserver/1"},
		},
		Throughput: result.Throughput{Step: 50 * s, OK: []int{1, 1}, Other: []int{0, 0}},
		Usage:      result.Usage{Step: 50 * s, Machines: []result.MachineUsage{{Name: "master", CPU: []float32{0.25, 0.5}, Disk: []float32{0, 0}, Link: []float32{0, 0}}}},
		State: []result.StateTable{{Title: "Locks", Header: []string{"path", "holder"}, Rows: []result.StateRow{
			{Until: 50 * s, Cells: []string{awkward, "first holder"}},
			{From: 50 * s, Until: 200 * s, Cells: []string{awkward, "second holder"}},
		}}},
		Records: []result.Record{
			{At: 10 * s, Took: s, Kind: result.Request, Node: "client/0", Peer: "tabletserver/0", Text: "tablet.Apply"},
			{At: 50 * s, Kind: result.Log, Node: "tabletserver/1", Row: awkward, Text: awkward},
			{At: 80 * s, Kind: result.Request, Node: "client/1", Peer: "tabletserver/1", Text: "tablet.Read", Problem: awkward, Lost: true},
		},
		Story: &result.Story{Violation: result.Violation{Table: awkward, Row: awkward, Operations: []uint64{1, 2}}},
	}
	for i := range history.Ops {
		op, id := &history.Ops[i], uint64(i+1)
		op.Table, op.Row, op.Column, op.Outcome = awkward, awkward, "f:"+awkward, spec.OK
		trace.Operations = append(trace.Operations, result.Operation{
			From: op.CallTime, Until: op.ReturnTime, ID: id, Client: fmt.Sprint("client/", i),
			Row: awkward, Text: op.String(), Outcome: "ok", Steps: []int{2 * i}, Spent: result.Spent{Disk: s / 4, Idle: 3 * s / 4},
		})
		trace.Story.Lines = append(trace.Story.Lines, result.Line{At: op.CallTime, Kind: result.OperationLine, Text: awkward, Op: id})
	}
	var view bytes.Buffer
	must(t, check.History(history, 0).Violations[0].WriteView(&view, check.Note{From: 20 * s, To: 50 * s, Tag: awkward, Text: awkward}))
	trace.Story.View = view.String()
	run := awkwardRun()
	run.Trace = trace
	return run
}

func TestAReaderCanExploreTheReportOffline(t *testing.T) {
	dir := openTempDir(t)
	must(t, dir.SaveDemo(tracedRun(t), awkwardExperiment()))
	b := openBrowser(t, dir.Path(ReportFile))
	if b == nil {
		return
	}
	b.do(chromedp.WaitReady("body.ready"))
	b.shows("sequence", "tablet.Read") // it opens on the operation that failed
	b.shows("state", "second holder", "50%")
	b.shows("legend", "two servers")

	// It zooms by button, by key and by dragging.
	b.shows("range", "0.000s to 100.000s")
	b.do(chromedp.Click("#zoom-in"))
	b.shows("range", "40.000s to 90.000s")
	b.do(chromedp.Focus("#tracks"), chromedp.KeyEvent("0"))
	b.shows("range", "0.000s to 100.000s")
	var x, y float64
	_, err := fmt.Sscanf(b.eval(`(({x, y}) => x + " " + y)(byId("tracks").getBoundingClientRect())`), "%g %g", &x, &y)
	must(t, err)
	b.do(chromedp.DragAndDropXY(x+300, y+60, x+400, y+60))
	var from, until float64
	_, err = fmt.Sscanf(b.eval(`byId("range").value`), "%gs to %gs", &from, &until)
	if err != nil || until-from < 5 || until-from > 15 {
		t.Errorf("a drag over a tenth of the axis shows %v to %v (%v)", from, until, err)
	}

	// It chooses an operation by key and from the story.
	b.do(chromedp.KeyEvent(kb.ArrowUp))
	b.shows("sequence", "tablet.Apply", "tabletserver/0")
	b.shows("breakdown", "#1", "disk 250 ms")
	b.do(chromedp.Click(`.story [data-op="2"]`))
	b.shows("breakdown", "#2")

	// It moves in time.
	b.do(chromedp.Focus("#tracks"), chromedp.KeyEvent(kb.Home))
	b.shows("state", "first holder", "25%")
	b.do(chromedp.Click("#later"))
	b.shows("state", "second holder", "down")

	// Users' text is shown, readably, and made no element. An element in porcupine's
	// frame would have asked for its image, or been refused on the console.
	for _, id := range []string{"operations", "sequence", "events", "state"} {
		b.shows(id, `<img src=x onerror=alert(1)>\x1b[2J`)
	}
	if n := b.eval(`document.querySelectorAll("img[src=x]").length`); n != "0" {
		t.Errorf("users' text made %s elements", n)
	}
	if n := b.eval(`document.querySelectorAll("#porcupine:not([hidden]) iframe[sandbox]").length`); n != "1" {
		t.Errorf("there are %s views of the failing row", n)
	}
}
