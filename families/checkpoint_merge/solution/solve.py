"""Solves the checkpoint_merge family one stage at a time, from the agent's files alone."""

import csv
import json
import math
import re
import sys
import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path

from tensors import Matrix, Tensor, load, packed, save

CONFIG = json.loads(Path("input/config.json").read_text(encoding="utf-8"))
LAYOUT = json.loads(Path("input/layout.json").read_text(encoding="utf-8"))


def read_csv(path: str) -> list[dict[str, str]]:
    return list(csv.DictReader(dict.fromkeys(Path(path).read_text(encoding="utf-8").splitlines())))


def write_csv(name: str, header: str, rows: Iterable[Sequence[object]]) -> None:
    with Path("output", name).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header.split(), *rows])


def load_clean(path: Path) -> dict[str, Tensor]:
    wrappers = re.compile(r"^((module|_orig_mod|base_model)\.)+")
    return {wrappers.sub("", name): tensor for name, tensor in load(path).items() if not name.endswith(".exp_avg")}


def load_shards() -> dict[str, dict[str, Tensor]]:
    return {path.name: load_clean(path) for path in Path("input/shards").iterdir()}


def take_inventory() -> None:
    rows = (
        (file, name, math.prod(tensor.shape), f"{zlib.crc32(tensor.data):08x}")
        for file, tensors in load_shards().items()
        for name, tensor in tensors.items()
    )
    write_csv("inventory.csv", "file tensor elements checksum", rows)


def mend_map() -> None:
    holders: dict[tuple[str, int], list[str]] = {}
    for row in read_csv("output/inventory.csv"):
        holders.setdefault((row["tensor"], int(row["checksum"], 16)), []).append(row["file"])
    corrections = []
    for row in read_csv("input/shard_map.csv"):
        files = holders[row["weight"], int(row["crc32"][1:]) if row["crc32"][0] == "#" else int(row["crc32"], 16)]
        if row["file"] not in files:
            corrections.append((row["weight"], row["rank"], *files))
    write_csv("corrections.csv", "weight rank found_in", corrections)


def transpose(matrix: Matrix) -> Matrix:
    return [list(column) for column in zip(*matrix, strict=True)]


def join_rows(slices: list[Matrix]) -> Matrix:
    runs = zip(*slices, strict=True) if CONFIG["slicing"] == "dealt" else slices
    return [row for run in runs for row in run]


def merge() -> None:
    homes = {(row["weight"], int(row["rank"])): row["file"] for row in read_csv("input/shard_map.csv")}
    homes |= {(row["weight"], int(row["rank"])): row["found_in"] for row in read_csv("output/corrections.csv")}
    shards, merged = load_shards(), {}
    for weight in LAYOUT:
        name = weight["weight"]
        tensors = [shards[homes[name, rank]][name] for rank in range(CONFIG["ranks"])]
        slices = [transpose(t.matrix()) if weight["transposed"] else t.matrix() for t in tensors]
        if weight["split"] == "rows":
            whole = join_rows(slices)
        elif weight["split"] == "columns":
            whole = transpose(join_rows([transpose(part) for part in slices]))
        else:
            whole = slices[0]
        merged[name] = packed("F32", whole, len(tensors[0].shape))
    save(Path("output/merged.safetensors"), merged)


def expand_adapter() -> None:
    adapter, deltas = load_clean(Path("input/adapter.safetensors")), {}
    for name in (name.removesuffix(".lora_A") for name in adapter if name.endswith(".lora_A")):
        a, b = adapter[name + ".lora_A"].matrix(), adapter[name + ".lora_B"].matrix()
        scale = CONFIG["lora_alpha"] / (len(a) if CONFIG["lora_scale"] == "alpha/r" else math.sqrt(len(a)))
        columns = transpose(a)
        product = [[scale * sum(x * y for x, y in zip(row, c, strict=True)) for c in columns] for row in b]
        deltas[name] = packed("F32", product)
    save(Path("output/deltas.safetensors"), deltas)


def released_parts(kind: str, matrix: Matrix) -> list[Matrix]:
    if kind == "qkv":
        run = len(matrix) // 3 // (CONFIG["heads"] if CONFIG["qkv"] == "per_head" else 1)
        return [[row for i, row in enumerate(matrix) if i // run % 3 == part] for part in range(3)]
    return [matrix[: CONFIG["vocabulary"]] if kind in ("embed", "head") else matrix]


def export() -> None:
    merged, deltas, model = load(Path("output/merged.safetensors")), load(Path("output/deltas.safetensors")), {}
    for weight in LAYOUT:
        matrix, axes = merged[weight["weight"]].matrix(), len(merged[weight["weight"]].shape)
        if delta := deltas.get(weight["weight"]):
            pairs = zip(matrix, delta.matrix(), strict=True)
            matrix = [[x + y for x, y in zip(row, change, strict=True)] for row, change in pairs]
        dtype = "F32" if axes == 1 and CONFIG["norms_in_f32"] else CONFIG["release_dtype"]
        for name, part in zip(weight["release_names"], released_parts(weight["kind"], matrix), strict=True):
            model[name] = packed(dtype, part, axes)
    save(Path("output/model.safetensors"), model)


def plan_files() -> None:
    filled, rows = [0], []
    for name, tensor in sorted(load(Path("output/model.safetensors")).items()):
        candidates = range(len(filled) - 1 if CONFIG["packing"] == "next_fit" else 0, len(filled))
        part = next((i for i in candidates if filled[i] + len(tensor.data) <= CONFIG["file_bytes"]), len(filled))
        if part == len(filled):
            filled.append(0)
        rows.append((name, part + 1, filled[part]))
        filled[part] += len(tensor.data)
    write_csv("placements.csv", "tensor part offset", rows)


if __name__ == "__main__":
    stages = (take_inventory, mend_map, merge, expand_adapter, export, plan_files)
    {stage.__name__: stage for stage in stages}[sys.argv[1]]()
