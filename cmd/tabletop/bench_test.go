package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
)

// An invocation is a command to be timed. In its lines, NNN stands for a size and DIR
// for its directory.
type invocation struct {
	name        string
	size        int
	first, line string             // first prepares the directory, and is not timed
	input       func(n int) string // standard input, and the file input.txt
}

const (
	paused = "run paused-server "
	hotRow = "run idle --set workload.kind=register --set workload.rows=1 "
	column = "reproduce figure6 --seeds 1 --scale 1/256 "
)

// BenchmarkTenfold runs each command at one size and at ten times that. Its metric
// "growth" is the ratio of their CPU times.
func BenchmarkTenfold(b *testing.B) {
	for _, c := range []invocation{
		{name: "run/minutes", size: 3, line: paused + "--set duration=NNNm"},
		{name: "run/idle-hours", size: 10, line: "run idle --set duration=NNNh"},
		{name: "run/rate", size: 40, line: paused + "--set workload.rate=NNN"},
		{name: "run/tablet-servers", size: 200, line: paused + "--set cluster.tablet_servers=NNN"},
		{name: "run/chunkservers", size: 500, line: paused + "--set cluster.chunkservers=NNN"},
		{name: "run/clients", size: 500, line: paused + "--set cluster.clients=NNN"},
		{name: "run/tablets", size: 500, line: paused + "--set workload.tablets=NNN --set workload.rows=NNN"},
		{name: "run/value-KiB", size: 25, line: paused + "--set workload.value_size=NNNKiB"},
		{name: "run/hot-row", size: 3, line: hotRow + "--set duration=NNNm"},
		{name: "run/hot-row-all-versions", size: 3, line: hotRow + `--set duration=NNNm --set workload.families=[{"name":"f"}]`},
		{name: "run/gfs", size: 3, line: paused + "--set workload.kind=none --set gfs_workload=500ms --set duration=NNNm"},
		{name: "run/chubby", size: 3, line: paused + "--set workload.kind=none --set chubby_workload.rate=20 --set duration=NNNm"},
		{name: "run/ycsb-a", size: 5000, line: "run apps/ycsb-a --set app.rows=NNN --set app.operations=NNN"},
		{name: "report/minutes", size: 3, line: paused + "--out out --set duration=NNNm"},
		{name: "report/tablet-servers", size: 100, line: paused + "--out out --set cluster.tablet_servers=NNN"},
		{name: "trace/minutes", size: 3, line: "trace paused-server --set duration=NNNm"},
		{name: "check/lines", size: 100_000, line: "check input.txt", input: putsAndGets(1000)},
		{name: "check/lines-on-one-row", size: 100_000, line: "check input.txt", input: putsAndGets(1)},
		{name: "sweep/seeds", size: 10, line: "sweep chaos --seeds 1..NNN"},
		{name: "shell/commands", size: 2000, line: "shell", input: typing},
		{name: "mapreduce/lines", size: 20_000, line: "mapreduce wordcount input.txt", input: prose},
		{name: "reproduce/servers", size: 2, line: column + "--servers NNN"},
	} {
		b.Run(c.name, func(b *testing.B) {
			var small, large time.Duration
			for b.Loop() {
				small += c.measure(b, c.size)
				large += c.measure(b, 10*c.size)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(small.Seconds()/float64(b.N), "small-cpu-s")
			b.ReportMetric(large.Seconds()/float64(b.N), "large-cpu-s")
			b.ReportMetric(float64(large)/float64(small), "growth")
		})
	}
}

// BenchmarkCommand times the commands that have no size to vary.
func BenchmarkCommand(b *testing.B) {
	for _, c := range []invocation{
		{name: "list", line: "list"},
		{name: "show", line: "show chaos --seed 7"},
		{name: "schema", line: "schema"},
		{name: "merge", first: "sweep chaos --seeds 1..2 --shard 1/1 --out out", line: "merge out"},
		{name: "shrink", line: "shrink chaos --seed 2 --bug retry-applied-twice"},
		{name: "hunt", line: "hunt gfs-ack-before-sync"},
		{name: "calibrate", line: "calibrate --servers 1 --rounds 1 --seeds 1 --scale 1/256"},
		{name: "lab-handout", line: "lab handout --out DIR"},
		{name: "lab-test", line: "lab test 0"},
		{name: "lab-pack", line: "lab pack --out DIR/work.zip"},
		{name: "lab-grade", line: "lab grade ../.. --lab 0 --seed 1"},
		{name: "lab-autograder", line: "lab autograder --lab 0 --seed 1 --out DIR/grader.zip"},
		{name: "demo", line: "demo"},
	} {
		b.Run(c.name, func(b *testing.B) {
			var total time.Duration
			for b.Loop() {
				total += c.measure(b, 0)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(total.Seconds()/float64(b.N), "cpu-s")
		})
	}
}

// measure returns the CPU time of the command at size n, on one core.
func (c invocation) measure(b *testing.B, n int) time.Duration {
	b.Helper()
	dir, input := b.TempDir(), "" // a new one each time, or a command might resume
	if c.input != nil {
		input = c.input(n)
		if err := os.WriteFile(filepath.Join(dir, "input.txt"), []byte(input), 0o666); err != nil {
			b.Fatal(err)
		}
	}
	execute := func(line string) time.Duration {
		var stderr strings.Builder
		words := strings.Fields(line)
		for i, word := range words {
			words[i] = strings.NewReplacer("NNN", strconv.Itoa(n), "DIR", dir).Replace(word)
		}
		cmd := exec.CommandContext(b.Context(), "tabletop", words...) // which TestMain has put on the path
		cmd.Env, cmd.Stdin, cmd.Stderr = append(os.Environ(), "GOMAXPROCS=1"), strings.NewReader(input), &stderr
		if !strings.HasPrefix(line, "lab ") { // which works on the clone
			cmd.Dir = dir
		}
		if err := cmd.Run(); err != nil {
			b.Fatalf("tabletop %s: %v\n%s", line, err, &stderr)
		}
		return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	}
	if c.first != "" {
		execute(c.first)
	}
	return execute(c.line)
}

func numbered(n int, line func(i int) string) string {
	var text strings.Builder
	for i := range n {
		text.WriteString(line(i) + "\n")
	}
	return text.String()
}

// putsAndGets makes histories in which each operation overlaps the three after it.
func putsAndGets(rows int) func(n int) string {
	return func(n int) string {
		return numbered(n, func(i int) string {
			return fmt.Sprintf(`{"client":%d,"call":%d,"return":%d,"table":"t","row":"r%d","column":"f:q",%s:"v%d","outcome":"ok"}`,
				i%4, 2*i, 2*i+7, i/2%rows, []string{`"op":"put","value"`, `"op":"get","result"`}[i%2], i/2)
		})
	}
}

func typing(n int) string {
	return "createtable u families=f\n" + numbered(n, func(i int) string {
		return fmt.Sprintf([]string{"set u r%d f:q=v", "lookup u r%d"}[i%2], i/2)
	}) + "undo\ncheck\n"
}

func prose(n int) string {
	return numbered(n, func(i int) string { return fmt.Sprintf("the row w%d of tablet w%d is on server w%d", i, i/100, i%500) })
}
