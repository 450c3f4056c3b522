// Package expect holds a grade against the expectations of a test block.
package expect

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/tev/tev/lang/plan"
	"github.com/tev/tev/stdlib/value"
	"github.com/tev/tev/stdlib/wire"
)

const (
	// rounding is what doubles may lose on the way to a score.
	rounding = 1e-9
	// fourDecimals is how far a number that is written out may be from the score that it stands for.
	fourDecimals = 5e-5 + rounding
)

// Failure is an expectation that does not hold.
type Failure struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
	// Subject is as written, such as scores.totals.
	Subject    string `json:"subject"`
	Comparison string `json:"comparison"`
	// Got and Want are both numbers or both bools. A Want that is not finite is text.
	Got  any `json:"got"`
	Want any `json:"want"`
}

// Check lists the expectations that a grade does not meet. Wants has their values, as [wire.Test] does.
func Check(expectations []*plan.Expectation, wants []string, grade wire.Verdict) []Failure {
	failures := []Failure{}
	for i, x := range expectations {
		f := Failure{File: x.Span.File.Name, Subject: string(x.Subject), Comparison: x.Comparison}
		if f.Line, f.Column = x.Span.Position(); x.Name != "" {
			f.Subject += "." + x.Name
		}
		holds := false
		switch f.Got, f.Want = subject(x, grade), wants[i]; got := f.Got.(type) {
		case bool:
			f.Want = wants[i] == "true"
			holds = f.Got == f.Want
		case float64:
			if want, _ := strconv.ParseFloat(wants[i], 64); value.IsFinite(want) {
				f.Want, holds = want, compare(got, x.Comparison, want, x.Want.Op == plan.OpLiteral)
			}
		}
		if !holds {
			failures = append(failures, f)
		}
	}
	return failures
}

func subject(x *plan.Expectation, grade wire.Verdict) any {
	switch x.Subject {
	case plan.GatedScore:
		return grade.Nodes[x.Name].Gated
	case plan.RawScore:
		return grade.Nodes[x.Name].Raw
	case plan.CheckResult:
		if check, renamed := grade.Checks["check "+x.Name]; renamed { // an output has its name
			return check.Passed
		}
		return grade.Checks[x.Name].Passed
	case plan.Potential:
		return grade.Potential
	}
	return grade.Passed
}

// compare never takes a score that is nearly full for 1, nor one that is nearly nothing for 0.
func compare(got float64, comparison string, want float64, writtenOut bool) bool {
	tolerance := rounding
	if writtenOut && min(got, want) > 0 && max(got, want) < 1 {
		tolerance = fourDecimals
	}
	switch gap := got - want; comparison {
	case "==":
		return math.Abs(gap) <= tolerance
	case "!=":
		return math.Abs(gap) > tolerance
	case "<":
		return gap < -rounding
	case "<=":
		return gap <= rounding
	case ">":
		return gap > rounding
	default:
		return gap >= -rounding
	}
}

// GotText is the value that was found, with the digits to tell it from the one that was wanted.
func (f Failure) GotText() string { return text(f.Got) }

// WantText is the value that was wanted, after its comparison unless that is ==.
func (f Failure) WantText() string {
	return strings.TrimPrefix(f.Comparison+" ", "== ") + text(f.Want)
}

func text(value any) string {
	if number, ok := value.(float64); ok {
		return strconv.FormatFloat(number, 'g', 10, 64)
	}
	return fmt.Sprint(value)
}
