package format

import (
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"strings"

	"github.com/tev/tev/stdlib/cell/jsonscan"
	"github.com/tev/tev/stdlib/table"
)

func readJSON(text string, part Part, within limits) (result, error) {
	t := part.Table.Type
	r, err := collectRuns(text, 0, likeFirstRow(text, part.Record), t, within, func(c *collector, start, end int) error {
		switch start {
		case 0:
			return eachObject(&c.JSON, text, end, part.Record, c.object)
		case end:
			return nil
		}
		c.JSON.ResetInArray(text[start:])
		return eachElement(&c.JSON, text[start:], end-start, c.object)
	})
	return excuseOptional(r, t), err
}

// likeFirstRow guesses that a row starts wherever the text goes on as the first row does, up to its first value.
func likeFirstRow(text string, record bool) cutter {
	_, first, _ := strings.Cut(text[:min(len(text), 256)], "{")
	name, _, found := strings.Cut(first, ":")
	return func(_, rest string) int {
		if record || !found {
			return -1
		}
		return strings.Index(rest, "{"+name+":")
	}
}

func readJSONL(text string, part Part, within limits) (result, error) {
	t := part.Table.Type
	r, err := collectRuns(text, 0, afterLine, t, within, func(c *collector, start, end int) error {
		return eachLine(&c.JSON, text[:end], start, c.object)
	})
	if err == nil && len(r.rows) == 0 && len(part.Table.Rows) > 0 {
		err = errors.New("has only blank lines")
	}
	return excuseOptional(r, t), err
}

func (c *collector) object() error {
	row, err := c.next()
	if err == nil {
		c.Row(c.rowType, row, c.found)
	}
	return err
}

// excuseOptional counts as found the fields that no row had to name.
func excuseOptional(r result, t *table.Type) result {
	for i := range r.found {
		r.found[i] = r.found[i] || len(r.rows) == 0 || t.Columns[i].Type.Kind == table.Optional
	}
	return r
}

var kindNames = map[jsontext.Kind]string{
	'{': "an object", '[': "an array", '"': "a string", '0': "a number", 't': "true", 'f': "false", 'n': "null",
}

// eachObject calls read at the one object of a record, or at each object of a JSON array that lies before end.
func eachObject(s *jsonscan.Scanner, text string, end int, record bool, read func() error) error {
	s.Reset(text)
	switch kind := s.Peek(); {
	case s.Err != nil:
	case record && kind != '{':
		return fmt.Errorf("holds %s, but must hold one JSON object", kindNames[kind])
	case !record && kind != '[':
		return fmt.Errorf("holds %s, but must hold a JSON array of objects", kindNames[kind])
	case record:
		s.Fail(read())
	default:
		s.Open()
		return eachElement(s, text, end, read)
	}
	s.End()
	return placeJSONError(s.Err, "JSON", text, 0)
}

var errBadCut = errors.New("was cut where no row starts")

// eachElement calls read at the objects of the open array, up to one that starts at end, or else to the text's own end.
func eachElement(s *jsonscan.Scanner, text string, end int, read func() error) error {
	for n := 1; s.More(); n++ {
		switch kind := s.Peek(); {
		case s.Offset() == end:
			return nil
		case s.Offset() > end:
			return errBadCut
		case kind != '{':
			return fmt.Errorf("has %s as element %d, but each row must be an object", kindNames[kind], n)
		}
		s.Fail(read())
	}
	if s.End(); s.Err == nil && end < len(text) {
		return errBadCut
	}
	return placeJSONError(s.Err, "JSON", text, 0)
}

// eachLine calls read at the object on each line of text[start:] that is not blank.
func eachLine(s *jsonscan.Scanner, text string, start int, read func() error) error {
	for {
		rest := strings.TrimLeft(text[start:], " \t\r\n")
		if start = len(text) - len(rest); rest == "" {
			return nil
		}
		line, _, _ := strings.Cut(rest, "\n")
		s.Reset(line)
		if kind := s.Peek(); kind == '{' {
			s.Fail(read())
		} else {
			s.Refuse(fmt.Sprintf("each line must hold one object, not %s", kindNames[kind]))
		}
		if s.End(); s.Err != nil {
			return placeJSONError(s.Err, "JSON Lines", text, start)
		}
		start += len(line)
	}
}

func placeJSONError(err error, syntax, text string, start int) error {
	if fault := (*jsonscan.SyntaxError)(nil); errors.As(err, &fault) {
		return malformed(syntax, text, start+fault.Offset, err)
	}
	return err
}
