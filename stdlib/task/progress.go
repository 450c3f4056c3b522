package task

import (
	"fmt"
	"path"
	"runtime"
	"strings"

	"github.com/tev/tev/stdlib/damage"
	"github.com/tev/tev/stdlib/random"
	"github.com/tev/tev/stdlib/value"
	"github.com/tev/tev/stdlib/wire"
)

// generatedFile is the name of the file that holds a family's generated Go.
const generatedFile = "family.go"

// Progress follows which declaration and row are being computed, so that a failure can be placed.
type Progress struct {
	keyword, name string
	draws         *random.Source
	aborted       *wire.Failure
}

// Enter notes that a declaration is being computed, by its keyword if it is not a value.
// Its draws, which may be nil and are returned, know the current row.
func (p *Progress) Enter(keyword, name string, draws *random.Source) *random.Source {
	if p.keyword, p.name, p.draws = keyword, name, draws; draws != nil {
		draws.Row = -1
	}
	return draws
}

// Watch follows the corruptions of an input.
func (p *Progress) Watch(input string) damage.Watcher {
	return func(corruption string, draws *random.Source) {
		if corruption == "" {
			p.Enter("input", input, nil)
		} else {
			p.Enter("corrupt", input+"."+corruption, draws)
		}
	}
}

// Abort ends the enclosing [Progress.Try] with a failure that is already placed.
func (p *Progress) Abort(failure *wire.Failure) {
	p.aborted = failure
	value.Fail("%s", failure.Message)
}

// Try runs some of the family's code, and places the error that ends it, if one does.
func (p *Progress) Try(run func()) *wire.Failure {
	var lines []int
	finished := false
	err := value.Try(func() {
		// A deferred call still sees the stack of the failure.
		defer func() {
			if !finished {
				lines = generatedLines()
			}
		}()
		run()
		finished = true
	})
	if failure := p.aborted; err == nil || failure != nil {
		p.aborted = nil
		return failure
	}
	during := strings.TrimSpace(p.keyword + " " + p.name)
	if p.draws != nil && p.draws.Row >= 0 {
		during += fmt.Sprintf(", row %d", p.draws.Row+1)
	}
	return &wire.Failure{Message: err.Message, Unlucky: err.Unlucky, During: during, Lines: lines, Keyword: p.keyword, Name: p.name}
}

func generatedLines() (lines []int) {
	counters := make([]uintptr, 256)
	frames := runtime.CallersFrames(counters[:runtime.Callers(0, counters)])
	for more := true; more; {
		var frame runtime.Frame
		if frame, more = frames.Next(); path.Base(frame.File) == generatedFile {
			lines = append(lines, frame.Line)
		}
	}
	return lines
}
