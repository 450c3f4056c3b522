package jsonscan

import (
	"encoding/json/jsontext"
	"strings"
	"unicode/utf8"
	"unsafe"
)

// Each of these moves past the value that starts at s.at, and reports whether it is sound.

func (s *Scanner) skipWord(word string) bool {
	if !strings.HasPrefix(s.text[s.at:], word) {
		return false
	}
	s.at += len(word)
	return true
}

func (s *Scanner) skipNumber() bool {
	s.skipOneOf('-', '-')
	sound := s.skipOneOf('0', '0') || s.skipDigits()
	if s.skipOneOf('.', '.') {
		sound = s.skipDigits() && sound
	}
	if s.skipOneOf('e', 'E') {
		s.skipOneOf('+', '-')
		sound = s.skipDigits() && sound
	}
	return sound
}

func (s *Scanner) skipOneOf(a, b byte) bool {
	if s.at < len(s.text) && (s.text[s.at] == a || s.text[s.at] == b) {
		s.at++
		return true
	}
	return false
}

func (s *Scanner) skipDigits() (found bool) {
	text, i := s.text, s.at
	for i < len(text) && text[i]-'0' <= 9 {
		i++
	}
	found, s.at = i > s.at, i
	return found
}

var standsForItself = func() (in [256]bool) {
	for c := ' '; c < 256; c++ {
		in[c] = c != '"' && c != '\\'
	}
	return in
}()

// skipString also sets s.contents.
func (s *Scanner) skipString() bool {
	text, i, bits := s.text[s.at:], 1, byte(0)
	for ; i < len(text) && standsForItself[text[i]]; i++ {
		bits |= text[i]
	}
	if i < len(text) && text[i] == '"' {
		s.at, s.contents = s.at+i+1, text[1:i]
		return bits < utf8.RuneSelf || utf8.ValidString(s.contents)
	}
	quoted := text[:closingQuote(text, i)]
	plain, err := jsontext.AppendUnquote(nil, bytesOf(quoted))
	s.at, s.contents = s.at+len(quoted), unsafe.String(unsafe.SliceData(plain), len(plain))
	return err == nil
}

// closingQuote gives the offset just past the first quote from i on that is not escaped, or else the end.
func closingQuote(text string, i int) int {
	for {
		next := strings.IndexByte(text[i:], '"')
		if next < 0 {
			return len(text)
		}
		run := text[i : i+next]
		if i += next + 1; (len(run)-len(strings.TrimRight(run, `\`)))%2 == 0 {
			return i
		}
	}
}

// bytesOf is for jsontext, which does not change what it reads.
func bytesOf(text string) []byte { return unsafe.Slice(unsafe.StringData(text), len(text)) }
