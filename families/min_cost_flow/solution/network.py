"""Minimum-cost flow by the network simplex method, and the prices that prove a flow optimal."""

from collections import defaultdict, deque
from math import isqrt
from typing import NamedTuple

ROOT = ""


class Arc(NamedTuple):
    lane_id: str
    origin: str
    destination: str
    lower: int
    upper: int
    cost: int


class Simplex:
    """Keeps a strongly feasible spanning tree, which starts as a star of costly artificial arcs."""

    def __init__(self, arcs: list[Arc], supplies: dict[str, int]) -> None:
        self.arcs = list(arcs)
        self.flow = [arc.lower for arc in arcs]
        excess = dict(supplies)
        for arc in arcs:
            excess[arc.origin] -= arc.lower
            excess[arc.destination] += arc.lower

        huge = 1 + sum(abs(arc.cost) + arc.upper for arc in arcs) + sum(map(abs, excess.values()))
        self.parent = dict.fromkeys(excess, ROOT)
        self.children: dict[str, dict[str, None]] = {site: {} for site in excess} | {ROOT: dict.fromkeys(excess)}
        self.depth = dict.fromkeys(excess, 1) | {ROOT: 0}
        self.price = {ROOT: 0}
        self.link: dict[str, int] = {}  # the arc between a site and its parent
        for site, pallets in excess.items():
            self.link[site] = len(self.arcs)
            self.arcs.append(Arc("", site, ROOT, 0, huge, huge) if pallets >= 0 else Arc("", ROOT, site, 0, huge, huge))
            self.flow.append(abs(pallets))
            self.price[site] = -huge if pallets >= 0 else huge

    def gain(self, i: int) -> int:
        """What each pallet saves when arc i leaves its bound."""
        arc = self.arcs[i]
        reduced = arc.cost + self.price[arc.origin] - self.price[arc.destination]
        return -reduced if self.flow[i] == arc.lower else reduced

    def room(self, i: int, direction: int) -> int:
        return self.arcs[i].upper - self.flow[i] if direction > 0 else self.flow[i] - self.arcs[i].lower

    def pivot(self, entering: int) -> None:
        arc = self.arcs[entering]
        direction = 1 if self.flow[entering] == arc.lower else -1
        tail, head = (arc.origin, arc.destination)[::direction]

        # The cycle runs from the apex down to the tail, over the entering arc, and up from the head.
        down: list[tuple[int, int, str]] = []
        up: list[tuple[int, int, str]] = []
        a, b = tail, head
        while a != b:
            if self.depth[a] >= self.depth[b]:
                down.append((self.link[a], 1 if self.arcs[self.link[a]].destination == a else -1, a))
                a = self.parent[a]
            else:
                up.append((self.link[b], 1 if self.arcs[self.link[b]].origin == b else -1, b))
                b = self.parent[b]
        cycle = [*reversed(down), (entering, direction, ROOT), *up]

        # Of the arcs that block, the last must leave, or degenerate pivots could go round for ever.
        leaving = min(reversed(cycle), key=lambda step: self.room(step[0], step[1]))
        pallets = self.room(leaving[0], leaving[1])
        for i, way, _ in cycle:
            self.flow[i] += way * pallets
        if leaving in down:
            self.rehang(tail, head, entering, leaving[2])
        elif leaving in up:
            self.rehang(head, tail, entering, leaving[2])

    def rehang(self, top: str, parent: str, link: int, old_top: str) -> None:
        """Cuts off the subtree of old_top, and hangs it from a new parent by one of its sites."""
        site = top
        while parent != old_top:
            above, above_link = self.parent[site], self.link[site]
            del self.children[above][site]
            self.children[parent][site] = None
            self.parent[site], self.link[site] = parent, link
            site, parent, link = above, site, above_link
        moved = [top]
        for site in moved:
            arc, above = self.arcs[self.link[site]], self.parent[site]
            self.price[site] = self.price[above] + (arc.cost if arc.destination == site else -arc.cost)
            self.depth[site] = self.depth[above] + 1
            moved.extend(self.children[site])


def cheapest_flow(arcs: list[Arc], supplies: dict[str, int]) -> list[int]:
    simplex = Simplex(arcs, supplies)
    count = len(simplex.arcs)
    size = isqrt(count) + 1
    improved = True
    while improved:
        improved = False
        for start in range(0, count, size):
            best = max(range(start, min(start + size, count)), key=simplex.gain)
            if simplex.gain(best) > 0:
                simplex.pivot(best)
                improved = True
    if any(simplex.flow[len(arcs) :]):
        raise ValueError("no flow meets the supplies")
    return simplex.flow[: len(arcs)]


def residual_distances(arcs: list[Arc], flow: dict[str, int]) -> dict[str, int]:
    """Shortest distances in the residual network of an optimal flow, which has no negative cycle."""
    steps: dict[str, list[tuple[str, int]]] = defaultdict(list)
    for arc in arcs:
        if flow[arc.lane_id] < arc.upper:
            steps[arc.origin].append((arc.destination, arc.cost))
        if flow[arc.lane_id] > arc.lower:
            steps[arc.destination].append((arc.origin, -arc.cost))
    distance = {site: 0 for arc in arcs for site in (arc.origin, arc.destination)}
    queue, queued = deque(distance), set(distance)
    while queue:
        site = queue.popleft()
        queued.remove(site)
        for other, cost in steps[site]:
            if distance[site] + cost < distance[other]:
                distance[other] = distance[site] + cost
                if other not in queued:
                    queued.add(other)
                    queue.append(other)
    return distance
