package console

import (
	"strings"
	"unicode/utf8"
)

// minWrap is the narrowest last column that is worth wrapping.
const minWrap = 30

// Table prints rows in columns, after a blank line. On a terminal the last column wraps.
func (c *Console) Table(header []string, rows [][]string) {
	oneLine := strings.NewReplacer("\n", `\n`, "\t", `\t`)
	cells, widths := [][]string{}, make([]int, len(header))
	for _, row := range append([][]string{header}, rows...) {
		line := make([]string, len(row))
		for i, cell := range row {
			line[i] = oneLine.Replace(Printable(cell))
			widths[i] = max(widths[i], utf8.RuneCountInString(line[i]))
		}
		cells = append(cells, line)
	}
	var out strings.Builder
	for _, row := range cells {
		lead, last := "", len(row)-1
		for i, cell := range row[:last] {
			lead += cell + strings.Repeat(" ", widths[i]-utf8.RuneCountInString(cell)+2)
		}
		indent := utf8.RuneCountInString(lead)
		text := strings.Join(wrap(row[last], c.width-indent), "\n"+strings.Repeat(" ", indent))
		out.WriteString("\n" + strings.TrimRight(lead+text, " "))
	}
	c.write(c.out, out.String()+"\n")
}

func wrap(text string, width int) []string {
	if width < minWrap {
		return []string{text}
	}
	var lines []string
	for word := range strings.SplitSeq(text, " ") {
		if last := len(lines) - 1; last >= 0 && utf8.RuneCountInString(lines[last]+word) < width {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}
