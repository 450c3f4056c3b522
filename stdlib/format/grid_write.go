package format

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tev/tev/stdlib/cell"
	"github.com/tev/tev/stdlib/cell/jsonscan"
	"github.com/tev/tev/stdlib/format/csvscan"
	"github.com/tev/tev/stdlib/format/database"
	"github.com/tev/tev/stdlib/table"
)

// WriteGrids writes an input file, from which [ReadGrids] gets the same text back.
// Only SQLite takes several grids. A cell is written as a number, bool, null or
// nested value if its column has that type and its text still is one, else as a string.
func WriteGrids(f Format, grids ...*Grid) ([]byte, error) {
	if codec, transcoded := codecs[f]; transcoded {
		return codec.encode(WriteGrids(JSON, grids...))
	}
	if f != SQLite && len(grids) != 1 {
		return nil, fmt.Errorf("a %s file holds one table, not %d", f, len(grids))
	}
	for _, g := range grids {
		if err := g.check(f); err != nil {
			return nil, err
		}
	}
	switch f {
	case CSV, TSV:
		return grids[0].csv(f.separator()), nil
	case JSON, JSONL:
		return grids[0].json(f), nil
	case SQLite:
		return buildDatabase(grids, addGrid)
	}
	return nil, fmt.Errorf("a %s file does not hold a table", f)
}

// check refuses a grid that would not read back as it is.
func (g *Grid) check(f Format) error {
	if len(g.Header) == 0 || len(g.Header) != len(g.Columns) {
		return fmt.Errorf("table %s has %d headers and %d columns", g.Name, len(g.Header), len(g.Columns))
	}
	if g.Record && f == JSON && g.Len() != 1 {
		return fmt.Errorf("record %s has %d rows, but a JSON object holds one", g.Name, g.Len())
	}
	for j, texts := range g.Columns {
		if len(texts) != g.Len() {
			return fmt.Errorf("table %s has %d rows, but %d in column %s", g.Name, g.Len(), len(texts), g.Header[j])
		}
		if f == CSV || f == TSV {
			continue
		}
		if slices.Index(g.Header, g.Header[j]) < j {
			return fmt.Errorf("table %s repeats the header %s", g.Name, cell.Quote(g.Header[j]))
		}
		if i := slices.IndexFunc(texts, func(text string) bool { return !utf8.ValidString(text) }); i >= 0 {
			return fmt.Errorf("table %s, row %d, column %s: %s is not UTF-8", g.Name, i+1, g.Header[j], cell.Quote(texts[i]))
		}
	}
	return nil
}

func (g *Grid) typeOf(column int) *table.Type {
	if column >= len(g.Types) || g.Types[column] == nil {
		return table.TypeOf[string]()
	}
	return g.Types[column]
}

func (g *Grid) csv(separator byte) []byte {
	buf, cells := csvscan.Append(nil, g.Header, separator), make([]string, len(g.Columns))
	for i := range g.Len() {
		for j, texts := range g.Columns {
			cells[j] = texts[i]
		}
		buf = csvscan.Append(roomy(buf), cells, separator)
	}
	return buf
}

func (g *Grid) json(f Format) []byte {
	var scanner jsonscan.Scanner
	names, types := make([][]byte, len(g.Header)), make([]*table.Type, len(g.Header))
	for j, header := range g.Header {
		names[j], types[j] = append(cell.AppendQuoted(nil, header), ':'), g.typeOf(j)
	}
	return writeObjects(f, g.Record, g.Len(), func(buf []byte, i int) []byte {
		before := byte('{')
		for j, texts := range g.Columns {
			buf, before = append(append(buf, before), names[j]...), ','
			switch text := texts[i]; {
			case text == "" && types[j].Kind == table.Optional:
				buf = append(buf, "null"...)
			case standsBare(&scanner, text, cell.Required(types[j]).Kind):
				buf = append(buf, text...)
			default:
				buf = cell.AppendQuoted(buf, text)
			}
		}
		return append(buf, '}')
	})
}

// standsBare reports whether text is, on one line, just the sort of JSON that a column of this kind holds.
func standsBare(s *jsonscan.Scanner, text string, kind table.Kind) bool {
	var starts string
	switch kind {
	case table.Bool:
		return text == "true" || text == "false"
	case table.Int, table.Double:
		starts = "-0123456789"
	case table.List:
		starts = "["
	case table.Map, table.Struct:
		starts = "{"
	}
	if text == "" || strings.IndexByte(starts, text[0]) < 0 || strings.Contains(text, "\n") {
		return false
	}
	s.Reset(text)
	return s.Value() == text
}

// boolType marks a column whose 0 and 1 read back as false and true.
const boolType = "BOOLEAN"

// addGrid declares no type for a column with damaged cells, whose text its affinity would change.
func addGrid(db *database.DB, g *Grid) error {
	columns, values := make([]string, len(g.Columns)), make([][]database.Value, len(g.Columns))
	for j, texts := range g.Columns {
		t := g.typeOf(j)
		var whole bool
		values[j], whole = storeColumn(texts, t)
		columns[j] = database.Quote(g.Header[j])
		switch isBool := cell.Required(t).Kind == table.Bool; {
		case whole && isBool:
			columns[j] += " " + boolType
		case whole:
			columns[j] += " " + sqlType(t)
		case isBool:
			values[j], _ = storeColumn(texts, table.TypeOf[string]())
		}
	}
	return db.AddTable(g.Name, columns, nil, g.Len(), func(i int, row []database.Value) {
		for j := range row {
			row[j] = values[j][i]
		}
	})
}

// storeColumn gives each cell its type's storage class where that keeps its text, and reports whether all have it.
func storeColumn(texts []string, t *table.Type) (values []database.Value, whole bool) {
	values, whole = make([]database.Value, len(texts)), true
	parsed, textual := reflect.New(t.Go).UnsafePointer(), sqlType(t) == "TEXT"
	var canonical []byte
	for i, text := range texts {
		if text == "" && t.Kind == table.Optional {
			continue
		}
		if !textual && cell.Parse(t, text, parsed) {
			canonical, values[i] = cell.Append(canonical[:0], t, parsed), sqlValue(t, parsed)
			negativeZero := values[i].Float == 0 && math.Signbit(values[i].Float) // a REAL column drops its sign
			if string(canonical) == text && !negativeZero {
				continue
			}
		}
		values[i], whole = database.Value{Class: database.Text, Text: text}, whole && textual
	}
	return values, whole
}
