package format

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/tev/tev/stdlib/cell"
	"github.com/tev/tev/stdlib/format/csvscan"
	"github.com/tev/tev/stdlib/table"
	"github.com/tev/tev/stdlib/value"
)

// A soundReader reads the records that have a fitting scalar in every column, which most do, in one pass.
// Where one holds just what the next expected row does, that very row stands for it. It then takes no
// memory, and whoever compares the two sees at once that they are the same.
type soundReader struct {
	fields   []field // in the order of the file
	expected *table.Table
	shares   bool
	next     int // the position of the expected row that should follow
	misses   int // since a row was last shared
}

type field struct {
	kind   table.Kind
	offset uintptr
	of     *table.Type // nil for a column that is not wanted

	separator byte
	enders    [2]byte // what may follow it
}

// newSoundReader gives nil if no record can be sound. A lone column is left out, since its blank lines are rows.
func newSoundReader(expected *table.Table, separator byte, width int, sources []int) *soundReader {
	t := expected.Type
	r := &soundReader{fields: slices.Repeat([]field{{kind: table.Struct, separator: separator, enders: [2]byte{separator, separator}}}, width), expected: expected, shares: len(t.Keys) > 0 && expected.Reading == nil}
	for position, source := range sources {
		column := &t.Columns[position]
		if source < 0 || width < 2 || !cell.Required(column.Type).Kind.Scalar() {
			return nil
		}
		f := &r.fields[source]
		f.kind, f.offset, f.of = column.Type.Kind, column.Offset, column.Type
		r.shares = r.shares && !column.Surrogate && column.References == "" // those are renumbered in place
	}
	r.fields[width-1].enders = [2]byte{'\n', '\r'}
	return r
}

// read moves the scanner on to the next record that is not sound.
func (r *soundReader) read(c *collector, text string, scanner *csvscan.Scanner) error {
	for r != nil {
		start := scanner.End
		for start < len(text) && (text[start] == '\n' || text[start] == '\r') {
			start++
		}
		row, expected := c.blank(), table.Row(nil)
		if r.shares && r.next < len(r.expected.Rows) {
			expected = r.expected.Rows[r.next]
		}
		end, same := r.record(text, start, scanner, row, expected)
		switch {
		case end < 0:
			c.rowType.Clear(row)
			r.next++
			return nil
		case same:
			row, r.next, r.misses = expected, r.next+1, 0
		default:
			c.blanks = c.blanks[1:]
			r.findPlace(row)
		}
		if err := c.add(row); err != nil {
			return err
		}
		scanner.End = end
	}
	return nil
}

// findPlace looks up a row that was not the expected one. It does so seldom if rows come in no order.
func (r *soundReader) findPlace(row table.Row) {
	r.next = len(r.expected.Rows)
	if r.misses++; r.shares && (r.misses < 4 || r.misses%64 == 0) {
		if position := r.expected.Index().Find(row); position >= 0 {
			r.next = position + 1
		}
	}
}

// record fills a row from the record at i, and reports whether it is as expected, to the bit. Its end is -1 if it is not sound.
func (r *soundReader) record(text string, i int, scanner *csvscan.Scanner, row, expected table.Row) (end int, same bool) {
	var differs uint64
	if expected == nil {
		expected, differs = row, 1
	}
	for fields := r.fields; ; fields = fields[1:] {
		var read int
		read, i, differs = usualCells(fields, text, i, row, expected, differs)
		if fields = fields[read:]; len(fields) == 0 {
			return i - 1, differs == 0
		}
		f := &fields[0]
		content, end, err := scanner.Cell(i)
		last := end == len(text) || text[end] != f.separator
		if err != nil || last != (len(fields) == 1) || f.of != nil && !cell.Parse(f.of, content, unsafe.Add(row, f.offset)) {
			return -1, false
		}
		if f.of != nil && !identical(f.of, unsafe.Add(row, f.offset), unsafe.Add(expected, f.offset)) {
			differs = 1
		}
		i = end + 1
	}
}

// lookAhead is two words, and the byte after them.
const lookAhead = 17

// usualCells reads fields for as long as they are short and spelled in the usual way, a word at a time.
func usualCells(fields []field, text string, i int, row, expected table.Row, differs uint64) (read, end int, _ uint64) {
	for ; read < len(fields) && i <= len(text)-lookAhead; read++ {
		f, ahead := &fields[read], (*[lookAhead]byte)(unsafe.Add(unsafe.Pointer(unsafe.StringData(text)), i))
		word, size := binary.LittleEndian.Uint64(ahead[:]), 0
		switch f.kind {
		case table.String:
			size = plainLength(word, binary.LittleEndian.Uint64(ahead[8:]), f.separator)
		case table.Int:
			word, size = cell.LeadingInt(word)
		case table.Double:
			word, size = cell.LeadingDouble(word)
		case table.Date:
			if date, ok := value.ParseDate(unsafe.String(&ahead[0], 10)); ok {
				word, size = uint64(date), 10
			}
		}
		if after := ahead[size]; size == 0 || after != f.enders[0] && after != f.enders[1] {
			break
		}
		p, wanted := unsafe.Add(row, f.offset), unsafe.Add(expected, f.offset)
		if i += size + 1; f.kind != table.String {
			*(*uint64)(p) = word
			differs |= word ^ *(*uint64)(wanted)
		} else if *(*string)(p) = unsafe.String(&ahead[0], size); differs == 0 && *(*string)(p) != *(*string)(wanted) {
			differs = 1
		}
	}
	return read, i, differs
}

// plainLength gives the first of 16 bytes that is a separator or a control character, or 0 if they open with a quote.
func plainLength(first, second uint64, separator byte) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	size, separators := 0, ones*uint64(separator)
	if byte(first) == '"' {
		return 0
	}
	for _, word := range [2]uint64{first, second} {
		// The lowest bit that is set is exact.
		marks := (((word^separators)-ones)&^(word^separators) | (word-ones*('\r'+1))&^word) & highs
		if size += bits.TrailingZeros64(marks) / 8; marks != 0 {
			break
		}
	}
	return size
}

// identical compares two scalars, or optional ones, bit for bit.
func identical(t *table.Type, a, b unsafe.Pointer) bool {
	switch t.Kind {
	case table.Optional:
		return *t.Present(a) == *t.Present(b) && identical(t.Elem, a, b)
	case table.String, table.Bytes:
		return *(*string)(a) == *(*string)(b)
	case table.Bool:
		return *(*bool)(a) == *(*bool)(b)
	case table.Timestamp:
		return *(*value.Timestamp)(a) == *(*value.Timestamp)(b)
	}
	return *(*uint64)(a) == *(*uint64)(b)
}
