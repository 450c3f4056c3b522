package table

import "sync"

// Table is a list of rows with an index on their key, built when first needed.
// A record is a table of one row. A table is not changed once it is shared.
type Table struct {
	Type *Type
	Rows []Row
	// Label names the table in messages: "orders", or "output/warehouse.db: dim_date".
	Label string
	// Reading is set when the rows came from an agent's file.
	Reading *Reading

	indexOnce sync.Once
	index     *Index
	memo      sync.Map
}

// Reading is what was noticed while reading one table from an agent's file.
type Reading struct {
	// Problem says why the table is unreadable, as a predicate: "is missing". It then has no rows.
	Problem string
	// Declared counts the table itself, its columns and its constraints; Lacking names those not found.
	Declared int
	Lacking  []string
	// Flaws explains absent cells, such as `"12,5" is not an int`, for the first MaxFlaws of each column.
	Flaws map[Place]string
	// Expected is the table that it was read against.
	Expected *Table
}

// MaxFlaws bounds the explanations kept for each column of a [Reading].
const MaxFlaws = 16

// Place is one cell of a table, or of a row nested in it.
type Place struct {
	Row    Row
	Column int
}

// Problem says why the table could not be read, or is empty.
func (t *Table) Problem() string {
	if t.Reading == nil {
		return ""
	}
	return t.Reading.Problem
}

// Shares reports whether a row that is in both tables is sure to be right. Only a reader puts an expected
// row in an agent's table, in place of an identical one that has a whole scalar in every cell.
func (t *Table) Shares(want *Table) bool { return t.Reading != nil && t.Reading.Expected == want }

// Index is the index on the key columns.
func (t *Table) Index() *Index {
	t.indexOnce.Do(func() { t.index = NewIndex(t.Type, t.Type.Keys, t.Rows) })
	return t.index
}

// Memo computes something about a table once and keeps it as long as the table.
func Memo[T any](t *Table, key any, compute func() T) T {
	once, ok := t.memo.Load(key)
	if !ok {
		once, _ = t.memo.LoadOrStore(key, sync.OnceValue(compute))
	}
	return once.(func() T)()
}
