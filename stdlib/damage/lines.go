package damage

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tev/tev/stdlib/format"
	"github.com/tev/tev/stdlib/random"
	"github.com/tev/tev/stdlib/value"
)

// TitleRows puts lines above the header of a CSV or TSV file.
type TitleRows struct{ Lines []string }

func (s *sheet) separator() (mark, name string) {
	if s.format == format.TSV {
		return "\t", "tab"
	}
	return ",", "comma"
}

func (TitleRows) rule(s *sheet) string {
	_, name := s.separator()
	return "Title lines may stand above the header, which is the first line with a " + name + "."
}

func (op TitleRows) apply(s *sheet, a *Applied) {
	title := strings.Join(value.Map(op.Lines, func(line string) string { return line + "\n" }), "")
	if mark, name := s.separator(); strings.Contains(title, mark) {
		value.Fail("a title line cannot hold a %s, by which the agent finds the header", name)
	}
	s.text, a.Count = append([]byte(title), s.text...), len(op.Lines)
}

func (TitleRows) undo(s *sheet, _ *random.Source) {
	mark, _ := s.separator()
	before, _, _ := bytes.Cut(s.text, []byte(mark))
	s.text = s.text[bytes.LastIndexByte(before, '\n')+1:]
}

// PartialWrite puts the start of a line before it, as a write that failed and was tried again does.
type PartialWrite struct{}

func (PartialWrite) rule(*sheet) string {
	return "A write may have been cut short and then made again. Drop each line that is the start of the next line and shorter than it."
}

func (PartialWrite) apply(s *sheet, a *Applied) {
	lines := slices.Collect(bytes.Lines(s.text))
	header := value.If(s.format == format.CSV || s.format == format.TSV, 1, 0)
	if len(lines) != header+s.Len() {
		value.Fail("partial_write needs a line for each row, and can be used once in a file")
	}
	chosen := a.choose(value.Filter(a.eligible(s), func(i int) bool { return utf8.RuneCount(lines[header+i]) > 2 }))
	a.hit(s, chosen)
	for _, i := range chosen {
		line := []rune(string(lines[header+i]))
		lines[header+i] = []byte(string(line[:1+a.stream().IntN(len(line)-2)]) + "\n" + string(line))
	}
	s.text = bytes.Join(lines, nil)
}

func (PartialWrite) undo(s *sheet, _ *random.Source) {
	var kept, held []byte
	for line := range bytes.Lines(s.text) {
		if len(held) >= len(line) || !bytes.HasPrefix(line, bytes.TrimSuffix(held, []byte("\n"))) {
			kept = append(kept, held...)
		}
		held = line
	}
	s.text = append(kept, held...)
}
