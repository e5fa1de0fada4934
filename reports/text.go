// Package reports turns results into terminal text, CSV, JSON, plots and
// self-contained HTML pages. It reads the plain data of package result and never
// a live node.
//
// Row keys, values and names come from users, and stay text wherever they are
// shown: they cannot act as markup in a page, as an escape sequence in a
// terminal, or as a formula in a spreadsheet.
package reports

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
	"github.com/mitchellh/go-wordwrap"
)

// printable returns text with Go's escapes in place of control characters and
// bytes that are not UTF-8. Line breaks are kept.
func printable(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) {
		return text
	}
	var out strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		if r == '\n' || r != utf8.RuneError && strconv.IsPrint(r) {
			out.WriteRune(r)
		} else {
			quoted := strconv.Quote(text[:size])
			out.WriteString(quoted[1 : len(quoted)-1])
		}
		text = text[size:]
	}
	return out.String()
}

// oneLine is printable for text that must not start a line of its own.
func oneLine(text string) string { return strings.ReplaceAll(printable(text), "\n", `\n`) }

// paragraph is printable for a message that may hold a stack trace, whose tabs are layout.
func paragraph(text string) string {
	return printable(strings.ReplaceAll(strings.TrimRight(text, "\n"), "\n\t", "\n    "))
}

// count writes "1 fault" or "1,024 faults".
func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return humanize.Comma(int64(n)) + " " + noun
}

// figure writes a measurement to about three significant digits, or to the unit.
func figure(x float64) string {
	if x >= 99.95 || x <= -99.95 {
		return humanize.Commaf(math.Round(x))
	}
	return strconv.FormatFloat(x, 'g', 3, 64)
}

// moment writes a virtual time to the millisecond.
func moment(t time.Duration) string { return fmt.Sprintf("%.3fs", t.Seconds()) }

// span writes a length of time given in seconds, to a sensible precision.
func span(seconds float64) string {
	switch {
	case seconds >= 2*86400:
		return figure(seconds/86400) + " days"
	case seconds >= 2*3600:
		return figure(seconds/3600) + " hours"
	case seconds >= 600:
		return figure(seconds/60) + " minutes"
	default:
		return figure(seconds) + " s"
	}
}

// wrap breaks text into lines. Its escapes come first, since they take up room and
// the library drops bytes that are not UTF-8.
func wrap(text string, width uint) string { return wordwrap.WrapString(printable(text), width) }
