// Package renumber rewrites an agent's surrogates, and the references to them, into the expected numbering.
//
// A surrogate may hold any unique values, and a reference is compared through its
// target's key. Once freshly read tables are renumbered, plain equality does both.
package renumber

import (
	"fmt"
	"slices"

	"github.com/tev/tev/stdlib/cell"
	"github.com/tev/tev/stdlib/table"
)

// Part is one table of an output file.
type Part struct {
	Name      string // by which columns reference it
	Got, Want *table.Table
}

// Units groups the files that references join, and that must be renumbered together.
// It gives positions in files, in order, and looks only at names and Want.
func Units(files [][]Part) [][]int {
	unitOf := make([]int, len(files))
	for i := range unitOf {
		unitOf[i] = i
	}
	eachReference(files, func(from, to place, _ int) {
		a, b := unitOf[from.file], unitOf[to.file]
		for i, unit := range unitOf {
			if unit == max(a, b) {
				unitOf[i] = min(a, b)
			}
		}
	})
	units := make([][]int, len(files))
	for file, unit := range unitOf {
		units[unit] = append(units[unit], file)
	}
	return slices.DeleteFunc(units, func(unit []int) bool { return unit == nil })
}

// Apply renumbers the Got tables of one or more whole units, in place. They must not have been shared or indexed yet.
//
// A surrogate becomes that of the expected row with the same key, or a value that no
// expected row has; one that is repeated becomes absent. A reference becomes the new
// surrogate of the row that it points at, or absent if there is no such row. A reference
// to a table that has no surrogate holds a key, and stays as it is.
func Apply(files [][]Part) {
	rewriters := map[place]*rewriter{}
	var all []*rewriter
	for i, parts := range files {
		for j, part := range parts {
			r := newRewriter(part)
			rewriters[place{i, j}], all = r, append(all, r)
		}
	}
	eachReference(files, func(from, to place, column int) { rewriters[from].addReference(column, rewriters[to]) })
	for _, r := range all {
		r.rewriteIdentities()
	}
	for _, r := range all {
		r.rewriteOtherReferences()
		r.publishTargets()
	}
}

type place struct{ file, part int }

// eachReference visits the columns that point at a surrogate.
func eachReference(files [][]Part, visit func(from, to place, column int)) {
	for i, parts := range files {
		for j, part := range parts {
			for position, column := range part.Want.Type.Columns {
				to, found := resolve(files, i, column.References)
				if !found {
					continue
				}
				target := files[to.file][to.part].Want.Type
				surrogates := surrogatesOf(target)
				if len(surrogates) == 0 {
					continue
				}
				if cell.Required(column.Type) != target.Columns[surrogates[0]].Type {
					panic(fmt.Sprintf("%s.%s does not have the type of the surrogate of %s", part.Name, column.Name, column.References))
				}
				visit(place{i, j}, to, position)
			}
		}
	}
}

// resolve finds the table of a name: in the same file if it is there, else in the first that has it.
func resolve(files [][]Part, from int, name string) (to place, found bool) {
	if name == "" {
		return to, false
	}
	named := func(p Part) bool { return p.Name == name }
	if part := slices.IndexFunc(files[from], named); part >= 0 {
		return place{from, part}, true
	}
	for file, parts := range files {
		if part := slices.IndexFunc(parts, named); part >= 0 {
			return place{file, part}, true
		}
	}
	return to, false
}

// surrogatesOf lists the surrogate columns. References point at the first.
func surrogatesOf(t *table.Type) (positions []int) {
	for i, column := range t.Columns {
		if !column.Surrogate {
			continue
		}
		if kind := column.Type.Kind; kind != table.Int && kind != table.String {
			panic(fmt.Sprintf("the surrogate %s.%s is neither an int nor a string", t.Name, column.Name))
		}
		positions = append(positions, i)
	}
	return positions
}
