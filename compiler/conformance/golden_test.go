package conformance

import (
	"os"
	"strings"
	"testing"
)

func TestBenchmarkedScorerIsCurrent(t *testing.T) {
	source := string(generate(t, string(must(os.ReadFile("scorer/testdata/scorer.tev")))).Source)
	keepCurrent(t, "scorer/family_test.go", strings.Replace(source, "package main", "package scorer", 1))
}
