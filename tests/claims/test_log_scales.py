"""Lesson 3's claims hold on other splits and seeds, and on other networks and ranges."""

import numpy as np
import pytest
from scipy import stats

from scripts.solutions import solved
from tunelab import data
from tunelab.cases.log_scales import LostRate

lesson = solved("03-log-scales")
SEEDS = range(10, 15)
DIGITS = data.digits()
LESSON_1 = dict(normalise=True, optimiser="sgd")
SAMPLERS = {
    "uniform": lambda low, high, n, rng: rng.uniform(low, high, n),
    "log": lesson.log_uniform,
    "int": lesson.uniform_integers,
}


def accuracies(knob, values, seeds=SEEDS, **others):
    """One row a seed, each on a split of its own."""
    splits = {seed: data.Split.of(*DIGITS, seed) for seed in seeds}
    return np.vstack([lesson.accuracies(knob, values, [s], splits[s], **others) for s in seeds])


def cleo_and_dev(**network):
    searches = np.linspace(1e-5, 1, 20), lesson.geometric_grid(1e-5, 1, 6)
    return [accuracies("learning_rate", rates, **network).max(axis=1) for rates in searches]


def test_six_geometric_rates_beat_twenty_even_ones():
    even, geometric = cleo_and_dev()
    assert (geometric > even + 0.4).all()
    assert even.mean() < 0.3 and geometric.mean() > 0.9


@pytest.mark.parametrize("network", [LESSON_1, dict(normalise=True), dict(optimiser="sgd")])
def test_where_even_rates_reach_the_hill_geometric_ones_are_not_far_behind(network):
    even, geometric = cleo_and_dev(**network)
    assert even.mean() > 0.8 and geometric.mean() > even.mean() - 0.04


def test_raw_pixels_and_momentum_each_lower_the_best_rate():
    exponents = np.arange(-3.5, 0.1, 0.5)
    networks = [{}, dict(optimiser="sgd"), dict(normalise=True), LESSON_1]
    hills = [accuracies("learning_rate", 10**exponents, **n).mean(axis=0) for n in networks]
    both, raw, momentum, neither = exponents[np.argmax(hills, axis=1)]
    assert min(raw, momentum) >= both + 0.5 and neither >= max(raw, momentum) + 0.5
    assert 1.5 <= neither - both <= 2.5


def test_good_band_runs_from_a_thousandth_to_a_hundredth():
    below, *band, above = accuracies("learning_rate", [3e-4, 1e-3, 3e-3, 0.01, 0.03]).mean(axis=0)
    assert min(band) > 0.87 and max(below, above) < 0.85


@pytest.mark.parametrize("seed", SEEDS)
def test_uniform_draws_win_only_when_the_top_decade_is_the_good_one(seed):
    rng = np.random.default_rng(seed)
    for high, *shares in [(0.01, 0.9, 1 / 3), (0.1, 0.09, 0.25), (1, 0.009, 0.2)]:
        for scale, share in zip(["uniform", "log"], shares):
            draws = SAMPLERS[scale](1e-5, high, 100_000, rng)
            assert np.mean((draws > 0.001) & (draws < 0.01)) == pytest.approx(share, abs=0.008)


def test_best_momentum_depends_on_the_rate_and_only_its_own_scale_covers_both():
    betas = 1 - 1 / lesson.geometric_grid(2, 1000, 12)
    scores = accuracies("momentum", betas, learning_rate=1e-4)
    assert (betas[scores.argmax(axis=1)] > 0.95).all()
    assert 0.95 < betas[scores.mean(axis=0).argmax()] < 0.99
    faster = accuracies("momentum", betas).mean(axis=0)
    assert betas[faster.argmax()] < 0.95 and faster.max() > scores.mean(axis=0).max() + 0.05
    rng = np.random.default_rng(10)
    samplers = [SAMPLERS["uniform"], lesson.log_uniform, lesson.sample_momentum]
    draws = np.array([sampler(0.5, 0.999, 100_000, rng) for sampler in samplers])
    shares = np.mean((draws > 0.95) & (draws < 0.99), axis=1)
    assert shares == pytest.approx([0.08, 0.06, 0.26], abs=0.01)


def search_gaps(table, scales, seed, top=1, repeats=100, budget=50):
    """The gap to the table's best score after each trial, with one row a search."""
    stored = table.space
    space = {knob: (s, stored[knob][0], stored[knob][-1]) for knob, s in zip(stored, scales)}
    space |= {knob: (*space[knob][:2], top) for knob in ("learning_rate", "weight_decay")}
    rng = np.random.default_rng(seed)
    settings = lesson.sample_settings(space, SAMPLERS, repeats * budget, rng)
    columns = {knob: np.array([[setting[knob]] for setting in settings]) for knob in space}
    nearest = tuple(np.abs(np.log(columns[knob] / stored[knob])).argmin(axis=1) for knob in space)
    gaps = table.mean.max() - table.mean[nearest].reshape(repeats, budget)
    return np.minimum.accumulate(gaps, axis=1)


def mean_gaps(*search, **options):
    return search_gaps(*search, **options).mean(axis=0)


@pytest.mark.parametrize("seed", [20, 21])
def test_in_the_median_search_it_takes_two_trials_on_log_scales(seed):
    def median_gaps(scale):
        scales = [scale, "int", "int", scale, "int"]
        found = [search_gaps(data.table(name), scales, seed) for name in data.TABLE_NAMES]
        return np.median(np.vstack(found), axis=0)

    logs = median_gaps("log")
    assert logs[1] < median_gaps("uniform")[-1] < logs[0]


@pytest.mark.parametrize(("seed", "name"), list(enumerate(data.TABLE_NAMES, 10)))
def test_five_trials_on_log_scales_beat_fifty_uniform_ones(seed, name):
    table = data.table(name)
    flat = mean_gaps(table, ["uniform", "int", "int", "uniform", "int"], seed)
    two_logs = mean_gaps(table, ["log", "int", "int", "log", "int"], seed)
    assert two_logs[4] < flat[-1]


def test_the_gain_of_log_scales_shrinks_to_nothing_as_the_ranges_narrow():
    tables = [data.table(name) for name in data.TABLE_NAMES]

    def after_five(scale, top):
        scales = [scale, "int", "int", scale, "int"]
        return np.mean([mean_gaps(table, scales, 10, top, budget=5)[-1] for table in tables])

    wide, middling, narrow = (
        after_five("uniform", t) - after_five("log", t) for t in (1, 0.1, 0.01)
    )
    assert wide > middling > 0.01 > abs(narrow)


def four_rounds(seeds):
    """Each round's scores, with one row a seed."""
    low, high, rounds = 1e-5, 1e-4, []
    for _ in range(4):
        values = lesson.geometric_grid(low, high, 5)
        rounds.append(accuracies("learning_rate", values, seeds))
        low, high = lesson.next_range(values, rounds[-1].mean(axis=0))
    return np.array(rounds)


def test_widening_gains_a_lot_and_zooming_a_little():
    searches = np.array([four_rounds(range(first, first + 5)) for first in range(10, 30, 5)])
    means = searches.mean(axis=2)
    best, places = means.max(axis=2), means.argmax(axis=2)
    assert (places[:, :2] == 4).all()
    assert (best[:, 2] - best[:, 0] > 0.25).all() and (best[:, 3] - best[:, 2] < 0.01).all()
    # The top is so flat that luck sometimes puts the third round's best at the edge too.
    zoomed = np.isin(places[:, 2], [1, 2, 3])
    assert zoomed.mean() > 0.5
    between_seeds = np.ptp(searches[zoomed, 3], axis=1).mean(axis=1)
    assert (np.ptp(means[zoomed, 3], axis=1) < between_seeds).all()


@pytest.mark.parametrize("seed", SEEDS)
def test_tiny_lower_bound_hides_what_weight_decay_gains(seed):
    split = data.Split.of(*DIGITS, seed)
    labels = split.y_train[:300].copy()
    labels[::3] = np.random.default_rng(seed).integers(0, 10, 100)
    noisy = split._replace(x_train=split.x_train[:300], y_train=labels)
    decays = [0, *lesson.geometric_grid(1e-30, 1, 10), *lesson.geometric_grid(1e-4, 1, 9)]
    knobs = dict(learning_rate=0.03, epochs=40, normalise=True)
    (scores,) = lesson.accuracies("weight_decay", decays, [seed], noisy, **knobs)
    assert np.abs(scores[1:10] - scores[0]).max() < 0.03 and scores[10] < 0.2
    assert scores[11:].max() > scores[0] + 0.1


def test_grid_and_sampler_agree_with_numpy_and_scipy():
    assert lesson.geometric_grid(3e-6, 7, 11) == pytest.approx(np.geomspace(3e-6, 7, 11))
    draws = lesson.log_uniform(3e-6, 7, 20_000, np.random.default_rng(10))
    assert stats.kstest(draws, stats.loguniform(3e-6, 7).cdf).statistic < 0.02


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({}, "is at the top"),
        ({"range": (0, 0.01)}, "starts at zero"),
        ({"range": (0.01, 0.001)}, "not inside the range"),
        ({"range": (1e-5, 0.01)}, "too wide"),
        ({"range": (0.004, 0.01)}, "still on the hilltop"),
        ({"range": (0.001, 0.006)}, "still on the hilltop"),
        ({"rate": 0.4, "range": (0.1, 1)}, "already failed"),
        ({"rate": 0.00178, "score": 54.9}, "not at the top"),
        ({"rate": 0.00866, "score": 42}, "not at the top"),
        ({"score": 60}, "not that rate's"),
    ],
)
def test_case_names_each_mistake(change, words):
    answer = {"rate": 0.00453, "score": 59.2, "range": (0.001, 0.01)}
    assert words in LostRate("worked example").verdict(answer | change).headline
