package local

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tev/tev/runtime/sandbox/workspace"
	"github.com/tev/tev/runtime/shim/wire"
)

// systemPaths are shown where the host has them. One that is a link stays a link.
var systemPaths = []string{
	"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/etc/alternatives", "/etc/ld.so.cache",
}

// A view is the part of the host that sandboxes see.
type view struct {
	mounts []wire.Mount
	path   string // the value of PATH
}

func newView(extra []string) (view, error) {
	var v view
	for _, path := range systemPaths {
		if _, err := os.Lstat(path); err == nil {
			v.mounts = append(v.mounts, wire.Mount{Source: path, Target: path})
		}
	}
	var mounts []wire.Mount
	for _, dir := range extra {
		mount, err := extraMount(dir)
		if err != nil {
			return view{}, fmt.Errorf("cannot mount %q read-only: %w", dir, err)
		}
		mounts = append(mounts, mount)
		if _, err := os.Stat(filepath.Join(mount.Source, "bin")); err == nil {
			v.path += filepath.Join(mount.Target, "bin") + ":"
		} else if filepath.Base(mount.Target) == "bin" {
			v.path += mount.Target + ":"
		}
	}
	// A folder must be mounted before those inside it.
	slices.SortFunc(mounts, func(a, b wire.Mount) int { return strings.Compare(a.Target, b.Target) })
	v.mounts = append(v.mounts, mounts...)
	v.path += "/usr/local/bin:/usr/bin:/bin:/usr/local/sbin:/usr/sbin:/sbin"
	return v, nil
}

func extraMount(dir string) (mount wire.Mount, err error) {
	if mount.Source, err = workspace.ResolveFolder(dir); err != nil {
		return mount, err
	}
	if mount.Target, err = filepath.Abs(dir); err != nil {
		return mount, err
	}
	for _, path := range []string{mount.Source, mount.Target} {
		for _, own := range []string{"/app", "/solution", "/proc", "/sys", "/dev"} {
			if within(path, own) {
				return mount, fmt.Errorf("the sandbox has its own %s: move the folder elsewhere", own)
			}
		}
		for _, own := range []string{"/etc", "/tmp", "/var/tmp", "/home/agent"} {
			if within(own, path) {
				return mount, fmt.Errorf("it would cover the sandbox's %s: name a folder further down", own)
			}
		}
	}
	return mount, nil
}

// masks returns the paths at which a sandbox would see the hidden folders.
func (v view) masks(hidden []string) ([]string, error) {
	var masks []string
	for _, dir := range hidden {
		resolved, err := workspace.ResolveFolder(dir)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, fmt.Errorf("cannot hide %q: %w", dir, err)
		}
		for _, mount := range v.mounts {
			if within(resolved, mount.Source) {
				masks = append(masks, filepath.Join(mount.Target, strings.TrimPrefix(resolved, mount.Source)))
			}
		}
	}
	// The outer folder goes first, so that an inner one's name never shows.
	slices.Sort(masks)
	return slices.Compact(masks), nil
}

func within(path, dir string) bool {
	return strings.HasPrefix(path+"/", strings.TrimSuffix(dir, "/")+"/")
}
