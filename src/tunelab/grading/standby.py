"""Keep a pool ready in the formgrader, since starting one takes longer than grading one student."""

import contextlib
import pickle
import threading
from collections.abc import Iterator
from pathlib import Path

from tunelab.grading.pool import Pool
from tunelab.notebook.assignment import Plan

IDLE_SECONDS = 600

_waiting: dict[bytes, tuple[Pool, threading.Timer]] = {}  # at most one


@contextlib.contextmanager
def pool_for(root: Path, plan: Plan, basis: object, workers: int, keep: bool) -> Iterator[Pool]:
    """The waiting pool if nothing that a grade rests on has changed, and otherwise a new one."""
    key = pickle.dumps((root, plan, repr(basis), workers))
    pool = _take(key)
    for other in list(_waiting):
        _dismiss(other)
    pool = pool or Pool(root, plan, workers)
    with contextlib.ExitStack() as ending:
        ending.callback(pool.close)
        yield pool
        if keep:
            ending.pop_all()
            timer = threading.Timer(IDLE_SECONDS, _dismiss, [key])
            timer.daemon = True
            _waiting[key] = pool, timer
            timer.start()


def _take(key: bytes) -> Pool | None:
    pool, timer = _waiting.pop(key, (None, None))
    if timer:
        timer.cancel()
    return pool


def _dismiss(key: bytes) -> None:
    if pool := _take(key):
        pool.close()
