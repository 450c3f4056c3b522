package value

import "testing"

func TestDecisiveSideAbsorbsFailure(t *testing.T) {
	yes, no := func() bool { return true }, func() bool { return false }
	divides, indexes := func() bool { return Divide(1, 0) == 0 }, func() bool { return Index([]bool{}, 0) }
	expect(t, []bool{And(divides, no), And(no, divides), And(yes, no), And(yes, yes)}, []bool{false, false, false, true})
	expect(t, []bool{Or(divides, yes), Or(yes, divides), Or(no, yes), Or(no, no)}, []bool{true, true, true, false})
	expectFailure(t, "division", func() { And(divides, yes) })
	expectFailure(t, "division", func() { Or(no, divides) })
	expectFailure(t, "division", func() { Or(divides, indexes) })
}

func TestSearchResumesAfterEachFailure(t *testing.T) {
	var visited []int64
	isDivisor := func(x int64) bool {
		visited = append(visited, x)
		return Modulo(6, x) == 0
	}
	expect(t, Exists([]int64{0, 4, 0, 3, 2}, isDivisor), true)
	expect(t, visited, []int64{0, 4, 0, 3})
	expect(t, All([]int64{0, 4}, isDivisor), false)
	expectFailure(t, "modulus by zero", func() { All([]int64{0, 3}, isDivisor) })
}
