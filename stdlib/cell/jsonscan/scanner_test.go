package jsonscan

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
)

func manyNames(from, to int) string {
	var members []string
	for i := from; i < to; i++ {
		members = append(members, fmt.Sprintf(`"n%d":%d`, i, i))
	}
	return strings.Join(members, ",")
}

var samples = []string{
	`[{"a":1,"b":-0.5e+3},{"a":"x","b":null},{"b":true,"a":[false,{"a":{}}]}, {"a":1,"\u0062":2} ]`,
	`[{"a":1,"b":2},{"a":1,"a":2}]`, `[{"a":1,"b":2},{"b":1,"b":2}]`, `[{"a":1,"b":2},{"a":1,"b":2,"\u0061":3}]`,
	`{"é \" \\":"\\\" \ud83d\ude00 !\n", "": [[], [1, 2E7]]}`, `"\ud83d"`, "\"\xff\"", "\"\t\"", "\"\x7f\"", `"\\"`, `"\"`,
	"01", "-", "1.", ".5", "1e", "-0", "+1", "nul", "nulll", "[1,]", `{"a":1,}`, `{"a"}`, `{1:2}`, "[}", "{]", "[1 2]", "\x00", "[1]\x00", " \r\n\t1 ",
	"[{" + manyNames(0, 40) + "},{" + manyNames(0, 40) + "},{" + manyNames(0, 35) + "," + manyNames(36, 45) + `,"n35":0}]`,
	"[{" + manyNames(0, 40) + "},{" + manyNames(0, 38) + `,"n36":0}]`,
	"[{" + manyNames(0, 40) + "},{" + manyNames(2, 60) + `,"n3":0}]`,
}

// walk reads a value as a caller does. Numbers stay text, since some overflow a double.
func walk(s *Scanner) any {
	switch s.Peek() {
	case '[':
		list := []any{}
		for s.Open(); s.More(); {
			list = append(list, walk(s))
		}
		return list
	case '{':
		object := map[string]any{}
		for s.Open(); s.More(); {
			name := s.Name()
			object[name] = walk(s)
		}
		return object
	case '"':
		s.Value()
		return s.Contents()
	}
	return jsontext.Value(s.Value())
}

// agrees holds a scanner, which may remember earlier texts, to jsontext.
func agrees(t *testing.T, s *Scanner, text string) {
	t.Helper()
	valid := jsontext.Value(text).IsValid()
	s.Reset(text)
	written := s.Value()
	if s.End(); errors.Is(s.Err, ErrTooDeep) {
		return
	}
	if valid != (s.Err == nil) || valid && written != strings.Trim(text, " \t\r\n") {
		t.Fatalf("%q: jsontext finds it valid: %v, but the scanner skips %q, with the error %v", text, valid, written, s.Err)
	}
	s.Reset(text)
	read := walk(s)
	if s.End(); valid != (s.Err == nil) {
		t.Fatalf("%q: jsontext finds it valid: %v, but walking it gives %v", text, valid, s.Err)
	}
	var got, want any
	if valid && json.Unmarshal([]byte(text), &want) == nil {
		again, err := json.Marshal(read)
		if err = errors.Join(err, json.Unmarshal(again, &got)); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%q is read as %s: %v", text, again, err)
		}
	}
}

func FuzzScanner(f *testing.F) {
	for i, text := range samples {
		f.Add(samples[(i+1)%len(samples)], text)
	}
	f.Fuzz(func(t *testing.T, first, second string) {
		var s Scanner
		agrees(t, &s, first)
		agrees(t, &s, second)
	})
}

func TestLongObjectsLeaveNoNameBehind(t *testing.T) {
	var s Scanner
	long := manyNames(0, maxRemembered+10)
	for _, text := range []string{"{" + long + "}", "{" + long + "}", "{" + long, "{" + long + "}", "{" + long + `,"n2005":0}`, "{" + long + "}"} {
		agrees(t, &s, text)
	}
}

func TestEditedSamples(t *testing.T) {
	const alphabet = `{}[]",:\ abnu0123.e-`
	var s Scanner
	random := rand.New(rand.NewPCG(1, 2))
	for range 10_000 {
		text := samples[random.IntN(len(samples))]
		for range random.IntN(3) {
			at := random.IntN(len(text) + 1)
			text = text[:at] + alphabet[random.IntN(len(alphabet)):][:random.IntN(2)] + text[min(at+random.IntN(2), len(text)):]
		}
		agrees(t, &s, text)
	}
}
