package compiler

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tev/tev/compiler/receipt"
	"github.com/tev/tev/runtime/dataset"
)

// Check lists the ways in which the dataset at the recipe's Output is out of
// date. Comments, layout and the signature do not count. It writes nothing
// there and runs no gate, but generates again what this tev has no receipt for.
func (o *Order) Check(ctx context.Context, options Options) (reasons []string, err error) {
	d, err := dataset.Open(o.recipe.Output, nil)
	if err != nil {
		return []string{err.Error()}, nil
	}
	defer func() { err = errors.Join(err, d.Close()) }()
	mismatches, err := d.Verify(ctx, nil)
	if err != nil {
		return nil, err
	}
	for _, mismatch := range mismatches {
		reasons = append(reasons, mismatch.Path+" "+mismatch.Problem)
	}
	if reasons = slices.Concat(o.compareFamilies(d), o.compareDraws(d), reasons); len(reasons) > 0 {
		return reasons, nil
	}
	if _, ok := receipt.Open[Result](o.identity()).Get(d.Digest); ok {
		return nil, nil
	}
	for i, family := range o.families {
		more, err := o.compareContent(ctx, d, family, d.Families[i], options)
		if err != nil {
			return nil, err
		}
		reasons = append(reasons, more...)
	}
	_, err = describe(&d.Manifest, d.Read, func(name string, write func(io.Writer) error) error {
		var content bytes.Buffer
		err := write(&content)
		if dataset.Seal(content.Bytes()) != d.Files[name] {
			reasons = append(reasons, notAsMade(d.Dir, name))
		}
		return err
	})
	return reasons, err
}

func notAsMade(path ...string) string {
	return filepath.Join(path...) + " is not what a compile makes now"
}

func (o *Order) compareFamilies(d *dataset.Dataset) (reasons []string) {
	_, archived := d.Files[dataset.ArchiveName]
	switch {
	case d.Compiler != Version:
		return []string{fmt.Sprintf("it was compiled by tev %s, and this is tev %s", d.Compiler, Version)}
	case archived != o.recipe.Archive:
		return []string{"it was compiled with another setting of --archive"}
	case (d.Shard == nil) != (o.shard == nil):
		return []string{"it was compiled with another setting of --shard"}
	}
	var want, have []string
	for _, family := range o.families {
		want = append(want, family.Plan.Name)
	}
	for _, family := range d.Families {
		have = append(have, family.Name)
	}
	if !slices.Equal(want, have) {
		return []string{fmt.Sprintf("its families are %s, not %s", strings.Join(have, ", "), strings.Join(want, ", "))}
	}
	for i, family := range o.families {
		sealed, entry := d.Families[i], family.entry(o.platforms)
		entry.Files = sealed.Files
		switch {
		case sealed.Revision != entry.Revision:
			reasons = append(reasons, fmt.Sprintf("%s has changed: its revision is %.12s, and the dataset has %.12s", entry.Name, entry.Revision, sealed.Revision))
		case digest(sealed) != digest(entry):
			reasons = append(reasons, fmt.Sprintf("the title, domain, waivers or platforms of %s have changed", entry.Name))
		}
	}
	return reasons
}

func (o *Order) compareDraws(d *dataset.Dataset) (reasons []string) {
	surplus := map[dataset.Draw]bool{}
	for _, task := range d.Tasks {
		surplus[task.Draw] = true
	}
	for _, skip := range d.Skipped {
		surplus[skip.Draw] = true
	}
	for _, draw := range o.draws {
		if !surplus[draw] {
			reasons = append(reasons, fmt.Sprintf("%s is missing from the %s split", draw.TaskID(), draw.Split))
		}
		delete(surplus, draw)
	}
	for _, draw := range slices.SortedFunc(maps.Keys(surplus), compareDraws) {
		reasons = append(reasons, fmt.Sprintf("%s is no longer wanted in the %s split", draw.TaskID(), draw.Split))
	}
	return reasons
}

// compareContent holds a family's programs, solution and tasks against what its source gives here.
func (o *Order) compareContent(ctx context.Context, d *dataset.Dataset, family *Family, sealed dataset.Family, options Options) (reasons []string, err error) {
	if !maps.Equal(sealed.Files.Under(dataset.SolutionDir), sealAll(family.texts()).Under(dataset.SolutionDir)) {
		reasons = append(reasons, notAsMade(d.Dir, sealed.Dir(), dataset.SolutionDir))
	}
	var host string
	for _, platform := range o.platforms {
		path, err := family.build(ctx, platform, options)
		if err != nil {
			return nil, err
		}
		program, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		if name := dataset.ProgramFile(platform); dataset.Seal(program) != sealed.Files[name] {
			reasons = append(reasons, notAsMade(d.Dir, sealed.Dir(), name)+"; was it built with another version of Go?")
		}
		if platform == dataset.HostPlatform {
			host = path
		}
	}

	tasks := slices.DeleteFunc(slices.Clone(d.Tasks), func(task dataset.Task) bool { return task.Family != sealed.Name })
	differing, receipts, step := make([][]string, len(tasks)), family.receipts(), options.phase("checking tasks of "+sealed.Name, len(tasks))
	err = family.inParallel(ctx, host, options, len(tasks), func(g *generator, i int) error {
		defer step()
		task := tasks[i]
		known, ok := receipts.Get(task.ID)
		if !ok {
			generated, err := g.generate(ctx, task.Draw)
			if err != nil {
				return err
			}
			known.Files = sealAll(generated.files)
			known.Files[dataset.GatesFile] = task.Files[dataset.GatesFile]
		}
		differing[i] = known.Files.Differing(task.Files)
		return nil
	})
	for i, names := range differing {
		for _, name := range names {
			reasons = append(reasons, notAsMade(d.Dir, tasks[i].Dir(), name))
		}
	}
	return reasons, err
}
