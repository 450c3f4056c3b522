"""Prices the minutes worked."""

import hours
import money

RATES = {"A1": 1500}  # set
OVERTIME_PERCENT = 150  # set
NIGHT_CENTS = 900  # set
# Pay is kept in these parts of a cent until it is rounded.
PARTS = 60 * 100


def gross(records: list[list[str]]) -> dict[str, int]:
    earned: dict[str, int] = {}
    rates: dict[str, int] = {}  # when rate_lookup=wrong
    for shift, regular, overtime in hours.split(records):
        rate = RATES[shift.grade]  # when rate_lookup=right
        rate = rates.setdefault(shift.employee, RATES[shift.grade])  # when rate_lookup=wrong
        pay = rate * (regular * 100 + overtime * OVERTIME_PERCENT)  # when premium=right
        pay = rate * (regular + overtime * OVERTIME_PERCENT // 100) * 100  # when premium=wrong
        pay += NIGHT_CENTS * PARTS * (shift.end > 24 * 60)  # when night_allowance=past_midnight
        pay += NIGHT_CENTS * PARTS * (shift.start >= 18 * 60)  # when night_allowance=late_start
        pay = money.divide(pay, PARTS) * PARTS  # when wage_rounding=each_shift
        earned[shift.employee] = earned.get(shift.employee, 0) + pay
    return {employee: money.divide(pay, PARTS) for employee, pay in earned.items()}


def report(records: list[list[str]]) -> list[str]:
    return [f"{employee} {money.show(cents)}" for employee, cents in sorted(gross(records).items())]
