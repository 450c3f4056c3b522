"""The payroll tool: `python3 -S main.py COMMAND < LINES`."""

import sys

import hours
import leave
import payslip
import shifts
import tax
import wages

COMMANDS = {
    "shifts": shifts.report,
    "hours": hours.report,
    "gross": wages.report,
    "tax": tax.report,
    "leave": leave.report,
    "payslip": payslip.report,
}

if __name__ == "__main__":
    records = [line.split() for line in sys.stdin if line.strip() and not line.startswith("#")]
    for printed in COMMANDS[sys.argv[1]](records):
        print(printed)
