"""Solves the incident_timeline family one stage at a time, from the agent's files alone."""

import base64
import csv
import json
import statistics
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

Row = dict[str, Any]

PLAYBOOK: Row = json.loads(Path("input/playbook.json").read_bytes())
ESTIMATORS: dict[str, Callable[[list[int]], int]] = {
    "median": statistics.median_low,
    "minimum": min,
    "mode": statistics.mode,
}


def read_csv(path: str) -> list[Row]:
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def write_csv(name: str, header: str, rows: Iterable[Iterable[object]]) -> None:
    with open(f"output/{name}.csv", "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header.split(), *rows])


def seconds(text: str) -> int:
    return int(text) if text.isdigit() else int(datetime.fromisoformat(text.replace("Z", "+00:00")).timestamp())


def written(time: int) -> str:
    return datetime.fromtimestamp(time, timezone.utc).isoformat()


def with_true_times(records: list[Row]) -> list[Row]:
    """Gives each record its true time in seconds, as `at`."""
    zones = {row["host"]: 60 * int(row["utc_offset_minutes"]) for row in read_csv("input/hosts.csv")}
    errors = {(row["host"], int(row["boot"])): int(row["error_seconds"]) for row in read_csv("output/clocks.csv")}
    for record in records:
        host, text = record["host"], str(record["logged_at"])
        if "/" in text:
            shown = seconds(text.replace("-", "T").replace("/", "-") + "Z") - zones[host]
        else:
            shown = seconds(text)
        record["at"] = shown - errors.get((host, int(record["boot"])), 0)
    return records


def read_auth() -> list[Row]:
    records = {}
    for path in sorted(Path("input/auth").glob("*.log")):
        for line in path.read_text(encoding="utf-8").splitlines():
            logged_at, host, _, event, *pairs = line.split()
            record = dict(pair.split("=") for pair in pairs)
            record.update(user=record["user"].lower(), address=record["address"].removeprefix("::ffff:"))
            records[line] = {**record, "logged_at": logged_at, "host": host, "event": event}
    return with_true_times(list(records.values()))


def read_commands() -> dict[str, Row]:
    lines = Path("input/commands.jsonl").read_text(encoding="utf-8").splitlines()
    return {record["id"]: record for record in (json.loads(line) for line in lines if line.endswith("}"))}


def align_clocks() -> None:
    gaps, peers = defaultdict(list), {}
    for probe in read_csv("input/clock_probes.csv"):
        clock = probe["host"], probe["boot"]
        gaps[clock].append(seconds(probe["host_time"]) - seconds(probe["peer_time"]))
        peers[clock] = probe["peer"], probe["peer_boot"]

    def error(clock: tuple[str, str]) -> int:
        if clock[0] == PLAYBOOK["reference_host"]:
            return 0
        return ESTIMATORS[PLAYBOOK["estimator"]](gaps[clock]) + error(peers[clock])

    write_csv("clocks", "host boot error_seconds", [(*clock, error(clock)) for clock in peers])


def rebuild_sessions() -> None:
    leases = defaultdict(list)
    for lease in read_csv("input/leases.csv"):
        leases[lease["address"]].append((seconds(lease["since"]), lease["host"]))
    lines = read_auth()
    ends = {line["session"]: line["at"] for line in lines if line["event"] == "closed"}
    rows = []
    for line in lines:
        if line["event"] == "accepted":
            holders = [lease for lease in leases[line["address"]] if lease[0] <= line["at"]]
            source = max(holders)[1] if holders else line["address"]
            times = written(line["at"]), written(ends[line["session"]])
            rows.append((line["session"], line["host"], line["user"], source, *times))
    write_csv("sessions", "session host user source started_at ended_at", rows)


def classify_commands() -> None:
    tactics = {program: tactic for tactic, programs in PLAYBOOK["tactics"].items() for program in programs}
    rows = []
    for record in with_true_times(list(read_commands().values())):
        command = record["command"]
        if command.startswith("b64:"):
            command = base64.b64decode(command[4:]).decode()
        program = command.removeprefix("sudo ").split()[0].rpartition("/")[2]
        if program in tactics:
            rows.append((record["id"], record["session"], written(record["at"]), tactics[program]))
    write_csv("watched", "id session at tactic", rows)


def find_entries() -> None:
    hosts = {row["host"] for row in read_csv("input/hosts.csv")}
    failures, drills = defaultdict(list), defaultdict(list)
    for line in read_auth():
        if line["event"] == "failed":
            failures[line["address"]].append(line)
    for drill in read_csv("input/drills.csv"):
        drills[drill["address"]].append((seconds(drill["begins"]), seconds(drill["ends"])))
    rows = []
    for session in read_csv("output/sessions.csv"):
        if session["source"] in hosts:
            continue
        start = seconds(session["started_at"])
        count = sum(
            0 <= start - line["at"] <= PLAYBOOK["burst_seconds"]
            and (line["user"] == session["user"] or not PLAYBOOK["burst_same_user"])
            for line in failures[session["source"]]
        )
        approved = any(begins <= start <= ends for begins, ends in drills[session["source"]])
        verdict = "benign" if count < PLAYBOOK["burst_failures"] else "drill" if approved else "break_in"
        rows.append((session["session"], count, verdict))
    write_csv("entries", "session failures verdict", rows)


def trace_pivots() -> None:
    break_ins = {row["session"] for row in read_csv("output/entries.csv") if row["verdict"] == "break_in"}
    hostile: dict[str, tuple[str, str, str, int]] = {}
    footholds: list[Row] = []
    for session in sorted(read_csv("output/sessions.csv"), key=lambda session: seconds(session["started_at"])):
        name, start = session["session"], seconds(session["started_at"])
        footholds = [f for f in footholds if start <= seconds(f["ended_at"]) + PLAYBOOK["pivot_grace_seconds"]]
        parents = [
            f["session"]
            for f in footholds
            if f["host"] == session["source"] and (f["user"] == session["user"] or not PLAYBOOK["pivot_same_user"])
        ]
        if name in break_ins:
            hostile[name] = name, name, name, 0
        elif parents:
            parent, _, entry, hops = hostile[parents[-1]]
            hostile[name] = name, parent, entry, hops + 1
        if name in hostile:
            footholds.append(session)
    write_csv("hostile", "session parent entry hops", hostile.values())


def build_timeline() -> None:
    sessions = {row["session"]: row for row in read_csv("output/sessions.csv")}
    entry_of = {row["session"]: row["entry"] for row in read_csv("output/hostile.csv")}
    actions = [
        (sessions[s]["started_at"], s, sessions[s]["host"], "initial_access" if s == e else "lateral_movement", e)
        for s, e in entry_of.items()
    ] + [
        (row["at"], row["id"], sessions[row["session"]]["host"], row["tactic"], entry_of[row["session"]])
        for row in read_csv("output/watched.csv")
        if row["session"] in entry_of
    ]
    write_csv("timeline", "at id host tactic entry", sorted(actions))

    commands, by_entry = read_commands(), defaultdict(list)
    for row in read_csv("output/timeline.csv"):
        by_entry[row["entry"]].append(row)
    scope = [
        {
            "entry": entry,
            "address": sessions[entry]["source"],
            "hosts": list(dict.fromkeys(row["host"] for row in rows)),
            "dwell_seconds": seconds(rows[-1]["at"]) - seconds(rows[0]["at"]),
            "bytes_stolen": sum(commands[row["id"]]["bytes_out"] for row in rows if row["tactic"] == "exfiltration"),
        }
        for entry, rows in by_entry.items()
    ]
    Path("output/scope.json").write_text(json.dumps(scope, indent=2) + "\n", encoding="utf-8")


STAGES = [align_clocks, rebuild_sessions, classify_commands, find_entries, trace_pivots, build_timeline]

if __name__ == "__main__":
    {stage.__name__: stage for stage in STAGES}[sys.argv[1]]()
