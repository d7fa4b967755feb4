"""What several exercises are held to: a true log of trials, and draws that come from `rng`."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tunelab.checks.answer import Result
from tunelab.checks.values import same

Setting = dict[str, Any]


def logged_settings(result: Result, calls: Sequence[Setting]) -> list[Setting]:
    """The log's settings, once it is known to have an entry for each of `objective`'s `calls`."""
    log: Any = result.value if isinstance(result.value, (list, tuple)) else [None]
    are_pairs = all(isinstance(trial, (list, tuple)) and len(trial) == 2 for trial in log)
    if log and are_pairs and all(isinstance(score, dict) for _, score in log):
        raise result.mistake("each pair is back to front.", "The setting comes first.")
    if not (are_pairs and all(isinstance(setting, dict) for setting, _ in log)):
        raise result.mistake("this is not a log.", "A log is a list of (setting, score) pairs.")
    result.forbid(not calls, "no trial is run.", "Only `objective` can score a setting.")
    logged = [setting for setting, _ in log]
    all_logged = all(call in logged for call in calls)
    if len(calls) > len(logged):
        ran = f"`objective` ran {len(calls)} times, but the log has length {len(logged)}."
        result.forbid(all_logged, "`objective` is called more than once for a trial.", ran)
        raise result.mistake("some trials are missing from the log.", ran)
    result.require(len(calls) == len(logged), "one call of `objective` for each entry")
    edited = "The log holds a dict that your code goes on editing, so it no longer shows what ran."
    is_stale = not all_logged and all(setting in calls for setting in logged)
    result.forbid(is_stale, "logged settings change afterwards.", edited)
    return logged


def require_rng(draw: Callable[[Any], Result], view: Callable[[Any], Any] = list) -> None:
    """The `view` of a result must depend on the generator, and on nothing else."""
    results = [draw(np.random.default_rng(seed)) for seed in (1, 1, 2)]
    first, again, other = (view(result.value) for result in results)
    repeat = "The same seed gave two results, so nobody could repeat yours. Is it from `np.random`?"
    vary = "Two seeds gave the same result. Is anything drawn, and by the generator passed in?"
    results[0].forbid(not same(first, again), "the draws do not come from `rng`.", repeat)
    if same(first, other, 1e-12):
        only_order = not same(results[0].value, results[2].value, 1e-12)
        order = "Two seeds picked the same items, in another order. The pick itself must be random."
        results[0].forbid(only_order, "`rng` only shuffles what is already chosen.", order)
        raise results[0].mistake("`rng` makes no difference to the result.", vary)
