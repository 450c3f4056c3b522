package renumber_test

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/tev/tev/stdlib/format"
	"github.com/tev/tev/stdlib/renumber"
	"github.com/tev/tev/stdlib/score"
	"github.com/tev/tev/stdlib/table"
	"github.com/tev/tev/stdlib/value"
	"github.com/tev/tev/stdlib/verify"
)

type person struct {
	_    [1]byte
	SK   int64
	Name string
	Boss value.Optional[int64]
}

func (*person) Describe() (string, []table.Column) {
	return "person", []table.Column{{Name: "sk", Surrogate: true}, {Name: "name", Key: true}, {Name: "boss", References: "people"}}
}

type account struct {
	_     [1]byte
	SK    string
	Owner int64
	Kind  string
}

func (*account) Describe() (string, []table.Column) {
	return "account", []table.Column{{Name: "sk", Surrogate: true}, {Name: "owner", Key: true, References: "people"}, {Name: "kind", Key: true, References: "kinds"}}
}

type payment struct {
	_       [1]byte
	ID      int64
	Account string
}

func (*payment) Describe() (string, []table.Column) {
	return "payment", []table.Column{{Name: "id", Key: true}, {Name: "account", References: "accounts"}}
}

type kind struct {
	_    [1]byte
	Name string
}

func (*kind) Describe() (string, []table.Column) {
	return "kind", []table.Column{{Name: "name", Key: true}}
}

type folder struct {
	_          [1]byte
	SK, Parent int64
	Name       string
}

func (*folder) Describe() (string, []table.Column) {
	return "folder", []table.Column{{Name: "sk", Surrogate: true}, {Name: "parent", Key: true, References: "folders"}, {Name: "name", Key: true}}
}

func file[R any](name, header, got, want string) []renumber.Part {
	read := func(rows string) *table.Table {
		content := format.Content{Data: []byte(strings.ReplaceAll(header+" "+rows, " ", "\n"))}
		parts := []format.Part{{Name: name, Table: &table.Table{Type: table.TypeOf[*R]()}}}
		return format.Read(format.CSV, name, content, parts, time.Now().Add(time.Minute))[0]
	}
	return []renumber.Part{{Name: name, Got: read(got), Want: read(want)}}
}

// bank lists each table before those that it refers to.
func bank(people, accounts, payments string) [][]renumber.Part {
	return [][]renumber.Part{
		file[payment]("payments", "id,account", payments, "1,A 2,B"),
		file[kind]("kinds", "name", "cash", "cash"),
		file[account]("accounts", "sk,owner,kind", accounts, "A,1,cash B,2,cash"),
		file[person]("people", "sk,name,boss", people, "1,ann,2 2,bob,"),
	}
}

// expect renumbers the files. The scorer's notes must hold every piece of notes, and the verifier must agree.
func expect(t *testing.T, files [][]renumber.Part, notes ...string) {
	t.Helper()
	renumber.Apply(files)
	n := &score.Notes{}
	for _, parts := range files {
		got, want := parts[0].Got, parts[0].Want
		if same, why := verify.Same(got, want, false); same != (score.Match(n, got, want).F1 == 1) {
			t.Errorf("the verifier disagrees on %s: %s", got.Label, why)
		}
	}
	for _, note := range notes {
		if !strings.Contains(n.String(), note) {
			t.Errorf("the notes are\n%s\nwant\n%s", n, note)
		}
	}
	if notes == nil && n.String() != "" {
		t.Error(n)
	}
}

func TestUnitsJoinOnlyFilesThatASurrogateLinks(t *testing.T) {
	if units := renumber.Units(bank("", "", "")); !reflect.DeepEqual(units, [][]int{{0, 2, 3}, {1}}) {
		t.Errorf("got %v", units)
	}
}

func TestAnyUniqueNumberingIsRight(t *testing.T) {
	expect(t, bank("1,ann,2 2,bob,", "A,1,cash B,2,cash", "1,A 2,B"))
	expect(t, bank("1,bob, 2,ann,1", "A,1,cash B,2,cash", "1,B 2,A"))
	const low, high = "-9223372036854775808", "9223372036854775807"
	expect(t, bank(low+",ann,"+high+" "+high+",bob,", "x,"+high+",cash y,"+low+",cash", "2,x 1,y"))
}

func TestTheExpectedNumbersOnTheWrongRowsAreWrong(t *testing.T) {
	expect(t, bank("1,bob, 2,ann,1", "A,1,cash B,2,cash", "1,A 2,B"),
		`row id=1: account is accounts(owner=people(name="bob"), kind="cash"), wanted accounts(owner=people(name="ann"), kind="cash")`)
}

func TestAnUnexpectedRowNeverTakesAnExpectedNumber(t *testing.T) {
	expect(t, bank("1,ann,2 2,eve,", "A,1,cash B,2,cash", "1,A 2,B"),
		`boss is people(name="eve"), wanted people(name="bob")`, "payments has 1 of 2", `row owner=people(name="eve"), kind="cash" is extra`)
}

func TestDanglingAndRepeatedNumbersAreAbsent(t *testing.T) {
	expect(t, bank("1,ann,7 2,bob,", "A,1,cash B,2,cash", "1,A 2,C"), "7 refers to no row of people", `"C" refers to no row of accounts`)
	expect(t, bank("1,ann,1 1,bob,", "A,1,cash B,1,cash", "1,A 2,B"),
		"people has 0 of 2", "1 is in several rows of people", "1 refers to several rows of people", "payments has 0 of 2")
	expect(t, bank("", "A,1,cash B,2,cash", "1,A 2,B"), "accounts has 0 of 2", "payments has 0 of 2")
}

func TestAKeyMayReferToItsOwnTable(t *testing.T) {
	tree := func(got string) [][]renumber.Part {
		return [][]renumber.Part{file[folder]("folders", "sk,parent,name", got, "1,1,root 2,1,a 3,2,a 4,4,other")}
	}
	expect(t, tree("1,2,a 2,4,a 3,3,other 4,4,root"))
	expect(t, tree("1,1,root 2,3,a 3,2,a 4,4,other"), "folders has 2 of 4", "cycle of keys")
}
