package qualify

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tev/tev/runtime/dataset"
	"github.com/tev/tev/runtime/episode"
	"github.com/tev/tev/runtime/sandbox"
	"github.com/tev/tev/stdlib/gates"
	"github.com/tev/tev/stdlib/task"
)

const maxPromptTokens = 2048

var (
	// namedInput matches the likes of input/a.csv and /app/input/day-*.log, but not "input/output".
	namedInput = regexp.MustCompile(`(?:^|[^\w/.-]|/app/|\./)(input/[\w*?/.-]*\.[A-Za-z]\w*)`)
	// placeholder matches what stands for part of a name, as in sales_YYYY.csv or part_N.csv.
	placeholder = regexp.MustCompile(`[A-Z]+`)
)

// alignedText is the part of the gate that needs no sandbox. The checker has seen to it that each graded field is described.
func (t *Task) alignedText(g *gates.Gate) {
	g.Tried()
	instruction := string(t.Files[dataset.InstructionFile])
	if tokens := estimateTokens(episode.SystemPrompt) + estimateTokens(instruction); tokens > maxPromptTokens {
		g.Failf(gates.Place{}, "shorten the `prompt` and the `about` texts; a `rule` goes into the README, which has no limit",
			"the prompt may take %d tokens, and the limit is %d", tokens, maxPromptTokens)
	}
	paths := t.inputPaths()
	for _, match := range namedInput.FindAllStringSubmatch(instruction+"\n"+string(t.Files[workspaceFile(task.ReadmePath)]), -1) {
		pattern := placeholder.ReplaceAllString(match[1], "*")
		matches := func(file string) bool {
			matched, _ := path.Match(pattern, file) // it has no brackets, and so is well formed
			return matched || strings.HasPrefix(file, match[1])
		}
		if _, exists := t.Files[workspaceFile(match[1])]; !exists && !slices.ContainsFunc(paths, matches) {
			g.Failf(gates.Place{}, "correct the `prompt`, `about` or `rule` that names it, or declare the input", "the agent is told of %s, and there is no such input", match[1])
		}
	}
}

func (t *Task) inputPaths() (paths []string) {
	for _, input := range t.Contract.Inputs {
		paths = append(paths, input.Paths...)
	}
	return paths
}

// estimateTokens errs on the high side: a token for each four letters of a word, rounded up, and for each other byte but a single space.
func estimateTokens(text string) (tokens int) {
	letters := 0
	for i := range len(text) {
		switch c := text[i]; {
		case c|0x20-'a' < 26:
			if letters++; letters%4 == 1 {
				tokens++
			}
			continue
		case c != ' ' || i > 0 && text[i-1] == ' ':
			tokens++
		}
		letters = 0
	}
	return tokens
}

// alignedSandbox looks for the inputs and tools where the agent will.
func (p *player) alignedSandbox(g *gates.Gate, a *attempt) {
	lacking := a.lines(fmt.Sprintf(`for f in %s; do [ -f "$f" ] && [ -r "$f" ] || echo "the file $f"; done; for t in %s; do command -v -- "$t" >/dev/null || echo "the tool $t"; done`,
		sandbox.Quote(append(p.inputPaths(), task.ReadmePath)...), sandbox.Quote(p.Contract.Tools...)))
	if len(lacking) > 0 {
		g.Failf(gates.Place{}, "install it in the family's `image` (for the local sandbox: on this machine, or under a --mount-ro folder), or take it out of `tools`",
			"the agent is told of %s, which the %s sandbox lacks", lacking[0], p.backend.Name())
	}
}
