// Package diag holds source positions and the mistakes found at them, as data.
package diag

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// File is a source file, without its byte order mark and with LF line ends.
type File struct {
	Name string
	Text string
}

// NewFile normalises what editors add, which changes no line or column.
func NewFile(name string, content []byte) *File {
	text := strings.TrimPrefix(string(content), "\ufeff")
	return &File{name, strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)}
}

// Span is the bytes of a file from Start up to, but not including, End.
type Span struct {
	File       *File
	Start, End int
}

// Text is the source that the span covers.
func (s Span) Text() string { return s.File.Text[s.Start:s.End] }

// To stretches the span to the end of a later one.
func (s Span) To(last Span) Span { return Span{s.File, s.Start, last.End} }

// Position is where the span starts. Both numbers count from 1, and columns count characters.
func (s Span) Position() (line, column int) {
	before := s.File.Text[:s.Start]
	return strings.Count(before, "\n") + 1, utf8.RuneCountInString(before[s.lineStart():]) + 1
}

// String gives FILE:LINE:COL.
func (s Span) String() string {
	line, column := s.Position()
	return fmt.Sprintf("%s:%d:%d", s.File.Name, line, column)
}

func (s Span) lineStart() int { return strings.LastIndexByte(s.File.Text[:s.Start], '\n') + 1 }
