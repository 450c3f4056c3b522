package value

import "testing"

var bySize, byText = By(Size, CompareOrdered[int64]), By(Identity[string], CompareOrdered[string])

func TestSortByIsStableAndComputesKeysOnce(t *testing.T) {
	calls := 0
	parity := By(func(x int64) int64 { calls++; return x % 2 }, CompareOrdered[int64])
	expect(t, SortBy(Range(0, 100, 1), nil, parity), Concat(Range(0, 100, 2), Range(1, 100, 2)))
	expect(t, calls, 100)
}

func TestTiesBetweenDifferentElementsAreUnlucky(t *testing.T) {
	words := []string{"cc", "a", "cc", "bb", "a"}
	expect(t, SortBy(words, Equal[string], bySize, byText), []string{"a", "a", "bb", "cc", "cc"})
	expect(t, MinBy(words, Equal[string], bySize), "a")
	expect(t, MaxBy(words, nil, bySize), "cc")
	expect(t, expectFailure(t, "key (2); add a key", func() { SortBy(words, Equal[string], bySize) }).Unlucky, true)
	expect(t, expectFailure(t, "elements 0 and 3", func() { MaxBy(words, Equal[string], bySize) }).Unlucky, true)
}

func TestWhatCannotBeOrdered(t *testing.T) {
	expect(t, expectFailure(t, "min_by needs", func() { MinBy(nil, nil, bySize) }).Unlucky, false)
	expectFailure(t, "NaN", func() { Sort([]float64{1, NaN()}, CompareOrdered[float64]) })
	expectFailure(t, "NaN", func() { Max([]float64{1, NaN()}, CompareOrdered[float64]) })
}
