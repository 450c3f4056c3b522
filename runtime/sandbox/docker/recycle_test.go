package docker

import (
	"path/filepath"
	"testing"

	"github.com/tev/tev/runtime/sandbox"
	"github.com/tev/tev/runtime/sandbox/sandboxtest"
)

func TestOnlyAContainerThatCanBeClearedIsRecycled(t *testing.T) {
	b := open(t, Options{Pool: 1})
	spec := sandbox.Spec{Workspace: t.TempDir(), Outputs: []string{"output/a"}}
	sandboxtest.Write(t, filepath.Join(spec.Workspace, "output/a"), "as given")
	box := must(b.Start(t.Context(), spec))
	const look = `set -- /proc/[0-9]*; echo $# $PWD $A; ls -A /app /tmp /var/tmp /dev/shm /dev/mqueue ~; stat -c '%a %Y' output output/a; stat -c %a ~; nice`
	want := must(box.Run(t.Context(), look)).Observation
	for _, c := range []struct {
		litter string
		kept   bool
	}{
		{"touch /app/x /tmp/x /var/tmp/x /dev/shm/x /dev/mqueue/x ~/x; mv output moved; ln -s /tmp output; cd /tmp; export A=1; setsid sleep 600 &", true},
		{"chmod 700 ~", false},
		{"ipcmk -Q", false},
		{"renice 19 1", false},
		{sandboxtest.Python("import socket\ns = socket.create_server(('localhost', 0))\nc = socket.create_connection(s.getsockname())\ns.accept()[0].close()"), false},
	} {
		if result := must(box.Run(t.Context(), "set -e; "+c.litter)); result.ExitCode != 0 {
			t.Fatalf("%s: %s", c.litter, result.Observation)
		}
		next := must(b.Recycle(t.Context(), box, spec))
		got := must(next.Run(t.Context(), look))
		if (next == box) != c.kept || got.Observation != want || len(got.Changed) != 1 || string(got.Changed[0].Data) != "as given" {
			t.Errorf("after %s, kept: %v, with %+v", c.litter, next == box, got)
		}
		box = next
	}
	check(t, box.Close())
}
