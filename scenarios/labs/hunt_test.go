package labs_test

import (
	"bytes"
	"regexp"
	"testing"

	"github.com/tabletop-sim/tabletop/scenarios/labs"
)

var _ = mistakes("hunt",
	wrong("the first bug is not found", "nodes/bigtable/tabletserver/logrelease.go", "s.e.Bug(bugLogReleasedEarly)", "true"),
	wrong("the second bug is not found", "nodes/bigtable/master/collect.go", "m.e.Bug(bugPendingFileCollected)", "true"),
	wrong("the third bug is not found", "nodes/gfs/master/seal.go", "r.e.Bug(bugUnknownLength)", "true"),
	wrong("the collector is switched off", "nodes/bigtable/master/collect.go",
		"return env.InParallel(m.e, \"delete SSTables\", len(garbage),", "return env.InParallel(m.e, \"delete SSTables\", 0,"),
)

func TestTheHuntNamesNoneOfItsBugs(t *testing.T) {
	planted := regexp.MustCompile(`(?m)^- bug: (\S+)`).FindAllSubmatch(reference(t)["scenarios/labs/hunt/planted.yaml"], -1)
	chosen, err := labs.Choose("hunt")
	if err != nil || len(planted) == 0 {
		t.Fatalf("%d bugs are planted, with the error %v", len(planted), err)
	}
	student, _ := handout(t, chosen...)
	for name, content := range student {
		for _, bug := range planted {
			if bytes.Contains(content, bug[1]) {
				t.Errorf("%s names %s", name, bug[1])
			}
		}
	}
}
