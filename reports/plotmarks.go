package reports

import (
	"image/color"
	"math"
	"strings"

	"github.com/dustin/go-humanize"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/tabletop-sim/tabletop/scenarios/result"
)

var (
	ink   = color.RGBA{0x1c, 0x24, 0x30, 0xff}
	grey  = color.RGBA{0x5a, 0x64, 0x72, 0xff}
	faint = color.RGBA{0xe3, 0xe6, 0xea, 0xff}

	// Okabe and Ito's colours, which colour-blind readers can tell apart, less
	// the yellow that a projector washes out.
	palette = []color.RGBA{
		{0x00, 0x72, 0xb2, 0xff}, {0xd5, 0x5e, 0x00, 0xff}, {0x00, 0x9e, 0x73, 0xff}, {0xcc, 0x79, 0xa7, 0xff},
		{0xe6, 0x9f, 0x00, 0xff}, {0x00, 0x00, 0x00, 0xff}, {0x56, 0xb4, 0xe9, 0xff},
	}
)

func colour(series int) color.Color { return palette[series%len(palette)] }

// A shape marks the points of one series, so that colour is not their only sign.
type shape struct {
	series int
	hollow bool
}

// DrawGlyph implements draw.GlyphDrawer.
func (s shape) DrawGlyph(c *draw.Canvas, style draw.GlyphStyle, at vg.Point) {
	polygons := []struct{ sides, degrees, size float64 }{
		{24, 0, 1}, {4, 45, 1.2}, {3, 90, 1.35}, {4, 0, 1.25}, {3, 270, 1.35}, {5, 90, 1.15}, {3, 0, 1.35},
	}
	polygon := polygons[s.series%len(polygons)]
	var corners []vg.Point
	for i := range int(polygon.sides) {
		sin, cos := math.Sincos((polygon.degrees + 360*float64(i)/polygon.sides) * math.Pi / 180)
		corners = append(corners, at.Add(vg.Point{X: vg.Length(cos), Y: vg.Length(sin)}.Scale(style.Radius*vg.Length(polygon.size))))
	}
	paint(c, style.Color, s.hollow, corners)
}

func paint(c *draw.Canvas, fill color.Color, hollow bool, corners []vg.Point) {
	if hollow {
		c.StrokeLines(draw.LineStyle{Color: fill, Width: 1.3}, append(corners, corners[:2]...))
	} else {
		c.FillPolygon(fill, corners)
	}
}

// bars is one series of a bar chart, with each value written at the end of its
// bar. Unlike plotter.BarChart, it can stand on a log axis.
type bars struct {
	values    []float64
	place, of int // among the bars of a category
	colour    color.Color
	hollow    bool
}

// DataRange implements plot.DataRanger. Category i is at Y = -i.
func (b bars) DataRange() (xmin, xmax, ymin, ymax float64) {
	xmin, xmax = math.Inf(1), math.Inf(-1)
	for _, value := range b.values {
		if value > 0 && !math.IsInf(value, 0) {
			xmin, xmax = min(xmin, value), max(xmax, value)
		}
	}
	return xmin, xmax, 0.5 - float64(len(b.values)), 0.5
}

// Plot implements plot.Plotter. A value that is not positive has no bar.
func (b bars) Plot(c draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&c)
	thickness := 0.76 / float64(b.of)
	label := lettering(min(12, y(thickness)-y(0)), ink)
	label.YAlign = text.YCenter
	for i, value := range b.values {
		if value > 0 && !math.IsInf(value, 0) {
			top := 0.38 - float64(i) - float64(b.place)*thickness
			box := vg.Rectangle{Min: vg.Point{X: c.Min.X, Y: y(top-thickness) + 1}, Max: vg.Point{X: x(value), Y: y(top) - 1}}
			b.Thumbnail(&draw.Canvas{Canvas: c.Canvas, Rectangle: box})
			c.FillText(label, vg.Point{X: box.Max.X + 4, Y: y(top - thickness/2)}, figure(value))
		}
	}
}

// Thumbnail implements plot.Thumbnailer.
func (b bars) Thumbnail(c *draw.Canvas) {
	paint(c, b.colour, b.hollow, []vg.Point{c.Min, {X: c.Max.X, Y: c.Min.Y}, c.Max, {X: c.Min.X, Y: c.Max.Y}})
}

// markRows is how many heights the labels of marks take in turn.
const markRows = 3

// marks are the labelled vertical lines of a chart.
type marks []result.Mark

// Plot implements plot.Plotter.
func (m marks) Plot(c draw.Canvas, p *plot.Plot) {
	x, _ := p.Transforms(&c)
	for i, mark := range m {
		if mark.X < p.X.Min || mark.X > p.X.Max {
			continue
		}
		at, label, offset := x(mark.X), lettering(11, ink), vg.Length(4)
		if at+label.Width(mark.Label) > c.Max.X {
			label.XAlign, offset = text.XRight, -offset
		}
		top := c.Max.Y - vg.Length(14*(i%markRows))
		c.StrokeLine2(draw.LineStyle{Color: grey, Width: 1, Dashes: []vg.Length{3, 3}}, at, c.Min.Y, at, top)
		c.FillText(label, vg.Point{X: at + offset, Y: top}, oneLine(mark.Label))
	}
}

// ticksAt labels values, which are in order.
func ticksAt(values []float64) (ticks plot.ConstantTicks) {
	for _, value := range values {
		label := figure(value)
		if values[len(values)-1] >= 100_000 {
			label = strings.ReplaceAll(humanize.SIWithDigits(value, 2, ""), " ", "")
		}
		ticks = append(ticks, plot.Tick{Value: value, Label: label})
	}
	return ticks
}

// linearTicks puts four to nine ticks at round numbers. The library's own choice
// can be as few as two, in exponent notation.
func linearTicks(low, high float64) []plot.Tick {
	step := math.Pow10(int(math.Floor(math.Log10(high-low))) - 1)
	for _, factor := range []float64{2, 2.5, 2, 2} {
		if (high-low)/step > 8.5 {
			step *= factor
		}
	}
	var values []float64
	for i := math.Ceil(low / step); i*step <= high; i++ {
		values = append(values, i*step+0) // adding zero turns -0 into 0
	}
	return ticksAt(values)
}

// logTicks labels the powers of ten, and their doubles and halves if there is room.
func logTicks(low, high float64) []plot.Tick {
	var values []float64
	for power := int(math.Floor(math.Log10(low))); math.Pow10(power) <= high; power++ {
		for _, factor := range []float64{1, 2, 5} {
			if value := factor * math.Pow10(power); low <= value && value <= high && (factor == 1 || high/low < 2000) {
				values = append(values, value)
			}
		}
	}
	if len(values) < 2 {
		return linearTicks(low, high)
	}
	return ticksAt(values)
}
