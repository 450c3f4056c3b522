"""Solves the circuit_simulation family one stage at a time, from the agent's files alone."""

import cmath
import csv
import json
import math
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

CONVENTIONS = json.loads(Path("input/conventions.json").read_text(encoding="utf-8"))
OTHER_NAMES = {"cx": "x", "cnot": "x", "cz": "z", "cp": "p", "cphase": "p", "phase": "p"}


class Gate(NamedTuple):
    gate: str
    controls: list[int]
    target: int
    angle: float


def read_lines(path: str) -> list[str]:
    return Path(path).read_text(encoding="utf-8").splitlines()


def read_csv(path: str) -> list[dict[str, str]]:
    return list(csv.DictReader(dict.fromkeys(read_lines(path)), delimiter="\t" if path.endswith(".tsv") else ","))


def write_csv(name: str, header: str, rows: Iterable[Sequence[object]]) -> None:
    with Path("output", name).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header.split(), *rows])


def from_qubit_0(text: str) -> str:
    """Turns a string between the team's order and the one that starts with qubit 0."""
    return text if CONVENTIONS["qubit_0"] == "left" else text[::-1]


def canonical(name: str, operands: list[int], angle: float, inverted: bool) -> list[Gate]:
    if name == "swap":
        return [Gate("x", [operands[k]], operands[1 - k], 0) for k in (0, 1, 0)]
    if name in ("s", "t"):
        name, angle = "p", math.pi / (2 if name == "s" else 4)
    return [Gate(name, sorted(operands[:-1]), operands[-1], -angle if inverted else angle)]


def evaluate(text: str, symbols: dict[str, float]) -> float:
    value = -1.0 if text.startswith("-") else 1.0
    for sign, word in re.findall(r"([*/]?)([\w.]+)", text):
        factor = symbols[word] if word in symbols else float(word)
        value = value / factor if sign == "/" else value * factor
    return value


def parse_program(path: str, symbols: dict[str, float]) -> Iterator[Gate]:
    """Reads OpenQASM or Quil, whose statements are both modifiers, a name, perhaps an angle, and operands."""
    wires: dict[str, int] = {}
    for line in read_lines(path):
        code = re.split("//|#", line)[0].strip().lower()
        if register := re.fullmatch(r"qubit\[(\d+)] (\w+);", code):
            wires |= {f"{register[2]}[{i}]": len(wires) + i for i in range(int(register[1]))}
        elif not code.startswith(("openqasm", "include", "input", "declare")):
            bare = re.sub("inv @ |ctrl @ |dagger |controlled ", "", code)
            [(name, angle, rest)] = re.findall(r"^(\w+)(?:\((.*)\))? (.*?);?$", bare)
            operands = [wires[word] if wires else int(word) for word in re.split(",? ", rest)]
            inverted = code.startswith(("inv", "dagger"))
            radians = evaluate(angle, symbols) if angle else 0
            yield from canonical(OTHER_NAMES.get(name, name), operands, radians, inverted)


def parse_vendor_row(row: dict[str, str]) -> list[Gate]:
    name = CONVENTIONS["vendor_opcodes"][row["opcode"].upper()]
    operands = [int(wire) - CONVENTIONS["vendor_first_wire"] for wire in row["wires"].split(":")]
    if CONVENTIONS["vendor_target"] == "first" and name != "swap":
        operands.reverse()
    angle = float(row["angle"] or 0) * math.tau / CONVENTIONS["vendor_full_turn"]
    return canonical(name, operands, angle, row["adjoint"] == "true")


def translate() -> None:
    symbols = {"pi": math.pi, "π": math.pi}
    for row in sorted(read_csv("input/parameters.csv"), key=lambda row: int(row["revision"])):
        symbols[row["name"]] = int(re.sub(r"\D", "", row["milliradians"])) / 1000
    programs = defaultdict(list)
    for row in sorted(read_csv("input/vendor.csv"), key=lambda row: int(row["tick"])):
        programs[row["circuit"]].extend(parse_vendor_row(row))
    for row in read_csv("input/circuits.csv"):
        if row["dialect"] != "vendor":
            programs[row["circuit"]].extend(parse_program("input/{dialect}/{circuit}.{dialect}".format(**row), symbols))
    with Path("output/gates.jsonl").open("w", encoding="utf-8") as file:
        for circuit, gates in programs.items():
            for position, gate in enumerate(gates):
                print(json.dumps({"circuit": circuit, "position": position, **gate._asdict()}), file=file)


def read_programs() -> dict[str, list[Gate]]:
    programs = defaultdict(list)
    for row in map(json.loads, read_lines("output/gates.jsonl")):
        programs[row["circuit"]].append(Gate(*(row[field] for field in Gate._fields)))
    return programs


def end_of(gates: list[Gate], times: list[int]) -> int:
    free: dict[int, int] = defaultdict(int)
    for gate, time in zip(gates, times, strict=True):
        used = [*gate.controls, gate.target]
        free |= dict.fromkeys(used, max(free[qubit] for qubit in used) + time)
    return max(free.values())


def schedule() -> None:
    free, nanoseconds, rows = CONVENTIONS["free_gates"], CONVENTIONS["nanoseconds"], []
    for circuit, gates in read_programs().items():
        times = [0 if g.gate in free and not g.controls else nanoseconds[len(g.controls)] for g in gates]
        rows.append((circuit, end_of(gates, [1] * len(gates)), end_of(gates, times)))
    write_csv("costs.csv", "circuit depth nanoseconds", rows)


def matrix(gate: Gate) -> tuple[complex, complex, complex, complex]:
    c, s, h = math.cos(gate.angle / 2), math.sin(gate.angle / 2), math.sqrt(0.5)
    matrices: dict[str, tuple[complex, complex, complex, complex]] = {
        "h": (h, h, h, -h),
        "x": (0, 1, 1, 0),
        "y": (0, -1j, 1j, 0),
        "z": (1, 0, 0, -1),
        "rx": (c, -1j * s, -1j * s, c),
        "ry": (c, -s, s, c),
        "rz": (c - 1j * s, 0, 0, c + 1j * s),
        "p": (1, 0, 0, cmath.exp(1j * gate.angle)),
    }
    return matrices[gate.gate]


def evolve(start: list[complex], gates: list[Gate]) -> list[complex]:
    state = start.copy()
    for gate in gates:
        (a, b, c, d), controls, bit = matrix(gate), sum(1 << qubit for qubit in gate.controls), 1 << gate.target
        mask = controls | bit
        for i in [i for i in range(len(state)) if i & mask == controls]:
            zero, one = state[i], state[i | bit]
            state[i], state[i | bit] = a * zero + b * one, c * zero + d * one
    return state


def simulate() -> None:
    programs, rows = read_programs(), []
    for row in read_csv("input/circuits.csv"):
        n = int(row["qubits"])
        for i, a in enumerate(evolve([1 + 0j] + [0j] * (2**n - 1), programs[row["circuit"]])):
            rows.append((row["circuit"], from_qubit_0(f"{i:0{n}b}"[::-1]), a.real, a.imag))
    write_csv("amplitudes.csv", "circuit state re im", rows)


def factors(operator: str) -> list[tuple[int, str]]:
    if listed := re.findall(r"([XYZ])(\d+)", operator):
        return sorted((int(qubit), pauli) for pauli, qubit in listed)
    return [(qubit, pauli) for qubit, pauli in enumerate(from_qubit_0(operator)) if pauli != "I"]


def collect_terms() -> None:
    weights: dict[tuple[str, str], float] = defaultdict(float)
    for row in read_csv("input/hamiltonians.tsv"):
        product = " ".join(f"{pauli}{qubit}" for qubit, pauli in factors(row["operator"])) or "I"
        weights[row["circuit"], product] += float(row["coefficient"].replace(",", "."))
    write_csv("hamiltonians.csv", "circuit product weight", ((*key, weight) for key, weight in weights.items()))


def expectation(state: list[complex], operator: str) -> float:
    moved = evolve(state, [Gate(pauli.lower(), [], qubit, 0) for qubit, pauli in factors(operator)])
    return sum((a.conjugate() * b).real for a, b in zip(state, moved, strict=True))


def measure() -> None:
    states = {row["circuit"]: [0j] * 2 ** int(row["qubits"]) for row in read_csv("input/circuits.csv")}
    for row in read_csv("output/amplitudes.csv"):
        states[row["circuit"]][int(from_qubit_0(row["state"])[::-1], 2)] = complex(float(row["re"]), float(row["im"]))
    energies: dict[str, float] = defaultdict(float)
    for row in read_csv("output/hamiltonians.csv"):
        energies[row["circuit"]] += float(row["weight"]) * expectation(states[row["circuit"]], row["product"])
    write_csv("energies.csv", "circuit energy", energies.items())

    errors, rows = {int(row["qubit"]): row for row in read_csv("input/readout.csv")}, []
    for circuit, state in states.items():
        for qubit in range(len(state).bit_length() - 1):
            x, y, z = (expectation(state, f"{pauli}{qubit}") for pauli in "XYZ")
            false_one, false_zero = float(errors[qubit]["false_one"]), float(errors[qubit]["false_zero"])
            reads_one = (1 - z) / 2 * (1 - false_zero) + (1 + z) / 2 * false_one
            rows.append((circuit, qubit, reads_one, (1 + x * x + y * y + z * z) / 2))
    write_csv("readings.csv", "circuit qubit reads_one purity", rows)


if __name__ == "__main__":
    stages = (translate, schedule, simulate, collect_terms, measure)
    {stage.__name__: stage for stage in stages}[sys.argv[1]]()
