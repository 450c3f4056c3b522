package sandboxtest

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/tev/tev/runtime/sandbox"
	"github.com/tev/tev/runtime/snapshot"
)

// A back end may guard files with mounts or with ownership.
var readOnly = []string{"Read-only", "busy", "Permission denied", "not permitted"}

var fileTests = map[string]func(*Box){
	"WorkspaceIsReadOnlyButOpenToNewFiles": func(b *Box) {
		b.Expect("ls; cat README.md input/data.csv", "README.md\ninput\noutput\nread me\nid\n1", 0)
		for _, command := range []string{
			"echo >README.md", "echo >input/data.csv", "touch input/new", "chmod 777 input", "chmod 666 README.md",
			"mv input moved", "rm -f README.md", "rm -rf input", "echo >new; mv -f new README.md",
		} {
			b.Refused(command, readOnly...)
		}
		b.Expect("cat README.md input/*", "read me\nid\n1", 0)
		b.Expect("echo 'echo ran' >run.sh; chmod +x run.sh; ./run.sh; touch /tmp/x ~/x /dev/shm/x; test ! -e /solution", "ran", 0)
	},
	"Solution": func(b *Box) {
		b.Spec.Solution = b.TempDir()
		Write(b, filepath.Join(b.Spec.Solution, "solve.py"), "print('solved')")
		b.Expect("python3 /solution/solve.py", "solved", 0)
		b.Refused("touch /solution/x", readOnly...)
	},
	"OutputStartsAsAPrivateCopy": func(b *Box) {
		path := filepath.Join(b.Spec.Workspace, "output/a.txt")
		Write(b, path, "old\n")
		expectChanges(b, "true", text("output/a.txt", "old\n"))
		expectChanges(b, "echo new >>output/a.txt; touch /tmp/mine", text("output/a.txt", "old\nnew\n"))
		b.Twin().Expect("cat output/a.txt; ls /tmp", "old", 0)
		if data, err := os.ReadFile(path); string(data) != "old\n" {
			b.Errorf("the host's file is now %q (%v)", data, err)
		}
	},
	"LinksModesAndOddNamesCarryOver": func(b *Box) {
		in := func(name string) string { return filepath.Join(b.Spec.Workspace, name) }
		Write(b, in("input/a\xff b"), "#!/bin/bash\necho ran")
		Write(b, in("output/sub/b.txt"), "")
		if err := errors.Join(os.Chmod(in("input/a\xff b"), 0o700), os.Symlink("a\xff b", in("input/link"))); err != nil {
			b.Fatal(err)
		}
		b.Expect("test -L input/link && input/link && test ! -x README.md && rm -r output/sub", "ran", 0)
	},
	"InputsMayExceedTheDiskLimit": func(b *Box) {
		b.Spec.Limits.Disk = 4 << 20
		Write(b, filepath.Join(b.Spec.Workspace, "input/big"), strings.Repeat("x", 10<<20))
		b.Expect("wc -c <input/big; head -c 3000000 input/big >output/copy", "10485760", 0)
	},
	"EachStartSeesTheWorkspaceAsItIs": func(b *Box) {
		b.Sandbox()
		Write(b, filepath.Join(b.Spec.Workspace, "README.md"), "changed\n")
		b.Twin().Expect("cat README.md", "changed", 0)
	},
	"OnlyChangesAreReported": func(b *Box) {
		expectChanges(b, "touch output/unwatched")
		expectChanges(b, "mkdir output/sub; printf 1 >output/a.txt; : >output/sub/b.txt",
			text("output/a.txt", "1"), text("output/sub/b.txt", ""))
		expectChanges(b, "sleep 0.05; printf 1 >output/a.txt; cp -p output/a.txt old")
		expectChanges(b, "printf 2 >output/a.txt; touch -r old output/a.txt", text("output/a.txt", "2"))
		missing := snapshot.File{Path: "output/sub/b.txt", Missing: true}
		expectChanges(b, "rm -r output/sub", missing)
		if got, want := snapshotOf(b), []snapshot.File{text("output/a.txt", "2"), missing}; !reflect.DeepEqual(got, want) {
			b.Errorf("got the snapshot %+v, want %+v", got, want)
		}
	},
	"WritesThroughMmapAreReported": func(b *Box) {
		const mapIt = "import mmap, os, time\nm = mmap.mmap(os.open('output/a.txt', os.O_RDWR), 0)\nm[0]\n"
		expectChanges(b, "printf 1 >output/a.txt; cat output/a.txt; sleep 0.05", text("output/a.txt", "1"))
		expectChanges(b, Python(mapIt+"m[0] = ord('2')"), text("output/a.txt", "2"))
		expectChanges(b, "mkfifo go done; ("+Python(mapIt+`
open('done', 'w').close()
open('go').read()
m[0] = ord('3')
open('done', 'w').close()`)+"\n) & cat done; sleep 0.05")
		expectChanges(b, ": >go; cat done", text("output/a.txt", "3"))
	},
	"UnreadableOutputs": func(b *Box) {
		b.Spec.Outputs = b.Spec.Outputs[:1]
		for _, test := range [][2]string{
			{"ln -s ../README.md output/a.txt", "is a symbolic link"},
			{"mkfifo output/a.txt", "is a named pipe"},
			{"truncate -s 1T output/a.txt", "is larger than 256 MiB"},
			{"touch output/a.txt; chmod 0 output/a.txt", "has no read permission"},
		} {
			expectChanges(b, "rm -f output/a.txt; "+test[0], snapshot.File{Path: "output/a.txt", Problem: test[1]})
		}
	},
	"ManyFiles": func(b *Box) {
		expectChanges(b, "cd output; seq 100000 | xargs touch && printf 1 >a.txt", text("output/a.txt", "1"))
	},
	"BadSpecIsNotTheAgentsFault": func(b *Box) {
		for _, spoil := range []func(*sandbox.Spec){
			func(s *sandbox.Spec) { s.Workspace = filepath.Join(s.Workspace, "absent") },
			func(s *sandbox.Spec) { s.Solution = filepath.Join(s.Workspace, "README.md") },
			func(s *sandbox.Spec) { s.Outputs = []string{"../x"} },
			func(s *sandbox.Spec) { s.Limits.Memory = -1 },
			func(s *sandbox.Spec) { s.Limits.CPUs = -1 },
		} {
			spec := b.Spec
			spoil(&spec)
			if _, err := b.backend.Start(b.Context(), spec); err == nil || errors.Is(err, sandbox.ErrDied) {
				b.Errorf("%+v: got %v", spec, err)
			}
		}
	},
}

func text(path, data string) snapshot.File { return snapshot.File{Path: path, Data: []byte(data)} }

func expectChanges(b *Box, command string, want ...snapshot.File) {
	b.Helper()
	if result := b.Run(command); result.ExitCode != 0 || !reflect.DeepEqual(result.Changed, want) {
		b.Fatalf("%s\n%s\ngot the changes %+v, want %+v", command, result.Observation, result.Changed, want)
	}
}

func snapshotOf(b *Box) []snapshot.File {
	b.Helper()
	files, err := b.Sandbox().Snapshot(b.Context())
	if err != nil {
		b.Fatal(err)
	}
	return files
}
