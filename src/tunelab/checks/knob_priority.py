"""Visible checks for lesson 1."""

import itertools
from typing import Any

import numpy as np

from tunelab.checks import Answer, Mistake, Result, either, exercise, recorded
from tunelab.checks.logs import Setting, logged_settings
from tunelab.checks.watch import is_students


def _lists_the_grid(function: Any) -> bool:
    """Read from the code, since a grid large enough to show it would exhaust the memory."""
    names = function.__code__.co_names if is_students(function) else ()
    is_imported = bool(names) and function.__globals__.get("product") is itertools.product
    return "product" in names and (is_imported or "itertools" in names)


@exercise
def grid_size(answer: Answer) -> str:
    result = answer({"width": [16, 32, 64, 128], "epochs": [5, 10, 20]})
    result.expect_both(
        lambda: answer({"width": [16, 32], "depth": [1], "init": ["he", "zero"], "epochs": [1, 2]}),
        (12, 8),
        ((7, 7), "the knobs' counts are added.", "A grid pairs every width with every epoch."),
        ((2, 4), "the knobs are counted, not the settings.", "A setting is one combination."),
        ((30, 600), "the knobs' names are measured, not their lists.", "A loop gives only keys."),
        ((either(4, 3), 2), "only one knob's values are counted.", "Every knob has an effect."),
        ((4, 16), "(name, values) pairs are measured, not lists.", "Every pair has length 2."),
        ((either(16, 9), 16), "every knob gets the same count.", "The lists differ in length."),
    )
    result.forbid(type(result.value) is float, "the count is a float.", "It must be an integer.")
    answer({"depth": [1, 2, 3]}).expect(3)
    if _lists_the_grid(answer.function):
        answer.advice = (
            "Before you go on: it lists every setting in order to count them. The next cell's grid "
            "has ten million, which can fill your memory. Can you count without listing?"
        )
    return "counts the grid for one, two and four knobs."


@exercise
def vary_one(answer: Answer) -> str:
    default, low, high = ({"width": width, "depth": 1} for width in (32, 8, 64))
    shared = [low, low], "every entry is the same dict.", "Each turn overwrites the one before."
    bare = [{"width": 64}, {"width": 8}], "the other knobs are dropped.", "A setting has them all."
    answer(default, "width", [64, 8]).expect([high, low], shared, bare)
    answer({"depth": 1}, "depth", [0, 1, 2]).expect([{"depth": 0}, {"depth": 1}, {"depth": 2}])
    answer({"depth": 1}, "dropout", [0.5]).expect([{"depth": 1, "dropout": 0.5}])
    return "changes one knob, keeps the rest, and leaves the default alone."


@exercise
def main_effect(answer: Answer) -> str:
    scores = np.array([[1.0, 2.0, 6.0], [7.0, 8.0, 6.0]])
    columns = either([-1, 0, 1], [4, 5, 6]), either([-3.5, -0.5, 4], [2.5, 5.5, 10])
    sums, means = (either([-6, 6], [4, 16]), either([-15, 15], [-3, 27])), ([3, 7], [1, 11])
    answer(scores, 0).expect_both(
        lambda: answer(np.array([[2.0, 0.0, 1.0], [3.0, 11.0, 19.0]]), 0),
        ([-2.0, 2.0], [-5.0, 5.0]),
        (columns, "the knob's own axis is averaged away.", "Its two values need an entry each."),
        (means, "these are mean scores, not effects.", "An effect is measured from the average."),
        (sums, "the scores are summed, not averaged.", "Effects would grow with the sweep."),
        steps="the two values' mean scores are 3 and 7, and the grand mean is 5.",
    )
    mixed = "reshaping mixes the knob's values.", "`reshape` cuts new rows, and moves no axis."
    answer(scores, 1).expect([-1.0, 0.0, 1.0], ([-3.5, 1.5, 2], *mixed))
    for axis, expected in enumerate([[-3.0, 3.0], [-2.0, 0.0, 2.0], [-0.5, 0.5]]):
        result = answer(np.arange(12.0).reshape(2, 3, 2), axis)
        both = "This sweep has three knobs, so there are two other axes to average over."
        result.forbid(np.ndim(result.value) > 1, "only one of the other axes is averaged.", both)
        result.expect(expected)
    answer(np.array([1.0, 2.0, 6.0]), 0).expect([-2.0, -1.0, 3.0])
    answer(np.arange(4.0).reshape(1, 2, 1, 2), 3).expect([-0.5, 0.5])
    return "right along each axis, for sweeps of one to four knobs."


@exercise
def variance_share(answer: Answer) -> str:
    share, fewer = np.array([0.8, 32 / 143]), np.array([3 / 4, 11 / 12])
    samples = either([2, 1.5] * share, fewer * share, [2, 1.5] * fewer * share)
    answer(np.array([-2.0, 2.0]), np.array([[0.0, 2.0], [4.0, 6.0]])).expect_both(
        lambda: answer(np.array([-0.2, 0.0, 0.2]), np.arange(12).reshape(2, 3, 2) / 10),
        share,
        (share**0.5, "standard deviations are compared, not variances.", "Only variances add up."),
        (samples, "a variance divides by n - 1.", "Here both divide by their number of entries."),
        (share / [2, 4], "sums of squares are compared, not means.", "The arrays differ in size."),
        steps="the effect's variance is 4, and that of all the scores is 5.",
    )
    answer(np.array([-1.0, 1.0]), np.array([3.0, 5.0])).expect(1.0)
    rows = (0.0, "equal rows are taken for equal scores.", "These scores differ within each row.")
    answer(np.array([-1.0, 1.0]), np.array([[3.0, 5.0], [3.0, 5.0]])).expect(1.0, rows)
    flat = answer.attempt(ZeroDivisionError, np.zeros(2), np.full((2, 3), 0.5))
    if flat is None or flat.matches(np.nan):
        detail = "When no knob changes anything, the share must still be a number."
        raise Mistake("equal scores give 0 divided by 0.", detail)
    flat.expect(0.0, (..., "equal scores get a share.", "There is no variance to explain."))
    return "right on four sweeps, and on one where all the scores are equal."


@exercise
def interaction(answer: Answer) -> str:
    scores = np.array([[[1.0, 2.0], [3.0, 8.0]], [[7.0, 0.0], [2.0, 19.0]]])
    grand, left = np.array([[[3.5]], [[7]]]), np.multiply.outer([1.0, 6.0], [[1, -1], [-1, 1]])
    rows, columns = np.array([[[-2], [2]], [[-3.5], [3.5]]]), np.c_[[-1.5, -2.5], [1.5, 2.5]]
    one_knob, across = either(left + rows, left + columns[:, None]), rows - rows.swapaxes(1, 2)
    swapped = left + across + columns[:, None] - columns[..., None]
    answer(scores[0]).expect_both(
        lambda: answer(scores[1]),
        left,
        (left - grand, "the grand mean is taken off twice.", "Row and column means both hold it."),
        (left - 2 * grand, "means are taken off in place of effects.", "Effects add up to zero."),
        (left + grand, "the grand mean is left in.", "What no knob explains should average zero."),
        (swapped, "the row means and column means are swapped.", "Which way does each `axis` run?"),
        (one_knob, "only one knob's main effect is taken off.", "Rows and columns each have one."),
        (scores - left, "this is what the main effects explain.", "What do they leave over?"),
        steps="the grand mean is 3.5, the rows' effects are ±2, and the columns' are ±1.5.",
    )
    answer(np.array([[1.0, 2.0, 6.0], [7.0, 8.0, 6.0]])).expect([[-1, -1, 2], [1, 1, -2]])
    answer(np.array([[0.1, 0.2], [0.3, 0.4], [0.8, 0.9]])).expect(np.zeros((3, 2)))
    return "finds an interaction where there is one, and none where the knobs just add."


@exercise
def staged_search(answer: Answer) -> str:
    def objective(setting: Setting) -> int:
        """gives a + b."""
        return setting["a"] + setting["b"]

    def search(a: int, plan: Setting, budget: int) -> tuple[Result, list[Any]]:
        calls: list[Setting] = []
        result = answer(recorded(objective, calls), {"a": a, "b": 1}, plan, budget)
        return result, [(each["a"], each["b"]) for each in logged_settings(result, calls)]

    def log(*trials: tuple[int, int]) -> list[tuple[Setting, int]]:
        return [({"a": a, "b": b}, a + b) for a, b in trials]

    result, tried = search(1, {"a": [5, 2], "b": [3]}, 9)
    unscored = "Without its score, no change can be seen to help."
    best = "In the first stage a = 5 scored highest, so the second stage must keep it."
    result.forbid(tried[0] != (1, 1), "the starting setting is not the first trial.", unscored)
    result.forbid(tried[-1] == (2, 3), "a stage hands on its last value, not its best.", best)
    result.forbid(tried[-1] == (1, 3), "the best value is not carried into the next stage.", best)
    result.expect(log((1, 1), (5, 1), (2, 1), (5, 3)))
    for budget in (4, 2, 1):
        result, tried = search(1, {"b": [2, 3], "a": [2, 3, 4]}, budget)
        spent = f"That is {len(tried)} trials for a budget of {budget}. The start counts too."
        result.forbid(len(tried) > budget, "the budget is overspent.", spent)
        result.expect(log((1, 1), (1, 2), (1, 3), (2, 3))[:budget])
    result, tried = search(1, {"a": [5, 1], "b": [1, 2]}, 3)
    result.forbid(len(set(tried)) < len(tried), "a setting is tried twice.", "Its score is known.")
    short = "a skipped setting cuts the search short.", "A skipped repeat uses none of the budget."
    result.expect(log((1, 1), (5, 1), (5, 2)), (log((1, 1), (5, 1)), *short))
    for a, values in ((-9, [-5, -7]), (-5, [-9, -7])):
        result, tried = search(a, {"a": values, "b": [2]}, 9)
        best = "a = -5 scored highest. Scores can be negative, and the start can be the best."
        result.forbid(tried[-1] != (-5, 2), "the best score so far is not the one to beat.", best)
    first_two = [({"a": 1, "b": 1}, 7), ({"a": 2, "b": 1}, 7)]
    tie = "a tie replaces the best setting.", "Every trial here scores 7, so none beats the start."
    result = answer(lambda setting: 7, {"a": 1, "b": 1}, {"a": [2], "b": [3]}, 9)
    kept, moved = ([*first_two, ({"a": a, "b": 3}, 7)] for a in (1, 2))
    result.expect(kept, (moved, *tie))
    return "follows the plan, keeps the best, never repeats a trial, and stops on budget."
