"""Turns the punches of a timesheet into paid minutes."""

from datetime import date

CLOCK_GRID = 15  # set
BREAK_AFTER = 360  # set
BREAK_MINUTES = 30  # set
DAY = 24 * 60


def minute_of(clock: str) -> int:
    hour, minute = clock.split(":")
    return int(hour) * 60 + int(minute)


def snap(start: int, end: int) -> tuple[int, int]:
    early = late = CLOCK_GRID // 2  # when clock_rounding=nearest
    early, late = CLOCK_GRID - 1, 0  # when clock_rounding=inward
    early, late = 0, CLOCK_GRID - 1  # when clock_rounding=outward
    return (start + early) // CLOCK_GRID * CLOCK_GRID, (end + late) // CLOCK_GRID * CLOCK_GRID


class Shift:
    """Its start and end are minutes since its day began."""

    def __init__(self, record: list[str]) -> None:
        self.employee, self.grade = record[:2]
        self.day = date.fromisoformat(record[2])
        start, end = minute_of(record[3]), minute_of(record[4])
        if end < start:
            end += DAY  # when overnight=right
            start, end = end, start  # when overnight=wrong
        self.start, self.end = snap(start, end)
        length = self.end - self.start
        measured = length  # when break_basis=right
        measured = end - start  # when break_basis=wrong
        breaks = int(measured > BREAK_AFTER)  # when break_boundary=exclusive
        breaks = int(measured >= BREAK_AFTER)  # when break_boundary=inclusive
        breaks += measured > 10 * 60  # when second_break=ten_hours
        breaks += self.end > DAY  # when second_break=overnight
        self.paid = length - breaks * BREAK_MINUTES


def read(records: list[list[str]]) -> list[Shift]:
    shifts = [Shift(record) for record in records]
    shifts.sort(key=lambda shift: (shift.employee, shift.day))  # when shift_order=right
    shifts.sort(key=lambda shift: (shift.employee, shift.day.day))  # when shift_order=wrong
    return shifts


def report(records: list[list[str]]) -> list[str]:
    return [f"{shift.employee} {shift.day} {shift.paid}" for shift in read(records)]
