package check_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tev/tev/lang/check"
	"github.com/tev/tev/lang/diag"
)

const mistakes = "../../testdata/mistakes"

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// TestMistakes checks each chunk of testdata/mistakes/*.txt. Chunks are separated by "---", and stand beside base.tev
// unless they open with "// alone". A mistake is expected by a comment on its line:
//
//	//! SOURCE AT THE CARET | part of the message | part of the fix
func TestMistakes(t *testing.T) {
	base := diag.NewFile("base.tev", []byte(read(t, mistakes+"/base.tev")))
	paths, _ := filepath.Glob(mistakes + "/*.txt")
	if len(paths) == 0 {
		t.Fatal("no cases")
	}
	for _, path := range paths {
		above := 0
		for chunk := range strings.SplitSeq(read(t, path), "\n---\n") {
			// The padding keeps line numbers those of the test file.
			text := strings.Repeat("\n", above) + chunk
			above += strings.Count(chunk, "\n") + 2
			files := []*diag.File{diag.NewFile(path, []byte(text))}
			if !strings.HasPrefix(chunk, "// alone") {
				files = []*diag.File{base, diag.NewFile(path, []byte("tev 1 "+text))}
			}
			family, problems := check.Family(files...)
			if (family == nil) != problems.HasErrors() {
				t.Errorf("%s:%d: the plan is %v, but the problems are: %v", path, above, family, problems)
			}
			compare(t, path, text, problems)
		}
	}
}

func compare(t *testing.T, path, text string, problems diag.List) {
	for i, line := range strings.Split(text, "\n") {
		for _, expectation := range strings.Split(line, "//! ")[1:] {
			want := strings.Split(strings.TrimSpace(expectation), " | ")
			at := slices.IndexFunc(problems, func(d *diag.Diagnostic) bool {
				number, _ := d.Span.Position()
				return d.Span.File.Name == path && number == i+1 && strings.HasPrefix(d.Span.File.Text[d.Span.Start:], want[0]) &&
					strings.Contains(d.Message, want[1]) && d.Fix != "" && strings.Contains(d.Fix, want[2])
			})
			if at < 0 {
				t.Errorf("%s:%d: missing: %s", path, i+1, expectation)
			} else {
				problems = slices.Delete(problems, at, at+1)
			}
		}
	}
	for _, d := range problems {
		t.Errorf("unexpected:\n%v", d)
	}
}

func TestRendering(t *testing.T) {
	source := "\ufefftev 1\r\nworld {\r\n\tlet é = 1\r\n\tlet b = \"é\" + strat\r\n\tlet start = \"\"\r\n\tlet start = 2\r\n}\r\n"
	_, problems := check.Family(diag.NewFile("base.tev", []byte(read(t, mistakes+"/base.tev"))), diag.NewFile("f.tev", []byte(source)))
	want := `f.tev:3:6: unexpected character 'é'
    	let é = 1
    	    ^
  fix: outside strings and comments, names use only ASCII letters, digits and _
f.tev:4:16: there is no value ` + "`strat`" + `
    	let b = "é" + strat
    	              ^~~~~
  fix: did you mean ` + "`start`" + `?
f.tev:6:6: the value ` + "`start`" + ` is declared twice
    	let start = 2
    	    ^~~~~
  fix: rename or remove one of them
  note: f.tev:5:6: first declared here
    	let start = ""
    	    ^~~~~`
	if got := problems.Error(); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestHowAFileWasSavedChangesNoText(t *testing.T) {
	clean := strings.Replace(read(t, mistakes+"/base.tev"), `"Count the items."`, "\"\"\"\n  Count {{ 1 + 1 }}\n\n    items. \\\"Now\\\".\n\"\"\"", 1)
	for _, end := range []string{"\n", "\r\n", "\r", " \t\n"} {
		family, problems := check.Family(diag.NewFile("f.tev", []byte("\ufeff"+strings.ReplaceAll(clean, "\n", end))))
		if len(problems) > 0 {
			t.Fatalf("%q: %v", end, problems)
		}
		if parts := family.Prompt.Args; len(parts) != 3 || parts[0].Literal != "Count " || parts[2].Literal != "\n\n  items. \"Now\"." {
			t.Errorf("%q: the prompt ends in %q", end, parts[len(parts)-1].Literal)
		}
	}
}

func TestFilesThatAreNotSource(t *testing.T) {
	for name, c := range map[string]struct{ content, want string }{
		"UTF-16":      {"\xff\xfet\x00e\x00v\x00", "save it as UTF-8"},
		"Latin-1":     {"tev 1\n// caf\xe9\n", "f.tev:2:7: this file is not UTF-8"},
		"empty":       {"", "add the line `tev 1`"},
		"deep":        {"tev 1\nworld { let a = " + strings.Repeat("(", 100_000), "nested more than 64 deep"},
		"deep type":   {"tev 1\ntype t { a: " + strings.Repeat("list<", 100_000), "nested more than 64 deep"},
		"open string": {"tev 1\nworld { let a = \"open\n}", "f.tev:2:17: this string is never closed"},
		"newer":       {"tev 2\n", "install a newer tev"},
		"only header": {"tev 1\n", "has no `family`"},
	} {
		if family, problems := check.Family(diag.NewFile("f.tev", []byte(c.content))); family != nil || !strings.Contains(problems.Error(), c.want) {
			t.Errorf("%s: got %.300v, want %q", name, problems, c.want)
		}
	}
}
