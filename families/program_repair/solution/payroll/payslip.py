"""Takes the pension and the tax from gross pay."""

import money
import tax
import wages

PENSION_POINTS = 500  # set
PENSION_FLOOR = 10000  # set


def amounts(gross: int) -> list[int]:
    pensionable = gross
    pensionable = max(0, pensionable - PENSION_FLOOR)  # when pension_basis=above_floor
    pension = money.divide(pensionable * PENSION_POINTS, 10000)  # when pension_cents=right
    pension = pensionable // 10000 * PENSION_POINTS  # when pension_cents=wrong
    withheld = tax.due(gross - pension)  # when pension_relief=before_tax
    withheld = tax.due(gross)  # when pension_relief=after_tax
    return [gross, pension, withheld, gross - pension - withheld]


def report(records: list[list[str]]) -> list[str]:
    slips = sorted((employee, amounts(gross)) for employee, gross in wages.gross(records).items())
    slips.sort(key=lambda slip: -slip[1][3])  # when slip_order=net
    totals = [sum(slip[column] for _, slip in slips) for column in range(4)]  # when totals=right
    totals = amounts(sum(slip[0] for _, slip in slips))  # when totals=wrong
    return [" ".join([name, *map(money.show, cents)]) for name, cents in [*slips, ("TOTAL", totals)]]
