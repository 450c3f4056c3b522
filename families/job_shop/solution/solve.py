"""Solves the job_shop family one stage at a time, from the agent's files alone."""

import csv
import json
import sys
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from pathlib import Path

from shop import URGENCIES, Job, Operation, Schedule, Shop, dispatch, serial, work

POLICY = json.loads(Path("input/policy.json").read_bytes())
MACHINES = {machine["machine"]: machine for machine in json.loads(Path("input/machines.json").read_bytes())}
MATERIALS = {"Al": "aluminium", "aluminum": "aluminium", "CuZn": "brass", "Fe": "steel"}


def read(path: str) -> list[dict[str, str]]:
    with open(path, newline="", encoding="utf-8") as file:
        return [{name: text.strip() for name, text in row.items()} for row in csv.DictReader(file)]


def write(path: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    with open(path, "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])


def epoch_seconds(text: str) -> int:
    if text.isdigit():
        return int(text)
    if "." in text:
        text = f"{text[6:10]}-{text[3:5]}-{text[:2]}T{text[11:]}Z"
    return int(datetime.fromisoformat(text.replace("Z", "+00:00")).timestamp())


def minute(text: str) -> int:
    return (epoch_seconds(text) - epoch_seconds(POLICY["minute_zero"])) // 60


def divide_up(amount: int, by: int) -> int:
    return -(-amount // by)


def planned_orders() -> dict[str, dict[str, str]]:
    orders = read("input/orders.csv")
    return {order["order_id"]: order for order in orders if order["status"].lower() in POLICY["planned_statuses"]}


def read_routes() -> dict[str, list[dict[str, str]]]:
    rows = sorted(read("input/routings.csv"), key=lambda row: (int(row["step"]), int(row["revision"])))
    routes = defaultdict(list)
    for row in {(row["product"], row["step"]): row for row in rows}.values():
        routes[row["product"]].append(row)
    return routes


def read_jobs() -> dict[str, Job]:
    jobs = {
        name: Job(minute(order["released_at"]), MATERIALS.get(order["material"], order["material"]), [])
        for name, order in planned_orders().items()
    }
    for row in read("output/operations.csv"):
        operation = Operation(row["order_id"], int(row["step"]), row["machine"], int(row["minutes"]), int(row["wait"]))
        jobs[operation.order_id].operations.append(operation)
    return jobs


def read_shop() -> Shop:
    stops = defaultdict(list)
    for row in read("output/downtime.csv"):
        stops[row["machine"]].append((int(row["start"]), int(row["finish"])))
    changeovers = {
        name: machine["changeover_minutes"] if machine["kind"] in POLICY["changeover_kinds"] else 0
        for name, machine in MACHINES.items()
    }
    return Shop(read_jobs(), stops, changeovers)


def explode_orders() -> None:
    routes = read_routes()
    operations = []
    for name, order in planned_orders().items():
        inspected = order["grade"] in POLICY["inspected_grades"]
        route = [step for step in routes[order["product"]] if inspected or step["inspection"] == "false"]
        units = divide_up(int(order["quantity"]) * (100 + POLICY["scrap_pct"]), 100)
        for step, following in zip(route, route[1:] + route[-1:]):
            machine = MACHINES[step["machine"]]
            whole_minutes, _, seconds = step["unit_seconds"].rpartition(":")
            unit_seconds = 60 * int(whole_minutes or 0) + int(seconds)
            length = int(step["setup_minutes"]) + divide_up(units * unit_seconds * 100, 60 * machine["speed_pct"])
            minutes = divide_up(length, POLICY["slot_minutes"]) * POLICY["slot_minutes"]
            moves = MACHINES[following["machine"]]["bay"] != machine["bay"]
            wait = int(step["cooling_minutes"]) + (POLICY["transfer_minutes"] if moves else 0)
            operations.append(Operation(name, int(step["step"]), step["machine"], minutes, wait))
    write("output/operations.csv", Operation._fields, operations)


def merge_downtime() -> None:
    tickets = (t for t in read("input/maintenance.csv") if t["status"] in POLICY["blocking_statuses"])
    stops: list[tuple[str, int, int]] = []
    for machine, start, finish in sorted((t["machine"], minute(t["begins"]), minute(t["ends"])) for t in tickets):
        if stops and stops[-1][0] == machine and start <= stops[-1][2]:
            stops[-1] = (machine, stops[-1][1], max(finish, stops[-1][2]))
        else:
            stops.append((machine, start, finish))
    write("output/downtime.csv", ["machine", "start", "finish"], stops)


def bound_makespan() -> None:
    reaches = defaultdict(list)
    for job in read_jobs().values():
        for n, operation in enumerate(job.operations):
            head = job.release + work(job.operations[:n])
            tail = work(job.operations[n:]) - operation.minutes - job.operations[-1].wait
            reaches[operation.machine].append((head, operation.minutes, tail))
    rows = []
    for machine, reach in reaches.items():
        heads, lengths, tails = zip(*reach)
        rows.append((machine, sum(lengths), min(heads) + sum(lengths) + min(tails)))
    write("output/bounds.csv", ["machine", "load", "bound"], rows)


def replay_practice() -> None:
    shop, column = read_shop(), POLICY["practice"]
    ranks = {
        name: int(order[column]) if column == "priority" else minute(order[column])
        for name, order in planned_orders().items()
    }
    starts = serial(shop, sorted(ranks, key=lambda name: (ranks[name], name))).starts
    rows = (
        (name, starts[job.operations[0]], starts[job.operations[-1]] + job.operations[-1].minutes)
        for name, job in shop.jobs.items()
    )
    write("output/baseline.csv", ["order_id", "start", "finish"], rows)


def build_schedule() -> None:
    shop = read_shop()
    target = json.loads(Path("input/target.json").read_bytes())["makespan"]
    best = min((dispatch(shop, urgency) for urgency in URGENCIES), key=Schedule.makespan)
    if best.makespan() > target:
        sys.exit(f"the best schedule ends at minute {best.makespan()}, and the target is {target}")
    rows = ((op.order_id, op.step, start, start + op.minutes) for op, start in best.starts.items())
    write("output/schedule.csv", ["order_id", "step", "start", "finish"], rows)


def quote_deliveries() -> None:
    orders = planned_orders()
    finishes = {(row["order_id"], int(row["step"])): int(row["finish"]) for row in read("output/schedule.csv")}
    baseline = {row["order_id"]: int(row["finish"]) for row in read("output/baseline.csv")}
    rows = []
    for name, job in read_jobs().items():
        last = job.operations[-1]
        finish = finishes[name, last.step]
        ready = finish + last.wait
        rows.append((name, ready, max(0, ready - minute(orders[name]["due_at"])), baseline[name] - finish))
    write("output/deliveries.csv", ["order_id", "ready", "late", "gained"], rows)


STAGES = [explode_orders, merge_downtime, bound_makespan, replay_practice, build_schedule, quote_deliveries]

if __name__ == "__main__":
    {stage.__name__: stage for stage in STAGES}[sys.argv[1]]()
