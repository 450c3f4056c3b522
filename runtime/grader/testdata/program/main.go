// Command program is a family's program whose grading an output can crash or hang.
//
// Its outputs a, b and c each want a row for each word of the task's state.
package main

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/tev/tev/stdlib/format"
	"github.com/tev/tev/stdlib/grade"
	"github.com/tev/tev/stdlib/score"
	"github.com/tev/tev/stdlib/table"
	"github.com/tev/tev/stdlib/wire"
	"github.com/tev/tev/stdlib/worker"
)

type row struct {
	_    [1]byte
	Word string
}

func (*row) Describe() (string, []table.Column) {
	return "row", []table.Column{{Name: "word", Key: true}}
}

func main() {
	worker.Main(worker.Program{Family: "test", Revision: "r1", Generate: generate, Load: load})
}

func generate(request wire.Generate, _ func(wire.Run, []byte) []byte) (*wire.Task, [][]byte, *wire.Failure) {
	obey(request.Tier)
	if request.Tier == "database" {
		return roundTrip()
	}
	fmt.Println("this must not reach the stream")
	_, err := os.Open(".")
	return &wire.Task{Instruction: fmt.Sprint(len(os.Environ()), " ", err)}, [][]byte{make([]byte, request.Seed)}, nil
}

// roundTrip shows that SQLite needs nothing that the confinement forbids.
func roundTrip() (*wire.Task, [][]byte, *wire.Failure) {
	parts := []format.Part{{Name: "words", Table: &table.Table{Type: table.TypeOf[*row](), Rows: table.Erase([]*row{{Word: "one"}})}}}
	data, err := format.Write(format.SQLite, parts)
	if err != nil {
		return nil, nil, &wire.Failure{Message: err.Error()}
	}
	got := format.Read(format.SQLite, "words.db", format.Content{Data: data}, parts, time.Now().Add(time.Minute))[0]
	return &wire.Task{Instruction: fmt.Sprint(len(got.Rows), got.Problem())}, nil, nil
}

func obey(word string) {
	switch word {
	case "crash":
		panic("told to crash")
	case "hang":
		spin()
	}
}

//go:noinline
func spin() {
	for { //nolint:staticcheck // the hang under test
	}
}

func load(state []byte) (*grade.Rubric, error) {
	if len(state) == 0 {
		return nil, errors.New("the state is empty")
	}
	text := string(state)
	want := &table.Table{Type: table.TypeOf[*row](), Label: "want"}
	for word := range strings.FieldsSeq(text) {
		want.Rows = append(want.Rows, table.Row(&row{Word: word}))
	}
	r := &grade.Rubric{}
	for _, name := range []string{"a", "b", "c"} {
		r.Outputs = append(r.Outputs, grade.Output{Name: name, Path: name, Format: format.CSV, Parts: []format.Part{{Name: name, Table: want}}})
		r.Nodes = append(r.Nodes, grade.Node{Name: name, Weight: 1, Reads: []string{name}, Score: func(g *grade.Got) float64 {
			obey(text)
			obey(word(g, name))
			return score.Match(g.Notes, g.Table(name, 0), want).F1
		}})
	}
	r.Nodes = append(r.Nodes, grade.Node{Name: "together", Reads: []string{"a", "b"}, Score: func(g *grade.Got) float64 {
		if word(g, "a") == "cr" && word(g, "b") == "ash" {
			obey("crash")
		}
		return 1
	}})
	return r, nil
}

func word(g *grade.Got, output string) string {
	if rows := table.Restore[row](g.Table(output, 0).Rows); len(rows) > 0 {
		return rows[0].Word
	}
	return ""
}
