package value

import (
	"math"
	"testing"
)

func TestDateArithmetic(t *testing.T) {
	d := NewDate(2024, 1, 31)
	expect(t, Map([]Date{d.AddDays(30), d.AddMonths(1), d.AddMonths(13), d.AddMonths(-2)}, Date.String),
		[]string{"2024-03-01", "2024-02-29", "2025-02-28", "2023-11-30"})
	expect(t, []int64{d.Year(), d.Quarter(), d.Month(), d.Day(), d.Weekday(), NewDate(1969, 12, 28).Weekday()}, []int64{2024, 1, 1, 31, 3, 7})
	expect(t, UnixTimestamp(-1).Date().String(), "1969-12-31")
	for _, f := range []func(){
		func() { maxDate.AddDays(1) }, func() { d.AddDays(math.MinInt64) }, func() { minDate.AddMonths(-1) },
		func() { maxDate.AddMonths(1) }, func() { NewDate(2025, 2, 29) }, func() { UnixTimestamp(math.MaxInt64) },
	} {
		expectFailure(t, "years 1 to 9999", f)
	}
}

func TestLayoutsWriteAndReadBack(t *testing.T) {
	instant := StringToTimestamp("2025-03-04T00:06:07.089Z")
	for layout, text := range map[string]string{
		"YYYY-MM-DDTHH:mm:ss.SSSZ":           "2025-03-04T00:06:07.089+00:00",
		"M/D/YYYY [at] hh:mm:ss.SSS A":       "3/4/2025 at 12:06:07.089 AM",
		"D MMMM (MMM) YYYY年 HHmmss,SSS [MM]": "4 March (Mar) 2025年 000607,089 MM",
		"X.SSS":                              "1741046767.089",
	} {
		expect(t, instant.FormatAs(layout), text)
		expect(t, ParseTimestampAs(text, layout), Some(instant))
		for step := range int64(500) {
			other := UnixTimestamp(minSeconds + step*631_000_019)
			expect(t, ParseTimestampAs(other.FormatAs(layout), layout), Some(other))
		}
	}
}

func TestLayoutsHonourOffsets(t *testing.T) {
	const layout = "YYYY-MM-DD HH:mm Z"
	instant := StringToTimestamp("2025-07-01T01:00:00Z")
	expect(t, instant.FormatIn(layout, "America/St_Johns"), "2025-06-30 22:30 -02:30")
	expect(t, ParseTimestampAs("2025-06-30 22:30 -02:30", layout), Some(instant))
	expectFailure(t, "unknown time zone", func() { instant.In("Local") })
}

func TestLayoutsAreStrict(t *testing.T) {
	for layout, texts := range map[string][]string{
		"DD.MM.YYYY": {"", "4.3.2025", "31.04.2025", "04.03.2025 ", "04.03.25", "04-03-2025", "01.01.0000", "04.13.2025"},
		"M/D/YYYY":   {"03/4/2025", "-3/4/2025", "0/4/2025", "3/123/2025"},
		"hh:mm A":    {"00:30 AM", "13:00 PM", "01:60 PM", "01:00 pm"},
		"HH A":       {"13 AM", "24 PM"},
		"MM MMM":     {"03 Apr", "03 mar"},
		"X":          {"-0", "007", "+7", "999999999999", "1741046767089"},
	} {
		for _, text := range texts {
			if got := ParseTimestampAs(text, layout); got.Present {
				t.Errorf("%q under %s gives %s", text, layout, got.Value)
			}
		}
	}
}

func TestBadLayoutsFail(t *testing.T) {
	for layout, message := range map[string]string{"yyyy-MM": "unknown token yyyy", "[at": "no ]", "hh:mm": "hh and A", "X YYYY": "X already"} {
		expectFailure(t, message, func() { ParseDateAs("", layout) })
	}
}

func TestReformatTime(t *testing.T) {
	from := []string{"DD/MM/YYYY", "MM/DD/YYYY"}
	reformat := func(cell string) string { return ReformatTime(cell, from, "YYYY-MM-DD") }
	expect(t, Map([]string{"04/03/2025", "04/13/2025", "2025-01-01", "n/a"}, reformat), []string{"2025-03-04", "2025-04-13", "2025-01-01", "n/a"})
	expect(t, testing.AllocsPerRun(10, func() { reformat("2025-01-01") }), 0)
}

func BenchmarkReformatTime(b *testing.B) {
	from := []string{"DD.MM.YYYY"}
	for name, cell := range map[string]string{"fits": "04.03.2025", "unchanged": "2025-03-04"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				ReformatTime(cell, from, "YYYY-MM-DD")
			}
		})
	}
}
