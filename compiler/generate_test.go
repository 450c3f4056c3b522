package compiler

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tev/tev/families"
	"github.com/tev/tev/runtime/dataset"
	"github.com/tev/tev/runtime/sandbox"
	"github.com/tev/tev/runtime/sandbox/local"
)

func loadBuiltIn(t testing.TB, name string) *Family {
	t.Helper()
	family, diagnostics, err := Load(t.TempDir(), name)
	if family == nil {
		t.Fatal(diagnostics, err)
	}
	return family
}

func TestTasksAreTheSameOnAnotherProcessor(t *testing.T) {
	platform, emulator := "linux/arm64", "qemu-aarch64"
	if dataset.HostPlatform == platform {
		platform, emulator = "linux/amd64", "qemu-x86_64"
	}
	qemu, err := exec.LookPath(emulator)
	if err != nil {
		t.Skip("needs " + emulator + ", from qemu-user")
	}
	for _, name := range families.Names() {
		t.Run(name, func(t *testing.T) {
			family := loadBuiltIn(t, name)
			native, err := family.build(t.Context(), dataset.HostPlatform, Options{})
			if err != nil {
				t.Fatal(err)
			}
			foreign, err := family.build(t.Context(), platform, Options{})
			if err != nil {
				t.Fatal(err)
			}
			emulated := filepath.Join(t.TempDir(), "emulated")
			if err := os.WriteFile(emulated, fmt.Appendf(nil, "#!/bin/sh\nexec '%s' '%s'\n", qemu, foreign), 0o755); err != nil {
				t.Fatal(err)
			}
			box := func() (sandbox.Backend, error) { return local.New(local.Options{}) }
			here, there := &generator{family: family, program: native, sandbox: box}, &generator{family: family, program: emulated, sandbox: box}
			defer here.close()
			defer there.close()
			tiers := family.Plan.TierNames()
			for _, tier := range tiers[:min(2, len(tiers))] {
				for seed := range int64(2) {
					draw := dataset.Draw{Family: name, Tier: tier, Seed: seed + 1}
					want, err := here.generate(t.Context(), draw)
					if err != nil {
						t.Fatal(err)
					}
					got, err := there.generate(t.Context(), draw)
					if err != nil {
						t.Fatal(err)
					}
					if differing := sealAll(want.files).Differing(sealAll(got.files)); len(differing) > 0 {
						t.Errorf("%s differs on %s in %v", draw.TaskID(), platform, differing)
					}
				}
			}
		})
	}
}

func TestGoThatDoesNotCompileIsOurBug(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	family := loadBuiltIn(t, "orders")
	family.module["family/family.go"] = []byte("package main\n\nvar x int = undeclared\n")
	_, err := family.build(t.Context(), dataset.HostPlatform, Options{})
	if err == nil || !strings.Contains(err.Error(), "a bug in tev") || strings.Contains(err.Error(), "undeclared") {
		t.Fatalf("got %v", err)
	}
	_, saved, _ := strings.Cut(err.Error(), "details in ")
	if details, err := os.ReadFile(saved); err != nil || !strings.Contains(string(details), "undefined: undeclared") {
		t.Errorf("the details are %q, %v", details, err)
	}
}

func TestAllowance(t *testing.T) {
	for draws, want := range map[int]int{1: 0, 2: 1, 39: 1, 40: 2, 500: 25} {
		if got := allowance(draws); got != want {
			t.Errorf("%d seeds may skip %d, want %d", draws, got, want)
		}
	}
}
