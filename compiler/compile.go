// Package compiler turns families into sealed datasets.
//
// [Prepare] checks the families of a recipe and lowers them to Go.
// [Order.Compile] builds each family's program, has it generate the tasks,
// puts each through the gates, and seals what passed. The same recipe, sources
// and tev give the same bytes, in one run or in shards joined by [Merge].
package compiler

import (
	"context"
	"crypto/ed25519"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tev/tev/compiler/qualify"
	"github.com/tev/tev/compiler/receipt"
	"github.com/tev/tev/compiler/staging"
	"github.com/tev/tev/runtime/dataset"
	"github.com/tev/tev/runtime/sandbox"
)

// Version is recorded in each manifest.
const Version = "0.1.0"

// DefaultTaskTimeout is how long a family's program may take to generate one task.
const DefaultTaskTimeout = time.Minute

// Options say how to compile. Only Key has a bearing on the bytes.
type Options struct {
	// Key, if any, signs the dataset.
	Key ed25519.PrivateKey
	// Sandbox gives the back end in which gates run the solution. It is not called if no task is made.
	Sandbox func() (sandbox.Backend, error)
	// TaskTimeout replaces [DefaultTaskTimeout] unless it is zero.
	TaskTimeout time.Duration
	// Progress, if any, is told of each phase as it starts and of each step
	// in it, from any goroutine. A phase with no steps has a total of 0.
	Progress func(phase string, total int) (step func())
}

func (o Options) phase(name string, total int) (step func()) {
	if o.Progress == nil {
		return func() {}
	}
	return o.Progress(name, total)
}

// Result describes a sealed dataset, and the work that went into it.
type Result struct {
	Dir string `json:"dataset"`
	// UpToDate means that the dataset was found right and was not touched.
	UpToDate bool            `json:"up_to_date"`
	Tasks    int             `json:"tasks"`
	Made     int             `json:"generated"`
	Reused   int             `json:"reused"`
	First    string          `json:"first_task,omitempty"`
	Skipped  []dataset.Skip  `json:"skipped"`
	Gates    qualify.Summary `json:"gates"`
	Signed   bool            `json:"signed"`
}

// Compile writes the dataset to the recipe's Output. It redoes only what is
// not there, or in what an interrupted compile left, exactly as this tev made it.
// If it fails, the dataset that was there stays as it was.
func (o *Order) Compile(ctx context.Context, options Options) (result *Result, err error) {
	area, err := openArea(ctx, o.recipe.Output, options)
	if err != nil {
		return nil, err
	}
	var outcomes []outcome
	defer func() {
		// Mending one family does not spoil the tasks of another.
		resumable := err != nil && (ctx.Err() != nil || len(o.families) > 1 && len(outcomes) > 0)
		err = errors.Join(err, area.Close(resumable))
	}()
	sealed := receipt.Open[Result](o.identity())
	if result, ok := upToDate(ctx, area.Previous, sealed, options.Key); ok {
		return result, nil
	}

	manifest := &dataset.Manifest{Format: dataset.Format, Compiler: Version, Shard: o.shard}
	var makers []*maker
	for _, family := range o.families {
		entry, program, err := o.stageFamily(ctx, family, area.Dir, options)
		if err != nil {
			return nil, err
		}
		manifest.Families = append(manifest.Families, entry)
		makers = append(makers, newMaker(family, program, area, options))
	}
	for _, maker := range makers {
		made, err := maker.makeAll(ctx, o.drawsOf(maker.family), allowance(o.totals[maker.family.Plan.Name]))
		if err != nil {
			return nil, err
		}
		outcomes = append(outcomes, made...)
	}
	skipRepeats(outcomes, o.families)
	result, seal, err := publish(ctx, area, manifest, outcomes, o.recipe.Archive, options)
	if err != nil {
		return nil, err
	}
	result.Dir = o.recipe.Output
	sealed.Put(seal, Result{Tasks: result.Tasks, First: result.First, Skipped: result.Skipped, Gates: result.Gates})
	return result, nil
}

func openArea(ctx context.Context, dir string, options Options) (*staging.Area, error) {
	return staging.Open(ctx, dir, func() { options.phase("waiting for another tev that is writing "+dir, 0) })
}

// identity covers all that the dataset's bytes depend on, but for tev, Go and the key.
func (o *Order) identity() string {
	parts := []any{o.draws, o.shard, o.recipe.Archive}
	for _, family := range o.families {
		parts = append(parts, family.entry(o.platforms), sealAll(family.texts()))
	}
	return digest(parts...)
}

// upToDate reports whether the dataset is one that this tev sealed for this order, with every file as it was.
func upToDate(ctx context.Context, d *dataset.Dataset, sealed *receipt.Book[Result], key ed25519.PrivateKey) (*Result, bool) {
	if d == nil {
		return nil, false
	}
	result, ok := sealed.Get(d.Digest)
	signature, err := d.Signature()
	if !ok || err != nil || (signature == nil) != (key == nil) {
		return nil, false
	}
	if key != nil {
		if _, err := dataset.Open(d.Dir, key.Public().(ed25519.PublicKey)); err != nil {
			return nil, false
		}
	}
	result.Dir, result.UpToDate, result.Reused, result.Signed = d.Dir, true, result.Tasks, key != nil
	return &result, d.Intact(ctx) == nil
}

func (o *Order) drawsOf(family *Family) (draws []dataset.Draw) {
	for _, draw := range o.draws {
		if draw.Family == family.Plan.Name {
			draws = append(draws, draw)
		}
	}
	return draws
}

// stageFamily writes a family's folder of the dataset in dir, and returns the path of the host's program too.
func (o *Order) stageFamily(ctx context.Context, family *Family, dir string, options Options) (entry dataset.Family, host string, err error) {
	entry = family.entry(o.platforms)
	dir = filepath.Join(dir, entry.Dir())
	for name, content := range family.texts() {
		if err := entry.Files.Add(dir, name, modeOf(name), content); err != nil {
			return entry, "", err
		}
	}
	for _, platform := range o.platforms {
		program, err := family.build(ctx, platform, options)
		if err != nil {
			return entry, "", err
		}
		err = entry.Files.Write(dir, dataset.ProgramFile(platform), 0o755, func(w io.Writer) error {
			file, err := os.Open(program)
			if err != nil {
				return err
			}
			_, err = io.Copy(w, file)
			return errors.Join(err, file.Close())
		})
		if err != nil {
			return entry, "", err
		}
		if platform == dataset.HostPlatform {
			host = program
		}
	}
	return entry, host, nil
}

// modeOf lets the programs and the solution in a family's folder be run where they lie.
func modeOf(name string) os.FileMode {
	if strings.HasPrefix(name, dataset.SolutionDir+"/") || strings.HasPrefix(name, dataset.ProgramFile("")) {
		return 0o755
	}
	return 0o644
}
