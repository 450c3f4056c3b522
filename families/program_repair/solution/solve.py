"""Repairs the payroll tool's modules, by the decisions and tables in input/.

The modules under payroll/ have every variant of a line. One that ends in `# when NAME=VALUE` is kept if that is the
decision, or if VALUE is `right`. A constant that ends in `# set` takes the value of its name.
"""

import csv
import sys
from decimal import Decimal
from pathlib import Path


def read(name: str) -> list[dict[str, str]]:
    with open(f"input/{name}.csv", encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    if not rows:
        sys.exit(f"input/{name}.csv has no rows")
    return rows


def hundredths(text: str, unit: str) -> int:
    return int(Decimal(text.removesuffix(unit)) * 100) if text.endswith(unit) else int(text)


def decisions() -> dict[str, str]:
    adopted = [row for row in read("decisions") if row["status"].lower() == "adopted"]
    adopted.sort(key=lambda row: int(row["revision"]))
    settings = {row["setting"].strip(): row["value"] for row in adopted}
    rates = {row["grade"].upper(): hundredths(row["hourly_cents"], " EUR") for row in read("grades")}
    bands = {(int(row["from_cents"].replace(",", "")), hundredths(row["points"], "%")) for row in read("tax_bands")}
    return settings | {"rates": repr(rates), "bands": repr(sorted(bands))}


def render(template: str, settings: dict[str, str]) -> str:
    lines = []
    for line in template.splitlines():
        code, _, condition = line.partition("  # when ")
        setting, _, value = condition.partition("=")
        if code.endswith("  # set"):
            name = code.split()[0]
            lines.append(f"{name} = {settings[name.lower()]}")
        elif not condition or settings.get(setting, "right") == value:
            lines.append(code)
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    decided = decisions()
    for module in sys.argv[1:]:
        source = (Path(__file__).parent / "payroll" / module).read_text(encoding="utf-8")
        Path("output/payroll", module).write_text(render(source, decided), encoding="utf-8")
