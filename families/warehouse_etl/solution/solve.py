"""Solves the warehouse_etl family one stage at a time, from the agent's files alone."""

import json
import sqlite3
import sys
from datetime import date
from pathlib import Path

from sources import Sale, read_customers, read_policy, read_products, read_sales


def one(db: sqlite3.Connection, query: str) -> int:
    return int(db.execute(query).fetchone()[0])


def write_json(path: str, content: object) -> None:
    Path(path).write_text(json.dumps(content, indent=2) + "\n", encoding="utf-8")


def profile_sources(db: sqlite3.Connection) -> None:
    for path in sorted(Path("input").rglob("*.?sv")):
        header, *rows = path.read_text(encoding="utf-8").splitlines()
        print(f"{path}: {len(rows)} rows of {header}")
    db.executescript(Path(__file__).with_name("schema.sql").read_text(encoding="utf-8"))


def reconcile_facts(db: sqlite3.Connection) -> None:
    policy = read_policy()
    db.execute(f"CREATE TABLE staging.sales ({', '.join(Sale._fields)})")
    insert = f"INSERT INTO staging.sales VALUES ({', '.join('?' * len(Sale._fields))})"
    for path in sorted(Path("input/sales").glob("*.csv")):
        db.executemany(insert, read_sales(path, policy))
    db.executescript("""
        CREATE VIEW staging.loaded AS SELECT * FROM sales WHERE fate = 'loaded';
        INSERT INTO fact_sales (sale_id, sold_at, quantity, unit_cents, net_cents)
        SELECT sale_id, sold_at, quantity, unit_cents, net_cents FROM staging.loaded;
    """)


def normalize_dimensions(db: sqlite3.Connection) -> None:
    insert = "INSERT INTO dim_customer VALUES (NULL, ?, ?, ?, ?)"
    db.execute(insert, ("GUEST", "Guest", None, "guest"))
    db.executemany(insert, (customer[:4] for customer in read_customers()))
    insert = "INSERT INTO dim_product VALUES (NULL, ?, ?, ?, ?)"
    db.executemany(insert, (product[:4] for product in read_products()))

    policy = read_policy()
    first = date.fromisoformat(policy.first_day).toordinal()
    last = date.fromisoformat(policy.last_day).toordinal()
    for day in map(date.fromordinal, range(first, last + 1)):
        period = (day.month - policy.fiscal_start_month) % 12 + 1
        row = (f"{day:%Y%m%d}", str(day), f"{day:%Y-%m}", day.isoweekday(), period)
        db.execute("INSERT INTO dim_date VALUES (?, ?, ?, ?, ?)", row)


def load_facts(db: sqlite3.Connection) -> None:
    db.executescript("""
        DELETE FROM fact_sales;
        INSERT INTO fact_sales
        SELECT sale_id, date_key, customer_key, product_key,
               sold_at, quantity, unit_cents, net_cents
        FROM staging.loaded
        LEFT JOIN dim_date USING (day)
        LEFT JOIN dim_customer USING (customer_id)
        LEFT JOIN dim_product USING (sku);
    """)


def aggregate_validate(db: sqlite3.Connection) -> None:
    db.executescript("""
        INSERT INTO agg_month_category
        SELECT month, category, sum(quantity), sum(net_cents)
        FROM fact_sales JOIN dim_date USING (date_key) JOIN dim_product USING (product_key)
        GROUP BY month, category;

        INSERT INTO agg_customer
        SELECT customer_key, count(*), sum(net_cents)
        FROM fact_sales JOIN dim_customer USING (customer_key) GROUP BY customer_key;
    """)
    tables = ["fact_sales", "agg_month_category", "agg_customer"]
    totals = {table: one(db, f"SELECT sum(net_cents) FROM {table}") for table in tables}
    if len(set(totals.values())) != 1:
        sys.exit(f"the totals disagree: {totals}")


def package_sidecars(db: sqlite3.Connection) -> None:
    db.row_factory = sqlite3.Row
    files = db.execute("""
        SELECT month, count(*) AS rows_read,
               sum(fate = 'repeat') AS repeats, sum(fate = 'test') AS tests,
               sum(fate = 'excluded') AS excluded, sum(fate = 'loaded') AS loaded
        FROM staging.sales GROUP BY month
    """)
    quality = {
        "files": [dict(file) for file in files],
        "repairs": {
            "timestamps": one(db, "SELECT sum(time_repaired) FROM loaded"),
            "prices": one(db, "SELECT sum(price_repaired) FROM loaded"),
            "customers": sum(customer.repaired for customer in read_customers()),
            "products": sum(product.repaired for product in read_products()),
        },
        "guest_sales": one(db, "SELECT sum(customer_id = 'GUEST') FROM loaded"),
    }
    write_json("output/quality_report.json", quality)

    totals = db.execute("""
        SELECT count(*) AS sales, sum(net_cents) AS net_cents,
               avg(net_cents) AS mean_net_cents,
               count(DISTINCT nullif(customer_id, 'GUEST')) AS active_customers
        FROM fact_sales JOIN dim_customer USING (customer_key)
    """).fetchone()
    top = db.execute("""
        SELECT sku FROM fact_sales JOIN dim_product USING (product_key)
        GROUP BY sku ORDER BY sum(net_cents) DESC, sku LIMIT 3
    """)
    summary = {**totals, "top_products": [row["sku"] for row in top]}
    write_json("output/summary.json", summary)


STAGES = [
    profile_sources,
    reconcile_facts,
    normalize_dimensions,
    load_facts,
    aggregate_validate,
    package_sidecars,
]

if __name__ == "__main__":
    warehouse = sqlite3.connect("output/warehouse.db")
    warehouse.execute("ATTACH '/tmp/staging.db' AS staging")
    {stage.__name__: stage for stage in STAGES}[sys.argv[1]](warehouse)
    warehouse.commit()
    warehouse.close()
