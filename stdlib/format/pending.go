package format

import (
	"errors"
	"time"

	"github.com/tev/tev/stdlib/table"
)

// These signatures are fixed; their bodies are not written yet.

type Content struct{ Data, WAL, Journal []byte }
type Grid struct {
	Name    string
	Header  []string
	Types   []*table.Type
	Columns [][]string
	Record  bool
}

func (Format) Siblings(string) []string                              { panic(errors.ErrUnsupported) }
func ContentOf(string, func(string) []byte) Content                  { panic(errors.ErrUnsupported) }
func Read(Format, string, Content, []Part, time.Time) []*table.Table { panic(errors.ErrUnsupported) }
func Unreadable(string, []Part, string) []*table.Table               { panic(errors.ErrUnsupported) }
func Write(Format, []Part) ([]byte, error)                           { return nil, errors.ErrUnsupported }
func Describe(Format, []Part) []string                               { panic(errors.ErrUnsupported) }
func Render(*table.Type, []table.Row, []int) *Grid                   { panic(errors.ErrUnsupported) }
func WriteGrids(Format, ...*Grid) ([]byte, error)                    { return nil, errors.ErrUnsupported }
func ReadGrids(Format, []byte, ...*Grid) ([]*Grid, error)            { return nil, errors.ErrUnsupported }
func ParseGrid(*Grid, *table.Type) ([]table.Row, error)              { return nil, errors.ErrUnsupported }
