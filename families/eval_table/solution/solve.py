"""Solves the eval_table family one stage at a time, from the agent's files alone."""

import csv
import json
import math
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

PROTOCOL = json.loads(Path("input/protocol.json").read_text(encoding="utf-8"))
HEADERS = {"global_step": "step", "doc_id": "item_id", "completion": "response"}


def read_lines(path: str) -> list[str]:
    return Path(path).read_text(encoding="utf-8").splitlines()


def read_csv(path: str) -> list[dict[str, str]]:
    return list(csv.DictReader(read_lines(path)))


def read_jsonl(path: str) -> list[dict[str, Any]]:
    return [json.loads(line) for line in read_lines(path)]


def write_csv(name: str, header: str, rows: Iterable[Sequence[object]]) -> None:
    with Path("output", name).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header.split(), *rows])


def seconds(text: str) -> float:
    if text.isdigit():
        return int(text)
    return datetime.fromisoformat(re.sub(r"^(\d+)\.(\d+)\.(\d+)", r"\3-\2-\1", text)).replace(tzinfo=UTC).timestamp()


def select_runs() -> None:
    current = {run["run_id"]: run for run in sorted(read_csv("input/runs.csv"), key=lambda run: int(run["revision"]))}
    finished = [run for run in current.values() if run["status"] in ("finished", "done", "success")]
    finished.sort(key=lambda run: seconds(run["started_at"]), reverse=PROTOCOL["rerun"] == "earliest")
    chosen = {(run["model"].lower(), run["seed"]): run["run_id"] for run in finished}
    write_csv("selected_runs.csv", "model seed counted_run", ((*key, run) for key, run in chosen.items()))


def checkpoint(curve: list[tuple[int, int]]) -> tuple[int, int]:
    if PROTOCOL["checkpoint"] == "best":
        return min(curve, key=lambda point: point[1])
    if PROTOCOL["checkpoint"] == "early_stopping":
        return next((point for i, point in enumerate(curve[:-1]) if curve[i + 1][1] >= point[1]), curve[-1])
    return curve[-1]


def pick_checkpoints() -> None:
    lines = read_lines("input/validation.log")
    curves = defaultdict(list)
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        if not following.startswith(line):
            run, step, loss = re.findall(r"=(\S+)", line)
            curves[run].append((int(step.replace(",", "")), int(loss.replace(".", ""))))
    write_csv("checkpoints.csv", "run_id step loss", ((run, *checkpoint(sorted(c))) for run, c in curves.items()))


def ngrams(text: str) -> list[str]:
    words, n = re.findall("[a-z]+", text.lower()), PROTOCOL["ngram"]
    return [" ".join(words[i : i + n]) for i in range(len(words) - n + 1)]


def overlap(grams: list[str], seen_in: dict[str, set[str]]) -> tuple[int, int]:
    starts, n = [i for i, gram in enumerate(grams) if gram in seen_in], PROTOCOL["ngram"]
    if PROTOCOL["overlap"] == "words":
        return len({i + j for i in starts for j in range(n)}), len(grams) + n - 1
    if PROTOCOL["overlap"] == "one_document":
        return max(Counter(document for i in starts for document in seen_in[grams[i]]).values(), default=0), len(grams)
    return len(starts), len(grams)


def find_leaks() -> None:
    seen_in = defaultdict(set)
    for document in read_jsonl("input/corpus.jsonl"):
        if document["source"] in PROTOCOL["trained_on"]:
            for gram in ngrams(document["text"]):
                seen_in[gram].add(document["document"])
    leaks = []
    for item in read_jsonl("input/items.jsonl"):
        part, whole = overlap(ngrams(item["question"]), seen_in)
        if 100 * part >= PROTOCOL["leak_percent"] * whole:
            leaks.append((item["item_id"], part / whole))
    write_csv("leaked_items.csv", "item_id overlap", leaks)


def answer_of(response: str) -> str | None:
    named: list[str] = re.findall(r"\(([A-D])\)", response)
    if not named or (PROTOCOL["choice"] == "only" and len(set(named)) > 1):
        return None
    return named[-1 if PROTOCOL["choice"] == "last" else 0]


def read_answers(run: str, step: str) -> dict[str, str | None]:
    rows = csv.reader(read_lines(f"input/responses/{run}.tsv"), delimiter="\t")
    header = [HEADERS.get(name, name) for name in next(rows)]
    at, item, response = map(header.index, ("step", "item_id", "response"))
    return {"q" + row[item].removeprefix("q"): answer_of(row[response]) for row in rows if row[at] == step}


def read_leaks() -> set[str]:
    return {row["item_id"] for row in read_csv("output/leaked_items.csv")}


def score_runs() -> None:
    items, leaks = read_jsonl("input/items.jsonl"), read_leaks()
    key = {row["item_id"]: row["answer"].upper() for row in [*items, *read_csv("input/errata.csv")]}
    steps = {row["run_id"]: row["step"] for row in read_csv("output/checkpoints.csv")}
    tallies: dict[tuple[str, str], list[int]] = defaultdict(lambda: [0] * 4)
    for run in (row["counted_run"] for row in read_csv("output/selected_runs.csv")):
        answers = read_answers(run, steps[run])
        for item in items:
            given, clean = answers[item["item_id"]], item["item_id"] not in leaks
            counted, correct = given is not None or PROTOCOL["unanswered"] == "wrong", given == key[item["item_id"]]
            for i, mark in enumerate((counted, correct, counted and clean, correct and clean)):
                tallies[run, item["benchmark"]][i] += mark
    header = "run_id benchmark counted correct clean_counted clean_correct"
    write_csv("tallies.csv", header, ((*names, *tally) for names, tally in tallies.items()))


def build_table() -> None:
    models = {row["counted_run"]: row["model"] for row in read_csv("output/selected_runs.csv")}
    cells = defaultdict(list)
    for tally in read_csv("output/tallies.csv"):
        cells[models[tally["run_id"]], tally["benchmark"]].append(tally)
    leaks = read_leaks()
    sizes = Counter(item["benchmark"] for item in read_jsonl("input/items.jsonl") if item["item_id"] not in leaks)
    weights = sizes if PROTOCOL["average"] == "micro" else Counter(sizes.keys())

    results = []
    scores: dict[str, float] = defaultdict(float)
    for (model, benchmark), tallies in cells.items():
        clean, n = [100 * int(t["clean_correct"]) / int(t["clean_counted"]) for t in tallies], len(tallies)
        accuracy, raw = sum(clean) / n, sum(100 * int(t["correct"]) / int(t["counted"]) for t in tallies) / n
        divisor = {"sample_sd": n - 1, "population_sd": n, "standard_error": n * (n - 1)}[PROTOCOL["spread"]]
        spread = math.sqrt(sum((x - accuracy) ** 2 for x in clean) / divisor)
        results.append((model, benchmark, accuracy, spread, raw - accuracy))
        scores[model] += accuracy * weights[benchmark] / weights.total()
    write_csv("results.csv", "model benchmark accuracy spread inflation", results)
    board = [
        {"model": model, "score": score, "rank": 1 + sum(other > score + 1e-6 for other in scores.values())}
        for model, score in scores.items()
    ]
    Path("output/leaderboard.json").write_text(json.dumps(board, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    stages = (select_runs, pick_checkpoints, find_leaks, score_runs, build_table)
    {stage.__name__: stage for stage in stages}[sys.argv[1]]()
