// Package plot draws a value from 0 to 1 by turn, for several rollouts, as SVG.
//
// The drawing has classes and no styles, so the page's sheet colours it. It holds no text but numbers and "turn".
package plot

import (
	"strconv"
	"strings"

	"github.com/go-analyze/charts/chartdraw"
	"github.com/go-analyze/charts/chartdraw/drawing"
)

const (
	width, height = 400, 250
	maxTicks      = 8
)

// Draw gives a path of class "line" for each rollout, in order. A path starts at 0 before the first turn,
// and has a further point for each value.
func Draw(rollouts [][]float64) (string, error) {
	turns := 1
	for _, values := range rollouts {
		turns = max(turns, len(values))
	}
	chart := chartdraw.Chart{
		Width: width, Height: height, Background: styled("paper"), Canvas: styled("paper"),
		XAxis: chartdraw.XAxis{
			Name: "turn", NameStyle: styled("axis"), Style: styled("axis"), Ticks: turnTicks(turns),
			GridMajorStyle: hidden, GridMinorStyle: hidden,
		},
		// The library's secondary axis is the one on the left.
		YAxis:          chartdraw.YAxis{Style: hidden, Range: &chartdraw.ContinuousRange{Max: 1}},
		YAxisSecondary: chartdraw.YAxis{Style: styled("axis"), GridMajorStyle: hidden, GridMinorStyle: hidden, Zero: chartdraw.GridLine{Style: hidden}},
	}
	chart.Background.Padding = chartdraw.NewBox(8, 4, 14, 4)
	add := func(class string, x, y []float64) {
		chart.Series = append(chart.Series, chartdraw.ContinuousSeries{Style: styled(class), YAxis: chartdraw.YAxisSecondary, XValues: x, YValues: y})
	}
	right := chart.XAxis.Ticks[len(chart.XAxis.Ticks)-1].Value
	for y := 0.0; y <= 1; y += 0.25 {
		chart.YAxisSecondary.Ticks = append(chart.YAxisSecondary.Ticks, tick(y))
		add("grid", []float64{0, right}, []float64{y, y}) // the library's own grid takes no class
	}
	for _, values := range rollouts {
		add("line", chartdraw.LinearRange(0, float64(len(values))), append([]float64{0}, values...))
	}
	var svg strings.Builder
	err := chart.Render(chartdraw.SVG, &svg)
	return svg.String(), err
}

var hidden = chartdraw.Hidden()

// styled has a stroke, without which the library draws no line.
func styled(class string) chartdraw.Style {
	return chartdraw.Style{ClassName: class, StrokeColor: drawing.ColorBlack, StrokeWidth: 1, FontSize: 9}
}

func tick(value float64) chartdraw.Tick {
	return chartdraw.Tick{Value: value, Label: strconv.FormatFloat(value, 'f', -1, 64)}
}

// turnTicks counts in ones, twos, fives, tens and so on, since the library's own ticks fall between turns.
func turnTicks(turns int) (ticks []chartdraw.Tick) {
	step := 1
	for i := 0; step*maxTicks < turns; i++ {
		step = step * [...]int{4, 5, 4}[i%3] / 2
	}
	for turn := 0; turn < turns+step; turn += step {
		ticks = append(ticks, tick(float64(turn)))
	}
	return ticks
}
