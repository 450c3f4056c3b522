package format

import (
	"fmt"
	"slices"

	"github.com/tev/tev/stdlib/cell"
	"github.com/tev/tev/stdlib/table"
)

// Describe says in sentences of Markdown what [Read] demands of a file, apart from its columns.
func Describe(f Format, parts []Part) []string {
	has := func(test func(t *table.Type) bool) bool {
		return slices.ContainsFunc(parts, func(part Part) bool {
			return slices.ContainsFunc(part.Table.Type.Columns, func(c table.Column) bool { return test(c.Type) })
		})
	}
	hasKind := func(kind table.Kind) bool {
		return has(func(t *table.Type) bool { return cell.Required(t).Kind == kind })
	}
	optional := has(func(t *table.Type) bool { return t.Kind == table.Optional })
	nested := has(func(t *table.Type) bool { return !cell.Required(t).Kind.Scalar() })

	var sentences []string
	sayIf := func(condition bool, sentence string) {
		if condition {
			sentences = append(sentences, sentence)
		}
	}
	switch record := parts[0].Record; f {
	case CSV, TSV:
		sayIf(true, fmt.Sprintf("UTF-8 text, separated by %s, with a header row that names the columns.", separatorNames[f.separator()]))
		sayIf(record, "Exactly one row follows the header.")
		sayIf(hasKind(table.String) || nested, "Put a cell in double quotes if it holds the separator, a line break or a double quote, which is then doubled.")
		sayIf(optional, "An optional value that is missing is an empty cell.")
		sayIf(nested, "An array or object is written as JSON inside its cell.")
	case JSON, JSONL:
		sayIf(f == JSON && record, "One JSON object, in UTF-8.")
		sayIf(f == JSON && !record, "A JSON array, in UTF-8, with one object for each row.")
		sayIf(f == JSONL, "JSON Lines, in UTF-8: one object for each row, each on a line of its own.")
		sayIf(f == JSONL && record, "There is exactly one row.")
		sayIf(true, "Numbers, true and false are written without quotes.")
		sayIf(optional, "An optional value that is missing is null.")
	case SQLite:
		sayIf(true, "A SQLite database of ordinary tables, not views.")
		for _, part := range parts {
			var spelled []string
			for _, c := range constraintsOf(part, parts) {
				spelled = append(spelled, c.String())
			}
			sayIf(spelled != nil, fmt.Sprintf("Table `%s` declares %s.", part.Name, quoteAll(spelled, func(s string) string { return "`" + s + "`" })))
			sayIf(part.Record, fmt.Sprintf("Table `%s` has exactly one row.", part.Name))
		}
		sayIf(hasKind(table.Bool), "True and false are stored as 1 and 0.")
		sayIf(hasKind(table.Date) || hasKind(table.Timestamp) || hasKind(table.Duration), "Dates, times and durations are stored as text.")
		sayIf(hasKind(table.Bytes), "Bytes are stored as a BLOB, not in base64.")
		sayIf(optional, "An optional value that is missing is NULL.")
		sayIf(nested, "An array or object is stored as JSON text.")
	case YAML:
		sayIf(record, "One YAML mapping, in UTF-8.")
		sayIf(!record, "A YAML sequence, in UTF-8, with one mapping for each row.")
		sayIf(true, "Quote text that would read as a number, as true or false, or as null.")
		sayIf(optional, "An optional value that is missing is null.")
	case Tree:
		sayIf(true, "A folder of plain files, with no links. The path, the exact text and the permission bits of each file count; `__pycache__` and empty folders do not.")
	case Text:
		sayIf(true, "UTF-8 text. Line endings and final newlines do not matter.")
	case Bytes:
		sayIf(true, "Every byte of the file counts.")
	default:
		sayIf(f.Doc() != "", f.Doc())
	}
	return sentences
}
