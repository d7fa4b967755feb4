"""Visible checks for lesson 5."""

from collections import Counter
from functools import partial
from typing import Any

import numpy as np

from tunelab.checks import Answer, Result, either, exercise, recorded
from tunelab.checks.logs import Setting, require_rng


@exercise
def holdout_split(answer: Answer) -> str:
    exact = "The size must be exact, and only the choice of rows is left to chance."
    for n, share, size in ((100, 0.2, 20), (9, 0.3, 3), (7, 0.6, 4)):
        result = answer(n, share, np.random.default_rng(0))
        held = len(_partition(result, n, 2)[1])
        sizes = f"{share} of {n} rows is {share * n:g}, and the second part has {held}."
        result.forbid(held == n - size, "the two parts are swapped.", sizes)
        is_near = abs(held - size) == 1 and n < 100  # the first size needs no rounding
        result.forbid(is_near, "the held-out size is not rounded to the nearest row.", sizes)
        if held != size:
            result.mistake_if(..., "the number of rows held out is wrong.", f"{sizes} {exact}")
    require_rng(partial(answer, 100, 0.4), _groups)
    return "two parts of the right sizes, with every row in just one, drawn by `rng`."


@exercise
def k_fold(answer: Answer) -> str:
    for n, k in ((60, 3), (11, 4), (9, 4), (5, 5), (7, 2)):
        result = answer(n, k, np.random.default_rng(0))
        sizes = [len(fold) for fold in _partition(result, n, k)]
        detail = f"They are {sizes}. Each fold has one vote, so a small one's rows count too much."
        result.forbid(np.ptp(sizes) > 1, "the folds' sizes differ by more than one.", detail)
    require_rng(partial(answer, 90, 3), _groups)
    return "every row is in one fold, the sizes are even, and `rng` does the shuffling."


@exercise
def stratified_folds(answer: Answer) -> str:
    two_classes = np.arange(120) % 3 // 2
    three_classes = np.array([7, 2, 2, 7, -1, 2, 7, 7, 2, -1, 2, 7])
    for y, k in ((two_classes, 10), (three_classes, 4), (np.arange(70) % 7, 3)):
        result = answer(y, k, np.random.default_rng(0))
        folds = _partition(result, len(y), k, y)
        for label in np.unique(y):
            counts = [int(np.sum(y[fold] == label)) for fold in folds]
            detail = f"The folds hold {counts} rows of class {label}, so some are harder."
            result.forbid(np.ptp(counts) > 1, "a class is spread unevenly.", detail)
        uneven = np.ptp([len(fold) for fold in folds]) > 1
        detail = "Each class is spread evenly, but the folds' sizes differ by more than one."
        result.forbid(uneven, "the classes' spare rows pile up in the same folds.", detail)
    require_rng(partial(answer, two_classes, 3), _groups)
    return "every class is spread evenly, rare ones too, over shuffled folds of even size."


@exercise
def cross_validate(answer: Answer) -> str:
    y = np.array([1.0, 2.0, 4.0, 8.0, 16.0])  # each set of these targets has its own sum
    calls: list[Any] = []

    def fit(setting: Setting, x: Any, y: Any) -> float:
        """gives the setting's scale times the sum of its y."""
        return setting["scale"] * float(np.sum(y))

    def score(model: float, x: Any, y: Any) -> float:
        """adds the sum of its y to that, so a score shows which rows were used."""
        return model + float(np.sum(y))

    def run(x: np.ndarray, *folds: list[int], scale: float = 100) -> Result:
        stand_ins = recorded(fit, calls), recorded(score, calls)
        result = answer(*stand_ins, {"scale": scale}, x, y, [np.array(fold) for fold in folds])
        pairs = ((x, np.asarray(y)) for _, x, y in calls)
        aligned = all(np.array_equal(x, -y) or np.array_equal(x, np.c_[-y, y]) for x, y in pairs)
        detail = "`fit` and `score` need one whole row of x for each target, in the same order."
        result.forbid(not aligned, "the rows of x and y no longer match.", detail)
        return result

    seen = either([2222, 2929, 1111], [909, 202, 2020], [2231, 2931, 1131])
    few = "Each model then learns from only a small part of the data."
    rest = "Train on every row that is not in this fold, whatever the other folds hold."
    masked = either([1809, 802, 520], [809, 902, 820])
    run(-y, [3, 0], [1], [2, 4]).expect(
        [2209, 2902, 1120],
        ([3109, 3102, 3120], "the model is fitted on all the rows.", "The fold must stay unseen."),
        ([922, 229, 2011], "the fold is trained on, and the rest is scored.", few),
        (seen, "the model is scored on the rows that it was fitted on.", "That flatters it."),
        (6231 / 3, "the folds' scores are averaged.", "The caller needs each, to see the spread."),
        ([2209, 2002, 20], "rows held out earlier never come back.", "Each fold starts afresh."),
        (masked, "integers are used as a mask.", "Only booleans can be a mask, or take a `~`."),
    )
    others = ([218, 1802], "the training rows are taken from the other folds.", rest)
    run(-y, [4, 1], [1]).expect([1318, 2902], others)
    run(np.column_stack([-y, y]), [2, 0], [4, 3, 1], scale=-0.25).expect([-1.5, 24.75])
    return "scores each fold with a model fitted on all the other rows, and on those alone."


@exercise
def select_and_refit(answer: Answer) -> str:
    fitted: list[Any] = []  # the first two runs may add one call each

    def fit(setting: Setting, x: Any, y: Any) -> list[float]:
        """gives [degree, sum of x, sum of y] as its model, to show what it was fitted on."""
        return [setting["degree"] if setting else 0, float(np.sum(x)), float(np.sum(y))]

    def run(*scores: list[float]) -> list[Result]:
        def validate(setting: Setting) -> np.ndarray:
            return np.array(scores[setting["degree"] - 1], float)

        validate.__doc__ = f"gives these folds' scores for the degrees in turn: {list(scores)}."
        settings = [{"degree": index + 1} for index in range(len(scores))]
        result = answer(validate, recorded(fit, fitted), settings, np.arange(5.0), np.ones(5))
        return result.parts("setting", "score", "model")

    setting, score, model = run([1, 2, 3], [4, 5, 9], [0, 0, 12], [5, 6, 4])
    lucky = ({"degree": 3}, {"degree": 1}), "one fold decides.", "All folds must count alike."
    setting.expect_both(lambda: run([0, 0, 9], [5, 5, 5], [1, 1, 1])[0], [{"degree": 2}] * 2, lucky)
    score.expect(6.0, (..., "the score is not the winner's mean.", "Its folds scored 4, 5 and 9."))
    last = [4, 10, 5], "the last setting is refitted, not the best.", "Which one is `fit` given?"
    other = ..., "the model is not the winner, fitted on all the rows.", "What is `fit` given?"
    model.expect([2, 10, 5], last, other)
    model.forbid(len(fitted) > 2, "`fit` is called more than once.", "A fit can take hours.")
    setting, score, model = run([-9, -7], [-3, -4], [-6, -8])
    minus = "Here every score is below 0. Does your best so far start too high for that?"
    setting.expect({"degree": 2}, (..., "negative scores are mishandled.", minus))
    score.expect(-3.5)
    model.expect([2, 10, 5])
    tie = ({"degree": 2}, "a tie goes to the later setting.", "Both have a mean of 2 here.")
    run([1, 3], [2, 2])[0].expect({"degree": 1}, tie)
    for part, due in zip(run([1], [2], [7]), ({"degree": 3}, 7.0, [3, 10, 5])):
        part.expect(due)
    return "picks the best mean, keeps the first of a tie, and refits once on all the rows."


@exercise
def top_features(answer: Answer) -> str:
    def run(x: np.ndarray, y: list[int], count: int) -> tuple[Result, set[int]]:
        result = answer(x, np.array(y), count)
        detail = "The caller will use the result as `x[:, columns]`, on new rows too."
        is_table = isinstance(result.value, np.ndarray) and result.value.shape == (len(x), count)
        result.forbid(is_table, "the columns themselves are returned.", detail)
        result.array(count)
        are_floats = np.asarray(result.value).dtype.kind == "f"
        result.forbid(are_floats, "these are not column numbers.", detail)
        last = f"x has the columns 0 to {x.shape[1] - 1}. Is y itself among those that you rank?"
        result.forbid(x.shape[1] in result.value, "a column number lies past the end of x.", last)
        return result, set(result.value)

    # The columns share a mean and a spread, so the sum of the last two rows ranks them.
    x = np.array([[2, 4, -7, 1], [-7, 1, 2, 4], [1, 2, 4, -7], [2, -7, 4, 1], [4, -7, 1, 2]]).T
    result, columns = run(x * 1.0, [0, 0, 1, 1], 2)
    other = np.array([[2, 9, 8, 3, 2], [4, 9, 3, 2, 6], [2, 7, 9, 6, 7], [8, 4, 7, 1, 8]], float).T
    if columns != {1, 3} and run(other, [1, 0, 0, 1, 0], 2)[1] == {0, 2}:  # as both of these give
        end = "Which end of a sorted array holds the largest?"
        result.forbid(columns == {0, 2}, "the lowest correlations are kept.", end)
        unsigned = "That is a fair way to screen, but not the one in the statement."
        result.forbid(columns == {0, 1}, "the correlation's sign is dropped.", unsigned)
    result.require(columns == {1, 3}, "columns 1 and 3, in any order")
    for shift, factor in ((100.0, 1), (-100.0, 1), (0, 0.01), (0, 100.0)):
        headline = f"a column's {'mean affects' if shift else 'units affect'} its rank."
        result, _ = run(x * [1, factor, 1, 1, 1] + [0, shift, 0, 0, 0], [0, 0, 1, 1], 1)
        result.expect([1], (..., headline, "Shifting or scaling column 1 keeps its correlation."))
    for count, best in ((1, {3}), (2, {1, 3}), (3, {0, 1, 3})):
        result, columns = run(other, [1, 0, 0, 1, 0], count)
        result.require(columns == best, f"columns {sorted(best)}, in any order")
    return "keeps the highest correlations, whatever the columns' means and units."


@exercise
def corrected_t(answer: Answer) -> str:
    mean, var, splits, ratio = np.array([[5, 3], [16, 38 / 3], [3, 4], [1 / 4, 1 / 7]])

    def t(variance: Any = var, count: Any = splits, rows: Any = ratio) -> Any:
        return mean / (variance * (1 / count + rows)) ** 0.5

    answer(np.array([1.0, 5.0, 9.0]), 80, 20).expect_both(
        lambda: answer(np.array([1.0, 3.0, 8.0, 0.0]), 70, 10),
        t(),
        (t(rows=0), "this is the uncorrected t.", "It ignores the rows that the splits share."),
        (t(var - var / splits), "the variance divides by J, not J - 1.", "It comes out too low."),
        (t(count=splits - 1), "the bracket has J - 1 in place of J.", "All J splits count there."),
        steps="the mean is 5, the variance 16, and the bracket 0.5833.",
    )
    unsigned = (2.0, "the sign is lost.", "The sign says which model is ahead.")
    answer(np.array([-0.04, 0.0, -0.04, 0.0, -0.07]), 80, 4).expect(-2.0, unsigned)
    answer(np.array([1.0, 3.0]), 10, 5).expect(2**0.5)
    return "right for two to five splits, whichever model is ahead."


def _partition(result: Result, n: int, count: int, y: np.ndarray | None = None) -> list[np.ndarray]:
    """The result as `count` arrays of row numbers, which hold each of `n` rows once."""
    expected = f"{count} arrays of row numbers, which are integers from 0 to {n - 1}"
    if not (result.is_sequence and len(result.value) and all(map(_is_flat, result.value))):
        raise result.mistake("the result is not a flat array for each part.", f"Give {expected}.")
    parts = [np.asarray(part) for part in result.value]
    kinds = {part.dtype.kind for part in parts if part.size}
    result.forbid("b" in kinds, "these are masks, not row numbers.", "A row number is an integer.")
    result.forbid("f" in kinds, "the row numbers are floats.", "They cannot index an array.")
    rows = np.concatenate(parts).tolist()
    if y is not None:
        labels, counts = np.unique(y, return_counts=True)
        whole = "The caller will use the numbers on the whole of x and y."
        result.forbid(sorted(rows) == sorted(y), "the folds hold labels, not row numbers.", whole)
        restart = Counter(rows) == Counter(place for size in counts for place in range(size))
        result.forbid(restart, "rows are numbered within their class.", whole)
        # A smaller class also vanishes if spare rows are dropped.
        used = y[np.isin(range(n), rows)]
        lost = set(labels[counts >= count]) - set(used) or list(used) == list(y[y >= 0]) != [*y]
        result.forbid(lost, "a whole class is left out.", "Labels need not be 0, 1, 2 and so on.")
    strays = kinds - {"i", "u"} or set(rows) - set(range(n))
    result.forbid(strays, "some of these are not row numbers.", f"Rows run from 0 to {n - 1}.")
    twice = "Each row belongs in one part only. Do two parts overlap, or are they the same list?"
    result.forbid(len(set(rows)) < len(rows), "a row appears more than once.", twice)
    result.forbid(len(rows) < n, "some rows are left out.", f"Only {len(rows)} of {n} are used.")
    if len(parts) != count:
        raise result.wrong(expected, (parts, [[]] * count))
    return [part.astype(int) for part in parts]


def _is_flat(part: Any) -> bool:
    return isinstance(part, (list, tuple, np.ndarray)) and all(map(np.isscalar, part))


def _groups(parts: Any) -> frozenset[frozenset[int]]:
    return frozenset(frozenset(part) for part in parts)
