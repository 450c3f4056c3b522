"""Accrues paid leave, in minutes."""

from datetime import date

LEAVE_BASE = 80  # set
LEAVE_STEP = 4  # set
LEAVE_CAP = 12000  # set


def years_served(hired: date, today: date) -> int:
    years = today.year - hired.year
    years -= (today.month, today.day) < (hired.month, hired.day)  # when service_years=anniversary
    years -= today.month < hired.month  # when service_years=month
    return years


def accrue(hired: date, today: date, worked: int, balance: int) -> int:
    steps = min(years_served(hired, today), 10)  # when seniority=right
    steps = years_served(hired, today) % 10  # when seniority=wrong
    earned = worked * (LEAVE_BASE + LEAVE_STEP * steps) // 1000  # when accrual=right
    earned = worked * LEAVE_BASE // 1000 + worked * LEAVE_STEP // 1000 * steps  # when accrual=wrong
    earned = 0 if (today - hired).days < 90 else earned  # when probation=nothing
    earned = earned // 2 if (today - hired).days < 90 else earned  # when probation=half
    ceiling = LEAVE_CAP  # when over_cap=forfeit
    ceiling = max(LEAVE_CAP, balance)  # when over_cap=keep
    return min(balance + earned, ceiling)


def report(records: list[list[str]]) -> list[str]:
    lines = []
    for employee, first, last, worked, balance in records:
        hired, today = date.fromisoformat(first), date.fromisoformat(last)
        lines.append(f"{employee} {years_served(hired, today)} {accrue(hired, today, int(worked), int(balance))}")
    return lines
