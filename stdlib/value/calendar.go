package value

const (
	secondsPerDay  = 86400
	nanosPerSecond = 1_000_000_000

	minDate    Date = -719162 // 0001-01-01
	maxDate    Date = 2932896 // 9999-12-31
	minSeconds      = int64(minDate) * secondsPerDay
	maxSeconds      = int64(maxDate)*secondsPerDay + secondsPerDay - 1

	// The calendar arithmetic counts from 1 March of the year -400. Starting in
	// March puts the leap day last, and starting early keeps every count positive.
	daysPer400Years = 146097
	daysToEpoch     = 719468 + daysPer400Years
)

func daysInMonth(year, month int) int {
	if month != 2 {
		return 30 + (month+month/8)%2
	}
	if year%4 == 0 && (year%100 != 0 || year%400 == 0) {
		return 29
	}
	return 28
}

// civilDate returns the date with these parts, and whether the calendar has one.
// It admits the year 0, whose last hours can lie in the year 1 in UTC.
func civilDate(year, month, day int) (Date, bool) {
	if year < 0 || year > 9999 || month < 1 || month > 12 || day < 1 || day > daysInMonth(year, month) {
		return 0, false
	}
	y, m := uint(year+400), uint(month)
	if m < 3 {
		y, m = y-1, m+12
	}
	days := y*365 + y/4 - y/100 + y/400 + (153*(m-3)+2)/5 + uint(day) - 1
	return Date(days) - daysToEpoch, true
}

// civil splits the date into its year, month (1 to 12) and day (1 to 31).
func (d Date) civil() (year, month, day int) {
	quarters := 4*uint(d+daysToEpoch) + 3
	century := quarters / daysPer400Years
	quarters = quarters%daysPer400Years | 3
	sinceMarch := quarters % 1461 / 4
	m := (5*sinceMarch + 2) / 153
	year = int(century*100+quarters/1461) - 400
	day = int(sinceMarch-(153*m+2)/5) + 1
	if m >= 10 {
		return year + 1, int(m) - 9, day
	}
	return year, int(m) + 3, day
}

// split returns the instant's day in UTC and the seconds since that day began.
func (t Timestamp) split() (Date, int) {
	days, rest := t.Seconds/secondsPerDay, t.Seconds%secondsPerDay
	if rest < 0 {
		days, rest = days-1, rest+secondsPerDay
	}
	return Date(days), int(rest)
}

func (t Timestamp) inRange() bool { return minSeconds <= t.Seconds && t.Seconds <= maxSeconds }
