package lsp

import (
	"context"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/tev/tev/lang/builtin"
	"github.com/tev/tev/lang/diag"
	"github.com/tev/tev/lang/index"
	"github.com/tev/tev/lang/plan"
	"github.com/tev/tev/lang/reference"
	"github.com/tev/tev/lang/syntax"
)

// givenNames explains the names that expressions read without declaring them.
var givenNames = map[string]string{
	"tier":        "The sizes of the task's tier.",
	"got":         "The agent's outputs, each read as the type of its expected value.",
	"want":        "The outputs' expected values.",
	"start":       "What an output folder holds at first.",
	"defects":     "What the corruptions hit: `defects.INPUT.NAME.count` and `.keys`.",
	"inputs":      "The inputs declared earlier, with their corruptions undone.",
	"scores":      "The gated scores of nodes.",
	"index":       "The row's place in its table, from 0.",
	"prev":        "The row before this one, with its lets, if there is one.",
	"cell":        "The text of the cell.",
	"row":         "The row at hand.",
	"rows":        "All the rows of this file, as text.",
	"column":      "The header of the corrupted column.",
	"column_type": "The name of the corrupted column's type.",
	"valid":       "The agent's rows that have no absent cell.",
}

func (s *server) Hover(_ context.Context, p *protocol.HoverParams) (*protocol.Hover, error) {
	v, ok := s.workspace().view(p.TextDocument.URI.FsPath())
	if !ok {
		return nil, nil
	}
	at, text := v.hover(offsetOf(v.file.Text, p.Position))
	if text == "" {
		return nil, nil
	}
	return &protocol.Hover{Contents: markdown(text), Range: new(rangeOf(at))}, nil
}

func markdown(text string) *protocol.MarkupContent {
	return &protocol.MarkupContent{Kind: protocol.MarkupKindMarkdown, Value: text}
}

func (v view) hover(offset int) (diag.Span, string) {
	if mention, ok := v.At(v.file, offset); ok {
		return mention.At, v.describe(mention.Symbol)
	}
	word, text := wordAt(v.file, offset), ""
	syntax.Walk(v.Items, func(item, _ *syntax.Item) {
		if item.Span.File == v.file && item.Span.Start == word.Start && item.Keyword != syntax.Attribute {
			text = v.describe(index.Symbol{Kind: index.Keyword, Name: item.Keyword})
		}
		if givenNames[word.Text()] != "" && word.File == item.Span.File && slices.Contains(wordsOfCode(item), word) {
			text = givenNames[word.Text()]
		}
	})
	return word, text
}

// wordsOfCode lists the names in the expressions of an item's head.
func wordsOfCode(item *syntax.Item) (words []diag.Span) {
	for _, e := range item.Exprs() {
		for _, code := range e.Code(&diag.List{}) {
			for _, token := range syntax.Tokens(code) {
				if token.Kind == syntax.Word {
					words = append(words, token.Span)
				}
			}
		}
	}
	return words
}

// describe tells of a symbol in Markdown. All that an author wrote stands in a block of code, and so stays text.
func (v view) describe(symbol index.Symbol) string {
	item, _ := v.Declaration(symbol)
	switch {
	case symbol.Kind == index.BuiltIn:
		return describeBuiltIn(symbol)
	case symbol.Kind == index.Keyword:
		return describeEntries(lookUp(symbol.Name, reference.Declarations))
	case symbol.Kind == "operator" && item == nil:
		return describeEntries(lookUp(symbol.Name, reference.Corruptions))
	case item != nil:
		return fenced(v.declaration(item, symbol))
	}
	text := fenced(typed(symbol.Name, v.TypeOf(symbol)))
	if !isDeclared(symbol) && symbol.Kind != index.Attribute {
		text += givenNames[symbol.Name]
	}
	return text
}

func typed(name string, t *plan.Type) string {
	if t == nil || t.Has(plan.Invalid) {
		return name
	}
	return name + ": " + t.String()
}

// declaration shows an item without the expressions that compute it.
func (v view) declaration(item *syntax.Item, symbol index.Symbol) string {
	var lines []string
	for line := range strings.Lines(item.Comment) {
		lines = append(lines, "// "+strings.TrimSpace(line))
	}
	switch item.Keyword {
	case "let":
		return strings.Join(append(lines, "let "+typed(symbol.Name, v.TypeOf(symbol))), "\n")
	case syntax.Attribute:
		return strings.Join(append(lines, "tier."+typed(symbol.Name, v.TypeOf(symbol))), "\n")
	}
	lines = append(lines, head(item))
	for _, inner := range item.Body {
		if inner.Keyword == syntax.Column {
			lines = append(lines, "  "+head(inner))
		} else if inner.Keyword == syntax.Attribute && slices.Contains([]string{"about", "rule", "weight"}, inner.Name.Text) {
			lines = append(lines, "  "+inner.Span.Text())
		}
	}
	return strings.Join(lines, "\n")
}

// head is an item's source on one line, up to its loops, its value or its block.
func head(item *syntax.Item) string {
	var text strings.Builder
	last := item.Span.Start
	for _, token := range syntax.Tokens(item.Span) {
		if token.Kind == syntax.Comment {
			continue
		}
		if word := token.Text(); word == "=" || word == "{" || word == "for" && len(item.Loops) > 0 {
			break
		}
		if token.Start > last {
			text.WriteByte(' ')
		}
		text.WriteString(token.Text())
		last = token.End
	}
	return text.String()
}

func fenced(code string) string {
	fence := "```"
	for strings.Contains(code, fence) {
		fence += "`"
	}
	return fence + "tev\n" + code + "\n" + fence + "\n"
}

func lookUp(name, subject string) []reference.Entry {
	return reference.Select(func(e reference.Entry) bool { return e.Name == name && e.Subject == subject })
}

// describeBuiltIn tells of the overload that a call uses and of its type, or else of all that have the name.
func describeBuiltIn(symbol index.Symbol) string {
	entries := reference.Select(func(e reference.Entry) bool {
		return e.Name == symbol.Name && e.Subject != reference.Declarations && e.Subject != reference.Corruptions
	})
	call := symbol.Call
	if call != nil && call.Function != nil && strings.TrimPrefix(builtin.ShapeOf(call.Function.Signature).Name, ".") == symbol.Name {
		entries = []reference.Entry{reference.Of(call.Function)}
	}
	text := describeEntries(entries)
	if call != nil && call.Type != nil && !call.Type.Has(plan.Invalid) {
		text += "\nHere it gives `" + call.Type.String() + "`."
	}
	return text
}

func describeEntries(entries []reference.Entry) string {
	var parts []string
	for _, entry := range reference.Merge(entries) {
		text := fenced(strings.Join(entry.Forms, "\n")) + entry.Doc + "\n"
		if entry.Example != "" {
			text += fenced(entry.Example)
		}
		parts = append(parts, text)
	}
	return strings.Join(parts, "\n")
}
