package main

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// logEvery is the least time between two lines of progress, and before the first.
const logEvery = time.Minute

// unknownTotal is the total of work whose end cannot be foreseen.
const unknownTotal = -1

// progress tells standard error how long work is going: with a bar on a terminal, and
// otherwise with a line now and then. Failing to show it is no reason to stop the work.
type progress struct {
	bar   *progressbar.ProgressBar // nil unless on a terminal
	log   io.Writer
	total int
	unit  string

	mu            sync.Mutex
	done          int
	stage         string
	began, logged time.Time
}

// newProgress returns the progress of many steps of about the same length, whose bar
// shows their rate.
func newProgress(total int, unit string) *progress {
	return newProgressWith(total, unit,
		progressbar.OptionShowIts(), progressbar.OptionSetItsString(unit), progressbar.OptionThrottle(100*time.Millisecond))
}

// newUnevenProgress is for steps that differ so much that their rate would predict nothing.
func newUnevenProgress(total int, unit string) *progress {
	return newProgressWith(total, unit,
		progressbar.OptionSetWidth(20), progressbar.OptionShowDescriptionAtLineEnd(), progressbar.OptionSetPredictTime(false),
		progressbar.OptionSetElapsedTime(true), progressbar.OptionSetRenderBlankState(true))
}

func newProgressWith(total int, unit string, options ...progressbar.Option) *progress {
	p := newProgressLog(os.Stderr, total, unit)
	if term.IsTerminal(int(os.Stderr.Fd())) {
		p.bar = progressbar.NewOptions(total, append(options,
			progressbar.OptionSetWriter(os.Stderr), progressbar.OptionShowCount(), progressbar.OptionClearOnFinish())...)
	}
	return p
}

func newProgressLog(w io.Writer, total int, unit string) *progress {
	now := time.Now()
	return &progress{log: w, total: total, unit: unit, began: now, logged: now}
}

// step counts one more step as done.
func (p *progress) step() { p.update(func() { p.done++ }) }

// set says how many steps are done.
func (p *progress) set(done int) { p.update(func() { p.done = done }) }

// describe says in a few words how the work stands.
func (p *progress) describe(stage string) { p.update(func() { p.stage = stage }) }

func (p *progress) update(change func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change()
	if p.bar != nil {
		p.bar.Describe(p.stage)
		_ = p.bar.Set(p.done)
	} else if now := time.Now(); now.Sub(p.logged) >= logEvery {
		p.logged = now
		_, _ = fmt.Fprintln(p.log, p.line(now))
	}
}

func (p *progress) line(now time.Time) string {
	line := fmt.Sprintf("after %v: %d", now.Sub(p.began).Round(time.Second), p.done)
	if p.total != unknownTotal {
		line += fmt.Sprint(" of ", p.total)
	}
	if line += " " + p.unit; p.stage != "" {
		line += "; " + p.stage
	}
	return line
}

// clear takes the bar off the terminal.
func (p *progress) clear() {
	if p.bar != nil {
		_ = p.bar.Close()
	}
}
