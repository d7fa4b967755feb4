"""Lesson 4's claims hold on other splits and seeds, and for other networks and rivals."""

import functools
import re
from unittest import mock

import numpy as np
import pytest
from scipy import stats

from scripts.solutions import cells, solved
from tunelab import data, models
from tunelab.cases.seed_variance import CLAIMS, ThreeClaims

lesson = solved("04-seed-variance")
SEEDS = range(1000, 1100)
KNOBS = {knob: value for knob, value in lesson.BASE.items() if knob not in lesson.SOURCES}
RELU = dict(activation="relu", width=64)


def corrected_interval(scores):
    """The lesson's own function, which an experiment cell defines."""
    (cell,) = (c for c in cells("04-seed-variance", "experiment") if c.id == "corrected_interval")
    names = dict(vars(lesson))
    exec(cell.source, names)
    return names["corrected_interval"](scores)


def scores(seeds, sources=lesson.SOURCES, **changes):
    log = lesson.run_seeds(lesson.accuracy, lesson.BASE | changes, sources, seeds)
    return np.array([score for _, score in log])


@functools.cache
def pools():
    """The scores of A and B, one row each. A sweep trains both at once."""
    rivals = [{"learning_rate": 0.4}, {}]
    sweeps = (
        models.sweep(data.Split.of(lesson.x, lesson.y, seed), rivals, seed=seed, **KNOBS)
        for seed in SEEDS
    )
    return 100 * np.transpose([[run.val_accuracy for run in runs] for runs in sweeps])


def coverage(intervals, truth):
    return np.mean([low <= truth <= high for low, high in intervals])


@pytest.mark.parametrize(("held", "network"), [(200, {}), (201, RELU)])
def test_every_source_moves_the_score_and_the_split_moves_it_most(held, network):
    split = data.Split.of(lesson.x, lesson.y, held)
    by_split = scores(SEEDS[:30], ["split_seed"], **dict.fromkeys(lesson.SOURCES, held), **network)
    for source in lesson.SOURCES[:3]:
        seeds = [{source: seed} for seed in SEEDS[:30]]
        runs = models.sweep(split, seeds, seed=held, **KNOBS | network)
        assert 0.1 < 100 * np.std([run.val_accuracy for run in runs]) < by_split.std()


def test_range_grows_while_the_standard_error_shrinks():
    rng = np.random.default_rng(10)
    studies = [rng.choice(pools()[1], (300, n)) for n in (3, 10, 50)]
    ranges = [np.ptp(study, axis=1).mean() for study in studies]
    _, deviations, errors = np.transpose(
        [np.mean([lesson.summarise(runs) for runs in study], axis=0) for study in studies]
    )
    assert ranges[0] < ranges[1] < ranges[2] and ranges[2] > 2 * ranges[0]
    assert errors[0] > errors[1] > errors[2] and errors[2] < errors[0] / 3
    assert deviations[1] == pytest.approx(deviations[2], rel=0.1)


@pytest.mark.parametrize(("images", "network"), [(150, {}), (450, RELU)])
def test_spread_with_little_data_is_the_validation_sets_chance(images, network):
    rows = np.random.default_rng(images).permutation(len(lesson.y))
    x, y = lesson.x[rows], lesson.y[rows]
    knobs = KNOBS | network | dict(epochs=9000 // images)
    runs = [
        models.train(data.Split.of(x[:images], y[:images], seed), seed=seed, **knobs)
        for seed in SEEDS[:25]
    ]
    own, common = np.transpose([(r.val_accuracy, r.accuracy(x[900:], y[900:])) for r in runs])
    chance = np.sqrt(own.mean() * (1 - own.mean()) / (images / 5))
    assert own.std(ddof=1) == pytest.approx(chance, rel=0.35)
    assert common.std() < own.std() / 2


def test_only_the_corrected_interval_speaks_for_other_images():
    """Twelve laboratories give a rough share, so two networks' are pooled."""
    plain, corrected = [], []
    for deal, network in [(1, {}), (2, RELU)]:
        labs = np.random.default_rng(deal).permutation(len(lesson.y))[:1788].reshape(12, -1)
        found = np.array([scores(SEEDS[:50], rows=rows, epochs=20, **network) for rows in labs])
        for runs in found - found.mean():
            plain.append(lesson.t_interval(runs, 0.95, lesson.t_quantile))
            corrected.append(corrected_interval(runs))
    assert coverage(plain, 0) < 0.8 and coverage(corrected, 0) > 0.9


def test_corrected_interval_agrees_with_lesson_5s_test():
    differences = np.random.default_rng(9).normal(size=20)
    low, _ = corrected_interval(differences)
    t = solved("05-validation").corrected_t(differences - low, 80, 20)
    assert t == pytest.approx(stats.t.ppf(0.975, 19))


def test_a_is_better_on_these_data_but_seldom_shown_better_on_new_data():
    a, b = pools()
    studies = np.random.default_rng(8).choice(a - b, (100, 20))
    assert np.mean([lesson.t_interval(s, 0.95, lesson.t_quantile)[0] > 0 for s in studies]) > 0.9
    assert np.mean([corrected_interval(study)[0] > 0 for study in studies]) < 0.5


def test_with_three_seeds_t_nearly_keeps_its_promise_and_the_normal_multiplier_does_not():
    pool = pools()[1]
    studies = np.random.default_rng(11).choice(pool, (3000, 3))

    def caught(quantile):
        return coverage([lesson.t_interval(runs, 0.95, quantile) for runs in studies], pool.mean())

    # Tied scores cost t a few percent, as the lesson warns.
    assert 0.9 < caught(lesson.t_quantile) < 0.97
    assert 0.78 < caught(lambda p, df: 1.96) < 0.87


def test_pairing_narrows_the_interval_although_the_ranges_overlap():
    rng = np.random.default_rng(12)
    a, b = pools().reshape(2, 5, 20)
    for study in range(5):
        paired = lesson.bootstrap_gap(a[study], b[study], 0.95, 2000, rng)
        unpaired = lesson.bootstrap_gap(a[study], b[study - 1], 0.95, 2000, rng)
        assert paired[0] > 0 and a[study].min() < b[study].mean()
        assert np.ptp(paired) < np.ptp(unpaired) / 1.5


def test_bootstrap_misses_too_often_with_few_seeds():
    (a, b), rng = pools(), np.random.default_rng(13)

    def caught(n):
        picks = rng.integers(len(a), size=(1000, n))
        found = [lesson.bootstrap_gap(a[rows], b[rows], 0.95, 400, rng) for rows in picks]
        return coverage(found, np.mean(a - b))

    assert caught(5) < 0.89 < caught(20)


def test_a_usually_beats_b():
    a, b = pools()
    assert 0.75 < lesson.win_probability(a, b) < 1


def test_formula_gives_the_promised_power_and_pairing_saves_most_of_the_runs():
    (a, b), rng = pools(), np.random.default_rng(14)

    def power(differences, n):
        studies = rng.choice(differences, (1000, n))
        return np.mean([lesson.t_interval(s, 0.95, lesson.t_quantile)[0] > 0 for s in studies])

    needed = []
    for differences in (a - b, np.subtract.outer(a, b).ravel()):
        needed.append(lesson.seeds_needed(*lesson.summarise(differences)[:2]))
        assert 0.75 < power(differences, needed[-1]) < 0.92
        assert power(differences, 3) < power(differences, 5) < 0.5
    assert 5 < needed[1] / needed[0] < 20
    assert power(a - b, 10) > 0.7 > 0.2 > power(np.subtract.outer(a, b).ravel(), 10)


def test_pairing_gains_less_against_an_unrelated_network():
    twin, b = pools()[:, :30]
    twins, strangers = (
        (a.var() + b.var()) / (a - b).var() for a in (twin, scores(SEEDS[:30], **RELU))
    )
    assert 1 < strangers < twins / 2


@pytest.mark.parametrize(("epochs", "most_left"), [(20, 0.25), (5, 0.5)])
def test_most_of_the_best_seeds_lead_vanishes(epochs, most_left):
    rng, leads = np.random.default_rng(15), []
    for first in range(1000, 1100, 50):
        halves = data.Split.of(lesson.x, lesson.y, first, val_share=0.5)
        seeds = [{"seed": seed} for seed in range(first, first + 50)]
        runs = models.sweep(halves, seeds, **KNOBS | {"epochs": epochs})
        guesses = np.array([run.probabilities(halves.x_val).argmax(axis=1) for run in runs])
        for _ in range(100):
            dealt = 100 * rng.permutation(guesses == halves.y_val, axis=1)
            leads.append(lesson.winners_lead(dealt[:, :200].mean(1), dealt[:, 200:].mean(1)))
    val_lead, test_lead = np.mean(leads, axis=0)
    assert val_lead > 1
    assert test_lead < most_left * val_lead


def test_intervals_agree_with_scipy():
    (a, b), rng = pools(), np.random.default_rng(16)
    exact = stats.ttest_rel(a, b).confidence_interval(0.9)
    assert lesson.t_interval(a - b, 0.9, lesson.t_quantile) == pytest.approx(tuple(exact))
    resampled = stats.bootstrap((a - b,), np.mean, method="percentile", random_state=rng)
    ours = lesson.bootstrap_gap(a, b, 0.95, 9999, rng)
    assert ours == pytest.approx(tuple(resampled.confidence_interval), abs=0.01)


def sound_answer(case):
    baseline, answer = case.run("baseline", range(80)), {}
    for who in CLAIMS:
        gains = case.run(who, range(80)) - baseline
        these, new = lesson.t_interval(gains, 0.95, lesson.t_quantile), corrected_interval(gains)
        answer[who] = {"these": these, "new": new, "adopt": new[0] > 0}
    return answer


def test_debrief_tells_each_student_what_became_of_their_own_intervals(capsys):
    names, escapes, real_misses = [f"reader {number}" for number in range(36)], 0, 0
    for name in names:
        case = ThreeClaims(name)
        answer = sound_answer(case)
        with mock.patch("tunelab.plots.seed_variance.claims") as chart:
            case.debrief(answer)
        stars = chart.call_args.args[1]
        stories = re.split(r"\n\w+ added ", capsys.readouterr().out)[1:]
        for who, story in zip(CLAIMS, stories, strict=True):
            (low, high), noise = answer[who]["new"], story.startswith("random")
            fooled, missed = noise and answer[who]["these"][0] > 0, not low <= stars[who] <= high
            assert ("would have adopted noise" in story) == fooled
            assert ("Yours escaped" in story) == ("planted" in story and not fooled)
            assert ("is outside" in story) == missed
            assert ("luck this rare" in story) == (missed and "planted" in story)
            escapes += "Yours escaped" in story
            real_misses += missed and not noise
    assert 0 < escapes < len(names) / 4 and real_misses


@pytest.mark.parametrize(
    ("claim", "change", "words"),
    [
        ("Eli", {}, "your verdicts hold"),
        ("Eli", {"adopt": True}, "has not been shown to help"),
        ("Fay", {"adopt": False}, "a verdict does not hold"),
        ("Eli", {"these": (0.7, 0.3)}, "does not rise"),
        ("Eli", {"new": (0.34, 0.71)}, "ignores the luck of the data"),
        ("Fay", {"these": (-1, -0.9), "new": (-1.1, -0.8)}, "far from the gap"),
        ("Eli", {"these": (-0.4, 1.3), "new": (-0.8, 1.7)}, "these sales is too wide"),
        ("Eli", {"these": (47.5, 51.1)}, "far from the gap"),
        ("Eli", {"these": (-1.3, 2.3)}, "these sales is too wide"),
        ("Eli", {"these": (0.499, 0.501)}, "these sales is too narrow"),
        ("Eli", {"new": (-3, 4)}, "new sales is too wide"),
        ("Eli", {"these": (0.4, 0.6), "new": (0.3, 0.7)}, "new sales is too narrow"),
    ],
)
def test_case_takes_the_lessons_intervals_and_names_each_mistake(claim, change, words):
    case = ThreeClaims("worked example")
    answer = sound_answer(case)
    answer[claim] |= change
    verdict = case.verdict(answer)
    assert words in verdict.headline
    assert claim not in verdict.headline + verdict.detail
