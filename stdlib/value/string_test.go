package value

import (
	"math"
	"testing"
)

func TestPadding(t *testing.T) {
	expect(t, []string{PadInt(7, 3), PadInt(-7, 3), PadInt(1234, 2), PadInt(math.MinInt64, 21)}, []string{"007", "-07", "1234", "-09223372036854775808"})
	expect(t, []string{PadRight("né", 3), PadLeft("né", 4, "·"), PadRight("long", 1)}, []string{"né ", "··né", "long"})
	expectFailure(t, "one character", func() { PadLeft("a", 3, "") })
}

func TestTitleCase(t *testing.T) {
	expect(t, TitleCase("éMILE o'neil-smith 3rd"), "Émile O'Neil-Smith 3Rd")
}

func TestHashes(t *testing.T) {
	expect(t, SHA256("abc"), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad")
	expect(t, []string{CRC32("123456789"), CRC32(Bytes(""))}, []string{"cbf43926", "00000000"})
}

func TestCacheStaysBounded(t *testing.T) {
	var c cache[int64]
	for n := range int64(3 * cacheSize) {
		expect(t, c.get(IntToString(n), StringToInt), n)
		expect(t, c.get(IntToString(n), nil), n)
		if size := len(*c.entries.Load()); size > cacheSize {
			t.Fatalf("%d entries", size)
		}
	}
}
