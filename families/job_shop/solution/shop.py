"""Builds schedules by placing one operation after another."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple


class Operation(NamedTuple):
    order_id: str
    step: int
    machine: str
    minutes: int
    wait: int


@dataclass
class Job:
    release: int
    material: str
    operations: list[Operation]


@dataclass
class Shop:
    jobs: dict[str, Job]
    stops: dict[str, list[tuple[int, int]]]  # by machine, in order of time
    changeovers: dict[str, int]  # by machine


class Schedule:
    """Grows only at the end of each machine's line."""

    def __init__(self, shop: Shop) -> None:
        self.shop = shop
        self.starts: dict[Operation, int] = {}
        self.left = {order: list(job.operations) for order, job in shop.jobs.items()}
        self.ready = {order: job.release for order, job in shop.jobs.items()}
        self.free: dict[str, int] = defaultdict(int)
        self.mounted: dict[str, str] = {}

    def earliest(self, order: str) -> int:
        _, _, machine, minutes, _ = self.left[order][0]
        material = self.shop.jobs[order].material
        changeover = 0 if self.mounted.get(machine, material) == material else self.shop.changeovers[machine]
        start = max(self.ready[order], self.free[machine] + changeover)
        for stop, resume in self.shop.stops[machine]:
            if start < resume and start + minutes > stop:
                start = resume
        return start

    def place(self, order: str) -> None:
        start = self.earliest(order)
        operation = self.left[order].pop(0)
        if not self.left[order]:
            del self.left[order]
        self.starts[operation] = start
        self.free[operation.machine] = start + operation.minutes
        self.ready[order] = start + operation.minutes + operation.wait
        self.mounted[operation.machine] = self.shop.jobs[order].material

    def makespan(self) -> int:
        return max(self.free.values())


def serial(shop: Shop, queue: list[str]) -> Schedule:
    schedule = Schedule(shop)
    for order in queue:
        while order in schedule.left:
            schedule.place(order)
    return schedule


def work(operations: list[Operation]) -> int:
    return sum(operation.minutes + operation.wait for operation in operations)


# How urgent an order is, given the operations that it has left.
URGENCIES: list[Callable[[list[Operation]], int]] = [work, lambda left: work(left[1:]), len]


def dispatch(shop: Shop, urgency: Callable[[list[Operation]], int]) -> Schedule:
    """Starts whatever can start first, and of several the most urgent."""
    schedule = Schedule(shop)
    while schedule.left:
        starts = {order: schedule.earliest(order) for order in schedule.left}
        now = min(starts.values())
        _, chosen = min((-urgency(schedule.left[order]), order) for order, start in starts.items() if start == now)
        schedule.place(chosen)
    return schedule
