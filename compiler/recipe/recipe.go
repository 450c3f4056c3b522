// Package recipe says what a dataset should hold: families, tiers, seeds and
// splits. A recipe comes from flags or from a dataset file such as gym.toml.
package recipe

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tev/tev/runtime/dataset"
)

// MaxTasks is the most tasks that one dataset may hold.
const MaxTasks = 100_000

// The splits.
const (
	Train = "train"
	Test  = "test"
)

// Recipe describes a dataset.
type Recipe struct {
	// Base is the folder from which the paths of families start.
	Base    string
	Entries []Entry
	// Platforms get a grader too, beside the host and linux/amd64.
	Platforms []string
	// Archive puts the tasks in task-data.tar.gz instead of a folder.
	Archive bool
	// Output is the dataset's folder.
	Output string
	// Shard, unless zero, keeps only a part of the tasks.
	Shard dataset.Shard
}

// Entry asks for every seed of a family at every tier listed.
type Entry struct {
	Family      string   // a folder or a built-in name
	Tiers       []string // none means the family's first
	Train, Test []int64
}

var seedRange = regexp.MustCompile(`^(\d+)(?:\s*[-–]\s*(\d+))?$`)

// ParseSeeds reads a list of seeds and inclusive ranges, such as "1-8,20". The result is sorted, without repeats.
func ParseSeeds(text string) ([]int64, error) {
	var seeds []int64
	for part := range strings.SplitSeq(text, ",") {
		part = strings.TrimSpace(part)
		match := seedRange.FindStringSubmatch(part)
		if match == nil {
			return nil, fmt.Errorf("%q is not a seed or a range: write whole numbers from 0, as in 1-8,20", part)
		}
		first, err := strconv.ParseInt(match[1], 10, 64)
		last := first
		if match[2] != "" && err == nil {
			last, err = strconv.ParseInt(match[2], 10, 64)
		}
		switch {
		case err != nil:
			return nil, fmt.Errorf("%s is too large: a seed must be below 2^63", part)
		case last < first:
			return nil, fmt.Errorf("the range %s runs backwards: write %d-%d", part, last, first)
		case last-first >= int64(MaxTasks-len(seeds)):
			return nil, fmt.Errorf("%s asks for more than %d seeds, the most that a dataset holds: make several datasets", part, MaxTasks)
		}
		for offset := range last - first + 1 {
			seeds = append(seeds, first+offset)
		}
	}
	slices.Sort(seeds)
	return slices.Compact(seeds), nil
}

// ParseShard reads I/N.
func ParseShard(text string) (dataset.Shard, error) {
	before, after, _ := strings.Cut(text, "/")
	index, _ := strconv.Atoi(before)
	count, _ := strconv.Atoi(after)
	if index < 1 || index > count || count > MaxTasks {
		return dataset.Shard{}, fmt.Errorf("%q is not a shard: write I/N with I from 1 to N, as in 2/4", text)
	}
	return dataset.Shard{Index: index, Count: count}, nil
}

var platforms = []string{"darwin/amd64", "darwin/arm64", "linux/amd64", "linux/arm64"}

// CheckPlatforms refuses a platform for which no grader can be built.
func CheckPlatforms(names []string) error {
	for _, name := range names {
		if !slices.Contains(platforms, name) {
			return fmt.Errorf("%q is not a platform: use one of %s", name, strings.Join(platforms, ", "))
		}
	}
	return nil
}
