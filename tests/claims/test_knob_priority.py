"""Lesson 1's claims hold on splits, seeds, ranges and networks other than those it shows."""

import itertools
import re

import numpy as np
import optuna
import pytest

from samples.cases.knob_priority import method
from scripts.build import ROOT
from scripts.solutions import solved
from tunelab import data, models
from tunelab.cases.knob_priority import DIALS, GOAL, POSITIONS, TenDials

lesson = solved("01-knob-priority")
ADA = dict(depth=3, width=64, dropout=0.1, weight_decay=1e-4, epochs=20, learning_rate=1e-4)
SEEDS = range(10, 14)
NETWORKS = [{}, {"activation": "tanh"}, {"depth": 2}, {"init": "xavier"}]
each_network = pytest.mark.parametrize(("seed", "network"), list(zip(SEEDS, NETWORKS)))
RATES = [1e-4, 3e-4, 1e-3, 3e-3, 0.01, 0.03, 0.1, 0.3, 1.0]


def factorial(seed, network=(), **space):
    grid = [dict(zip(space, values)) for values in itertools.product(*space.values())]
    split = data.Split.of(*data.digits(), seed)
    runs = models.sweep(split, grid, epochs=5, seed=seed, **dict(network))
    scores = np.nan_to_num([run.val_accuracy for run in runs], nan=0.1)
    return scores.reshape([len(values) for values in space.values()])


def shares(scores):
    effects = [lesson.main_effect(scores, axis) for axis in range(scores.ndim)]
    return np.array([lesson.variance_share(effect, scores) for effect in effects])


def test_small_network_with_a_good_rate_beats_a_big_one_with_a_bad_rate():
    for seed in SEEDS:
        big, small = lesson.accuracies([ADA, dict(width=16, learning_rate=0.3)], seed)
        assert big < 0.3 and small > 0.9


def test_a_better_rate_alone_repairs_the_big_network():
    for seed in SEEDS:
        assert lesson.accuracies([ADA | {"learning_rate": 0.1}], seed)[0] > 0.9


@each_network
def test_a_rate_of_10_blows_up_a_relu_network_and_harms_a_tanh_one(seed, network):
    usual, too_high = factorial(seed, network, learning_rate=[0.1, 10])
    assert too_high < usual if "activation" in network else too_high == 0.1


def test_learning_rate_explains_over_half_on_all_eight_tables():
    tables = [*map(data.table, data.TABLE_NAMES), *map(data.Table.read, ROOT.glob("heldout/*.npz"))]
    found = np.array([shares(table.mean) for table in tables])
    assert len(found) == 8
    assert (found[:, 0].min().round(2), found[:, 0].max().round(2)) == (0.51, 0.61)
    assert len(set(found[:5, 1:].argmax(axis=1))) == 3


@pytest.mark.parametrize("name", data.TABLE_NAMES)
def test_first_place_on_a_table_goes_to_whichever_range_holds_hopeless_values(name):
    scores = data.table(name).mean
    for rates in (slice(2, 7), slice(1, 7), slice(2, 6)):
        assert shares(scores[rates]).argmax() == list(data.table(name).space).index("weight_decay")
    assert shares(scores[2:7, :, :, :7])[3] < 0.01


@pytest.mark.parametrize("seed", SEEDS[:2])
def test_other_knobs_gain_little_and_two_of_them_ruin_only_a_deep_network(seed):
    changes = [{}, {"dropout": 0.5}, {"init": "small"}, {"optimiser": "adam"}]
    shallow, deep = np.transpose(
        [factorial(seed, c, depth=[1, 3], learning_rate=RATES[3:]).max(axis=1) for c in changes]
    )
    assert np.ptp(shallow) < 0.03
    assert deep.max() < deep[0] + 0.03
    assert max(deep[1:3]) < deep[0] - 0.1


@each_network
def test_narrowing_its_range_takes_most_of_the_learning_rates_share(seed, network):
    space = dict(learning_rate=RATES, width=[8, 16, 64], batch_size=[16, 32, 128])
    scores = factorial(seed, network, **space)
    assert shares(scores)[0] > 0.7
    good_rates = np.argsort(lesson.main_effect(scores, 0))[-3:]  # they differ between networks
    assert shares(scores[good_rates])[0] < 0.3


@each_network
def test_momentum_looks_vital_only_while_the_rate_is_held(seed, network):
    space = dict(optimiser=["momentum"], momentum=[0, 0.99], learning_rate=RATES[2:])
    plain, heavy = factorial(seed, network, **space)[0]
    assert plain.argmax() > heavy.argmax()
    assert plain[heavy.argmax()] < heavy.max() - 0.1
    assert plain.max() > heavy.max() - 0.01


@each_network
def test_a_larger_batch_wants_a_higher_rate(seed, network):
    small, large = factorial(seed, network, batch_size=[4, 128], learning_rate=RATES[2:])
    assert small.argmax() < large.argmax()


@pytest.mark.parametrize("step", [1, -1], ids=["lists rising", "lists falling"])
def test_rate_first_pays_only_among_hopeless_rates_and_blind_picks_beat_both_orders(step):
    rng = np.random.default_rng(1234)

    def after_ten(table, rates):
        plan = table.space | {"learning_rate": table.space["learning_rate"][rates]}
        plan = {knob: values[::step] for knob, values in plan.items()}
        blind = [{k: v[rng.integers(len(v))] for k, v in plan.items()} for _ in range(10)]
        orders = (plan, dict(reversed(plan.items())))
        logs = [lesson.staged_search(table.score, blind[0], order, 10) for order in orders]
        return *(max(score for _, score in log) for log in logs), max(map(table.score, blind))

    tables = [data.table(name) for name in data.TABLE_NAMES] * 100
    first, last, blind = np.mean([after_ten(table, slice(None)) for table in tables], axis=0)
    assert blind - 0.01 > first > last + 0.03
    first, last, blind = np.mean([after_ten(table, slice(2, 7)) for table in tables], axis=0)
    assert blind - 0.01 > last > first - 0.005


def test_the_sensible_rates_are_the_five_best_on_average():
    effects = [lesson.main_effect(data.table(name).mean, 0) for name in data.TABLE_NAMES]
    assert sorted(np.argsort(np.mean(effects, axis=0))[-5:]) == [2, 3, 4, 5, 6]


@pytest.mark.parametrize("rates", [slice(None), slice(2, 7)])
def test_the_cliff_in_rate_first_comes_at_the_first_change_of_weight_decay(rates):
    rng, gains = np.random.default_rng(1234), []
    for table in [data.table(name) for name in data.TABLE_NAMES] * 40:
        plan = table.space | {"learning_rate": table.space["learning_rate"][rates]}
        start = {k: v[rng.integers(len(v))] for k, v in plan.items()}
        log = lesson.staged_search(table.score, start, plan, 30)
        gains.append(np.diff(np.maximum.accumulate([score for _, score in log])))
    cliff = 10 + np.mean(gains, axis=0)[9:].argmax()
    decays = [setting["weight_decay"] for setting, _ in log]
    assert len(set(decays[:cliff])) == 1 and decays[cliff] != decays[0]


def test_from_a_good_default_both_orders_catch_up_with_blind_picks():
    rng, found = np.random.default_rng(1234), []
    for table in [data.table(name) for name in data.TABLE_NAMES] * 40:
        middles = {k: v[len(v) // 3 : -(len(v) // 3)] for k, v in table.space.items()}
        start = {k: v[rng.integers(len(v))] for k, v in middles.items()}
        orders = (table.space, dict(reversed(table.space.items())))
        logs = [lesson.staged_search(table.score, start, order, 10) for order in orders]
        blind = rng.choice(table.mean.ravel(), 10).max()
        found.append([max(score for _, score in log) - blind for log in logs])
    assert np.mean(found, axis=0).min() > -0.005


@pytest.mark.parametrize(("seed", "name"), list(enumerate(data.TABLE_NAMES, 10)))
def test_optuna_estimates_the_rates_scaled_share_from_300_trials(seed, name):
    table = data.table(name)

    def score(trial):
        picks = [trial.suggest_int(knob, 0, len(v) - 1) for knob, v in table.space.items()]
        return table.mean[tuple(picks)]

    study = optuna.create_study(sampler=optuna.samplers.RandomSampler(seed=seed))
    study.optimize(score, n_trials=300)
    fanova = optuna.importance.FanovaImportanceEvaluator(n_trees=16, seed=seed)
    estimated = optuna.importance.get_param_importances(study, evaluator=fanova)
    exact = shares(table.mean)
    assert estimated["learning_rate"] == pytest.approx(exact[0] / exact.sum(), abs=0.15)


@pytest.mark.parametrize("number", range(12))
def test_case_note_is_true_and_no_dial_is_near_the_line_between_mattering_and_not(number):
    case = TenDials(f"reader {number}")
    right = method(case)
    assert case.score(right["setting"]) >= GOAL

    def sweep(setting, dial):
        return [case.score(turned) for turned in lesson.vary_one(setting, dial, POSITIONS)]

    for dial in DIALS:
        assert max(sweep(case.start, dial)) < case.score(case.start) + 0.01
        for setting in (case.start, right["setting"]):
            swing = np.ptp(sweep(setting, dial))
            assert swing > 0.1 if dial in right["matter"] else swing < 0.01


@pytest.mark.parametrize("number", range(6))
def test_case_debrief_says_which_way_the_pair_runs(number, capsys):
    case = TenDials(f"reader {number}")
    right = method(case)
    case.debrief(right)
    ends = re.findall(r"(\w) was the (\w+).* highest at position (\d)", capsys.readouterr().out)
    assert sorted(dial for dial, _, _ in ends) == sorted(right["pair"])
    for dial, knob, end in ends:  # the way up is larger inputs and a lower rate
        towards = (right["setting"][dial] - case.start[dial]) * (int(end) - 4) > 0
        assert towards == (knob == "scale")


def test_case_names_each_mistake():
    case = TenDials("reader")
    right, start = method(case), case.start
    idle = next(dial for dial in DIALS if dial not in right["matter"])
    others = [dial for dial in right["matter"] if dial not in right["pair"]]
    one_notch = {
        dial: start[dial] + np.sign(right["setting"][dial] - start[dial]) for dial in DIALS
    }
    for change, words in [
        ({"pair": [idle, others[0]]}, "not two of the dials that matter"),
        ({"pair": others[:1] * 2}, "not two of the dials that matter"),
        ({"pair": others}, "are not right"),
        ({"matter": right["pair"]}, "are not right"),
        ({"matter": [idle, *right["matter"]], "setting": start}, "are not right"),
        ({"setting": start}, "little or nothing"),
        ({"setting": one_notch}, "falls short"),
        ({"matter": right["matter"][::-1], "pair": right["pair"][::-1]}, "setting holds"),
    ]:
        assert words in case.verdict(right | change).headline
