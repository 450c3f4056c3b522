package sandboxtest

import (
	"fmt"
	"net"
	"path/filepath"
	"strings"
)

var isolationTests = map[string]func(*Box){
	"NoPrivilege": func(b *Box) {
		b.Expect(`grep -E '^(Cap...|NoNewPrivs):' /proc/self/status | tr -d '\t0' | xargs; test $(id -u) != 0`,
			"CapInh: CapPrm: CapEff: CapBnd: CapAmb: NoNewPrivs:1", 0)
		b.Expect(`cat /proc/1/task/*/status | grep -E '^Cap(Inh|Prm|Eff|Amb)' | cut -f2 | sort -u`, "0000000000000000", 0)
		b.Refused("umount input", "umount")
		b.Expect("ls input", "data.csv", 0)
	},
	"NoNestedUserNamespace": func(b *Box) {
		b.Refused("unshare --user true", "unshare failed")
	},
	"SystemIsReadOnly": func(b *Box) {
		b.Expect(`for d in / /usr /usr/bin /etc /etc/alternatives /dev; do test -w $d && echo $d; done
			grep -E '^([^ ]+ ){4}/(usr|etc/alternatives)[^ ]* rw' /proc/self/mountinfo; true`, silent, 0)
	},
	"MinimalDevices": func(b *Box) {
		b.Expect("find /dev -type b; ls /dev | grep -E '^(mem|kmsg|kvm|fuse|vsock|net)$'; head -c3 /dev/urandom | wc -c", "3", 0)
	},
	"NoTerminal": func(b *Box) {
		b.Expect("tty; cut -d' ' -f7 /proc/self/stat", "not a tty\n0", 0)
	},
	"NoHostFiles": func(b *Box) {
		secret := filepath.Join(filepath.Dir(b.Spec.Workspace), "answer")
		Write(b, secret, "42")
		for _, path := range []string{secret, "../answer", "input/../../answer", "/proc/self/root/.." + secret} {
			b.Refused("cat '"+path+"'", "No such file")
		}
	},
	"NothingNamesTheTask": func(b *Box) {
		b.Setenv("TEV_TEST_TASK", taskID)
		b.Spec.Solution = b.Spec.Workspace
		for _, command := range []string{
			"cat /proc/self/mountinfo", "cat /proc/self/mounts /proc/self/mountstats", "env; uname -a",
			"cat /proc/self/cgroup /proc/[0-9]*/{cmdline,environ}", "ls -l /proc/[0-9]*/{exe,cwd,root,fd}",
		} {
			if seen := b.Run(command).Observation; strings.Contains(seen, taskID) || strings.Contains(seen, "/tmp/") {
				b.Errorf("%s names a host path:\n%s", command, seen)
			}
		}
		b.Expect("stat -c %y README.md input input/data.csv | cut -c-19 | uniq", "2020-01-01 00:00:00", 0)
	},
	"NoNetworkButItsOwnLoopback": func(b *Box) {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			b.Fatal(err)
		}
		defer func() { _ = listener.Close() }()
		b.Refused(fmt.Sprint(": </dev/tcp/127.0.0.1/", listener.Addr().(*net.TCPAddr).Port), "refused")
		b.Expect("tail -n +2 /proc/net/route", silent, 0)
		b.Expect(Python(`import socket
server = socket.create_server(('localhost', 0))
socket.create_connection(server.getsockname())`), silent, 0)
		b.Refused(Python("import socket\nsocket.socket(socket.AF_VSOCK)"), "not permitted")
	},
	"ShimCannotBeSignalled": func(b *Box) {
		requireOwnProcesses(b)
		b.Expect("sleep 600 & kill -9 -1; wait 2>&-; for s in {1..64}; do kill -$s 1; done 2>&-; echo sent", "sent", 0)
		b.Expect("grep -E '^Sig(Ign|Blk)' /proc/self/status | cut -f2 | uniq", "0000000000000000", 0)
	},
	"ShimCannotBeRead": func(b *Box) {
		for _, file := range []string{"mem", "environ", "exe", "fd/0", "fd/1"} {
			b.Refused(": </proc/1/"+file, "Permission denied")
		}
		b.Expect("find /proc/$$/fd -lname 'socket:*'", silent, 0)
	},
}
