"""How to cut a group of equally shaped runs into stacks, and whether to share them out."""

import math
from collections.abc import Sequence
from itertools import pairwise

from tunelab.data import Split
from tunelab.models import threads
from tunelab.models.settings import Settings

# A stack with more numbers than this in play falls out of the processor's cache.
STACK_NUMBERS = 150_000
# Threads wait for each other between calls to NumPy, so taller stacks pay in spite of the cache,
# and a second thread is a loss unless each call has this many multiplications to do.
THREADED_STACK_NUMBERS = 400_000
FEWEST_THREADED_PRODUCTS = 90_000
CALLS_PER_LAYER = 8

Stacks = list[Sequence[Settings]]


def cut(group: Sequence[Settings], sizes: Sequence[int], split: Split) -> tuple[Stacks, bool]:
    """The stacks, and whether two threads should share them."""
    weights = sum(fan_in * fan_out for fan_in, fan_out in pairwise(sizes))
    batch_size = int(group[0].batch_size)  # a NumPy integer could overflow
    numbers = weights + sum(sizes) * batch_size // 4
    pairs = math.ceil(len(group) * numbers / (2 * THREADED_STACK_NUMBERS))
    for_two = _dealt(group, 2 * pairs)
    examples = min(batch_size, len(split.x_train))
    if len(for_two) > 1 and _is_heavy(for_two[1], weights * examples) and threads.has_idle_core():
        return for_two, True
    return _dealt(group, math.ceil(len(group) * numbers / STACK_NUMBERS)), False


def _dealt(group: Sequence[Settings], stacks: int) -> Stacks:
    return [group[first::stacks] for first in range(min(len(group), stacks))]


def _is_heavy(stack: Sequence[Settings], products_a_run: int) -> bool:
    draws = len({run.dropout_seed for run in stack}) * any(run.dropout for run in stack)
    calls = CALLS_PER_LAYER * (stack[0].depth + 1) + draws
    return len(stack) * products_a_run / calls >= FEWEST_THREADED_PRODUCTS
