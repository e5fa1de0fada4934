package settings

import (
	"errors"
	"reflect"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/tabletop-sim/tabletop/sim/env"
)

type step struct {
	At   time.Duration `yaml:"at"`
	By   time.Duration `yaml:"by" signed:"true" nonzero:"true"`
	From []string      `yaml:"from"`
}

type limits struct {
	Low  int `yaml:"low"`
	High int `yaml:"high"`
}

type sample struct {
	Name  string `yaml:"name" doc:"a name"`
	Store struct {
		Size   env.Size `yaml:"size"`
		Cached bool     `yaml:"cached"`
		Share  float64  `yaml:"share"`
		Limits limits   `yaml:",inline"`
		Wiring int      `yaml:"-"`
	} `yaml:"store"`
	Steps []step `yaml:"steps"`
}

func defaults() *sample {
	s := &sample{}
	s.Store.Size, s.Store.Cached, s.Store.Limits.High = env.MiB, true, 10
	return s
}

func validate(s *sample) error {
	if s.Store.Limits.Low > s.Store.Limits.High {
		return Within("store", errors.New("the limits cross"))
	}
	return nil
}

func load(text string, assignments ...string) (*sample, error) {
	s, origins := defaults(), Origins{}
	if err := Read(s, origins, "f.yaml", strings.NewReader(text)); err != nil {
		return nil, err
	}
	for _, assignment := range assignments {
		if err := Set(s, origins, assignment); err != nil {
			return nil, err
		}
	}
	return s, Check(s, defaults(), origins, validate)
}

const clean = `name: café
store: {size: 1536B, cached: false, low: 8}
steps:
  - {at: 1m30s, from: [a]}
  - {at: 1m30s, by: -2s, from: [a]}
`

func TestEverySpellingGivesTheSameSettings(t *testing.T) {
	for _, text := range []string{
		clean,
		"\ufeff# note\r\n\r\n" + strings.ReplaceAll(clean, "\n", " # note\r\n"),
		"---\n" + clean + "---\n",
		strings.NewReplacer("1536B", "1.5 KB", "1m30s", "90 seconds", "false", "No", "[a]", "a", "8", "08").Replace(clean),
		strings.NewReplacer("1536B", "1_536", "1m30s", "1 min 30 s", "8", `"8"`).Replace(clean),
		"steps: [&first {at: 1.5m, from: [a]}, {by: -2000ms, <<: *first}]\nstore.size: 1.5kib\nstore: {cached: off, low: 8.0, high: }\nname: café",
	} {
		s, err := load(text)
		if err != nil {
			t.Errorf("%q: %v", text, err)
		} else if got := Write(s, defaults()); got != clean {
			t.Errorf("%q reads as\n%s", text, got)
		}
	}
}

func TestErrorsNameTheLineAndTheCause(t *testing.T) {
	for _, c := range []struct{ text, set, want string }{
		{text: "name: x\nstore:\n  szie: 1", want: `f.yaml:3: unknown key "store.szie"; the nearest is "store.size"`},
		{text: "store:\ncached: true", want: `f.yaml:2: unknown key "cached"; the nearest is "store.cached"`},
		{text: "steps:\n- at: 1s\n- at: 30", want: "f.yaml:3: steps.1.at: 30 needs a unit"},
		{text: "store:\n  size: -4KiB", want: "f.yaml:2: store.size: -4KiB is negative"},
		{text: "store:\n  size: 1,024", want: "f.yaml:2: store.size: expected a size"},
		{text: "store:\n  size: 99999999TiB", want: "f.yaml:2: store.size: 99999999TiB is too large"},
		{text: "store: {low: 1.5}", want: "f.yaml:1: store.low: expected a whole number"},
		{text: "store: [1]", want: "f.yaml:1: store: expected keys with values, found a list"},
		{text: "name: a\nname: b", want: "f.yaml:2: name: already given on line 1"},
		{text: "name: a\n---\nname: b", want: "f.yaml:2: a second document"},
		{text: "name: a\nstore:\n\tlow: 1", want: `f.yaml:3: not valid YAML: found character that cannot start any token, in "\tlow: 1"`},
		{text: "steps: [{by: 0s}]", want: "f.yaml:1: steps.0.by: may not be 0"},
		{text: "STEPS: []", want: `the nearest is "steps"`},
		{text: "\nname: caf\xe9 au lait\n", want: "f.yaml:2: not valid YAML"},
		{text: "store: &a {<<: *a}", want: "may not itself use <<"},
		{text: "name: " + strings.Repeat("[", 100_000), want: "f.yaml:1: not valid YAML"},
		{text: strings.Repeat("#", maxFileSize+1), want: "larger than the limit"},
		{text: "store:\n  cached: no\n  low: 11", want: "f.yaml:3: store: the limits cross"},
		{set: "store.low=11", want: "--set store.low=11: store: the limits cross"},
		{set: "store.low=", want: "expected a whole number"},
		{set: "steps.0.at=1s", want: "steps is a list of 0"},
		{set: "name", want: "--set name: expected KEY=VALUE"},
	} {
		if _, err := load(c.text, strings.Fields(c.set)...); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.50q %s: got %v, want %s", c.text, c.set, err, c.want)
		}
	}
}

func TestSetReachesAnyKey(t *testing.T) {
	s, err := load(clean, "name=a: #b", "store={high: 9}", "steps.1.from=[b, c]", "steps.0.at=0")
	want := "name: 'a: #b'\nstore: {size: 1536B, cached: false, low: 8, high: 9}\nsteps:\n  - {from: [a]}\n  - {at: 1m30s, by: -2s, from: [b, c]}\n"
	if err != nil || Write(s, defaults()) != want {
		t.Errorf("got %v\n%s", err, Write(s, defaults()))
	}
}

func TestWhatIsWrittenReadsBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"null", "~", "12", "a, b", " x ", "<<", "a\nb"}))
		s := defaults()
		s.Name = text.Draw(t, "name")
		s.Store.Size = env.Size(rapid.IntMin(0).Draw(t, "size"))
		s.Store.Share = float64(rapid.IntRange(0, 1e6).Draw(t, "share")) / 7
		for range rapid.IntRange(0, 3).Draw(t, "steps") {
			s.Steps = append(s.Steps, step{By: time.Duration(rapid.Int64().Draw(t, "by")), From: []string{text.Draw(t, "from")}})
		}
		written := Write(s, defaults())
		if back, err := load(written); err != nil || !reflect.DeepEqual(back, s) {
			t.Fatalf("%s\nreads as %+v, %v", written, back, err)
		}
	})
}

func TestRatesTellBitsFromBytes(t *testing.T) {
	const refused = 0
	for text, want := range map[string]env.Size{
		"120MB": 120 * env.MiB, "120 MB/s": 120 * env.MiB, "1Gbit/s": 125_000_000, "100 mbit": 12_500_000, "5000": 5000,
		"1Gb": refused, "1Gb/s": refused, "10Gbps": refused,
	} {
		var link struct {
			Rate env.Size `yaml:"link_rate"`
		}
		if err := Set(&link, Origins{}, "link_rate="+text); link.Rate != want || (err != nil) != (want == refused) {
			t.Errorf("%s reads as %d, %v", text, link.Rate, err)
		}
	}
}
