package value

// NewDate returns the date with these parts, and fails if the calendar has none.
func NewDate(year, month, day int64) Date {
	d, ok := civilDate(int(year), int(month), int(day))
	if !ok || d < minDate {
		Fail("date(%d, %d, %d) is not a day of the years 1 to 9999", year, month, day)
	}
	return d
}

// Midnight returns the instant at which the day begins in UTC.
func (d Date) Midnight() Timestamp { return Timestamp{Seconds: int64(d) * secondsPerDay} }

// AddDays moves the date, and fails if it leaves the calendar.
func (d Date) AddDays(days int64) Date {
	if days < int64(minDate-d) || days > int64(maxDate-d) {
		Fail("%s plus %d days is outside the years 1 to 9999", d, days)
	}
	return d + Date(days)
}

// AddMonths moves the date, stopping at the last day of a month that is too short.
func (d Date) AddMonths(months int64) Date {
	year, month, day := d.civil()
	sinceYear0 := int64(year*12 + month - 1)
	if months < 12-sinceYear0 || months >= 10000*12-sinceYear0 {
		Fail("%s plus %d months is outside the years 1 to 9999", d, months)
	}
	year, month = int(sinceYear0+months)/12, int(sinceYear0+months)%12+1
	moved, _ := civilDate(year, month, min(day, daysInMonth(year, month)))
	return moved
}

// DaysUntil counts the days to another date, negative if that is earlier.
func (d Date) DaysUntil(other Date) int64 { return int64(other - d) }

// Year is 1 to 9999.
func (d Date) Year() int64 {
	year, _, _ := d.civil()
	return int64(year)
}

// Month is 1 to 12.
func (d Date) Month() int64 {
	_, month, _ := d.civil()
	return int64(month)
}

// Day is 1 to 31.
func (d Date) Day() int64 {
	_, _, day := d.civil()
	return int64(day)
}

// Weekday is 1 for Monday to 7 for Sunday.
func (d Date) Weekday() int64 { return int64(d-minDate)%7 + 1 }

// Quarter is 1 to 4.
func (d Date) Quarter() int64 { return (d.Month() + 2) / 3 }
