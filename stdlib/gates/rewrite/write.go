package rewrite

import (
	"bytes"
	"slices"
	"strings"

	"github.com/tev/tev/stdlib/cell"
	"github.com/tev/tev/stdlib/format"
	"github.com/tev/tev/stdlib/format/csvscan"
	"github.com/tev/tev/stdlib/table"
	"github.com/tev/tev/stdlib/value"
)

// write applies the rewrites that belong to a format.
func (s Style) write(files map[string][]byte, path string, f format.Format, parts []format.Part) error {
	if f == format.CSV || f == format.TSV {
		files[path] = s.csv(format.Render(parts[0].Table.Type, parts[0].Table.Rows, nil), value.If[byte](f == format.TSV, '\t', ','))
		return nil
	}
	data, err := format.Write(f, parts)
	switch {
	case err != nil:
	case f == format.JSON || f == format.JSONL:
		if s.has(Decimals) {
			data = withDecimals(data)
		}
		data = append(s.start(), bytes.ReplaceAll(data, []byte("\n"), []byte(s.lineEnd()))...)
	case f == format.Text:
		// Only at its end are a text's blank lines harmless.
		text := strings.ReplaceAll(string(data), "\n", (s &^ BlankLines).lineEnd())
		data = append(s.start(), text+value.If(s.has(BlankLines), s.lineEnd(), "")...)
	case f == format.SQLite && s.has(InWAL):
		whole := data
		if data, err = format.Write(f, WithoutRows(parts)); err == nil {
			files[f.Siblings(path)[0]] = logOf(data, whole)
		}
	}
	files[path] = data
	return err
}

// WithoutRows gives the same parts with empty tables.
func WithoutRows(parts []format.Part) []format.Part {
	return value.Map(parts, func(part format.Part) format.Part {
		part.Table = &table.Table{Type: part.Table.Type}
		return part
	})
}

func (s Style) start() []byte { return []byte(value.If(s.has(BOM), "\ufeff", "")) }

func (s Style) lineEnd() string {
	return strings.Repeat(value.If(s.has(CRLF), "\r\n", "\n"), value.If(s.has(BlankLines), 2, 1))
}

func (s Style) csv(grid *format.Grid, separator byte) []byte {
	size, end := 0, s.lineEnd()
	for j, texts := range grid.Columns {
		kind := cell.Required(grid.Types[j]).Kind
		for i, text := range texts {
			switch {
			case text == "":
			case s.has(Decimals) && (kind == table.Int || kind == table.Double && !strings.ContainsAny(text, ".e")):
				texts[i] = text + ".0"
			case s.has(Capitalized) && kind == table.Bool:
				texts[i] = value.If(text == "true", "True", "False")
			}
			size += len(texts[i]) + len(`"",`)
		}
	}
	buf, cells := s.record(slices.Grow(s.start(), size+grid.Len()*len(end)+1024), grid.Header, separator), make([]string, len(grid.Columns))
	for i := range grid.Len() {
		for j, texts := range grid.Columns {
			cells[j] = texts[i]
		}
		buf = s.record(append(buf, end...), cells, separator)
	}
	return append(buf, end...)
}

// record appends one row, without a line end.
func (s Style) record(buf []byte, cells []string, separator byte) []byte {
	if !s.has(Quoted) {
		buf = csvscan.Append(buf, cells, separator)
		return buf[:len(buf)-1]
	}
	for _, text := range cells {
		if strings.IndexByte(text, '"') >= 0 {
			text = strings.ReplaceAll(text, `"`, `""`)
		}
		buf = append(append(append(buf, '"'), text...), '"', separator)
	}
	return buf[:len(buf)-1]
}

// withDecimals adds .0 to each whole number in some JSON, which ends in a line feed.
func withDecimals(json []byte) []byte {
	out := make([]byte, 0, len(json)*5/4)
	var quoted, escaped bool
	number := -1 // where the current one starts
	for i, c := range json {
		switch digit := c-'0' <= 9; {
		case quoted:
			quoted, escaped = escaped || c != '"', !escaped && c == '\\'
		case number >= 0 && !digit && strings.IndexByte(".e+-", c) < 0:
			if !bytes.ContainsAny(json[number:i], ".e") {
				out = append(out, ".0"...)
			}
			number = -1
		case number < 0 && digit:
			number = i
		case c == '"':
			quoted = true
		}
		out = append(out, c)
	}
	return out
}
