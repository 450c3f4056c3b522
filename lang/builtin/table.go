package builtin

import (
	"slices"
	"strings"
)

// Functions lists every overload, by subject.
var Functions = slices.Concat(
	special, encodingSlips, operators, comparisons(), conversions, comprehensions, lists, mapFunctions, optionals,
	stringFunctions, regexes, encoders(), mathFunctions, statistics, dates, timestamps, clockGetters(), draws, fakes,
)

// total is an entry that cannot fail. One that takes a lambda never is, since its lambda might.
func total(signature, code, doc, example string) Function {
	return Function{Signature: signature, Go: code, Total: true, Doc: doc, Example: example}
}

// partial is an entry that can fail.
func partial(signature, code, doc, example string) Function {
	return Function{Signature: signature, Go: code, Doc: doc, Example: example}
}

// fill returns the entry with each placeholder replaced by the text after it.
func (f Function) fill(pairs ...string) Function {
	r := strings.NewReplacer(pairs...)
	f.Signature, f.Go, f.Doc, f.Example = r.Replace(f.Signature), r.Replace(f.Go), r.Replace(f.Doc), r.Replace(f.Example)
	return f
}
