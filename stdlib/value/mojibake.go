package value

import "unicode/utf8"

// Mojibake is what text becomes when its UTF-8 is read as Latin-1.
func Mojibake(text string) string {
	return string(Map([]byte(text), func(b byte) rune { return rune(b) }))
}

// Unmojibake undoes [Mojibake]. Text that cannot have come from it stays as it is.
func Unmojibake(text string) string {
	original := make([]byte, 0, len(text))
	for _, char := range text {
		if char > 0xff {
			return text
		}
		original = append(original, byte(char))
	}
	return If(utf8.Valid(original), string(original), text)
}
