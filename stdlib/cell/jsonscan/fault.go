package jsonscan

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"strings"
)

// SyntaxError is a fault in the JSON itself.
type SyntaxError struct {
	Offset int // in bytes, from the start of the text given to Reset
	Reason string
}

func (e *SyntaxError) Error() string { return e.Reason }

// malformed has jsontext say what is wrong. It stops where the scanner did, and so keeps within the same limits.
func (s *Scanner) malformed() {
	if s.Err != nil {
		return
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(bytesOf(s.text)))
	_, err := decoder.ReadToken()
	for err == nil && decoder.StackDepth() > 0 {
		_, err = decoder.ReadToken()
	}
	var syntax *jsontext.SyntacticError
	if !errors.As(err, &syntax) || errors.Is(err, io.ErrUnexpectedEOF) {
		s.Err = &SyntaxError{len(s.text), "it ends before the value does"}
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
	s.Err = &SyntaxError{offset, reason}
}
