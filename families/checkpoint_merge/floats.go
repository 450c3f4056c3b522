package extern

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math"
)

// A floatType is a binary floating-point type laid out as in IEEE 754, by the widths of its fields in bits.
type floatType struct{ exponent, fraction int }

var floatTypes = map[string]floatType{"F64": {11, 52}, "F32": {8, 23}, "F16": {5, 10}, "BF16": {8, 7}}

func floatTypeOf(dtype string) (floatType, error) {
	t, known := floatTypes[dtype]
	if !known {
		return t, fmt.Errorf("the dtype %.20q is not one of F64, F32, F16 and BF16", dtype)
	}
	return t, nil
}

func (t floatType) size() int { return (1 + t.exponent + t.fraction) / 8 }

func (t floatType) bias() int { return 1<<(t.exponent-1) - 1 }

func (t floatType) infinity() uint64 { return (1<<t.exponent - 1) << t.fraction }

// bits rounds a finite number to the nearest of the type, with halves going to even. One that is too large becomes infinite.
func (t floatType) bits(x float64) (bits uint64) {
	if x != 0 {
		exponent := max(math.Ilogb(x), 1-t.bias())
		significand := uint64(math.RoundToEven(math.Ldexp(math.Abs(x), t.fraction-exponent)))
		// The significand's leading 1, or a carry out of it, adds to the exponent's field.
		bits = min(uint64(exponent+t.bias()-1)<<t.fraction+significand, t.infinity())
	}
	if math.Signbit(x) {
		bits |= 1 << (t.exponent + t.fraction)
	}
	return bits
}

// number is the value of some bits, unless they are NaN or infinite.
func (t floatType) number(bits uint64) (x float64, finite bool) {
	exponent, significand := int(bits&t.infinity()>>t.fraction), bits&(1<<t.fraction-1)
	if exponent > 0 {
		significand |= 1 << t.fraction
	}
	x = math.Ldexp(float64(significand), max(exponent, 1)-t.bias()-t.fraction)
	if bits>>(t.exponent+t.fraction) == 1 {
		x = -x
	}
	return x, bits&t.infinity() != t.infinity()
}

func pack(dtype string, values []float64) ([]byte, error) {
	t, err := floatTypeOf(dtype)
	if err != nil {
		return nil, err
	}
	data := make([]byte, 0, len(values)*t.size()+8)
	for _, x := range values {
		data = binary.LittleEndian.AppendUint64(data, t.bits(x))[:len(data)+t.size()]
	}
	return data, nil
}

func (t floatType) unpack(data []byte) ([]float64, error) {
	values := make([]float64, len(data)/t.size())
	for i := range values {
		var word [8]byte
		copy(word[:t.size()], data[i*t.size():])
		var finite bool
		if values[i], finite = t.number(binary.LittleEndian.Uint64(word[:])); !finite {
			return nil, fmt.Errorf("element %d is NaN or infinite", i)
		}
	}
	return values, nil
}

// Cast rounds values to a dtype.
func Cast(dtype string, values []float64) ([]float64, error) {
	data, err := pack(dtype, values)
	if err != nil {
		return nil, err
	}
	return floatTypes[dtype].unpack(data)
}

// Checksum is the CRC-32 of the bytes in which a file stores some values, in 8 hex digits.
func Checksum(dtype string, values []float64) (string, error) {
	data, err := pack(dtype, values)
	return fmt.Sprintf("%08x", crc32.ChecksumIEEE(data)), err
}
