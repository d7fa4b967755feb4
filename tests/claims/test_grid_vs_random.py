"""Lesson 2's claims hold on seeds, ranges and rivals other than the ones that it shows."""

import functools
import itertools
import math
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats

from samples.cases.grid_vs_random import method
from scripts.solutions import cells, solved
from tunelab import data
from tunelab.cases.grid_vs_random import GOAL, NarrowPeak

LESSON = "02-grid-vs-random"
DEFINITIONS = """puzzle toy_grids toy_searches race racers gaussian_process improvement_racer
    tpe_racer learning_curves tournament"""
FRESH = 10_000


@pytest.fixture(scope="module")
def lesson():
    """The solutions, and the searches as the lesson's own experiment cells define them."""
    names = vars(solved(LESSON)) | {"digits": data.Split.of(*data.digits(), seed=1)}
    for cell in cells(LESSON, "experiment"):
        if cell.id in DEFINITIONS.split():
            exec(cell.source, names)
    return SimpleNamespace(**names)


@pytest.fixture(scope="module")
def by_dice(lesson):
    return lesson.race(lesson.by_dice, 150, FRESH)


@pytest.mark.parametrize(("rival", "share"), [("Ada", 0.8), ("Cleo", 0.5)])
def test_dice_beat_a_grid_of_extremes_and_match_an_inner_one(lesson, rival, share):
    rng, choices = np.random.default_rng(FRESH), lesson.rivals[rival]
    leads = [lesson.bens_lead(table, choices, rng) for table in [*lesson.tables.values()] * 200]
    assert np.mean(np.array(leads) > 0) == pytest.approx(share, abs=0.05)


def test_both_extreme_rates_are_poor_on_every_table(lesson):
    for table in lesson.tables.values():
        by_rate = table.mean.mean(axis=(1, 2, 3, 4))
        assert max(by_rate[[0, -1]]) < by_rate.max() - 0.05


@pytest.mark.parametrize("seed", range(10, 15))
def test_a_rate_of_100_diverges_and_fools_max_but_not_best_trial(lesson, seed):
    def objective(setting):
        return lesson.models.sweep(lesson.digits, [setting], epochs=2, seed=seed)[0].val_accuracy

    log = lesson.grid_search(objective, dict(learning_rate=[100, 0.1, 0.01], width=[8, 32]))
    assert math.isnan(max(log, key=lambda trial: trial[1])[1])
    assert lesson.best_trial(log)[0]["learning_rate"] == 0.1


def test_on_the_toy_random_search_beats_the_square_grid_but_not_the_informed_one(lesson):
    rng, space = np.random.default_rng(FRESH), dict(a=lesson.fine, b=lesson.fine)
    logs = [lesson.random_search(lambda setting: 0, space, 9, rng) for _ in range(4000)]
    draws = np.array([[setting["a"] for setting, _ in log] for log in logs])

    def wins(grid):
        values = np.array([setting["a"] for setting in lesson.grids[grid]])
        optima = np.linspace(0, 1, 161)
        return np.array(
            [np.mean(lesson.hill(draws, o).max(1) > lesson.hill(values, o).max()) for o in optima]
        )

    square, informed = wins("3×3 grid"), wins("9×1 grid")
    assert square[80] == 0
    assert square.mean() == pytest.approx(0.69, abs=0.02)
    assert informed.mean() == pytest.approx(0.38, abs=0.02)


def test_59_trials_reach_the_top_of_the_space_but_not_always_of_the_scores(lesson):
    rng, hits, near = np.random.default_rng(FRESH), [], {}
    assert lesson.trials_needed(0.05, 0.95) == 59
    for name, table in lesson.tables.items():
        logs = (lesson.random_search(table.score, table.space, 59, rng) for _ in range(200))
        found = np.array([lesson.best_trial(log)[1] for log in logs])
        hits.append(found >= np.quantile(table.mean, 0.95))
        near[name] = np.mean(found >= 0.95 * table.mean.max())
    assert np.mean(hits) == pytest.approx(0.955, abs=0.02)
    assert near.pop("blood_transfusion") == pytest.approx(2 / 3, abs=0.1)
    assert min(near.values()) > 0.98


@pytest.mark.parametrize("reaches", [(3, 3, 2, 2, 1, 1), (2,) * 6, (5, 4, 3, 3, 2, 2)])
def test_zooming_in_beats_random_search_on_several_schedules(lesson, by_dice, reaches):
    zooming = lesson.race(functools.partial(lesson.by_zooming, reaches=reaches), 40, 2 * FRESH)
    assert np.median(zooming[:, -1]) < np.median(by_dice[:, -1]) / 1.5


@pytest.mark.parametrize(("search", "repeats"), [("by_improvement", 12), ("by_tpe", 8)])
def test_learning_from_the_log_pays_but_not_in_every_run(lesson, by_dice, search, repeats):
    theirs, dice = lesson.race(getattr(lesson, search), repeats, 3 * FRESH)[:, -1], by_dice[:, -1]
    assert np.median(theirs) < np.median(dice) / 1.5
    assert stats.mannwhitneyu(theirs, dice, alternative="less").pvalue < 0.001
    assert np.mean(theirs[:, None] > dice) > 0.1


def test_zooming_does_about_as_well_as_the_simple_surrogate(lesson):
    zooming = lesson.race(lesson.by_zooming, 40, 4 * FRESH)[:, -1]
    theirs = lesson.race(lesson.by_improvement, 12, 5 * FRESH)[:, -1]
    assert np.mean(zooming[:, None] < theirs) == pytest.approx(0.5, abs=0.12)


def test_learning_from_the_log_still_pays_when_no_rate_is_hopeless(lesson):
    rng, gains = np.random.default_rng(FRESH), []
    for table in [*lesson.tables.values()] * 8:
        sensible = data.Table(table.name, table.scores[2:7])
        dice = rng.choice(sensible.mean.ravel(), (100, 40)).max(axis=1)
        gains.append(np.mean(np.sign(max(lesson.by_improvement(sensible, rng)) - dice)))
    assert stats.ttest_1samp(gains, 0, alternative="greater").pvalue < 0.01


def test_hundreds_of_places_near_the_top_can_be_worth_under_a_point(lesson):
    assert sum(league[-100] - league[-500] < 0.01 for league in lesson.leagues.values()) >= 3


@pytest.fixture(scope="module")
def curves(lesson):
    return [lesson.learning_curves(seed) for seed in range(10, 14)]


def finals(lesson, curves, offered):
    """The final losses of halving, 6 full runs and 32, in 100 tournaments for each seed."""
    rng, found = np.random.default_rng(FRESH), []
    for losses, _ in itertools.product(curves, range(100)):
        rows = rng.choice(offered, 32, replace=False)
        winner, spent = lesson.tournament(losses, rows)
        assert sum(spent.values()) == 6 * 16
        found.append([losses[winner, -1], *(np.nanmin(losses[rows[:n], -1]) for n in (6, 32))])
    return np.reshape(found, (len(curves), 100, 3)).transpose(2, 0, 1)


def test_halving_beats_full_runs_at_equal_cost_and_by_less_in_a_good_range(lesson, curves):
    halving, six, all_32 = finals(lesson, curves, range(len(lesson.pool)))
    gain = np.nanmean(six - halving, axis=1)
    assert all(np.mean(halving < six, axis=1) > 2 * np.mean(halving > six, axis=1))
    assert all(gain > 0.5 * np.nanmean(six - all_32, axis=1))
    assert np.any(halving > all_32)

    good = [row for row, setting in enumerate(lesson.pool) if 0.03 <= setting["learning_rate"] <= 1]
    halving, six, _ = finals(lesson, curves, good)
    assert np.nanmean(six - halving) < 0.6 * gain.mean()


@pytest.mark.parametrize("number", range(4))
def test_case_colleague_is_over_5_percent_short_and_each_mistake_is_named(lesson, number):
    case = NarrowPeak(f"reader {number}")
    found, score = lesson.best_trial(case.earlier)
    fooled, _ = max(case.earlier, key=lambda trial: trial[1])
    assert score < 0.95 * GOAL
    assert case.trials == 0
    assert "not near the top" in case.verdict(found).headline
    assert "diverges" in case.verdict(fooled).headline


def test_case_passes_the_settings_whose_trials_meet_the_goal(lesson, monkeypatch):
    case = NarrowPeak("reader")
    centre = method(case)
    near = {k: [v for v in case.space[k] if 0.5 < v / centre[k] < 2] for k in centre}
    log = lesson.random_search(case.score, near, 600, np.random.default_rng(FRESH))
    met = [setting for setting, score in log if score >= GOAL]
    assert len(met) > 30
    assert all(case.verdict(setting).state == "right" for setting in met)
    monkeypatch.setattr("tunelab.cases.grid_vs_random.BAR", 0.9)
    assert "only just meets the goal" in case.verdict(met[0]).headline
