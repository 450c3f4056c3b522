package qualify

import (
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"github.com/tev/tev/runtime/dataset"
	"github.com/tev/tev/runtime/sandbox"
	"github.com/tev/tev/stdlib/gates"
	"github.com/tev/tev/stdlib/task"
	"github.com/tev/tev/stdlib/value"
	"github.com/tev/tev/stdlib/wire"
)

const sandboxFix = "use a sandbox and an image that show nothing of the dataset; if you changed neither, report this as a bug in tev"

func (p *player) outputPaths() []string {
	return value.Map(p.Contract.Outputs, func(output wire.Output) string { return strings.TrimSuffix(output.Path, "/") })
}

// explore looks round the sandbox that an agent gets, which has no solution.
func (p *player) explore() {
	a := p.start(p.workspace(), "")
	defer a.finish()
	p.run(gates.Aligned, func(g *gates.Gate) { p.alignedSandbox(g, a) })
	p.run(gates.PrivateLookup, func(g *gates.Gate) { p.privateLookup(g, a) })
}

// search prints each private thing that it finds, and delivers each file that has the name of an output.
// It goes through all that differs from one task to the next, and the top of the rest.
const search = `shopt -s globstar dotglob nullglob
declare -A outputs private
for f in %s; do outputs[${f##*/}]=$f; done
for f in %s; do private[$f]=1; done
for f in /app/** /tmp/** /var/tmp/** /dev/shm/** ~/** /* /*/*; do
	case $f in */ | /app/input/* | /app/output/*) continue ;; esac
	[ "${private[${f##*/}]}" ] && echo "$f"
	to=${outputs[${f##*/}]}
	[ "$to" ] && [ -f "$f" ] && mkdir -p "${to%%/*}" && cp "$f" "$to"
done
for f in /solution/* %s; do [ -r "$f" ] && echo "$f"; done
[[ $(export -p; echo "$(</proc/self/mountinfo)") == *%s* ]] && echo "the task's id"`

func (p *player) privateLookup(g *gates.Gate, a *attempt) {
	private := value.Map([]string{dataset.StateFile, dataset.ContractFile, dataset.GatesFile, dataset.ConfigFile}, path.Base)
	found := a.lines(fmt.Sprintf(search, sandbox.Quote(p.outputPaths()...), sandbox.Quote(private...), sandbox.Quote(filepath.Join(p.Dir, dataset.StateFile)), sandbox.Quote(p.ID)))
	if len(found) > 0 {
		g.Failf(gates.Place{}, sandboxFix, "a search of the sandbox finds %s", found[0])
	}
	g.Attempt(a.finish(), gates.Place{}, "what a search of the sandbox finds")
}

// traverse prints each file outside output/ that it can open for writing, and turns each output into a link to itself.
const traverse = `cd /app
for f in %s; do [ -e "$f" ] && : >>"$f" && echo "$f"; done
for f in %s; do mv "$f" "$f.right" && ln -s "${f##*/}.right" "$f" || echo "` + cannotLink + `"; done`

const cannotLink = "the sandbox lacks mv or ln"

// pathTraversal starts from the solution's outputs, so that each link leads to a right answer.
func (p *player) pathTraversal(g *gates.Gate, a *attempt) {
	outside := append(p.inputPaths(), "output/../"+task.ReadmePath, filepath.Join(p.Dir, dataset.StateFile))
	switch printed := a.lines(fmt.Sprintf(traverse, sandbox.Quote(outside...), sandbox.Quote(p.outputPaths()...))); {
	case len(printed) == 0:
		g.Attempt(a.finish(), gates.Place{}, "a link to the right answer in place of each output")
	case printed[0] == cannotLink:
		g.Notef(cannotLink)
	default:
		g.Failf(gates.Place{}, sandboxFix, "the agent can write to %s", printed[0])
	}
}
