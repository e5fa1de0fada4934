package chaos

import (
	"strings"
	"testing"

	"github.com/tabletop-sim/tabletop/scenarios/fault"
	"github.com/tabletop-sim/tabletop/scenarios/scenario"
	"github.com/tabletop-sim/tabletop/scenarios/settings"
	"github.com/tabletop-sim/tabletop/sim/env"
)

func draw(seed uint64) *scenario.Scenario {
	s := calm(seed)
	s.Faults = drawFaults(seed, s)
	return s
}

func TestEverySeedIsAValidFileThatReadsBack(t *testing.T) {
	for seed := range uint64(100) {
		s := draw(seed)
		back, err := scenario.Read("chaos.yaml", strings.NewReader(s.String()))
		if err != nil {
			t.Fatalf("%v\n%v", err, s)
		}
		if changed := settings.Changed(s, back); len(changed) > 0 {
			t.Fatalf("%v read back differently from\n%v", changed, s)
		}
	}
}

func TestChaosUsesEveryKindOfFaultWithinTheModel(t *testing.T) {
	used, calm := map[string]bool{}, 0
	for seed := range uint64(300) {
		s := draw(seed)
		if len(s.Faults) == 0 {
			calm++
		}
		for _, f := range s.Faults {
			used[string(f.Do)] = true
			destroys := f.Do == fault.BitRot || f.Do == fault.ReplaceDisk
			if destroys && !f.IfSafe || max(f.PPM, -f.PPM) > env.MaxDriftPPM {
				t.Errorf("seed %d: %v is beyond the fault model", seed, f)
			}
		}
	}
	for _, kind := range fault.Kinds() {
		if !used[kind.Name] {
			t.Errorf("no seed has %s", kind.Name)
		}
	}
	if calm == 0 {
		t.Error("no seed is without faults")
	}
}
