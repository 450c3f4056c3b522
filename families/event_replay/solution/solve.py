"""Solves the event_replay family one stage at a time, from the agent's files alone."""

import csv
import json
import sys
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

POLICY: dict[str, Any] = json.loads(Path("input/policy.json").read_bytes())
STEPS = {"open": "begin", "precommit": "prepare", "end": "commit", "rollback": "abort"}


class Frame(NamedTuple):
    offset: int
    txn: str
    event_id: str
    account: str
    seq: int
    kind: str
    cents: int


class Wallet(NamedTuple):
    account: str
    next_seq: int
    balance_cents: int
    held_cents: int
    frozen: bool


def read_csv(path: str) -> list[dict[str, str]]:
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def write_csv(name: str, header: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    with open(f"output/{name}.csv", "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])


def seconds(text: str) -> float:
    return float(text) if text.isdigit() else datetime.fromisoformat(text.replace("Z", "+00:00")).timestamp()


def dumps() -> Iterator[tuple[int, list[str]]]:
    for path in sorted(Path("input/log").glob("partition-*.log")):
        yield int(path.stem.removeprefix("partition-")), path.read_text(encoding="utf-8").splitlines()


def intact_frames(lines: list[str]) -> Iterator[Frame]:
    for line in lines:
        offset, _, rest = line.partition(" ")
        crc, _, payload = rest.partition(" ")
        if crc == f"{zlib.crc32(payload.encode()):08x}":
            f = dict(zip(POLICY["payload_fields"], payload.split(POLICY["separator"])))
            cents = int(f["amount"].replace(".", ""))
            yield Frame(int(offset), f["txn"], f["event_id"], f["account"], int(f["seq"]), f["kind"], cents)


def all_frames() -> list[Frame]:
    return sorted({frame for _, lines in dumps() for frame in intact_frames(lines)})


def committed() -> set[str]:
    return {row["txn"] for row in read_csv("output/transactions.csv") if row["outcome"] == "committed"}


def read_wallets(name: str) -> dict[str, Wallet]:
    return {
        r["account"]: Wallet(
            r["account"], int(r["next_seq"]), int(r["balance_cents"]), int(r["held_cents"]), r["frozen"] == "True"
        )
        for r in read_csv(f"output/{name}.csv")
    }


def recover_frames() -> None:
    rows = ((f.offset, f.txn, f.event_id, f.cents) for f in all_frames())
    write_csv("frames", ["offset", "txn", "event_id", "amount_cents"], rows)


def outcome(steps: dict[str, float], successors: list[float]) -> str:
    """Successors has the start of each later epoch of the transaction's producer."""
    if "commit" not in steps:
        return str(POLICY["in_doubt"]) if "prepare" in steps and "abort" not in steps else "aborted"
    if POLICY["fencing"] and any(start < steps["commit"] for start in successors):
        return "fenced"
    return "expired" if 0 < POLICY["timeout_seconds"] < steps["commit"] - steps["begin"] else "committed"


def settle_transactions() -> None:
    steps: dict[tuple[str, str, int], dict[str, float]] = defaultdict(dict)
    epochs: dict[str, dict[int, float]] = defaultdict(dict)
    for line in Path("input/coordinator.jsonl").read_text(encoding="utf-8").splitlines():
        if not line.endswith("}"):
            continue
        row = json.loads(line)
        at = seconds(str(row["at"]))
        steps[row["txn"], row["producer"], row["epoch"]][STEPS.get(row["step"], row["step"])] = at
        starts = epochs[row["producer"]]
        starts[row["epoch"]] = min(at, starts.get(row["epoch"], at))
    rows = (
        (txn, outcome(times, [start for later, start in epochs[producer].items() if later > epoch]))
        for (txn, producer, epoch), times in steps.items()
    )
    write_csv("transactions", ["txn", "outcome"], rows)


def restore_checkpoint() -> None:
    wallets = {}
    for row in sorted(read_csv("input/checkpoints.csv"), key=lambda row: int(row["checkpoint"])):
        if int(row["checkpoint"]) <= POLICY["complete_checkpoint"]:
            next_seq = int(row["cursor"]) + (POLICY["cursor"] == "last")
            balance = int(row["balance"].removesuffix(" USD").replace(".", ""))
            frozen = row["state"] == "frozen"
            wallets[row["account"]] = Wallet(row["account"], next_seq, balance, int(row["held"]), frozen)
    write_csv("opening", Wallet._fields, wallets.values())


def deduplicate() -> None:
    counting = committed()
    frames = sorted(all_frames(), reverse=POLICY["winner"] == "first")
    chosen = {f.event_id: f for f in frames if f.txn in counting}
    rows = ((f.event_id, f.offset, f.account, f.seq, f.kind, f.cents) for f in chosen.values())
    write_csv("events", ["event_id", "offset", "account", "seq", "kind", "amount_cents"], rows)


def play(wallet: Wallet, seq: int, kind: str, cents: int) -> tuple[str, Wallet]:
    if seq < wallet.next_seq:
        return "covered", wallet
    if seq > wallet.next_seq and POLICY["on_gap"] == "park":
        return "parked", wallet
    wallet = wallet._replace(next_seq=seq + 1)
    if wallet.frozen and kind in POLICY["frozen_blocks"]:
        return "blocked", wallet
    balance, held = wallet.balance_cents, wallet.held_cents
    funds = balance - held + POLICY["overdraft_cents"]
    if kind in ("debit", "hold") and cents > funds:
        if kind == "debit" and POLICY["on_shortfall"] == "trim" and funds > 0:
            return "trimmed", wallet._replace(balance_cents=balance - funds)
        return "rejected", wallet
    return "applied", wallet._replace(
        balance_cents=balance + {"credit": cents, "debit": -cents, "capture": -held}.get(kind, 0),
        held_cents={"hold": held + cents, "capture": 0, "release": 0}.get(kind, held),
        frozen={"freeze": True, "unfreeze": False}.get(kind, wallet.frozen),
    )


def replay() -> None:
    wallets, ledger = read_wallets("opening"), []
    for event in sorted(read_csv("output/events.csv"), key=lambda event: int(event["seq"])):
        result, wallet = play(wallets[event["account"]], int(event["seq"]), event["kind"], int(event["amount_cents"]))
        wallets[wallet.account] = wallet
        ledger.append((event["event_id"], result, wallet.balance_cents))
    write_csv("ledger", ["event_id", "result", "balance_cents"], ledger)
    write_csv("wallets", Wallet._fields, wallets.values())


def report() -> None:
    counting, opening, closing = committed(), read_wallets("opening"), read_wallets("wallets")
    chosen = {int(event["offset"]) for event in read_csv("output/events.csv")}
    audit = []
    for partition, lines in dumps():
        intact = list(intact_frames(lines))
        frames = set(intact)
        fates = Counter(
            "chosen" if f.offset in chosen else "superseded" if f.txn in counting else "uncommitted" for f in frames
        )
        accounts = {f.account for f in frames}
        audit.append(
            {
                "partition": partition,
                "damaged": len(lines) - len(intact),
                "repeats": len(intact) - len(frames),
                **{fate: fates[fate] for fate in ("uncommitted", "superseded", "chosen")},
                "net_cents": sum(closing[a].balance_cents - opening[a].balance_cents for a in accounts),
            }
        )
    Path("output/audit.json").write_text(json.dumps(audit, indent=2) + "\n", encoding="utf-8")


STAGES = [recover_frames, settle_transactions, restore_checkpoint, deduplicate, replay, report]

if __name__ == "__main__":
    {stage.__name__: stage for stage in STAGES}[sys.argv[1]]()
