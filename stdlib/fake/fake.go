// Package fake draws plausible names, places and addresses.
//
// The word lists are small, so values repeat and cannot serve as keys. Email and
// IP addresses lie in the ranges reserved for documentation. All text is ASCII
// with no comma or quote. Published datasets depend on the lists and their order.
package fake

import (
	"strings"

	"github.com/tev/tev/stdlib/random"
	"github.com/tev/tev/stdlib/value"
)

// FirstName draws a given name.
func FirstName(s *random.Stream) string { return random.Pick(s, firstNames) }

// LastName draws a family name.
func LastName(s *random.Stream) string { return random.Pick(s, lastNames) }

// Name draws a given name and a family name, with a space between.
func Name(s *random.Stream) string { return FirstName(s) + " " + LastName(s) }

// Email joins the name's runs of ASCII letters and digits with dots, in lower
// case, and draws a domain. A name that has none becomes "user".
func Email(s *random.Stream, name string) string {
	words := strings.FieldsFunc(value.LowerASCII(name), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9')
	})
	return value.NonZero(strings.Join(words, ".")).Or("user") + "@" + random.Pick(s, domains)
}

// City draws a real city.
func City(s *random.Stream) string { return random.Pick(s, cities) }

// Country draws a real country.
func Country(s *random.Stream) string { return random.Pick(s, countries) }

// Company draws a name such as "Juniper Freight Ltd".
func Company(s *random.Stream) string {
	return value.TitleCase(Word(s)) + " " + random.Pick(s, trades) + " " + random.Pick(s, companyForms)
}

// Word draws a lower-case English noun.
func Word(s *random.Stream) string { return random.Pick(s, nouns) }

// Product draws a name such as "Compact Steel Kettle".
func Product(s *random.Stream) string {
	return random.Pick(s, qualities) + " " + random.Pick(s, materials) + " " + random.Pick(s, goods)
}

// IPv4 draws one of the 762 host addresses that RFC 5737 reserves.
func IPv4(s *random.Stream) string {
	return random.Pick(s, networks) + value.IntToString(s.Int(1, 254))
}
