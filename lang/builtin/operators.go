package builtin

var operators = []Function{
	total("!_(bool) bool", "!$0", "Negation.", `!false`),

	partial("_+_(int, int) int", "value.Add", "Addition. Overflow fails.", `1 + 2 == 3`),
	partial("_-_(int, int) int", "value.Subtract", "Subtraction. Overflow fails.", `1 - 2 == -1`),
	partial("_*_(int, int) int", "value.Multiply", "Multiplication. Overflow fails.", `2 * 3 == 6`),
	partial("_/_(int, int) int", "value.Divide", "Division, rounded towards zero. Dividing by 0 fails.", `-7 / 2 == -3`),
	partial("_%_(int, int) int", "value.Modulo", "The remainder, with the sign of the left side. Dividing by 0 fails.", `-7 % 2 == -1`),
	partial("-_(int) int", "value.Negate", "Negation. Overflow fails.", `-(1 + 2) == -3`),

	partial("_+_(string, string) string", "value.Limited($0 + $1)", "Joins two strings, up to 100,000,000 bytes.", `"ab" + "c" == "abc"`),
	partial("_+_(bytes, bytes) bytes", "value.Limited($0 + $1)", "Joins two strings of bytes, up to 100,000,000.", `b"ab" + b"c" == b"abc"`),
	partial("_+_(list<A>, list<A>) list<A>", "value.Concat", "Joins two lists, up to 10,000,000 elements.", `[1] + [2] == [1, 2]`),

	partial("_+_(timestamp, duration) timestamp", "$0.Add($1)", "A later instant. Leaving the years 1 to 9999 fails.",
		`timestamp(0) + duration("1m") == timestamp(60)`),
	partial("_+_(duration, timestamp) timestamp", "$0.After($1)", "A later instant. Leaving the years 1 to 9999 fails.",
		`duration("1m") + timestamp(0) == timestamp(60)`),
	partial("_-_(timestamp, duration) timestamp", "$0.Subtract($1)", "An earlier instant. Leaving the years 1 to 9999 fails.",
		`timestamp(60) - duration("1m") == timestamp(0)`),
	partial("_-_(timestamp, timestamp) duration", "$0.Since($1)", "The time between two instants. More than 292 years fails.",
		`timestamp(60) - timestamp(0) == duration("1m")`),
	partial("_+_(duration, duration) duration", "$0.Add($1)", "Addition. Overflow fails.", `duration("1h") + duration("30m") == duration("90m")`),
	partial("_-_(duration, duration) duration", "$0.Subtract($1)", "Subtraction. Overflow fails.", `duration("1h") - duration("15m") == duration("45m")`),
	partial("-_(duration) duration", "$0.Negate()", "Negation. Overflow fails.", `-duration("1h") == duration("-1h")`),

	partial("_[_](list<A>, int) A", "value.Index", "The element at a position, from 0. One outside the list fails.", `[7, 8][1] == 8`),
	partial("_[_](map<K, V>, K) V", "value.Lookup", "The value of a key. A missing key fails.", `{"a": 1}["a"] == 1`),
	total("_[?_](list<A>, int) optional<A>", "value.IndexOptional", "The element at a position, if there is one.", `![7, 8][?2].hasValue()`),
	total("_[?_](map<K, V>, K) optional<V>", "value.LookupOptional", "The value of a key, if there is one.", `{"a": 1}[?"a"] == optional.of(1)`),
	// A missing list or map is Go's nil, in which nothing is found.
	total("_[_](optional<list<A>>, int) optional<A>", "value.IndexOptional($0.Value, $1)",
		"The element at a position, if the list and the element are there.", `optional.of([7])[0] == optional.of(7)`),
	total("_[?_](optional<list<A>>, int) optional<A>", "value.IndexOptional($0.Value, $1)",
		"The element at a position, if the list and the element are there.", `!optional.of([7])[?1].hasValue()`),
	total("_[_](optional<map<K, V>>, K) optional<V>", "value.LookupOptional($0.Value, $1)",
		"The value of a key, if the map and the key are there.", `optional.of({"a": 1})["a"] == optional.of(1)`),
	total("_[?_](optional<map<K, V>>, K) optional<V>", "value.LookupOptional($0.Value, $1)",
		"The value of a key, if the map and the key are there.", `!optional.of({"a": 1})[?"b"].hasValue()`),

	total("@in(A, list<A>) bool", "value.In($0, $1, $eq(A))", "Whether the list has an equal element.", `2 in [1, 2]`),
	total("@in(K, map<K, V>) bool", "value.InMap", "Whether the map has the key.", `"a" in {"a": 1}`),
}

// comparisons gives each ordered type the four operators.
func comparisons() []Function {
	var entries []Function
	for _, t := range []struct{ name, compare, low, high, order string }{
		{"bool", "value.CompareBools", `false`, `true`, "with false before true"},
		{"int", "", `1`, `2`, "by value"},
		{"double", "", `1.5`, `2.5`, "by value, and is false if either is NaN"},
		{"string", "", `"Z"`, `"a"`, "by code point"},
		{"bytes", "", `b"a"`, `b"b"`, "byte by byte"},
		{"date", "", `date("2025-01-31")`, `date("2025-02-01")`, "with the earlier first"},
		{"timestamp", "value.CompareTimestamps", `timestamp(0)`, `timestamp(1)`, "with the earlier first"},
		{"duration", "", `duration("59m")`, `duration("1h")`, "by signed length"},
	} {
		for _, op := range []struct{ symbol, reader, example string }{
			{"<", "value.Less", t.low + " < " + t.high},
			{"<=", "value.LessOrEqual", t.low + " <= " + t.low},
			{">", "value.Greater", t.high + " > " + t.low},
			{">=", "value.GreaterOrEqual", t.high + " >= " + t.low},
		} {
			code := "$0 " + op.symbol + " $1"
			if t.compare != "" {
				code = op.reader + "(" + t.compare + "($0, $1))"
			}
			signature := "_" + op.symbol + "_(" + t.name + ", " + t.name + ") bool"
			entries = append(entries, total(signature, code, "Compares "+t.order+".", op.example))
		}
	}
	return entries
}
