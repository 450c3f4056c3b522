package extern

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
)

func fileOf(header, data string) []byte {
	return append(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header+data...)
}

var sample = fileOf(`{"__metadata__":{"format":"pt"},"b":{"dtype":"BF16","shape":[],"data_offsets":[4,6]},`+
	`"a":{"dtype":"F16","shape":[1,2],"data_offsets":[0,4]}}  `, "\x00\x3c\x01\x80\x40\xc0")

func TestDecodesAndEncodesAgain(t *testing.T) {
	want := []Tensor{{"a", "F16", []int64{1, 2}, []float64{1, -0x1p-24}}, {"b", "BF16", []int64{}, []float64{-3}}}
	encoded, err := EncodeSafetensors(want)
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range [][]byte{sample, encoded} {
		if got, err := DecodeSafetensors(file); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %v, %v", file, got, err)
		}
	}
}

func TestRefusesMalformedFiles(t *testing.T) {
	const one = `{"dtype":"F16","shape":[1],"data_offsets":[0,2]}`
	shaped := func(shape string) []byte { return fileOf(`{"a":`+strings.Replace(one, "[1]", shape, 1)+`}`, "00") }
	for _, c := range []struct {
		file []byte
		want string
	}{
		{[]byte("short"), "it has 5 bytes"},
		{make([]byte, maxFileBytes+1), "must have from"},
		{[]byte("\xff\xff\xff\xff\xff\xff\xff\xff{}"), "room for 2"},
		{fileOf("{}"+strings.Repeat(" ", maxHeaderBytes), ""), "room for 1048576"},
		{fileOf(`[]`, ""), "not a JSON object"},
		{fileOf(`{"a":`+strings.Repeat("[", 100000), ""), "not a JSON object"},
		{fileOf(`{"a":`+one+`,"a":`+one+`}`, "00"), "repeated"},
		{fileOf(`{"a":`+one+`,"b":`+one+`}`, "0000"), "must be [2 4]"},
		{fileOf(`{"a":`+one+`}`, "000"), "belong to no tensor"},
		{fileOf(`{"a":`+one+`}`, "\x00\x7c"), "NaN or infinite"},
		{fileOf(`{"a":{"dtype":"I8"}}`, ""), "not one of"},
		{shaped("[-1,-1]"), "its shape must"},
		{shaped("null"), "its shape must"},
		{shaped("[16777216,16777216,16777216]"), "more bytes"},
	} {
		if _, err := DecodeSafetensors(c.file); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.80q: got %v, want %q", c.file, err, c.want)
		}
	}
}

func TestRoundsAsTheProcessorDoes(t *testing.T) {
	draws := rand.New(rand.NewPCG(1, 2))
	for range 100000 {
		x := math.Ldexp(float64(draws.Int64N(1<<27)-1<<26), draws.IntN(270)-180)
		if got, want := floatTypes["F32"].bits(x), math.Float32bits(float32(x)); got != uint64(want) || floatTypes["F64"].bits(x) != math.Float64bits(x) {
			t.Fatalf("%v: got %x, want %x", x, got, want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(sample)
	f.Fuzz(func(t *testing.T, file []byte) {
		tensors, err := DecodeSafetensors(file)
		if err != nil {
			return
		}
		encoded, _ := EncodeSafetensors(tensors)
		if again, err := DecodeSafetensors(encoded); err != nil || len(again) != len(tensors) {
			t.Errorf("%v comes back as %v, %v", tensors, again, err)
		}
	})
}
