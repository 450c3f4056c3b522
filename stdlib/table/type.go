// Package table describes generated row types, so that formats, scoring and
// gates are each written once for all of them.
//
// A row type is a struct whose first field is a byte array with a bit for each
// column, set where the cell is absent, and whose other fields are its columns.
// Reflection reads the layout once; after that a cell is a pointer and an offset.
package table

import (
	"reflect"
	"strings"
	"sync"
	"unsafe"

	"github.com/tev/tev/stdlib/value"
)

// Kind is the outermost form of a type.
type Kind uint8

// The kinds. Those up to Duration are scalars.
const (
	Bool Kind = iota
	Int
	Double
	String
	Bytes
	Date
	Timestamp
	Duration
	List
	Map
	Optional
	Struct
)

// Scalar reports whether values of the kind hold no other values.
func (k Kind) Scalar() bool { return k <= Duration }

// Type describes how a value of the language is laid out in Go.
type Type struct {
	Kind Kind
	Go   reflect.Type // for a Struct, the pointer type
	Key  *Type        // of a Map
	Elem *Type        // of a List, Map or Optional

	Name    string // of a Struct, as are the fields below
	Columns []Column
	Keys    []int // positions of the key columns
}

// Column describes one field of a row type. Generated code fills in all but Type and Offset.
type Column struct {
	Name       string
	Header     string // its name in files; defaults to Name
	Doc        string
	Key        bool
	Surrogate  bool
	References string  // a table's name
	Within     float64 // tolerance of the doubles in the cell
	Relative   bool    // Within is a percentage of the expected value

	Type   *Type
	Offset uintptr
}

// Described is implemented by the pointer type of every row type, also when nil.
type Described interface {
	Describe() (name string, columns []Column)
}

var described sync.Map // reflect.Type to *Type

// TypeOf describes T. A row type is named by its pointer: TypeOf[*Order]().
func TypeOf[T any]() *Type { return TypeFor(reflect.TypeFor[T]()) }

// TypeFor describes a Go type. Equal types give the same pointer.
func TypeFor(goType reflect.Type) *Type {
	known, ok := described.Load(goType)
	if !ok {
		known, _ = described.LoadOrStore(goType, describe(goType))
	}
	return known.(*Type)
}

var scalarKinds = map[reflect.Type]Kind{
	reflect.TypeFor[bool]():            Bool,
	reflect.TypeFor[int64]():           Int,
	reflect.TypeFor[float64]():         Double,
	reflect.TypeFor[string]():          String,
	reflect.TypeFor[value.Bytes]():     Bytes,
	reflect.TypeFor[value.Date]():      Date,
	reflect.TypeFor[value.Timestamp](): Timestamp,
	reflect.TypeFor[value.Duration]():  Duration,
}

func describe(goType reflect.Type) *Type {
	if kind, ok := scalarKinds[goType]; ok {
		return &Type{Kind: kind, Go: goType}
	}
	switch {
	case goType.Kind() == reflect.Slice:
		return &Type{Kind: List, Go: goType, Elem: TypeFor(goType.Elem())}
	case goType.Kind() == reflect.Map:
		return &Type{Kind: Map, Go: goType, Key: TypeFor(goType.Key()), Elem: TypeFor(goType.Elem())}
	case strings.HasPrefix(goType.Name(), "Optional["):
		return &Type{Kind: Optional, Go: goType, Elem: TypeFor(goType.Field(0).Type)}
	}
	t := &Type{Kind: Struct, Go: goType}
	t.Name, t.Columns = reflect.Zero(goType).Interface().(Described).Describe()
	for i := range t.Columns {
		column, field := &t.Columns[i], goType.Elem().Field(i+1)
		column.Type, column.Offset = TypeFor(field.Type), field.Offset
		if column.Header == "" {
			column.Header = column.Name
		}
		if column.Key {
			t.Keys = append(t.Keys, i)
		}
	}
	return t
}

// Present points at the flag of the Optional at p. Its value is at p itself.
func (t *Type) Present(p unsafe.Pointer) *bool {
	return (*bool)(unsafe.Add(p, t.Elem.Go.Size()))
}

// At is the addressable value of this type at p, for the nested types that have no faster way in.
func (t *Type) At(p unsafe.Pointer) reflect.Value { return reflect.NewAt(t.Go, p).Elem() }

// Copy assigns the value at from to the place at to.
func (t *Type) Copy(to, from unsafe.Pointer) {
	switch t.Kind {
	case Int, Double, Date, Duration:
		*(*int64)(to) = *(*int64)(from)
	case String, Bytes:
		*(*string)(to) = *(*string)(from)
	default:
		t.At(to).Set(t.At(from))
	}
}

// Elements gives the length of the List at p and a function that points at each element.
func (t *Type) Elements(p unsafe.Pointer) (int, func(i int) unsafe.Pointer) {
	list, size := *(*[]struct{})(p), t.Elem.Go.Size()
	first := unsafe.Pointer(unsafe.SliceData(list))
	return len(list), func(i int) unsafe.Pointer { return unsafe.Add(first, uintptr(i)*size) }
}
