"""Visible checks for lesson 8."""

from collections.abc import Callable

import numpy as np
from numpy import inf, nan

from tunelab.checks import Answer, Result, either, exercise, recorded

DOUBLED = "the loss is twice too large.", "The statement halves the mean of the squared errors."


@exercise
def loss_history(answer: Answer) -> str:
    x, y, due = np.ones((2, 1)), np.array([2.0, 6.0]), [10, 6.5, 4.53125]
    wide = np.array([[1.0, 0.0], [1.0, 1.0], [1.0, 2.0]])
    short, steep = either((due[:2], [3]), (due[1:], [0.375])), [10, 4, 2.5]
    answer(x, y, 0.25, 2).expect_both(
        lambda: answer(wide, np.array([0.0, 3.0, 3.0]), 0.5, 1),
        (due, [3, 0.375]),
        (short, "the curve is one loss short.", "It needs the loss at the start and at each step."),
        (either(([20, 13, 9.0625], [6, 0.75]), ([20, 8, 5], [6, 11])), *DOUBLED),
        ((steep, [3, 5.5]), "the gradient is too large by a factor of 2.", "The loss has a half."),
        ((steep, [3, 18.375]), "the gradient is a sum over the rows.", "The loss is a mean."),
        (([10, 10, 6.5], [3, 3]), "each loss is recorded a step late.", "It uses the old weights."),
        steps="the weight is 0, then 1, then 1.75. The first gradient is -4.",
    )
    answer(x, y, 3.0, 3).expect([10.0, 34.0, 130.0, 514.0])
    answer(x, y, 0.5, 0).expect([10.0])
    # Python's own floats, and some libraries, refuse an infinite result.
    if blown := answer.attempt((OverflowError, ValueError), x, y, 1e100, 4):
        whole = "Four steps give five losses, even if some are infinite."
        blown.forbid(len(blown.value) < 5, "the curve stops when the loss blows up.", whole)
    return "records the start and every step, whether the loss falls or grows."


@exercise
def rate_limit(answer: Answer) -> str:
    mean = "The loss is a mean over the rows, and so is its curvature."
    tilt = "Features that rise together make the bowl steeper than either does alone."
    answer(np.array([[1.0, 4.0], [1.0, -4.0]] * 3)).expect_both(
        lambda: answer(np.array([[2.0, 1.0], [1.0, 2.0]])),
        (1 / 8, 4 / 9),
        ((1 / 16, 2 / 9), "this is 1/L.", "Above it, weights overshoot but can still converge."),
        ((2, 4), "the flattest direction sets the limit.", "The steepest one blows up first."),
        ((1 / 48, 2 / 9), "the curvature is a sum over rows, not a mean.", mean),
        ((16, 4.5), "this is the curvature L.", "A sharper bowl needs a lower rate."),
        ((1 / 8, 0.8), "the diagonal is used in place of the eigenvalues.", tilt),
        ((either(1 / 8, 5 / 48), either(2, 4)), "the columns are centred.", "`np.cov` does so."),
    )
    answer(np.array([[1.0], [3.0]])).expect(0.4)
    answer(np.array([[3.0, 4.0]])).expect(0.08)
    return "finds 2/L, also when the features rise together."


@exercise
def diagnose(answer: Answer) -> str:
    def judge(losses: list[float], label: str, *known: tuple[object, str, str]) -> None:
        told = ((wrong, name, f"{why}\nThis curve is {label}.") for wrong, name, why in known)
        answer(np.array(losses, float)).expect(label, *told)

    noise = "oscillating", "minibatch noise is taken for oscillation.", "Any rate bounces a little."
    jolt = "oscillating", "an early jolt counts as oscillation.", "The run has since recovered."
    lucky = "healthy", "the mean is not over the last 10 losses.", "Which ones does yours take?"
    spike = "healthy", "a swing in the second half is missed.", "One high loss there is enough."
    edge = ..., "a loss on a threshold counts as above it.", "Or one of your slices is too long."
    soars = "oscillating", "a runaway loss is not called diverging.", "The rules have an order."
    rises = "diverging", "a bounded swing is called diverging.", "How high is the last loss?"
    unseen = ..., "NaN or infinity goes unnoticed.", "Such a loss, anywhere, ends the run."
    judge([4, *[1] * 19], "healthy")
    judge([4, *[3.9] * 19], "crawling")
    judge([4, 3, *[0.5, 1.5] * 9], "healthy", noise)
    judge([4, 4, *[4.5, 3.5] * 9], "crawling", noise)
    judge([4, *[1] * 10, 9, *[1] * 12], "healthy", jolt)
    judge([4, *[1] * 11, 8.5, *[1] * 11], "oscillating", spike)
    judge([4, 1, *[2, 30] * 9], "oscillating", rises)
    judge([4, *[1] * 13, 3, *[2] * 9], "crawling", lucky)
    judge([4, *[1] * 10, *[3] * 9], "crawling", lucky)
    judge([4, *[3] * 18, 1], "crawling", lucky)
    judge([4, *[2] * 18, 3], "crawling", lucky)
    judge([4, *[9] * 18, 4001], "diverging", soars)
    judge([4, *[1] * 18, nan], "diverging", unseen)
    judge([4, inf, *[1] * 18], "diverging", unseen)
    # On each threshold exactly, which is not above it.
    judge([4, *[9] * 17, 5000, 4000], "oscillating", rises)
    judge([4, *[1] * 12, 8, *[2] * 10], "healthy", edge)
    return "tells the four kinds apart, and is not fooled by noise or NaN."


@exercise
def settled_at(answer: Answer) -> str:
    def settle(*curve: float, tolerance: float = 1.0) -> Result:
        return answer(np.array(curve, float), tolerance)

    settle(16, 12, 10, 9.5, 9.25, 9.125, 0.5).expect_both(
        lambda: settle(9, 7, 6.5, 6.25, 4, 0.75, -2),
        (3, 2),
        ((6, 5), "the loss is tested, not its decrease.", "A run can settle at a high loss."),
        ((2, 1), "the step is counted one too early.", "Step 1 ends at `curve[1]`."),
        ((1, 1), "a large decrease passes the test.", "Print the decrease that you test."),
        ((5, 3), "the last such step is returned.", "Training would stop at the first."),
    )
    skipped = (-1, "the first step is never tested.", "Follow that step by hand.")
    settle(5, 4.75, 1, tolerance=0.5).expect(1, skipped)
    settle(5, 3, 2.5).expect(2, (-1, "the last step is never tested.", "Follow that step by hand."))
    settle(5, 5.5, 9, 9).expect_both(
        lambda: settle(5, 5, 3, 1),
        (3, 1),
        ((either(1, 2), 1), "a rise counts as convergence.", "A run that diverges would pass."),
        ((-1, -1), "a decrease of 0 is missed.", "A flat step counts, even after a rise."),
    )
    equal = 1, "a decrease equal to the tolerance counts.", "It must be strictly smaller."
    settle(5, 4, 3.5).expect(2, equal)
    never = (..., "a run that never settles does not give -1.", "No decrease here is small enough.")
    settle(8, 4, 0.25).expect(-1, never)
    settle(8, nan, nan).expect(-1, (..., "a NaN counts as convergence.", "That run has diverged."))
    settle(0.5).expect(-1)
    return "finds the first small decrease, and ignores rises and NaN."


@exercise
def climb_ladder(answer: Answer) -> str:
    rates = [0.01, 0.1, 0.3, 1.0]
    calls: dict[str, list[float]] = {}

    def runner(stage: str, losses: list[float]) -> Callable[[float], float]:
        def run(rate: float) -> float:
            return losses[rates.index(rate)]

        run.__name__, run.__doc__, calls[stage] = stage, f"gives the losses {losses}.", []
        return recorded(run, calls[stage])

    def climb(pilot: list[float], full: list[float], keep: int) -> Result:
        result = answer(runner("pilot", pilot), runner("full", full), rates, keep)
        rate = "The next run needs the rate itself, not its loss or its place in a list."
        result.forbid(not any(map(result.matches, rates)), "this is not one of the rates.", rate)
        pilots, finals = len(calls["pilot"]), len(calls["full"])
        runs = f"That is {pilots} pilots and {finals} full runs, when `keep` is {keep}."
        result.forbid(finals < keep, "a finalist is not confirmed on all the data.", runs)
        result.forbid(finals > keep or pilots > len(rates), "more runs are made than needed.", runs)
        result.require(sorted(calls["pilot"]) == rates, "one pilot run for each rate")
        return result

    result = climb([9, 5, 2, 1], [1, 2, 3, 4], 2)
    are_worst = sorted(calls["full"]) == rates[:2]
    result.forbid(are_worst, "the worst pilots are kept.", "For a loss, lower is better.")
    final = "the finalist with the lowest full loss is not returned.", "Which list is indexed?"
    result.expect(0.3, (..., *final))
    climb([9, 1, 2, 5], [1, 4, 3, 2], 3).expect(1.0)
    upset = (..., "a NaN loss upsets the ranking.", "A NaN must rank below every finite loss.")
    climb([nan, 5, 2, inf], [1, 2, 3, 4], 1).expect(0.3, upset)
    climb([5, nan, 3, 2], [1, 2, 4, 3], 2).expect(1.0, upset)
    climb([nan, 7e12, 9e12, 8e12], [1, 2, 3, 4], 1).expect(0.1, upset)
    climb([9, 5, 2, 1], [1, 2, 3e12, nan], 2).expect(0.3, upset)
    climb([9, 5, 1, 2], [1, 2, nan, 3], 2).expect(1.0, upset)
    climb([9, 5, 1, 2], [1, 2, nan, 3], 1).expect(0.3, upset)
    return "pilots every rung, confirms only the best, and ranks NaN last."


@exercise
def range_pick(answer: Answer) -> str:
    def pick(*losses: float, margin: float) -> Result:
        return answer(np.array([1.0, 3.0, 9.0, 27.0, 81.0]), np.array(losses, float), margin)

    pick(4, 3, 2, 5, 50, margin=4).expect_both(
        lambda: pick(9, 2, 3, 5, 50, margin=7),
        (2.25, 3 / 7),
        ((6.75, 27 / 7), "the last rate before the blow-up is used.", "Its loss is not lowest."),
    )
    after = 13.5, "a loss from after the blow-up is used.", "Such a dip is luck, and is not safe."
    picked = (4.5, "NaN is picked as the lowest loss.", "That is how `np.argmin` ranks it.")
    pick(4, 3, nan, 1, nan, margin=2).expect(1.5, picked, after)
    pick(4, 3, 8.5, 1, 6, margin=2).expect(1.5, after)
    soon = (1, "the blow-up is called too soon.", "No loss here is strictly above twice the first.")
    dropped = (2.7, "the last entry is dropped.", "Without a blow-up, every entry counts.")
    pick(5, 4, 3, 2, 1, margin=10).expect(8.1, dropped)
    pick(4, 1, 8, 0.5, 0.5, margin=3).expect(9.0, soon)
    pick(1, 9, 0.5, 0.2, 0.1, margin=2).expect(0.5)
    return "takes the best rate before the blow-up, and steps back from it."


@exercise
def decayed_sgd(answer: Answer) -> str:
    def losses(*weights: float) -> list[float]:
        """The loss of each constant prediction."""
        return [float(np.mean((w - y) ** 2) / 2) for w in weights]

    def both(first: float, second: float) -> np.ndarray:
        return np.mean((np.c_[[first, second]] - ys) ** 2, axis=1, keepdims=True) / 2

    ys = np.array([[2.0, 7.0, 12.0], [9.0, 3.0, 20.0]])
    due, misweighted = both(7.125, 11.5), either(both(8.25, 13), both(3.25, 5))
    answer(np.ones((3, 1)), ys[0], 0.5, 1.0, 2, 1).expect_both(
        lambda: answer(np.ones((3, 1)), ys[1], 0.5, 1.0, 2, 1),
        due,
        (both(2.25, 3), "the short last batch is dropped.", "Its rows would never be learnt from."),
        (both(4.6875, 7.25), "the short last batch is divided by the full size.", "It is shorter."),
        (misweighted, "the gradient is not a mean over the batch.", "What is it divided by?"),
        (np.c_[[4.875, 8.5]] ** 2 / 2, "the loss is that of the last batch.", "All rows count."),
        steps="the batches are rows 0 and 1, then row 2. The weight goes to 2.25, then 7.125.",
    )
    x, y = np.ones((2, 1)), np.array([8.0, 4.0])
    result, late = answer(x, y, 0.5, 0.5, 1, 2), losses(4, 5, 5.3125)
    if result.matches(late[:2]) and answer(x, y, 0.5, 0.5, 1, 3).matches(late):
        why = "The second epoch should already have a lower rate."
        raise result.mistake("the decay starts an epoch late.", why, losses(4, 4.75))
    result.expect(
        losses(4, 4.75),
        (losses(4, 5), "the rate never decays.", "The second epoch's steps are as long as before."),
        (losses(4, 4.46875), "the rate decays after every step.", "It would soon vanish."),
        (losses(2.5, 3.2890625), "the rate decays before the first epoch.", "That is too soon."),
        steps="the rate is 0.5, then 0.25. The weight goes to 4, 4, 5 and 4.75.",
    )
    rest = (losses(3, 4.125), "`decay` is taken as the share lost.", "It is the share kept.")
    answer(x, y, 0.5, 0.25, 5, 2).expect(losses(3, 3.375), rest)
    answer(x, y, 0.5, 0.5, 5, 3).expect(losses(3, 3.75, 4.03125))
    wide, y = np.array([[1.0, 0.0], [1.0, 2.0]]), np.array([2.0, 7.0, 12.0, 5.0])
    answer(wide, np.array([2.0, 4.0]), 0.5, 0.9, 2, 1).expect([0.625])
    answer(wide, np.array([2.0, 3.0]), 0.5, 0.9, 1, 1).expect([2.25])
    even = losses(5.375), "the batches are evened out.", "Only the last may be short."
    answer(np.ones((4, 1)), y, 0.5, 1.0, 3, 1).expect(losses(4.25), even)
    return "steps batch by batch, decays epoch by epoch, and uses the short last batch."
