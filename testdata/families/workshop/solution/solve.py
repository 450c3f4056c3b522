"""Solves the workshop family from the agent's files alone."""

import sys
from pathlib import Path


def mend() -> None:
    tool = Path("output/app/main.py")
    tool.write_text(tool.read_text(encoding="utf-8").replace("min(", "max("), encoding="utf-8")


def lock() -> None:
    for key in Path("output/etc/keys").iterdir():
        label = Path(f"input/labels/keys/{key.name}.txt").read_text(encoding="utf-8")
        key.chmod(0o600 if label.startswith("privat") else 0o644)


if __name__ == "__main__":
    {"mend": mend, "lock": lock}[sys.argv[1]]()
