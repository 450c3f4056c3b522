// Package jsonl reads JSON and JSON Lines that other programs wrote, and says
// what is wrong with them in the terms of JSON, not of Go.
package jsonl

import (
	"bufio"
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"iter"
	"reflect"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Line is a line that is not blank. Its Text is good until the next line is read.
type Line struct {
	Number int // from 1
	Text   []byte
}

// Lines gives each line as soon as it is whole, from UTF-8 or whatever a byte
// order mark says. An error, such as a line of more than limit bytes, comes last.
func Lines(r io.Reader, limit int) iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		scanner := bufio.NewScanner(asUTF8(bufio.NewReaderSize(r, 64<<10))) // which alone would ask for 4 KiB at a time
		scanner.Buffer(nil, limit)
		searched := 0 // so that a long line is not searched again after every read
		scanner.Split(func(data []byte, atEOF bool) (int, []byte, error) {
			if !atEOF && bytes.IndexByte(data[searched:], '\n') < 0 {
				searched = len(data)
				return 0, nil, nil
			}
			searched = 0
			return bufio.ScanLines(data, atEOF)
		})
		number := 1
		for ; scanner.Scan() && scanner.Err() == nil; number++ { // a failed read leaves half a line
			// Files that were joined have a mark at the start of each part.
			text := bytes.TrimSpace(bytes.TrimPrefix(scanner.Bytes(), []byte("\ufeff")))
			if len(text) > 0 && !yield(Line{number, text}, nil) {
				return
			}
		}
		if err := scanner.Err(); errors.Is(err, bufio.ErrTooLong) {
			yield(Line{Number: number}, fmt.Errorf("the line is longer than %d MiB", limit>>20))
		} else if err != nil {
			yield(Line{Number: number}, err)
		}
	}
}

func asUTF8(r io.Reader) io.Reader { return transform.NewReader(r, unicode.BOMOverride(transform.Nop)) }

// ErrSyntax is wrapped by the error for text that is not JSON at all.
var ErrSyntax = errors.New("not JSON")

// A model can write half of a surrogate pair, and Python passes it on. It becomes U+FFFD.
var lenient = jsontext.AllowInvalidUTF8(true)

var (
	strict  = json.JoinOptions(lenient, json.RejectUnknownMembers(true))
	ordered = json.JoinOptions(lenient, json.Deterministic(true))
)

// Decode reads one value, and passes over the fields that it does not know.
func Decode(text []byte, value any) error { return explain(json.Unmarshal(text, value, lenient)) }

// DecodeStrictly refuses them.
func DecodeStrictly(text []byte, value any) error {
	return explain(json.Unmarshal(text, value, strict))
}

func explain(err error) error {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("%w at byte %d: %.200s", ErrSyntax, syntax.ByteOffset+1, syntax.Err.Error())
	}
	wrong, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return err
	}
	place := "the value"
	if wrong.JSONPointer != "" {
		place = fmt.Sprintf("%.100q", strings.TrimPrefix(string(wrong.JSONPointer), "/"))
	}
	if errors.Is(err, json.ErrUnknownName) {
		return fmt.Errorf("%s is not a known field", place)
	}
	return fmt.Errorf("%s must be %s", place, describe(wrong.GoType))
}

func describe(t reflect.Type) string {
	switch t {
	case nil:
		return "of another type"
	case reflect.TypeFor[time.Time]():
		return "a time such as 2026-01-31T23:59:00Z"
	case reflect.TypeFor[[]byte]():
		return "a string in base64"
	}
	switch t.Kind() {
	case reflect.Bool:
		return "true or false"
	case reflect.String:
		return "a string"
	case reflect.Float64:
		return "a finite number"
	case reflect.Int, reflect.Int64, reflect.Uint64:
		return "a whole number"
	case reflect.Slice:
		return "a list"
	case reflect.Struct, reflect.Map:
		return "an object"
	}
	return "of another type"
}

// Encode gives a value as one line, without its end. Maps are in the order of their keys.
func Encode(value any) ([]byte, error) { return json.Marshal(value, ordered) }

// EncodeTo is [Encode] into a buffer, which spares a large value its copies.
func EncodeTo(buffer *bytes.Buffer, value any) error {
	return json.MarshalWrite(buffer, value, ordered)
}
