package server

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/tev/tev/runtime/shim/wire"
)

// Each command gets a new bash, which may have started some time before. A keeper forks it by running the
// starter: a script with no #! line, for which a forked bash starts itself afresh. At a line on descriptor 6
// it reads a prelude from descriptor 3, which restores the session, and then waits for the
// command on descriptor 4, so that no limit on arguments applies. It writes the
// session back to descriptor 5 once, as it ends: after the command, which may have
// replaced the EXIT trap, or else in that trap, since the command may exit.
const (
	// This is one line, so that messages number the command's lines from 1.
	starter = `read -ru 6 __tev_command || exit; . /dev/fd/3; . /dev/fd/4; eval -- "$__tev_command"; { __tev_save && :; } 2>/dev/null`

	// With no PATH and no hashing the starter is run as "bash", which is then the name in messages. Its locale is loaded once for all.
	keeperStart = `exec 7>&2 2>/dev/null
echo 1000 >/proc/self/oom_score_adj
trap : HUP INT QUIT TERM USR1 USR2
LC_CTYPE=C.UTF-8
unset LC_CTYPE PATH SHLVL
set +h
`
	// This is written out for each turn, since a command's `break` would leave a loop around it.
	keeperTurn  = "bash 2>&7 7>&-; echo status $? >&6\n"
	keeperTurns = 128

	// The variables come back as the `declare -x` lines that bash printed. The
	// function of that name drops every attribute but the export. Jobs are listed
	// to nowhere, or bash would tell of those that were killed as it reads the trap.
	prelude = `echo pid $$ >&6
exec 3<&- 253>&5 5>&- 6>&-
%[1]s
cd -- %[2]s 2>&- || { cd -- %[3]s && echo "bash: the working directory is gone; now in $PWD" >&2; }
unset HOME SHELL OLDPWD
__tev_dir=$PWD
declare() { export "${@:2}"; }
eval %[4]s 2>&-
unset -f declare
PWD=$__tev_dir
unset __tev_dir
__tev_save() {
	builtin local __tev_status=$?
	{ builtin pwd -L && builtin printf '\0' && builtin export -p && builtin printf '\n\0%%s\0\0' $__tev_status; } >&253 || :
	__tev_save() { builtin return; }
	builtin jobs >&2
	builtin return $__tev_status
}
trap '{ __tev_save && :; } 2>/dev/null' EXIT
`
	order = `exec 4<&-; SECONDS=0 __tev_command=`
	// In a UTF-8 locale, each quote costs bash the length of its word. So a long command goes in parts.
	partBytes = 32 << 10

	maxSavedBytes = 4 << 20
)

// bashEnv spares bash a look-up in the user database. The prelude unsets both.
var bashEnv = []string{"HOME=/", "SHELL=/bin/bash"}

// scriptsFor gives the files of [wire.Own] that bash runs.
func scriptsFor(config wire.Config) map[string]string {
	keeper := keeperStart + strings.Repeat(keeperTurn, keeperTurns)
	if config.Memory > 0 {
		keeper = fmt.Sprintf("ulimit -d %d || exit 126\n", config.Memory>>10) + keeper
	}
	return map[string]string{"bash": starter, "keeper": keeper}
}

// A session is what carries over from one command to the next.
type session struct {
	home    string
	limits  string
	dir     string
	exports string
}

func newSession(config wire.Config) *session {
	s := &session{home: config.Dir, dir: config.Dir, exports: "export OLDPWD\n"}
	for _, variable := range config.Env {
		s.exports += "export " + quote(variable) + "\n"
	}
	// This limit is the command's alone, so that another can always be started.
	if config.Processes > 0 {
		s.limits = fmt.Sprintf("ulimit -u %d || exit 126\n", config.Processes)
	}
	return s
}

func (s *session) prelude() []byte {
	return fmt.Appendf(nil, prelude, s.limits, quote(s.dir), quote(s.home), quote(s.exports))
}

func orderOf(command string) []byte {
	text := []byte(order)
	for ; len(command) > partBytes; command = command[partBytes:] {
		text = append(append(text, quote(command[:partBytes])...), "\n__tev_command+="...)
	}
	return append(text, quote(command)...)
}

// update adopts the last whole record that bash saved, if there is one, and gives the status that it had then.
func (s *session) update(saved []byte) (status int, adopted bool) {
	records := strings.Split(string(saved), "\x00\x00")
	for _, record := range records[:len(records)-1] {
		dir, rest, _ := strings.Cut(record, "\n\x00")
		exports, digits, _ := strings.Cut(rest, "\x00")
		if code, err := strconv.ParseUint(digits, 10, 8); err == nil && strings.HasPrefix(dir, "/") && !strings.Contains(dir, "\x00") {
			s.dir, s.exports, status, adopted = dir, exports, int(code), true
		}
	}
	return status, adopted
}

func quote(text string) string {
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
