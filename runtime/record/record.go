// Package record keeps finished episodes in a file of JSON Lines that only grows.
//
// Each line stands alone and has its format version. A field never changes its
// meaning or goes away, and readers pass over those that they do not know, so
// every record stays readable. A line that a kill cut short harms no other.
package record

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"time"

	"github.com/tev/tev/runtime/episode"
	"github.com/tev/tev/runtime/jsonl"
)

// Format is the version of a line. It rises only when an old reader would go wrong.
const Format = 1

// maxLineBytes holds the largest outputs, in base64, beside 64 of the longest commands.
const maxLineBytes = 2<<30 - 1

// Entry is one line.
type Entry struct {
	Format    int       `json:"format"`
	EpisodeID string    `json:"episode_id"`
	Started   time.Time `json:"started"`
	Ended     time.Time `json:"ended"`
	Sandbox   string    `json:"sandbox"`
	Lambda    float64   `json:"lambda"`
	// Revision is that of the family that graded it, and Visible the digest of what the agent was given.
	Revision string `json:"revision"`
	Visible  string `json:"visible"`
	// Model played the episode in an evaluation, as its Attempt at the task, counting from 1.
	Model   string `json:"model,omitzero"`
	Attempt int    `json:"attempt,omitzero"`
	// ContextFull says that the episode was abandoned because the model could read no more.
	ContextFull bool `json:"context_full,omitzero"`
	episode.Record
	// Outputs are the files that were verified, or nil if they were not kept.
	Outputs []Output `json:"outputs,omitzero"`
}

// Output is a file's bytes, or why it could not be read.
type Output struct {
	Path    string `json:"path"`
	Data    []byte `json:"data,omitzero"`
	Problem string `json:"problem,omitzero"`
}

// NewEntry begins the entry of an episode that starts now, under a random id.
func NewEntry(task episode.Task, sandbox string, lambda float64) Entry {
	return Entry{
		EpisodeID: rand.Text(), Started: time.Now().UTC(), Sandbox: sandbox, Lambda: lambda,
		Revision: task.Revision, Visible: task.Visible, TaskID: task.ID,
	}
}

// Finish completes the entry with an episode's verdict, and perhaps its outputs. It ends an episode that has not ended.
func (e Entry) Finish(ctx context.Context, played *episode.Episode, withOutputs bool) Entry {
	e.Record, e.Ended = played.Finish(ctx), time.Now().UTC()
	if withOutputs {
		e.Outputs = []Output{}
		for _, file := range played.Outputs() {
			e.Outputs = append(e.Outputs, Output{file.Path, file.Data, file.Problem})
		}
	}
	return e
}

// Line is an entry with its place in the file, or else why that line is of no use.
type Line struct {
	Number int
	Text   []byte // good until the next line is read
	Entry  Entry
	Err    error
}

// Read gives every line that is not blank, and goes on past a damaged one.
func Read(r io.Reader) iter.Seq[Line] {
	return func(yield func(Line) bool) {
		for text, err := range jsonl.Lines(r, maxLineBytes) {
			line := Line{Number: text.Number, Text: text.Text, Err: err}
			if err == nil {
				line.Entry, line.Err = parse(text.Text)
			}
			if !yield(line) {
				return
			}
		}
	}
}

func parse(text []byte) (Entry, error) {
	var entry Entry
	err := jsonl.Decode(text, &entry) // the version comes first, so it is read even if the rest is not
	switch {
	case entry.Format > Format:
		err = fmt.Errorf("it has format version %d, and this tev reads up to version %d: install a newer tev", entry.Format, Format)
	case errors.Is(err, jsonl.ErrSyntax):
		err = fmt.Errorf("it is damaged, or was cut short by a kill: %w", err)
	case err == nil && (entry.Format < 1 || entry.TaskID == "" || !slices.Contains(episode.Ends, entry.End)):
		err = errors.New("it is not an episode record: write those with --record")
	}
	if err != nil {
		return Entry{}, err
	}
	return entry, nil
}
