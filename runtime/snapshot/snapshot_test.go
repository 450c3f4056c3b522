package snapshot

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

func shell(t testing.TB, dir, script string) {
	t.Helper()
	cmd := exec.Command("bash", "-ec", script)
	cmd.Dir = dir
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", script, err, output)
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expect(t *testing.T, got []File, want ...File) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("got %+v, want %+v", got, want)
	}
}

func text(path, data string) File { return File{Path: path, Data: []byte(data)} }

// settle lets the clock tick, so that the watcher comes to trust its stamps.
func settle(t *testing.T, w *Watcher) {
	t.Helper()
	time.Sleep(30 * time.Millisecond)
	expect(t, w.Changed())
}

func TestRead(t *testing.T) {
	for script, want := range map[string]File{
		"printf hi >output/x":                        {Data: []byte("hi")},
		": >output/x":                                {Data: []byte{}},
		"ln secret/x output/x":                       {Data: []byte("42")},
		":":                                          {Missing: true},
		"rmdir output":                               {Missing: true},
		"ln -s ../secret/x output/x":                 {Problem: "is a symbolic link"},
		"ln -s nowhere output/x":                     {Problem: "is a symbolic link"},
		"mkfifo output/x":                            {Problem: "is a named pipe"},
		"mkdir output/x":                             {Problem: "is a folder"},
		": >output/x; chmod 0 output/x":              {Problem: "has no read permission"},
		"chmod 400 output":                           {Problem: "lies under output, which has no read permission"},
		"rmdir output; ln -s secret output":          {Problem: "lies under output, which is a symbolic link"},
		"rmdir output; mkfifo output":                {Problem: "lies under output, which is a named pipe"},
		"rmdir output; : >output":                    {Problem: "lies under output, which is a file"},
		"dd of=output/x bs=1 count=0 seek=268435457": {Problem: "is larger than 256 MiB"},
		`python3 -c "import socket; socket.socket(socket.AF_UNIX).bind('output/x')"`: {Problem: "is a socket"},
	} {
		t.Run(script, func(t *testing.T) {
			root := t.TempDir()
			shell(t, root, "mkdir output secret; printf 42 >secret/x; "+script)
			want.Path = "output/x"
			expect(t, Read(root, []string{"output/x"}), want)
		})
	}
	expect(t, Read("/dev", []string{"null", "../x"}),
		File{Path: "null", Problem: "is a device"}, File{Path: "../x", Problem: "is not a path inside the workspace"})
}

func TestTotalCap(t *testing.T) {
	root := t.TempDir()
	shell(t, root, "printf 123 >a; printf 123 >b; printf 1 >c")
	s := newScan(root)
	defer s.close()
	s.budget = 4
	expect(t, []File{s.read("a", nil), s.read("b", nil), s.read("c", nil)},
		text("a", "123"), File{Path: "b", Problem: "takes the outputs past 512 MiB in all"}, text("c", "1"))
}

func TestWatcher(t *testing.T) {
	root := t.TempDir()
	shell(t, root, "printf 1 >a")
	w := NewWatcher(root, []string{"a", "b"})
	expect(t, w.Changed(), text("a", "1"))
	settle(t, w)
	shell(t, root, "cp -p a old; printf 2 >a; touch -r old a; : >b")
	expect(t, w.Changed(), text("a", "2"), text("b", ""))
	settle(t, w)
	shell(t, root, "printf 2 >new; mv new a; rm b; mkdir b")
	expect(t, w.Changed(), File{Path: "b", Problem: "is a folder"})
	shell(t, root, "rm a")
	expect(t, w.Changed(), File{Path: "a", Missing: true})
	expect(t, w.Changed())
}

func TestChangedRepeatsWhatAllSaw(t *testing.T) {
	root := t.TempDir()
	w := NewWatcher(root, []string{"a"})
	shell(t, root, "printf 1 >a")
	expect(t, w.All(), text("a", "1"))
	shell(t, root, "rm a")
	expect(t, w.Changed(), File{Path: "a", Missing: true})
}

func TestRewritesWithinOneTick(t *testing.T) {
	root := t.TempDir()
	w := NewWatcher(root, []string{"a"})
	for i := range 500 {
		data := []byte{byte(i)}
		check(t, os.WriteFile(filepath.Join(root, "a"), data, 0o644))
		expect(t, w.Changed(), File{Path: "a", Data: data})
	}
}

func TestWritesThroughAnOldMapping(t *testing.T) {
	root := t.TempDir()
	shell(t, root, "printf 0 >a")
	file, err := os.OpenFile(filepath.Join(root, "a"), os.O_RDWR, 0)
	check(t, err)
	mapping, err := unix.Mmap(int(file.Fd()), 0, 1, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	check(t, err)
	check(t, file.Close())
	w := NewWatcher(root, []string{"a"})
	for _, digit := range "123" {
		mapping[0] = byte(digit)
		expect(t, w.Changed(), text("a", string(digit)))
		settle(t, w)
	}
	check(t, unix.Munmap(mapping))
}

func TestARacingWriteIsSentAgain(t *testing.T) {
	root := t.TempDir()
	w := NewWatcher(root, []string{"a"})
	final := bytes.Repeat([]byte{50}, 1<<20)
	done := make(chan error, 1)
	go func() {
		var err error
		for i := 1; i <= 50 && err == nil; i++ {
			err = os.WriteFile(filepath.Join(root, "a"), bytes.Repeat([]byte{byte(i)}, len(final)), 0o644)
		}
		done <- err
	}()
	var last []byte
	for finished := false; !finished; {
		finished = len(done) > 0
		for _, file := range w.Changed() {
			last = file.Data
		}
	}
	check(t, <-done)
	if !bytes.Equal(last, final) {
		t.Error("the last file sent is not the last one written")
	}
}

func BenchmarkUnchanged(b *testing.B) {
	root := b.TempDir()
	shell(b, root, "mkdir output; head -c 20000000 /dev/zero >output/db; : >output/report; sleep 0.05")
	w := NewWatcher(root, []string{"output/db", "output/db-wal", "output/db-journal", "output/report"})
	w.Changed()
	for b.Loop() {
		w.Changed()
	}
}
