package value

import "strings"

// ParseTimestampAs reads text that is exactly as the layout would write it,
// except that Z also reads the letter Z. What the layout leaves out is taken
// from 1970-01-01T00:00:00Z.
func ParseTimestampAs(text, layout string) Optional[Timestamp] {
	return SomeIf(readableLayout(layout).parse(text))
}

// ParseDateAs returns the day in UTC of ParseTimestampAs.
func ParseDateAs(text, layout string) Optional[Date] {
	return MapOptional(ParseTimestampAs(text, layout), Timestamp.Date)
}

// ReformatTime rewrites a cell that parses under one of the layouts, taking the
// first that fits, and returns any other cell unchanged.
func ReformatTime(cell string, from []string, to string) string {
	for _, layout := range from {
		if t, ok := readableLayout(layout).parse(cell); ok {
			return t.FormatAs(to)
		}
	}
	return cell
}

func readableLayout(text string) *layout {
	l := layoutOf(text)
	if l.unreadable != "" {
		Fail("cannot parse with the layout %s: %s", show(text), l.unreadable)
	}
	return l
}

// reading holds the parts that a text has given.
type reading struct {
	parts [partCount]int64
	has   [partCount]bool
}

func (l *layout) parse(text string) (Timestamp, bool) {
	r := reading{parts: [partCount]int64{yearPart: 1970, monthPart: 1, dayPart: 1}}
	for i := range l.tokens {
		t := &l.tokens[i]
		n, rest, ok := t.read(text)
		if !ok || !r.set(t.part, n) {
			return Timestamp{}, false
		}
		text = rest
	}
	if text != "" {
		return Timestamp{}, false
	}
	return r.instant()
}

// set reports false if the text has already given the part another value.
func (r *reading) set(p part, n int64) bool {
	agrees := !r.has[p] || r.parts[p] == n
	r.parts[p], r.has[p] = n, true
	return agrees
}

func (r *reading) instant() (Timestamp, bool) {
	p := &r.parts
	if !r.has[hourPart] && r.has[halfDayPart] {
		p[hourPart] = p[dialHourPart]%12 + (p[halfDayPart]-1)*12
	}
	hourOK := r.set(dialHourPart, (p[hourPart]+11)%12+1) && r.set(halfDayPart, p[hourPart]/12+1)
	date, dateOK := civilDate(int(p[yearPart]), int(p[monthPart]), int(p[dayPart]))
	clock, clockOK := clockSeconds(int(p[hourPart]), int(p[minutePart]), int(p[secondPart]))
	t := Timestamp{date.Midnight().Seconds + clock - p[offsetPart] + p[unixPart], p[milliPart] * 1e6}
	return t, hourOK && dateOK && clockOK && t.inRange()
}

func (t *token) read(s string) (n int64, rest string, ok bool) {
	switch t.style {
	case paddedStyle:
		if len(s) < t.width {
			return 0, s, false
		}
		n = int64(digits(s[:t.width]))
		return n, s[t.width:], n >= 0
	case bareStyle:
		return readBareNumber(s, t.width)
	case nameStyle:
		for i, name := range t.names {
			if rest, ok := strings.CutPrefix(s, name); ok {
				return int64(i + 1), rest, true
			}
		}
		return 0, s, false
	case offsetStyle:
		return parseOffset(s)
	}
	rest, ok = strings.CutPrefix(s, t.text)
	return 0, rest, ok
}

// readBareNumber reads an int that is written in the shortest way.
func readBareNumber(s string, mostDigits int) (n int64, rest string, ok bool) {
	s, negative := strings.CutPrefix(s, "-")
	end := 0
	for end < min(len(s), mostDigits) && isDigit(s[end]) {
		end++
	}
	if end == 0 || s[0] == '0' && (end > 1 || negative) {
		return 0, s, false
	}
	n = int64(digits(s[:end]))
	return If(negative, -n, n), s[end:], true
}
