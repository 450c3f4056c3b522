package sandboxtest

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tev/tev/runtime/sandbox"
)

var toolTests = map[string]func(*Box){
	"Observation": func(b *Box) {
		b.Expect("pwd", "/app", 0)
		b.Expect("", silent, 0)
		b.Expect("echo err >&2; echo out; exit 7", "out\nerr", 7)
		b.Expect("printf out; printf err >/dev/stderr", "out\nerr", 0)
		b.Expect("cat; echo $? $# $0", "0 0 bash", 0)
		b.Expect("kill -9 $$", silent, 137)
		b.Expect("yes | head -1", "y", 0)
		b.Refused("no-such-tool", "no-such-tool: command not found")
		b.Refused("--help", "--help: command not found")
	},
	"OnlyFolderAndExportsCarryOver": func(b *Box) {
		b.Expect(`cd /tmp; export A=$'x\ny "$z" \'q\' \xff é'; declare -irx N=1; B=1; unset HOME
			f() { :; }; alias l=ls; umask 077; set -u -o pipefail; shopt -s nullglob; trap : INT`, silent, 0)
		b.Expect(`pwd; [ "$A" = $'x\ny "$z" \'q\' \xff é' ] && N=1+1 && printenv N; echo "${B-no} ${HOME-no} $OLDPWD"
			type -t f; alias; umask; false | true; echo $? $unset *.none; trap -p INT`,
			"/tmp\n1+1\nno no /app\n0022\n0 *.none", 0)
		b.Expect("unset A; mkdir $'odd\\n dir'; cd odd*", silent, 0)
		b.Expect(`echo "${A-gone}" "$PWD"`, "gone /tmp/odd\n dir", 0)
	},
	"StateSurvivesEveryEnding": func(b *Box) {
		for i, ending := range []string{
			"exit 3", "set -e; false", "if", "set -u; echo $nothing", "trap 'echo bye' EXIT", "kill $$",
			"exec 3>f 4>f >f 2>f", "set -xo posix", "PATH=; IFS=/; printf() { :; }", "echo 'unclosed",
		} {
			b.Run(fmt.Sprintf("PATH=/usr/bin:/bin; mkdir /tmp/%d; cd /tmp/%[1]d; export N=%[1]d\n%s", i, ending))
			b.Expect("echo $PWD $N", fmt.Sprintf("/tmp/%d %[1]d", i), 0)
		}
	},
	"EachBashIsNew": func(b *Box) {
		b.Expect(`[ $$ = $BASHPID ] && echo $BASH_SUBSHELL $SHLVL "$!" ${#FUNCNAME[@]}`, "0 1  0", 0)
		b.Expect("true\nno-such-tool", "bash: line 2: no-such-tool: command not found", 127)
		b.Expect("sleep 600 & kill -9 $!; while kill -0 $! 2>&-; do :; done 2>&-", silent, 0)
		b.Expect("break 2>&-; continue 2>&-; echo after", "after", 0)
		b.Expect(Python("import os\nos.set_blocking(1, False)\nos.set_blocking(2, False)"), silent, 0)
		b.Expect(Python("import os\nprint(os.get_blocking(1), os.get_blocking(2))"), "True True", 0)
		for i := range 300 { // more than two keepers serve
			b.Expect(fmt.Sprintf("echo $((N)); export N=%d; exit %d", i+1, i%200), strconv.Itoa(i), i%200)
		}
	},
	"StatusSurvivesTheKeeper": func(b *Box) {
		requireOwnProcesses(b)
		for i := range 10 { // the keeper's death races the command's end
			for command, status := range map[string]int{
				"kill -9 $PPID; exit 3": 3, "kill -9 -1; (exit 4)": 4, "kill -9 $PPID; sleep 0.01; exec sh -c 'exit 5'": 5,
				"kill 0; sleep 600": 143, "trap '' TERM; kill 0; exit 6": 6, "kill -9 0": 137, "kill -INT $$": 130,
			} {
				b.Expect("echo n$N; "+command, "n"+strings.Repeat("n", i), status)
			}
			b.Expect("export N+=n; kill -STOP $PPID; exit 7", silent, 7)
		}
	},
	"DeletedFolder": func(b *Box) {
		b.Expect("mkdir gone; cd gone; export A=1; rmdir ../gone", silent, 0)
		b.Expect("echo $PWD $A", "/app 1\nbash: the working directory is gone; now in /app", 0)
		b.Expect("pwd", "/app", 0)
	},
	"HugeExportCanBeUndone": func(b *Box) {
		b.Expect("export BIG=$(printf %200000s)", silent, 0)
		b.Expect("echo ${#BIG}; unset BIG; ls README.md", "200000\nREADME.md", 0)
	},
	"OddCommands": func(b *Box) {
		b.Expect("cat <<'EOF'\n$a 'b' \\c\nEOF", `$a 'b' \c`, 0)
		long := strings.Repeat("it's \x01€\x7f 'q'!\\\n", 1<<16) // lines of an odd length, so that it is cut at every place
		b.Expect("sha256sum <<'EOF'\n"+long+"EOF", fmt.Sprintf("%x  -", sha256.Sum256([]byte(long))), 0)
		b.Expect("printf '\xff' | od -An -tx1", " ff", 0)
		b.Refused("echo a\x00b", "NUL")
		b.Refused(strings.Repeat("#", 9<<20), "longer than 8 MiB")
	},
	"LongAndBinaryOutput": func(b *Box) {
		half := strings.Repeat("é", 5000)
		b.Expect("printf 'é%.0s' {1..10000}; echo", half+half, 0)
		b.Expect("printf 'é%.0s' {1..100000}; echo; printf 'x%.0s' {1..5000} >&2",
			half+"\n[... 95001 characters left out ...]\n"+strings.Repeat("x", 5000), 0)
		b.Expect(`printf 'a\xff\0b'`, "a\uFFFD\x00b", 0)
		text := b.Run("head -c 5000000 /dev/urandom").Observation
		if n := utf8.RuneCountInString(text); !utf8.ValidString(text) || n > 10_100 {
			b.Errorf("binary output gave %d characters, valid: %v", n, utf8.ValidString(text))
		}
	},
	"Submit": func(b *Box) {
		for command, want := range map[string]bool{
			"echo M": true, "printf M": true, "seq 100000; echo M; seq 100000; false": true,
			"echo 'say M'": false, "echo 'M now'": false, "echo M >&2": false, "# M": false,
		} {
			if got := b.Run(strings.Replace(command, "M", sandbox.SubmitMarker, 1)).Submitted; got != want {
				b.Errorf("%s: submitted is %v", command, got)
			}
		}
	},
	"TimeoutKillsOnlyItsCommand": func(b *Box) {
		b.Spec.Limits.Timeout = time.Second
		b.Expect("export A=1; sleep 600 & echo $! >old", silent, 0)
		result := b.Expect(`trap '' TERM; sleep 600 & echo $! >new; timeout 600 sleep 600 & echo $! >>new
			echo started; sleep 600`, "started", 124)
		if !result.TimedOut || b.Run("exit 124").TimedOut {
			b.Error("TimedOut must be set by a timeout, and only by one")
		}
		b.Expect("exec setsid sleep 600", silent, 124)
		b.Expect("for p in $(<new); do while [ -e /proc/$p ]; do sleep 0.01; done; done; kill -0 $(<old); echo $A", "1", 0)
	},
	"EndlessOutput": func(b *Box) {
		b.Spec.Limits.Timeout = 300 * time.Millisecond
		if result := b.Run("yes"); !result.TimedOut || len(result.Observation) > 10_100 {
			b.Errorf("timed out: %v, after %d bytes", result.TimedOut, len(result.Observation))
		}
	},
	"BackgroundJobsLiveOn": func(b *Box) {
		b.Expect("sleep 600 & echo $! >quiet", silent, 0)
		b.Run("(head -c 20000000 /dev/zero && echo done >output/a.txt; exec yes) & echo $! >chatty")
		eventually(b, "the job got rid of its output between turns", func() bool {
			return string(snapshotOf(b)[0].Data) == "done\n"
		})
		b.Expect("kill -0 $(<quiet) && kill -0 $(<chatty) && echo alive", "alive", 0)
	},
	"EndedContextStopsIt": func(b *Box) {
		box := b.Sandbox()
		ctx, cancel := context.WithTimeout(b.Context(), 20*time.Millisecond)
		defer cancel()
		_, first := box.Run(ctx, "sleep 600")
		_, later := box.Snapshot(b.Context())
		for _, err := range []error{first, later} {
			if !errors.Is(err, context.DeadlineExceeded) || errors.Is(err, sandbox.ErrDied) {
				b.Errorf("got %v, want the context's error", err)
			}
		}
	},
	"CloseInterruptsRun": func(b *Box) {
		box := b.Sandbox()
		time.AfterFunc(20*time.Millisecond, func() { _ = box.Close() })
		if _, err := box.Run(b.Context(), "sleep 600"); !errors.Is(err, sandbox.ErrClosed) {
			b.Errorf("got %v, want ErrClosed", err)
		}
	},
}

func eventually(b *Box, what string, holds func() bool) {
	b.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.Fatalf("gave up waiting until %s", what)
		}
	}
}
