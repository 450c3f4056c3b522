import sys


def read(path: str, separator: str = ",") -> list[list[str]]:
    with open(path) as file:
        return [line.rstrip("\n").split(separator) for line in file][1:]


def write(name: str, lines: list[str]) -> None:
    with open("output/" + name, "w") as file:
        file.write("\n".join(lines) + "\n")


if sys.argv[1] == "clean":
    rows = [",".join(row).replace(" g", "") for row in read("input/scans.csv")]
    write("parcels.csv", ["id,zone,grams", *rows])
else:
    parcels = read("output/parcels.csv")
    rates = {zone: int(rate) for zone, rate in read("input/tariff.tsv", "\t")}
    bills = {z: rates[z] * sum(int(p[2]) for p in parcels if p[1] == z) for z in rates}
    write("bills.csv", ["zone,cents", *(f"{z},{cents}" for z, cents in bills.items())])
    write("summary.json", [f'{{"total": {sum(bills.values())}}}'])
