"""Visible checks for lesson 7."""

import numpy as np

from tunelab.checks import Answer, Mistake, either, exercise


@exercise
def condition_number(answer: Answer) -> str:
    result = answer(np.array([[1.0, 3.0], [1.0, -3.0]]))
    tilted = answer(np.array([[3.0, 2.0], [2.0, 3.0]]))
    if abs(result.array()) > 1e12:
        tilted.mistake_if(2.6, "the arrays are multiplied entry by entry.", "`*` pairs up entries.")
        raise result.mistake("the columns are centred first.", "That wipes out the bias column.")
    negative = "A bowl bends upwards in every direction, so none is negative. Did you use `x`?"
    result.forbid(result.array() < 0, "these are not the curvature's eigenvalues.", negative)
    result.expect_both(
        lambda: tilted,
        (9.0, 25.0),
        ((3, 5), "this is the square root of the condition number.", "Is it that of `x` itself?"),
        ((9, 1), "the columns are measured one at a time.", "A diagonal is not the eigenvalues."),
        ((9, 1 / 25), "the eigenvalues are taken to be sorted.", "Not every routine sorts them."),
    )
    result = answer(np.array([[0.2, 0.0], [0.0, 0.1], [0.0, 0.0]]))
    flat = "The curvature has a row and a column for each weight, not for each house."
    result.forbid(abs(result.array()) > 1e12, "the product is the wrong way round.", flat)
    result.expect(4.0, (0.25, "the eigenvalues are taken to be sorted.", "They come in any order."))
    answer(np.diag([2.0, 10.0, 1.0, 5.0])).expect(100.0)
    answer(np.array([[2.0], [5.0]])).expect(1.0)
    return "right for straight and diagonal valleys, with one to four weights."


@exercise
def fit_scaler(answer: Answer) -> str:
    x = np.array([[1.0, -8.0], [1.0, 0.0], [1.0, 0.0], [1.0, 0.0], [6.0, 3.0]])
    mean, spread = [2.0, -1.0], np.sqrt([4, 13.6])
    result, due = answer(x, "z-score"), np.array([[mean, spread], [[8, 14.6], [14, 622.24**0.5]]])
    data = "Without those two, rows that come later cannot be scaled in the same way."
    result.mistake_if((x - mean) / spread, "this is the scaled data, not shift and scale.", data)
    shift, _ = result.parts("shift", "scale")
    own = "Each column has its own unit, so it needs its own shift and scale."
    shift.mistake_if(either(0.5, [0.5, 0.5]), "one statistic is taken over the whole array.", own)
    shift.mistake_if(x.mean(axis=1), "the statistics are taken for each row.", own)
    sample = "the standard deviation divides by n - 1.", "This exercise's divides by n."
    squared = due ** [[1], [2]], "the scale is the variance.", "A variance is in squared units."
    known = (due * [[1], [1.25**0.5]], *sample), squared
    result.expect_both(lambda: answer(x**2, "z-score"), due, *known)
    by_top = "the column is divided by its maximum, not by the range."
    for method, centre, width, headline in (
        ("min-max", [1.0, -8.0], [5.0, 11.0], by_top),
        ("mean", mean, [5.0, 11.0], by_top),
        ("max", [0.0, 0.0], [6.0, 8.0], "large negative values are overlooked."),
    ):
        top = (centre, [6, 3]), headline, "Try it by hand on the column that holds -8."
        other = ..., "one method's shift or scale is wrong.", f"Read the row for {method!r} again."
        answer(x, method).expect((centre, width), top, other)
    answer(np.array([[0.001], [0.003]]), "z-score").expect(([0.002], [0.001]))
    x = np.array([[1.0, 2.0, 0.0, -5.0], [1.0, 6.0, 0.0, -5.0]])
    constant = (..., "a constant column is not left alone.", "No method may shift or scale it.")
    for method, at, by in (("z-score", 4, 2), ("min-max", 2, 4), ("mean", 4, 4), ("max", 0, 6)):
        result = answer(x, method)
        shifts, scales = (part.array(4) for part in result.parts("shift", "scale"))
        result.forbid(0 in scales, "a constant column would be divided by zero.", "That makes NaN.")
        result.forbid(shifts[0] == 1, "the bias column is shifted to zero.", "It must keep its 1s.")
        result.expect(([0.0, float(at), 0.0, 0.0], [1.0, float(by), 1.0, 1.0]), constant)
    hidden = (..., "rounding hides a constant column.", "Its deviation comes out just above zero.")
    answer(np.full((3, 1), 0.1), "z-score").expect(([0.0], [1.0]), hidden)
    varies = ([0], [1]), "a column that varies is taken for constant.", "Its values differ by 2."
    answer(np.array([[1e6], [1e6 + 2]]), "min-max").expect(([1e6], [2.0]), varies)
    return "all four methods are right, and constant columns are left alone."


@exercise
def raw_weights(answer: Answer) -> str:
    data = either([10, 16], [10, 12], [-38, 12], [10, 1])
    as_data = data, either([1, 1, 4], [1, 4, -1], [18, 4, -1], [1, 1, -14])
    kept, scaled, lost = (([b, 3], [c, 0.25, -4]) for b, c in ((10, 1), (-14, 14), (-12, 20.75)))
    every = [-2, -9], [21.75, 21, 16.75]
    answer(*np.array([[10.0, 6.0], [0.0, 4.0], [1.0, 2.0]])).expect_both(
        lambda: answer(*np.array([[1.0, 1.0, -2.0], [0.0, -3.0, 5.0], [1.0, 4.0, 0.5]])),
        ([-2.0, 3.0], [21.75, 0.25, -4.0]),
        (as_data, "the weights are treated as data.", "As a column grows, its weight must shrink."),
        (kept, "the intercept is not corrected.", "It must make up for the features' shifts."),
        (scaled, "the intercept is corrected with the scaled weights.", "Shifts are in raw units."),
        (lost, "the old intercept is lost.", "The scaled model adds 10 to every prediction."),
        (every, "every weight gets the intercept's correction.", "A shift changes no slope."),
        steps="the slope is 3 per raw unit, and the shift of 4 is worth 12.",
    )
    answer(np.array([7.0]), np.zeros(1), np.ones(1)).expect([7.0])
    return "the raw weights predict just what the scaled ones did."


@exercise
def clip_tails(answer: Answer) -> str:
    train, own = np.r_[30.0, 10, 900, 20, 40], ([262.5, 25, 12.5], [-17, -5, 3])
    both_low = [10.3, 10.3, 10.1], [-9.99, -9.91, -9.91]
    tiny = either(([500, 25, 10.1], [-9.99, -5, -0.01]), both_low)
    upper, split = ([40, 25, 0], [-20, -5, -1]), ([470, 25, 15], [-9.5, -5, -0.5])
    shares, whole = ([0.75, 0.75, 0.25], [0.1, 0.1, 0.9]), ([40, 25, 20], [-10, -5, 0])
    answer(train, np.array([500.0, 25.0, 0.0]), 0.25).expect_both(
        lambda: answer(np.array([-10.0, 0.0]), np.array([-20.0, -5.0, 5.0]), 0.1),
        ([40.0, 25.0, 20.0], [-9.0, -5.0, -1.0]),
        (own, "the limits come from `values`.", "Only training rows may set them."),
        (upper, "only the upper tail is clipped.", "Very small values pull on a line too."),
        (shares, "the shares themselves are the limits.", "A limit is a quantile of `train`."),
        (split, "`share` is split between the tails.", "Each tail gets the whole of that share."),
        (whole, "each limit is one of the training values.", "A quantile can lie between two."),
        (tiny, "`share` is read as a percentage.", "0.25 is a quarter of the rows, not 0.25%."),
        steps="the limits, from `train`, are 20 and 40.",
    )
    answer(train, np.array([1000.0]), 0.0).expect([900.0])
    return "clips both tails, at limits learnt from the training rows."


@exercise
def one_hot_bins(answer: Answer) -> str:
    train, hot = np.array([13.0, 18.0, 10.0, 11.0]), np.eye(4)  # edges at 10, 12, 14, 16 and 18
    own = either(*(hot[[[2, 0, 3], [3, 1, 0]]] * last for last in (1, [1, 1, 1, 0])))
    due = np.array([[1, 0, 2], [2, 1, 0]])
    answer(train, np.array([13.0, 10.5, 15.0]), 4).expect_both(
        lambda: answer(train, np.array([15.5, 12.5, 11.0]), 4),
        hot[due],
        (due, "these are bin numbers, not one-hot rows.", "Each bin needs its own column."),
        (own, "the edges come from `values`.", "A column must mean what it did in training."),
        (hot[due + 1], "every value is one bin too high.", "The first bin is column 0."),
        ([[[1, 1, 1, 0]] * 3] * 2, "whole columns are set to 1.", "Each row needs a single 1."),
        steps="the edges are 10, 12, 14, 16 and 18, so the values are in bins 1, 0 and 2.",
    )
    wraps = "a value below the range wraps round to the last bin.", "Position -1 is the last one."
    for value, place in ((18.0, 3), (25.0, 3), (9.0, 0), (-30.0, 0)):
        edge = answer.attempt(IndexError, train, np.array([value]), 4)
        if edge is None or edge.matches(np.zeros((1, 4))):
            which = f"a value {'above' if place else 'below'} the training range"
            detail = f"The training values run from 10 to 18, and {value:g} needs a prediction too."
            raise Mistake(f"{which if value != 18 else 'the maximum'} falls in no bin.", detail)
        edge.expect(hot[[place]], (hot[[3]], *wraps))
    lower = (hot[[0, 0, 2]], "a value on an edge goes to the lower bin.", "It starts a new bin.")
    answer(train, np.array([10.0, 12.0, 16.0]), 4).expect(hot[[0, 1, 3]], lower)
    answer(np.array([-0.3, 0.6]), np.array([0.1, -0.1]), 3).expect([[0, 1, 0], [1, 0, 0]])
    answer(train, np.array([11.0, 30.0]), 1).expect([[1], [1]])
    return "one bin for every value: inside, on an edge, at the maximum and beyond."


@exercise
def fill_missing(answer: Answer) -> str:
    def tables(*fills: float, flag: int = 1) -> list[np.ndarray]:
        return [np.array([[70.0, 0], [fill, flag], [20.0, 0]]) for fill in fills]

    train, values = np.array([0.0, 60.0, 0.0, 130.0, 50.0]), np.array([70.0, 0.0, 20.0])
    answer(train, values, 0.0).expect_both(
        lambda: answer(np.array([5.0, 0.0, 31.0, 9.0]), values, 0.0),
        tables(60, 9),
        (tables(50, 7), "the markers count towards the median.", "These zeros stand for gaps."),
        (tables(45, 45), "the median comes from `values`.", "A single new row would have none."),
        (tables(80, 15), "gaps are filled with the mean.", "One huge value would drag it along."),
        (tables(60, 9, flag=0), "the flag is never set.", "A filled gap can no longer be found."),
    )
    late = ([[60, 1], [60, 1]], "a real value is flagged as a gap.", "It only equals the median.")
    answer(train, np.array([60.0, 0.0]), 0.0).expect([[60.0, 0.0], [60.0, 1.0]], late)
    middle = either(*tables(4, 7)), "one of two middle values is taken.", "The median lies between."
    answer(np.array([7.0, 0.0, 4.0]), values, 0.0).expect(tables(5.5)[0], middle)
    zero = either([[3, 1], [0, 0], [-2, 0]], [[-1, 0], [1, 1], [-2, 0]])
    fixed = zero, "zero is taken to be missing, whatever the marker.", "Here 0 is a measurement."
    result = answer(np.array([-1.0, 0.0, 3.0]), np.array([-1.0, 0.0, -2.0]), -1.0)
    result.expect([[1.5, 1.0], [0.0, 0.0], [-2.0, 0.0]], fixed)
    answer(np.array([99.0, 4.0]), np.array([99.0]), 99.0).expect([[4.0, 1.0]])
    return "fills with the median of the known training values, and flags each gap."


@exercise
def sound_rows(answer: Answer) -> str:
    low, high = np.array([0.0, 10.0]), np.array([5.0, 20.0])
    result = answer(np.array([[3.0, 15.0], [9.0, 15.0], [3.0, 4.0], [1.0, 12.0]]), low, high)
    rows = "these are the kept rows or their numbers.", "The caller needs a verdict on every row."
    result.expect([True, False, False, True], (either([[3, 15], [1, 12]], [0, 3]), *rows))
    are_numbers = np.array(result.value).dtype != bool
    result.forbid(are_numbers, "these are numbers, not booleans.", "They could not select rows.")
    answer(np.array([[3.0, 15.0], [3.0, 12.0], [3.0, 15.0], [1.0, 15.0]]), low, high).expect(
        [True, True, False, True],
        ([1, 1, 1, 1], "duplicates are kept.", "The third row repeats the first."),
        ([1, 0, 0, 0], "one shared value makes a row a duplicate.", "All values must match."),
        ([0, 1, 0, 1], "every copy is dropped.", "The first copy of a repeated row must stay."),
        ([0, 1, 1, 1], "the last copy is kept, not the first.", "A repeat follows its original."),
    )
    order = ([1, 0], "the order within a row is ignored.", "These are two different houses.")
    mirrored = np.array([[1.0, 2.0], [2.0, 1.0]])
    answer(mirrored, np.zeros(2), np.full(2, 9.0)).expect([True, True], order)
    limit = (..., "a value on a limit is rejected.", "The ends count: a garage size of 0 is real.")
    answer(np.array([low, high]), low, high).expect([True, True], limit)
    result = answer(np.array([[1.0, 2.0, np.nan], [1.0, 2.0, 3.0]]), np.zeros(3), np.full(3, 9.0))
    result.forbid(result.matches([1, 1]), "a NaN gets through.", "No comparison with NaN is true.")
    result.expect([False, True])
    return "drops impossible values, NaNs and repeats, and keeps the rest."
