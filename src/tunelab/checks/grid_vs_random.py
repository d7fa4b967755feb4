"""Visible checks for lesson 2."""

from collections.abc import Callable
from math import erf, inf, nan
from typing import Any

import numpy as np

from tunelab.checks import Answer, Mistake, Result, either, exercise, recorded
from tunelab.checks.logs import Setting, logged_settings, require_rng
from tunelab.checks.values import describe, same


@exercise
def grid_search(answer: Answer) -> str:
    def log(a: list[int], b: list[int]) -> list[tuple[Setting, int]]:
        return [({"a": a, "b": b}, a + b) for a, b in zip(a, b)]

    by_b = log([1, 2] * 3, [10, 10, 30, 30, 20, 20])
    order = by_b, "the first knob changes fastest.", "The statement wants the last to do so."
    zipped = log([1, 2], [10, 30]), "the lists are walked side by side.", "Each a must meet each b."
    result, _ = _search(answer, _a_plus_b, {"a": [1, 2], "b": [10, 30, 20]})
    result.expect(log([1, 1, 1, 2, 2, 2], [10, 30, 20] * 2), zipped, order)
    space: Setting = {"rule": ["sgd", "adam"], "depth": [2], "b": [0.5, -1.0]}
    result, tried = _search(answer, lambda setting: setting["b"], space)
    is_sorted = [setting["b"] for setting in tried] == [0.5, 0.5, -1.0, -1.0]
    result.forbid(is_sorted, "the knobs are reordered.", "Keep the order that `space` has.")
    result.expect([(dict(rule=r, depth=2, b=b), b) for r in space["rule"] for b in space["b"]])
    result, _ = _search(answer, lambda setting: nan if setting["a"] > 5 else 0.0, {"a": [9, 1]})
    result.expect([({"a": 9}, nan), ({"a": 1}, 0.0)])
    return "tries every setting once and in order, for one to three knobs, and logs a NaN too."


@exercise
def best_trial(answer: Answer) -> str:
    def log(*scores: float) -> list[tuple[Setting, float]]:
        return [({"a": a}, score) for a, score in enumerate(scores)]

    last = "the last trial is returned, not the best.", "Does your loop remember the best so far?"
    answer(log(0.5, 0.9, 0.2, 0.6)).expect(({"a": 1}, 0.9), (({"a": 3}, 0.6), *last))
    if answer.attempt(ValueError, log(-2.0, -1.0)) is None:
        detail = "Scores of -2 and -1 raised ValueError. Does your best so far start too high?"
        raise Mistake("negative scores count as failures.", detail)
    moved = "Once a trial is left out, all the later ones move up a place."
    wins = "a diverged trial wins.", "Its score is NaN, and `<`, `>` and `==` are all false on it."
    for trials in (log(0.4, nan, 0.2, 0.7), log(nan, -5.0, -3.0, -2.0)):
        shifted = trials[2], "a position in a shortened list is looked up in the full log.", moved
        answer(trials).expect(trials[3], shifted, (either(*log(nan, nan)), *wins))
    tie = (({"a": 2}, 0.0), "a later trial wins a tie.", "An equal score is no reason to switch.")
    answer(log(0.0, -1.0, 0.0)).expect(({"a": 0}, 0.0), tie)
    detail = "A search that found nothing must say so with an error, or nobody will notice."
    answer.refuses((log(nan, nan),), "nothing is raised when every trial diverged.", detail)
    return "picks the first highest score, never a NaN, and refuses a log with nothing else."


@exercise
def random_search(answer: Answer) -> str:
    # A right answer misses one of the four settings in 48 draws about 4 times in a million.
    space = {"a": [1, 2], "b": [10, 20]}
    result, tried = _search(answer, _a_plus_b, space, 48, np.random.default_rng(0))
    spent = f"The budget is 48 and the log holds {len(tried)}. A repeated setting counts too."
    result.forbid(len(tried) != 48, "the number of trials is not the budget.", spent)
    seen = {(setting["a"], setting["b"]) for setting in tried}
    strays = seen - {(1, 10), (1, 20), (2, 10), (2, 20)}
    result.forbid(strays, "a value is not in the space.", "Is it a position in the list?")
    result.expect([(setting, _a_plus_b(setting)) for setting in tried])
    in_step = len(seen) == 2 and all(len(set(values)) == 2 for values in zip(*seen))
    result.forbid(in_step, "the knobs move together.", "Half of the settings are never tried.")

    def search(rng: np.random.Generator) -> Result:
        wide = {"rule": ["sgd", "adam"], "a": list(range(1000)), "b": [3, 1, 2]}
        result, tried = _search(answer, lambda setting: nan, wide, 4, rng)
        result.expect([(setting, nan) for setting in tried])
        return result

    first = search(np.random.default_rng(1))
    drawn = {setting["a"] for setting, _ in first.value}
    why = "Lists differ in length, and each of their values must be able to come up."
    first.forbid(drawn <= {0, 1, 2, 999}, "most of a long list is never drawn.", why)
    first.forbid(len(drawn) == 1, "every trial has the same setting.", "Is it drawn only once?")
    reached = f"48 draws reached {len(seen)} of the 4 settings. Can a list's last value come up?"
    result.forbid(len(seen) < 4, "some settings are never drawn.", reached)
    require_rng(search)
    # Of 800 fair draws from three values, one takes 42% less than once in a million times.
    threes = {knob: [0, 1, 2] for knob in "abcdefgh"}
    result, tried = _search(answer, lambda setting: 0, threes, 100, np.random.default_rng(0))
    values = np.array([[*setting.values()] for setting in tried])
    shares = np.array([np.mean(values == value) for value in threes["a"]])
    uneven = f"The value {shares.argmax()} came up {shares.max():.0%} of the time, not a third."
    result.forbid(shares.max() > 0.42, "a list's values do not have equal chances.", uneven)
    return "spends the budget, draws each knob on its own, and can be repeated from a seed."


@exercise
def trials_needed(answer: Answer) -> str:
    short = either(10, np.log(0.1) / np.log(0.8)), either(692, np.log(0.5) / np.log(0.999))
    answer(0.2, 0.9).expect_both(
        lambda: answer(0.001, 0.5),
        (11, 693),
        (short, "the count is not rounded up.", "Ten trials give a chance of only 0.893."),
        ((either(4, 4.5, 5), 500), "the trials' chances are added.", "Six would then give 120%."),
        ((1, 693), "`confidence` stands in for the chance of a miss.", "The two add up to 1."),
        ((2, 1), "`q` stands in for the chance of a miss.", "`q` is the chance of a hit."),
    )
    exact = "an exact fit gets one trial too many.", "A chance equal to `confidence` will do."
    never_one = "the answer is never 1.", "A single trial can be enough."
    answer(0.001, 0.65).expect(1050)
    answer(0.5, 0.5).expect_both(
        lambda: answer(0.5, 0.75), (1, 2), ((2, 3), *exact), ((2, 2), *never_one)
    )
    return "gives the fewest trials that are enough, for wide targets and narrow ones."


@exercise
def best_so_far(answer: Answer) -> str:
    old = "only the previous score is compared.", "The best so far may come from any earlier trial."
    answer([0.5, 0.3, 0.2, 0.8]).expect_both(
        lambda: answer([1.0, 7.0, 4.0, 2.0]),
        ([0.5, 0.5, 0.5, 0.8], [1.0, 7.0, 7.0, 7.0]),
        (([0.5, 0.5, 0.3, 0.8], [1, 7, 7, 4]), *old),
        ([[nan] * 4] * 2, "the best so far never leaves NaN.", "No number is greater than NaN."),
    )
    spoilt = either([0.5, nan, nan], [0.5, nan, 0.8])
    wiped = spoilt, "a diverged trial wipes out the best so far.", "A NaN must leave it unchanged."
    dropped = [0.5, 0.8], "diverged trials are dropped.", "They cost budget, so each has an entry."
    answer([0.5, nan, 0.8]).expect([0.5, 0.5, 0.8], wiped, dropped)
    invented = either([0, 0, 0, 0], [0, 0, -3, -1], [-inf, -inf, -3, -1], [-1] * 4)
    made_up = invented, "the curve starts from a made-up score.", "It is NaN until there is one."
    late = ..., "a log that starts with NaN is mishandled.", "The first real score is the best."
    answer([nan, nan, -3.0, -1.0]).expect([nan, nan, -3.0, -1.0], made_up, late)
    unset = [0, -1], "a best of 0 is taken for no score yet.", "In an `if`, 0 counts as false."
    answer([0.0, -1.0]).expect([0.0, 0.0], unset)
    return "never falls, passes over diverged trials, and invents no score."


@exercise
def expected_improvement(answer: Answer) -> str:
    # At first z is 0, 1 and -1, so that a printed table of the normal distribution gives them.
    z, std = np.array([[[0, 1, -1], [0, 1, 0.5]], [[2, 2, 2], [0.5, 0.1, 3]]])
    gain, unscaled_erf, scaled_erf = z * std, np.vectorize(erf)(z), np.vectorize(erf)(z / 2**0.5)
    below, height = (1 + scaled_erf) / 2, np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi)
    first, second = gain * below, std * height
    tall = either(*(first + second * np.sqrt(k) for k in (2 * np.pi, np.pi**3, np.pi**3 / 2)))
    unscaled = gain * (1 + unscaled_erf) / 2 + second
    bare = either(gain * unscaled_erf + second, gain * scaled_erf + second)
    explore = "That term is the reward for exploring, and it must be in the units of the score."
    crumb = "It prefers a sure crumb to a fair chance of a large gain."
    answer(3 + gain[0], std[0], 3.0).expect_both(
        lambda: answer(gain[1] - 1, std[1], -1.0),
        first + second,
        (first + second - gain, "lower scores count as improvements.", "Here higher is better."),
        (below, "this is the chance of improving, not the expected amount.", crumb),
        (first + height, "the second term does not grow with the uncertainty.", explore),
        (tall, "the bell curve is too tall.", "Compare what you divide it by with the statement."),
        (unscaled, "`erf` is given z unscaled.", "Compare its argument with the statement's."),
        (bare, "`erf` is used as if it were the chance of lying below z.", "It runs from -1 to 1."),
        steps="z is 0, 1, -1; the chance below it 0.5, 0.84, 0.16; its height 0.4, 0.24, 0.24.",
    )
    sure = answer.attempt(ZeroDivisionError, np.array([5.0, 3.0, 1.0]), np.zeros(3), 3.0)
    if sure is None or np.isnan(sure.array(3)).any():
        detail = "Where `std` is 0, `argmax` would pick that NaN and repeat a known trial."
        raise Mistake("a certain prediction gives 0 divided by 0.", detail)
    lost = [0, 0, 0], "a sure gain counts for nothing.", "A certain 5 improves on a best of 3."
    minus = [2, 0, -2], "an improvement is negative.", "After a bad trial you still have your best."
    sure.expect([2.0, 0.0, 0.0], lost, minus, atol=1e-7)
    alike = (..., "certain and uncertain candidates are treated alike.", "Each has its own `std`.")
    answer(np.full(2, 3.0), np.array([0.0, 1.0]), 3.0).expect([0, height[0, 0]], alike, atol=1e-7)
    return "right above, at and below the best score, with and without uncertainty."


@exercise
def successive_halving(answer: Answer) -> str:
    def race(first: int, *scores: float) -> tuple[Result, dict[int, list[int]]]:
        """The result, and which settings were scored at each number of epochs."""
        calls: list[tuple[Setting, int]] = []

        def objective(setting: Setting, epochs: int) -> float:
            if len(calls) > 100:
                detail = "The field must shrink. Half of one setting, rounded up, is still one."
                raise Mistake("the tournament never ends.", detail)
            return 2.0 * epochs if scores[setting["a"]] == inf else float(scores[setting["a"]])

        result = answer(recorded(objective, calls), [{"a": a} for a in range(len(scores))], first)
        if not isinstance(result.value, dict):
            raise result.wrong("one setting", (result.value, {}))
        rounds: dict[int, list[int]] = {}
        for epochs, a in sorted((epochs, setting["a"]) for setting, epochs in calls):
            rounds.setdefault(epochs, []).append(a)
        return result, rounds

    def follows(result: Result, rounds: dict[int, list[int]], due: dict[int, list[int]]) -> None:
        detail = f"By epochs, the values of a scored were {rounds}; they should be {due}."
        if rounds != due:
            result.mistake_if(..., "the rounds do not follow the schedule.", detail)

    result, rounds = race(3, 1, 7, 2, inf)  # the last starts slowly, and overtakes
    stale = list(rounds) == [3] and len(rounds[3]) == 6
    result.forbid(stale, "the epochs never grow.", "Later rounds only repeat the first one.")
    result.forbid(rounds.get(6) == [0, 2], "the worse half is kept.", "A higher score is better.")
    repeats = rounds.get(3, []).count(0) > 1
    result.forbid(repeats, "a setting is scored twice in a round.", "Each call trains a network.")
    follows(result, rounds, {3: [0, 1, 2, 3], 6: [1, 3]})
    result.expect({"a": 3})
    result, rounds = race(1, 3, 1, 5, 2, 4)
    rough = "Two of the five went on. Early scores are rough, so the middle one should as well."
    result.forbid(rounds.get(2) == [2, 4], "half of an odd number is rounded down.", rough)
    follows(result, rounds, {1: [0, 1, 2, 3, 4], 2: [0, 2, 4], 4: [2, 4]})
    result.expect({"a": 2})
    survives = (..., "a diverged setting survives.", "Its score is NaN, which you must rank last.")
    race(1, nan, -50)[0].expect({"a": 1}, survives)
    race(1, -50, nan)[0].expect({"a": 0}, survives)
    result, rounds = race(1, nan, 1, nan, nan)
    thinned = len(rounds.get(2, [])) != 2
    why = "They rank last, but they still count towards the half that goes on."
    result.forbid(thinned, "diverged settings change the size of a round.", why)
    result, rounds = race(1, 1)
    follows(result, rounds, {})
    result.expect({"a": 0})
    return "halves the field, doubles the epochs, and ranks a diverged run last."


def _a_plus_b(setting: Setting) -> float:
    return setting["a"] + setting["b"]


def _search(
    answer: Answer, score: Callable[[Setting], float], space: Setting, *args: Any
) -> tuple[Result, list[Setting]]:
    """Run a search. Give its result and its settings, once the log is known to match the calls."""

    def objective(setting: Setting) -> float:
        is_whole = isinstance(setting, dict) and setting.keys() == space.keys()
        if not is_whole or any(isinstance(v, (list, tuple, np.ndarray)) for v in setting.values()):
            detail = f"It got {describe(setting)}, not a dict of one value for each of {[*space]}."
            raise Mistake("`objective` is not given a setting.", detail)
        return score(setting)

    calls: list[Setting] = []
    result = answer(recorded(objective, calls), space, *args)
    result.require(same(logged_settings(result, calls), calls), "the settings in the order tried")
    return result, calls
