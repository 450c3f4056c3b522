package value

import (
	"math"
	"time"
)

// UnixTimestamp returns the instant that many seconds after 1970 began.
func UnixTimestamp(seconds int64) Timestamp { return Timestamp{}.AddSeconds(seconds) }

// Date returns the instant's day in UTC.
func (t Timestamp) Date() Date {
	date, _ := t.split()
	return date
}

// AddSeconds moves the instant, and fails if it leaves the calendar.
func (t Timestamp) AddSeconds(seconds int64) Timestamp {
	if seconds < minSeconds-t.Seconds || seconds > maxSeconds-t.Seconds {
		Fail("timestamp overflow: %s plus %d seconds is outside the years 1 to 9999", t, seconds)
	}
	return Timestamp{t.Seconds + seconds, t.Nanos}
}

// Add moves the instant on, and fails if it leaves the calendar.
func (t Timestamp) Add(d Duration) Timestamp {
	seconds, nanos := int64(d/nanosPerSecond), t.Nanos+int64(d%nanosPerSecond)
	switch {
	case nanos < 0:
		seconds, nanos = seconds-1, nanos+nanosPerSecond
	case nanos >= nanosPerSecond:
		seconds, nanos = seconds+1, nanos-nanosPerSecond
	}
	return Timestamp{t.AddSeconds(seconds).Seconds, nanos}
}

// Subtract moves the instant back, and fails if it leaves the calendar.
func (t Timestamp) Subtract(d Duration) Timestamp { return t.Add(d.Negate()) }

// Since returns t - earlier, and fails beyond a duration's 292 years.
func (t Timestamp) Since(earlier Timestamp) Duration {
	const mostSeconds = math.MaxInt64 / nanosPerSecond
	seconds := t.Seconds - earlier.Seconds
	if Abs(seconds) > mostSeconds {
		Fail("integer overflow: the time from %s to %s is beyond a duration's 292 years", earlier, t)
	}
	return Duration(Add(seconds*nanosPerSecond, t.Nanos-earlier.Nanos))
}

// After returns t + d.
func (d Duration) After(t Timestamp) Timestamp { return t.Add(d) }

// Add returns d + other, and fails on overflow.
func (d Duration) Add(other Duration) Duration { return Duration(Add(int64(d), int64(other))) }

// Subtract returns d - other, and fails on overflow.
func (d Duration) Subtract(other Duration) Duration {
	return Duration(Subtract(int64(d), int64(other)))
}

// Negate returns -d, and fails on overflow.
func (d Duration) Negate() Duration { return Duration(Negate(int64(d))) }

// Hours returns the length in whole hours. As in cel-go it passes through a double.
func (d Duration) Hours() int64 { return int64(time.Duration(d).Hours()) }

// Minutes is like Hours.
func (d Duration) Minutes() int64 { return int64(time.Duration(d).Minutes()) }

// Seconds is like Hours.
func (d Duration) Seconds() int64 { return int64(time.Duration(d).Seconds()) }

// Milliseconds returns the length in whole milliseconds.
func (d Duration) Milliseconds() int64 { return time.Duration(d).Milliseconds() }
