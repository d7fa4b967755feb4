"""Visible checks for lesson 4."""

from functools import partial
from typing import Any

import numpy as np
from scipy import special

from tunelab.checks import Answer, either, exercise, recorded
from tunelab.checks.logs import Setting, logged_settings, require_rng

OVER_N = "the deviation divides by n, not n - 1.", "That understates the spread of a sample."
TOO_FAST = "the standard error shrinks too fast.", "Four times the runs should only halve it."


@exercise
def run_seeds(answer: Answer) -> str:
    def objective(setting: Setting) -> int:
        """adds up the setting's values."""
        return sum(setting.values())

    def log(*trials: tuple[int, int]) -> list[tuple[Setting, int]]:
        return [({"init": init, "split": split}, init + split) for init, split in trials]

    base, due = {"init": 1, "split": 20}, log((7, 20), (3, 20))
    calls: list[Setting] = []
    result = answer(recorded(objective, calls), base, ["init"], [7, 3])
    logged_settings(result, calls)
    same_score = "Every trial then gets the same score, whatever its seed."
    result.expect(
        due,
        (log((1, 20), (1, 20)), "the seed never changes.", "The spread would look like zero."),
        (log((0, 20), (1, 20)), "a seed's position is used, not the seed.", "The two can differ."),
        (log((7, 7), (3, 3)), "a source that should be held is varied.", "Only `sources` vary."),
        ([(s, 21) for s, _ in due], "`base` is scored, not the new setting.", same_score),
    )
    result = answer(objective, base, ["init", "split"], [5, 0, 2])
    result.forbid(len(result.value) == 6, "each source gets its own trial.", "All change together.")
    result.expect(log((5, 5), (0, 0), (2, 2)))
    answer(objective, {"split": 20}, ["init"], [4]).expect(log((4, 20)))
    return "varies the named sources, holds the rest, and records every seed."


@exercise
def summarise(answer: Answer) -> str:
    results = answer(np.array([1.0, 1.0, 1.0, 13.0])), answer(np.array([0.9, 0.7]))
    first, second = (each.parts("mean", "deviation", "standard error")[1] for each in results)
    means, sd, n = np.array([4, 0.8]), np.array([6, 0.02**0.5]), np.array([4, 2])
    steps = "the squared distances from the mean add up to 108, and the variance is 36."
    squared = "this is a variance, not a deviation.", "Its units are the square of a score's."
    known = ((27**0.5, 0.1), *OVER_N), (either(sd**2, (27, 0.01)), *squared)
    first.expect_both(lambda: second, sd, *known, steps=steps)
    due, too_small = np.c_[means, sd, sd / n**0.5], np.c_[means, sd, sd / n]
    results[0].expect_both(lambda: results[1], due, (too_small, *TOO_FAST))
    answer(np.full(3, 5.0)).expect((5.0, 0.0, 0.0))
    return "gives the mean, the spread of one run and the spread of the mean."


def t_quantile(p: Any, df: Any) -> Any:
    return special.stdtrit(df, p)


@exercise
def t_interval(answer: Answer) -> str:
    level, n, se = np.array([0.95, 0.5]), np.array([4, 2]), np.array([3, 0.1])

    def ends(p: Any = (1 + level) / 2, df: Any = n - 1, error: Any = se) -> list[Any]:
        return [(m - h, m + h) for m, h in zip([4, 0.8], error * t_quantile(p, df))]

    result = answer(np.array([1.0, 1.0, 1.0, 13.0]), 0.95, t_quantile)  # mean 4, deviation 6
    normal = either(ends(df=1e9), ends(0.975, 1e9), ends(0.975, 1e9, se * 1.96 / 1.959964))
    result.mistake_if((np.nan,) * 2, "the ends are not numbers.", "Is `p` between 0 and 1?")
    middle, wide = either(ends(level / 2), ends(1 - level / 2)), ends(error=se * n**0.5)
    result.expect_both(
        lambda: answer(np.array([0.9, 0.7]), 0.5, t_quantile),
        ends(),
        (ends(level), "the whole 5% is put in one tail.", "An interval can miss on either side."),
        (normal, "the multiplier is the normal one, 1.96.", "That is too small for a few runs."),
        (ends(df=n), "there are too many degrees of freedom.", "Estimating the mean uses one up."),
        (wide, "the width is not from the standard error.", "More seeds must make it narrower."),
        (ends(error=se * (1 - 1 / n) ** 0.5), *OVER_N),
        (ends(error=se / n**0.5), *TOO_FAST),
        (middle, "the quantile comes from the middle of the bell.", "`p` is the share below t."),
        steps="the mean is 4, the deviation 6, the standard error 3, and t is 3.182.",
    )
    return "right for two sample sizes and two levels of confidence."


@exercise
def bootstrap_gap(answer: Answer) -> str:
    rng, b = np.random.default_rng(0), np.array([10.0, 50.0, 30.0])
    result = answer(b + 2, b, 0.9, 100, rng)
    shared = "A leads by exactly 2 on every seed. Luck that both share should cancel."
    if np.ptp(result.array(2)) > 1e-6:
        result.mistake_if(..., "the pairs are broken up.", shared)
    flipped = ((-2, -2), (-7, -7)), "the gap is B minus A.", "A positive gap means that A leads."
    further = partial(answer, b + 7, b, 0.9, 9, np.random.default_rng(1))
    result.expect_both(further, ((2.0, 2.0), (7.0, 7.0)), flipped)
    # A resample of (1, 1, 7) has mean 1, 3, 5 or 7, with chances 8, 12, 6 and 1 in 27.
    # Each quantile asked for is over five standard errors from a step between two of them.
    result = answer(b + [1, 1, 7], b, 0.98, 2000, rng)
    alike = "Check both tails, and that each resample is as long as the data, with repeats."
    result.mistake_if((3, 3), "the interval has no width, or hardly any.", alike, atol=0.5)
    percent = "`np.quantile` takes shares from 0 to 1, but `np.percentile` takes percentages."
    singles = "these are quantiles of single differences, not of means.", "They would never narrow."
    # On the same draws from many distinct values, another confidence must move the ends.
    varied = partial(answer, np.log(np.arange(2.0, 42.0) + np.pi), np.zeros(40))
    bottom = (1, 1), "both ends come from the bottom of the distribution.", percent
    if result.matches((1, 1)) and answer(b + [7, 1, 1], b, 0.98, 2000, rng).matches((1, 7)):
        raise result.mistake("the last pair is never drawn.", "Its lead of 7 counts too.", (1, 7))
    result.expect((1.0, 7.0), bottom, ((1, 6.88), *singles))
    wide, narrow = (varied(share, 20, np.random.default_rng(3)) for share in (0.95, 0.5))
    narrow.mistake_if(wide.value, "`confidence` is ignored.", "0.95 gives the same interval.")
    tails = (3, 3), "each tail gets the whole of 1 - confidence.", "The two tails must share it."
    answer(b + [1, 1, 7], b, 0.6, 2000, rng).expect((1.0, 5.0), tails, ((1, 7), *singles))
    unsigned = ((2, 2), "the differences lose their sign.", "A loss would count as a win.")
    answer(np.array([0.0, 5.0]), np.array([4.0, 5.0]), 0.2, 500, rng).expect((-2.0, -2.0), unsigned)
    require_rng(partial(varied, 0.9, 20))
    result = varied(0.9, 1, rng)
    result.require(np.ptp(result.array(2)) < 1e-9, "two equal ends, as there is one resample")
    return "keeps the pairs together, resamples them, and cuts both tails."


@exercise
def win_probability(answer: Answer) -> str:
    answer(np.array([2.0, 4.0, 6.0, 7.0, 1.0]), np.array([1.0, 3.0, 5.0, 7.0, 9.0])).expect_both(
        lambda: answer(np.array([0.5, 0.9]), np.array([0.5, 0.9])),
        (0.7, 0.5),  # three wins, a tie and a loss; then two ties
        ((0.6, 0), "a tie counts as a loss.", "A model set against itself should score 0.5."),
        ((0.8, 1), "a tie counts as a win.", "A model set against itself should score 0.5."),
        ((0.75, np.nan), "ties are left out.", "One win and 99 ties would look like certainty."),
        ((0.4, 0.5), "every run of A meets every run of B.", "That throws the pairing away."),
    )
    close = (0.5, "a small lead counts as a tie.", "This measure asks who won, not by how much.")
    answer(np.array([1e-9]), np.array([0.0])).expect(1.0, close)
    return "compares seed by seed, and splits the ties."


@exercise
def seeds_needed(answer: Answer) -> str:
    result = answer(0.5, 1.0)  # 5.6 squared is 31.36
    result.expect_both(
        lambda: answer(0.03, 0.2),
        (34, 351),
        ((8, 21), "the ratio is not squared.", "Half the gap takes four times the seeds."),
        ((32, 349), "the two extra seeds are missing.", "They pay for estimating the deviation."),
        ((33.36, 350.44444), "the count is not a whole number.", "You cannot run part of a seed."),
        ((38, 363), "the rounding comes too early.", "Squaring magnifies what it added."),
    )
    result.forbid(isinstance(result.value, float), "the count is a float.", "`range` refuses it.")
    answer(2.0, 0.0).expect(2, (3, "a whole number is rounded up too.", "Exactly 2 is enough."))
    return "right for a large gap, a small one, and no noise at all."


@exercise
def winners_lead(answer: Answer) -> str:
    fresh = "Data that takes part in the choice is no longer fresh, and flatters the winner too."
    own = "the test lead is measured from the validation mean.", "Each set has a mean of its own."
    others = (16 / 3, -4 / 3), (6.25, -2.5)
    again = either((4, 5), (0, 5)), either((5, 9), (-2, 9))
    answer(np.array([91.0, 97.0, 93.0, 91.0]), np.array([89.0, 90.0, 96.0, 89.0])).expect_both(
        lambda: answer(np.array([2.0, 3.0, 9.0, 1.0, 5.0]), np.array([15.0, 1.0, 4.0, 8.0, 2.0])),
        ((4.0, -1.0), (5.0, -2.0)),
        (again, "the test set picks a winner of its own.", fresh),
        (((4, -3), (5, 0)), *own),
        (((97, 90), (9, 4)), "these are scores, not leads.", "A lead is measured from the mean."),
        (others, "the winner is left out of the mean.", "The mean is over all of the seeds."),
    )
    tie = ((0.2, 0.2), "a tie does not go to the first seed.", "Here the last two seeds tie.")
    answer(np.array([0.2, 0.8, 0.8]), np.array([0.1, 0.5, 0.6])).expect((0.2, 0.1), tie)
    answer(np.array([0.9]), np.array([0.7])).expect((0.0, 0.0))
    return "chooses on validation alone, and measures the lead on both sets."
