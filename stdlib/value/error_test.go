package value

import (
	"math"
	"reflect"
	"strings"
	"testing"
)

func expect[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func expectFailure(t *testing.T, message string, f func()) Error {
	t.Helper()
	err := Try(f)
	if err == nil || !strings.Contains(err.Message, message) {
		t.Fatalf("got the error %v, want one with %q", err, message)
	}
	return *err
}

func TestFailuresNameTheValue(t *testing.T) {
	expectFailure(t, "integer overflow in 9223372036854775807 + 1", func() { Add(math.MaxInt64, 1) })
	expectFailure(t, "division by zero in 7 / 0", func() { Divide(7, 0) })
	expectFailure(t, "index -1 is out of range for a list of size 1", func() { Index([]int64{1}, -1) })
	expectFailure(t, `no such key: "b"`, func() { Lookup(map[string]bool{}, "b") })
	expectFailure(t, `cannot convert "$4" to an int`, func() { StringToInt("$4") })
	if err := expectFailure(t, `xx"…`, func() { StringToInt(strings.Repeat("x", 5000)) }); len(err.Message) > 200 {
		t.Errorf("the message has %d bytes", len(err.Message))
	}
}

func TestTryLetsBugsThrough(t *testing.T) {
	defer func() { expect(t, recover(), any("bug")) }()
	t.Errorf("Try returned %v", Try(func() { panic("bug") }))
}

func TestLimits(t *testing.T) {
	megabyte := Repeat("x", 1e6)
	for _, f := range []func(){
		func() { Range(math.MinInt64, math.MaxInt64, 1) },
		func() { Repeat("ab", math.MaxInt64) },
		func() { RepeatList([]bool{true, false}, MaxListLength) },
		func() { PadInt(1, 1e12) },
		func() { Replace(megabyte, "", megabyte, -1) },
		func() { Join(RepeatList([]string{megabyte}, 101), "") },
		func() { Concat(RepeatList([][]byte{[]byte(megabyte)}, 11)...) },
	} {
		expectFailure(t, "the limit is", f)
	}
}
