package value

import (
	"math"
	"testing"
)

func TestRange(t *testing.T) {
	expect(t, Range(2, 9, 3), []int64{2, 5, 8})
	expect(t, Range(3, 0, -1), []int64{3, 2, 1})
	expect(t, len(Range(3, 0, 1))+len(Range(0, 3, -1))+len(Range(3, 3, -1)), 0)
	expect(t, Range(math.MaxInt64, math.MinInt64, math.MinInt64), []int64{math.MaxInt64, -1})
	expectFailure(t, "step cannot be 0", func() { Range(0, 1, 0) })
}

func TestTakeAndDrop(t *testing.T) {
	xs := []int64{1, 2, 3}
	expect(t, [][]int64{Take(xs, 2), Take(xs, 9), Drop(xs, 2), Drop(xs, 9)}, [][]int64{{1, 2}, {1, 2, 3}, {3}, {}})
	expectFailure(t, "not -1", func() { Take(xs, -1) })
}

func TestFunctionsLeaveTheirArgumentsAlone(t *testing.T) {
	xs := []int64{3, 1, 2}
	Concat(xs[:1], []int64{9})
	FlatMap([]int{1, 2}, func(n int) []int64 { return xs[n-1 : n] })
	Reverse(xs)
	Sort(xs, CompareOrdered[int64])
	SortBy(xs, nil, By(Identity[int64], CompareOrdered[int64]))
	Median(xs)
	expect(t, xs, []int64{3, 1, 2})
}

func TestSetsAgreeWhetherHashedOrNot(t *testing.T) {
	for _, copies := range []int64{1, 10} {
		xs := RepeatList([]float64{2, 0, math.Copysign(0, -1), 1, 2}, copies)
		expect(t, Distinct(xs, Equal[float64]), []float64{2, 0, 1})
		expect(t, Equivalent(xs, []float64{0, 1, 2}, Equal[float64]), true)
		expect(t, Intersects(append(xs, NaN()), []float64{NaN(), 5}, Equal[float64]), false)
	}
}

func TestMapsIterateInKeyOrder(t *testing.T) {
	expect(t, Keys(map[bool]int{true: 0, false: 0}), []bool{false, true})
	expect(t, Values(map[int64]string{10: "c", -1: "a", 9: "b"}), []string{"a", "b", "c"})
	expect(t, GroupBy([]string{"bb", "a", "cc"}, Size), []Group[int64, string]{{1, []string{"a"}}, {2, []string{"bb", "cc"}}})
}

func TestRepeatedKeysFail(t *testing.T) {
	expectFailure(t, "repeated key 2", func() { ToMap([]string{"bb", "cc"}, Size, Identity[string]) })
	type entry = Entry[string, Optional[bool]]
	expect(t, MapOfPresent(entry{"a", None[bool]()}, entry{"a", Some(true)}), map[string]bool{"a": true})
}
