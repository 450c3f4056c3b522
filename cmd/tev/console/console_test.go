package console

import (
	"encoding/json"
	"strings"
	"testing"
)

const hostile = "a\x1b]0;title\x07\u009b2J\u202e\x7f\rb"

func TestNothingActsOnATerminal(t *testing.T) {
	var out strings.Builder
	c := &Console{out: &out, err: &out}
	c.Printf("%s", hostile+"\xff")
	c.Notef("%s", hostile)
	c.Table([]string{"x", "y"}, [][]string{{"1\n2", hostile}})
	const spelt = `a\x1b]0;title\a\u009b2J\u202e\x7f\rb`
	if want := spelt + "\uFFFD\n" + spelt + "\n\nx     y\n1\\n2  " + spelt + "\n"; out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}

	out.Reset()
	c.JSON(hostile)
	var back string
	if err := json.Unmarshal([]byte(out.String()), &back); err != nil || back != hostile || strings.ContainsAny(out.String(), "\x1b\u009b\u202e\x7f") {
		t.Errorf("got %q, %v", out.String(), err)
	}
}

func TestTableWrapsOnATerminal(t *testing.T) {
	var out strings.Builder
	(&Console{out: &out, width: 37}).Table([]string{"node", "reason"}, [][]string{{"sums", "row 7 has cents 12, and the right value is 13"}})
	if want := "\nnode  reason\nsums  row 7 has cents 12, and the\n      right value is 13\n"; out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}

func TestProgressDrawsOnlyOnATerminal(t *testing.T) {
	for _, animated := range []bool{false, true} {
		var out strings.Builder
		step := (&Console{err: &out, animated: animated}).Progress("generating", 3)
		step()
		if text := out.String(); strings.Contains(text, "\r") != animated || !strings.Contains(text, "generating") {
			t.Errorf("animated %v: got %q", animated, text)
		}
	}
}
