package value

import "regexp"

var patterns cache[*regexp.Regexp]

func compilePattern(pattern string) *regexp.Regexp {
	return patterns.get(pattern, func(pattern string) *regexp.Regexp {
		re, err := regexp.Compile(pattern)
		if err != nil {
			Fail("%s is not an RE2 pattern: %v", show(pattern), err)
		}
		return re
	})
}

// Matches reports whether the pattern matches anywhere in s.
func Matches(s, pattern string) bool { return compilePattern(pattern).MatchString(s) }

// Extract returns the first match, or its group if the pattern has one. An empty group is none.
func Extract(s, pattern string) Optional[string] { return IndexOptional(extract(s, pattern, 1), 0) }

// ExtractAll is Extract for every match.
func ExtractAll(s, pattern string) []string { return extract(s, pattern, -1) }

func extract(s, pattern string, limit int) []string {
	re := compilePattern(pattern)
	group := re.NumSubexp()
	if group > 1 {
		Fail("the pattern %s has more than one capturing group; write the others as (?:…)", show(pattern))
	}
	return FilterMap(re.FindAllStringSubmatch(s, limit),
		func(match []string) bool { return group == 0 || match[1] != "" },
		func(match []string) string { return match[group] })
}

// ReplaceMatches replaces the first n matches, or all if n is negative. In the
// replacement, \0 to \9 stand for groups and \\ for a backslash.
func ReplaceMatches(s, pattern, replacement string, n int64) string {
	if n == 0 {
		return s
	}
	var result []byte
	done := 0
	for _, match := range compilePattern(pattern).FindAllStringSubmatchIndex(s, int(n)) {
		result = appendReplacement(append(result, s[done:match[0]]...), replacement, s, match)
		done = match[1]
	}
	return string(result) + s[done:]
}

func appendReplacement(buf []byte, replacement, s string, match []int) []byte {
	for i := 0; i < len(replacement); i++ {
		if replacement[i] != '\\' {
			buf = append(buf, replacement[i])
			continue
		}
		i++
		if i == len(replacement) || replacement[i] != '\\' && !isDigit(replacement[i]) {
			Fail(`invalid replacement string %s: \ must be followed by a digit or \`, show(replacement))
		}
		switch group := int(replacement[i] - '0'); {
		case replacement[i] == '\\':
			buf = append(buf, '\\')
		case 2*group >= len(match):
			Fail("the replacement %s uses group %d, but the pattern has only %d", show(replacement), group, len(match)/2-1)
		case match[2*group] >= 0:
			buf = append(buf, s[match[2*group]:match[2*group+1]]...)
		}
	}
	CheckSize("regex.replace", int64(len(buf)), 1, MaxStringBytes)
	return buf
}
