package table

import (
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"unsafe"

	"github.com/tev/tev/stdlib/value"
)

type wide struct {
	_     [2]byte
	Flag  bool
	ID    int64
	Name  string
	Raw   value.Bytes
	Day   value.Date
	At    value.Timestamp
	Took  value.Duration
	Ratio float64
	Maybe value.Optional[bool]
	Lines []*line
	Tags  map[string]int64
}

func (*wide) Describe() (string, []Column) {
	return "wide", []Column{{Name: "flag"}, {Name: "id", Key: true}, {Name: "name", Header: "Full name", Key: true}, {Name: "raw"},
		{Name: "day"}, {Name: "at"}, {Name: "took"}, {Name: "ratio"}, {Name: "maybe"}, {Name: "lines"}, {Name: "tags"}}
}

type line struct {
	_ [1]byte
	N int64
}

func (*line) Describe() (string, []Column) { return "line", []Column{{Name: "n"}} }

var wideType = TypeOf[*wide]()

func TestTypeOf(t *testing.T) {
	var kinds []Kind
	for _, column := range wideType.Columns {
		kinds = append(kinds, column.Type.Kind)
	}
	if want := []Kind{Bool, Int, String, Bytes, Date, Timestamp, Duration, Double, Optional, List, Map}; !slices.Equal(kinds, want) {
		t.Errorf("kinds %v, want %v", kinds, want)
	}
	columns := wideType.Columns
	if wideType.Name != "wide" || !slices.Equal(wideType.Keys, []int{1, 2}) || columns[1].Header != "id" || columns[2].Header != "Full name" {
		t.Errorf("described as %+v", wideType)
	}
	if columns[9].Type.Elem != TypeOf[*line]() || columns[10].Type.Key != TypeOf[string]() {
		t.Error("equal types have different descriptions")
	}
}

func TestPointersReachTheFields(t *testing.T) {
	row := &wide{Lines: []*line{{}, {}}}
	maybe, lines := wideType.Columns[8], wideType.Columns[9]
	if maybe.Type.Present(maybe.Cell(Row(row))) != &row.Maybe.Present {
		t.Error("Present misses the flag")
	}
	if n, element := lines.Type.Elements(lines.Cell(Row(row))); n != 2 || element(1) != unsafe.Pointer(&row.Lines[1]) {
		t.Errorf("Elements gives %d elements, or misses the second", n)
	}
	from := &wide{Flag: true, ID: 1, Name: "a", At: value.Timestamp{Nanos: 2}, Maybe: value.Optional[bool]{Present: true}}
	for _, column := range wideType.Columns {
		column.Type.Copy(column.Cell(Row(row)), column.Cell(Row(from)))
	}
	if !row.Flag || row.ID != 1 || row.Name != "a" || row.At.Nanos != 2 || !row.Maybe.Present || row.Lines != nil {
		t.Errorf("copied as %+v", row)
	}
}

func TestAbsentBits(t *testing.T) {
	for position, row := range wideType.NewRows(len(wideType.Columns)) {
		if wideType.AnyAbsent(row) {
			t.Errorf("new row %d lacks a cell", position)
		}
		SetAbsent(row, position)
		for other := range wideType.Columns {
			if Absent(row, other) != (other == position) || !wideType.AnyAbsent(row) || (*wide)(row).Flag {
				t.Errorf("after setting %d, column %d is wrong", position, other)
			}
		}
	}
}

func TestCloneIsIndependent(t *testing.T) {
	row := &wide{ID: 1, Name: "a"}
	SetAbsent(Row(row), 9)
	clone := Restore[wide]([]Row{wideType.Clone(Row(row))})[0]
	if clone.ID++; row.ID != 1 || clone.ID != 2 || clone.Name != "a" || !Absent(Row(clone), 9) {
		t.Errorf("row %+v, clone %+v", row, clone)
	}
}

func TestIndexFindsEveryRow(t *testing.T) {
	for _, n := range []int{0, 1, 2, 3, 1000} {
		rows := make([]*wide, n+1)
		for i := range rows {
			k := int64(i)
			rows[i] = &wide{Flag: i%2 == 0, ID: k << 32, Name: strconv.Itoa(i), Ratio: float64(i), At: value.Timestamp{Seconds: k / 2, Nanos: k % 2}}
		}
		byID, byName := NewIndex(wideType, []int{1}, Erase(rows[:n])), NewIndex(wideType, []int{2}, Erase(rows[:n]))
		byMany := NewIndex(wideType, []int{0, 5, 7}, Erase(rows[:n]))
		for i, row := range rows {
			want := i
			if i == n {
				want = NotFound
			}
			if got := [...]int{byID.FindInt(row.ID), byName.FindString(row.Name), byMany.Find(Row(row))}; got != [...]int{want, want, want} {
				t.Fatalf("row %d of %d found at %v", i, n, got)
			}
		}
	}
}

func TestIndexOfRepeatedAndAbsentKeys(t *testing.T) {
	rows := []*wide{{ID: 1}, {}, {ID: 1, Name: "a"}, {ID: 1}, {ID: 1}, {}}
	SetAbsent(Row(rows[1]), 1)
	index := (&Table{Type: wideType, Rows: Erase(rows)}).Index()
	for i, want := range []int{Repeated, NotFound, 2, Repeated, Repeated, 5} {
		if got := index.Find(Row(rows[i])); got != want {
			t.Errorf("row %d found at %d, want %d", i, got, want)
		}
	}
	if index.FirstRepeat != 3 {
		t.Errorf("first repeat at %d", index.FirstRepeat)
	}
}

func TestMemoComputesOncePerKey(t *testing.T) {
	var table Table
	var calls atomic.Int64
	var group sync.WaitGroup
	for i := range 8 {
		group.Go(func() {
			if got := Memo(&table, i%2, func() int { calls.Add(1); return i % 2 }); got != i%2 {
				t.Errorf("key %d gives %d", i%2, got)
			}
		})
	}
	if group.Wait(); calls.Load() != 2 {
		t.Errorf("%d computations", calls.Load())
	}
}
