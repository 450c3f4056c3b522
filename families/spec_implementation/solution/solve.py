"""Installs modules of the codec, beside a protocol.py that is written from the amendments and the registry."""

import csv
import shutil
import sys
from pathlib import Path

TYPES = {"unsigned": "uint", "u64": "uint", "signed": "sint", "i64": "sint", "string": "text"}


def read(name: str) -> list[dict[str, str]]:
    with open(f"input/{name}.csv", encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    if not rows:
        sys.exit(f"input/{name}.csv has no rows")
    return rows


def in_decimal(text: str) -> str:
    return str(int(text, 16)) if text.startswith("0x") else text


def protocol() -> str:
    ratified = [row for row in read("amendments") if row["status"].lower() == "ratified"]
    ratified.sort(key=lambda row: int(row["amendment"]))
    settings = {row["setting"]: in_decimal(row["value"]) for row in ratified}
    fields = {
        row["name"].strip(): (int(in_decimal(row["tag"])), TYPES.get(row["type"], row["type"]))
        for row in read("fields")
        if row["state"] != "withdrawn"
    }
    return f"SETTINGS = {settings!r}\nFIELDS = {fields!r}\n"


if __name__ == "__main__":
    source, target = protocol(), Path("output/codec")
    target.mkdir(parents=True, exist_ok=True)
    (target / "protocol.py").write_text(source, encoding="utf-8")
    for module in ["main.py", *sys.argv[1:]]:
        shutil.copyfile(Path(__file__).parent / "codec" / module, target / module)
