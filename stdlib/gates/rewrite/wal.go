package rewrite

import "encoding/binary"

// From https://sqlite.org/fileformat2.html.
const (
	pageSizeOffset = 16
	modeOffset     = 18 // of two bytes, which are 2 in WAL mode
	walMagic       = 0x377f0682
	walVersion     = 3007000
	frameHeader    = 24
)

// logOf gives the write-ahead log whose one transaction turns a database into another. It puts both into WAL mode.
func logOf(before, after []byte) []byte {
	copy(before[modeOffset:], "\x02\x02")
	copy(after[modeOffset:], "\x02\x02")
	pageSize := int(binary.BigEndian.Uint16(after[pageSizeOffset:]))
	pages := len(after) / pageSize
	log := make([]byte, 0, len(after)+(pages+2)*frameHeader)
	put := func(numbers ...uint32) {
		for _, n := range numbers {
			log = binary.BigEndian.AppendUint32(log, n)
		}
	}
	var a, b uint32 // the running checksum
	sum := func(data []byte) {
		for ; len(data) > 0; data = data[8:] {
			a += binary.LittleEndian.Uint32(data) + b
			b += binary.LittleEndian.Uint32(data[4:]) + a
		}
	}
	const checkpoints, salt1, salt2 = 0, 1, 2
	put(walMagic, walVersion, uint32(pageSize), checkpoints, salt1, salt2)
	sum(log)
	put(a, b)
	for number := 1; number <= pages; number++ {
		page, committed := after[(number-1)*pageSize:][:pageSize], 0
		if number == pages {
			committed = pages
		}
		put(uint32(number), uint32(committed))
		sum(log[len(log)-8:])
		sum(page)
		put(salt1, salt2, a, b)
		log = append(log, page...)
	}
	return log
}
