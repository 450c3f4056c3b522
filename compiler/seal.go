package compiler

import (
	"context"
	"crypto/ed25519"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/tev/tev/compiler/prompts"
	"github.com/tev/tev/compiler/qualify"
	"github.com/tev/tev/compiler/staging"
	"github.com/tev/tev/runtime/dataset"
	"github.com/tev/tev/stdlib/wire"
)

// publish judges the outcomes as a whole, completes the staged dataset and puts it in place.
// The manifest has its families already. publish returns the manifest's hash too.
func publish(ctx context.Context, area *staging.Area, m *dataset.Manifest, outcomes []outcome, archive bool, options Options) (*Result, string, error) {
	if m.Shard == nil {
		if err := checkSkips(outcomes); err != nil {
			return nil, "", err
		}
	}
	result := &Result{Signed: options.Key != nil}
	list(m, outcomes)
	for _, o := range outcomes {
		if o.Skipped == "" && o.reused {
			result.Reused++
		}
	}
	result.Tasks, result.Made, result.Skipped = len(m.Tasks), len(m.Tasks)-result.Reused, m.Skipped
	if len(m.Tasks) > 0 {
		result.First = m.Tasks[0].ID
	}

	m.Files = dataset.Files{}
	read := func(task dataset.Task, name string) ([]byte, error) {
		return task.Files.Read(filepath.Join(area.Dir, task.Dir()), name)
	}
	var err error
	result.Gates, err = describe(m, read, func(name string, write func(io.Writer) error) error {
		return m.Files.Write(area.Dir, name, 0o644, write)
	})
	if err != nil {
		return nil, "", err
	}
	if archive {
		err = pack(ctx, area.Dir, m, options)
	} else {
		err = tidyTasks(area.Dir, m.Tasks)
	}
	if err != nil {
		return nil, "", err
	}
	seal, err := writeManifest(area.Dir, m, options.Key)
	if err := errors.Join(err, ctx.Err()); err != nil {
		return nil, "", err
	}
	return result, seal, area.Publish()
}

func list(m *dataset.Manifest, outcomes []outcome) {
	m.Tasks, m.Skipped = []dataset.Task{}, []dataset.Skip{}
	for _, o := range outcomes {
		if o.Skipped == "" {
			m.Tasks = append(m.Tasks, o.task())
		} else {
			m.Skipped = append(m.Skipped, dataset.Skip{Draw: o.Draw, Reason: o.Skipped, Visible: o.visible})
		}
	}
}

// describe gives emit the files that are derived from the tasks: a parquet file for each split, and the card.
func describe(m *dataset.Manifest, read func(dataset.Task, string) ([]byte, error), emit func(name string, write func(io.Writer) error) error) (qualify.Summary, error) {
	var tally qualify.Tally
	rowOf := func(task dataset.Task) (prompts.Row, error) {
		instruction, instructionErr := read(task, dataset.InstructionFile)
		contractJSON, contractErr := read(task, dataset.ContractFile)
		gatesJSON, gatesErr := read(task, dataset.GatesFile)
		if err := errors.Join(instructionErr, contractErr, gatesErr); err != nil {
			return prompts.Row{}, err
		}
		var contract wire.Contract
		err := errors.Join(json.Unmarshal(contractJSON, &contract), tally.Add(task.Family, gatesJSON))
		return prompts.NewRow(task, string(instruction), contract.Image), err
	}
	for _, split := range splitsOf(m) {
		if err := emit(prompts.File(split.name), func(w io.Writer) error { return prompts.Write(w, split.tasks, rowOf) }); err != nil {
			return qualify.Summary{}, err
		}
	}
	return tally.Summary(), emit(dataset.CardName, func(w io.Writer) error { return writeCard(w, m, tally.Summary()) })
}

// tidyTasks removes the folders of skipped seeds and of earlier compiles, and gives each task its empty output folder.
func tidyTasks(dir string, tasks []dataset.Task) error {
	sealed := map[string]bool{}
	for _, task := range tasks {
		sealed[task.ID] = true
		if err := os.MkdirAll(filepath.Join(dir, task.Dir(), dataset.OutputDir), 0o755); err != nil {
			return err
		}
	}
	return staging.Prune(filepath.Join(dir, dataset.TasksDir), func(id string) bool { return sealed[id] })
}

func pack(ctx context.Context, dir string, m *dataset.Manifest, options Options) error {
	step := options.phase("packing tasks", len(m.Tasks))
	err := m.Files.Write(dir, dataset.ArchiveName, 0o644, func(w io.Writer) error {
		return dataset.Pack(w, dir, m.Tasks, func() error {
			step()
			return ctx.Err()
		})
	})
	if err != nil {
		return err
	}
	return os.RemoveAll(filepath.Join(dir, dataset.TasksDir))
}

func writeManifest(dir string, m *dataset.Manifest, key ed25519.PrivateKey) (seal string, err error) {
	written := dataset.Files{}
	err = written.Write(dir, dataset.ManifestName, 0o644, m.Encode)
	seal = written[dataset.ManifestName].SHA256
	if key == nil || err != nil {
		return seal, err
	}
	text, err := written.Read(dir, dataset.ManifestName)
	if err != nil {
		return "", err
	}
	return seal, written.Add(dir, dataset.SignatureName, 0o644, ed25519.Sign(key, text))
}
