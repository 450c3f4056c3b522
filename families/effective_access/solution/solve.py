"""Solves the effective_access family one stage at a time, from the agent's files alone."""

import csv
import json
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

Row = dict[str, Any]

POLICY: Row = json.loads(Path("input/policy.json").read_bytes())
EFFECTS = {"grant": "allow", "+": "allow", "block": "deny", "-": "deny"}


def read_csv(path: str, delimiter: str = ",") -> list[Row]:
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter=delimiter))


def write_csv(name: str, header: str, rows: Iterable[Iterable[object]]) -> None:
    with open(f"output/{name}.csv", "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header.split(), *rows])


def write_json(name: str, rows: list[Row]) -> None:
    Path(f"output/{name}.json").write_text(json.dumps(rows, indent=2) + "\n", encoding="utf-8")


def plain_id(name: str) -> str:
    return name.removeprefix("CN=").partition(",")[0].lower()


def active_users() -> dict[str, Row]:
    users = read_csv("input/directory/users.csv")
    return {user["user"]: user for user in users if user["status"] in ("active", "enabled", "512")}


def read_folders() -> dict[str, Row]:
    lines = Path("input/store/folders.jsonl").read_text(encoding="utf-8").splitlines()
    return {folder["folder"]: folder for folder in map(json.loads, lines)}


def read_entries() -> dict[str, Row]:
    rows = read_csv("input/store/entries.tsv", "\t")
    for row in rows:
        row.update(principal=plain_id(row["principal"]), effect=EFFECTS.get(row["effect"], row["effect"]))
    return {row["entry"]: row for row in sorted(rows, key=lambda row: int(row["revision"]))}


def flatten_groups() -> None:
    security = {row["group"] for row in read_csv("input/directory/groups.csv") if row["kind"] == "security"}
    parents = defaultdict(set)
    for row in read_csv("input/directory/memberships.csv"):
        group, expires = plain_id(row["group"]), "-".join(reversed(row["expires"].split(".")))
        holds = expires >= POLICY["audit_day"] if POLICY["valid_on_last_day"] else expires > POLICY["audit_day"]
        if holds and group in security:
            parents[plain_id(row["member"])].add(group)
    rows: list[tuple[str, str, int]] = []
    for user in active_users():
        seen, level = {user}, {user}
        for depth in range(1, POLICY["max_depth"] + 1):
            level = {group for member in level for group in parents[member]} - seen
            seen |= level
            rows.extend((user, group, depth) for group in sorted(level))
    write_csv("memberships", "user group depth", rows)


def expand_roles() -> None:
    roles = {role["role"]: role for role in json.loads(Path("input/roles.json").read_bytes())}

    def permissions(name: str) -> set[str]:
        taken = {permission for other in roles[name]["includes"] for permission in permissions(other)}
        return set(roles[name]["permissions"]) | (taken - set(roles[name]["excludes"]))

    write_json("roles", [{"role": name, "permissions": sorted(permissions(name))} for name in roles])


def inherit_entries() -> None:
    folders, set_on = read_folders(), defaultdict(list)
    for entry in read_entries().values():
        set_on[entry["folder"]].append(entry)
    rows = []
    for folder in folders:
        source, distance, cut = folder, 0, False
        while source:
            for entry in set_on[source]:
                pierces = entry["effect"] == "deny" and POLICY["denies_pierce"]
                if entry["scope"] != ("self" if distance else "below") and (pierces or not cut):
                    rows.append((folder, entry["entry"], distance))
            cut = cut or not folders[source]["inherits"]
            source, distance = folders[source]["parent"], distance + 1
    write_csv("reach", "folder entry distance", rows)


def claims() -> Iterator[tuple[list[int], Row, str, str]]:
    """Gives the rank, entry, user and folder wherever an entry bears. The lowest rank wins."""
    users, entries = active_users(), read_entries()
    members = defaultdict(list, {user: [(user, 0)] for user in users})
    for row in read_csv("output/memberships.csv"):
        members[row["group"]].append((row["user"], int(row["depth"])))
    for row in read_csv("output/reach.csv"):
        entry = entries[row["entry"]]
        criteria = {
            "effect": int(entry["effect"] == "allow"),
            "distance": int(row["distance"]),
            "priority": int(entry["priority"]),
        }
        for user, depth in members[entry["principal"]]:
            criteria["depth"] = depth
            factor = "mfa" if users[user]["mfa"] == "true" else "no_mfa"
            if entry["only_if"] in ("anyone", users[user]["staff"], factor):
                yield [criteria[name] for name in POLICY["precedence"]], entry, user, row["folder"]


def decide_access() -> None:
    roles = {role["role"]: role["permissions"] for role in json.loads(Path("output/roles.json").read_bytes())}
    winners: dict[tuple[str, str, str], tuple[str, str]] = {}
    for _, entry, user, folder in sorted(claims(), key=lambda claim: (claim[0], claim[1]["entry"])):
        for permission in roles[entry["role"]]:
            winners.setdefault((user, folder, permission), (entry["effect"], entry["entry"]))
    write_csv("access", "user folder permission effect entry", (place + winner for place, winner in winners.items()))


def find_toxic_access() -> None:
    allowed: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for row in read_csv("output/access.csv"):
        if row["effect"] == "allow":
            allowed[row["user"], row["folder"]][row["permission"]] = row["entry"]
    rows = (
        (*place, f"{first}+{second}", entries[first] == entries[second])
        for place, entries in allowed.items()
        for first, second in POLICY["toxic_pairs"]
        if first in entries and second in entries
    )
    write_csv("toxic", "user folder pair one_entry", rows)


def review() -> None:
    users, access, admitted = active_users(), read_csv("output/access.csv"), defaultdict(set)
    for row in access:
        if row["effect"] == "allow":
            admitted[row["folder"]].add(row["user"])
    exposure = [
        {
            "folder": name,
            "users": len(admitted[name]),
            "contractors": sum(users[user]["staff"] == "contractor" for user in admitted[name]),
            "without_mfa": sorted(user for user in admitted[name] if users[user]["mfa"] != "true"),
        }
        for name, folder in read_folders().items()
        if folder["sensitive"]
    ]
    write_json("exposure", exposure)

    wins, bearers = Counter(row["entry"] for row in access), {entry["entry"] for _, entry, _, _ in claims()}
    rows = ((e, wins[e], "used" if wins[e] else "shadowed" if e in bearers else "idle") for e in read_entries())
    write_csv("entry_usage", "entry decides finding", rows)


STAGES = [flatten_groups, expand_roles, inherit_entries, decide_access, find_toxic_access, review]

if __name__ == "__main__":
    {stage.__name__: stage for stage in STAGES}[sys.argv[1]]()
