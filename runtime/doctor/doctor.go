// Package doctor finds out what works on this machine by trying it, and says
// how to mend the rest. It may fill Tev's caches, and changes nothing else.
package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"go/version"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/tev/tev/runtime/gobuild"
	"github.com/tev/tev/runtime/sandbox/choose"
	"github.com/tev/tev/runtime/sandbox/docker"
	"github.com/tev/tev/runtime/sandbox/local"
	"github.com/tev/tev/runtime/shim"
)

// A Finding is the outcome of one check.
type Finding struct {
	Check  string `json:"check"`
	OK     bool   `json:"ok"`
	Detail string `json:"detail"`
	Remedy string `json:"remedy,omitempty"` // set unless OK
}

// A Report holds every finding, and what they add up to.
type Report struct {
	Findings   []Finding `json:"findings"`
	Sandbox    string    `json:"sandbox"`     // the back end that works, docker if both do; empty if none
	CanCompile bool      `json:"can_compile"` // which takes Go, and python3 in that sandbox
}

// Options say what to check for, as they do to package choose.
type Options struct {
	Image, Runtime string
	MountRO        []string
}

// Examine runs every check.
func Examine(ctx context.Context, options Options) Report {
	var r Report
	r.add("go", "Install Go 1.27 or later from https://go.dev/dl/. Only compiling needs it.")(checkGo(ctx))
	r.add("cache", "Set TEV_CACHE to a writable folder.")(checkCache())
	r.add("shim", "Install tev-shim beside tev, built with CGO_ENABLED=0, or install Go.")(shim.Find(ctx))
	if runtime.GOOS == "linux" {
		r.add("seccomp", "Use a Linux kernel with CONFIG_SECCOMP_FILTER. It confines graders and local sandboxes.")(checkSeccomp())
		r.add("cgroups", "Run tev under `systemd-run --user --scope -p Delegate=yes`, or use Docker.")(checkCgroups())
	}
	r.trySandbox(ctx, "user namespaces", "Install python3 under /usr, or name its folder with --mount-ro.",
		choose.Options{Kind: "local", MountRO: options.MountRO})
	if r.checkDocker(ctx, options) {
		r.trySandbox(ctx, "container", "Add python3 to the image, as `tev image` does.",
			choose.Options{Kind: "docker", Image: options.Image, Runtime: options.Runtime})
	}
	switch {
	case r.passed("container") && len(options.MountRO) == 0:
		r.Sandbox = "docker"
	case r.passed("user namespaces") && options.Runtime == "":
		r.Sandbox = "local"
	}
	r.CanCompile = r.passed("go") && r.passed("cache") && r.passed("python3 in "+r.Sandbox)
	return r
}

// add returns a function that records a check's result, and reports whether it passed.
func (r *Report) add(check, remedy string) func(detail string, err error) bool {
	return func(detail string, err error) bool {
		if err != nil {
			detail = err.Error()
		} else {
			remedy = ""
		}
		r.Findings = append(r.Findings, Finding{check, err == nil, detail, remedy})
		return err == nil
	}
}

func (r *Report) passed(check string) bool {
	return slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Check == check && f.OK })
}

func (r *Report) checkDocker(ctx context.Context, options Options) bool {
	addEngine := r.add("docker engine", "Mend that if you want the docker sandbox. The local one needs no engine.")
	engine, err := docker.Connect(ctx)
	if err != nil {
		return addEngine("", err)
	}
	defer func() { _ = engine.Close() }()
	fit := addEngine(engine.Check(ctx, options.Runtime))
	name := cmp.Or(options.Image, docker.DefaultImage)
	id, err := engine.CheckImage(ctx, name)
	return r.add("docker image", "`tev image` builds an image with the usual tools.")(fmt.Sprintf("%s is %.19s", name, id), err) && fit
}

func (r *Report) trySandbox(ctx context.Context, check, pythonRemedy string, options choose.Options) {
	addSandbox := r.add(check, "Mend that, or name the other sandbox with --sandbox.")
	backend, err := choose.Open(ctx, options)
	if err != nil {
		addSandbox("", err)
		return
	}
	result, err := choose.Try(ctx, backend, "python3 -c 'import csv, json, sqlite3' && python3 --version")
	if !addSandbox("a "+options.Kind+" sandbox starts and runs a command", errors.Join(err, choose.Close(backend))) {
		return
	}
	output, _, _ := strings.Cut(result.Observation, "\n\n(exit_code=")
	if result.ExitCode != 0 {
		err = errors.New(output)
	}
	r.add("python3 in "+options.Kind, pythonRemedy)(output, err)
}

func checkGo(ctx context.Context) (string, error) {
	command := exec.CommandContext(ctx, "go", "env", "GOVERSION")
	command.Dir = "/" // away from any go.mod, which might fetch a toolchain
	output, err := command.Output()
	found, _, _ := strings.Cut(strings.TrimSpace(string(output)), " ")
	if err == nil && version.IsValid(found) && version.Compare(found, "go1.27") < 0 {
		err = fmt.Errorf("%s is %s, which must download a later Go to build anything", command.Path, found)
	}
	return found + " at " + command.Path, err
}

func checkCache() (string, error) {
	dir, err := gobuild.CacheDir("programs")
	if err != nil {
		return "", err
	}
	trial, err := os.MkdirTemp(dir, "")
	if err != nil {
		return "", err
	}
	return filepath.Dir(dir), os.Remove(trial)
}

func checkSeccomp() (string, error) {
	status, _ := os.ReadFile("/proc/self/status")
	if !strings.Contains(string(status), "\nSeccomp_filters:") {
		return "", errors.New("this system shows no support for filtering system calls")
	}
	return "the kernel can filter system calls", nil
}

func checkCgroups() (string, error) {
	has, err := local.HasCgroup()
	if err == nil && !has {
		err = errors.New("none is writable, so a local sandbox has no hard ceiling on memory and no limit on CPU time")
	}
	return "each local sandbox gets a cgroup of its own", err
}
