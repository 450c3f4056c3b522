package compiler

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tev/tev/lang/diag"
)

const distinctGate = "distinct"

// allowance is how many of a family's seeds may be skipped: 5% and at least one, but never all.
func allowance(draws int) int { return min(max(1, draws/20), draws-1) }

// skipRepeats is the distinct gate: of tasks that give the agent the same files, only the first stays.
// Shards keep the digest of each repeat, so their merge picks the same first task as one run.
func skipRepeats(outcomes []outcome, families []*Family) {
	first := map[string]string{}
	for i := range outcomes {
		o := &outcomes[i]
		visible := o.visible
		if o.Skipped == "" {
			visible = o.task().Visible()
		} else if visible == "" {
			continue
		}
		if first[visible] == "" {
			first[visible] = o.TaskID()
			continue
		}
		*o = outcome{Draw: o.Draw, visible: visible, Skipped: fmt.Sprintf("gate %s: it has the same inputs as %s", distinctGate, first[visible])}
		if at := slices.IndexFunc(families, func(f *Family) bool { return f.Plan.Name == o.Family }); at >= 0 {
			o.cause = (&diag.Diagnostic{Span: families[at].Plan.Span, Message: fmt.Sprintf("%s (tier %s, seed %d)", o.Skipped, o.Tier, o.Seed)}).
				Fixf("draw more of the world with `rand`; give families that share a world separate seeds")
		}
	}
}

// checkSkips holds each family to its allowance. It is for whole datasets, not shards.
func checkSkips(outcomes []outcome) error {
	draws := map[string]int{}
	for _, o := range outcomes {
		draws[o.Family]++
	}
	for i, o := range outcomes {
		if i > 0 && outcomes[i-1].Family == o.Family {
			continue
		}
		if skips, allowed := skipsOf(outcomes, o.Family), allowance(draws[o.Family]); len(skips) > allowed {
			return tooManySkips(o.Family, skips, allowed)
		}
	}
	return nil
}

func skipsOf(outcomes []outcome, family string) (skips []outcome) {
	for _, o := range outcomes {
		if o.Family == family && o.Skipped != "" {
			skips = append(skips, o)
		}
	}
	return skips
}

func tooManySkips(family string, skips []outcome, allowed int) error {
	var text strings.Builder
	if allowed == 0 {
		fmt.Fprintf(&text, "no task of %s is left, so nothing was sealed; try other seeds:", family)
	} else {
		fmt.Fprintf(&text, "more seeds of %s were skipped than the %d allowed (5%%, at least one), so nothing was sealed:", family, allowed)
	}
	// Further cores may have met further skips before they stopped.
	for _, skip := range skips[:min(allowed+1, 5)] {
		fmt.Fprintf(&text, "\n  %s: %s", skip.TaskID(), skip.Skipped)
	}
	return errors.Join(skips[0].cause, errors.New(text.String()))
}
