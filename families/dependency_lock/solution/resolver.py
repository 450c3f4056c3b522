"""Finds the best lock by backtracking, with every constraint kept arc consistent."""

from collections import defaultdict
from collections.abc import Iterator

# A package is at one of its versions, or left out.
LEFT_OUT = ""
Choices = frozenset[str]


class Resolver:
    def __init__(self, versions: dict[str, list[str]]) -> None:
        """Takes the packages in the order of resolving, each with its usable versions from the best."""
        # Requirements point to later packages, so one that may still be left out at its turn is not required.
        self.ranked = {name: [LEFT_OUT, *usable] for name, usable in versions.items()}
        self.open = {name: frozenset(choices) for name, choices in self.ranked.items()}
        self.allowed: dict[tuple[str, str], dict[str, Choices]] = {}
        self.pairs_of: dict[str, list[tuple[str, str]]] = defaultdict(list)
        self.trail: list[tuple[str, Choices]] = []

    def demand(self, name: str, versions: Choices) -> None:
        self.open[name] &= versions

    def require(self, name: str, version: str, target: str, choices: Choices) -> None:
        if (name, target) not in self.allowed:
            self.allowed[name, target] = {}
            self.pairs_of[name].append((name, target))
            self.pairs_of[target].append((name, target))
        self.allowed[name, target][version] = choices

    def forbid(self, name: str, version: str, target: str, versions: Choices) -> None:
        self.require(name, version, target, frozenset(self.ranked[target]) - versions)

    def narrow(self, name: str, choices: Choices) -> None:
        self.trail.append((name, self.open[name]))
        self.open[name] = choices

    def propagate(self, changed: list[str]) -> bool:
        """Removes the choices that no choice of a neighbour goes with, and says whether any are left."""
        while changed:
            for name, target in self.pairs_of[changed.pop()]:
                allowed, theirs = self.allowed[name, target], self.open[target]
                supports = {choice: theirs & allowed.get(choice, theirs) for choice in self.open[name]}
                ours = frozenset(choice for choice, support in supports.items() if support)
                if not ours:
                    return False
                for package, choices in (name, ours), (target, frozenset[str]().union(*supports.values())):
                    if choices != self.open[package]:
                        self.narrow(package, choices)
                        changed.append(package)
        return True

    def attempts(self, name: str) -> Iterator[bool]:
        """Pauses at each consistent choice for a package, and takes that back when it goes on."""
        mark = len(self.trail)
        for choice in [choice for choice in self.ranked[name] if choice in self.open[name]]:
            self.narrow(name, frozenset([choice]))
            if self.propagate([name]):
                yield True
            while len(self.trail) > mark:
                package, choices = self.trail.pop()
                self.open[package] = choices

    def resolve(self) -> dict[str, str]:
        names = list(self.ranked)
        stack = [self.attempts(names[0])] if self.propagate(list(names)) else []
        while stack:
            if not next(stack[-1], False):
                stack.pop()
            elif len(stack) < len(names):
                stack.append(self.attempts(names[len(stack)]))
            else:
                return {name: version for name, (version,) in self.open.items() if version != LEFT_OUT}
        raise ValueError("no lock is valid")
