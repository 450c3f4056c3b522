// Package extern reads and writes the safetensors files of the family checkpoint_merge.
//
// The decoder parses an agent's bytes. It checks the header against the file's real size before it
// allocates for any tensor, so time and memory stay in proportion to that size, which is limited.
package extern

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

const (
	maxFileBytes   = 16 << 20
	maxHeaderBytes = 1 << 20
	maxDimensions  = 8
	// lengthBytes is the size of the number that opens a file and gives its header's length.
	lengthBytes = 8
)

// Tensor is one tensor of a file, with its values in row-major order.
type Tensor struct {
	Name   string    `json:"name"`
	Dtype  string    `json:"dtype"`
	Shape  []int64   `json:"shape"`
	Values []float64 `json:"values"`
}

// An entry is what the header says of a tensor. Its offsets count from the end of the header.
type entry struct {
	name    string
	Dtype   string  `json:"dtype"`
	Shape   []int64 `json:"shape"`
	Offsets []int64 `json:"data_offsets"`
}

// EncodeSafetensors stores the tensors in their order.
func EncodeSafetensors(tensors []Tensor) ([]byte, error) {
	entries, data := map[string]entry{}, []byte{}
	for _, t := range tensors {
		packed, err := pack(t.Dtype, t.Values)
		if err != nil {
			return nil, fmt.Errorf("tensor %q: %w", t.Name, err)
		}
		entries[t.Name] = entry{Dtype: t.Dtype, Shape: t.Shape, Offsets: []int64{int64(len(data)), int64(len(data) + len(packed))}}
		data = append(data, packed...)
	}
	if len(entries) < len(tensors) {
		return nil, errors.New("two tensors have the same name")
	}
	header, err := json.Marshal(entries)
	header = append(header, bytes.Repeat([]byte(" "), -len(header)&(lengthBytes-1))...)
	return slices.Concat(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header, data), err
}

// DecodeSafetensors gives the tensors in the order of their data, which must fill the file with no gap or overlap.
func DecodeSafetensors(file []byte) ([]Tensor, error) {
	if len(file) < lengthBytes || len(file) > maxFileBytes {
		return nil, fmt.Errorf("it has %d bytes, and must have from %d to %d", len(file), lengthBytes, maxFileBytes)
	}
	length, rest := binary.LittleEndian.Uint64(file), file[lengthBytes:]
	if limit := min(len(rest), maxHeaderBytes); length > uint64(limit) {
		return nil, fmt.Errorf("its first 8 bytes give a header of %d bytes, and there is room for %d", length, limit)
	}
	entries, err := parseHeader(rest[:length])
	if err != nil {
		return nil, fmt.Errorf("its header: %w", err)
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return slices.Compare(a.Offsets, b.Offsets) })

	data, end := rest[length:], int64(0)
	tensors := make([]Tensor, len(entries))
	for i, e := range entries {
		values, err := e.read(data, end)
		if err != nil {
			return nil, fmt.Errorf("tensor %.100q: %w", e.name, err)
		}
		tensors[i], end = Tensor{e.name, e.Dtype, e.Shape, values}, e.Offsets[1]
	}
	if end != int64(len(data)) {
		return nil, fmt.Errorf("its last %d bytes belong to no tensor", int64(len(data))-end)
	}
	return tensors, nil
}

// parseHeader goes key by key, since a map would hide a repeated name.
func parseHeader(header []byte) (entries []entry, err error) {
	decoder := json.NewDecoder(bytes.NewReader(header))
	if open, err := decoder.Token(); err != nil || open != json.Delim('{') || !json.Valid(header) {
		return nil, errors.New("it is not a JSON object")
	}
	for seen := map[string]bool{}; decoder.More(); {
		key, keyErr := decoder.Token()
		name, _ := key.(string)
		if seen[name] {
			return nil, fmt.Errorf("the name %.100q is repeated", name)
		}
		seen[name] = true
		if name == "__metadata__" {
			err = decoder.Decode(new(map[string]string))
		} else {
			entries = append(entries, entry{name: name})
			err = decoder.Decode(&entries[len(entries)-1])
		}
		if err = cmp.Or(keyErr, err); err != nil {
			return nil, fmt.Errorf("%.100q: %w", name, err)
		}
	}
	return entries, nil
}

// read gives the values of a tensor that is due to begin at start.
func (e entry) read(data []byte, start int64) ([]float64, error) {
	t, err := floatTypeOf(e.Dtype)
	if err != nil {
		return nil, err
	}
	if e.Shape == nil || len(e.Shape) > maxDimensions || slices.ContainsFunc(e.Shape, func(n int64) bool { return n < 0 || n > maxFileBytes }) {
		return nil, fmt.Errorf("its shape must have at most %d sizes, each from 0 to %d", maxDimensions, maxFileBytes)
	}
	size := int64(t.size())
	for _, n := range e.Shape {
		size = min(size*n, maxFileBytes) // no data is that long, and the product cannot overflow
	}
	if start+size > int64(len(data)) {
		return nil, fmt.Errorf("its shape %v needs more bytes than the file has left", e.Shape)
	}
	if due := []int64{start, start + size}; !slices.Equal(e.Offsets, due) {
		return nil, fmt.Errorf("its data_offsets must be %v, to fit its shape and follow the tensor before", due)
	}
	return t.unpack(data[start : start+size])
}
