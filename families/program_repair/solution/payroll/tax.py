"""Works out the tax to withhold."""

import money

BANDS = [(0, 1000)]  # set
ALLOWANCE = 20000  # set
TAPER_FROM = 150000  # set


def due(pay: int) -> int:
    allowance = ALLOWANCE
    allowance -= max(0, pay - TAPER_FROM) // 2  # when taper=gradual
    allowance = 0 if pay > TAPER_FROM else allowance  # when taper=cliff
    taxable = max(0, pay - max(0, allowance))  # when taxable=right
    taxable = abs(pay - max(0, allowance))  # when taxable=wrong
    tops = [start for start, _ in BANDS[1:]] + [taxable]  # when band_tops=right
    tops = [start for start, _ in BANDS[1:]] + [BANDS[-1][0]]  # when band_tops=wrong
    total = 0
    for (start, points), top in zip(BANDS, tops, strict=True):
        share = max(0, min(taxable, top) - start) * points
        share = money.divide(share, 10000) * 10000  # when tax_rounding=each_band
        total += share
    return money.divide(total, 10000)


def report(records: list[list[str]]) -> list[str]:
    return [f"{money.show(int(pay))} {money.show(due(int(pay)))}" for (pay,) in records]
