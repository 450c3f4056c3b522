"""Solves the dependency_lock family one stage at a time, from the agent's files alone."""

import csv
import json
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from hashlib import sha256
from pathlib import Path

from resolver import Resolver
from versions import Dialect, numbers

POLICY = json.loads(Path("input/policy.json").read_bytes())
DIALECT = Dialect(POLICY["bare_version"], POLICY["zero_caret"])
LICENCES = {"AGPLv3": "AGPL-3.0", "GPLv3": "GPL-3.0", "LGPLv2.1": "LGPL-2.1", "Mozilla-2": "MPL-2.0", "Expat": "MIT"}
SEVERITIES = ["low", "medium", "high", "critical"]

Row = dict[str, str]


def read(path: str) -> list[Row]:
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t" if path.endswith(".tsv") else ","))


def write(path: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    with open(path, "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])


def read_lock(path: str) -> dict[str, str]:
    return {row["name"]: row["version"].removeprefix("v") for row in read(path)}


def read_constraints() -> list[Row]:
    rows = read("input/registry/constraints.tsv")
    return [row | {"target": row["target"].lower().replace("_", "-")} for row in rows]


@cache
def releases() -> dict[str, dict[str, Row]]:
    """Each package's releases by version, from the oldest."""
    found: dict[str, dict[str, Row]] = defaultdict(dict)
    for row in sorted(read("input/registry/releases.csv"), key=lambda row: numbers(row["version"].removeprefix("v"))):
        found[row["name"]][row["version"].removeprefix("v")] = row
    return found


@cache
def admitted(name: str, text: str) -> frozenset[str]:
    return frozenset(version for version in releases()[name] if DIALECT.admits(text, version))


def usable_versions() -> dict[str, list[str]]:
    """The packages in the order of resolving, each with the versions that are not blocked, from the best."""
    blocked = {(row["name"], row["version"]) for row in read("output/blocked.csv")}
    packages = sorted((int(row["layer"]), row["name"]) for row in read("input/registry/packages.csv"))
    way = -1 if POLICY["prefer"] == "newest" else 1
    return {name: [v for v in releases()[name] if (name, v) not in blocked][::way] for _, name in packages}


def expand_ranges() -> None:
    rows = []
    for target, text in sorted({(row["target"], row["range"]) for row in read_constraints()}):
        versions = sorted(admitted(target, text), key=numbers)
        rows.append((target, text, len(versions), versions[0], versions[-1]))
    write("output/ranges.csv", ["target", "range", "versions", "oldest", "newest"], rows)


def screen_releases() -> None:
    blocking = SEVERITIES[SEVERITIES.index(POLICY["blocking_severity"]) :]
    lines = Path("input/advisories.jsonl").read_text(encoding="utf-8").splitlines()
    vulnerable: dict[str, set[str]] = defaultdict(set)
    for advisory in (json.loads(line) for line in lines if line.endswith("}")):
        if not advisory["withdrawn"] and advisory["severity"].lower() in blocking:
            vulnerable[advisory["name"]] |= admitted(advisory["name"], advisory["affected"])
    rows = []
    for name, versions in releases().items():
        for version, release in versions.items():
            holds = {
                "advisory": version in vulnerable[name],
                "licence": LICENCES.get(release["licence"], release["licence"]) in POLICY["denied_licences"],
                "runtime": int(release["min_runtime"]) > POLICY["runtime"],
                "yanked": release["yanked"] == "true",
            }
            if reasons := [reason for reason in POLICY["reason_order"] if holds[reason]]:
                rows.append((name, version, reasons[0]))
    write("output/blocked.csv", ["name", "version", "reason"], rows)


def resolve() -> None:
    resolver = Resolver(usable_versions())
    for entry in json.loads(Path("input/manifest.json").read_bytes()):
        if entry["group"] in POLICY["groups"]:
            resolver.demand(entry["name"], admitted(entry["name"], entry["range"]))
    for row in read_constraints():
        add = resolver.require if row["kind"] == "requires" else resolver.forbid
        add(row["name"], row["version"], row["target"], admitted(row["target"], row["range"]))
    rows = ((name, version, releases()[name][version]["checksum"]) for name, version in resolver.resolve().items())
    write("output/lock.csv", ["name", "version", "checksum"], rows)


def plan_install() -> None:
    lock = read_lock("output/lock.csv")
    required = defaultdict(list)
    for row in read_constraints():
        if row["kind"] == "requires" and lock.get(row["name"]) == row["version"]:
            required[row["name"]].append(row["target"])
    needed_by = Counter(target for targets in required.values() for target in targets)

    @cache
    def wave(name: str) -> int:
        return 1 + max(map(wave, required[name]), default=0)

    write("output/install.csv", ["name", "wave", "needed_by"], ((name, wave(name), needed_by[name]) for name in lock))


def diff_locks() -> None:
    old, new = read_lock("input/old_lock.csv"), read_lock("output/lock.csv")
    rows = []
    for name in old | new:
        if name not in old or name not in new:
            rows.append((name, "added" if name in new else "removed", "package"))
        elif old[name] != new[name]:
            before, after = numbers(old[name]), numbers(new[name])
            level = next(level for level, a, b in zip(["major", "minor", "patch"], before, after) if a != b)
            rows.append((name, "upgraded" if after > before else "downgraded", level))
    write("output/changes.csv", ["name", "change", "level"], rows)


def summarize() -> None:
    usable, lock = usable_versions(), read("output/lock.csv")
    ranking = sorted(read("output/install.csv"), key=lambda row: (-int(row["needed_by"]), row["name"]))
    summary = {
        "held_back": sum(row["version"] != usable[row["name"]][0] for row in lock),
        "blocked_before": sum(version not in usable[name] for name, version in read_lock("input/old_lock.csv").items()),
        "major_changes": sum(row["level"] == "major" for row in read("output/changes.csv")),
        "most_needed": [row["name"] for row in ranking[:3]],
        "digest": sha256("".join(sorted(row["checksum"] for row in lock)).encode()).hexdigest(),
    }
    Path("output/summary.json").write_text(json.dumps(summary, indent=2) + "\n", encoding="utf-8")


STAGES = [expand_ranges, screen_releases, resolve, plan_install, diff_locks, summarize]

if __name__ == "__main__":
    {stage.__name__: stage for stage in STAGES}[sys.argv[1]]()
