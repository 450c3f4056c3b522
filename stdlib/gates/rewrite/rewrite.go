// Package rewrite writes a right answer in the other ways that must count as the same answer.
package rewrite

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/tev/tev/stdlib/format"
	"github.com/tev/tev/stdlib/gates/mutate"
	"github.com/tev/tev/stdlib/grade"
	"github.com/tev/tev/stdlib/random"
	"github.com/tev/tev/stdlib/table"
	"github.com/tev/tev/stdlib/value"
)

// Style is a set of rewrites. With none, a file is written as the reference is.
type Style uint

// The rewrites.
const (
	Shuffled Style = 1 << iota
	Renumbered
	Rounded
	Reordered
	UpperCase
	Extra
	Decimals
	Capitalized
	Quoted
	CRLF
	BlankLines
	BOM
	InWAL

	All = InWAL<<1 - 1
)

var descriptions = map[Style]string{
	0: "as the reference is", All: "with every harmless rewrite at once",
	Shuffled: "with its unordered rows shuffled", Renumbered: "with other surrogates", Rounded: "with its doubles moved within their tolerance",
	Reordered: "with its columns and keys in another order", UpperCase: "with its headers in upper case", Extra: "with an extra column",
	Decimals: "with `3.0` for `3`", Capitalized: "with `True` for `true`", Quoted: "with every cell quoted",
	CRLF: "with CRLF line ends", BlankLines: "with blank lines", BOM: "with a byte order mark", InWAL: "with its rows still in the WAL",
}

// String completes "The answer is written …", for no rewrite, one or all.
func (s Style) String() string { return descriptions[s] }

func (s Style) has(rewrite Style) bool { return s&rewrite != 0 }

// Files writes all outputs in one style, and gives the content of each path.
func Files(outputs []grade.Output, style Style, seed random.Seed) (map[string][]byte, error) {
	files := map[string][]byte{}
	for _, output := range outputs {
		style := style
		if output.Format == format.Tree || !slices.Contains(format.BuiltIn, output.Format) {
			style &= Shuffled | Renumbered | Rounded // it has no headers or spellings that we know of
		}
		parts := value.Map(output.Parts, func(part format.Part) format.Part {
			rows := style.values(outputs, &output, part.Table)
			if style.has(Shuffled) && !output.Ordered {
				rows = shuffled(rows, seed)
			}
			part.Table = &table.Table{Type: style.layout(part.Table.Type), Rows: rows}
			return part
		})
		if err := style.write(files, output.Path, output.Format, parts); err != nil {
			return nil, fmt.Errorf("%s: %w", output.Path, err)
		}
	}
	return files, nil
}

// shuffled never leaves the first row first, so that even two rows change their order.
func shuffled(rows []table.Row, seed random.Seed) []table.Row {
	mixed := random.Shuffle(seed.Source().Stream("rows"), rows)
	if len(rows) > 1 && mixed[0] == rows[0] {
		slices.Reverse(mixed)
	}
	return mixed
}

// values applies the rewrites that change cells. It copies the rows only if there are some.
func (s Style) values(outputs []grade.Output, output *grade.Output, t *table.Table) []table.Row {
	rows, copied := t.Rows, false
	for i := range t.Type.Columns {
		column := &t.Type.Columns[i]
		// Where many answers are right, the checks alone say how far a double may move.
		visit := value.If(output.AnyAnswer, s&^Rounded, s).vary
		if _, target := Target(outputs, column); s.has(Renumbered) && (column.Surrogate || target != nil) {
			visit = renumber
		} else if !s.varies(column.Type) {
			continue
		}
		if !copied {
			rows, copied = mutate.Copies(t.Type, rows), true
		}
		for _, row := range rows {
			mutate.Rewrite(column, row, visit)
		}
	}
	return rows
}

// Target finds the rows that a column refers to, and their surrogate. Both are nil if the outputs have no such thing.
func Target(outputs []grade.Output, column *table.Column) ([]table.Row, *table.Column) {
	for _, output := range outputs {
		for _, part := range output.Parts {
			columns := part.Table.Type.Columns
			if at := slices.IndexFunc(columns, func(c table.Column) bool { return c.Surrogate }); at >= 0 && part.Name == column.References {
				return part.Table.Rows, &columns[at]
			}
		}
	}
	return nil, nil
}

// renumber maps every table's numbers in the same way, so references follow their targets.
func renumber(t *table.Type, _ *table.Column, p unsafe.Pointer) {
	switch t.Kind {
	case table.Int:
		*(*int64)(p) += 1_000_003
	case table.String:
		*(*string)(p) = "n" + *(*string)(p)
	}
}

func (s Style) varies(t *table.Type) bool {
	return s.has(Rounded) && t.Kind == table.Double || s.has(Shuffled) && t.Kind == table.List && len(t.Elem.Keys) > 0 ||
		t.Elem != nil && s.varies(t.Elem) || slices.ContainsFunc(t.Columns, func(c table.Column) bool { return s.varies(c.Type) })
}

func (s Style) vary(t *table.Type, tolerant *table.Column, p unsafe.Pointer) {
	switch {
	case s.has(Rounded) && t.Kind == table.Double:
		*(*float64)(p) += mutate.Tolerance(tolerant, *(*float64)(p)) / 2
	case s.has(Shuffled) && t.Kind == table.List && len(t.Elem.Keys) > 0:
		list := t.At(p)
		for i, swap := 0, reflect.Swapper(list.Interface()); i < list.Len()/2; i++ {
			swap(i, list.Len()-1-i)
		}
	}
}

// layout describes the same Go values with other columns. That is sound because expected rows have no absent cell.
func (s Style) layout(t *table.Type) *table.Type {
	if t == nil || t.Kind.Scalar() {
		return t
	}
	laid := *t
	laid.Elem, laid.Columns, laid.Keys = s.layout(t.Elem), slices.Clone(t.Columns), nil
	if s.has(Reordered) {
		slices.Reverse(laid.Columns)
	}
	for i := range laid.Columns {
		column := &laid.Columns[i]
		if column.Type = s.layout(column.Type); s.has(UpperCase) {
			column.Header = strings.Map(upperASCII, column.Header)
		}
		if column.Key {
			laid.Keys = append(laid.Keys, i)
		}
	}
	if s.has(Extra) && t.Kind == table.Struct {
		first := t.Columns[0]
		laid.Columns = append(laid.Columns, table.Column{Header: "tev_extra", Type: first.Type, Offset: first.Offset})
	}
	return &laid
}

func upperASCII(c rune) rune { return value.If('a' <= c && c <= 'z', c-'a'+'A', c) }
