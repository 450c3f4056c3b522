"""Rounds and prints amounts, which are whole cents."""


def divide(numerator: int, denominator: int) -> int:
    cents = numerator // denominator
    excess = 2 * (numerator % denominator) - denominator  # when cent_rounding=half_up
    cents += excess >= 0  # when cent_rounding=half_up
    excess = 2 * (numerator % denominator) - denominator  # when cent_rounding=half_even
    cents += excess > 0 or (excess == 0 and cents % 2 == 1)  # when cent_rounding=half_even
    cents += numerator % denominator > 0  # when cent_rounding=up
    return cents


def show(cents: int) -> str:
    whole, rest = divmod(cents, 100)
    fraction = str(rest).rjust(2, "0")  # when padding=right
    fraction = str(rest).ljust(2, "0")  # when padding=wrong
    text = f"{whole}.{fraction}"  # when money_style=plain
    text = f"{whole:,}.{fraction}"  # when money_style=grouped
    text = f"{whole:,}".replace(",", ".") + "," + fraction  # when money_style=continental
    return text
