"""One line of the timing table, and the stopwatch."""

import time
from collections.abc import Callable
from typing import NamedTuple


class Row(NamedTuple):
    name: str
    ours: float
    baseline: float | None = None
    note: str = ""

    def __str__(self) -> str:
        beside = (
            f"{self.baseline:.3g} | {self.baseline / self.ours:.1f}x" if self.baseline else " | "
        )
        return f"| {self.name} | {self.ours:.3g} | {beside} | {self.note} |"


def seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start
