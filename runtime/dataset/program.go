package dataset

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// HostPlatform is the platform whose programs run here.
const HostPlatform = runtime.GOOS + "/" + runtime.GOARCH

// Program is the path of a private copy of a family's program. So what runs
// is what was checked, even from a folder whose files may not be run.
func (d *Dataset) Program(family Family) (string, error) {
	if !slices.Contains(family.Platforms, HostPlatform) {
		return "", fmt.Errorf("%s has graders of %s for %s only: compile it again with --platform %s",
			d.Dir, family.Name, strings.Join(family.Platforms, " and "), HostPlatform)
	}
	return d.privateCopy(family.Dir(), func() (string, error) {
		program, err := d.readProgram(family, HostPlatform)
		if err != nil {
			return "", err
		}
		if file, path, ok := programInMemory(family.Name, program); ok {
			d.programs = append(d.programs, file)
			return path, nil
		}
		path, err := d.newPrivatePath()
		if err != nil {
			return "", err
		}
		return path, os.WriteFile(path, program, 0o700)
	})
}

// readProgram finds the revision in the program's bytes, so that checking a dataset runs none of it.
func (d *Dataset) readProgram(family Family, platform string) ([]byte, error) {
	dir, name := filepath.Join(d.Dir, family.Dir()), ProgramFile(platform)
	program, err := family.Files.Read(dir, name)
	if err == nil && !bytes.Contains(program, []byte(family.Revision)) {
		return nil, &Mismatch{filepath.Join(dir, name), fmt.Sprintf("is a grader of another revision than %.12s", family.Revision)}
	}
	return program, err
}
