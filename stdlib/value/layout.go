package value

import (
	"strconv"
	"strings"
)

// A layout says how a date or time is written:
//
//	YYYY 2025    MM 03    M 3    MMM Mar    MMMM March    DD 04    D 4
//	HH 17    hh 05    A PM    mm 06    ss 07    SSS 089 (milliseconds)
//	Z +00:00    X 1741107967 (Unix seconds)    [text] text
//
// T and whatever is not an ASCII letter stand for themselves.
type layout struct {
	tokens []token
	// unreadable says why text in this layout cannot be parsed, if it cannot.
	unreadable string
}

type token struct {
	style style
	part  part
	width int      // the digits of a padded number, or the most of a bare one
	names []string // of the part's values, from 1
	text  string   // of a literal
}

type style uint8

const (
	literalStyle style = iota
	paddedStyle
	bareStyle
	nameStyle
	offsetStyle
)

// part is one of the numbers that a layout can show.
type part uint8

const (
	noPart part = iota
	yearPart
	monthPart
	dayPart
	hourPart
	dialHourPart // 1 to 12
	halfDayPart  // 1 before noon, else 2
	minutePart
	secondPart
	milliPart
	offsetPart // seconds east of UTC
	unixPart
	partCount
)

func tokenNamed(name string) token {
	const months = "January February March April May June July August September October November December"
	switch name {
	case "YYYY":
		return token{style: paddedStyle, part: yearPart, width: 4}
	case "MMMM":
		return token{style: nameStyle, part: monthPart, names: strings.Fields(months)}
	case "MMM":
		short := Map(strings.Fields(months), func(month string) string { return month[:3] })
		return token{style: nameStyle, part: monthPart, names: short}
	case "MM":
		return token{style: paddedStyle, part: monthPart, width: 2}
	case "M":
		return token{style: bareStyle, part: monthPart, width: 2}
	case "DD":
		return token{style: paddedStyle, part: dayPart, width: 2}
	case "D":
		return token{style: bareStyle, part: dayPart, width: 2}
	case "HH":
		return token{style: paddedStyle, part: hourPart, width: 2}
	case "hh":
		return token{style: paddedStyle, part: dialHourPart, width: 2}
	case "A":
		return token{style: nameStyle, part: halfDayPart, names: []string{"AM", "PM"}}
	case "mm":
		return token{style: paddedStyle, part: minutePart, width: 2}
	case "ss":
		return token{style: paddedStyle, part: secondPart, width: 2}
	case "SSS":
		return token{style: paddedStyle, part: milliPart, width: 3}
	case "Z":
		return token{style: offsetStyle, part: offsetPart}
	case "X":
		return token{style: bareStyle, part: unixPart, width: 12}
	}
	return token{text: name}
}

var layouts cache[*layout]

func layoutOf(text string) *layout { return layouts.get(text, compileLayout) }

func compileLayout(text string) *layout {
	l := &layout{}
	var has [partCount]bool
	for rest := text; rest != ""; {
		var t token
		t, rest = nextToken(text, rest)
		l.tokens = append(l.tokens, t)
		has[t.part] = true
	}
	switch {
	case has[dialHourPart] != has[halfDayPart] && !has[hourPart]:
		l.unreadable = "hh and A need each other; HH is the hour from 00 to 23"
	case has[unixPart] && Exists(l.tokens, func(t token) bool { return t.part != noPart && t.part != unixPart && t.part != milliPart }):
		l.unreadable = "X already gives the date and time"
	}
	return l
}

func nextToken(whole, rest string) (token, string) {
	first := rest[0]
	if first == '[' {
		text, after, closed := strings.Cut(rest[1:], "]")
		if !closed {
			Fail("the layout %s has a [ with no ]", show(whole))
		}
		return token{text: text}, after
	}
	if lower := first | 0x20; lower < 'a' || lower > 'z' || first == 'T' {
		return token{text: rest[:1]}, rest[1:]
	}
	after := strings.TrimLeft(rest, rest[:1])
	t := tokenNamed(rest[:len(rest)-len(after)])
	if t.part == noPart {
		Fail("the layout %s has the unknown token %s; use YYYY MM M MMM MMMM DD D HH hh A mm ss SSS Z X, and put plain text in [brackets]",
			show(whole), t.text)
	}
	return t, after
}

// FormatAs writes the date's midnight in a layout.
func (d Date) FormatAs(layout string) string { return d.Midnight().FormatAs(layout) }

// FormatAs writes the instant in a layout, in UTC.
func (t Timestamp) FormatAs(layout string) string { return layoutOf(layout).format(t, 0) }

// FormatIn writes the instant in a layout, as a clock in the zone shows it.
func (t Timestamp) FormatIn(layout, zone string) string {
	_, offset := t.In(zone).Zone()
	// Z cannot show the seconds in the offsets of old local times.
	return layoutOf(layout).format(t, int64(offset/60*60))
}

func (l *layout) format(t Timestamp, offset int64) string {
	date, clock := t.AddSeconds(offset).split()
	year, month, day := date.civil()
	hour := int64(clock / 3600)
	parts := [partCount]int64{
		yearPart: int64(year), monthPart: int64(month), dayPart: int64(day),
		hourPart: hour, dialHourPart: (hour+11)%12 + 1, halfDayPart: hour/12 + 1,
		minutePart: int64(clock / 60 % 60), secondPart: int64(clock % 60), milliPart: t.Nanos / 1e6,
		offsetPart: offset, unixPart: t.Seconds,
	}
	buf := make([]byte, 0, 64)
	for i := range l.tokens {
		buf = l.tokens[i].append(buf, parts[l.tokens[i].part])
	}
	return string(buf)
}

func (t *token) append(buf []byte, n int64) []byte {
	switch t.style {
	case paddedStyle:
		buf = append(buf, "0000"[:t.width]...)
		for i := len(buf) - 1; n > 0; i, n = i-1, n/10 {
			buf[i] += byte(n % 10)
		}
		return buf
	case bareStyle:
		return strconv.AppendInt(buf, n, 10)
	case nameStyle:
		return append(buf, t.names[n-1]...)
	case offsetStyle:
		minutes := int(Abs(n) / 60)
		buf = appendTwoDigits(append(buf, If[byte](n < 0, '-', '+')), minutes/60)
		return appendTwoDigits(append(buf, ':'), minutes%60)
	}
	return append(buf, t.text...)
}
