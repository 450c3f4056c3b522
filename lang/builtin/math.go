package builtin

var mathFunctions = []Function{
	total("math.greatest(int) int", "int64($0)", unchanged, `math.greatest(1) == 1`),
	total("math.greatest(double) double", "value.Double", unchanged, `math.greatest(1.5) == 1.5`),
	total("math.greatest(int, int) int", "int64(max($0, $1))", "The greatest of two or more ints.", `math.greatest(1, 2) == 2`),
	partial("math.greatest(double, double) double", "value.Greatest", "The greatest of two or more doubles. NaN fails.", `math.greatest(1.5, 2.5) == 2.5`),
	partial("math.greatest(list<int>) int", "value.Max($0, cmp.Compare[int64])", "The greatest element. An empty list fails.", `math.greatest([1, 3, 2]) == 3`),
	partial("math.greatest(list<double>) double", "value.Max($0, cmp.Compare[float64])", "The greatest element. An empty list fails.", `math.greatest([1.5, 0.5]) == 1.5`),
	total("math.least(int) int", "int64($0)", unchanged, `math.least(1) == 1`),
	total("math.least(double) double", "value.Double", unchanged, `math.least(1.5) == 1.5`),
	total("math.least(int, int) int", "int64(min($0, $1))", "The least of two or more ints.", `math.least(1, 2) == 1`),
	partial("math.least(double, double) double", "value.Least", "The least of two or more doubles. NaN fails.", `math.least(1.5, 2.5) == 1.5`),
	partial("math.least(list<int>) int", "value.Min($0, cmp.Compare[int64])", "The least element. An empty list fails.", `math.least([2, 1, 3]) == 1`),
	partial("math.least(list<double>) double", "value.Min($0, cmp.Compare[float64])", "The least element. An empty list fails.", `math.least([1.5, 0.5]) == 0.5`),

	total("math.ceil(double) double", "math.Ceil", "Rounds up.", `math.ceil(1.2) == 2.0`),
	total("math.floor(double) double", "math.Floor", "Rounds down.", `math.floor(-1.2) == -2.0`),
	total("math.round(double) double", "math.Round", "Rounds to the nearest whole number, with halves going away from zero.", `math.round(2.5) == 3.0`),
	total("math.trunc(double) double", "math.Trunc", "Rounds towards zero.", `math.trunc(-1.8) == -1.0`),
	partial("round_to(double, int) double", "value.RoundTo",
		"Rounds to 0 to 100 decimal places as Python's round does: by the double's exact value, with halves going to the even digit.",
		`round_to(3.14159, 2) == 3.14 && round_to(0.125, 2) == 0.12`),

	partial("math.abs(int) int", "value.Abs", "The int without its sign. Overflow fails.", `math.abs(-2) == 2`),
	total("math.abs(double) double", "math.Abs", "The double without its sign.", `math.abs(-1.5) == 1.5`),
	total("math.sign(int) int", "value.Sign", "-1, 0 or 1.", `math.sign(-7) == -1`),
	total("math.sign(double) double", "value.SignDouble", "-1.0, 0.0 or 1.0, or NaN for NaN.", `math.sign(0.3) == 1.0`),
	total("math.isNaN(double) bool", "math.IsNaN", "Whether the double is NaN.", `math.isNaN(double("NaN"))`),
	total("math.isInf(double) bool", "math.IsInf($0, 0)", "Whether the double is infinite.", `math.isInf(double("-Inf"))`),
	total("math.isFinite(double) bool", "value.IsFinite", "Whether the double is neither NaN nor infinite.", `math.isFinite(1.5)`),

	total("math.sqrt(int) double", "math.Sqrt(float64($0))", "The square root, or NaN below 0.", `math.sqrt(81) == 9.0`),
	total("math.sqrt(double) double", "math.Sqrt", "The square root, or NaN below 0.", `math.sqrt(2.25) == 1.5`),
	total("math.exp(double) double", "value.Exp", "e to a power.", `math.exp(1.0) == 2.718281828459045`),
	total("math.log(double) double", "value.Log", "The natural logarithm, or NaN below 0.", `math.log(2.0) == 0.6931471805599453`),
	total("math.pow(double, double) double", "value.Pow", "The first double to the power of the second.", `math.pow(10.0, 3.0) == 1000.0`),

	total("math.bitAnd(int, int) int", "int64($0 & $1)", "The bits set in both.", `math.bitAnd(6, 3) == 2`),
	total("math.bitOr(int, int) int", "int64($0 | $1)", "The bits set in either.", `math.bitOr(6, 3) == 7`),
	total("math.bitXor(int, int) int", "int64($0 ^ $1)", "The bits set in exactly one.", `math.bitXor(6, 3) == 5`),
	total("math.bitNot(int) int", "int64(^$0)", "Flips every bit.", `math.bitNot(0) == -1`),
	partial("math.bitShiftLeft(int, int) int", "value.ShiftLeft", "Shifts the bits left. A negative count fails.", `math.bitShiftLeft(1, 4) == 16`),
	partial("math.bitShiftRight(int, int) int", "value.ShiftRight", "Shifts the bits right, filling with zeros. A negative count fails.", `math.bitShiftRight(-1, 62) == 3`),
}

var statistics = []Function{
	partial("list<int>:sum() int", "value.SumInts($0, value.Identity[int64])", "The sum, or 0 for an empty list. Overflow fails.", `[1, 2].sum() == 3`),
	total("list<double>:sum() double", "value.SumDoubles($0, value.Double)", "The sum, added from first to last.", `[0.5, 1.0].sum() == 1.5`),
	partial("list<duration>:sum() duration", "value.SumInts($0, value.Identity[value.Duration])", "The sum. Overflow fails.",
		`[duration("1m"), duration("30s")].sum() == duration("90s")`),
	partial("list<A>:sum(A => int) int", "value.SumInts", "Adds up an int for each element. Overflow fails.", `["a", "bb"].sum(s, s.size()) == 3`),
	partial("list<A>:sum(A => double) double", "value.SumDoubles", "Adds up a double for each element, from first to last.", `[1, 2].sum(x, double(x) / 2.0) == 1.5`),
	partial("list<A>:sum(A => duration) duration", "value.SumInts", "Adds up a duration for each element. Overflow fails.",
		`["1m", "30s"].sum(s, duration(s)) == duration("90s")`),

	partial("list<int>:mean() double", "value.Mean", "The average. An empty list fails.", `[1, 2].mean() == 1.5`),
	partial("list<double>:mean() double", "value.Mean", "The average. An empty list fails.", `[1.0, 2.0].mean() == 1.5`),
	partial("list<int>:median() double", "value.Median", "The middle value, or the mean of the middle two. An empty list fails.", `[9, 1, 2, 3].median() == 2.5`),
	partial("list<double>:median() double", "value.Median", "The middle value, or the mean of the middle two. An empty list and NaN fail.", `[9.0, 1.0, 2.0].median() == 2.0`),
	partial("list<int>:stddev() double", "value.StdDev", "The sample standard deviation, which divides by n - 1. Fewer than two elements fail.", `[1, 3, 5].stddev() == 2.0`),
	partial("list<double>:stddev() double", "value.StdDev", "The sample standard deviation, which divides by n - 1. Fewer than two elements fail.",
		`[1.0, 3.0, 5.0].stddev() == 2.0`),
}
