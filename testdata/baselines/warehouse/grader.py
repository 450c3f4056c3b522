"""A hand-tuned grader for one warehouse_etl task, to measure Tev's against.

    python3 grader.py loop|join INPUTS SOLVED

It loads its answer key once, from a solved workspace and the task's inputs. Then
for each workspace named on a line of stdin it prints a line of JSON: each node's
gated score, and the verdict. It reads each table once, scoring and verifying in
the same pass. It does less than Tev in two ways: it gives no reasons, and it does
not take a number that is stored as text.

With `loop` the facts are compared in Python. With `join` SQLite compares them
with a key that it holds in memory, which is quicker.
"""

import csv
import gc
import json
import sqlite3
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

Row = tuple[Any, ...]
Leaves = dict[tuple[object, ...], object]


class Table(NamedTuple):
    columns: str
    primary: set[str]
    unique: str | None = None
    foreign: tuple[tuple[str, str], ...] = ()


TABLES = {
    "dim_date": Table("date_key day month weekday fiscal_period", {"date_key"}, "day"),
    "dim_customer": Table("customer_key customer_id name email segment", {"customer_key"}, "customer_id"),
    "dim_product": Table("product_key sku name category margin_cents", {"product_key"}, "sku"),
    "fact_sales": Table(
        "sale_id date_key customer_key product_key sold_at quantity unit_cents net_cents",
        {"sale_id"},
        foreign=(
            ("date_key", "dim_date"),
            ("customer_key", "dim_customer"),
            ("product_key", "dim_product"),
        ),
    ),
    "agg_month_category": Table("month category units net_cents", {"month", "category"}),
    "agg_customer": Table(
        "customer_key sales net_cents",
        {"customer_key"},
        foreign=(("customer_key", "dim_customer"),),
    ),
}
DIMENSIONS = ["dim_date", "dim_customer", "dim_product"]
DECLARED = sum(2 + len(t.columns.split()) + bool(t.unique) + len(t.foreign) for t in TABLES.values())


class Warehouse:
    """An open database, with what it has of the declared tables."""

    def __init__(self, workspace: Path) -> None:
        uri = (workspace / "output/warehouse.db").absolute().as_uri()
        self.db = sqlite3.connect(f"{uri}?mode=ro", uri=True)
        self.selects: dict[str, str] = {}
        self.keyed: set[str] = set()
        self.present = 0
        query = "SELECT name FROM sqlite_master WHERE type = 'table'"
        for (name,) in self.db.execute(query).fetchall():
            if name in TABLES:
                self.inspect(name, TABLES[name])

    def inspect(self, name: str, table: Table) -> None:
        info = self.pragma("table_info", name)
        found = {column[1] for column in info}
        columns = [c if c in found else f"NULL AS {c}" for c in table.columns.split()]
        self.selects[name] = f"SELECT {', '.join(columns)} FROM {name}"
        if {column[1] for column in info if column[5]} == table.primary:
            self.keyed.add(name)
        unique = [
            [column[2] for column in self.pragma("index_info", index[1])]
            for index in self.pragma("index_list", name)
            if index[2]
        ]
        foreign = {(key[3], key[2]) for key in self.pragma("foreign_key_list", name)}
        self.present += 1 + len(found.intersection(columns))
        self.present += (name in self.keyed) + ([table.unique] in unique)
        self.present += len(foreign.intersection(table.foreign))

    def pragma(self, pragma: str, name: str) -> list[Row]:
        return self.db.execute(f"SELECT * FROM pragma_{pragma}(?)", [name]).fetchall()

    def rows(self, name: str) -> Iterator[Row]:
        return self.db.execute(self.selects[name]) if name in self.selects else iter(())

    def close(self) -> None:
        self.db.close()


def once(pairs: list[tuple[Any, Any]]) -> dict[Any, Any]:
    """Makes a dict of the pairs whose key occurs only once."""
    found = dict(pairs)
    if len(found) < len(pairs):
        for key, count in Counter(key for key, _ in pairs).items():
            if count > 1:
                del found[key]
    found.pop(None, None)
    return found


def f1(right: int, given: int, wanted: int) -> float:
    return 2 * right / (given + wanted)


def match(got: list[tuple[Any, Any]], want: dict[Any, Any]) -> float:
    return f1(len(once(got).items() & want.items()), len(got), len(want))


def same_instant(got: object, want: str) -> bool:
    if not isinstance(got, str) or (len(got) == len(want) and got[10] == "T"):
        return False
    try:
        times = [datetime.fromisoformat(t.replace("Z", "+00:00")) for t in (got, want)]
    except ValueError:
        return False
    return times[0] == times[1]


def leaves(value: object, path: tuple[object, ...] = ()) -> Leaves:
    if isinstance(value, list):
        value = {(item.get("month") if isinstance(item, dict) else i): item for i, item in enumerate(value)}
    if not isinstance(value, dict):
        return {path: value}
    found: Leaves = {}
    for name, inner in value.items():
        found |= leaves(inner, (*path, name))
    return found


def read_report(workspace: Path, name: str) -> Leaves:
    try:
        return leaves(json.loads((workspace / f"output/{name}.json").read_bytes()))
    except (OSError, ValueError):
        return {}


def match_report(got: Leaves, want: Leaves) -> float:
    fields = {path[0] for path in want}
    given = sum(bool(path) and path[0] in fields for path in got)
    right = 0
    for path, wanted in want.items():
        value = got.get(path)
        if isinstance(wanted, float) and isinstance(value, int | float):
            right += abs(value - wanted) <= 0.01
        else:
            right += value == wanted
    return f1(right, given, len(want))


class Grader:
    def __init__(self, inputs: Path, solved: Path) -> None:
        with closing(Warehouse(solved)) as key:
            self.dimensions = {name: {row[1]: row for row in key.rows(name)} for name in DIMENSIONS}
            self.facts = {row[0]: row for row in key.rows("fact_sales")}
            self.by_month = {r[:2]: r[2:] for r in key.rows("agg_month_category")}
            self.by_customer = {r[0]: r[1:] for r in key.rows("agg_customer")}
        self.reports = {name: read_report(solved, name) for name in ("quality_report", "summary")}
        customers = self.dimensions["dim_customer"]
        self.damaged_customers = [
            customers[row["customer_id"]]
            for row in json.loads((inputs / "customers.json").read_bytes())
            if (row["email"], row["segment"]) != customers[row["customer_id"]][3:]
        ]
        products = self.dimensions["dim_product"]
        with open(inputs / "products.tsv", newline="", encoding="utf-8") as file:
            self.damaged_products = [
                products[row["sku"]]
                for row in csv.DictReader(file, delimiter="\t")
                if row["category"] != products[row["sku"]][3]
            ]

    def grade(self, workspace: Path) -> dict[str, object]:
        try:
            with closing(Warehouse(workspace)) as got:
                nodes = self.score_warehouse(got)
        except sqlite3.Error:
            names = "readable schema dimensions normalization facts relations aggregates"
            nodes = dict.fromkeys(names.split(), 0.0)
        for name, want in self.reports.items():
            nodes[name] = match_report(read_report(workspace, name), want)
        for name in ("aggregates", "quality_report", "summary"):
            nodes[name] = min(nodes[name], nodes["facts"])
        return {"nodes": nodes, "passed": all(score == 1 for score in nodes.values())}

    def score_warehouse(self, got: Warehouse) -> dict[str, float]:
        dimensions = 0.0
        by_id: list[dict[Any, Row]] = []
        numbers: list[dict[Any, int]] = []  # from the agent's surrogates to the key's
        for name, want in self.dimensions.items():
            rows = list(got.rows(name))
            ids = once([(row[0], row[1]) for row in rows])
            numbers.append({n: want[i][0] for n, i in ids.items() if i in want})
            by_id.append(once([(row[1], row) for row in rows]))
            right = sum(i in want and row[0] in ids and row[2:] == want[i][2:] for i, row in by_id[-1].items())
            dimensions += f1(right, len(rows), len(want)) / 3

        _, customers, products = by_id
        repaired_customers = sum(customers.get(row[1], ())[3:] == row[3:] for row in self.damaged_customers)
        repaired_products = sum(products.get(row[1], ())[3:4] == row[3:4] for row in self.damaged_products)
        normalization = repaired_customers / len(self.damaged_customers)
        normalization += repaired_products / len(self.damaged_products)

        by_month = [(r[:2], r[2:]) for r in got.rows("agg_month_category")]
        by_customer = [(numbers[1].get(r[0]), r[1:]) for r in got.rows("agg_customer")]
        aggregates = match(by_month, self.by_month)
        aggregates += match(by_customer, self.by_customer)

        facts, relations = self.score_facts(got, numbers)
        return {
            "readable": float(bool(got.selects)),
            "schema": got.present / DECLARED,
            "dimensions": dimensions,
            "normalization": normalization / 2,
            "facts": facts,
            "relations": relations,
            "aggregates": aggregates / 2,
        }

    def score_facts(self, got: Warehouse, numbers: list[dict[Any, int]]) -> tuple[float, float]:
        rows = got.rows("fact_sales")
        unpaired = 0
        if "fact_sales" not in got.keyed:  # only then can an id occur twice
            pairs = [(row[0], row) for row in rows]
            single = once(pairs)
            rows, unpaired = iter(single.values()), len(pairs) - len(single)

        find = self.facts.get
        day_of, customer_of, product_of = (number.get for number in numbers)
        paired = wrong_facts = wrong_references = 0
        for sale, day, customer, product, time, quantity, unit, net in rows:
            want = find(sale)
            if want is None:
                unpaired += 1
                continue
            paired += 1
            if (
                net != want[7]
                or unit != want[6]
                or quantity != want[5]
                or (time != want[4] and not same_instant(time, want[4]))
            ):
                wrong_facts += 1
            if day_of(day) != want[1]:
                wrong_references += 1
            if customer_of(customer) != want[2]:
                wrong_references += 1
            if product_of(product) != want[3]:
                wrong_references += 1
        given, wanted = paired + unpaired, len(self.facts)
        return (
            f1(paired - wrong_facts, given, wanted),
            f1(3 * paired - wrong_references, 3 * given, 3 * wanted),
        )


class JoiningGrader(Grader):
    KEY = "file:key?mode=memory&cache=shared"

    def __init__(self, inputs: Path, solved: Path) -> None:
        super().__init__(inputs, solved)
        self.key = sqlite3.connect(self.KEY, uri=True)
        self.key.execute("CREATE TABLE facts (id TEXT PRIMARY KEY, d, c, p, time, q, unit, net) WITHOUT ROWID")
        self.key.executemany("INSERT INTO facts VALUES (?, ?, ?, ?, ?, ?, ?, ?)", self.facts.values())
        self.key.commit()

    def score_facts(self, got: Warehouse, numbers: list[dict[Any, int]]) -> tuple[float, float]:
        if "fact_sales" not in got.keyed:
            return super().score_facts(got, numbers)
        got.db.executescript(f"PRAGMA temp_store = MEMORY; ATTACH '{self.KEY}' AS key")
        got.db.create_function("same_instant", 2, same_instant, deterministic=True)
        for name, number in zip(["days", "customers", "products"], numbers, strict=True):
            got.db.execute(f"CREATE TEMP TABLE {name} (theirs INTEGER PRIMARY KEY, ours)")
            got.db.executemany(f"INSERT INTO temp.{name} VALUES (?, ?)", number.items())
        given, facts, references = got.db.execute(f"""
            SELECT count(*),
              count(CASE WHEN net_cents = net AND unit_cents = unit AND quantity = q
                AND (sold_at = time OR same_instant(sold_at, time)) THEN 1 END),
              total(days.ours = d) + total(customers.ours = c) + total(products.ours = p)
            FROM ({got.selects["fact_sales"]})
            LEFT JOIN key.facts ON id = sale_id
            LEFT JOIN temp.days ON days.theirs = date_key
            LEFT JOIN temp.customers ON customers.theirs = customer_key
            LEFT JOIN temp.products ON products.theirs = product_key
        """).fetchone()
        wanted = len(self.facts)
        return f1(facts, given, wanted), f1(references, 3 * given, 3 * wanted)


def main() -> None:
    grader = {"loop": Grader, "join": JoiningGrader}[sys.argv[1]](Path(sys.argv[2]), Path(sys.argv[3]))
    gc.disable()  # nothing here makes cycles, and collections would walk the key
    for line in sys.stdin:
        print(json.dumps(grader.grade(Path(line.rstrip("\n")))), flush=True)


if __name__ == "__main__":
    main()
