"""Solves the min_cost_flow family one stage at a time, from the agent's files alone."""

import csv
import json
import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from network import Arc, cheapest_flow, residual_distances

POLICY = json.loads(Path("input/policy.json").read_bytes())
PRICE_SIGN = 1 if POLICY["reduced_cost"] == "cost + origin - destination" else -1
HEADERS = {"from_site": "origin", "to_site": "destination", "departures": "trips"}
KINDS = {"factory": "plant", "cross-dock": "hub", "DC": "depot", "warehouse": "depot", "shop": "store"}
ROUND_UP = {"down": 0, "nearest": 5, "up": 9}


def read(path: str) -> list[dict[str, str]]:
    """Gives the rows under their clean headers, without padding or repeats."""
    header, *rows = csv.reader(Path(path).read_text(encoding="utf-8").splitlines())
    names = [HEADERS.get(name, name) for name in header]
    return [dict(zip(names, map(str.strip, row))) for row in dict.fromkeys(map(tuple, rows))]


def write(path: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    with open(path, "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])


def read_column(path: str, key: str, column: str) -> dict[str, int]:
    return {row[key]: int(row[column]) for row in read(path)}


def read_arcs() -> list[Arc]:
    return [
        Arc(row["lane_id"], row["origin"], row["destination"], int(row["lower"]), int(row["upper"]), int(row["cost"]))
        for row in read("output/arcs.csv")
    ]


def iso_day(text: str) -> str:
    if "." in text:
        return f"{text[6:]}-{text[3:5]}-{text[:2]}"
    return f"{text[6:]}-{text[:2]}-{text[3:5]}" if "/" in text else text


def net_supplies() -> None:
    demand: Counter[str] = Counter()
    for order in read("input/orders.csv"):
        if order["status"].lower() in POLICY["served_statuses"] and iso_day(order["due"]) <= POLICY["last_due_day"]:
            demand[order["site_id"]] += int(order["pallets"])
    rows = []
    for site in read("input/sites.csv"):
        name = site["site_id"]
        kept = int(site["safety_stock"]) if KINDS.get(site["kind"], site["kind"]) in POLICY["safety_kinds"] else 0
        rows.append((name, demand[name], int(site["on_hand"]) - demand[name] - kept))
    write("output/supplies.csv", ["site_id", "demand", "supply"], rows)


def price_lanes() -> None:
    sites = {site["site_id"]: site for site in read("input/sites.csv")}
    modes = {mode["mode"]: mode for mode in json.loads(Path("input/modes.json").read_bytes())}
    notices = map(json.loads, Path("input/notices.jsonl").read_bytes().splitlines())
    closed = {n["lane_id"] for n in notices if n["first_day"] <= POLICY["ship_day"] <= n["last_day"]}
    handlers = ["origin", "destination"] if POLICY["handling_at"] == "both" else [POLICY["handling_at"]]
    arcs = []
    for lane in read("input/lanes.csv"):
        if lane["lane_id"] in closed or lane["mode"] in POLICY["banned_modes"]:
            continue
        mode = modes[lane["mode"]]
        km = int(lane["km"].removesuffix("000 m"))
        cost = int(lane["base_cents"].lstrip("$").replace(".", ""))
        cost += (km * mode["fuel_mills"] + ROUND_UP[POLICY["fuel_rounding"]]) // 10
        cost += sum(int(sites[lane[end]]["handling_cents"]) for end in handlers)
        if sites[lane["origin"]]["region"].lower() != sites[lane["destination"]]["region"].lower():
            cost += POLICY["border_cents"]
        lower = int(lane["contract_pallets"]) if POLICY["contracts_bind"] else 0
        upper = int(lane["trips"]) * mode["pallets_per_trip"] * (100 - POLICY["headroom_pct"]) // 100
        arcs.append(Arc(lane["lane_id"], lane["origin"], lane["destination"], lower, upper, cost))
    write("output/arcs.csv", Arc._fields, arcs)


def route_flow() -> None:
    arcs = read_arcs()
    flow = cheapest_flow(arcs, read_column("output/supplies.csv", "site_id", "supply"))
    write("output/flow.csv", ["lane_id", "pallets"], zip((arc.lane_id for arc in arcs), flow))


def certify() -> None:
    distances = residual_distances(read_arcs(), read_column("output/flow.csv", "lane_id", "pallets"))
    write("output/prices.csv", ["site_id", "price"], ((site, PRICE_SIGN * d) for site, d in distances.items()))


def rank_bottlenecks() -> None:
    price = read_column("output/prices.csv", "site_id", "price")
    savings = ((arc, PRICE_SIGN * (price[arc.destination] - price[arc.origin]) - arc.cost) for arc in read_arcs())
    rows = ((arc.lane_id, saving, saving * arc.upper) for arc, saving in savings if saving > 0)
    write("output/bottlenecks.csv", ["lane_id", "saving", "rent"], rows)


def summarize() -> None:
    flow = read_column("output/flow.csv", "lane_id", "pallets")
    prices = read_column("output/prices.csv", "site_id", "price").values()
    bottlenecks = sorted(read("output/bottlenecks.csv"), key=lambda row: (-int(row["saving"]), row["lane_id"]))
    summary = {
        "total_cost": sum(arc.cost * flow[arc.lane_id] for arc in read_arcs()),
        "total_rent": sum(int(row["rent"]) for row in bottlenecks),
        "price_spread": max(prices) - min(prices),
        "widen_first": [row["lane_id"] for row in bottlenecks[:3]],
    }
    Path("output/summary.json").write_text(json.dumps(summary, indent=2) + "\n", encoding="utf-8")


STAGES = [net_supplies, price_lanes, route_flow, certify, rank_bottlenecks, summarize]

if __name__ == "__main__":
    {stage.__name__: stage for stage in STAGES}[sys.argv[1]]()
