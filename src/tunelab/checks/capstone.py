"""Visible checks for the capstone, and the matches that decide a tuner's steps."""

import copy
import functools
import itertools
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from tunelab import data
from tunelab.checks import Answer, CheckFailed, Exercise, Mistake, Result, either, exercise, same
from tunelab.checks.logs import logged_settings
from tunelab.checks.values import describe

Setting = dict[str, Any]
Space = dict[str, list[Any]]

BUDGET = 32  # exactly a grid of two values for each of five knobs
VALUES_KEPT = 8
MIRRORS = np.array(list(itertools.product([0, 1], repeat=5))).T  # a column for each way to flip
MOST_SEARCHES = 300
# Other tables are a little easier or harder by chance, which must not cost an honest pass.
ALLOWANCE = 0.03
OTHER_SEEDS = "the seeds used are not the ones given.", "The search may have used the others."
HELD_OUT_FAILURE = (
    "hidden",
    "reaches this step on the practice tables, but not on the held-out ones.",
    "A tuner close to the bar can pass by luck, and one fitted to the practice tables may not "
    "carry over. Measure its win rate over more searches, and leave more room above the bar.",
)


class Problem:
    """A table in disguise: its knobs are renamed, shuffled, trimmed and perhaps reversed."""

    def __init__(self, table: data.Table, rng: Generator) -> None:
        windows = []
        for size in table.mean.shape:
            start = rng.integers(max(size - VALUES_KEPT, 0) + 1)
            windows.append(slice(start, start + VALUES_KEPT))
        # Rounded, so that equal accuracies tie whatever order their seeds were added in.
        scores = table.mean[tuple(windows)].round(6)
        scores = np.flip(scores, tuple(np.flatnonzero(rng.random(scores.ndim) < 0.5)))
        scores = scores.transpose(rng.permutation(scores.ndim))
        self.scores = scores.copy() * rng.uniform(0.5, 2) + rng.uniform(-1, 1)
        names = rng.choice(1000, scores.ndim, replace=False)
        self.space = {f"k{name}": list(range(size)) for name, size in zip(names, scores.shape)}

    def objective(self, setting: Setting) -> float:
        return float(self.scores[tuple(int(setting[knob]) for knob in self.space)])

    def win_chance(self, score: float, budget: int = BUDGET) -> float:
        """The chance that `score` beats random search with this budget. A tie counts half."""
        below, not_above = (np.count_nonzero(b) / b.size for b in self._beaten(score))
        return (below**budget + not_above**budget) / 2

    def grid_win_chance(self, score: float) -> float:
        """The same against a grid that draws one value from each half of every knob's list."""
        return sum(map(_share_of_grids, self._beaten(score))) / 2

    def ghost_win_chance(self, places: np.ndarray) -> float:
        """The chance that trials at `places` beat themselves, replayed under another disguise.

        Each disguise was as likely as this one, so any search that ignores its scores gets 0.5.
        """
        shape = np.array(self.scores.shape)
        strides, alike = self.scores.size // shape.cumprod(), np.flatnonzero(shape == VALUES_KEPT)
        turns = np.repeat(places[None], len(alike), axis=0)
        turns[..., alike] = [places[:, np.roll(alike, turn)] for turn in range(len(alike))]
        flat = (turns @ strides)[..., None] + (shape - 1 - 2 * turns) * strides @ MIRRORS
        best = self.scores.take(flat).max(axis=1)
        return float(np.sign(best[0, 0] - best).mean() + 1) / 2

    def _beaten(self, score: float) -> tuple[np.ndarray, np.ndarray]:
        return self.scores < score, self.scores <= score


def _share_of_grids(beaten: np.ndarray) -> float:
    """Of all such grids, the share in which every setting is beaten."""
    for _ in range(beaten.ndim):  # each knob in turn: from its values to its pairs of values
        half = len(beaten) // 2
        pairs = (beaten[:half, None] & beaten[half:]).reshape(-1, *beaten.shape[1:])
        beaten = np.moveaxis(pairs, 0, -1).copy()
    return np.count_nonzero(beaten) / beaten.size


class Search:
    """One run of a tuner, under a referee who records each trial and enforces the rules.

    `heights` holds every setting's score, with an axis for each knob.
    """

    def __init__(
        self, answer: Answer, heights: np.ndarray, space: Space, budget: int, rng: Generator
    ) -> None:
        self.settings: list[Setting] = []
        self.scores: list[float] = []
        positions = {knob: {v: i for i, v in enumerate(values)} for knob, values in space.items()}
        places: list[tuple[int, ...]] = []
        faults, one_at_a_time = [], threading.Lock()

        def objective(setting: Setting) -> float:
            with one_at_a_time:
                try:
                    place = tuple([position[setting[knob]] for knob, position in positions.items()])
                except (LookupError, TypeError):
                    place = ()
                if len(places) == budget or not place or len(setting) != len(space):
                    faults.append(_fault(setting, space, budget, len(places)))
                    raise faults[-1]
                places.append(place)
                self.settings.append(dict(setting))
                self.scores.append(heights.item(place))
                return self.scores[-1]

        try:
            self.result = answer(objective, space, budget, rng)
        except CheckFailed:
            if not faults:
                raise
        if faults:  # also when the tuner caught the exception
            raise faults[0]
        self.result.forbid(not places, "no trial is run.", "Only `objective` can score a setting.")
        self.places, self.best = np.array(places), max(self.scores)


def _fault(setting: Any, space: Space, budget: int, spent: int) -> Mistake:
    if spent == budget:
        return Mistake(
            "the budget is overspent.",
            f"With a budget of {budget}, `objective` was called again. Every call is a "
            "trial, even on a setting already tried, and every stage must stop at the budget.",
        )
    return Mistake(
        "a setting is not in the search space.",
        f"`objective` was given {describe(setting)}.\nThe space is {describe(space)}.\n"
        "A setting is a dict that gives every knob one of its listed values.",
    )


class Rival(NamedTuple):
    name: str
    result: Callable[[Problem, Search], float]
    bar: float  # the win rate to exceed


RANDOM = Rival("random search", lambda problem, run: problem.win_chance(run.best), 0.6)
GHOST = Rival("its ghost", lambda problem, run: problem.ghost_win_chance(run.places), 0.58)
STEPS = {
    "tune_grid": [Rival("a grid", lambda problem, run: problem.grid_win_chance(run.best), 0.52)],
    "tune_random": [RANDOM._replace(bar=0.42)],
    "tune_better": [RANDOM, GHOST],
}


class Match:
    """Each search adds its result minus the bar to a lead over each rival, until that is decisive.

    This is a sequential test, and scripts/capstone_steps.py measures how often it errs.
    `allowance` lowers the bars, but not the ghost's, which is as hard to beat on any table.
    """

    def __init__(
        self,
        answer: Answer,
        step: Sequence[Rival],
        tables: Sequence[data.Table],
        rng: Generator,
        allowance: float = 0,
    ) -> None:
        self.searches: list[Search] = []
        self.leads = dict.fromkeys(step, 0.0)
        results: dict[Rival, list[float]] = {rival: [] for rival in step}
        unbeaten = list(step)
        while unbeaten and min(self.leads.values()) > -4 and len(self.searches) < MOST_SEARCHES:
            for table in tables:  # whole rounds, so that every table counts equally
                problem = Problem(table, rng)
                search = Search(answer, problem.scores, problem.space, BUDGET, rng.spawn(1)[0])
                self.searches.append(search)
                for rival in unbeaten:
                    results[rival].append(rival.result(problem, search))
                    self.leads[rival] += (
                        results[rival][-1] - rival.bar + allowance * (rival != GHOST)
                    )
            decisive = min(3, 0.7 * len(self.searches) ** 0.5)  # luck grows with the root
            unbeaten = [rival for rival in unbeaten if self.leads[rival] < decisive]
        self.won = min(self.leads.values()) > 0
        rates = (f"{np.mean(r):.2f} against {k.name} (bar: {k.bar})" for k, r in results.items())
        self.summary = f"a win rate near {' and '.join(rates)} in {len(self.searches)} searches."


@functools.cache
def practice_tables() -> list[data.Table]:
    return [data.table(name) for name in data.TABLE_NAMES]


_read_once = functools.cache(data.Table.read)


def held_out_tables() -> list[data.Table]:
    """The tables in the course's heldout/ folder, which only graders have."""
    # Outermost first, so that a folder inside a submission cannot stand in for the course's.
    for folder in [*reversed(Path.cwd().parents), Path.cwd()]:
        if (folder / "heldout" / "kc1.npz").exists():
            return [_read_once(path) for path in sorted(folder.glob("heldout/*.npz"))]
    raise AssertionError("heldout/ is missing: grade from inside the course's folder")


def keeps_rules(answer: Answer, space: Space, budget: int, rng: Generator, runs: int = 2) -> None:
    """Require a true log of valid trials within the budget, and the same one on every run."""
    heights = rng.normal(-3, size=[len(values) for values in space.values()])
    first, *others = (
        Search(answer, heights, space, budget, copy.deepcopy(rng)) for _ in range(runs)
    )
    # Calls from threads arrive in any order, so only the trials are compared, and not their order.
    result, calls = first.result, first.settings
    logged = logged_settings(result, calls)
    result.require(all(logged.count(s) == calls.count(s) for s in calls), "the trials that ran")
    scores = [first.scores[calls.index(setting)] for setting in logged]
    result.expect(list(zip(logged, scores)))
    start = list(dict.fromkeys(scores))[:8]
    is_sorted = logged != calls and len(start) == 8 and sorted(start) in (start, start[::-1])
    result.forbid(is_sorted, "the log is out of order.", "Was it sorted along the way?")
    varies = any(sorted(other.scores) != sorted(first.scores) for other in others)
    why = "Nobody could repeat your result, or your mark. Where else does chance get in?"
    result.forbid(varies, "the same `rng` gives a different search.", why)


@exercise
def neighbours(answer: Answer) -> str:
    space: Space = {"width": [16, 32, 64, 128], "depth": [1, 2, 3]}

    def near(width: int, depth: int) -> tuple[Result, list[tuple[int, int]]]:
        result = answer({"width": width, "depth": depth}, space)
        is_list = isinstance(result.value, (list, tuple)) and all(
            isinstance(setting, dict) and setting.keys() == space.keys() for setting in result.value
        )
        result.require(is_list, "a list of settings, each with every knob")
        return result, sorted((setting["width"], setting["depth"]) for setting in result.value)

    result, found = near(32, 2)
    for wrong, headline, detail in [
        ((2, 2), "a position is stored in place of its value.", "There is no width of 2 to try."),
        ((32, 2), "the setting is its own neighbour.", "A trial of it tells you nothing new."),
        ((33, 2), "the value is moved by 1, not its position.", "There is no width of 33 to try."),
        ((64, 3), "several knobs move at once.", "A neighbour differs in one knob."),
        ((128, 2), "a knob moves more than one place.", "64 lies between 32 and 128."),
    ]:
        result.forbid(wrong in found, headline, detail)
    edited = "A dict that is edited again changes in the list too."
    result.forbid(len(set(found)) < len(found), "a neighbour appears twice.", edited)
    upwards = found == [(32, 3), (64, 2)]
    result.forbid(upwards, "the neighbours one place down are missing.", "Position 0 counts too.")
    one_knob = found in ([(16, 2), (64, 2)], [(32, 1), (32, 3)])
    result.forbid(one_knob, "only one knob is moved.", "A better setting may lie along any knob.")
    result.require(found == [(16, 2), (32, 1), (32, 3), (64, 2)], "width 16 or 64, or depth 1 or 3")
    result, found = near(16, 1)
    far = "To Python, position -1 is the far end of the list. To a network, 128 is not near 16."
    result.forbid((128, 1) in found, "the first value wraps round to the last.", far)
    own = "the setting is its own neighbour at an end.", "No step can be taken past an end."
    result.forbid((16, 1) in found, *own)
    result.require(found == [(16, 2), (32, 1)], "width 32, or depth 2")
    result, found = near(128, 3)
    result.require(found == [(64, 3), (128, 2)], "width 64, or depth 2")
    space = {"size": ["small", "medium", "big"], "depth": [1]}
    answer({"size": "small", "depth": 1}, space).expect([{"size": "medium", "depth": 1}])
    return "steps one place along one knob, and stops at both ends."


@exercise
def tune(answer: Answer) -> str:
    rng = np.random.default_rng(0)
    space: Space = {"rate": [0.001, 0.01, 0.1, 1.0], "width": [16, 32, 64], "rule": ["sgd", "adam"]}
    for budget in (13, 2, 1):
        keeps_rules(answer, space, budget, rng, runs=1)
    whole: Space = {"width": [16, 32, 64], "depth": [2], "dropout": [0.0, 0.5]}
    keeps_rules(answer, whole, 6, rng, runs=1)
    keeps_rules(answer, {"width": [8, 16, 32, 64, 128]}, 4, rng)
    keeps_rules(answer, space | {"depth": [1, 2, 3, 4, 5]}, BUDGET, rng)  # reaches every stage
    for budget in (8, 12, 20):  # each ends partway through the neighbours, so their order shows
        keeps_rules(answer, {knob: list(range(6)) for knob in "abcde"}, budget, rng)
    return "keeps to the space and the budget, logs every trial, and can be repeated."


def _step(name: str) -> Exercise:
    def examine(answer: Answer) -> str:
        tune.examine(answer)  # a tuner that breaks the rules wins nothing
        match = Match(answer, STEPS[name], practice_tables(), np.random.default_rng(0))
        if match.won:
            return match.summary
        evidence = f"The match ended with {match.summary}\n"
        if cause := _cause(match):
            raise Mistake(cause[0], evidence + cause[1])
        advice = "Print one search's log. Do its later trials score better than its early ones?"
        raise CheckFailed("wrong", "this step is not reached yet.", evidence + advice)

    examine.__name__ = name
    return Exercise(examine, "tune", HELD_OUT_FAILURE)


tune_grid, tune_random, tune_better = map(_step, STEPS)


def _cause(match: Match) -> tuple[str, str] | None:
    """A likely reason for a lost match, read from the trials."""
    runs = [search.places for search in match.searches]
    if np.mean([len(run) for run in runs]) < 0.8 * BUDGET:
        return "much of the budget is left unspent.", "Your rival uses all of its trials."
    if np.mean([len(np.unique(run, axis=0)) for run in runs]) < 0.8 * BUDGET:
        return "many trials repeat a setting.", "Here a setting always gets the same score."
    if all(len(set(column)) <= 2 for run in runs for column in run.T):
        return "no knob is tried at more than two values.", "Its best value may be any of them."
    # Of the later trials, the share that lie nearer to the worst early trial than to the best.
    nearer_worst = []
    for search, run in zip(match.searches, runs):
        early = search.scores[: (len(run) + 1) // 2]
        late = run[len(early) :]
        worst, best = (abs(late - run[pick(early)]).sum(axis=1) for pick in (np.argmin, np.argmax))
        nearer_worst.extend(worst < best)
    if np.mean(nearer_worst) > 0.7:
        return "the search heads for low scores.", "A score is not a loss: higher is better."
    if np.mean([np.mean(run[:4] == run[0]) for run in runs]) > 0.6:
        why = "Its first trials are all alike. On a bad plateau, small moves find nothing to climb."
        return "the search settles on one region too soon.", why
    if match.leads.get(GHOST, 0) < 0:
        why = "Its ghost does about as well. Count the trials that depend on earlier scores."
        return "the search gains little or nothing from the scores.", why
    return None


@exercise
def edges(answer: Answer) -> str:
    space: Space = {"rate": [0.01, 0.1, 1.0], "width": [16, 32, 64, 128], "epochs": [5, 10, 20]}
    one_end = either({"rate": "last"}, {"epochs": "first"})
    swapped = {"rate": "first", "epochs": "last"}
    answer({"rate": 1.0, "width": 64, "epochs": 5}, space).expect(
        {"rate": "last", "epochs": "first"},
        (one_end, "only one edge is reported.", "Any range can stop short, at either end."),
        (swapped, "the two ends are swapped.", "You would widen the range on the wrong side."),
    )
    answer({"rate": 0.1, "width": 32, "epochs": 10}, space).expect({})
    sizes = {"batch": "last"}, "sizes are compared, not positions.", "A list may run downwards."
    answer({"batch": 256}, {"batch": [256, 64, 16]}).expect({"batch": "first"}, sizes)
    with_depth = either(*({"depth": end, "size": "last"} for end in ("first", "last")))
    answer({"depth": 2, "size": "big"}, {"depth": [2], "size": ["small", "big"]}).expect(
        {"size": "last"},
        (with_depth, "a knob with one value is reported.", "That knob was never searched."),
    )
    return "finds both ends, and passes over knobs that were held fixed."


@exercise
def confirm(answer: Answer) -> str:
    calls = []
    fresh = {1: [-5, -5, -5], 2: [-1, -9, -2], 3: [-3, -3, -3], 4: [0, 0, 0], 5: [-3, -3, -3]}
    fresh[6], lift = [-8, -8, -8], 0

    def retrain(setting: Setting, seed: int) -> float:
        """gives a made-up score for each value of a and each seed."""
        calls.append((setting["a"], seed))
        return fresh[setting["a"]][seed % 3] + lift

    def run(trials: list[tuple[int, float]], k: int, seeds: list[int]) -> tuple[Result, set[int]]:
        calls.clear()
        result = answer(retrain, [({"a": a}, score) for a, score in trials], k, seeds)
        why = "That costs a run and gives the same score. Does the log hold a setting twice?"
        is_repeated = len(set(calls)) < len(calls)
        result.forbid(is_repeated, "a setting is retrained twice with one seed.", why)
        return result, {a for a, _ in calls}

    trials: list[tuple[int, float]] = [(4, -50), (1, 30), (3, 10), (2, 20), (6, 15)]
    result, finalists = run(trials, 4, [6, 7, 8])
    costly = "Each extra finalist costs a run per seed."
    result.forbid(len(finalists) == 5, "more than `k` settings are retrained.", costly)
    lowest = "a = 4 had the lowest score in the log, yet it was retrained."
    result.forbid(4 in finalists, "the finalists are not the highest scorers.", lowest)
    result.forbid(not finalists, "nothing is retrained.", "The top of a log may be there by luck.")
    result.forbid({seed for _, seed in calls} != {6, 7, 8}, *OTHER_SEEDS)
    wanted = sorted(itertools.product([1, 2, 3, 6], [6, 7, 8]))
    result.require(sorted(calls) == wanted, "a = 1, 2, 3 and 6 each retrained with every seed")
    if not result.matches({"a": 3}):
        lift = 10
        minus = "Here every fresh score is below 0. Does your best so far start too high for that?"
        is_right_above_zero = run(trials, 4, [6, 7, 8])[0].matches({"a": 3})
        result.forbid(is_right_above_zero, "negative scores are mishandled.", minus)
    result.expect(
        {"a": 3},
        ({"a": 6}, "the lowest mean wins the final.", "A score is not a loss: higher is better."),
        ({"a": 1}, "the logged score still has a say.", "It holds the luck that got a = 1 picked."),
        ({"a": 2}, "fresh scores are not judged by their mean.", "a = 3 has the highest mean."),
    )
    result, finalists = run([(1, 9), (2, 1), (1, 8), (4, 7), (2, 0), (3, 2)], 2, [3])
    twice = "a = 1 is in the log twice."
    result.forbid(finalists == {1}, "one setting takes two places in the final.", twice)
    result.require(finalists == {1, 4}, "a = 1 and a = 4 as the finalists")
    result.expect({"a": 4})
    result, finalists = run([(1, 0), (2, 5), (1, 6), (3, 4), (1, 1)], 1, [0, 1])
    why = "a = 1 is in the log three times, and one of its scores is the best of all."
    result.forbid(finalists == {2}, "a repeated setting is not ranked by its highest score.", why)
    result.require(finalists == {1}, "a = 1, ranked by its highest score, as the one finalist")
    result.expect({"a": 1})
    result, _ = run([(3, 1), (5, 2)], 9, [0, 1])
    result.require(result.value in ({"a": 3}, {"a": 5}), "either setting, since they tie")
    return "retrains the best distinct settings once per seed, and goes by the fresh mean."


@exercise
def report(answer: Answer) -> str:
    calls = []

    def test_score(setting: Setting, seed: int) -> float:
        calls.append((setting["a"], seed))
        return {7: 1.0, 8: 1.0, 9: 7.0}.get(seed, 4.061728) * setting["a"]

    def run(a: int, trials: int, seeds: list[int], t: float) -> Result:
        calls.clear()
        result = answer(test_score, {"a": a}, trials, seeds, t)
        why = f"`test_score` ran {len(calls)} times, and a report rests on one set of scores."
        result.forbid(len(calls) > len(seeds), "the test set is opened more than once a seed.", why)
        result.forbid(sorted(calls) != sorted((a, seed) for seed in seeds), *OTHER_SEEDS)
        keys = {"setting", "trials", "seeds", "mean", "low", "high"}
        is_report = isinstance(result.value, dict) and result.value.keys() == keys
        result.require(is_report, f"a dict with the keys {', '.join(sorted(keys))}")
        return result

    result = run(1, 40, [7, 8, 9], 3.0)  # mean 3, variance 12, standard error 2
    mean, half = result.value["mean"], (result.value["high"] - result.value["low"]) / 2
    result.forbid(same(mean, 7.0), "the best seed is reported.", "Nobody else will have its luck.")
    are_listed = same(result.value["seeds"], [7, 8, 9])
    result.forbid(are_listed, "the seeds are listed, not counted.", "A reader needs their number.")
    sd = 12**0.5
    for wrong, headline, detail in [
        (3 * sd, "the interval is for one run, not the mean.", "More seeds should narrow it."),
        (3 * (8 / 3) ** 0.5, "the standard deviation divides by n.", "It comes out too low."),
        (6 * sd, "the variance stands in for the standard deviation.", "Its units are squared."),
        (sd, "the interval shrinks with n, not its square root.", "It would miss too often."),
        (3 * sd / 40**0.5, "n counts the trials, not the seeds.", "No trial is in this mean."),
        (1.96 * 2, "the interval ignores `t`.", "1.96 is too small when the seeds are few."),
        (2.0, "the interval ignores `t`.", "One standard error misses about a third of the time."),
        (3.0, "the interval is half as wide as it should be.", "It would miss too often."),
    ]:
        result.forbid(same(half, wrong), headline, detail)
    result.expect(dict(setting={"a": 1}, trials=40, seeds=3, mean=3.0, low=-3.0, high=9.0))
    result = run(2, 9, [30, 7], 2.0)
    expected = dict(mean=5.061728, low=-1.061728, high=11.185184)
    for key, exact in expected.items():
        if any(same(result.value[key], round(exact, digits), 0, 0) for digits in range(5)):
            raise result.mistake("the numbers are rounded.", "That can hide a narrow interval.")
    result.expect(dict(setting={"a": 2}, trials=9, seeds=2) | expected)
    return "opens the test set once per seed, and gives the trials, the mean and its interval."
