package recipe

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/tev/tev/lang"
	"github.com/tev/tev/lang/diag"
)

type file struct {
	Output    string   `toml:"output"`
	Platforms []string `toml:"platforms"`
	Archive   bool     `toml:"archive"`
	Families  []struct {
		Name  string   `toml:"name"`
		Tiers []string `toml:"tiers"`
		Train any      `toml:"train"`
		Test  any      `toml:"test"`
	} `toml:"family"`
}

// keys holds the keys of each table, with an example of a value.
var keys = map[string]map[string]string{
	"":       {"output": `"out/gym"`, "platforms": `["linux/arm64"]`, "archive": "true", "family": ""},
	"family": {"name": `"orders"`, "tiers": `["unit", "small"]`, "train": `"1-100"`, "test": `"101-120"`},
}

// maxSigns bounds the keys, since the parser's time is the square of their number. It leaves room for a thousand families.
const maxSigns = 10_000

// Parse reads a dataset file. Its paths start at the file's own folder.
func Parse(path string, text []byte) (Recipe, error) {
	source, err := lang.Read(path, bytes.NewReader(text))
	if err != nil {
		return Recipe{}, err
	}
	if signs := strings.Count(source.Text, "=") + strings.Count(source.Text, "[") + strings.Count(source.Text, "."); signs > maxSigns {
		return Recipe{}, fmt.Errorf("%s has too many keys: the signs =, [ and . may occur %d times in all, not %d", path, maxSigns, signs)
	}
	var f file
	if err := toml.NewDecoder(strings.NewReader(source.Text)).DisallowUnknownFields().Decode(&f); err != nil {
		return Recipe{}, explain(source, err)
	}
	r := Recipe{Base: filepath.Dir(path), Platforms: f.Platforms, Archive: f.Archive, Output: f.Output}
	if r.Output != "" && !filepath.IsAbs(r.Output) {
		r.Output = filepath.Join(r.Base, r.Output)
	}
	if err := CheckPlatforms(r.Platforms); err != nil {
		return Recipe{}, fmt.Errorf("%s: %w", path, err)
	}
	if len(f.Families) == 0 {
		return Recipe{}, fmt.Errorf("%s lists no family: add a [[family]] table with a name and train seeds", path)
	}
	seeds := 0
	for i, family := range f.Families {
		train, trainErr := seedsOf(Train, family.Train)
		test, testErr := seedsOf(Test, family.Test)
		err := errors.Join(trainErr, testErr)
		switch seeds += len(train) + len(test); {
		case family.Name == "":
			return Recipe{}, fmt.Errorf(`%s: [[family]] number %d has no name: add name = "FOLDER or built-in name"`, path, i+1)
		case err != nil:
			return Recipe{}, fmt.Errorf("%s: family %s: %w", path, family.Name, err)
		case len(train)+len(test) == 0:
			return Recipe{}, fmt.Errorf(`%s: family %s has no seeds: add train = "1-100"`, path, family.Name)
		case seeds > MaxTasks:
			return Recipe{}, fmt.Errorf("%s asks for more than %d tasks, the most that a dataset holds: make several datasets", path, MaxTasks)
		}
		r.Entries = append(r.Entries, Entry{Family: family.Name, Tiers: family.Tiers, Train: train, Test: test})
	}
	return r, nil
}

// seedsOf takes a seed, a text as for --seeds, or a list of those.
func seedsOf(split string, value any) ([]int64, error) {
	list, isList := value.([]any)
	if !isList && value != nil {
		list = []any{value}
	}
	if len(list) == 0 {
		return nil, nil
	}
	parts := make([]string, len(list))
	for i, part := range list {
		parts[i] = fmt.Sprint(part)
	}
	seeds, err := ParseSeeds(strings.Join(parts, ","))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", split, err)
	}
	return seeds, nil
}

func explain(source *diag.File, err error) error {
	var list diag.List
	var unknown *toml.StrictMissingError
	var malformed *toml.DecodeError
	switch {
	case errors.As(err, &unknown):
		for _, e := range unknown.Errors[:min(len(unknown.Errors), diag.MaxProblems)] {
			table, key := splitKey(e.Key())
			_ = list.Errorf(spanOf(source, &e), "unknown key `%s`", key).Suggest(key, slices.Collect(maps.Keys(keys[table])))
		}
	case errors.As(err, &malformed):
		message := strings.TrimPrefix(malformed.Error(), "toml: ")
		table, key := splitKey(malformed.Key())
		example, isKnown := keys[table][key]
		if isKnown && strings.HasPrefix(message, "cannot ") {
			message = fmt.Sprintf("`%s` has a value of the wrong type", key)
		}
		if d := list.Errorf(spanOf(source, malformed), "%s", message); example != "" {
			_ = d.Fixf("write it like %s = %s", key, example)
		} else if isKnown {
			_ = d.Fixf("start each family with [[family]]")
		}
	default:
		return fmt.Errorf("%s: %w", source.Name, err)
	}
	return list
}

func splitKey(key toml.Key) (table, name string) {
	if len(key) == 0 {
		return "", ""
	}
	return strings.Join(key[:len(key)-1], "."), key[len(key)-1]
}

func spanOf(source *diag.File, e *toml.DecodeError) diag.Span {
	row, column := e.Position()
	lines := strings.SplitAfter(source.Text, "\n")
	start := len(strings.Join(lines[:min(max(row-1, 0), len(lines))], "")) + max(column-1, 0)
	start = min(start, len(source.Text))
	return diag.Span{File: source, Start: start, End: start}
}
