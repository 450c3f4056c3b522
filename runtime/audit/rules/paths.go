package rules

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tev/tev/runtime/audit/checks"
	"github.com/tev/tev/runtime/audit/report"
)

// missingSource finds a recipe that cannot be built.
func (a *audit) missingSource() {
	for _, file := range a.image.Missing {
		a.report("missing-source", report.EnvMismatch, placeOf(file), "%s is copied into the image, but the task has no such file, so the build fails", file.Source)
	}
}

var (
	absolutePath = regexp.MustCompile("(?:^|[\\s`'\"(])((?:/[\\w.+@-]+)+/?)")
	sentenceEnd  = regexp.MustCompile(`[.!?]\s|\n`)
	// saysGiven matches the words just before a path that the agent is said to have.
	saysGiven = regexp.MustCompile("(?i)\\b(located|provided|available|stored|exists?|found|resides?|lives?|given|(is|are) (now |all )?)( \\w+){0,3}? ?(at|in|under):? ?[`'\"(]*$|" +
		"\\b(you have|there is|there's|you.ll find|you will find|you are given|contains)\\b[^/]{0,80} (at|in|under) [`'\"(]*$")
	// saysOtherwise matches a sentence about what is to be made, may be absent, or is only an example.
	saysOtherwise = regexp.MustCompile(`(?i)\b(creat|sav|writ|output|generat|produc|plac|should|must|will be|would|may|might|missing|delet|remov|lost|empty|no longer|not |n't|if |when |once |after |e\.g|example|expect|success|result|solution|remote|server|host|ensure|was |were |prefix|encod|decod|extract)`)
)

// maxAbsent is how many of the paths that the image lacks a rule looks into. Each costs a search of all the task's text.
const maxAbsent = 100

// missingInput finds a path that the instruction says is there, and that the image lacks.
func (a *audit) missingInput() {
	body, seen, absent := a.instruction.Body, map[string]bool{}, 0
	for _, at := range absolutePath.FindAllStringSubmatchIndex(body, -1) {
		start := at[2]
		end := start + len(strings.TrimRight(body[start:at[3]], "."))
		name := path.Clean(body[start:end])
		if seen[name] || a.instruction.inBlock(start) || end < len(body) && strings.ContainsRune("*<{[$", rune(body[end])) {
			continue
		}
		seen[name] = true // only the first mention introduces it
		if a.image.Has(name) || !a.image.Sure(name) || path.Dir(name) == "/" {
			continue
		}
		if absent++; absent > maxAbsent {
			return
		}
		before := sentenceEnd.Split(body[max(0, start-300):start], -1)
		lead, rest := before[len(before)-1], sentenceEnd.Split(body[end:min(len(body), end+300)], 2)[0]
		if !saysGiven.MatchString(lead) || saysOtherwise.MatchString(lead+rest) || a.isDeliverable(name) || a.mayBeMade(name) {
			continue
		}
		a.report("missing-input", report.EnvMismatch, placeIn(a.instruction.Text, start), "the instruction says that %s is there, but the image has no such path", name)
	}
}

func (a *audit) isDeliverable(name string) bool {
	return slices.ContainsFunc(a.verifier.Uses, func(use checks.Use) bool { return use.Path == name && use.Access != checks.Lists })
}

// mayBeMade reports whether a program of the image names the path, and so may make it when it is run.
func (a *audit) mayBeMade(name string) bool {
	for program, text := range a.texts {
		if programName.MatchString(program) && strings.Contains(text.Body, path.Base(name)) {
			return true
		}
	}
	return false
}

// unnamedPath finds a path that the tests need, though the image lacks it and nothing tells the agent to make it.
func (a *audit) unnamedPath() {
	absent := map[string]bool{}
	for _, use := range a.verifier.Uses {
		name := path.Clean(use.Path)
		if !use.Required || !use.Exact || !path.IsAbs(name) || a.image.Has(name) || absent[name] || !a.image.Sure(name) {
			continue
		}
		if absent[name] = true; len(absent) > maxAbsent || a.full("unnamed-path") {
			return
		}
		if a.mentioned(name) || a.testsWrite(name) {
			continue
		}
		base, dir := path.Base(name), path.Dir(name)
		if who, other := a.elsewhere(base); other != "" && !a.pointsInto(dir) {
			a.report("unnamed-path", report.VerifierMismatch, use.Place, "the tests look for %s, but the %s has it at %s", name, who, other)
		} else if !a.mentioned(stem(base)) && !a.verifier.Opaque && reportName.MatchString(base) && base == strings.ToLower(base) && a.image.Has(dir) {
			// Any other name may be one that a tool gives its output.
			a.report("unnamed-path", report.VerifierMismatch, use.Place, "the tests need %s, which the image lacks and the instruction never names", name)
		}
	}
}

// stem is a file's name without what a pattern in the instruction might stand for.
func stem(base string) string {
	if i := strings.IndexAny(base, ".0123456789"); i > 0 {
		return base[:i]
	}
	return base
}

// elsewhere finds a path with this last part.
func (a *audit) elsewhere(base string) (who, name string) {
	for _, match := range absolutePath.FindAllStringSubmatch(a.instruction.Body, -1) {
		if name := strings.TrimRight(match[1], "./"); path.Base(name) == base {
			return "instruction", name
		}
	}
	for _, name := range a.paths {
		if path.Base(name) == base {
			return "image", name
		}
	}
	return "", ""
}

// pointsInto reports whether the agent may have been told to put things in a folder: by its path, by its
// name alone, or by a folder above it that is too deep to be a mere home or workspace.
func (a *audit) pointsInto(dir string) bool {
	if a.mentioned(dir) || regexp.MustCompile(`(^|[^/\w.-])(\./)?`+regexp.QuoteMeta(strings.ToValidUTF8(path.Base(dir), ""))+"[/`]").MatchString(a.instruction.Body) {
		return true
	}
	for ; strings.Count(dir, "/") > 2; dir = path.Dir(dir) {
		if a.mentioned(dir) {
			return true
		}
	}
	return false
}

func (a *audit) testsWrite(name string) bool {
	return slices.ContainsFunc(a.verifier.Uses, func(use checks.Use) bool { return use.Access == checks.Writes && strings.HasPrefix(name, use.Path) })
}

// mentioned reports whether the agent can read this text anywhere.
func (a *audit) mentioned(text string) bool {
	found, known := a.mentions[text]
	if !known {
		found = strings.Contains(a.instruction.lower, strings.ToLower(text)) ||
			slices.ContainsFunc(a.paths, func(name string) bool { return strings.Contains(a.texts[name].Body, text) })
		a.mentions[text] = found
	}
	return found
}
