package format

import (
	"fmt"
	"strings"
	"unsafe"

	"github.com/tev/tev/stdlib/cell"
	"github.com/tev/tev/stdlib/format/database"
	"github.com/tev/tev/stdlib/table"
)

// Write makes the reference file. The same parts always give the same bytes.
// An absent cell is left empty, left out or NULL. SQLite refuses a repeated key.
func Write(f Format, parts []Part) ([]byte, error) {
	if codec, transcoded := codecs[f]; transcoded {
		if codec.fromTable != nil && len(parts) == 1 && !parts[0].Record {
			if data, done, err := codec.fromTable(parts[0].Table); done {
				return data, err
			}
		}
		return codec.encode(Write(JSON, parts))
	}
	if f == Program {
		f = JSONL
	}
	if f == SQLite {
		return buildDatabase(parts, func(db *database.DB, part Part) error { return addPart(db, part, parts) })
	}
	if len(parts) != 1 {
		return nil, fmt.Errorf("a %s file holds one table, not %d", f, len(parts))
	}
	t, rows := parts[0].Table.Type, parts[0].Table.Rows
	switch f {
	case JSON, JSONL:
		return writeObjects(f, parts[0].Record, len(rows), func(buf []byte, i int) []byte {
			return cell.AppendJSON(buf, t, unsafe.Pointer(&rows[i]))
		}), nil
	case Text, Bytes:
		content := expectedFile(parts[0])
		if f == Text && content != "" && !strings.HasSuffix(content, "\n") {
			content += "\n"
		}
		return []byte(content), nil
	}
	return WriteGrids(f, Render(t, rows, nil))
}

// writeObjects puts each of n objects on a line. A record that is not one row becomes an array.
func writeObjects(f Format, record bool, n int, appendObject func(buf []byte, i int) []byte) []byte {
	open, between, end := "[\n", ",\n", "\n]\n"
	switch {
	case n == 0 && f == JSON:
		return []byte("[]\n")
	case n == 0:
		return []byte{}
	case f == JSONL || record && n == 1:
		open, between, end = "", "\n", "\n"
	}
	buf := appendObject([]byte(open), 0)
	for i := 1; i < n; i++ {
		buf = appendObject(append(roomy(buf), between...), i)
	}
	return append(buf, end...)
}

func buildDatabase[T any](tables []T, add func(*database.DB, T) error) ([]byte, error) {
	db, err := database.Create()
	if err != nil {
		return nil, err
	}
	defer db.Close()
	for _, t := range tables {
		if err := add(db, t); err != nil {
			return nil, err
		}
	}
	return db.Bytes(), nil
}

func addPart(db *database.DB, part Part, parts []Part) error {
	t, rows := part.Table.Type, part.Table.Rows
	var columns, constraints []string
	for _, column := range t.Columns {
		columns = append(columns, database.Quote(column.Header)+" "+sqlType(column.Type))
	}
	for _, c := range constraintsOf(part, parts) {
		constraints = append(constraints, c.spell(database.Quote))
	}
	return db.AddTable(part.Name, columns, constraints, len(rows), func(i int, values []database.Value) {
		for position := range t.Columns {
			if column := &t.Columns[position]; !table.Absent(rows[i], position) {
				values[position] = sqlValue(column.Type, column.Cell(rows[i]))
			}
		}
	})
}

func sqlType(t *table.Type) string {
	switch cell.Required(t).Kind {
	case table.Int, table.Bool:
		return "INTEGER"
	case table.Double:
		return "REAL"
	case table.Bytes:
		return "BLOB"
	}
	return "TEXT"
}

func sqlValue(t *table.Type, p unsafe.Pointer) database.Value {
	switch t.Kind {
	case table.Optional:
		if !*t.Present(p) {
			return database.Value{}
		}
		return sqlValue(t.Elem, p)
	case table.Bool:
		return database.Value{Class: database.Integer, Int: int64(*(*byte)(p))}
	case table.Int:
		return database.Value{Class: database.Integer, Int: *(*int64)(p)}
	case table.Double:
		return database.Value{Class: database.Real, Float: *(*float64)(p)}
	case table.Bytes:
		return database.Value{Class: database.Blob, Text: *(*string)(p)}
	}
	return database.Value{Class: database.Text, Text: cell.Text(t, p)}
}

// roomy doubles a buffer that is nearly full; append alone grows a large one by a quarter.
func roomy(buf []byte) []byte {
	if cap(buf)-len(buf) > 1024 {
		return buf
	}
	return append(make([]byte, 0, 2*cap(buf)+2048), buf...)
}
