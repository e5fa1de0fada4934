package main

import (
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tabletop-sim/tabletop/reports"
	"github.com/tabletop-sim/tabletop/scenarios"
	"github.com/tabletop-sim/tabletop/scenarios/experiments"
	"github.com/tabletop-sim/tabletop/scenarios/fault"
	"github.com/tabletop-sim/tabletop/scenarios/labs"
	"github.com/tabletop-sim/tabletop/scenarios/result"
	"github.com/tabletop-sim/tabletop/scenarios/scenario"
	"github.com/tabletop-sim/tabletop/scenarios/settings"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// listings returns how to list each kind of thing but scenarios, which alone can fail.
func listings() map[string]func() []result.Item {
	return map[string]func() []result.Item{
		"settings":    listSettings,
		"faults":      fault.Kinds,
		"experiments": experiments.List,
		"labs":        labs.List,
		"bugs":        points(env.Bugs, func(b *env.Bug) env.Point { return b.Point }),
		"probes":      points(env.Probes, func(p *env.Probe) env.Point { return p.Point }),
		"hooks":       points(env.Hooks, func(h *env.Hook) env.Point { return h.Point }),
		"methods": points(fault.Methods, func(name string) env.Point {
			system, _, _ := strings.Cut(name, ".")
			return env.Point{Name: name, Description: "a call within " + system}
		}),
	}
}

func list(kind string) ([]result.Item, error) {
	if items := listings()[kind]; items != nil {
		return items(), nil
	}
	return scenarios.List()
}

func listCommand() *cobra.Command {
	kinds := append([]string{"scenarios"}, slices.Sorted(maps.Keys(listings()))...)
	cmd := &cobra.Command{
		Use:   "list [" + strings.Join(kinds, "|") + "]",
		Short: "Name the built-in scenarios, or the bugs, faults, settings and so on",
		Example: `  tabletop list
  tabletop list bugs
  tabletop list settings --json`,
		Args:      arguments(0, 1, "one kind of thing or none"),
		ValidArgs: kinds,
	}
	out := addJSONFlag(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		kind := append(args, kinds[0])[0]
		if err := settings.OneOf("list", kind, kinds); err != nil {
			return err
		}
		items, err := list(kind)
		if err != nil {
			return err
		}
		return out.show(items, func(t *reports.Terminal) { t.List(items) })
	}
	return cmd
}

func points[T any](all func() []T, point func(T) env.Point) func() []result.Item {
	return func() []result.Item {
		items := []result.Item{}
		for _, entry := range all() {
			items = append(items, result.Item{Name: point(entry).Name, Description: point(entry).Description})
		}
		return items
	}
}

func listSettings() []result.Item {
	var items []result.Item
	for _, s := range settings.List(scenario.Default()) {
		items = append(items, result.Item{Name: s.Key, Description: s.Doc, Default: s.Default})
	}
	return items
}
