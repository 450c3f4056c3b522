package format

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/tev/tev/stdlib/table"
)

type readCase struct{ name, file, want, flaws string }

func checkReads(t *testing.T, f Format, part Part, cases []readCase) {
	t.Helper()
	for _, c := range cases {
		got := readOne(f, c.file, part)
		if summary(got) != c.want || flawsOf(got) != c.flaws {
			t.Errorf("%s:\n got %q, flaws %q\nwant %q, flaws %q", c.name, summary(got), flawsOf(got), c.want, c.flaws)
		}
	}
}

func TestReadCSV(t *testing.T) {
	const header = "id,name,size\n"
	checkReads(t, CSV, partOf(&item{}), []readCase{
		{"plain", header + "1,a,2.5\n2,,", "1|a|2.5; 2||", ""},
		{"no rows", header, "", ""},
		{"BOM, CRLF and blank lines", "\ufeff\r\n \nid,name,size\r\n\r\n1,a,2\r\r\n  \n", "1|a|2", ""},
		{"quoting", "\"id\",name,size\n\"1\",\"a,\"\"b\"\"\r\nc\",\"\"\n", "1|a,\"b\"\r\nc|", ""},
		{"bare quote", header + "1,5\" nail,2", `1|5" nail|2`, ""},
		{"order, case and extras", ",SIZE,x,Name,ID,\n0,2,y,a,1.0,\n", "1|a|2", ""},
		{"strings are exact", header + "1, A ,2", "1| A |2", ""},
		{"wrong types", header + "1.5,a,NaN\n,b,inf", "?|a|?; ?|b|?",
			`"" is not an int; "1.5" is not an int; "NaN" is not a double; "inf" is not a double`},
		{"missing column", "id,name\n1,a", "1|a|?; lacks column size", "the column is missing"},
		{"short row", header + "\n1,a", "1|a|?", "line 3 has 2 cells, but the header has 3"},
		{"long row", header + "1,a,2,5", "?|?|?", "line 2 has 4 cells, but the header has 3"},
		{"trailing comma", header + "1,a,2,", "1|a|2", ""},
		{"empty", "", "! is empty", ""},
		{"blank", "\ufeff\n\n", "! has only blank lines", ""},
		{"repeated header", "id,name,ID\n", `! repeats the header "ID"`, ""},
		{"repeated extra header", "id,x,x\n", `! repeats the header "x"`, ""},
		{"semicolons", "id;name;size\n", "! is separated by semicolons, but must be separated by commas", ""},
		{"quoted semicolons", `"id";"name"`, "! is separated by semicolons, but must be separated by commas", ""},
		{"no header", "1,a,2\r\n", `! has no header row: its first line, "1,a,2", names none of the columns id, name, size`, ""},
		{"unclosed", header + "1,a,2\n2,\"b,3\n", "! is not valid CSV: line 3: a quote is never closed", ""},
		{"unclosed header", `"id,name`, "! is not valid CSV: line 1: a quote is never closed", ""},
		{"after a quote", header + `1,"a"b,2`, `! is not valid CSV: line 2: text follows a closing quote (a quote inside quotes is written "")`, ""},
		{"Latin-1", header + "1,caf\xe9,2", "! is not UTF-8: line 2 has the byte 0xe9", ""},
		{"UTF-16", "\xff\xfei\x00d\x00", "! is UTF-16, but must be UTF-8", ""},
		{"UTF-16 with no BOM", "i\x00d\x00", "! has NUL bytes, as UTF-16 does, but must be UTF-8", ""},
	})
	checkReads(t, TSV, partOf(&item{}), []readCase{
		{"plain", "id\tname\tsize\n1\ta,b\t\n", "1|a,b|", ""},
		{"commas", header, "! is separated by commas, but must be separated by tabs", ""},
	})
	checkReads(t, CSV, partOf(&note{}), []readCase{{"one column", "text\n\"\"\n\n \nx\n", ";  ; x", ""}})
	checkReads(t, CSV, recordOf(&report{}), []readCase{
		{"nested", "ok,items,counts\nTrue,\"[{\"\"id\"\":1}]\",{}", `true|[{"id":1,"size":null}]|{}`, "the field is missing"},
		{"Python's repr", "ok,items,counts\n0,,{1: 2}", "false|?|?",
			`"" is not a list<items>; "{1: 2}" is not valid JSON: object member name must be a string`},
		{"two rows", "ok\n1\n1", "! has 2 rows, but must have exactly one", ""},
	})
}

func TestReadJSON(t *testing.T) {
	checkReads(t, JSON, partOf(&item{}), []readCase{
		{"plain", "\ufeff[\r\n" + `{"id":1,"name":"a\n\u00e9","size":2}]`, "1|a\né|2", ""},
		{"no rows", "[]", "", ""},
		{"order, case and extras", `[{"x":{"y":[1]},"NAME":"a","Id":3.0}]`, "3|a|", ""},
		{"null", `[{"id":null,"name":"a","size":null}]`, "?|a|", "null is not an int"},
		{"strings and numbers", `[{"id":"1","name":2,"size":""}]`, "?|?|?", `"" is not a double; "1" is not an int; 2 is not a string`},
		{"overflow", `[{"id":1e19,"name":[1],"size":1e999}]`, "?|?|?", "1e19 is not an int; 1e999 is not a double; [1] is not a string"},
		{"missing in one row", `[{"id":1},{"id":2,"name":"b"}]`, "1|?|; 2|b|", "the field is missing"},
		{"missing in all", `[{"id":1}]`, "1|?|; lacks column name", "the field is missing"},
		{"NaN", "[\n{\"size\": NaN}]", "! is not valid JSON: line 2: NaN and Infinity are not JSON numbers", ""},
		{"-Infinity", `[{"size": -Infinity}]`, "! is not valid JSON: line 1: NaN and Infinity are not JSON numbers", ""},
		{"repeated key", `[{"id":1,"id":1}]`, `! is not valid JSON: line 1: the key "id" is repeated`, ""},
		{"repeated in an extra", `[{"x":{"a":1,"a":2}}]`, `! is not valid JSON: line 1: the key "a" is repeated`, ""},
		{"repeated in another case", `[{"id":1,"ID":2}]`, `! is not valid JSON: line 1: the key "ID" is repeated, in another case`, ""},
		{"object", `{"id":1}`, "! holds an object, but must hold a JSON array of objects", ""},
		{"not rows", `[{},1]`, "! has a number as element 2, but each row must be an object", ""},
		{"cut short", `[{"id":1},`, "! is not valid JSON: line 1: it ends before the value does", ""},
		{"blank", "\n", "! is not valid JSON: line 2: it ends before the value does", ""},
		{"two values", "[]\n[]", "! is not valid JSON: line 2: more text follows the end of the value", ""},
	})
	checkReads(t, JSON, recordOf(&report{}), []readCase{
		{"plain", `{"counts":{"10":1,"9":2},"items":[],"ok":true}`, `true|[]|{"9":2,"10":1}`, ""},
		{"nested rows have their own flaws", `{"ok":false,"items":[{"id":"x","name":"a"}],"counts":{}}`,
			`false|[{"name":"a","size":null}]|{}`, `"x" is not an int`},
		{"a wrong element costs the whole", `{"items":[3,{}],"counts":{"1":"2","3":4},"ok":1}`, "?|?|?",
			`"2" is not an int; 1 is not a bool; 3 is not an object`},
		{"wrong key", `{"ok":true,"items":[],"counts":{"a":1}}`, "true|[]|?", `the key "a" is not an int`},
		{"key in two spellings", `{"counts":{"1":1,"1.0":2}}`, `! is not valid JSON: line 1: the key "1.0" is repeated, in another spelling`, ""},
		{"array", `[{}]`, "! holds an array, but must hold one JSON object", ""},
	})
	checkReads(t, JSONL, partOf(&item{}), []readCase{
		{"plain", "\n{\"id\":1,\"name\":\"a\"}\r\n \n{\"id\":2,\"name\":\"b\"}", "1|a|; 2|b|", ""},
		{"empty", "", "! is empty", ""},
		{"blank", "\n", "! has only blank lines", ""},
		{"array", "{}\n[{}]", "! is not valid JSON Lines: line 2: each line must hold one object, not an array", ""},
		{"two on a line", "{} {}", "! is not valid JSON Lines: line 1: more text follows the end of the value", ""},
		{"over two lines", "{}\n{\n}", "! is not valid JSON Lines: line 2: it ends before the value does", ""},
	})
	checkReads(t, JSONL, partOf[item](), []readCase{{"rightly empty", "", "", ""}})
}

func TestReadWholeFiles(t *testing.T) {
	checkReads(t, Text, recordOf(&note{Text: "x"}), []readCase{
		{"harmless", "\ufeffa \r\n\r\nb\r\n\n", "a \n\nb", ""},
		{"binary", "\x80", "! is not UTF-8: line 1 has the byte 0x80", ""},
		{"empty", "", "! is empty", ""},
	})
	checkReads(t, Text, recordOf(&note{Text: "x\n"}), []readCase{{"expected with a newline", "x", "x\n", ""}})
	checkReads(t, Text, recordOf(&note{}), []readCase{{"rightly empty", "", "", ""}})
	checkReads(t, Bytes, recordOf(&note{Text: "x"}), []readCase{{"exact", "\ufeff\x80\r\n", "\ufeff\x80\r\n", ""}})
}

func TestUnreadableLacksEverything(t *testing.T) {
	parts := []Part{partOf[item](), partOf[sale]()}
	tables := append(Unreadable("out", parts, "is missing"), Read(SQLite, "out", Content{Data: []byte("junk")}, parts, time.Time{})...)
	for i, got := range tables {
		if got.Problem() == "" || got.Label != "out" || got.Type != parts[i%2].Table.Type || got.Reading.Declared != len(got.Reading.Lacking) {
			t.Errorf("table %d: %q %+v", i, got.Label, got.Reading)
		}
	}
}

func TestHostileFilesAreRefusedInBoundedMemory(t *testing.T) {
	const size = 16 << 20
	var names strings.Builder
	for i := range 2 * limitFloor {
		fmt.Fprintf(&names, `"%d":0,`, i)
	}
	for _, c := range []struct {
		format           Format
		head, fill, want string
	}{
		{CSV, "", "\n", "has only blank lines"},
		{CSV, "ok\n", "1\n", "has more than 250000 rows"},
		{CSV, "ok\n", ",", "more than 2000 cells"},
		{CSV, "", `"""`, "CSV: line 1"},
		{CSV, "items\n", "[", "nests more than 64 levels"},
		{JSON, `[{"x":`, "[", "nests more than 64 levels"},
		{JSON, `[{"items":[`, "{},", "far more nested values"},
		{JSON, `[{"x":{` + names.String(), " ", "far more nested values"},
		{JSON, `[`, "{},", "has more than 250000 rows"},
		{JSONL, "", "{}\n", "has more than 250000 rows"},
	} {
		content := Content{Data: []byte(c.head + strings.Repeat(c.fill, size/len(c.fill)))}
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		got := Read(c.format, "out", content, []Part{partOf(&report{})}, time.Time{})[0]
		runtime.ReadMemStats(&after)
		if used := (after.TotalAlloc - before.TotalAlloc) >> 20; !strings.Contains(got.Problem(), c.want) || used > 100 {
			t.Errorf("%s of %.20q then %q: problem %q after %d MB", c.format, c.head, c.fill, got.Problem(), used)
		}
	}
}

func TestRowLimitIsExactAndFollowsTheExpectedRows(t *testing.T) {
	file := "text\n" + strings.Repeat("ab\n", limitFloor)
	if got := readOne(CSV, file, partOf[note]()); len(got.Rows) != limitFloor {
		t.Errorf("at the limit: %d rows, %q", len(got.Rows), got.Problem())
	}
	if got := readOne(CSV, file+"x", partOf[note]()); got.Problem() == "" {
		t.Error("one row past the limit was read")
	}
	if got := readOne(CSV, file+"x", partOf(make([]*note, limitFloor/2)...)); got.Problem() != "" {
		t.Errorf("with many rows expected: %s", got.Problem())
	}
}

func TestDeadline(t *testing.T) {
	part := partOf(&item{ID: 1})
	for _, f := range tableFormats {
		got := Read(f, "out", Content{Data: mustWrite(t, f, part)}, []Part{part}, time.Unix(1, 0))[0]
		if got.Problem() != "takes too long to read" {
			t.Errorf("%s: %s", f, summary(got))
		}
	}
}

func TestPiecesGiveWhatOneReaderGives(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	var plain, quoted, lines strings.Builder
	for i := range 40_000 {
		fmt.Fprintf(&plain, "%d,a name of some length,bad %d\n", i, i)
		fmt.Fprintf(&lines, "{\"id\":%d,\"size\":\"bad %d\"}\n", i, i)
		fmt.Fprintf(&quoted, "%d,looks like a row,1\n", i)
	}
	const header = "id,name,size\n"
	elements := strings.ReplaceAll(strings.TrimSpace(lines.String()), "\n", ",\n")
	for _, c := range []struct {
		format Format
		file   string
		rows   int
	}{
		{CSV, header + plain.String(), 40_000},
		{CSV, header + "1,\"" + quoted.String() + "\",2\n2,b,3", 2},
		{CSV, header + "0,5\" disk,1\n1,\"" + quoted.String() + "\",2\n2,b,3", 3}, // the lone quote misleads the cut
		{CSV, header + plain.String() + `1,"`, 0},
		{JSONL, lines.String(), 40_000},
		{JSONL, lines.String() + "{", 0},
		{JSON, "[" + elements + "]", 40_000},
		{JSON, strings.Repeat(" ", 1<<20) + `[{"id":1},{"id":2}]`, 2},
		{JSON, `[{"id":1,"extra":[` + elements + `]},{"id":2}]`, 2},
		{JSON, `[{"id":1,"name":"` + strings.Repeat("x", 1<<20) + `"}] {"id":2}]`, 0},
		{JSON, `[{"id":1,"name":"` + strings.Repeat("x", 1<<20) + `"} {"id":2}]`, 0},
		{JSON, "[" + elements + ",]", 0},
		{JSON, "[" + elements, 0},
	} {
		runtime.GOMAXPROCS(1)
		want := readOne(c.format, c.file, partOf(&item{}))
		runtime.GOMAXPROCS(4)
		got := readOne(c.format, c.file, partOf(&item{}))
		if len(got.Rows) != c.rows || summary(got) != summary(want) || flawsOf(got) != flawsOf(want) {
			t.Errorf("%s: got %.100q, want %.100q", c.format, summary(got), summary(want))
		}
		if len(got.Reading.Flaws) > 2*table.MaxFlaws {
			t.Errorf("%s: %d flaws kept", c.format, len(got.Reading.Flaws))
		}
	}
}
