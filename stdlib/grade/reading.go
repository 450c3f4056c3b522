package grade

import (
	"runtime"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tev/tev/stdlib/format"
	"github.com/tev/tev/stdlib/renumber"
	"github.com/tev/tev/stdlib/table"
)

// Estimates for the cache's budget.
const (
	entryBytes = 256
	// A row's pointer, its slots in an index, and its place in pairings and lists of valid rows.
	rowOverheadBytes = 56
)

// A reading turns the files of one request into renumbered tables.
type reading struct {
	*Grader
	files map[string]File
	limit time.Duration

	// contents identifies each unit's files. It is empty where nothing may be cached.
	contents []string
	unread   []int // units
	tables   [][]*table.Table
}

func newReading(g *Grader, files []File, limit time.Duration) *reading {
	r := &reading{Grader: g, files: map[string]File{}, limit: limit, tables: make([][]*table.Table, len(g.unitOf))}
	for _, file := range files {
		r.files[file.Path] = file
	}
	for _, unit := range g.units {
		r.contents = append(r.contents, r.identify(unit))
	}
	return r
}

func (r *reading) output(file int) *Output { return &r.judge.rubric.Outputs[file] }

// filesIn lists what the workspace has of some outputs and their siblings.
func (r *reading) filesIn(outputs ...int) (files []File) {
	for _, position := range outputs {
		output := r.output(position)
		for _, path := range append([]string{output.Path}, output.Format.Siblings(output.Path)...) {
			if file, exists := r.files[path]; exists {
				files = append(files, file)
			}
		}
	}
	return files
}

func (r *reading) identify(unit []int) string {
	var text []byte
	for _, file := range r.filesIn(unit...) {
		if file.Hash == "" && file.Problem == "" {
			return ""
		}
		for _, field := range []string{file.Path, file.Hash, file.Problem} {
			text = append(append(strconv.AppendInt(text, int64(len(field)), 10), ':'), field...)
		}
	}
	return string(text) + ";"
}

// recall takes what it can from the cache, and lists the files that the rest needs and lacks.
func (r *reading) recall() (unsent []string) {
	for unit, files := range r.units {
		if cached, ok := r.cache.tables.Get(cacheKey{r.Grader, unit, r.contents[unit]}); ok {
			for i, file := range files {
				r.tables[file] = cached[i]
			}
			r.use(unit, r.contents[unit])
			continue
		}
		r.unread = append(r.unread, unit)
		for _, file := range r.filesIn(files...) {
			if !file.Sent && file.Problem == "" {
				unsent = append(unsent, file.Path)
			}
		}
	}
	return unsent
}

// readRest reads the other units, and lists the outputs that ran out of time.
func (r *reading) readRest() (late []string) {
	isLate := make([]bool, len(r.tables))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0)) // so that no file spends its time waiting for a processor
	for _, unit := range r.unread {
		for _, file := range r.units[unit] {
			group.Go(func() error {
				deadline := time.Now().Add(r.limit)
				r.tables[file] = r.read(r.output(file), r.filesIn(file), deadline)
				isLate[file] = !time.Now().Before(deadline) && len(r.filesIn(file)) > 0 && anyProblem(r.tables[file])
				return nil
			})
		}
	}
	_ = group.Wait() // a file that cannot be read is a table with a problem
	for _, unit := range r.unread {
		for _, file := range r.units[unit] {
			if isLate[file] {
				late, r.contents[unit] = append(late, r.output(file).Path), ""
			}
		}
		r.renumberAndKeep(unit)
	}
	return late
}

func anyProblem(parts []*table.Table) bool {
	return slices.ContainsFunc(parts, func(t *table.Table) bool { return t.Problem() != "" })
}

func (r *reading) read(output *Output, files []File, deadline time.Time) []*table.Table {
	if len(files) == 0 || files[0].Path != output.Path {
		return format.Unreadable(output.Path, output.Parts, "is missing")
	}
	for i, file := range files {
		switch {
		case file.Problem == "":
		case i == 0:
			return format.Unreadable(output.Path, output.Parts, file.Problem)
		default:
			return format.Unreadable(output.Path, output.Parts, "depends on "+file.Path+", which "+file.Problem)
		}
	}
	content := format.ContentOf(output.Path, func(path string) []byte { return r.files[path].Data })
	return format.Read(output.Format, output.Path, content, output.Parts, deadline)
}

func (r *reading) renumberAndKeep(unit int) {
	files := r.units[unit]
	parts, tables := make([][]renumber.Part, len(files)), make([][]*table.Table, len(files))
	bytes := int64(len(r.contents[unit]))
	for i, file := range files {
		tables[i] = r.tables[file]
		for p, part := range r.output(file).Parts {
			got := tables[i][p]
			parts[i] = append(parts[i], renumber.Part{Name: part.Name, Got: got, Want: part.Table})
			bytes += 4*entryBytes + int64(len(got.Rows))*(int64(got.Type.Go.Elem().Size())+rowOverheadBytes)
		}
	}
	renumber.Apply(parts)
	if r.contents[unit] == "" {
		return
	}
	for _, file := range r.filesIn(files...) {
		bytes += 2 * int64(len(file.Data)) // strings point into it, and nested values are copied out of it
	}
	r.cache.tables.Put(cacheKey{r.Grader, unit, r.contents[unit]}, tables, bytes)
	r.use(unit, r.contents[unit])
}
