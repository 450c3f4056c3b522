package compiler

import (
	"bytes"
	"encoding/csv"
	"encoding/json/jsontext"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"text/template"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/tev/tev/runtime/dataset"
	"github.com/tev/tev/runtime/episode"
	"github.com/tev/tev/runtime/snapshot"
	"github.com/tev/tev/stdlib/format/database"
	"github.com/tev/tev/stdlib/tree"
	"github.com/tev/tev/stdlib/wire"
	"github.com/tev/tev/testdata/baselines/race"
)

// A shape fills in testdata/baselines/formats/family.tmpl.
type shape struct {
	name         string
	Small, Large int
	Columns      []string
	Outputs      []shapedOutput
}

type shapedOutput struct{ Format, File, From, Score, Spoil string }

func (shape) Tiers() []string { return []string{"small", "large"} }

// tabular is a shape in each format that holds a table. Its wrong answer is shuffled, with nine rows in ten wrong.
func tabular(name string, rows int, columns ...string) shape {
	s := shape{name: name, Small: rows / 100, Large: rows}
	s.Columns = append([]string{`key id: string "its id" = "S" + string(1000000 + i)`, `amount: int "cents" = rand.int(1, 99999)`}, columns...)
	for _, format := range []string{"csv", "tsv", "json", "jsonl", "yaml", "sqlite"} {
		output, part := shapedOutput{Format: format, File: "rows." + format, From: "rows"}, format
		switch format {
		case "yaml":
			output.From = "rows.take(tier.rows / 10)" // to keep within its limit
		case "sqlite":
			output.File, output.From, part = "rows.db", "[rows]", "sqlite.rows"
		}
		output.Score = fmt.Sprintf("got.%s.match(want.%[1]s).f1", part)
		output.Spoil = fmt.Sprintf("got.%s = rand.shuffle(want.%[1]s).map(r, r.with({amount: r.amount + math.least(r.amount %% 10, 1)}))", part)
		s.Outputs = append(s.Outputs, output)
	}
	return s
}

func shapes() []shape {
	var wide []string
	for i := range 20 {
		wide = append(wide, fmt.Sprintf(`count%d: int "a count" = rand.int(0, 5000)`, i), fmt.Sprintf(`word%d: string "a word" = fake.word()`, i),
			fmt.Sprintf(`level%d: double within 0.001 "a level" = rand.double(0.0, 100.0)`, i))
	}
	const joined = `rows.map(r, r.content).join("\n")`
	return []shape{
		tabular("facts", 200_000, `day: date "its day" = date("2025-01-01").add_days(rand.int(0, 364))`,
			`customer: int "the buyer" = rand.int(1, 10000)`, `sku: string "the product" = "P" + string(rand.int(1000, 3000))`,
			`channel: string "where" = rand.pick(["web", "store", "phone"])`, `quantity: int "units" = rand.int(1, 9)`,
			`discount: double within 0.001 "a share" = double(rand.int(0, 40)) / 100.0`),
		tabular("wide", 20_000, wide...),
		tabular("prose", 5000, `body: string "a letter" = range(8).map(p, words(40) + ", \"café\".").join("\n")`),
		tabular("nested", 40_000, `at: timestamp "when" = start.add_seconds(i)`, `tags: list<string> "tags" = range(3).map(n, fake.word())`,
			`lines: list<Line> "its lines" = range(3).map(n, Line{n: n, sku: fake.word(), cents: rand.int(1, 9999)})`,
			`totals: map<string, int> "sums" = {"net": amount, "tax": amount / 5}`),
		{"files", 19, 1900, []string{
			`key path: string "its path" = "d" + string(i % 50) + "/f" + string(i)`, `content: string "its text" = words(200)`, `mode: string "its mode" = "644"`,
		}, []shapedOutput{
			{"tree", "tree", "rows", "got.tree.match(want.tree).f1", `got.tree = want.tree.map(r, r.with({content: "x" + r.content}))`},
			{"text", "all.txt", joined, "got.text.text == want.text.text", `got.text = "x" + ` + joined},
			{"bytes", "all.bin", "bytes(" + joined + ")", "got.bytes.bytes == want.bytes.bytes", `got.bytes = "x" + ` + joined},
		}},
	}
}

// BenchmarkFormats grades one changed output, from the bytes on disk to the verdict, in turns with a bare read of
// those bytes and with a plain parse of them by the usual Go library. With TEV_BENCH_PYTHON, a Python that has
// testdata/baselines/formats/requirements.txt, the large facts are also graded by DuckDB and Polars.
func BenchmarkFormats(b *testing.B) {
	for _, s := range shapes() {
		b.Run(s.name, func(b *testing.B) {
			loaded := s.load(b)
			family, program, err := loaded.scratch(b.Context(), Options{}, loaded.withTests)
			must(b, err)
			answers := &generator{family: family, program: program, timeout: time.Hour}
			for i, tier := range s.Tiers() {
				b.Run(tier, func(b *testing.B) {
					draw := dataset.Draw{Family: "shape", Tier: tier, Seed: 1}
					right, wrong := newContest(b, answers, draw, 2*i), newContest(b, answers, draw, 2*i+1)
					for _, output := range s.Outputs {
						b.Run(output.Format, func(b *testing.B) {
							var peers map[string]*race.Baseline
							if s.name == "facts" && tier == "large" {
								peers = startPeers(b, output, right.lay(b, output))
							}
							b.Run("right", func(b *testing.B) { right.run(b, output, peers, 1, 1) })
							b.Run("wrong", func(b *testing.B) { wrong.run(b, output, peers, 0, 0.35) })
						})
					}
				})
			}
		})
	}
}

func (s shape) load(b *testing.B) *Family {
	layout, err := template.New("family.tmpl").Delims("[[", "]]").ParseFiles("../testdata/baselines/formats/family.tmpl")
	must(b, err)
	var text bytes.Buffer
	must(b, layout.Execute(&text, s))
	base := b.TempDir()
	must(b, dataset.Files{}.Add(base, "shape/shape.tev", 0o644, text.Bytes()))
	family, diagnostics, err := Load(base, "./shape")
	if family == nil {
		b.Fatal(diagnostics, err)
	}
	return family
}

func startPeers(b *testing.B, output shapedOutput, solved string) map[string]*race.Baseline {
	python, peers := os.Getenv("TEV_BENCH_PYTHON"), map[string]*race.Baseline{}
	if python == "" || output.Format != "csv" && output.Format != "sqlite" {
		return nil
	}
	for _, engine := range []string{"duckdb", "polars"} {
		peers[engine] = race.Start(b, python, "../testdata/baselines/formats/grader.py", engine, filepath.Join(solved, "output", output.File))
	}
	return peers
}

// A contest is a loaded task, and one answer to it.
type contest struct {
	task   episode.Task
	answer []snapshot.File
}

func newContest(b *testing.B, answers *generator, draw dataset.Draw, test int) contest {
	task, made, blobs := answers.loadedTask(b, answers.program, answers.family.hello(), draw, test)
	b.Cleanup(task.Graders.Close)
	return contest{task, unseenAnswer(b, made, blobs)}
}

// lay gives a workspace with one output of the answer.
func (c contest) lay(b *testing.B, output shapedOutput) string {
	workspace := b.TempDir()
	file := c.answer[slices.IndexFunc(c.answer, func(f snapshot.File) bool { return filepath.Base(f.Path) == output.File })]
	files := []tree.File{{Content: file.Data}}
	if tree.IsFolder(file.Path) {
		files, _ = tree.Unpack(file.Data) // the program packed it
	}
	for _, inner := range files {
		must(b, dataset.Files{}.Add(workspace, file.Path+inner.Path, 0o644, inner.Content))
	}
	return workspace
}

func (c contest) run(b *testing.B, output shapedOutput, peers map[string]*race.Baseline, least, most float64) {
	workspace := c.lay(b, output)
	path := filepath.Join(workspace, "output", output.File)
	var verdict wire.Verdict
	ours := &race.Side{Run: func() {
		var err error
		verdict, err = c.task.Grade(b.Context(), workspace)
		must(b, err)
	}}
	ours.Run()
	score, passed := verdict.Nodes[output.Format].Raw, verdict.Checks[output.Format].Passed
	if score < least || score > most || passed != (least == 1) {
		b.Fatalf("the answer is graded wrongly: %+v", verdict)
	}

	var last string // of the files
	var size int
	read := func(parse func([]byte) error) func() {
		return func() {
			size = 0
			must(b, filepath.WalkDir(path, func(name string, entry fs.DirEntry, err error) error {
				if err != nil || entry.IsDir() {
					return err
				}
				data, err := os.ReadFile(name)
				must(b, err)
				last, size = name, size+len(data)
				return parse(data)
			}))
		}
	}
	floors := []*race.Side{{Name: "read", Run: read(func([]byte) error { return nil })}}
	if parse := plainParsers[output.Format]; parse != nil {
		floors = append(floors, &race.Side{Name: "parse", Run: read(func(data []byte) error { return parse(b, data) })})
	}
	var rivals []*race.Side
	for engine, peer := range peers {
		rivals = append(rivals, &race.Side{Name: engine, Run: func() {
			if theirs := peer.Grade(b, path); theirs.Passed != passed || math.Abs(theirs.Nodes["rows"]-score) > 1e-12 {
				b.Fatalf("%s finds %+v, and Tev %v", engine, theirs, score)
			}
		}})
	}

	floors[0].Run()
	// The worker's heap grows until its cache is full, as in a long run. Later formats find it grown.
	for i := 0; i < 60 && output.Format == "csv"; i++ {
		race.Touch(b, last)
		ours.Run()
	}
	for b.Loop() {
		race.Touch(b, last)
		for _, side := range slices.Concat(floors, rivals, []*race.Side{ours}) {
			side.Time()
		}
	}
	b.ReportMetric(ours.Median(), "ns/op")
	b.ReportMetric(float64(size)/1e6, "MB")
	for _, floor := range floors {
		b.ReportMetric(ours.Median()/floor.Median(), "tev/"+floor.Name)
	}
	for _, rival := range rivals {
		b.ReportMetric(rival.Median()/ours.Median(), rival.Name+"/tev")
	}
}

// plainParsers visit each cell, and do nothing with it.
var plainParsers = map[string]func(*testing.B, []byte) error{
	"csv":   func(_ *testing.B, data []byte) error { return parseCSV(data, ',') },
	"tsv":   func(_ *testing.B, data []byte) error { return parseCSV(data, '\t') },
	"json":  parseJSON,
	"jsonl": parseJSON,
	"yaml":  func(_ *testing.B, data []byte) error { return yaml.Unmarshal(data, new(yaml.Node)) },
	"sqlite": func(b *testing.B, data []byte) error {
		db, err := database.Open(b.Context(), data, nil, nil)
		must(b, err)
		defer db.Close()
		stored, err := db.Table("rows")
		must(b, err)
		var columns []int
		for i := range stored.Columns {
			columns = append(columns, i)
		}
		return stored.Scan(columns, func([]database.Value) error { return nil })
	},
}

func parseCSV(data []byte, separator rune) (err error) {
	reader := csv.NewReader(bytes.NewReader(data))
	for reader.Comma, reader.ReuseRecord = separator, true; err == nil; {
		_, err = reader.Read()
	}
	return unlessEOF(err)
}

func parseJSON(_ *testing.B, data []byte) (err error) {
	for decoder := jsontext.NewDecoder(bytes.NewBuffer(data)); err == nil; {
		_, err = decoder.ReadToken()
	}
	return unlessEOF(err)
}

func unlessEOF(err error) error {
	if err == io.EOF {
		return nil
	}
	return err
}
