"""Splits paid minutes into regular time and overtime."""

from datetime import date, timedelta

import shifts

DAILY_LIMIT = 480  # set
WEEKLY_LIMIT = 2400  # set


def week_of(day: date) -> date:
    elapsed = day.weekday()  # when week_start=monday
    elapsed = day.isoweekday() % 7  # when week_start=sunday
    elapsed = (day.weekday() + 2) % 7  # when week_start=saturday
    return day - timedelta(days=elapsed)


def split(records: list[list[str]]) -> list[tuple[shifts.Shift, int, int]]:
    """Gives each shift with its regular minutes and its overtime."""
    used: dict[str, int] = {}
    parts = []
    for shift in shifts.read(records):
        account = f"{shift.employee} {week_of(shift.day)}"  # when week_account=right
        account = f"{shift.grade} {week_of(shift.day)}"  # when week_account=wrong
        so_far = used.get(account, 0)
        regular = min(shift.paid, max(0, WEEKLY_LIMIT - so_far))
        regular = min(regular, DAILY_LIMIT)  # when daily_overtime=always
        regular = min(regular, DAILY_LIMIT) if shift.day.weekday() < 5 else regular  # when daily_overtime=weekdays
        regular = 0 if shift.day.isoweekday() == 7 else regular  # when rest_day=sunday
        regular = 0 if shift.day.isoweekday() >= 6 else regular  # when rest_day=weekend
        used[account] = so_far + regular  # when week_count=right
        used[account] = so_far + shift.end - shift.start  # when week_count=wrong
        parts.append((shift, regular, shift.paid - regular))
    return parts


def report(records: list[list[str]]) -> list[str]:
    weeks: dict[tuple[str, date], list[int]] = {}
    for shift, regular, overtime in split(records):
        totals = weeks.setdefault((shift.employee, week_of(shift.day)), [0, 0])
        totals[0] += regular
        totals[1] += overtime  # when overtime_total=right
        totals[1] = overtime  # when overtime_total=wrong
    return [f"{name} {week} {regular} {overtime}" for (name, week), (regular, overtime) in sorted(weeks.items())]
