package format

import (
	"fmt"
	"testing"
	"time"

	"github.com/tev/tev/stdlib/format/database"
	"github.com/tev/tev/stdlib/table"
	"github.com/tev/tev/stdlib/value"
)

type fact struct {
	_                   [1]byte
	ID                  int64
	Day                 value.Date
	Customer            int64
	SKU, Channel        string
	Quantity, UnitCents int64
	Discount            float64
}

func (*fact) Describe() (string, []table.Column) {
	return "facts", []table.Column{{Name: "id", Key: true}, {Name: "day"}, {Name: "customer"}, {Name: "sku"},
		{Name: "channel"}, {Name: "quantity"}, {Name: "unit_cents"}, {Name: "discount"}}
}

func facts() Part {
	rows := make([]*fact, 200_000)
	for i := range rows {
		n := int64(i)
		rows[i] = &fact{ID: 1000 + n, Day: value.Date(20000 + n%90), Customer: n * 31 % 20000, SKU: fmt.Sprintf("P%04d", n*7%2000),
			Channel: []string{"web", "store", "phone"}[i%3], Quantity: 1 + n%9, UnitCents: 199 + n*13%9800, Discount: float64(n%40) / 100}
	}
	return partOf(rows...)
}

func BenchmarkRead(b *testing.B) {
	part := facts()
	for _, f := range tableFormats {
		b.Run(string(f), func(b *testing.B) {
			content := Content{Data: mustWrite(b, f, part)}
			b.SetBytes(int64(len(content.Data)))
			b.ReportAllocs()
			for b.Loop() {
				if got := Read(f, "out", content, []Part{part}, time.Time{})[0]; len(got.Rows) != len(part.Table.Rows) {
					b.Fatal(got.Problem())
				}
			}
		})
	}
	b.Run("sqlite by query", func(b *testing.B) {
		db, err := database.Open(b.Context(), mustWrite(b, SQLite, part), nil, nil)
		if err != nil {
			b.Fatal(err)
		}
		defer db.Close()
		stored, err := db.Table(part.Name)
		for err == nil && b.Loop() {
			_, err = readByQuery(stored, part.Table.Type, everyPosition(len(stored.Columns)), limitsOf(part, time.Time{}))
		}
		if err != nil {
			b.Fatal(err)
		}
	})
}

func BenchmarkWrite(b *testing.B) {
	part := facts()
	for _, f := range tableFormats {
		b.Run(string(f), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				mustWrite(b, f, part)
			}
		})
	}
}
