package format

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tev/tev/stdlib/table"
	"github.com/tev/tev/stdlib/value"
)

type scalars struct {
	_     [1]byte
	ID    int64
	Text  string
	Ratio float64
	Day   value.Date
	Flag  bool
	At    value.Timestamp
	Maybe value.Optional[float64]
	Last  string
}

func (*scalars) Describe() (string, []table.Column) {
	return "scalars", []table.Column{{Name: "id", Key: true}, {Name: "text"}, {Name: "ratio"}, {Name: "day"}, {Name: "flag"},
		{Name: "at"}, {Name: "maybe"}, {Name: "last"}}
}

var scalarRows = []*scalars{
	{ID: 7, Text: "a", Ratio: 0.25, Day: 20000, Last: "exactly 16 bytes"},
	{ID: 12345678, Text: "a,b", Ratio: 1234567, Flag: true, Maybe: value.Optional[float64]{Present: true}, Last: "é"},
	{ID: -3, Text: `say "x"`, Ratio: 0.1 + 1e-9, At: value.Timestamp{Seconds: 1e9, Nanos: 5}, Last: "two\nlines"},
	{ID: 123456789, Text: "longer than two words", Ratio: 1234.567, Last: "tab\t"},
	{},
}

// soundnessAgrees holds the one-pass reader to the one that takes any record.
func soundnessAgrees(t *testing.T, text string, separator byte, order []int) {
	t.Helper()
	part := partOf(scalarRows...)
	const width = 9 // one column is not wanted
	var read [2]string
	for i, sound := range []*soundReader{nil, newSoundReader(part.Table, separator, width, order)} {
		r, err := collect(part.Table.Type, limitsOf(part, time.Time{}), func(c *collector) error {
			return c.records(text, 0, separator, width, order, sound)
		})
		r.err = err
		got := r.table(CSV, "out", []Part{part}, 0)
		read[i] = exact(got) + summary(got) + flawsOf(got)
		for _, row := range got.Rows { // a cell that is absent must be zero
			whole := got.Type.Clone(row)
			clear(got.Type.AbsentBits(whole))
			read[i] += exact(&table.Table{Type: got.Type, Rows: []table.Row{whole}})
		}
	}
	if read[0] != read[1] {
		t.Fatalf("%q is read as\n%s\nbut in one pass as\n%s", text, read[0], read[1])
	}
}

// scalarText gives the expected rows with no header, and where each column stands.
func scalarText(t testing.TB, f Format, random *rand.Rand) (string, []int) {
	grid := Render(table.TypeOf[*scalars](), table.Erase(scalarRows), nil)
	grid.Header, grid.Columns = append(grid.Header, "extra"), append(grid.Columns, slices.Repeat([]string{"1"}, len(scalarRows)))
	order, columns := random.Perm(len(grid.Columns)), slices.Clone(grid.Columns)
	for position, source := range order {
		grid.Columns[source] = columns[position]
	}
	data, err := WriteGrids(f, grid)
	if err != nil {
		t.Fatal(err)
	}
	_, text, _ := strings.Cut(string(data), "\n")
	return text, order[:len(order)-1]
}

func TestSoundRecordsAreReadAsAnyOthers(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"", ",", "\t", "\n", "\r", "\r\n", `"`, `""`, ".", "0", "9", "00000", "-", "+", "e1", " ", "é", "\x00", ":", "/"}
	for range 20_000 {
		f := []Format{CSV, TSV}[random.IntN(2)]
		text, order := scalarText(t, f, random)
		text += text
		for range random.IntN(4) {
			at := random.IntN(len(text) - 1)
			text = text[:at] + pieces[random.IntN(len(pieces))] + text[at+random.IntN(2):]
		}
		soundnessAgrees(t, text, f.separator(), order)
	}
}

func FuzzSoundRecords(f *testing.F) {
	text, order := scalarText(f, CSV, rand.New(rand.NewPCG(1, 2)))
	f.Add(text)
	f.Fuzz(func(t *testing.T, text string) { soundnessAgrees(t, text, ',', order) })
}

func TestOnlyRowsAsExpectedAreShared(t *testing.T) {
	part := partOf(scalarRows...)
	text := string(mustWrite(t, CSV, part))
	for change, want := range map[[2]string][]bool{
		{"", ""}:                     {true, true, true, true, true},
		{"\n7,a,0.25", "\n7,a,0.26"}: {false, true, true, true, true},
		{",1234567", ",1.234567e6"}:  {true, true, true, true, true},
		{"\n-3,", "\nx,"}:            {true, true, false, true, true},
	} {
		got := readOne(CSV, strings.Replace(text, change[0], change[1], 1), part)
		shared := value.Map(got.Rows, func(row table.Row) bool { return slices.Contains(part.Table.Rows, row) })
		if !strings.Contains(text, change[0]) || !slices.Equal(shared, want) {
			t.Errorf("with %q, shared: %v", change, shared)
		}
	}
	sales := partOf(&sale{Key: 1, Shop: "a", Item: 2})
	if got := readOne(CSV, string(mustWrite(t, CSV, sales)), sales); got.Rows[0] == sales.Table.Rows[0] {
		t.Error("an expected row would be renumbered")
	}
}
