package builtin

const unchanged = "The value itself."

var conversions = []Function{
	total("bool(bool) bool", "bool($0)", unchanged, `bool(true)`),
	partial("bool(string) bool", "value.StringToBool", "Reads 1, t, T, true, True or TRUE, or their opposites. Other text fails.", `bool("True")`),

	total("int(int) int", "int64($0)", unchanged, `int(1) == 1`),
	partial("int(double) int", "value.DoubleToInt", "Drops the fraction. NaN and overflow fail.", `int(-2.9) == -2`),
	partial("int(string) int", "value.StringToInt", "Reads a decimal int. Other text fails.", `int("-042") == -42`),
	total("int(timestamp) int", "$0.Seconds", "The seconds since 1970 began.", `int(timestamp("1970-01-01T00:01:00Z")) == 60`),
	total("int(duration) int", "int64($0)", "The length in nanoseconds.", `int(duration("1us")) == 1000`),

	total("double(double) double", "value.Double", unchanged, `double(1.5) == 1.5`),
	total("double(int) double", "float64($0)", "The nearest double.", `double(2) == 2.0`),
	partial("double(string) double", "value.StringToDouble", "Reads a number. Other text fails.", `double("1e3") == 1000.0`),

	total("string(string) string", "string($0)", unchanged, `string("a") == "a"`),
	total("string(bool) string", "value.BoolToString", "Writes true or false.", `string(true) == "true"`),
	total("string(int) string", "value.IntToString", "Writes the int in decimal.", `string(-42) == "-42"`),
	total("string(double) string", "value.DoubleToString", "Writes the fewest digits that identify the double, with an exponent if it is large or small.",
		`string(1.5) == "1.5" && string(1000000.0) == "1e+06"`),
	partial("string(bytes) string", "value.BytesToString", "Reads UTF-8. Other bytes fail.", `string(b"\xc3\xa9") == "é"`),
	total("string(date) string", "$0.String()", "Writes YYYY-MM-DD.", `string(date(2025, 3, 4)) == "2025-03-04"`),
	total("string(timestamp) string", "$0.String()", "Writes RFC 3339 in UTC.", `string(timestamp(60)) == "1970-01-01T00:01:00Z"`),
	total("string(duration) string", "$0.String()", "Writes the length in seconds.", `string(duration("1m500ms")) == "60.5s"`),

	total("bytes(bytes) bytes", "value.Bytes($0)", unchanged, `bytes(b"a") == b"a"`),
	total("bytes(string) bytes", "value.Bytes($0)", "The string's UTF-8.", `bytes("é") == b"\xc3\xa9"`),

	total("date(date) date", "value.Date($0)", unchanged, `date(date(2025, 3, 4)) == date(2025, 3, 4)`),
	partial("date(string) date", "value.StringToDate", "Reads YYYY-MM-DD. Other text fails.", `date("2025-03-04").month() == 3`),
	partial("date(int, int, int) date", "value.NewDate", "The date of a year, month and day. One that is not in the calendar fails.",
		`date(2024, 2, 29) == date("2024-02-29")`),
	total("date(timestamp) date", "$0.Date()", "The instant's day in UTC.", `date(timestamp("2025-03-04T23:00:00-02:00")) == date("2025-03-05")`),

	total("timestamp(timestamp) timestamp", "value.Timestamp($0)", unchanged, `timestamp(timestamp(1)) == timestamp(1)`),
	partial("timestamp(string) timestamp", "value.StringToTimestamp", "Reads RFC 3339 and keeps the instant, not the offset. Other text fails.",
		`timestamp("1970-01-01T01:00:00+01:00") == timestamp(0)`),
	partial("timestamp(int) timestamp", "value.UnixTimestamp", "The instant that many seconds after 1970 began. Leaving the years 1 to 9999 fails.",
		`timestamp(86400) == timestamp("1970-01-02T00:00:00Z")`),
	total("timestamp(date) timestamp", "$0.Midnight()", "The start of the day in UTC.", `timestamp(date("1970-01-02")) == timestamp(86400)`),

	total("duration(duration) duration", "value.Duration($0)", unchanged, `duration(duration("1s")) == duration("1s")`),
	partial("duration(string) duration", "value.StringToDuration", "Reads numbers with the units h, m, s, ms, us and ns. Other text fails.",
		`duration("1h30m") == duration("5400s")`),
}
