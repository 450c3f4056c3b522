package builtin

var lists = []Function{
	total("size(list<A>) int", "int64(len($0))", "The number of elements.", `size([7, 8]) == 2`),
	total("list<A>:size() int", "int64(len($0))", "The number of elements.", `[7, 8].size() == 2`),

	partial("range(int) list<int>", "value.Range(0, $0, 1)", "The ints from 0 up to but not including n, at most 10,000,000.", `range(3) == [0, 1, 2]`),
	partial("range(int, int) list<int>", "value.Range($0, $1, 1)", "The ints from a start up to but not including an end.", `range(2, 5) == [2, 3, 4]`),
	partial("range(int, int, int) list<int>", "value.Range", "The ints from a start towards an end, by a step that may be negative but not 0.",
		`range(10, 0, -4) == [10, 6, 2]`),
	partial("lists.range(int) list<int>", "value.StrictRange", "Like range(n), but n must be from 0 to 1,000,000.", `lists.range(3) == [0, 1, 2]`),
	partial("list<A>:repeat(int) list<A>", "value.RepeatList", "Joins n copies, up to 10,000,000 elements.", `[1, 2].repeat(2) == [1, 2, 1, 2]`),

	total("list<A>:first() optional<A>", "value.IndexOptional($0, 0)", "The first element, if there is one.", `[7, 8].first() == optional.of(7)`),
	total("list<A>:last() optional<A>", "value.Last", "The last element, if there is one.", `[7, 8].last() == optional.of(8)`),
	partial("list<A>:slice(int, int) list<A>", "value.Slice", "The elements from a start up to but not including an end. Leaving the list fails.",
		`[1, 2, 3, 4].slice(1, 3) == [2, 3]`),
	partial("list<A>:take(int) list<A>", "value.Take", "The first n elements, or all if there are fewer. A negative n fails.", `[1, 2, 3].take(2) == [1, 2]`),
	partial("list<A>:drop(int) list<A>", "value.Drop", "What take(n) leaves.", `[1, 2, 3].drop(2) == [3]`),
	total("list<A>:index_of(A) int", "value.IndexOf($0, $1, $eq(A))", "The position of the first equal element, or -1.", `["a", "b"].index_of("b") == 1`),

	total("list<A>:reverse() list<A>", "value.Reverse", "The elements from last to first.", `[1, 2].reverse() == [2, 1]`),
	partial("list<O>:sort() list<O>", "value.Sort($0, $cmp(O))", "The elements in ascending order. NaN fails.", `[3, 1, 2].sort() == [1, 2, 3]`),
	partial("list<A>:sortBy(A => O) list<A>", "value.SortBy($0, nil, value.By($1, $cmp(O)))",
		"Sorts by a key and keeps tied elements in their order. Prefer sort_by, which catches ties that make an answer ambiguous.",
		`["bb", "a"].sortBy(s, s.size()) == ["a", "bb"]`),
	partial("list<O>:min() O", "value.Min($0, $cmp(O))", "The least element. An empty list fails.", `["b", "a"].min() == "a"`),
	partial("list<O>:max() O", "value.Max($0, $cmp(O))", "The greatest element. An empty list fails.", `[1, 3, 2].max() == 3`),

	partial("list<list<A>>:flatten() list<A>", "value.Concat($0...)", "Joins the lists end to end.", `[[1], [2, 3]].flatten() == [1, 2, 3]`),
	partial("list<A>:flat_map(A => list<B>) list<B>", "value.FlatMap", "Joins a list for each element.", `[1, 2].flat_map(x, [x, x]) == [1, 1, 2, 2]`),
	partial("list<A>:count(A => bool) int", "value.Count", "How many elements pass.", `[1, 2, 3].count(x, x > 1) == 2`),
	partial("list<A>:fold(B, (B, A) => B) B", "value.Fold", "Passes a state through the elements, from first to last.",
		`[1, 2, 3].fold(0, n, x, n * 10 + x) == 123`),
	partial("list<A>:group_by(A => K) list<group<K, A>>", "value.GroupBy",
		"Gathers the elements that share a key. Groups come in key order; each has a key and its rows, in their order.",
		`[1, 2, 3].group_by(x, x % 2).map(g, [g.key] + g.rows) == [[0, 2], [1, 1, 3]]`),
	partial("list<A>:to_map(A => K, A => V) map<K, V>", "value.ToMap", "A map with a key and a value for each element. A repeated key fails.",
		`["a", "bb"].to_map(s, s, s.size()) == {"a": 1, "bb": 2}`),

	total("list<A>:distinct() list<A>", "value.Distinct($0, $eq(A))",
		"Keeps the first of each set of equal elements.", `[2, 1, 2].distinct() == [2, 1]`),
	total("sets.contains(list<A>, list<A>) bool", "value.ContainsAll($0, $1, $eq(A))", "Whether the first list has every element of the second.",
		`sets.contains([1, 2, 3], [3, 1])`),
	total("sets.equivalent(list<A>, list<A>) bool", "value.Equivalent($0, $1, $eq(A))", "Whether each list has every element of the other.",
		`sets.equivalent([1, 2, 2], [2, 1])`),
	total("sets.intersects(list<A>, list<A>) bool", "value.Intersects($0, $1, $eq(A))", "Whether the lists share an element.", `sets.intersects([1, 2], [2, 3])`),
}
