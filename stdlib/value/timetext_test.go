package value

import (
	"testing"
	"time"
)

func TestCalendarAgreesWithGo(t *testing.T) {
	for d := minDate; d <= maxDate; d += 11 {
		want := time.Unix(int64(d)*secondsPerDay, 0).UTC().Format(time.DateOnly)
		if back, ok := ParseDate(want); d.String() != want || !ok || back != d {
			t.Fatalf("day %d prints as %s, want %s, which parses as %d, %v", int64(d), d, want, int64(back), ok)
		}
	}
	if got := minDate.String() + " " + maxDate.String(); got != "0001-01-01 9999-12-31" {
		t.Errorf("the calendar spans %s", got)
	}
}

func TestParseDateIsStrict(t *testing.T) {
	for _, s := range []string{"", "2025-1-01", "2025-02-29", "1900-02-29", "2025-04-31", "0000-01-01", "2025-13-01", "2025/01/01", " 2025-01-01", "+025-01-01"} {
		if d, ok := ParseDate(s); ok {
			t.Errorf("ParseDate(%q) = %s", s, d)
		}
	}
}

func TestParseTimestamp(t *testing.T) {
	for text, want := range map[string]string{
		"2024-02-29T23:59:59Z":            "2024-02-29T23:59:59Z",
		"1969-12-31T23:59:59.0500Z":       "1969-12-31T23:59:59.05Z",
		"2025-01-01T00:30:00+01:00":       "2024-12-31T23:30:00Z",
		"2025-01-01T00:00:00.1234567891Z": "2025-01-01T00:00:00.123456789Z",
		"0000-12-31T23:00:00-01:00":       "0001-01-01T00:00:00Z",
		"0001-01-01T00:00:00+00:01":       "",
		"2025-01-01T24:00:00Z":            "",
		"2025-01-01T00:00:60Z":            "",
		"2025-01-01T00:00:00.Z":           "",
		"2025-01-01T00:00:00Zx":           "",
		"2025-01-01 00:00:00Z":            "",
		"2025-01-01T00:00:00":             "",
	} {
		if got, ok := ParseTimestamp(text); ok != (want != "") || ok && got.String() != want {
			t.Errorf("ParseTimestamp(%q) = %s, %v; want %q", text, got, ok, want)
		}
	}
}

func TestParseDuration(t *testing.T) {
	for text, want := range map[string]string{"1h30m": "5400s", "-1500ms": "-1.5s", "0": "0s", "10": "", "": "", "1d": "", "3000000h": ""} {
		if got, ok := ParseDuration(text); ok != (want != "") || ok && got.String() != want {
			t.Errorf("ParseDuration(%q) = %s, %v; want %q", text, got, ok, want)
		}
	}
}

func TestTimeTextDoesNotAllocate(t *testing.T) {
	buf := make([]byte, 0, 128)
	allocations := testing.AllocsPerRun(10, func() {
		date, _ := ParseDate("2025-03-04")
		instant, _ := ParseTimestamp("2025-03-04T05:06:07.8+02:00")
		duration, _ := ParseDuration("1.5s")
		buf = duration.Append(instant.Append(date.Append(buf[:0])))
	})
	if allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}
