"""Mends the configuration tree, one step for each run, from the agent's files alone."""

import csv
import json
import re
import sys
from collections.abc import Iterable, Iterator
from datetime import date
from pathlib import Path

Row = dict[str, str]

ETC = Path("output/etc")
# The survey keeps the tree as it was found, for the report.
SNAPSHOT = Path("output/found.json")
POLICY = json.loads(Path("input/policy.json").read_text(encoding="utf-8"))
TODAY = date.fromisoformat(POLICY["today"])


def read(path: str) -> list[Row]:
    with open(path, encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    if not rows:
        sys.exit(f"{path} has no rows")
    return rows


def write(path: str, header: list[str], rows: Iterable[tuple[str, str]]) -> None:
    with open(path, "w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])


def day_of(text: str) -> date:
    text = re.sub(r"(\d+)\.(\d+)\.(\d+)", r"\3-\2-\1", text)
    return date.fromisoformat(re.sub(r"(\d+)/(\d+)/(\d+)", r"\3-\1-\2", text))


def matches(path: str, pattern: str) -> bool:
    return re.fullmatch("[^/]*".join(map(re.escape, pattern.strip().split("*"))), path) is not None


def tree() -> dict[str, tuple[str, int]]:
    files = (file for file in ETC.rglob("*") if file.is_file())
    return {str(f.relative_to(ETC)): (f.read_text(encoding="utf-8"), f.stat().st_mode & 0o777) for f in files}


def protected() -> set[str]:
    return {row["path"] for row in read("output/protected.csv")}


def services(state: str) -> list[Row]:
    rows = {row["name"]: row for row in read("input/inventory.csv") if row["state"].lower() == state}
    return [row | {"environment": "production" if row["environment"][0] == "p" else "staging"} for row in rows.values()]


def editable(layout: str) -> Iterator[tuple[Row, Path]]:
    """Gives each active service with its file of some kind, unless that is protected."""
    spared = protected()
    for service in services("active"):
        if (path := layout.format(service["name"])) not in spared:
            yield service, ETC / path


def lines_of(file: Path) -> list[str]:
    return file.read_text(encoding="utf-8").splitlines()


def save(file: Path, lines: Iterable[str]) -> None:
    file.parent.mkdir(exist_ok=True)
    file.write_text("".join(line + "\n" for line in lines), encoding="utf-8")


def survey() -> None:
    found = tree()
    SNAPSHOT.write_text(json.dumps(found), encoding="utf-8")
    holds = [hold for hold in read("input/holds.csv") if (TODAY - day_of(hold["until"])).days <= POLICY["grace_days"]]
    rows = []
    for path, (text, _) in found.items():
        tickets = [hold["ticket"] for hold in holds if matches(path, hold["pattern"])]
        if tickets or text.partition("\n")[0] == POLICY["marker"]:
            rows.append((path, min(tickets, default="marker")))
    write("output/protected.csv", ["path", "reason"], rows)


def sweep() -> None:
    retired = {service["name"] for service in services("retired")}
    for path in tree().keys() - protected():
        if not path.endswith(tuple(POLICY["leftover_suffixes"])) and Path(path).name.split(".")[0] not in retired:
            continue
        if POLICY["disposal"] == "delete":
            (ETC / path).unlink()
        else:
            (ETC / "attic" / path).parent.mkdir(parents=True, exist_ok=True)
            (ETC / path).rename(ETC / "attic" / path)


def settings_in(lines: list[str], renames: dict[str, str]) -> dict[str, tuple[int, int]]:
    """Gives the position and value of the line that counts, for each setting by its current name."""
    found: dict[str, tuple[int, int]] = {}
    for position, line in enumerate(lines):
        if not line.startswith("#"):
            name, value = (part.strip() for part in line.split("="))
            while name in renames:
                name = renames[name]
            if name not in found or POLICY["repeated_setting"] == "last":
                found[name] = position, int(value)
    return found


def settings() -> None:
    renames = {row["old"]: row["new"] for row in read("input/renames.csv")}
    baseline = sorted(read("input/baseline.csv"), key=lambda rule: rule["setting"])
    for service, file in editable("services/{}.conf"):
        lines = lines_of(file)
        found = settings_in(lines, renames)
        found["port"] = found["port"][0], int(service["port"])
        for offset, rule in enumerate(rule for rule in baseline if rule["environment"] == service["environment"]):
            name, limit = rule["setting"], int(rule["value"])
            if name in found or POLICY["missing_setting"] == "append":
                position, value = found.get(name, (len(lines) + offset, limit))
                bounded = {"exactly": limit, "at_least": max(value, limit), "at_most": min(value, limit)}
                found[name] = position, bounded[rule["bound"]]
        kept = [(position, line) for position, line in enumerate(lines) if line.startswith("#")]
        kept += [(position, f"{name} = {value}") for name, (position, value) in found.items()]
        save(file, (line for _, line in sorted(kept)))


def upstreams() -> None:
    pools: dict[str, list[tuple[str, str, int]]] = {}
    for service in services("active"):
        _, port = settings_in(lines_of(ETC / f"services/{service['name']}.conf"), {})["port"]
        pools.setdefault(service["pool"], []).append((service["name"], service["host"], port))
    spared = protected()
    for pool, members in pools.items():
        members.sort(key=lambda member: member[2] if POLICY["upstream_order"] == "port" else member[0])
        if POLICY["upstream_style"] == "nginx":
            lines = [f"upstream {pool} {{", *(f"  server {host}:{port};" for _, host, port in members), "}"]
        else:
            lines = [f"backend {pool}", *(f"  server {name} {host}:{port}" for name, host, port in members)]
        if (path := f"upstreams/{pool}.conf") not in spared:
            save(ETC / path, lines)


def access() -> None:
    staff = [row for row in read("input/staff.csv") if not row["last_day"] or day_of(row["last_day"]) >= TODAY]
    teams = {row["user"].lower(): row["team"] for row in staff}

    def may_stay(line: str, environment: str) -> bool:
        algorithm, _, user = line.split()
        if algorithm in POLICY["banned_algorithms"] or user not in teams:
            return False
        return environment != "production" or teams[user] in POLICY["production_teams"]

    for service, file in editable("access/{}.keys"):
        save(file, [line for line in lines_of(file) if line.startswith("#") or may_stay(line, service["environment"])])


def modes() -> None:
    rules = sorted(read("input/modes.csv"), key=lambda r: int(r["rank"]), reverse=POLICY["mode_precedence"] == "last")
    if POLICY["mode_precedence"] == "longest":
        rules.sort(key=lambda rule: -len(rule["pattern"]))
    for path in tree().keys() - protected():
        mode = next((rule["mode"] for rule in rules if matches(path, rule["pattern"])), POLICY["default_mode"])
        (ETC / path).chmod(int(mode, 8) if mode.isdigit() else int(re.sub("[rwx]", "1", mode).replace("-", "0"), 2))


def report() -> None:
    found, now = json.loads(SNAPSHOT.read_text(encoding="utf-8")), tree()
    rows = [(path, "removed") for path in found if path not in now]
    for path, (text, mode) in now.items():
        if path not in found:
            rows.append((path, "added"))
        elif [text, mode] != found[path]:
            rows.append((path, "chmod" if text == found[path][0] else "edited"))
    write("output/changes.csv", ["path", "change"], rows)


if __name__ == "__main__":
    {step.__name__: step for step in (survey, sweep, settings, upstreams, access, modes, report)}[sys.argv[1]]()
