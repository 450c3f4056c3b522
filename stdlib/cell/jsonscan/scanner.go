// Package jsonscan walks JSON that nobody vouches for, in bounded memory and time.
//
// It is jsontext with three additions: strings are sliced from the input where
// they need no unescaping, there are limits, and the first error sticks, so
// that a caller reads on and looks at Err once.
package jsonscan

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"
	"unsafe"

	"github.com/go-json-experiment/json/jsontext"
)

// MaxDepth is how deeply arrays and objects may nest.
const MaxDepth = 64

// Errors of input past a limit, as predicates of a file.
var (
	ErrTooDeep  = fmt.Errorf("nests more than %d levels deep", MaxDepth)
	ErrTooLarge = errors.New("holds far more nested values than expected")
	ErrTooSlow  = errors.New("takes too long to read")
)

// SyntaxError is a fault in the JSON itself.
type SyntaxError struct {
	Offset int // in bytes, from the start of the text given to Reset
	Reason string
}

func (e *SyntaxError) Error() string { return e.Reason }

// Scanner reads one JSON text at a time. The zero value has no limit but MaxDepth.
type Scanner struct {
	// MaxNames bounds the names of all open objects together, which are kept to find repeats.
	MaxNames int
	Deadline time.Time
	// Err is the first error since Reset.
	Err error

	text    string
	input   bytes.Buffer
	decoder jsontext.Decoder
	names   int
	outer   []int // names as it was when each open array or object began
	steps   int
}

// Reset starts on another text.
func (s *Scanner) Reset(text string) {
	s.text, s.Err, s.names, s.outer = text, nil, 0, s.outer[:0]
	// The decoder neither copies nor changes what a bytes.Buffer holds.
	s.input = *bytes.NewBuffer(unsafe.Slice(unsafe.StringData(text), len(text)))
	s.decoder.Reset(&s.input)
}

// Fail records an error, unless there is one already.
func (s *Scanner) Fail(err error) {
	if s.Err == nil {
		s.Err = err
	}
}

// Refuse records a SyntaxError at the current place.
func (s *Scanner) Refuse(reason string) { s.Fail(&SyntaxError{s.Offset(), reason}) }

// Offset is where the last token ended.
func (s *Scanner) Offset() int { return int(s.decoder.InputOffset()) }

// Peek gives the kind of the next token, or 0 after an error.
func (s *Scanner) Peek() jsontext.Kind {
	if s.Err != nil {
		return 0
	}
	kind := s.decoder.PeekKind()
	if kind == 0 {
		s.token()
	}
	return kind
}

// Open enters the array or object that comes next.
func (s *Scanner) Open() {
	s.token()
	if s.outer = append(s.outer, s.names); len(s.outer) > MaxDepth {
		s.Fail(ErrTooDeep)
	}
}

// More reports whether the open array or object has another member, and leaves it if not.
func (s *Scanner) More() bool {
	if s.steps++; s.steps%4096 == 0 && !s.Deadline.IsZero() && time.Now().After(s.Deadline) {
		s.Fail(ErrTooSlow)
	}
	kind := s.Peek()
	if kind != ']' && kind != '}' {
		return s.Err == nil
	}
	s.token()
	last := len(s.outer) - 1
	s.names, s.outer = s.outer[last], s.outer[:last]
	return false
}

// Name reads the name of an object's next member.
func (s *Scanner) Name() string {
	if s.names++; s.MaxNames > 0 && s.names > s.MaxNames {
		s.Fail(ErrTooLarge)
	}
	if s.Peek() != '"' {
		s.token()
		return ""
	}
	return Unquote(s.scalar())
}

// Value reads the next value, of any kind, and returns it as it is written.
func (s *Scanner) Value() string {
	kind := s.Peek()
	if kind != '[' && kind != '{' {
		return s.scalar()
	}
	s.Open()
	start := s.Offset() - 1
	for s.More() {
		if kind == '{' {
			s.Name()
		}
		s.Value()
	}
	if s.Err != nil {
		return ""
	}
	return s.text[start:s.Offset()]
}

// End checks that only white space is left.
func (s *Scanner) End() {
	rest := strings.TrimLeft(s.text[s.Offset():], " \t\r\n")
	if rest != "" {
		s.Fail(&SyntaxError{len(s.text) - len(rest), "more text follows the end of the value"})
	}
}

// Unquote gives the contents of a string that Value returned.
func Unquote(quoted string) string {
	if len(quoted) < 2 {
		return ""
	}
	if strings.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1]
	}
	plain, _ := jsontext.AppendUnquote(nil, quoted) // the scanner has validated it
	return unsafe.String(unsafe.SliceData(plain), len(plain))
}

func (s *Scanner) scalar() string {
	if s.Err != nil {
		return ""
	}
	raw, err := s.decoder.ReadValue()
	if err != nil {
		s.explain(err)
		return ""
	}
	end := s.Offset()
	return s.text[end-len(raw) : end]
}

func (s *Scanner) token() {
	if s.Err != nil {
		return
	}
	if _, err := s.decoder.ReadToken(); err != nil {
		s.explain(err)
	}
}

func (s *Scanner) explain(err error) {
	var syntax *jsontext.SyntacticError
	if !errors.As(err, &syntax) || errors.Is(err, io.ErrUnexpectedEOF) {
		s.Fail(&SyntaxError{len(s.text), "it ends before the value does"})
		return
	}
	offset := min(int(syntax.ByteOffset), len(s.text))
	reason := syntax.Err.Error()
	switch rest := s.text[offset:]; {
	case errors.Is(err, jsontext.ErrDuplicateName):
		reason = fmt.Sprintf("the key %.60q is repeated", syntax.JSONPointer.LastToken())
	case strings.HasPrefix(rest, "NaN"), strings.HasPrefix(rest, "Infinity"):
		reason = "NaN and Infinity are not JSON numbers"
	}
	s.Fail(&SyntaxError{offset, reason})
}
