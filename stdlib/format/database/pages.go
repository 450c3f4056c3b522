package database

import (
	"encoding/binary"
	"errors"
	"math"
	"unsafe"
)

// This file reads table b-trees as sections 1.6 and 2.1 of SQLite's "Database
// File Format" lay them out. It knows only the common case, and leaves to
// SQLite whatever is unusual or damaged.

// ErrIrregular means that the table must be read with [Table.Scan].
var ErrIrregular = errors.New("has pages that only SQLite can read")

const (
	interiorPage = 5
	leafPage     = 13
	maxTreeDepth = 20

	reservedOffset = 20 // in the file's header
	encodingOffset = 56
	encodingUTF8   = 1
)

// Leaf is a page of rows.
type Leaf []byte

// Leaves lists the table's pages of rows in order, or gives nil if it must be read with Scan.
func (t *Table) Leaves() []Leaf {
	image, size := t.db.main.data, t.db.pageSize
	if t.generated || binary.BigEndian.Uint32(image[encodingOffset:]) != encodingUTF8 {
		return nil
	}
	usable, seen := size-int(image[reservedOffset]), make([]bool, len(image)/size+1)
	var leaves []Leaf
	var walk func(number int64, depth int) bool
	walk = func(number int64, depth int) bool {
		if number < 2 || number >= int64(len(seen)) || seen[number] || depth > maxTreeDepth {
			return false
		}
		seen[number] = true
		page := image[int(number-1)*size:][:usable:usable]
		cells := int(binary.BigEndian.Uint16(page[3:]))
		if 12+2*cells > usable || cells == 0 && (depth > 0 || page[0] != leafPage) {
			return false
		}
		if page[0] != interiorPage {
			leaves = append(leaves, page)
			return page[0] == leafPage
		}
		for i := range cells {
			at := int(binary.BigEndian.Uint16(page[12+2*i:]))
			if at+4 > usable || !walk(int64(binary.BigEndian.Uint32(page[at:])), depth+1) {
				return false
			}
		}
		return walk(int64(binary.BigEndian.Uint32(page[8:])), depth+1)
	}
	if !walk(t.root, 0) {
		return nil
	}
	return leaves
}

// ScanLeaves visits all columns of the rows on some leaves, with strings that
// share the file's bytes. The slice is reused. Several goroutines may call it
// at once. After ErrIrregular, the rows visited so far are to be discarded.
func (t *Table) ScanLeaves(leaves []Leaf, visit func(row []Value) error) error {
	var reals []int
	for i, column := range t.Columns {
		if column.hasRealAffinity() {
			reals = append(reals, i)
		}
	}
	row := make([]Value, len(t.Columns))
	for _, page := range leaves {
		cells := int(binary.BigEndian.Uint16(page[3:]))
		room := len(page) - 8 - 2*cells // cells that overlap would use more
		for i := range cells {
			at := int(binary.BigEndian.Uint16(page[8+2*i:]))
			size, start := varint(page, at)
			rowid, start := varint(page, start)
			spills := size > uint64(len(page)-35)
			if room -= int(size); at < 8+2*cells || spills || room < 0 || start+int(size) > len(page) ||
				!decodeRecord(page[start:start+int(size)], row) {
				return ErrIrregular
			}
			if t.rowid >= 0 {
				row[t.rowid] = Value{Class: Integer, Int: int64(rowid)}
			}
			for _, position := range reals { // whole reals are stored as integers
				if v := &row[position]; v.Class == Integer {
					*v = Value{Class: Real, Float: float64(v.Int)}
				}
			}
			if err := visit(row); err != nil {
				return err
			}
		}
	}
	return nil
}

var integerSizes = [...]int{1: 1, 2: 2, 3: 3, 4: 4, 5: 6, 6: 8, 7: 8}

// decodeRecord reports whether the record has exactly the columns of row.
func decodeRecord(record []byte, row []Value) bool {
	headerSize, next := varint(record, 0)
	if headerSize > uint64(len(record)) {
		return false
	}
	header, body := record[:headerSize], record[headerSize:]
	for i := range row {
		var serial uint64
		if next < len(header) && header[next] < 0x80 {
			serial, next = uint64(header[next]), next+1
		} else if serial, next = varint(header, next); next > len(header) {
			return false
		}
		switch {
		case serial >= 12:
			size := (serial - 12) / 2
			if size > uint64(len(body)) {
				return false
			}
			row[i] = Value{Class: Blob - Class(serial&1), Text: unsafe.String(unsafe.SliceData(body), size)}
			body = body[size:]
		case serial == 0:
			row[i] = Value{}
		case serial <= 7:
			size := integerSizes[serial]
			if size > len(body) {
				return false
			}
			n := bigEndian(body, size)
			if body = body[size:]; serial < 7 {
				row[i] = Value{Class: Integer, Int: n}
			} else if row[i] = (Value{Class: Real, Float: math.Float64frombits(uint64(n))}); math.IsNaN(row[i].Float) {
				return false
			}
		case serial <= 9:
			row[i] = Value{Class: Integer, Int: int64(serial - 8)}
		default:
			return false
		}
	}
	return next == len(header) && len(body) == 0
}

// bigEndian reads a signed integer of size bytes, in one load where the page has 8 bytes left.
func bigEndian(data []byte, size int) int64 {
	if cap(data) >= 8 {
		return int64(binary.BigEndian.Uint64(data[:8])) >> (uint(64-8*size) & 63)
	}
	n := int64(int8(data[0]))
	for _, b := range data[1:size] {
		n = n<<8 | int64(b)
	}
	return n
}

// varint reads SQLite's big-endian varint. If data ends first, next is past its end.
func varint(data []byte, at int) (n uint64, next int) {
	for i := at; i < len(data); i++ {
		if i == at+8 {
			return n<<8 | uint64(data[i]), i + 1
		}
		if n = n<<7 | uint64(data[i]&0x7f); data[i] < 0x80 {
			return n, i + 1
		}
	}
	return 0, len(data) + 1
}
