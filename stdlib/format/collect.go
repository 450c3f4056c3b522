package format

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"time"
	"unsafe"

	"github.com/tev/tev/stdlib/cell"
	"github.com/tev/tev/stdlib/cell/jsonscan"
	"github.com/tev/tev/stdlib/table"
)

const (
	limitFactor = 4       // times the expected rows or nested values
	limitFloor  = 250_000 // however few are expected

	maxBlock  = 4096     // rows allocated at once, and between looks at the clock
	minPiece  = 64 << 10 // bytes that are worth a goroutine
	maxPieces = 8
)

type limits struct {
	rows, nested int
	deadline     time.Time
}

type nestedCount struct{}

func limitsOf(part Part, deadline time.Time) limits {
	expected := part.Table
	nested := table.Memo(expected, nestedCount{}, func() (n int) {
		for _, column := range expected.Type.Columns {
			if !cell.Required(column.Type).Kind.Scalar() {
				for _, row := range expected.Rows {
					n += countNested(column.Type, column.Cell(row))
				}
			}
		}
		return n
	})
	return limits{max(limitFactor*len(expected.Rows), limitFloor), max(limitFactor*nested, limitFloor), deadline}
}

func countNested(t *table.Type, p unsafe.Pointer) (n int) {
	switch t.Kind {
	case table.Optional:
		return countNested(t.Elem, p)
	case table.List:
		length, element := t.Elements(p)
		for i := range length {
			n += 1 + countNested(t.Elem, element(i))
		}
	case table.Map:
		for _, element := range cell.Entries(t, p) {
			n += 1 + countNested(t.Elem, element)
		}
	case table.Struct:
		for i := 0; i < len(t.Columns) && *(*table.Row)(p) != nil; i++ {
			n += countNested(t.Columns[i].Type, t.Columns[i].Cell(*(*table.Row)(p)))
		}
	}
	return n
}

// collector gathers the rows of one piece of a file.
type collector struct {
	*cell.Reader
	rowType *table.Type
	within  limits
	found   []bool
	rows    []table.Row
	blanks  []table.Row // zero rows, yet to be used
	coming  int         // rows in all, if that is known
}

func newCollector(t *table.Type, within limits) *collector {
	c := &collector{Reader: cell.NewReader(within.nested), rowType: t, within: within}
	c.found, c.JSON.Deadline = make([]bool, len(t.Columns)), within.deadline
	return c
}

// next adds a zero row.
func (c *collector) next() (table.Row, error) {
	row := c.blank()
	c.blanks = c.blanks[1:]
	return row, c.add(row)
}

// blank is the row that next will give.
func (c *collector) blank() table.Row {
	if len(c.blanks) == 0 {
		c.blanks = c.rowType.NewRows(min(c.toCome(), maxBlock))
	}
	return c.blanks[0]
}

// toCome guesses how many more rows there are.
func (c *collector) toCome() int {
	if c.coming > len(c.rows) {
		return c.coming - len(c.rows)
	}
	return len(c.rows) + 1
}

func (c *collector) add(row table.Row) error {
	if count := len(c.rows); count == cap(c.rows) || count%maxBlock == 0 || count == c.within.rows {
		if err := c.makeRoom(); err != nil {
			return err
		}
	}
	c.rows = append(c.rows, row)
	return nil
}

func (c *collector) makeRoom() error {
	switch {
	case len(c.rows) >= c.within.rows:
		return fmt.Errorf("has more than %d rows, far more than expected", c.within.rows)
	case !c.within.deadline.IsZero() && time.Now().After(c.within.deadline):
		return jsonscan.ErrTooSlow
	case len(c.rows) == cap(c.rows):
		c.rows = slices.Grow(c.rows, min(c.toCome(), c.within.rows))
	}
	return nil
}

// collect reads all of a file in one go.
func collect(t *table.Type, within limits, read func(c *collector) error) (result, error) {
	c := newCollector(t, within)
	if err := read(c); err != nil {
		return result{}, err
	}
	return merge(c), nil
}

func piecesFor(size int) int { return max(1, min(size/minPiece, runtime.GOMAXPROCS(0), maxPieces)) }

// collectPieces reads n pieces at once, each with its share of the limits. An
// error may come of the split itself, so the caller then reads the file whole.
// That way no result depends on the number of processors.
func collectPieces(t *table.Type, within limits, n int, read func(c *collector, i int) error) (result, error) {
	collectors, errs := make([]*collector, n), make([]error, n)
	var group sync.WaitGroup
	for i := range n {
		group.Go(func() {
			collectors[i] = newCollector(t, limits{within.rows / n, within.nested / n, within.deadline})
			errs[i] = guard(func() error { return read(collectors[i], i) })
		})
	}
	group.Wait()
	if err := errors.Join(errs...); err != nil {
		return result{}, err
	}
	return merge(collectors...), nil
}

// collectRuns reads text[from:] in runs of records. read must fail on a run that ends inside one.
func collectRuns(text string, from int, cut cutter, t *table.Type, within limits, read func(c *collector, start, end int) error) (result, error) {
	n := piecesFor(len(text) - from)
	if _, end := cut.piece(text, from, 0, n); end < len(text) {
		r, err := collectPieces(t, within, n, func(c *collector, i int) error {
			start, end := cut.piece(text, from, i, n)
			return read(c, start, end)
		})
		if err == nil {
			return r, nil
		}
	}
	return collect(t, within, func(c *collector) error { return read(c, from, len(text)) })
}

func merge(collectors ...*collector) result {
	r := result{found: collectors[0].found, flaws: map[table.Place]string{}}
	var pieces [][]table.Row
	explained := map[*table.Column]int{}
	for _, c := range collectors {
		pieces = append(pieces, c.rows)
		for i, found := range c.found {
			r.found[i] = r.found[i] || found
		}
		for _, flaw := range c.Flaws {
			if explained[flaw.Of]++; explained[flaw.Of] <= table.MaxFlaws {
				r.flaws[flaw.Place] = flaw.Why
			}
		}
	}
	r.rows = slices.Concat(pieces...)
	return r
}
