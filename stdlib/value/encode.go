package value

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"hash/crc32"
)

// EncodeBase64 writes b in the standard alphabet, with padding.
func EncodeBase64(b Bytes) string { return base64.StdEncoding.EncodeToString([]byte(b)) }

// DecodeBase64 reads the standard alphabet, with or without padding.
func DecodeBase64(s string) Bytes {
	decoded, err := base64.StdEncoding.DecodeString(s)
	if err != nil {
		decoded, err = base64.RawStdEncoding.DecodeString(s)
	}
	if err != nil {
		Fail("cannot decode %s: %v", show(s), err)
	}
	return Bytes(decoded)
}

// SHA256 returns the hash as 64 lower-case hex digits.
func SHA256[T ~string](data T) string {
	sum := sha256.Sum256([]byte(data))
	return hex.EncodeToString(sum[:])
}

// CRC32 returns the IEEE checksum, the one that zlib computes, as 8 lower-case hex digits.
func CRC32[T ~string](data T) string { return fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(data))) }

type jsonScalar interface {
	bool | int64 | float64 | string
}

// EncodeJSON writes a scalar as JSON. As in CEL, an int too large for a double becomes a string.
func EncodeJSON[T jsonScalar](v T) string {
	const largestExact = 1<<53 - 1
	if n, ok := any(v).(int64); ok && (n < -largestExact || n > largestExact) {
		return Quote(IntToString(n))
	}
	text, err := json.Marshal(v)
	if err != nil {
		Fail("JSON has no way to write %s", show(v))
	}
	return string(text)
}

// EncodeJSONList writes a list of scalars as JSON, without spaces.
func EncodeJSONList[T jsonScalar](xs []T) string {
	return "[" + Join(Map(xs, EncodeJSON[T]), ",") + "]"
}

// EncodeJSONMap writes a map of scalars as JSON, in key order and without spaces.
func EncodeJSONMap[T jsonScalar](m map[string]T) string {
	return "{" + Join(Map(Keys(m), func(key string) string { return EncodeJSON(key) + ":" + EncodeJSON(m[key]) }), ",") + "}"
}
