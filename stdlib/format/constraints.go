package format

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tev/tev/stdlib/format/database"
	"github.com/tev/tev/stdlib/table"
)

// constraint is one that a SQLite table must declare. Writing, reading and describing all start from it.
type constraint struct {
	kind           string
	columns        []string
	parent, target string // of a foreign key
}

const (
	primaryKey = "PRIMARY KEY"
	unique     = "UNIQUE"
	foreignKey = "FOREIGN KEY"
)

func constraintsOf(part Part, parts []Part) []constraint {
	var all []constraint
	t := part.Table.Type
	primary, natural := keysOf(t)
	if primary != nil {
		all = append(all, constraint{kind: primaryKey, columns: primary})
	}
	if natural != nil && !slices.Equal(primary, natural) {
		all = append(all, constraint{kind: unique, columns: natural})
	}
	for _, column := range t.Columns {
		parent := slices.IndexFunc(parts, func(p Part) bool { return p.Name == column.References })
		if column.References == "" || parent < 0 {
			continue
		}
		if target, _ := keysOf(parts[parent].Table.Type); len(target) == 1 {
			all = append(all, constraint{foreignKey, []string{column.Header}, column.References, target[0]})
		}
	}
	return all
}

// keysOf gives the headers of the primary key, which is the surrogate if there is one, and of the key columns.
func keysOf(t *table.Type) (primary, natural []string) {
	for _, position := range t.Keys {
		natural = append(natural, t.Columns[position].Header)
	}
	for _, column := range t.Columns {
		if column.Surrogate {
			return []string{column.Header}, natural
		}
	}
	return natural, natural
}

func (c constraint) String() string { return c.spell(func(name string) string { return name }) }

func (c constraint) spell(quote func(string) string) string {
	text := fmt.Sprintf("%s (%s)", c.kind, quoteAll(c.columns, quote))
	if c.kind == foreignKey {
		text += fmt.Sprintf(" REFERENCES %s (%s)", quote(c.parent), quote(c.target))
	}
	return text
}

func (c constraint) metBy(t *database.Table, db *database.DB) bool {
	switch c.kind {
	case primaryKey:
		return sameNames(t.Primary, c.columns)
	case unique:
		return slices.ContainsFunc(t.Unique, func(index []string) bool { return sameNames(index, c.columns) })
	}
	return slices.ContainsFunc(t.Foreign, func(key database.ForeignKey) bool {
		if !strings.EqualFold(key.Column, c.columns[0]) || !strings.EqualFold(key.Parent, c.parent) {
			return false
		}
		if key.Target != "" {
			return strings.EqualFold(key.Target, c.target)
		}
		parent, err := db.Table(c.parent)
		return err == nil && sameNames(parent.Primary, []string{c.target})
	})
}

// sameNames ignores order and case. The wanted names are distinct.
func sameNames(got, wanted []string) bool {
	for _, name := range wanted {
		if !slices.ContainsFunc(got, func(other string) bool { return strings.EqualFold(name, other) }) {
			return false
		}
	}
	return len(got) == len(wanted)
}
