"""Scales the numbers of its input."""

import sys

FACTOR = 1

numbers = [int(word) for word in sys.stdin.read().split()]
with open("extra.txt", encoding="utf-8") as extra:
    numbers.append(int(extra.read()))
print(FACTOR * (max(numbers) if sys.argv[1] == "most" else sum(numbers)))
