package builtin

const layoutTokens = " A layout has the tokens YYYY, MM, M, MMM (Mar), MMMM (March), DD, D, HH, hh, A (AM or PM), mm, ss, SSS (milliseconds)," +
	" Z (+00:00) and X (Unix seconds). Letters other than T go in [brackets]."

var dates = []Function{
	partial("date:add_days(int) date", "$0.AddDays($1)", "A later date, or an earlier one for a negative count. Leaving the years 1 to 9999 fails.",
		`date("2025-01-31").add_days(1) == date("2025-02-01")`),
	partial("date:add_months(int) date", "$0.AddMonths($1)", "The same day of another month, or that month's last day if it is too short.",
		`date("2025-01-31").add_months(1) == date("2025-02-28")`),
	total("date:days_until(date) int", "$0.DaysUntil($1)", "The days to another date, negative if that is earlier.", `date("2025-01-01").days_until(date("2025-02-01")) == 31`),
	total("date:year() int", "$0.Year()", "The year.", `date("2025-03-04").year() == 2025`),
	total("date:quarter() int", "$0.Quarter()", "The quarter, from 1 to 4.", `date("2025-04-01").quarter() == 2`),
	total("date:month() int", "$0.Month()", "The month, from 1 to 12.", `date("2025-03-04").month() == 3`),
	total("date:day() int", "$0.Day()", "The day of the month, from 1.", `date("2025-03-04").day() == 4`),
	total("date:weekday() int", "$0.Weekday()", "The day of the week, from 1 for Monday to 7 for Sunday.", `date("2025-03-09").weekday() == 7`),
	partial("date:format_as(string) string", "$0.FormatAs($1)", "Writes the date in a layout."+layoutTokens, `date("2025-03-04").format_as("D MMM YYYY") == "4 Mar 2025"`),
	partial("parse_date(string, string) optional<date>", "value.ParseDateAs", "The day in UTC of what parse_timestamp reads.",
		`parse_date("04.03.2025", "DD.MM.YYYY") == optional.of(date("2025-03-04"))`),
}

var timestamps = []Function{
	partial("timestamp:add_seconds(int) timestamp", "$0.AddSeconds($1)", "A later instant, or an earlier one for a negative count. Leaving the years 1 to 9999 fails.",
		`timestamp(0).add_seconds(90) == timestamp(90)`),
	partial("timestamp:format_as(string) string", "$0.FormatAs($1)", "Writes the instant in a layout, in UTC."+layoutTokens,
		`timestamp("2025-03-04T17:06:00Z").format_as("M/D/YYYY [at] hh:mm A") == "3/4/2025 at 05:06 PM"`),
	partial("timestamp:format_as(string, string) string", "$0.FormatIn($1, $2)", "Writes the instant in a layout, as a clock in a time zone shows it.",
		`timestamp(0).format_as("HH:mmZ", "+05:30") == "05:30+05:30"`),
	partial("parse_timestamp(string, string) optional<timestamp>", "value.ParseTimestampAs",
		"Reads text that is exactly as format_as would write it, or gives none. Z reads any offset, or the letter Z. What the layout leaves out is taken from 1970-01-01T00:00:00Z.",
		`parse_timestamp("1970-01-01 01:00 +01:00", "YYYY-MM-DD HH:mm Z") == optional.of(timestamp(0))`),
	partial("reformat_time(string, list<string>, string) string", "value.ReformatTime",
		"Reads the text with the first of the layouts that fits and writes it in another, in UTC. Text that fits none stays as it is.",
		`["04.03.2025", "n/a"].map(s, reformat_time(s, ["DD.MM.YYYY"], "YYYY-MM-DD")) == ["2025-03-04", "n/a"]`),

	total("duration:getHours() int", "$0.Hours()", "The length in whole hours.", `duration("150m").getHours() == 2`),
	total("duration:getMinutes() int", "$0.Minutes()", "The length in whole minutes.", `duration("1h30s").getMinutes() == 60`),
	total("duration:getSeconds() int", "$0.Seconds()", "The length in whole seconds.", `duration("1m1.5s").getSeconds() == 61`),
	total("duration:getMilliseconds() int", "$0.Milliseconds()", "The length in whole milliseconds.", `duration("1.5s").getMilliseconds() == 1500`),
}

// clockGetters gives each of CEL's getters on timestamps in UTC and in a named zone.
func clockGetters() []Function {
	const sample = `timestamp("2025-03-04T23:06:07.089Z")`
	var entries []Function
	for _, g := range []struct{ name, code, doc, inUTC, inKolkata string }{
		{"getFullYear", "Year()", "The year", "2025", "2025"},
		{"getMonth", "Month() - 1", "The month, from 0 for January,", "2", "2"},
		{"getDayOfYear", "YearDay() - 1", "The day of the year, from 0,", "62", "63"},
		{"getDayOfMonth", "Day() - 1", "The day of the month, from 0,", "3", "4"},
		{"getDate", "Day()", "The day of the month, from 1,", "4", "5"},
		{"getDayOfWeek", "Weekday()", "The day of the week, from 0 for Sunday,", "2", "3"},
		{"getHours", "Hour()", "The hour", "23", "4"},
		{"getMinutes", "Minute()", "The minute", "6", "36"},
		{"getSeconds", "Second()", "The second", "7", "7"},
		{"getMilliseconds", "Nanosecond() / 1e6", "The millisecond", "89", "89"},
	} {
		entries = append(entries,
			total("timestamp:"+g.name+"() int", "int64($0.UTC()."+g.code+")", g.doc+" in UTC.", sample+"."+g.name+"() == "+g.inUTC),
			partial("timestamp:"+g.name+"(string) int", "int64($0.In($1)."+g.code+")",
				g.doc+` in a time zone such as "Europe/Paris" or "+05:30".`, sample+"."+g.name+`("Asia/Kolkata") == `+g.inKolkata))
	}
	return entries
}
