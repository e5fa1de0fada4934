package apps_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tabletop-sim/tabletop/scenarios"
	"github.com/tabletop-sim/tabletop/scenarios/result"
	"github.com/tabletop-sim/tabletop/scenarios/run"
)

func runApp(t *testing.T, name string, changes scenarios.Changes) (*result.Run, map[string]string) {
	t.Helper()
	source, err := scenarios.Open(name, changes)
	if err != nil {
		t.Fatal(err)
	}
	s, err := source.Scenario(1)
	if err != nil {
		t.Fatal(err)
	}
	r, findings := run.Scenario(s, run.Options{}).Result, map[string]string{}
	for _, f := range r.Findings {
		findings[f.Name] = f.Value
	}
	return r, findings
}

func mustPass(t *testing.T, name string, set ...string) (*result.Run, map[string]string) {
	t.Helper()
	r, findings := runApp(t, name, scenarios.Changes{Set: set})
	if r.Verdict != result.Pass {
		t.Fatalf("%s: %v", name, r.Violations)
	}
	return r, findings
}

func TestTheScriptInTheDocsIsTheBuiltInOne(t *testing.T) {
	source, err := scenarios.Open("apps/script", scenarios.Changes{})
	if err != nil {
		t.Fatal(err)
	}
	s, _ := source.Scenario(1)
	if text, err := os.ReadFile("../../docs/scripts.md"); !strings.Contains(string(text), s.App.Script) {
		t.Errorf("it is not there: %v", err)
	}
}

var small = []string{"app.rows=60", "app.operations=300", "app.threads=2", "bigtable.memtable_size=16KiB"}

func TestEveryApplicationSurvivesFaults(t *testing.T) {
	for _, name := range []string{"webtable", "analytics", "earth", "personalized-search", "ycsb-a", "ycsb-b", "ycsb-c", "ycsb-d", "ycsb-e", "ycsb-f"} {
		r, findings := mustPass(t, "apps/"+name, append([]string{"duration=10s", `app.script=emit.sum("rows")`,
			"faults=[{at: 1s, do: crash, target: tabletserver/0, for: 1s}, {at: 2s, do: power-loss, target: all, for: 2s}]"}, small...)...)
		if r.FaultsFired != 2 || r.Operations.OK < 60 || findings["rows"] == "" {
			t.Errorf("%s: %d faults, %d operations, and %v", name, r.FaultsFired, r.Operations.OK, findings)
		}
	}
}

func TestAnApplicationNoticesAWrongAnswer(t *testing.T) {
	r, _ := runApp(t, "apps/ycsb-a", scenarios.Changes{Bug: "log-stops-at-damage", Set: []string{"app.rows=200", "app.threads=1", "app.operations=10", "gfs.chunk_size=16KiB"}})
	if r.Verdict != result.Fail || r.Violations[0].Check != "application" {
		t.Errorf("got %v", r.Violations)
	}
}

func TestAScriptCountsNoRowTwiceAcrossLostRepliesAndCrashes(t *testing.T) {
	r, findings := mustPass(t, "apps/ycsb-c", append([]string{"duration=2m", `app.script=emit.sum("rows")`, "bigtable.scan_batch=2KiB",
		"faults=[{when: script-ran, skip: 3, do: crash, target: self, for: 1s}, {at: 0s, do: drop-replies, target: tabletserver/1, methods: [bigtable.Scan], chance: 0.5}]"}, small...)...)
	if findings["rows"] != "60" || r.FaultsFired != 2 {
		t.Errorf("counted %s rows of 60, through %d faults", findings["rows"], r.FaultsFired)
	}
}

func TestALoopingScriptFailsWithItsPlace(t *testing.T) {
	r, _ := runApp(t, "apps/ycsb-c", scenarios.Changes{Set: append([]string{"app.script=while True: pass"}, small...)})
	if r.Verdict != result.Fail || !regexp.MustCompile(`script:1:\d+: it took more than`).MatchString(r.Violations[0].Message) {
		t.Errorf("got %v", r.Violations)
	}
}

func writeFolder(t *testing.T, files map[string]string) string {
	t.Helper()
	folder := t.TempDir()
	for name, text := range files {
		path := filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

func TestWebtableStoresAUsersFolder(t *testing.T) {
	folder := writeFolder(t, map[string]string{
		"index.html": strings.Repeat("<p>hello</p>\r\n", 1000), "a b/é.bin": "\xff\x00", "empty": "", ".git/HEAD": "hidden", ".DS_Store": "hidden",
	})
	_, findings := mustPass(t, "apps/webtable", "app.folder="+folder, `app.script=emit.collection("files", row.key)`)
	if findings["files"] != `"a b/é.bin", "empty", "index.html"` || findings["pages"] != fmt.Sprintf("3 from %s, 14002 bytes in all kept versions", folder) {
		t.Errorf("got %v", findings)
	}
}

func TestBadSettingsAreRefusedByName(t *testing.T) {
	for _, c := range [][2]string{
		{"app.kind=webtabel", "webtable"},
		{"app.kind=personalized-search", "cluster.peer"},
		{"app.kind=earth", "cluster.workers"},
		{"app.rows=0", "app.rows"},
		{"app.script=emit.sum(", "script:1:"},
		{"app.folder=no-such-folder", "no-such-folder"},
		{"app.folder=apps.go", "not a folder"},
		{"app.folder=" + writeFolder(t, map[string]string{"empty": ""}), "no file with anything"},
		{"app.folder=" + writeFolder(t, map[string]string{"film.avi": strings.Repeat("x", 8<<20)}), "film.avi"},
	} {
		if _, err := scenarios.Open("apps/webtable", scenarios.Changes{Set: c[:1]}); err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%s: got %v", c[0], err)
		}
	}
}
