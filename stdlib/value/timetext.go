package value

import (
	"strconv"
	"strings"
	"time"
)

// String writes the date as YYYY-MM-DD.
func (d Date) String() string {
	var buf [10]byte
	return string(d.Append(buf[:0]))
}

// Append adds the date's String to buf.
func (d Date) Append(buf []byte) []byte {
	year, month, day := d.civil()
	buf = appendYear(buf, year)
	buf = appendTwoDigits(append(buf, '-'), month)
	return appendTwoDigits(append(buf, '-'), day)
}

// String writes the instant as RFC 3339 in UTC, with no trailing zeros in its fraction.
func (t Timestamp) String() string {
	var buf [30]byte
	return string(t.Append(buf[:0]))
}

// Append adds the timestamp's String to buf.
func (t Timestamp) Append(buf []byte) []byte {
	date, clock := t.split()
	buf = appendTwoDigits(append(date.Append(buf), 'T'), clock/3600)
	buf = appendTwoDigits(append(buf, ':'), clock/60%60)
	buf = appendTwoDigits(append(buf, ':'), clock%60)
	if t.Nanos != 0 {
		buf = append(buf, '.')
		for rest := t.Nanos; rest != 0; rest = rest % 1e8 * 10 {
			buf = append(buf, byte('0'+rest/1e8))
		}
	}
	return append(buf, 'Z')
}

// String writes the duration in seconds, such as 90s or 1.5s. As in CEL the
// seconds pass through a double, so beyond about 97 days nanoseconds are rounded.
func (d Duration) String() string {
	var buf [32]byte
	return string(d.Append(buf[:0]))
}

// Append adds the duration's String to buf.
func (d Duration) Append(buf []byte) []byte {
	if d%nanosPerSecond == 0 {
		return append(strconv.AppendInt(buf, int64(d/nanosPerSecond), 10), 's')
	}
	return append(strconv.AppendFloat(buf, time.Duration(d).Seconds(), 'f', -1, 64), 's')
}

func appendTwoDigits(buf []byte, n int) []byte {
	return append(buf, byte('0'+n/10), byte('0'+n%10))
}

func appendYear(buf []byte, year int) []byte {
	return appendTwoDigits(appendTwoDigits(buf, year/100), year%100)
}

// ParseDate reads exactly YYYY-MM-DD.
func ParseDate(s string) (Date, bool) {
	if date, ok := parseCivil(s); ok && date >= minDate {
		return date, true
	}
	return 0, false
}

func parseCivil(s string) (Date, bool) {
	if len(s) != 10 || s[4] != '-' || s[7] != '-' {
		return 0, false
	}
	return civilDate(digits(s[:4]), digits(s[5:7]), digits(s[8:]))
}

// ParseTimestamp reads RFC 3339 with any offset. As in CEL, T and Z are capitals,
// there are no leap seconds, and digits past the nanosecond are dropped.
func ParseTimestamp(s string) (Timestamp, bool) {
	if len(s) < 20 || s[10] != 'T' || s[13] != ':' || s[16] != ':' {
		return Timestamp{}, false
	}
	date, dateOK := parseCivil(s[:10])
	clock, clockOK := clockSeconds(digits(s[11:13]), digits(s[14:16]), digits(s[17:19]))
	nanos, zone := parseFraction(s[19:])
	offset, rest, offsetOK := parseOffset(zone)
	t := Timestamp{Seconds: int64(date)*secondsPerDay + clock - offset, Nanos: nanos}
	if !dateOK || !clockOK || !offsetOK || rest != "" || !t.inRange() {
		return Timestamp{}, false
	}
	return t, true
}

// ParseDuration reads numbers with units, such as 1h30m or -1.5s. The units are
// h, m, s, ms, us and ns.
func ParseDuration(s string) (Duration, bool) {
	// Refusing the usual non-durations here saves building an error for them.
	if s == "" || strings.IndexByte("smh0", s[len(s)-1]) < 0 {
		return 0, false
	}
	d, err := time.ParseDuration(s)
	return Duration(d), err == nil
}

func isDigit(c byte) bool { return c-'0' <= 9 }

// digits returns the number that a few decimal digits spell, or -1 if s holds anything else.
func digits(s string) int {
	n := 0
	for i := range len(s) {
		if !isDigit(s[i]) {
			return -1
		}
		n = n*10 + int(s[i]-'0')
	}
	return n
}

func clockSeconds(hour, minute, second int) (int64, bool) {
	return int64(hour*3600 + minute*60 + second), uint(hour) < 24 && uint(minute) < 60 && uint(second) < 60
}

// parseFraction reads a point and digits from the start of s, if they are there.
func parseFraction(s string) (nanos int64, rest string) {
	if len(s) < 2 || s[0] != '.' || !isDigit(s[1]) {
		return 0, s
	}
	i := 1
	for unit := int64(1e8); i < len(s) && isDigit(s[i]); i, unit = i+1, unit/10 {
		nanos += unit * int64(s[i]-'0')
	}
	return nanos, s[i:]
}

// parseOffset reads Z or ±HH:MM from the start of s, as seconds east of UTC.
func parseOffset(s string) (seconds int64, rest string, ok bool) {
	if s != "" && s[0] == 'Z' {
		return 0, s[1:], true
	}
	if len(s) < 6 || s[0] != '+' && s[0] != '-' || s[3] != ':' {
		return 0, s, false
	}
	seconds, ok = clockSeconds(digits(s[1:3]), digits(s[4:6]), 0)
	if s[0] == '-' {
		seconds = -seconds
	}
	return seconds, s[6:], ok
}
