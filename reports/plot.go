package reports

import (
	"bytes"
	"fmt"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"

	"github.com/tabletop-sim/tabletop/scenarios/result"
)

// A plot has the shape of a slide.
const (
	plotWidth  = 10 * vg.Inch
	plotHeight = plotWidth * 9 / 16
	plotMargin = 14 // points
)

var plotFormats = []string{"svg", "png", "pdf"}

// drawChart renders a chart in one of plotFormats, with a caption under its title.
func drawChart(chart result.Chart, caption, format string) ([]byte, error) {
	p := newPlot(chart)
	add := addLines
	if len(chart.Categories) > 0 {
		add = addBars
	}
	legend, err := add(p, chart)
	if err != nil {
		return nil, fmt.Errorf("chart %s: %w", chart.Name, err)
	}
	p.Add(marks(chart.Marks))

	canvas, err := draw.NewFormattedCanvas(plotWidth, plotHeight, format)
	if err != nil {
		return nil, err
	}
	if format == "png" {
		canvas = vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(plotWidth, plotHeight), vgimg.UseDPI(192))}
	}
	layOut(draw.New(canvas), p, legend, oneLine(chart.Title), oneLine(caption))
	var out bytes.Buffer
	if _, err := canvas.WriteTo(&out); err != nil {
		return nil, err
	}
	if format == "svg" { // which names its font, where the others carry theirs
		return bytes.ReplaceAll(out.Bytes(), []byte("font-family:Liberation Sans"), []byte("font-family:Liberation Sans,Arial,sans-serif")), nil
	}
	return out.Bytes(), nil
}

func lettering(size vg.Length, c color.Color) text.Style {
	face := font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}
	return text.Style{Color: c, Font: face, Handler: plot.DefaultTextHandler, YAlign: text.YTop}
}

func newPlot(chart result.Chart) *plot.Plot {
	p := plot.New()
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Tick.Label.Font = lettering(13, ink).Font
		axis.Tick.Marker = plot.TickerFunc(linearTicks)
		axis.Color, axis.Tick.Color = grey, grey
		axis.Padding = 0
	}
	p.X.Label.Text, p.Y.Label.Text = oneLine(chart.X.Label), oneLine(chart.Y.Label)
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = nil, faint
	if len(chart.Categories) > 0 {
		grid.Vertical.Color, grid.Horizontal.Color = faint, nil
	}
	p.Add(grid)
	return p
}

// A legendEntry names a series.
type legendEntry struct {
	name   string
	thumbs []plot.Thumbnailer
}

// layOut puts the title on top and the legend on the right, where it hides no data.
func layOut(c draw.Canvas, p *plot.Plot, entries []legendEntry, title, caption string) {
	c.SetColor(color.White)
	c.Fill(c.Path())
	c = draw.Crop(c, plotMargin, -plotMargin, plotMargin, -plotMargin)
	c.FillText(lettering(19, ink), vg.Point{X: c.Min.X, Y: c.Max.Y}, title)
	c.FillText(lettering(12, grey), vg.Point{X: c.Min.X, Y: c.Max.Y - 25}, caption)
	c = draw.Crop(c, 0, 0, 0, -54)

	legend := plot.NewLegend()
	legend.TextStyle.Font = lettering(13, ink).Font
	legend.Top, legend.Left, legend.Padding, legend.ThumbnailWidth = true, true, 9, 26
	var width vg.Length
	for _, entry := range entries {
		if name := oneLine(entry.name); name != "" && len(entries) > 1 {
			legend.Add(name, entry.thumbs...)
			width = min(max(width, legend.TextStyle.Width(name)+legend.ThumbnailWidth+8), plotWidth/3)
		}
	}
	drawLabelled(draw.Crop(c, 0, -width-plotMargin, 0, 0), p)
	legend.Draw(draw.Crop(c, c.Size().X-width, 0, 0, 0))
}

// drawLabelled draws p, placing the labels of its axes itself. The library makes
// room for a label at the mean of an axis's range, which squeezes a log axis.
func drawLabelled(c draw.Canvas, p *plot.Plot) {
	across, up := p.X.Label.Text, p.Y.Label.Text
	p.X.Label.Text, p.Y.Label.Text = "", ""
	inner := draw.Crop(c, 24, 0, 22, 0)
	p.Draw(inner)
	data := p.DataCanvas(inner)
	label := lettering(14, ink)
	label.XAlign = text.XCenter
	c.FillText(label, vg.Point{X: data.Center().X, Y: c.Min.Y + 16}, across)
	label.Rotation = math.Pi / 2
	c.FillText(label, vg.Point{X: c.Min.X, Y: data.Center().Y}, up)
}

// seriesIndex numbers the names of a chart's series, to choose their colours and shapes.
func seriesIndex(chart result.Chart, name string) int {
	var names []string
	for _, s := range chart.Series {
		if !slices.Contains(names, s.Name) {
			names = append(names, s.Name)
		}
	}
	return slices.Index(names, name)
}

func addLines(p *plot.Plot, chart result.Chart) ([]legendEntry, error) {
	var legend, paper []legendEntry
	for _, s := range chart.Series {
		points, err := drawable(chart, s)
		if err != nil {
			return nil, err
		}
		i := seriesIndex(chart, s.Name)
		line := &plotter.Line{XYs: points, Color: colour(i), Width: 2}
		dots := &plotter.Scatter{XYs: points, Color: colour(i), Radius: 4, Shape: shape{i, false}}
		listed := slices.ContainsFunc(legend, func(e legendEntry) bool { return e.name == s.Name })
		switch s.Style {
		case result.Paper:
			dots.Radius, dots.Shape = 6.5, shape{i, true}
			p.Add(dots)
			if listed {
				key := &plotter.Scatter{Color: ink, Radius: 6, Shape: shape{0, true}}
				paper = []legendEntry{{"hollow: the paper", []plot.Thumbnailer{key}}}
			} else {
				legend = append(legend, legendEntry{s.Name, []plot.Thumbnailer{dots}})
			}
		case result.Measured:
			p.Add(line, dots)
			legend = append(legend, legendEntry{s.Name, []plot.Thumbnailer{line, dots}})
		case result.Limit:
			line.Color, line.Width, line.Dashes = grey, 1.5, []vg.Length{6, 4}
			fallthrough
		default:
			p.Add(line)
			if !listed { // a line with gaps is several series
				legend = append(legend, legendEntry{s.Name, []plot.Thumbnailer{line}})
			}
		}
	}
	fitAxis(&p.X, chart.X.Log, 1)
	fitAxis(&p.Y, chart.Y.Log, 1.05)
	// The labels of marks go above the data.
	if room := 0.06 * float64(min(len(chart.Marks), markRows)); chart.Y.Log {
		p.Y.Max *= math.Pow(p.Y.Max/p.Y.Min, room)
	} else {
		p.Y.Max += (p.Y.Max - p.Y.Min) * room
	}
	// A few sizes of cluster are marked themselves, where round numbers would be far apart or fractions.
	if xs := sampledAt(chart); len(xs) > 0 && len(xs) <= 8 && (chart.X.Log || p.X.Max <= 4) {
		p.X.Tick.Marker = ticksAt(xs)
	}
	return append(legend, paper...), nil
}

// drawable returns the points of a series that its axes can show. An outage gives
// a rate of zero, which a log axis has no place for.
func drawable(chart result.Chart, s result.Series) (plotter.XYs, error) {
	if len(s.X) != len(s.Y) {
		return nil, fmt.Errorf("series %q has %d X and %d Y", s.Name, len(s.X), len(s.Y))
	}
	var points plotter.XYs
	for i, x := range s.X {
		if y := s.Y[i]; plotter.CheckFloats(x, y) == nil && (x > 0 || !chart.X.Log) && (y > 0 || !chart.Y.Log) {
			points = append(points, plotter.XY{X: x, Y: y})
		}
	}
	return points, nil
}

// sampledAt returns the distinct positive X of a chart, in order.
func sampledAt(chart result.Chart) []float64 {
	var xs []float64
	for _, s := range chart.Series {
		xs = append(xs, s.X...)
	}
	slices.Sort(xs)
	return slices.DeleteFunc(slices.Compact(xs), func(x float64) bool { return !(x > 0) })
}

// addBars draws bars that lie on their side, so that long category names fit.
func addBars(p *plot.Plot, chart result.Chart) ([]legendEntry, error) {
	p.X.Label.Text, p.Y.Label.Text = p.Y.Label.Text, p.X.Label.Text
	var legend []legendEntry
	for i, s := range chart.Series {
		if len(s.Y) != len(chart.Categories) {
			return nil, fmt.Errorf("series %q has %d Y for %d categories", s.Name, len(s.Y), len(chart.Categories))
		}
		b := bars{s.Y, i, len(chart.Series), colour(seriesIndex(chart, s.Name)), s.Style == result.Paper}
		p.Add(b)
		name := s.Name
		if b.hollow && seriesIndex(chart, name) < i {
			name += " (paper)"
		}
		legend = append(legend, legendEntry{name, []plot.Thumbnailer{b}})
	}
	var names plot.ConstantTicks
	for i, name := range chart.Categories {
		names = append(names, plot.Tick{Value: -float64(i), Label: oneLine(name) + " "})
	}
	p.Y.Tick.Marker, p.Y.Tick.Length = names, 0
	fitAxis(&p.X, chart.Y.Log, 1.12)
	if chart.Y.Log {
		p.X.Min, p.X.Max = p.X.Min/2, p.X.Max*1.5
	}
	return legend, nil
}

// fitAxis widens an axis from the range of its data, leaving headroom at the top.
func fitAxis(axis *plot.Axis, log bool, headroom float64) {
	if math.IsInf(axis.Min, 0) || math.IsInf(axis.Max, 0) { // no data
		axis.Min, axis.Max = 1, 10
	}
	if log {
		axis.Scale, axis.Tick.Marker = plot.LogScale{}, plot.TickerFunc(logTicks)
		axis.Min, axis.Max = axis.Min/1.25, axis.Max*1.25
		return
	}
	axis.Min, axis.Max = min(axis.Min, 0), max(axis.Max*headroom, 0)
	if axis.Min == axis.Max {
		axis.Max = 1
	}
}
