package report

import (
	"bytes"
	"cmp"
	"fmt"
	"image/color"
	"image/png"
	"math"
	"slices"
	"strconv"

	"github.com/charmbracelet/x/ansi"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"

	"idio/data/table"
)

// Figures are as wide as two columns of a journal.
const (
	figureWidth = 178 * vg.Millimeter
	margin      = vg.Length(6)
	lineHeight  = vg.Length(12)
	dotsPerInch = 300
)

func rgb(hex uint32) color.RGBA {
	return color.RGBA{uint8(hex >> 16), uint8(hex >> 8), uint8(hex), 255}
}

var ink, faint = rgb(0x1c2330), rgb(0xb9bfc9)

func lettering(size vg.Length, c color.Color, align text.XAlignment) text.Style {
	return text.Style{Color: c, Font: font.Font{Typeface: "Liberation", Variant: "Sans", Size: size},
		XAlign: align, YAlign: text.YCenter, Handler: plot.DefaultTextHandler}
}

// label makes a name from the data fit to print.
func label(name string) string { return ansi.Truncate(table.Inert(name), 32, "…") }

// key is one entry of a legend.
type key struct {
	name   string
	colour color.Color
	shape  draw.GlyphDrawer
}

// figure is a grid of panels under a legend.
type figure struct {
	Name, Caption string
	SVG           []byte // once rendered

	legend      []key
	panels      []*plot.Plot
	columns     int
	panelHeight vg.Length
}

// render sets the figure's SVG, and returns its PNG.
func (f *figure) render(simulated bool) ([]byte, error) {
	if simulated {
		f.legend = append(f.legend, key{name: "(simulated data)"})
	}
	rows := (len(f.panels) + f.columns - 1) / f.columns
	height := vg.Length(rows)*f.panelHeight + f.drawLegend(nil) + 2*margin
	vector := &measuredSVG{Canvas: vgsvg.New(figureWidth, height)}
	// A very tall figure gets fewer dots, so that its picture stays a few megapixels.
	raster := vgimg.NewWith(vgimg.UseWH(figureWidth, height), vgimg.UseDPI(max(min(dotsPerInch, int(8000*vg.Inch/height)), 1)))
	f.draw(draw.New(vector), rows)
	f.draw(draw.New(raster), rows)
	f.SVG = vector.bytes()
	var picture bytes.Buffer
	err := (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&picture, raster.Image())
	return picture.Bytes(), err
}

// measuredSVG pins each text's width, so that labels keep their places in any font.
type measuredSVG struct {
	*vgsvg.Canvas
	widths []vg.Length
}

func (c *measuredSVG) FillString(face font.Face, at vg.Point, s string) {
	c.widths = append(c.widths, face.Width(s))
	c.Canvas.FillString(face, at, s)
}

func (c *measuredSVG) bytes() []byte {
	var plain bytes.Buffer
	_, _ = c.WriteTo(&plain) // a buffer takes everything
	pieces := bytes.Split(bytes.ReplaceAll(plain.Bytes(), []byte("font-family:Liberation Sans"),
		[]byte("font-family:Liberation Sans,Arial,Helvetica,sans-serif")), []byte("<text "))
	svg := slices.Clip(pieces[0])
	for i, piece := range pieces[1:] {
		svg = fmt.Appendf(svg, `<text xml:space="preserve" textLength="%.2f" lengthAdjust="spacingAndGlyphs" %s`, c.widths[i].Points(), piece)
	}
	return svg
}

// roundTicks marks an axis at two to five multiples of 1, 2 or 5 times a power of ten.
func roundTicks(low, high float64) (ticks []plot.Tick) {
	step := math.Pow(10, math.Floor(math.Log10((high-low)/5)))
	for _, factor := range []float64{2, 2.5, 2} {
		if (high-low)/step > 5.5 {
			step *= factor
		}
	}
	for i := math.Ceil(low/step - 1e-9); i*step <= high+1e-9*step && len(ticks) < 12; i++ {
		ticks = append(ticks, plot.Tick{Value: min(i*step, high), Label: strconv.FormatFloat(cmp.Or(i*step, 0), 'g', 6, 64)})
	}
	return ticks
}

func (f *figure) draw(c draw.Canvas, rows int) {
	c.SetColor(color.White)
	c.Fill(c.Path())
	c = draw.Crop(c, margin, -margin, margin, -margin)
	c = draw.Crop(c, 0, 0, 0, -f.drawLegend(&c))
	grid := make([][]*plot.Plot, rows)
	for r := range grid {
		grid[r] = make([]*plot.Plot, f.columns)
		copy(grid[r], f.panels[r*f.columns:])
	}
	if rows == 0 {
		return
	}
	tiles := plot.Align(grid, draw.Tiles{Rows: rows, Cols: f.columns, PadX: 2 * margin, PadY: margin}, c)
	for i, p := range f.panels {
		p.Draw(tiles[i/f.columns][i%f.columns])
	}
}

// drawLegend sets the legend in lines at the top of the canvas, if there is one, and returns its height.
func (f *figure) drawLegend(c *draw.Canvas) vg.Length {
	style := lettering(8, ink, text.XLeft)
	x, y := vg.Length(0), lineHeight/2
	for _, k := range f.legend {
		width := style.Width(k.name) + 2*lineHeight
		if x > 0 && x+width > figureWidth-2*margin {
			x, y = 0, y+lineHeight
		}
		if c != nil {
			at := vg.Point{X: c.Min.X + x + 4, Y: c.Max.Y - y}
			c.DrawGlyph(draw.GlyphStyle{Color: k.colour, Radius: 3.5, Shape: k.shape}, at)
			c.FillText(style, at.Add(vg.Point{X: 7}), k.name)
		}
		x += width
	}
	return y + lineHeight
}

// pen draws in a panel's own coordinates, and skips what is unknown.
type pen struct {
	draw.Canvas
	x, y func(float64) vg.Length
}

func (p pen) at(x, y float64) vg.Point { return vg.Point{X: p.x(x), Y: p.y(y)} }

func (p pen) box(x0, y0, x1, y1 float64, c color.Color) {
	if !math.IsNaN(x0+x1) && x0 != x1 {
		p.FillPolygon(c, []vg.Point{p.at(x0, y0), p.at(x1, y0), p.at(x1, y1), p.at(x0, y1)})
	}
}

func (p pen) line(x0, y0, x1, y1 float64, c color.Color, width vg.Length, dashes ...vg.Length) {
	if !math.IsNaN(x0 + x1 + y0 + y1) {
		p.StrokeLines(draw.LineStyle{Color: c, Width: width, Dashes: dashes}, []vg.Point{p.at(x0, y0), p.at(x1, y1)})
	}
}

func (p pen) mark(x, y float64, k key, radius vg.Length) {
	if !math.IsNaN(x) {
		p.DrawGlyphNoClip(draw.GlyphStyle{Color: k.colour, Radius: radius, Shape: k.shape}, p.at(x, y))
	}
}

func (p pen) write(x, y float64, s string, style text.Style) { p.FillText(style, p.at(x, y), s) }

// drawing is a plot.Plotter.
type drawing func(pen)

func (d drawing) Plot(c draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&c)
	d(pen{c, x, y})
}

// panel is a plot whose x axis runs from low to high.
func panel(title, axis string, low, high float64, d drawing) *plot.Plot {
	p := plot.New()
	p.Title.Text, p.X.Label.Text, p.X.Min, p.X.Max = title, axis, low, high
	p.Title.TextStyle.Font, p.Title.Padding = lettering(8.5, ink, 0).Font, 3
	for _, a := range []*plot.Axis{&p.X, &p.Y} {
		a.Label.TextStyle.Font, a.Tick.Label.Font = lettering(8, ink, 0).Font, lettering(7, ink, 0).Font
		a.Tick.Length, a.Padding, a.Width, a.Tick.Width, a.Tick.Marker = 3, 2, 0.5, 0.5, plot.TickerFunc(roundTicks)
	}
	p.Add(d)
	return p
}

// withRows makes the y axis a list, in which row i is at y = -i.
func withRows(p *plot.Plot, names []string) *plot.Plot {
	ticks := make(plot.ConstantTicks, len(names))
	for i, name := range names {
		ticks[i] = plot.Tick{Value: -float64(i), Label: label(name)}
	}
	p.Y.Min, p.Y.Max, p.Y.Tick.Marker, p.Y.Tick.Length, p.Y.Width = 0.5-float64(len(names)), 0.5, ticks, 0, 0
	return p
}

func rowsHeight(rows int) vg.Length { return vg.Length(rows)*lineHeight + 3*lineHeight }
