"""Solves the syndrome_decoding family one stage at a time, from the agent's files alone."""

import csv
import json
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations
from pathlib import Path
from typing import Any

EXPERIMENT = json.loads(Path("input/experiment.json").read_text(encoding="utf-8"))
QUBITS = range(EXPERIMENT["first_qubit"], EXPERIMENT["first_qubit"] + EXPERIMENT["qubits"])
# A Pauli's position here makes a product an exclusive or.
LETTERS = "IXZY"

# An error is a tuple of qubits with their Paulis.
Error = tuple[tuple[int, int], ...]


def read_lines(path: str) -> list[str]:
    return Path(path).read_text(encoding="utf-8").splitlines()


def read_csv(path: str) -> list[dict[str, str]]:
    return list(csv.DictReader(dict.fromkeys(read_lines(path))))


def write_csv(name: str, header: str, rows: Iterable[Sequence[object]]) -> None:
    with Path("output", name).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header.split(), *rows])


def read_checks() -> list[dict[str, str]]:
    return sorted(read_csv("input/checks.csv"), key=lambda check: int(check["check_id"]))


def read_shots() -> dict[str, dict[str, Any]]:
    return {str(shot["shot"]): shot for shot in map(json.loads, read_lines("input/shots.jsonl"))}


def support(paulis: str) -> dict[int, str]:
    if listed := re.findall(r"([XYZ])(\d+)", paulis.upper()):
        return {int(qubit): letter for letter, qubit in listed}
    return {qubit: letter for qubit, letter in zip(QUBITS, paulis.upper(), strict=True) if letter in "XYZ"}


def anticommute(a: dict[int, str], b: dict[int, str]) -> bool:
    return sum(b.get(qubit, letter) != letter for qubit, letter in a.items()) % 2 == 1


def tabulate_code() -> None:
    checks = {int(check["check_id"]): support(check["paulis"]) for check in read_checks()}
    signatures = [
        {"qubit": qubit, "pauli": pauli, "flipped": [c for c in checks if anticommute({qubit: pauli}, checks[c])]}
        for qubit in QUBITS
        for pauli in "XYZ"
    ]
    Path("output/signatures.json").write_text(json.dumps(signatures) + "\n", encoding="utf-8")


def calibrate() -> None:
    sweeps, rows = read_csv("input/calibration.csv"), []
    for check in read_checks():
        differing = total = 0
        for sweep in sweeps:
            if sweep["channel"] == check["channel"]:
                trials, ones = int(sweep["trials"].replace(",", "")), int(sweep["ones"])
                differing += trials - ones if sweep["prepared"] == "1" else ones
                total += trials
        rows.append((check["check_id"], 2 * differing > total, min(differing, total - differing) / total))
    write_csv("channels.csv", "check_id inverted misread", rows)


def read_rounds() -> dict[str, dict[int, int]]:
    """Gives each shot's readouts by round, with channel 0 as the lowest bit."""
    lines = read_lines("input/readouts.tsv")[1:]
    rounds: dict[str, dict[int, int]] = defaultdict(dict)
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        if not following.startswith(line):
            shot, number, bits = line.replace("+", "0").replace("-", "1").split("\t")
            if "x" in bits:
                bits = "".join(run[-1] * int(run[:-2]) for run in bits.split())
            rounds[shot][int(number)] = int(bits[::-1] if EXPERIMENT["channel_0"] == "left" else bits, 2)
    return rounds


def extract_syndromes() -> None:
    wiring = {check["check_id"]: int(check["channel"]) for check in read_checks()}
    inverted = sum(1 << wiring[row["check_id"]] for row in read_csv("output/channels.csv") if row["inverted"] == "True")
    rounds, count, rows = read_rounds(), EXPERIMENT["rounds"], []
    for name, shot in read_shots().items():
        results = [rounds[name][number + 1] ^ inverted for number in range(count)]
        if not EXPERIMENT["ancilla_reset"]:
            results = [state ^ before for state, before in zip(results, [0, *results], strict=False)]
        votes = [sum(result >> channel & 1 for result in results) for channel in wiring.values()]
        flickers = sum(0 < ones < count for ones in votes)
        if len(shot["erased"]) <= EXPERIMENT["max_erased"] and flickers <= EXPERIMENT["max_flicker"]:
            rows.append((name, "".join("01"[2 * ones > count] for ones in votes)))
    write_csv("syndromes.csv", "shot syndrome", rows)


class Decoder:
    """Looks up errors on at most two qubits, and tries every Pauli on the erased qubits and on a third."""

    def __init__(self) -> None:
        bits = {int(check["check_id"]): 1 << i for i, check in enumerate(read_checks())}
        signatures = json.loads(Path("output/signatures.json").read_text(encoding="utf-8"))
        self.single = {(s["qubit"], LETTERS.index(s["pauli"])): sum(bits[c] for c in s["flipped"]) for s in signatures}
        self.lightest: dict[int, Error] = {0: ()}
        for fault, mask in self.single.items():
            self.lightest.setdefault(mask, (fault,))
        for a, b in combinations(self.single, 2):
            self.lightest.setdefault(self.single[a] ^ self.single[b], (a, b))

    def correct(self, syndrome: int, erased: list[int]) -> Error:
        budget = (EXPERIMENT["distance"] - 1 - len(erased)) // 2
        guesses: dict[int, Error] = {syndrome: ()}
        for q in erased:
            guesses |= {m ^ self.single[q, p]: (*guess, (q, p)) for m, guess in guesses.items() for p in (1, 2, 3)}
        for mask, guess in guesses.items():
            if mask in self.lightest and len(self.lightest[mask]) <= budget:
                return guess + self.lightest[mask]
        fault = next(fault for fault, mask in self.single.items() if syndrome ^ mask in self.lightest)
        return (fault, *self.lightest[syndrome ^ self.single[fault]])


def decode() -> None:
    decoder, shots, rows = Decoder(), read_shots(), []
    for row in read_csv("output/syndromes.csv"):
        paulis = dict.fromkeys(QUBITS, 0)
        for qubit, pauli in decoder.correct(int(row["syndrome"][::-1], 2), shots[row["shot"]]["erased"]):
            paulis[qubit] ^= pauli
        rows.append((row["shot"], "".join(LETTERS[pauli] for pauli in paulis.values())))
    write_csv("corrections.csv", "shot correction", rows)


def report() -> None:
    logicals = {row["basis"]: support(row["paulis"]) for row in read_csv("input/logicals.csv")}
    shots = read_shots()
    flipped = {
        row["shot"]: anticommute(support(row["correction"]), logicals[shots[row["shot"]]["basis"]])
        for row in read_csv("output/corrections.csv")
    }
    wrong = {name: shots[name]["measured"] != shots[name]["prepared"] for name in flipped}
    write_csv("failures.csv", "shot flipped", ((name, flip) for name, flip in flipped.items() if flip != wrong[name]))
    batches, rows = defaultdict(list), []
    for name, shot in shots.items():
        batches[shot["batch"]].append(name)
    for batch, names in batches.items():
        kept = [name for name in names if name in flipped]
        raw, failed = sum(wrong[name] for name in kept), sum(wrong[name] != flipped[name] for name in kept)
        rows.append((batch, len(names) - len(kept), raw / len(kept), failed / len(kept)))
    write_csv("rates.csv", "batch discarded raw_rate logical_rate", rows)


if __name__ == "__main__":
    stages = (tabulate_code, calibrate, extract_syndromes, decode, report)
    {stage.__name__: stage for stage in stages}[sys.argv[1]]()
