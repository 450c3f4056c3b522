package leak

import (
	"hash/maphash"
	"math/bits"
	"slices"
)

var seed = maphash.MakeSeed()

// InColumns reports whether some columns of text hold just the rows of a table: in any order, under any headers, among any others.
func InColumns(table, columns [][]string) bool {
	if len(table) == 0 || len(columns) < len(table) || len(table[0]) != len(columns[0]) {
		return false
	}
	sums := make([]uint64, len(columns))
	for j := range columns {
		sums[j] = sumOfRows(columns[j : j+1])
	}
	var wanted, chosen [][]string
	for j := range table {
		sum := sumOfRows(table[j : j+1])
		var alike [][]string // columns with the same values, which may pair with other rows
		for k := range columns {
			if sums[k] == sum {
				alike = append(alike, columns[k])
			}
		}
		wanted = append(wanted, table[j])
		at := slices.IndexFunc(alike, func(column []string) bool {
			return len(alike) == 1 || sumOfRows(append(chosen, column)) == sumOfRows(wanted)
		})
		if at < 0 {
			return false
		}
		chosen = append(chosen, alike[at])
	}
	return sumOfRows(chosen) == sumOfRows(table)
}

// sumOfRows is a hash that ignores the order of the rows.
func sumOfRows(columns [][]string) (sum uint64) {
	for i := range columns[0] {
		var hash uint64
		for _, texts := range columns {
			high, low := bits.Mul64(hash^maphash.String(seed, texts[i]), 0x9e3779b97f4a7c15)
			hash = high ^ low
		}
		sum += hash
	}
	return sum
}
