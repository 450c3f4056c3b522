// Package index holds what the checker learns of each name in a family's source, for editors.
// It is filled in also for a family that has mistakes. A nil index records nothing.
package index

import (
	"slices"
	"strings"

	"github.com/tev/tev/lang/diag"
	"github.com/tev/tev/lang/plan"
	"github.com/tev/tev/lang/syntax"
)

// Cursor is a name that nobody declares. Where the checker meets it, it offers what could stand there.
const Cursor = "tev__cursor__here"

// Kind is the keyword that declares a symbol, or one of those below.
type Kind string

// The kinds that are no keywords, and those that editors treat apart.
const (
	Variable  Kind = "variable" // of a loop, a macro or a function, or one that the language gives
	Parameter Kind = "parameter"
	Size      Kind = "size"
	BuiltIn   Kind = "built in"
	Keyword   Kind = "keyword"
	Attribute Kind = syntax.Attribute
	Column    Kind = syntax.Column
	Let       Kind = "let"
)

// Symbol is something that has a name. Its Span has no file if the language gives it.
type Symbol struct {
	Kind Kind
	plan.Decl
	Type *plan.Type // if it is known here
	// Call is a use of a built-in function.
	Call *plan.Expr
}

// Is reports whether two symbols are one.
func (s Symbol) Is(other Symbol) bool { return s.Span == other.Span && s.Name == other.Name }

// Mention is a place where a symbol is named or declared.
type Mention struct {
	At diag.Span
	Symbol
}

// Index is one family's.
type Index struct {
	Files []*diag.File // its own .tev files, and then those that it imports
	// Shared has those of the files that other families may import too.
	Shared   map[*diag.File]bool
	Items    []*syntax.Item
	Mentions []Mention
	Problems diag.List
	// Family is whole only when there is no error.
	Family *plan.Family

	// Offers has what could stand at the [Cursor], and Receiver the type before the dot there, if there is one.
	Offers   []Symbol
	Receiver *plan.Type

	aliases map[*plan.Var]Symbol
	// These are filled in when they are first needed, once the checker is done.
	types map[identity]*plan.Type
	items map[identity][2]*syntax.Item
}

// identity is what [Symbol.Is] compares.
type identity struct {
	span diag.Span
	name string
}

// Mention records a symbol's name, bare or in quotes, at the start of a span. The checker's made-up names stand nowhere, and are passed over.
func (x *Index) Mention(at diag.Span, symbol Symbol) {
	if x == nil || at.File == nil || symbol.Name == "" {
		return
	}
	if quote := at.Text(); (quote == `"` || quote == "'") && strings.HasPrefix(at.File.Text[at.End:], symbol.Name+quote) {
		at.Start, at.End = at.End, at.End+len(symbol.Name)
	}
	if at.Text() == symbol.Name {
		x.Mentions = append(x.Mentions, Mention{at, symbol})
	}
}

// Alias makes a variable that the checker has made stand for a symbol that the author has declared.
func (x *Index) Alias(v *plan.Var, symbol Symbol) {
	if x == nil {
		return
	}
	if x.aliases == nil {
		x.aliases = map[*plan.Var]Symbol{}
	}
	x.aliases[v] = symbol
}

// Var is a variable's symbol.
func (x *Index) Var(v *plan.Var) Symbol {
	switch {
	case x != nil && x.aliases[v].Kind != "":
		return x.aliases[v]
	case v.Column != nil:
		return OfColumn(v.Column)
	}
	return Symbol{Kind: Variable, Decl: v.Decl, Type: v.Type}
}

// OfColumn is a column's symbol.
func OfColumn(column *plan.Column) Symbol {
	return Symbol{Kind: Column, Decl: column.Decl, Type: column.Type}
}

// OfItem is the symbol that an item declares.
func OfItem(item *syntax.Item, t *plan.Type) Symbol {
	return Symbol{Kind: Kind(item.Keyword), Name: item.Name.Text, Span: item.Name.Span, Comment: item.Comment, Type: t}
}

// Wants reports whether a name is the [Cursor] of an index.
func (x *Index) Wants(name string) bool { return x != nil && name == Cursor }

// Offer adds to what could stand at the cursor.
func (x *Index) Offer(symbols ...Symbol) { x.Offers = append(x.Offers, symbols...) }

// OfferNames offers some words that have no declaration.
func (x *Index) OfferNames(kind Kind, names ...string) {
	for _, name := range names {
		x.Offer(Symbol{Kind: kind, Name: name})
	}
}

// At finds the mention that holds an offset or ends at it.
func (x *Index) At(file *diag.File, offset int) (Mention, bool) {
	for _, mention := range x.Mentions {
		if mention.At.File == file && mention.At.Start <= offset && offset <= mention.At.End {
			return mention, true
		}
	}
	return Mention{}, false
}

// TypeOf is a symbol's type as any of its mentions knows it, or nil.
func (x *Index) TypeOf(symbol Symbol) *plan.Type {
	if symbol.Type != nil || symbol.Span.File == nil {
		return symbol.Type
	}
	if x.types == nil {
		x.types = map[identity]*plan.Type{}
		for _, mention := range slices.Backward(x.Mentions) {
			if mention.Type != nil {
				x.types[identity{mention.Span, mention.Name}] = mention.Type
			}
		}
	}
	return x.types[identity{symbol.Span, symbol.Name}]
}

// Declaration finds the item that declares a symbol, and the item that holds that one. Either may be nil.
func (x *Index) Declaration(symbol Symbol) (item, owner *syntax.Item) {
	if x.items == nil {
		x.items = map[identity][2]*syntax.Item{}
		syntax.Walk(x.Items, func(inner, outer *syntax.Item) {
			x.items[identity{inner.Name.Span, inner.Name.Text}] = [2]*syntax.Item{inner, outer}
		})
	}
	found := x.items[identity{symbol.Span, symbol.Name}]
	return found[0], found[1]
}
