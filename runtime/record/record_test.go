package record_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tev/tev/runtime/episode"
	"github.com/tev/tev/runtime/jsonl"
	"github.com/tev/tev/runtime/record"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func write(path string, entries ...record.Entry) {
	w := must(record.Open(path))
	for _, entry := range entries {
		must(0, w.Append(entry))
	}
	must(0, w.Close())
}

func read(path string) []record.Line {
	return slices.Collect(record.Read(bytes.NewReader(must(os.ReadFile(path)))))
}

// format1 is never to be edited: it stands for the records that people have kept.
const format1 = "testdata/format1.jsonl"

func TestFormat1LosesNothing(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new")
	for _, line := range read(format1) {
		write(path, must(line.Entry, line.Err))
	}
	if got := must(os.ReadFile(path)); !bytes.Equal(got, must(os.ReadFile(format1))) {
		t.Errorf("got %s", got)
	}
}

func TestKillAtAnyByteHarmsNoOtherLine(t *testing.T) {
	path, whole, next := filepath.Join(t.TempDir(), "cut"), must(os.ReadFile(format1)), read(format1)[0].Entry
	next.EpisodeID = "next"
	for cut := 0; cut < len(whole); cut += 7 {
		must(0, os.WriteFile(path, whole[:cut], 0o644))
		write(path, next)
		var ids []string
		for _, line := range read(path) {
			if line.Err == nil {
				ids = append(ids, line.Entry.EpisodeID)
			} else if !strings.Contains(line.Err.Error(), "cut short") {
				t.Error(line.Err)
			}
		}
		if want := append([]string{"A", "B"}[:bytes.Count(whole[:cut+1], []byte("\n"))], "next"); !slices.Equal(ids, want) {
			t.Fatalf("cut at %d: got %v", cut, ids)
		}
	}
}

func TestWritersShareAFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "shared")
	writers := []*record.Writer{must(record.Open(path)), must(record.Open(path))}
	var group sync.WaitGroup
	for i := range 64 {
		entry := record.Entry{EpisodeID: fmt.Sprint(i), TaskID: "t", End: episode.Timeout, Outputs: []record.Output{{Data: make([]byte, i<<12)}}}
		group.Go(func() { must(0, writers[i%2].Append(entry)) })
	}
	group.Wait()
	seen := map[string]bool{}
	for _, line := range read(path) {
		seen[must(line.Entry, line.Err).EpisodeID] = true
	}
	if len(seen) != 64 || writers[0].Close() != nil || writers[1].Close() != nil {
		t.Errorf("got %d records", len(seen))
	}
}

func TestOtherFiles(t *testing.T) {
	text := `{"format":2,"turns":{}}` + "\n" + `{"rollouts":[]}` + "\n" + `{"format":1,"task_id":"t","end":"timeout","later":1}`
	lines := slices.Collect(record.Read(strings.NewReader(text)))
	for i, want := range []string{"newer tev", "not an episode record", "<nil>"} {
		if !strings.Contains(fmt.Sprint(lines[i].Err), want) {
			t.Errorf("line %d: %v", i+1, lines[i].Err)
		}
	}
	notes := filepath.Join(t.TempDir(), "notes")
	for _, text := range []string{"my notes\n", "\nmy notes\n"} {
		must(0, os.WriteFile(notes, []byte(text), 0o644))
		if _, err := record.Open(notes); err == nil {
			t.Errorf("it would have appended to %q", text)
		}
	}
}

// FuzzRead puts anything before a record, which must still be read. Whatever else is read must be written back unharmed.
func FuzzRead(f *testing.F) {
	whole := must(os.ReadFile(format1))
	f.Add(whole)
	f.Add(whole[:200])
	last := whole[bytes.IndexByte(whole, '\n'):]
	f.Fuzz(func(t *testing.T, text []byte) {
		lines := slices.Collect(record.Read(bytes.NewReader(slices.Concat([]byte("\n"), text, last))))
		if final := lines[len(lines)-1]; final.Err != nil || final.Entry.EpisodeID != "B" {
			t.Fatalf("the last line gave %+v", final)
		}
		for _, line := range lines {
			if line.Err != nil {
				continue
			}
			written := must(jsonl.Encode(line.Entry))
			again := slices.Collect(record.Read(bytes.NewReader(written)))
			if len(again) != 1 || again[0].Err != nil || !bytes.Equal(must(jsonl.Encode(again[0].Entry)), written) {
				t.Errorf("%s was read as %+v", written, again)
			}
		}
	})
}
