"""Versions, and the ranges that admit them."""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

Numbers = tuple[int, ...]

COMPARISONS: dict[str, Callable[[Numbers, Numbers], bool]] = {
    "=": operator.eq,
    ">": operator.gt,
    ">=": operator.ge,
    "<": operator.lt,
    "<=": operator.le,
}
BARE_SIGNS = {"exact": "=", "caret": "^", "minimum": ">="}


@cache
def numbers(version: str) -> Numbers:
    return tuple(map(int, version.split(".")))


@dataclass
class Dialect:
    bare_version: str
    zero_caret: str

    def admits(self, text: str, version: str) -> bool:
        return any(all(self.holds(term, numbers(version)) for term in part.split()) for part in text.split("||"))

    def holds(self, term: str, version: Numbers) -> bool:
        if term.endswith(".x"):
            prefix = numbers(term.removesuffix(".x"))
            return version[: len(prefix)] == prefix
        digits = term.lstrip("=<>^~")
        sign, bound = term.removesuffix(digits) or BARE_SIGNS[self.bare_version], numbers(digits)
        if sign in COMPARISONS:
            return COMPARISONS[sign](version, bound)
        fixed = 2 if sign == "~" or (bound[0] == 0 and self.zero_caret == "minor") else 1
        return version >= bound and version[:fixed] == bound[:fixed]
