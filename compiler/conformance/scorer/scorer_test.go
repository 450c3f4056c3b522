package scorer

import (
	"math/rand/v2"
	"runtime"
	"slices"
	"syscall"
	"testing"
	"time"
	"unsafe"

	"github.com/tev/tev/stdlib/grade"
	"github.com/tev/tev/stdlib/table"
)

type answer struct {
	name     string
	shuffled bool
	// damaged is the share of rows with a mistake, which is an absent cell or else a wrong one.
	damaged float64
	absent  bool
}

var answers = []answer{
	{"in order", false, 0.01, false},
	{"shuffled", true, 0.01, false},
	{"mostly absent", false, 0.9, true},
}

// rows lie in memory as they would after reading a file: in its order, with their own strings.
func (a answer) rows(want []*OrdersRow) []*OrdersRow {
	random, order := rand.New(rand.NewPCG(1, 2)), slices.Clone(want)
	if a.shuffled {
		random.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
	}
	block, rows := make([]OrdersRow, len(want)), make([]*OrdersRow, len(want))
	for i, original := range order {
		block[i], rows[i] = *original, &block[i]
		block[i].SKU, block[i].Region = string([]byte(original.SKU)), string([]byte(original.Region))
		switch damaged := random.Float64() < a.damaged; {
		case damaged && a.absent:
			table.SetAbsent(unsafe.Pointer(rows[i]), 1+random.IntN(6))
		case damaged:
			block[i].Price++
		}
	}
	return rows
}

// contenders gives the generated scorer, the one by hand, and cel-go on boxed cells and on rows. Each has the
// expected rows indexed beforehand, and pairs the answer's rows anew on every call.
func contenders(t testing.TB, tier string, a answer) [4]func() float64 {
	task, failure := family.Generate(tier, 1, nil)
	if failure != nil {
		t.Fatal(failure.Message)
	}
	judge := must(grade.NewJudge(task.Rubric))
	want := table.Restore[OrdersRow](task.Rubric.Outputs[0].Parts[0].Table.Rows)
	got, index := a.rows(want), map[int64]int32{}
	for i, row := range want {
		index[row.ID] = int32(i)
	}
	plain, interpreted, onRows := byHand(got, want), byCELGo(t, got, want), byCELGoOnRows(t, got, want)
	return [4]func() float64{
		func() float64 {
			return judge.Verdict([][]*table.Table{{table.New("answer", got...).Table}}, false).Potential
		},
		func() float64 { return plainF1(got, want, index, plain) },
		func() float64 { return plainF1(got, want, index, interpreted) },
		func() float64 { return plainF1(got, want, index, onRows) },
	}
}

func TestContendersAgree(t *testing.T) {
	for _, a := range answers {
		all := contenders(t, "unit", a)
		if ours, plain, celGo := all[0](), all[1](), all[2](); ours != plain || ours != celGo || ours != all[3]() || ours <= 0 || ours >= 1 {
			t.Errorf("%s: generated %v, by hand %v, cel-go %v", a.name, ours, plain, celGo)
		}
	}
}

var began = time.Now()

// clock is the wall's, except on one core: there the processor time is the same, less any waiting for other programs.
func clock() time.Duration {
	var usage syscall.Rusage
	if runtime.GOMAXPROCS(0) > 1 || syscall.Getrusage(syscall.RUSAGE_SELF, &usage) != nil {
		return time.Since(began)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkScorer takes the contenders in turn and compares the quickest run of each,
// which other work on the machine disturbs least. Run it with -cpu 1,2.
func BenchmarkScorer(b *testing.B) {
	for _, a := range answers {
		b.Run(a.name, func(b *testing.B) {
			all := contenders(b, "full", a)
			var times [4][]float64
			for b.Loop() {
				for i, score := range all {
					start := clock()
					score()
					times[i] = append(times[i], (clock() - start).Seconds())
				}
			}
			ours, plain, celGo := slices.Min(times[0]), slices.Min(times[1]), slices.Min(times[2])
			b.ReportMetric(ours*1e9, "ns/op")
			b.ReportMetric(ours/plain, "generated/by-hand")
			b.ReportMetric(celGo/ours, "tuned-cel-go/generated")
			b.ReportMetric(slices.Min(times[3])/ours, "cel-go/generated")
		})
	}
}
