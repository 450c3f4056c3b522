package cell

import (
	"math"
	"math/big"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unsafe"

	"github.com/tev/tev/stdlib/table"
	"github.com/tev/tev/stdlib/value"
)

type line struct {
	_    [1]byte
	Day  value.Date
	SKU  string
	Note value.Optional[string]
}

func (*line) Describe() (string, []table.Column) {
	return "Line", []table.Column{{Name: "day", Key: true}, {Name: "sku", Key: true}, {Name: "note", Header: "The note"}}
}

// spells checks that v has the canonical text, and that it and the other spellings parse to v.
func spells[T any](t *testing.T, v T, canonical string, others ...string) {
	t.Helper()
	typ := table.TypeOf[T]()
	if got := Text(typ, unsafe.Pointer(&v)); got != canonical {
		t.Errorf("%s: text %q, want %q", TypeName(typ), got, canonical)
	}
	for _, text := range append(others, canonical) {
		var got T
		if !Parse(typ, text, unsafe.Pointer(&got)) || !reflect.DeepEqual(got, v) {
			t.Errorf("%s: %q parses to %v, want %v", TypeName(typ), text, got, v)
		}
	}
}

func refuses[T any](t *testing.T, before T, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if got := before; Parse(table.TypeOf[T](), text, unsafe.Pointer(&got)) || !reflect.ValueOf(got).IsZero() {
			t.Errorf("%T: %q parses to %v", got, text, got)
		}
	}
}

func TestSpellings(t *testing.T) {
	spells(t, true, "true", "True", "TRUE", "1")
	spells(t, false, "false", "False", "FALSE", "0")
	spells(t, int64(3), "3", "3.0", "3.", "3e0", "+3", "003", "30e-1", ".3E+1")
	spells(t, int64(0), "0", "-0", "0.0", "0e999999999")
	spells(t, int64(9007199254740993), "9007199254740993", "9007199254740993.0", "9.007199254740993e15")
	spells(t, int64(math.MinInt64), "-9223372036854775808", "-9223372036854775808.00")
	spells(t, int64(math.MaxInt64), "9223372036854775807")
	spells(t, 3.0, "3", "3.0")
	spells(t, 0.30000000000000004, "0.30000000000000004")
	spells(t, 1e20, "100000000000000000000", "1e20")
	spells(t, 1e21, "1e+21")
	spells(t, -1.5e-7, "-1.5e-07")
	spells(t, " A\n", " A\n")
	spells(t, value.Bytes("\xff\x00"), "/wA=")
	spells(t, value.Date(20090), "2025-01-02")
	spells(t, value.Timestamp{Seconds: 3600, Nanos: 5e8}, "1970-01-01T01:00:00.5Z", "1970-01-01T03:30:00.500+02:30", "1970-01-01 01:00:00.5+00:00")
	spells(t, value.Duration(90e9), "90s", "1m30s")
	spells(t, value.Duration(-5e7), "-0.05s")
	spells(t, value.Duration(math.MaxInt64), "9223372036.854775807s")
	spells(t, value.Optional[int64]{}, "")
	spells(t, value.Optional[int64]{Present: true}, "0")
	spells(t, []value.Optional[string]{{}, {Present: true}}, `[null,""]`, ` [ null, "" ] `)
	spells(t, map[int64]bool{10: true, 9: false, -1: true}, `{"-1":true,"9":false,"10":true}`)
	spells(t, map[bool][]value.Date{true: {0}, false: nil}, `{"false":[],"true":["1970-01-01"]}`)
	spells(t, &line{SKU: "<é>\""}, `{"day":"1970-01-01","sku":"<é>\"","The note":null}`, `{"SKU":"<\u00e9>\"","x":1,"day":"1970-01-01"}`)
}

func TestRefusals(t *testing.T) {
	refuses(t, true, "", "yes", "t", "2")
	refuses(t, int64(1), "", "-", ".", "e1", "1e", " 3", "3 ", "1,000", "1_000", "0x10", "3.5", "1e-1", "--1", "1.0.0", "NaN",
		"3.0000000000000000001", "9223372036854775808", "-9223372036854775809", "18446744073709551617", "1e999999999")
	refuses(t, 1.0, "", "NaN", "inf", "-Infinity", "1e999", "0x1p2", "1_0", "1,5", " 1")
	refuses(t, value.Bytes("x"), "?", "QQ")
	refuses(t, value.Date(1), "2025-02-30", "2025-1-2")
	refuses(t, value.Timestamp{Seconds: 1}, "2025-01-02T03:04:05", "2025-01-02")
	refuses(t, value.Optional[float64]{Value: 1, Present: true}, "NaN", "null")
	refuses(t, []int64{1}, "", "null", `[1,"2"]`, "[1", "[1] 2", "{}")
	refuses(t, map[string]int64{"a": 1}, `{"a":1,"a":1}`, `{"a":null}`)
	refuses(t, &line{}, `{"sku":"a"}`, "null")
}

func TestScalarsDoNotAllocate(t *testing.T) {
	buf := make([]byte, 0, 64)
	for text, typ := range map[string]*table.Type{
		"3.0": table.TypeOf[int64](), "2.5": table.TypeOf[value.Optional[float64]](), "": table.TypeOf[value.Optional[string]](),
		"2025-01-02": table.TypeOf[value.Date](), "2025-01-02T03:04:05+01:00": table.TypeOf[value.Timestamp](),
	} {
		p := reflect.New(typ.Go).UnsafePointer()
		if n := testing.AllocsPerRun(10, func() { Parse(typ, text, p); Append(buf, typ, p) }); n != 0 {
			t.Errorf("%s: %v allocations", TypeName(typ), n)
		}
	}
}

func show[T any](v T) string { return Show(table.TypeOf[T](), unsafe.Pointer(&v)) }

func TestMessages(t *testing.T) {
	lines, lacking := table.TypeOf[*line](), &line{}
	table.SetAbsent(table.Row(lacking), 0)
	for _, c := range [][2]string{
		{show("a\x1b\n"), `"a\x1b\n"`},
		{show(strings.Repeat("é", 61)), `"` + strings.Repeat("é", 60) + `"…`},
		{show([]string{"\u202e"}), `["\u202e"]`},
		{show(value.Optional[string]{}), "none"},
		{ShowKey(lines, table.Row(&line{Day: 20090, SKU: "P1"})), `day=2025-01-02, sku="P1"`},
		{ShowKey(lines, table.Row(lacking)), `day=(absent), sku=""`},
		{TypeName(table.TypeOf[map[string][]value.Optional[*line]]()), "map<string, list<optional<Line>>>"},
		{Describe(table.TypeOf[[]value.Date]()), "JSON array (each element: date as YYYY-MM-DD)"},
		{Mismatch(`"x"`, table.TypeOf[value.Optional[value.Date]]()), `"x" is not a date as YYYY-MM-DD`},
	} {
		if c[0] != c[1] {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}
}

// FuzzParseInt holds the parser to exact rational arithmetic.
func FuzzParseInt(f *testing.F) {
	for _, text := range []string{"12", "-1.20e1", "9223372036854775807.0", "92233720368547758080e-1"} {
		f.Add(text)
	}
	decimal, hugeExponent := regexp.MustCompile(`^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$`), regexp.MustCompile(`[eE][+-]?\d{4}`)
	f.Fuzz(func(t *testing.T, text string) {
		got, ok := parseInt(text)
		if hugeExponent.MatchString(text) {
			return
		}
		want, wanted := new(big.Rat), decimal.MatchString(text)
		if wanted {
			want.SetString(text)
			wanted = want.IsInt() && want.Num().IsInt64()
		}
		if ok != wanted || ok && got != want.Num().Int64() {
			t.Errorf("%q: got %d, %t, want %v, %t", text, got, ok, want, wanted)
		}
	})
}

// FuzzShortDecimal holds the quick way to strconv, bit for bit.
func FuzzShortDecimal(f *testing.F) {
	for _, text := range []string{"0.1", "-0", "-.5", "5.", "999999999999999", "1234567.8901234", ".", "1.2.3"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, ok := parseShortDecimal(text)
		if want, err := strconv.ParseFloat(text, 64); ok && (err != nil || math.Float64bits(got) != math.Float64bits(want)) {
			t.Errorf("%q: got %v, want %v, %v", text, got, want, err)
		}
	})
}
