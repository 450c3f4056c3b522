// Package jsonscan walks JSON that nobody vouches for, in bounded memory and time.
//
// It accepts just what jsontext does, several times as fast on rows: strings are sliced from
// the input, and an object that has the names of the one before it is not searched for repeats.
// jsontext decodes the escapes and words the faults. The first error sticks, so that a caller
// reads on and looks at Err once.
package jsonscan

import (
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"strings"
	"time"
)

// MaxDepth is how deeply arrays and objects may nest.
const MaxDepth = 64

// Errors of input past a limit, as predicates of a file.
var (
	ErrTooDeep  = fmt.Errorf("nests more than %d levels deep", MaxDepth)
	ErrTooLarge = errors.New("holds far more nested values than expected")
	ErrTooSlow  = errors.New("takes too long to read")
)

// Scanner reads one JSON text at a time. The zero value has no limit but MaxDepth.
type Scanner struct {
	// MaxNames bounds the names of all open objects together, which are kept to find repeats.
	MaxNames int
	Deadline time.Time
	// Err is the first error since Reset.
	Err error

	text     string
	at       int
	contents string // of the latest string
	depth    int
	top      *level
	levels   []level
	names    int
	steps    int
}

// A level is an open array or object, or the last that was open at its depth.
type level struct {
	closer      byte
	members     int
	namesBefore int
	names       nameList
}

func (l *level) forgetMany() {
	if l.members > maxRemembered {
		l.names = nameList{}
	}
}

// Reset starts on another text.
func (s *Scanner) Reset(text string) { s.text, s.at, s.Err, s.names, s.depth = text, 0, nil, 0, 0 }

// ResetInArray starts on the rest of an array, from one of its elements.
func (s *Scanner) ResetInArray(rest string) {
	s.Reset(rest)
	s.push(']')
}

// Fail records an error, unless there is one already.
func (s *Scanner) Fail(err error) {
	if s.Err == nil {
		s.Err = err
	}
}

// Refuse records a SyntaxError at the current place.
func (s *Scanner) Refuse(reason string) { s.Fail(&SyntaxError{s.at, reason}) }

// Offset is how far the text has been read. After Peek or More, that is up to the next value.
func (s *Scanner) Offset() int { return s.at }

var kinds = [256]jsontext.Kind{
	'{': '{', '[': '[', '"': '"', 't': 't', 'f': 'f', 'n': 'n',
	'-': '0', '0': '0', '1': '0', '2': '0', '3': '0', '4': '0', '5': '0', '6': '0', '7': '0', '8': '0', '9': '0',
}

// Peek gives the kind of the next value, or 0 after an error.
func (s *Scanner) Peek() jsontext.Kind {
	if kind := kinds[s.next()]; kind != 0 && s.Err == nil {
		return kind
	}
	s.malformed()
	return 0
}

// next skips white space, and gives the byte after it, or 0 at the end.
func (s *Scanner) next() byte {
	for ; s.at < len(s.text); s.at++ {
		if c := s.text[s.at]; c > ' ' || c != ' ' && c != '\n' && c != '\t' && c != '\r' {
			return c
		}
	}
	return 0
}

// Open enters the array or object that Peek has found.
func (s *Scanner) Open() {
	switch {
	case s.Err != nil:
	case s.depth == MaxDepth:
		s.Fail(ErrTooDeep)
	default:
		s.push(s.text[s.at] + 2) // in ASCII, either closing bracket
		s.at++
	}
}

func (s *Scanner) push(closer byte) {
	if s.depth == len(s.levels) {
		s.levels = append(s.levels, level{})
	}
	s.top = &s.levels[s.depth]
	s.top.forgetMany() // an error may have left it open
	s.top.closer, s.top.members, s.top.namesBefore = closer, 0, s.names
	s.depth++
}

func (s *Scanner) pop() {
	s.top.forgetMany()
	s.at, s.names, s.depth = s.at+1, s.top.namesBefore, s.depth-1
	s.top = &s.levels[max(s.depth-1, 0)]
}

// More reports whether the open array or object has another member, and leaves it if not.
func (s *Scanner) More() bool {
	if s.steps++; s.steps%4096 == 0 && !s.Deadline.IsZero() && time.Now().After(s.Deadline) {
		s.Fail(ErrTooSlow)
	}
	if s.Err != nil {
		return false
	}
	switch c := s.next(); {
	case c == s.top.closer:
		s.pop()
		return false
	case s.top.members == 0:
	case c == ',':
		s.at++
	default:
		s.malformed()
	}
	s.top.members++
	return s.Peek() != 0
}

// Name reads the name of the member that More has found.
func (s *Scanner) Name() string {
	if s.names++; s.MaxNames > 0 && s.names > s.MaxNames {
		s.Fail(ErrTooLarge)
	}
	if s.Err != nil {
		return ""
	}
	start, list, i := s.at, &s.top.names, s.top.members-1
	if i < len(list.names) && strings.HasPrefix(s.text[start:], list.names[i].written) {
		s.at, s.contents = start+len(list.names[i].written), list.names[i].plain
	} else if s.text[start] != '"' || !s.skipString() || !list.put(i, name{s.text[start:s.at], s.contents}) {
		s.malformed()
		return ""
	}
	if s.next() != ':' {
		s.malformed()
		return ""
	}
	s.at++
	return s.contents
}

// Value reads the next value, of any kind, and returns it as it is written.
func (s *Scanner) Value() string {
	kind := s.Peek()
	start, sound := s.at, true
	switch kind {
	case '"':
		sound = s.skipString()
	case '0':
		sound = s.skipNumber()
	case 't':
		sound = s.skipWord("true")
	case 'f':
		sound = s.skipWord("false")
	case 'n':
		sound = s.skipWord("null")
	default:
		for s.Open(); s.More(); s.Value() {
			if kind == '{' {
				s.Name()
			}
		}
	}
	if !sound || s.Err != nil {
		s.malformed()
		return ""
	}
	return s.text[start:s.at]
}

// Contents is what the string that Value has just read stands for.
func (s *Scanner) Contents() string { return s.contents }

// End checks that only white space is left.
func (s *Scanner) End() {
	if s.next(); s.at < len(s.text) {
		s.Refuse("more text follows the end of the value")
	}
}
