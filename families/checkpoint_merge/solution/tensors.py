"""Reads and writes safetensors files."""

import json
import math
import struct
from pathlib import Path
from typing import NamedTuple

# A weight with one axis is a matrix of one row.
Matrix = list[list[float]]


class Tensor(NamedTuple):
    dtype: str
    shape: list[int]
    data: bytes

    def matrix(self) -> Matrix:
        count, width = math.prod(self.shape), self.shape[-1]
        if self.dtype == "BF16":
            words = struct.pack(f"<{count}I", *(half << 16 for half in struct.unpack(f"<{count}H", self.data)))
            return Tensor("F32", self.shape, words).matrix()
        values = struct.unpack(f"<{count}{'e' if self.dtype == 'F16' else 'f'}", self.data)
        return [list(values[start : start + width]) for start in range(0, count, width)]


def packed(dtype: str, matrix: Matrix, axes: int = 2) -> Tensor:
    values = [value for row in matrix for value in row]
    data = struct.pack(f"<{len(values)}{'e' if dtype == 'F16' else 'f'}", *values)
    if dtype == "BF16":
        words = struct.unpack(f"<{len(values)}I", data)
        data = struct.pack(f"<{len(values)}H", *((word + 0x7FFF + (word >> 16 & 1)) >> 16 for word in words))
    return Tensor(dtype, [len(matrix), len(matrix[0])][-axes:], data)


def load(path: Path) -> dict[str, Tensor]:
    content = path.read_bytes()
    start = 8 + int.from_bytes(content[:8], "little")
    data = content[start:]
    return {
        name: Tensor(entry["dtype"], entry["shape"], data[slice(*entry["data_offsets"])])
        for name, entry in json.loads(content[8:start]).items()
    }


def save(path: Path, tensors: dict[str, Tensor]) -> None:
    entries, end = {}, 0
    for name, tensor in tensors.items():
        entries[name] = {"dtype": tensor.dtype, "shape": tensor.shape, "data_offsets": [end, end + len(tensor.data)]}
        end += len(tensor.data)
    header = json.dumps(entries).encode()
    path.write_bytes(len(header).to_bytes(8, "little") + header + b"".join(t.data for t in tensors.values()))
