package conformance

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/cel-go/common/operators"

	"github.com/tev/tev/lang/builtin"
)

func TestEveryExampleIsTrue(t *testing.T) {
	t.Parallel()
	var examples snippet
	for i, f := range builtin.Functions {
		if f.Example != "" {
			examples.lets += fmt.Sprintf("let example%d = %s\n", i, f.Example)
		}
	}
	results := run(t, familyOf(examples))
	for i, f := range builtin.Functions {
		if got := results[fmt.Sprint("example", i)]; f.Example != "" && got != "true" {
			t.Errorf("%s: %s gives %s", f.Signature, f.Example, got)
		}
	}
}

// In forms.tev a value named is_… must be true, and one followed by `// fails: TEXT` must fail with that text.
func TestFormsOfTheLanguage(t *testing.T) {
	t.Parallel()
	source := string(must(os.ReadFile("testdata/forms.tev")))
	results := run(t, skeleton+strings.TrimPrefix(source, "tev 1\n"))
	for _, declared := range regexp.MustCompile(`(?m)^  (?:let|table) (\w+).*?(?:// fails: (.*))?$`).FindAllStringSubmatch(source, -1) {
		switch got, failure := results[declared[1]], declared[2]; {
		case failure != "" && isError(got) && strings.Contains(got, failure):
		case failure != "" || isError(got) || strings.HasPrefix(declared[1], "is_") && got != "true":
			t.Errorf("%s\ngives %s", declared[0], got)
		}
	}
}

const referenceHead = `# Standard library

<!-- Generated from lang/builtin by: go test ./compiler/conformance -update -->

Every function that an expression can call. Each example is true, and the tests compile and run it.

- A, B, C and V stand for any type, K for one that can key a map (bool, int, string, date), and O for any scalar.
- ~A => B~ is a macro's body. Its variable is named first: ~list<A>.filter(A => bool)~ is written ~xs.filter(x, x > 0)~.
- A call that fails is an error in CEL's sense: ~&&~, ~||~, ~all~ and ~exists~ absorb it when the rest decides the result.
- ~==~ and ~!=~ compare any two values of one type, and ~CONDITION ? A : B~ computes only one branch.
- Maps are walked in key order, and timestamps are kept and printed in UTC.
`

// written is a signature as a call of it looks.
func written(signature string) string {
	parts := signatures.FindStringSubmatch(signature)
	receiver, name, params := parts[1], parts[2], splitTypes(parts[3])
	symbol, isOperator := operators.FindReverse(name)
	call := name + "(" + parts[3] + ")"
	switch {
	case strings.HasPrefix(name, "_["):
		call = params[0] + strings.Replace(name[1:], "_", params[1], 1)
	case isOperator && len(params) == 1:
		call = symbol + params[0]
	case isOperator:
		call = strings.Join(params, " "+symbol+" ")
	case name[0] == '.':
		call = receiver + name
	case receiver != "":
		call = receiver + "." + call
	}
	return "`" + call + " → " + parts[4] + "`"
}

func TestReferencePageIsCurrent(t *testing.T) {
	page := strings.ReplaceAll(referenceHead, "~", "`")
	for _, subject := range builtin.Subjects {
		page += "\n## " + subject.Title + "\n\n| Call | Meaning | Example |\n|---|---|---|\n"
		// Overloads with one meaning share a row.
		for rest := slices.Clone(subject.Functions); len(rest) > 0; {
			first, example := rest[0], ""
			var calls []string
			rest = slices.DeleteFunc(rest, func(f builtin.Function) bool {
				if f.Doc == first.Doc {
					calls = append(calls, written(f.Signature))
				}
				return f.Doc == first.Doc
			})
			if first.Example != "" {
				example = "`" + first.Example + "`"
			}
			cells := strings.Join([]string{strings.Join(calls, "<br>"), first.Doc, example}, "\t")
			page += "| " + strings.NewReplacer("|", `\|`, "\t", " | ").Replace(cells) + " |\n"
		}
	}
	keepCurrent(t, "../../docs/stdlib.md", page)
}
