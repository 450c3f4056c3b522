package score

import (
	"reflect"
	"strconv"
	"strings"
	"unsafe"

	"github.com/tev/tev/stdlib/cell"
	"github.com/tev/tev/stdlib/grade/reason"
	"github.com/tev/tev/stdlib/table"
	"github.com/tev/tev/stdlib/value"
)

// MatchRecord scores each leaf of a one-row table: recall over the leaves of want, precision over those present in got.
//
// A leaf is a scalar, an optional's none, or an empty list or map. Maps, and lists of a
// keyed type, are paired by key; other lists by position. F1 is 1 only if all is right.
func MatchRecord(n *Notes, got, want *table.Table) Result {
	if !canCompare(n, got, want) {
		return Result{}
	}
	if len(got.Rows) > 1 || len(want.Rows) > 1 {
		value.Fail("%s is not a single record", reason.Name(got))
	}
	var l leaves
	if n.listening() {
		l.source = got
	}
	switch {
	case len(got.Rows) == 1 && len(want.Rows) == 1:
		l.compareRows(want.Type, tolerance{}, got.Rows[0], want.Rows[0])
	case len(got.Rows) == 1:
		l.given = max(1, countLeaves(got.Type, unsafe.Pointer(&got.Rows[0])))
	case len(want.Rows) == 1:
		l.wanted = max(1, countLeaves(want.Type, unsafe.Pointer(&want.Rows[0])))
	}
	if l.right < max(l.given, l.wanted) {
		n.Addf("%s has %d of %s right%s", reason.Name(got), l.right, reason.Count(l.wanted, "value"), examples(l.mistakes))
	}
	return resultOf(l.right, l.given, l.wanted)
}

// leaves walks two values side by side. Every mistake leaves given or wanted above right.
type leaves struct {
	right, given, wanted int

	source   *table.Table // where the given value was read; set to collect mistakes
	path     []string
	mistakes []string
}

const maxMistakes = 2 * maxExamples

func (l *leaves) explaining() bool { return l.source != nil && len(l.mistakes) < maxMistakes }

// inside runs visit one step further down the path.
func (l *leaves) inside(step func() string, visit func()) {
	if l.explaining() {
		l.path = append(l.path, step())
		defer func() { l.path = l.path[:len(l.path)-1] }()
	}
	visit()
}

func (l *leaves) mistake(predicate func() string) {
	if l.explaining() {
		l.mistakes = append(l.mistakes, strings.TrimPrefix(strings.Join(l.path, ""), ".")+" "+predicate())
	}
}

func (l *leaves) compare(t *table.Type, within tolerance, g, w unsafe.Pointer) {
	switch gotLeaf, wantLeaf := isLeaf(t, g), isLeaf(t, w); {
	case gotLeaf && wantLeaf && (!t.Kind.Scalar() || equal(t, within, g, w)):
		l.right, l.given, l.wanted = l.right+1, l.given+1, l.wanted+1
	case gotLeaf || wantLeaf:
		l.given += max(1, countLeaves(t, g))
		l.wanted += max(1, countLeaves(t, w))
		l.mistake(func() string { return "is " + cell.Show(t, g) + ", wanted " + cell.Show(t, w) })
	case t.Kind == table.Optional:
		l.compare(t.Elem, within, g, w)
	case t.Kind == table.Struct:
		l.compareRows(t, within, *(*table.Row)(g), *(*table.Row)(w))
	case t.Kind == table.Map:
		l.compareMaps(t, within, g, w)
	case len(t.Elem.Keys) > 0:
		l.compareByKey(t.Elem, within, *(*[]table.Row)(g), *(*[]table.Row)(w))
	default:
		l.compareByPosition(t, within, g, w)
	}
}

func (l *leaves) compareRows(t *table.Type, within tolerance, g, w table.Row) {
	for i := range t.Columns {
		l.compareCells(t, i, within, g, w)
	}
}

func (l *leaves) compareCells(t *table.Type, position int, within tolerance, g, w table.Row) {
	column := &t.Columns[position]
	l.inside(func() string { return "." + column.Header }, func() {
		switch {
		case table.Absent(w, position): // want is another of the agent's files
			l.wanted++
			l.mistake(func() string { return "has nothing to be compared with" })
			if !table.Absent(g, position) {
				l.given += countLeaves(column.Type, column.Cell(g))
			}
		case table.Absent(g, position):
			l.wanted += max(1, countLeaves(column.Type, column.Cell(w)))
			l.mistake(func() string { return reason.Absent(l.source, g, position) })
		default:
			l.compare(column.Type, within.of(column), column.Cell(g), column.Cell(w))
		}
	})
}

// compareEntries compares what two lists or maps hold at one place. One of the two may be nil.
func (l *leaves) compareEntries(t *table.Type, within tolerance, place func() string, g, w unsafe.Pointer) {
	l.inside(func() string { return "[" + place() + "]" }, func() {
		switch {
		case g == nil:
			l.wanted += max(1, countLeaves(t, w))
			l.mistake(func() string { return "is missing" })
		case w == nil:
			l.given += max(1, countLeaves(t, g))
			l.mistake(func() string { return "is extra" })
		default:
			l.compare(t, within, g, w)
		}
	})
}

func (l *leaves) compareByPosition(t *table.Type, within tolerance, g, w unsafe.Pointer) {
	gotLength, gotAt := t.Elements(g)
	wantLength, wantAt := t.Elements(w)
	for i := range max(gotLength, wantLength) {
		var g, w unsafe.Pointer
		if i < gotLength {
			g = gotAt(i)
		}
		if i < wantLength {
			w = wantAt(i)
		}
		l.compareEntries(t.Elem, within, func() string { return strconv.Itoa(i) }, g, w)
	}
}

func (l *leaves) compareByKey(t *table.Type, within tolerance, got, want []table.Row) {
	p := pair(&table.Table{Type: t, Rows: got}, &table.Table{Type: t, Rows: want})
	partnerOf := make([]unsafe.Pointer, len(want))
	for i, j := range p.partner {
		if j >= 0 {
			partnerOf[j] = unsafe.Pointer(&got[i])
			continue
		}
		l.given += max(1, countLeaves(t, unsafe.Pointer(&got[i])))
		l.inside(func() string { return "[" + cell.ShowKey(t, got[i]) + "]" }, func() {
			l.mistake(func() string { return whyUnpaired(l.source, t, got[i], j) })
		})
	}
	for j, row := range want {
		l.compareEntries(t, within, func() string { return cell.ShowKey(t, row) }, partnerOf[j], unsafe.Pointer(&want[j]))
	}
}

func (l *leaves) compareMaps(t *table.Type, within tolerance, g, w unsafe.Pointer) {
	gotMap, wantMap, given := t.At(g), t.At(w), reflect.New(t.Elem.Go)
	for key, wanted := range cell.Entries(t, w) {
		var at unsafe.Pointer
		if found := gotMap.MapIndex(t.Key.At(key)); found.IsValid() {
			given.Elem().Set(found)
			at = given.UnsafePointer()
		}
		l.compareEntries(t.Elem, within, func() string { return cell.Show(t.Key, key) }, at, wanted)
	}
	for key, extra := range cell.Entries(t, g) {
		if !wantMap.MapIndex(t.Key.At(key)).IsValid() {
			l.compareEntries(t.Elem, within, func() string { return cell.Show(t.Key, key) }, extra, nil)
		}
	}
}

func isLeaf(t *table.Type, p unsafe.Pointer) bool {
	switch t.Kind {
	case table.Optional:
		return !*t.Present(p)
	case table.List, table.Map:
		return t.At(p).Len() == 0
	}
	return t.Kind.Scalar() || len(t.Columns) == 0
}

// countLeaves counts the leaves that are present.
func countLeaves(t *table.Type, p unsafe.Pointer) (count int) {
	if isLeaf(t, p) {
		return 1
	}
	eachChild(t, p, func(child *table.Type, at unsafe.Pointer) { count += countLeaves(child, at) })
	return count
}

// eachChild visits the values directly inside the one at p, but for absent cells.
func eachChild(t *table.Type, p unsafe.Pointer, visit func(*table.Type, unsafe.Pointer)) {
	switch t.Kind {
	case table.Optional:
		if *t.Present(p) {
			visit(t.Elem, p)
		}
	case table.List:
		length, at := t.Elements(p)
		for i := range length {
			visit(t.Elem, at(i))
		}
	case table.Map:
		for _, entry := range cell.Entries(t, p) {
			visit(t.Elem, entry)
		}
	case table.Struct:
		for i := range t.Columns {
			if row, column := *(*table.Row)(p), &t.Columns[i]; !table.Absent(row, i) {
				visit(column.Type, column.Cell(row))
			}
		}
	}
}
