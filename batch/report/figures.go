package report

import (
	"cmp"
	"fmt"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"idio/data/analysis"
)

// The colours are from Okabe and Ito's set, which colour-blind readers can tell apart.
var (
	blue, orange, vermilion, green = rgb(0x0072b2), rgb(0xe69f00), rgb(0xd55e00), rgb(0x009e73)
	hues                           = []color.Color{blue, orange, vermilion, green, rgb(0xcc79a7), rgb(0x56b4e9), ink}

	traitKey    = key{"Trait", blue, draw.BoxGlyph{}}
	biasKey     = key{"Bias", orange, draw.BoxGlyph{}}
	residualKey = key{"Residual", faint, draw.BoxGlyph{}}
	basisNames  = []string{"BLUPs", "mean ratings", "word-specific parts"} // of analysis.Bases
)

// stacks is a panel of bars that each add up to 100%.
func stacks(title string, names []string, shares [][]float64, keys []key, labelled int) *plot.Plot {
	p := withRows(panel(title, "", 0, 1, func(p pen) {
		for i, bar := range shares {
			x, y := 0.0, -float64(i)
			for k, share := range bar {
				p.box(x, y-0.42, x+share, y+0.42, keys[k].colour)
				if i < labelled && p.x(share)-p.x(0) > 11 {
					letters := color.Color(ink)
					if keys[k].colour == blue || keys[k].colour == vermilion {
						letters = color.White
					}
					p.write(x+share/2, y, fmt.Sprintf("%.0f", 100*share), lettering(6.5, letters, text.XCenter))
				}
				x += share
			}
		}
	}), names)
	p.X.Tick.Marker = plot.ConstantTicks{{Value: 0, Label: "0"}, {Value: 0.25}, {Value: 0.5, Label: "50"}, {Value: 0.75}, {Value: 1, Label: "100%"}}
	return p
}

func varianceFigure(dimensions []analysis.DimensionRow, models []analysis.ModelVarianceRow) figure {
	f := figure{Name: "figure_1a", columns: min(max(len(dimensions), 1), 3),
		legend: []key{traitKey, biasKey, {"Idiosyncrasy", vermilion, draw.BoxGlyph{}}, residualKey},
		Caption: "Figure 1A. Shares of variance by dimension. The top bar is the fitted model's; " +
			"a model's own bar has its squared bias and the variance of its BLUPs."}
	dimensions = slices.Clone(dimensions)
	slices.SortStableFunc(dimensions, func(a, b analysis.DimensionRow) int { return cmp.Compare(b.Idiosyncrasy, a.Idiosyncrasy) })
	var names []string
	for _, m := range models {
		names = append(names, m.Model)
	}
	slices.Sort(names)
	names = slices.Compact(names)
	for i, d := range dimensions {
		bars, all := make([][]float64, 1+len(names)), d.Components()
		bars[0] = all[:]
		for _, m := range models {
			if own := m.Components(); m.Dimension == d.Dimension {
				bars[1+slices.Index(names, m.Model)] = own[:]
			}
		}
		rows := append([]string{"All models"}, names...)
		if i%f.columns > 0 {
			clear(rows)
		}
		f.panels = append(f.panels, stacks(label(d.Dimension), rows, bars, f.legend, 1))
	}
	f.panelHeight = rowsHeight(1+len(names)) * 0.8
	return f
}

func splitFigure(s *analysis.Study, fits []analysis.VarianceRow, splits []analysis.SplitRow) figure {
	f := figure{Name: "figure_split", columns: 1, panelHeight: rowsHeight(len(fits)),
		Caption: "Shares of variance by norm, with idiosyncrasy divided into scale use and word-specific disagreement.",
		legend: []key{traitKey, biasKey, {"Idiosyncrasy: scale use", rgb(0xf4b896), draw.BoxGlyph{}},
			{"Idiosyncrasy: word-specific", vermilion, draw.BoxGlyph{}}, residualKey}}
	var names []string
	var bars [][]float64
	for i, fit := range fits {
		names, bars = append(names, s.Norms[i].Name), append(bars, []float64{fit.Trait, fit.Bias, splits[i].ScaleUse, splits[i].Specific, fit.Residual})
	}
	f.panels = append(f.panels, stacks("", names, bars, f.legend, len(bars)))
	return f
}

func curvesFigure(s *analysis.Study, curves []analysis.CurveRow) figure {
	f := figure{Name: "figure_curves", columns: min(len(s.Norms), 4), Caption: "Each model's mean rating against consensus. On the dotted line a model would follow consensus."}
	f.panelHeight = figureWidth / vg.Length(max(f.columns, 2))
	shapes := []draw.GlyphDrawer{draw.CircleGlyph{}, draw.TriangleGlyph{}, draw.CrossGlyph{}, draw.SquareGlyph{}, draw.PlusGlyph{}}
	for j, model := range s.Models {
		f.legend = append(f.legend, key{label(model), hues[j%len(hues)], shapes[j/len(hues)%len(shapes)]})
	}
	keys := f.legend
	for _, n := range s.Norms {
		points := slices.DeleteFunc(slices.Clone(curves), func(c analysis.CurveRow) bool { return c.Norm != n.ID })
		if len(points) == 0 {
			continue
		}
		low, high := span(points, func(c analysis.CurveRow) float64 { return c.Rating })
		left, right := span(points, func(c analysis.CurveRow) float64 { return c.Consensus })
		low, high = math.Floor(min(low, left)), max(math.Ceil(max(high, right)), math.Floor(low)+1)
		p := panel(label(n.Name), "Consensus", low, high, func(p pen) {
			p.line(low, low, high, high, ink, 0.4, 1, 1.5)
			for i, c := range points {
				k := keys[slices.Index(s.Models, c.Model)]
				if i+1 < len(points) && points[i+1].Model == c.Model {
					p.line(c.Consensus, c.Rating, points[i+1].Consensus, points[i+1].Rating, k.colour, 0.6)
				} else {
					p.mark(c.Consensus, c.Rating, k, 2)
				}
			}
		})
		if p.Y.Min, p.Y.Max = low, high; len(f.panels)%f.columns == 0 {
			p.Y.Label.Text = "Mean rating"
		}
		f.panels = append(f.panels, p)
	}
	return f
}

// ranked orders models from the largest value down, and returns their names.
func ranked[T any](rows []T, value func(T) (string, float64)) (order []int, names []string) {
	for i := range rows {
		order = append(order, i)
	}
	slices.SortStableFunc(order, func(a, b int) int {
		_, x := value(rows[a])
		_, y := value(rows[b])
		return cmp.Compare(y, x)
	})
	for _, i := range order {
		name, _ := value(rows[i])
		names = append(names, name)
	}
	return order, names
}

func specificityFigure(byBasis [][]analysis.ModelSpecificityRow) figure {
	f := figure{Name: "figure_1b", columns: len(byBasis), panelHeight: rowsHeight(len(byBasis[0]) + 1),
		Caption: "Figure 1B. Each model's mean specificity ratio. At the dashed line, other models predict it as well as it predicts itself."}
	order, names := ranked(byBasis[0], func(r analysis.ModelSpecificityRow) (string, float64) { return r.Model, r.Ratio })
	for basis, rows := range byBasis {
		ratios := append(analysis.Known(rows, func(r analysis.ModelSpecificityRow) float64 { return r.Ratio }), 1)
		slices.Sort(ratios)
		// One wild ratio must not flatten the rest, so its bar is broken.
		reach := 4 * max(ratios[len(ratios)/2], 1)
		low, high := max(ratios[0], -reach), min(ratios[len(ratios)-1], reach)
		f.panels = append(f.panels, withRows(panel("On "+basisNames[basis], "Own R² / mean R² from other models", min(low, 0), 1.35*high, func(p pen) {
			for i, j := range order {
				y, ratio, note := -float64(i), min(max(rows[j].Ratio, low), high), fmt.Sprintf(" %.2f", rows[j].Ratio)
				if p.box(0, y-0.38, ratio, y+0.38, []color.Color{vermilion, blue, green}[basis]); math.IsNaN(ratio) {
					ratio, note = 0, " n/a"
				} else if ratio != rows[j].Ratio {
					p.line(0.88*ratio, y-0.5, 0.92*ratio, y+0.5, color.White, 2.5)
				}
				p.write(max(ratio, 1), y, note, lettering(7, ink, text.XLeft))
			}
			p.line(1, 0.5, 1, 0.5-float64(len(order)), ink, 0.6, 2, 2)
		}), names))
		names = make([]string, len(names))
	}
	return f
}

func alignmentFigure(models []analysis.ModelAlignRow, rows []analysis.AlignRow) figure {
	mean, single, norm := key{"Mean of stochastic ratings", blue, draw.CircleGlyph{}}, key{"Deterministic rating", vermilion, draw.RingGlyph{}}, key{"Single norms", faint, draw.CircleGlyph{}}
	f := figure{Name: "figure_alignment", columns: 1, panelHeight: rowsHeight(len(models)), legend: []key{mean, norm},
		Caption: "Correlation with human norms: each model's Fisher-z mean, and its single norms."}
	low, _ := span(slices.Concat([]analysis.AlignRow{{}}, rows), func(r analysis.AlignRow) float64 { return r.R })
	if lowest, _ := span(models, func(m analysis.ModelAlignRow) float64 { return m.Deterministic }); !math.IsNaN(lowest) {
		f.legend, low = []key{mean, single, norm}, min(low, lowest)
	}
	order, names := ranked(models, func(m analysis.ModelAlignRow) (string, float64) { return m.Model, m.R })
	p := withRows(panel("", "Pearson's r with human norms", math.Floor(5*low)/5, 1, func(p pen) {
		for i, j := range order {
			y := -float64(i)
			p.line(math.Floor(5*low)/5, y, 1, y, rgb(0xeef1f5), 0.5)
			for _, r := range rows {
				if r.Model == models[j].Model {
					p.mark(r.R, y, norm, 1.4)
				}
			}
			p.mark(models[j].R, y, mean, 3.2)
			p.mark(models[j].Deterministic, y, single, 3.2)
		}
	}), names)
	f.panels = append(f.panels, p)
	return f
}

func kinshipFigure(kin analysis.Kin) figure {
	size := len(kin.Models)
	_, far := span(kin.Rows, func(r analysis.KinRow) float64 { return r.Distance })
	_, top := span(kin.Rows, func(r analysis.KinRow) float64 { return r.Joined })
	edge, reach := float64(size)-0.4, 0.2*float64(size) // the tree grows to the right of the tiles
	p := withRows(panel("", "", -0.5, edge+reach, func(p pen) {
		for i, distances := range kin.Distance {
			for j, d := range distances {
				if x, y := float64(j), -float64(i); i != j && !math.IsNaN(d) {
					near := 1 - min(max(d/max(far, 1e-9), 0), 1)
					tint := func(full uint8) uint8 { return uint8(245 - near*(245-float64(full))) }
					p.box(x-0.48, y-0.48, x+0.48, y+0.48, color.RGBA{tint(0x30), tint(0x9a), tint(0xd8), 255})
					p.write(x, y, fmt.Sprintf("%.0f", 100*d), lettering(min(7, 170/vg.Length(size)), ink, text.XCenter))
				}
			}
		}
		tips := make([][2]float64, size) // of the branch that starts at each leaf
		for i := range tips {
			tips[i] = [2]float64{edge, -float64(i)}
		}
		for _, join := range kin.Tree {
			a, b, x := tips[join.From], tips[join.Middle], edge+reach*max(join.Height, 0)/max(top, 1e-9)
			p.line(a[0], a[1], x, a[1], ink, 0.5)
			p.line(b[0], b[1], x, b[1], ink, 0.5)
			p.line(x, a[1], x, b[1], ink, 0.5)
			tips[join.From] = [2]float64{x, (a[1] + b[1]) / 2}
		}
	}), kin.Models)
	ticks := make(plot.ConstantTicks, size)
	for j, model := range kin.Models {
		ticks[j] = plot.Tick{Value: float64(j), Label: label(model)}
	}
	p.X.Tick.Marker, p.X.Tick.Length, p.X.Width = ticks, 0, 0
	p.X.Tick.Label.Rotation, p.X.Tick.Label.XAlign, p.X.Tick.Label.YAlign = math.Pi/2, text.XRight, text.YCenter
	return figure{Name: "figure_kinship", columns: 1, panels: []*plot.Plot{p}, panelHeight: 1.3*rowsHeight(size) + 50,
		Caption: "Distances between models, in percent of a norm's total variance, with their tree. Darker is closer."}
}
