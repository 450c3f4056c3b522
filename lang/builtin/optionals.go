package builtin

var optionals = []Function{
	total("optional.of(A) optional<A>", "value.Some", "An optional that holds the value.", `optional.of(1).value() == 1`),
	total("optional.none() optional<A>", "value.None[$A]()", "An optional that holds nothing.", `[1][?5] == optional.none()`),
	total("optional<A>:hasValue() bool", "$0.Present", "Whether there is a value.", `optional.of(1).hasValue()`),
	partial("optional<A>:value() A", "$0.Get()", "The value. It fails if there is none.", `[7].first().value() == 7`),
	partial("optional<A>:optMap(A => B) optional<B>", "value.MapOptional", "Transforms the value, if there is one.",
		`optional.of(1).optMap(x, x + 1) == optional.of(2)`),
	partial("optional<A>:optFlatMap(A => optional<B>) optional<B>", "value.FlatMapOptional", "Like optMap, for a result that is itself optional.",
		`optional.of([7]).optFlatMap(xs, xs.first()) == optional.of(7)`),
	total("optional.unwrap(list<optional<A>>) list<A>", "value.Present($0...)", "The values that are there.", `optional.unwrap([[7][?0], [7][?1]]) == [7]`),
	total("list<optional<A>>:unwrapOpt() list<A>", "value.Present($0...)", "The values that are there.", `[[7][?0], [7][?1]].unwrapOpt() == [7]`),

	nonZero("bool", "value.NonZero[bool]($0)", "false", `false`),
	nonZero("int", "value.NonZero[int64]($0)", "0", `0`),
	nonZero("double", "value.NonZero[float64]($0)", "0.0", `0.0`),
	nonZero("string", "value.NonZero[string]($0)", "empty", `""`),
	nonZero("bytes", "value.NonZero[value.Bytes]($0)", "empty", `b""`),
	nonZero("duration", "value.NonZero[value.Duration]($0)", "0s", `duration("0s")`),
	nonZero("timestamp", "value.NonZeroTimestamp", "the first instant of the year 1", `timestamp("0001-01-01T00:00:00Z")`),
	nonZero("list<A>", "value.NonEmptyList", "empty", `range(0)`),
	nonZero("map<K, V>", "value.NonEmptyMap", "empty", `range(0).to_map(x, x, x)`),
}

func nonZero(typeName, code, zero, zeroExpr string) Function {
	return total("optional.ofNonZeroValue("+typeName+") optional<"+typeName+">", code,
		"An optional that holds the value unless it is "+zero+".", "!optional.ofNonZeroValue("+zeroExpr+").hasValue()")
}
