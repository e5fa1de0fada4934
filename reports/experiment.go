package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tabletop-sim/tabletop/scenarios/result"
)

// Experiment prints an experiment's tables, then where its report is, if that is not empty.
func (t *Terminal) Experiment(e *result.Experiment, report string) {
	t.Linef("%s\n%s", oneLine(e.Title), conditions(e))
	for _, tab := range experimentTables(e) {
		t.Linef("")
		if tab.Title != "" {
			t.Linef("%s", tab.Title)
		}
		t.table("  ", tab)
	}
	for _, note := range append(errorSummary(e), e.Notes...) {
		t.Linef("\n%s", wrap(note, 100))
	}
	t.report(report)
}

// conditions states the scale and the hardware, as every output does.
func conditions(e *result.Experiment) string {
	text := "Simulated at scale " + e.Scale.String()
	if e.Hardware != "" {
		text += ", on the hardware profile " + oneLine(e.Hardware)
	}
	return text
}

func experimentTables(e *result.Experiment) []table {
	var tables []table
	if len(e.Cells) > 0 {
		tables = append(tables, rateGrid(e.Cells), cellTable(e.Cells).withoutBlankColumns())
	}
	if len(e.Comparisons) > 0 {
		tab := table{Header: []string{"name", "measured", "paper", "unit", "error", "", ""}, Right: []bool{false, true, true, false, true}}
		for _, c := range e.Comparisons {
			tab.add(c.Name, figure(c.Measured), optional(c.Paper, figure), c.Unit,
				optional(result.RelativeError(c.Measured, c.Paper), signedPercent), string(c.Role), c.Description)
		}
		tables = append(tables, tab.withoutBlankColumns())
	}
	return tables
}

// byBenchmark groups cells by benchmark, in order of first appearance, and then by size.
func byBenchmark(cells []result.Cell) [][]result.Cell {
	var groups [][]result.Cell
	for _, c := range cells {
		i := slices.IndexFunc(groups, func(g []result.Cell) bool { return g[0].Benchmark == c.Benchmark })
		if i < 0 {
			i, groups = len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], c)
		slices.SortStableFunc(groups[i], func(a, b result.Cell) int { return cmp.Compare(a.Servers, b.Servers) })
	}
	return groups
}

// rateGrid is the table of Figure 6, with a column for each number of servers.
func rateGrid(cells []result.Cell) table {
	var sizes []int
	for _, c := range cells {
		sizes = append(sizes, c.Servers)
	}
	slices.Sort(sizes)
	sizes = slices.Compact(sizes)
	grid := table{Title: "Values a second per tablet server (the paper's in brackets)", Header: []string{"tablet servers"}, Right: []bool{false}}
	for _, n := range sizes {
		grid.Header, grid.Right = append(grid.Header, strconv.Itoa(n)), append(grid.Right, true)
	}
	for _, group := range byBenchmark(cells) {
		row := make([]string, 1+len(sizes))
		row[0] = group[0].Benchmark
		for _, c := range group {
			text := figure(c.PerServer)
			if c.Paper != nil {
				text += " (" + figure(*c.Paper) + ")"
			}
			row[1+slices.Index(sizes, c.Servers)] = text
		}
		grid.add(row...)
	}
	return grid
}

func cellTable(cells []result.Cell) table {
	tab := table{
		Title:  "Each cell",
		Header: []string{"benchmark", "servers", "error", "", "over seeds", "p50 ms", "p99 ms", "bottleneck"},
		Right:  []bool{false, true, true, false, true, true, true},
	}
	for _, c := range slices.Concat(byBenchmark(cells)...) {
		spread := "-"
		if c.Spread.Seeds > 1 {
			spread = figure(c.Spread.Min) + " to " + figure(c.Spread.Max)
		}
		tab.add(c.Benchmark, strconv.Itoa(c.Servers), optional(c.Error, signedPercent), string(c.Role), spread,
			figure(c.Latency.P50), figure(c.Latency.P99), c.Bottleneck)
	}
	return tab
}

// resources returns the kinds of resource that any cell measured.
func resources(cells []result.Cell) []string {
	var names []string
	for _, c := range cells {
		for _, u := range c.Utilisation {
			if !slices.Contains(names, u.Resource) {
				names = append(names, u.Resource)
			}
		}
	}
	return names
}

func utilisationTable(cells []result.Cell) table {
	names := resources(cells)
	tab := table{
		Title:  "Utilisation: the mean, and the busiest one in brackets",
		Header: append([]string{"benchmark", "servers"}, names...),
		Right:  append([]bool{false}, slices.Repeat([]bool{true}, 1+len(names))...),
	}
	for _, c := range slices.Concat(byBenchmark(cells)...) {
		row := make([]string, len(names))
		for _, u := range c.Utilisation {
			row[slices.Index(names, u.Resource)] = fmt.Sprintf("%.0f%% (%.0f%%)", 100*u.Mean, 100*u.Max)
		}
		tab.add(append([]string{c.Benchmark, strconv.Itoa(c.Servers)}, row...)...)
	}
	return tab
}

// errorSummary gives the median and the worst error of the cells, in all and by role.
func errorSummary(e *result.Experiment) []string {
	var parts []string
	all := 0
	for _, role := range []result.Role{"", result.Fitted, result.Predicted, result.Compared} {
		var errs []float64
		for _, c := range e.Cells {
			if c.Error != nil && (role == "" || role == c.Role) {
				errs = append(errs, 100*max(*c.Error, -*c.Error))
			}
		}
		if n := len(errs); n > 0 && n != all {
			all = max(all, n)
			slices.Sort(errs)
			parts = append(parts, fmt.Sprintf("%s: median %.1f%%, worst %.1f%%.",
				count(n, strings.TrimSpace(string(role)+" cell")), (errs[n/2]+errs[(n-1)/2])/2, errs[n-1]))
		}
	}
	if parts == nil {
		return nil
	}
	return []string{"Error against the paper, over " + strings.Join(parts, " Over ")}
}

// charts returns the graphs of the cells, if there are any, and the experiment's own.
func charts(e *result.Experiment) []result.Chart {
	if len(e.Cells) == 0 {
		return e.Charts
	}
	aggregate := result.Chart{
		Name: "aggregate", Title: "Throughput of the whole cluster",
		X: result.Axis{Label: "Number of tablet servers"}, Y: result.Axis{Label: "Values read or written a second"},
	}
	perServer := result.Chart{
		Name: "per-server", Title: "Throughput of each tablet server",
		X: result.Axis{Label: aggregate.X.Label, Log: true}, Y: result.Axis{Label: "Values a second per server", Log: true},
	}
	for _, group := range byBenchmark(e.Cells) {
		measured := result.Series{Name: group[0].Benchmark}
		paper := result.Series{Name: measured.Name, Style: result.Paper}
		for _, c := range group {
			measured.X, measured.Y = append(measured.X, float64(c.Servers)), append(measured.Y, c.PerServer)
			if c.Paper != nil {
				paper.X, paper.Y = append(paper.X, float64(c.Servers)), append(paper.Y, *c.Paper)
			}
		}
		for _, s := range []result.Series{measured, paper} {
			if len(s.X) == 0 {
				continue
			}
			perServer.Series = append(perServer.Series, s)
			s.Y = slices.Clone(s.Y)
			for i := range s.Y {
				s.Y[i] *= s.X[i]
			}
			aggregate.Series = append(aggregate.Series, s)
		}
	}
	return append([]result.Chart{aggregate, perServer}, e.Charts...)
}

func optional(x *float64, format func(float64) string) string {
	if x == nil {
		return "-"
	}
	return format(*x)
}

func signedPercent(x float64) string { return fmt.Sprintf("%+.1f%%", 100*x) }
