package table

import (
	"fmt"
	"strings"

	"github.com/tev/tev/stdlib/value"
)

// Of is a table whose row type is known, as generated code holds it.
type Of[R any] struct{ *Table }

// New makes a table of some rows, without looking at their keys.
func New[R any](label string, rows ...*R) Of[R] {
	return Of[R]{&Table{Type: TypeOf[*R](), Rows: Erase(rows), Label: label}}
}

// Unique is [New] for a table that the family declares. It fails on a repeated key or surrogate.
func Unique[R any](label string, rows []*R) Of[R] {
	t := New(label, rows...)
	t.requireUnique()
	return t
}

// All is the rows. It fails for a table that could not be read, which must never pass for an empty one.
func (t Of[R]) All() []*R {
	if t.Reading != nil {
		t.requireReadable()
	}
	return Restore[R](t.Rows)
}

// Only is a record's row.
func (t Of[R]) Only() *R { return t.All()[0] }

// GetInt is the row with a key of one int.
func (t Of[R]) GetInt(key int64) *R {
	position := t.Index().FindInt(key)
	if position < 0 {
		t.failLookup(position, fmt.Sprint(key))
	}
	return (*R)(t.Rows[position])
}

// GetString is the row with a key of one string.
func (t Of[R]) GetString(key string) *R {
	position := t.Index().FindString(key)
	if position < 0 {
		t.failLookup(position, fmt.Sprintf("%.80q", key))
	}
	return (*R)(t.Rows[position])
}

// Get is the row with the key that is filled in.
func (t Of[R]) Get(key R) *R {
	position := t.Index().Find(Row(&key))
	if position < 0 {
		missing := key // only the copy moves to the heap
		t.failLookup(position, t.Type.showCells(Row(&missing), t.Type.Keys))
	}
	return (*R)(t.Rows[position])
}

// FindInt is the optional form of GetInt.
func (t Of[R]) FindInt(key int64) value.Optional[*R] { return t.found(t.Index().FindInt(key)) }

// FindString is the optional form of GetString.
func (t Of[R]) FindString(key string) value.Optional[*R] { return t.found(t.Index().FindString(key)) }

// Find is the optional form of Get.
func (t Of[R]) Find(key R) value.Optional[*R] { return t.found(t.Index().Find(Row(&key))) }

func (t Of[R]) found(position int) value.Optional[*R] {
	if rows := t.All(); position >= 0 {
		return value.Some(rows[position])
	}
	return value.None[*R]()
}

// Holder is a pointer to an [Of], for code that does not know its row type.
type Holder interface {
	// ListType describes a list of the table's rows.
	ListType() *Type
	Place() **Table
}

// ListType implements [Holder].
func (*Of[R]) ListType() *Type { return TypeOf[[]*R]() }

// Place implements [Holder].
func (t *Of[R]) Place() **Table { return &t.Table }

func (t *Table) requireReadable() {
	if t.Problem() != "" {
		value.Fail("%s %s", t.Label, t.Problem())
	}
}

func (t *Table) failLookup(result int, key string) {
	t.requireReadable()
	value.Fail("%s has %s with the key %s", t.Label, value.If(result == Repeated, "several rows", "no row"), key)
}

func (t *Table) requireUnique() {
	refuse := func(what string, columns []int, index *Index) {
		if at := index.FirstRepeat; at != NotFound {
			value.Fail("row %d of %s repeats the %s %s", at+1, t.Label, what, t.Type.showCells(t.Rows[at], columns))
		}
	}
	if len(t.Type.Keys) > 0 {
		refuse("key", t.Type.Keys, t.Index())
	}
	for i := range t.Type.Columns {
		if t.Type.Columns[i].Surrogate {
			refuse("surrogate", []int{i}, NewIndex(t.Type, []int{i}, t.Rows))
		}
	}
}

func (t *Type) showCells(row Row, columns []int) string {
	shown := make([]string, len(columns))
	for i, position := range columns {
		column := &t.Columns[position]
		shown[i] = fmt.Sprintf("%s=%.80q", column.Name, fmt.Sprint(column.Type.At(column.Cell(row))))
	}
	return strings.Join(shown, ", ")
}
