package value

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Positions in a string count code points from 0.

// Size counts code points.
func Size(s string) int64 { return int64(utf8.RuneCountInString(s)) }

// runeOffset returns the byte at which a position starts, or -1 if the position
// is outside s. The end of s is a position too.
func runeOffset(s string, position int64) int {
	for offset := range s {
		if position == 0 {
			return offset
		}
		position--
	}
	return If(position == 0, len(s), -1)
}

func failPosition(s string, position int64) {
	Fail("index out of range: %d in %s, which has size %d", position, show(s), Size(s))
}

// SubstringFrom returns s from a position to its end.
func SubstringFrom(s string, start int64) string {
	offset := runeOffset(s, start)
	if offset < 0 {
		failPosition(s, start)
	}
	return s[offset:]
}

// Substring returns s from start up to but not including end.
func Substring(s string, start, end int64) string {
	if start > end {
		Fail("invalid substring range: the start %d is after the end %d", start, end)
	}
	rest := SubstringFrom(s, start)
	length := runeOffset(rest, end-start)
	if length < 0 {
		failPosition(s, end)
	}
	return rest[:length]
}

// CharAt returns the code point at a position, or "" at the end of s.
func CharAt(s string, position int64) string {
	rest := SubstringFrom(s, position)
	_, length := utf8.DecodeRuneInString(rest)
	return rest[:length]
}

// searchOffset is runeOffset for searches, which take a position past the end to be the end.
func searchOffset(s string, position int64) int {
	if position < 0 {
		failPosition(s, position)
	}
	if offset := runeOffset(s, position); offset >= 0 {
		return offset
	}
	return len(s)
}

// Find returns the first position of part that is at or after from, or -1.
func Find(s, part string, from int64) int64 {
	start := searchOffset(s, from)
	offset := strings.Index(s[start:], part)
	if offset < 0 {
		return -1
	}
	return Size(s[:start+offset])
}

// FindLast returns the last position of part, or -1.
func FindLast(s, part string) int64 {
	offset := strings.LastIndex(s, part)
	if offset < 0 {
		return -1
	}
	return Size(s[:offset])
}

// FindLastFrom returns the last position of part that is at or before from, or -1.
// As in cel-go, a search from the end or beyond finds only the empty string.
func FindLastFrom(s, part string, from int64) int64 {
	start := searchOffset(s, from)
	if start == len(s) && part != "" {
		return -1
	}
	return FindLast(s[:min(start+len(part), len(s))], part)
}

// LowerASCII lowers A to Z and leaves every other letter alone.
func LowerASCII(s string) string {
	return strings.Map(func(r rune) rune { return If('A' <= r && r <= 'Z', r+'a'-'A', r) }, s)
}

// UpperASCII raises a to z and leaves every other letter alone.
func UpperASCII(s string) string {
	return strings.Map(func(r rune) rune { return If('a' <= r && r <= 'z', r+'A'-'a', r) }, s)
}

// TitleCase raises each letter that follows no letter and lowers the others, as Python's str.title does.
func TitleCase(s string) string {
	inWord := false
	return strings.Map(func(r rune) rune {
		change := If(inWord, unicode.LowerCase, unicode.TitleCase)
		inWord = unicode.IsLetter(r)
		return unicode.To(change, r)
	}, s)
}

// ReverseString returns the code points from last to first.
func ReverseString(s string) string { return string(Reverse([]rune(s))) }

// Replace replaces the first n occurrences of old, or all if n is negative.
func Replace(s, old, replacement string, n int64) string {
	if growth := len(replacement) - len(old); growth > 0 && len(s) >= MaxStringBytes/growth {
		count := int64(strings.Count(s, old))
		CheckSize("replace", If(n < 0, count, min(n, count)), growth, MaxStringBytes)
	}
	return strings.Replace(s, old, replacement, int(n))
}

// Split cuts s at each separator into at most n parts, or any number if n is negative.
func Split(s, separator string, n int64) []string { return strings.SplitN(s, separator, int(n)) }

// Join puts the separator between the parts.
func Join(parts []string, separator string) string {
	size := SumInts(parts, func(part string) int64 { return int64(len(part) + len(separator)) })
	CheckSize("join", max(0, size-int64(len(separator))), 1, MaxStringBytes)
	return strings.Join(parts, separator)
}

// Limited returns a text that was just joined, and fails if it is too long.
func Limited[T ~string](joined T) T {
	if len(joined) > MaxStringBytes {
		CheckSize("joining strings", int64(len(joined)), 1, MaxStringBytes)
	}
	return joined
}

// Repeat joins n copies of s.
func Repeat(s string, n int64) string {
	CheckSize("repeat", n, len(s), MaxStringBytes)
	return strings.Repeat(s, int(n))
}

// PadInt writes n with leading zeros up to a width, which includes any minus sign.
func PadInt(n, width int64) string {
	text := IntToString(n)
	zeros := padding(text, width, "0")
	if n < 0 {
		return "-" + zeros + text[1:]
	}
	return zeros + text
}

// PadRight adds spaces after s up to a width.
func PadRight(s string, width int64) string { return s + padding(s, width, " ") }

// PadLeft adds copies of one character before s up to a width.
func PadLeft(s string, width int64, fill string) string {
	if Size(fill) != 1 {
		Fail("pad_left fills with one character, not %s", show(fill))
	}
	return padding(s, width, fill) + s
}

func padding(s string, width int64, fill string) string {
	CheckSize("pad", width, len(fill), MaxStringBytes)
	return strings.Repeat(fill, int(max(0, width-Size(s))))
}

// Quote writes s as a CEL string literal.
func Quote(s string) string {
	const special, escapes = "\a\b\f\n\r\t\v\\\"", `abfnrtv\"`
	quoted := append(make([]byte, 0, len(s)+2), '"')
	for _, r := range s {
		if i := strings.IndexRune(special, r); i >= 0 {
			quoted = append(quoted, '\\', escapes[i])
		} else {
			quoted = utf8.AppendRune(quoted, r)
		}
	}
	return string(append(quoted, '"'))
}
