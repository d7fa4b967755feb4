"""Lesson 5's claims hold on samples and seeds other than the ones that it shows."""

import ast
from types import SimpleNamespace

import numpy as np
import pytest
from sklearn import linear_model, metrics, model_selection

from scripts.case_table import solvers
from scripts.solutions import cells, solved
from tunelab.cases.reports import Scores
from tunelab.cases.validation import FlatteringReports
from tunelab.checks import CheckFailed

ID = "05-validation"


def with_simulators():
    """The solved lesson, with the functions and constants that its experiments define."""
    names = dict(vars(solved(ID)))
    for cell in cells(ID, "experiment"):
        for node in ast.parse(cell.source).body:
            is_function = isinstance(node, ast.FunctionDef) and not node.decorator_list
            if is_function or ast.unparse(node).split()[0].isupper():
                exec(ast.unparse(node), names)
    return SimpleNamespace(**names)


lesson = with_simulators()


def repeat(simulate, count, *args):
    return np.array([simulate(*args, np.random.default_rng(100 + seed)) for seed in range(count)])


@pytest.mark.parametrize("sweep", ["DEGREES", "LAMS"])
def test_training_error_picks_most_capacity_and_only_a_chosen_setting_is_flattered(sweep):
    errors = repeat(lesson.three_errors, 400, getattr(lesson, sweep))
    assert (errors[:, :, 0].argmin(axis=1) == errors.shape[1] - 1).all()
    picks = errors[range(400), errors[:, :, 1].argmin(axis=1)]
    _, validation, test, true = np.median(picks, axis=0)
    assert validation + 2 < test < true - 1
    _, validation, test, _ = np.median(errors[:, 1], axis=0)
    assert abs(validation - test) < 1.5


def test_degree_nine_predicts_worse_than_any_low_degree():
    true = repeat(lesson.three_errors, 100, lesson.DEGREES)[:, :, 3]
    assert (np.mean(true[:, [8]] > true[:, :3], axis=0) > 0.95).all()


def test_small_test_set_often_misses_the_better_model_and_a_large_one_seldom_does():
    rng, leads = np.random.default_rng(100), repeat(lesson.lead_per_image, 12)
    small, large = (
        np.median([np.mean(rng.choice(lead, (300, size)).sum(axis=1) <= 0) for lead in leads])
        for size in (50, 1600)
    )
    assert small > 0.25 and large < 0.05


def test_shuffled_folds_miss_a_rare_class_about_half_the_time_and_stratified_ones_never():
    y = np.repeat([0, 1], [90, 10])
    shuffled = y[repeat(lesson.k_fold, 1000, 100, 5)].sum(axis=2)
    assert 0.4 < np.mean(shuffled.min(axis=1) == 0) < 0.55
    assert (y[repeat(lesson.stratified_folds, 100, y, 5)].sum(axis=2) == 2).all()


def test_five_folds_about_halve_the_noise():
    errors = repeat(lesson.fold_errors, 600)
    assert 0.4 < errors.mean(axis=1).std() / errors[:, 0].std() < 0.6


def test_nested_estimate_is_fair_but_noisy_and_the_winners_score_flatters():
    own, nested, true = repeat(lesson.three_estimates, 80).T
    assert own.mean() > true.mean() + 0.04
    assert abs(nested.mean() - true.mean()) < 0.02
    assert nested.std() > 1.5 * true.std()


def test_screening_first_gives_the_published_three_percent_and_screening_inside_a_half():
    studies = map(lesson.study, range(100, 160))
    errors = [(lesson.screen_first(*study), lesson.screen_inside(*study)) for study in studies]
    first, inside = np.mean(errors, axis=0)
    assert first == pytest.approx(0.03, abs=0.012)
    assert inside == pytest.approx(0.5, abs=0.035)


@pytest.mark.parametrize(
    ("fit", "usual", "corrected"), [("fit_means", 0.33, 0.05), ("fit_neighbour", 0.43, 0.1)]
)
def test_false_alarm_rates(fit, usual, corrected):
    rates = lesson.false_alarms(getattr(lesson, fit), 800, np.random.default_rng(100))
    for test, rate in dict(usual=usual, corrected=corrected).items():
        standard_error = np.sqrt(rate * (1 - rate) / 800)
        assert rates[test] == pytest.approx(rate, abs=3 * standard_error)


@pytest.mark.parametrize("seed", range(100, 103))
def test_search_agrees_with_scikit_learn_on_the_same_folds(seed):
    rng = np.random.default_rng(seed)
    x, y, *_ = lesson.sample(lesson.built, lesson.price, 43, rng)
    folds = lesson.k_fold(43, 5, rng)
    setting, score, w = lesson.search(
        lesson.fit_curve, lesson.curve_score, lesson.LAMS, x, y, folds
    )
    theirs = model_selection.GridSearchCV(
        linear_model.Ridge(),
        {"alpha": [candidate["lam"] for candidate in lesson.LAMS]},
        scoring="neg_root_mean_squared_error",
        cv=[(np.setdiff1d(range(43), fold), fold) for fold in folds],
    ).fit(lesson.legvander(x, 9)[:, 1:], y)
    ridge = theirs.best_estimator_
    assert (setting["lam"], score) == pytest.approx((ridge.alpha, theirs.best_score_))
    assert w == pytest.approx([ridge.intercept_, *ridge.coef_])


def test_stratified_folds_hold_the_same_class_counts_as_scikit_learns():
    y = lesson.benign
    for k in range(2, 11):
        ours = lesson.stratified_folds(y, k, np.random.default_rng(k))
        theirs = [fold for _, fold in model_selection.StratifiedKFold(k).split(y, y)]
        counts = [sorted(tuple(np.bincount(y[fold])) for fold in folds) for folds in (ours, theirs)]
        assert counts[0] == counts[1]


students = SimpleNamespace(**solvers("validation"))


@pytest.mark.parametrize("name", ["Ada", "Ben", "Cleo"])
def test_case_names_each_mistake(name):
    case = FlatteringReports(name)
    right = students.method(case)
    (clean,) = (report for report, found in right.items() if found["leak"] == "none")

    def headline(**change):
        return case.verdict(right | {clean: right[clean] | change}).headline

    assert case.verdict(right).state == "right"
    assert "leaks are named" in headline(**students.estimate(case, clean, case.folds))
    assert "colleague's folds" in headline(shuffled=right[clean]["shuffled"] + 0.03)
    assert "misnamed" in headline(leak="groups")
    assert "trial that it cites" in headline(honest=right[clean]["honest"] + 0.03)
    assert "trial that it cites" in headline(trial="bcdfg")
    assert "not in the form" in headline(trial=12345)
    assert "still in the" in case.verdict(students.trust_the_shuffle(case, right)).headline
    assert "trial that it cites" in case.verdict(students.rule_of_thumb(case, right)).headline
    common = case.rows[clean]["rare"].argmin()
    starved = [([common], np.delete(np.arange(1000), common))]
    assert "client would see" in headline(**students.estimate(case, clean, starved))
    assert "plain accuracies" in case.verdict(students.plain_accuracy(case, right)).headline


@pytest.mark.parametrize("name", ["Ada", "Ben", "Cleo"])
def test_case_takes_other_sound_splits_and_scores_copied_from_the_print_out(name):
    case, answer = FlatteringReports(name), {}
    for report, found in students.method(case).items():
        rows, leak = case.rows[report], found["leak"]
        if leak == "time":
            year = rows["year_built"]
            cuts = np.quantile(year, [0.5, 0.75])
            splits = [(np.flatnonzero(year <= cut), np.flatnonzero(year > cut)) for cut in cuts]
        elif leak == "groups":
            groups = rows["neighbourhood"]
            splits = model_selection.LeaveOneGroupOut().split(groups, groups=groups)
        else:
            _, once = np.unique(rows["house"], return_index=True)
            folds = model_selection.KFold(10, shuffle=True, random_state=0).split(once)
            splits = [(once[train], once[held]) for train, held in folds]
        scores = case.run(report, splits)
        honest = round((round(scores.rare, 2) + round(scores.common, 2)) / 2, 2)
        answer[report] = found | {"honest": honest, "trial": scores.id.upper()}
    assert FlatteringReports(name).verdict(answer).state == "right"


def test_case_trial_takes_folds_and_pairs_alike_and_pools_them():
    case = FlatteringReports("Ada")
    pairs = [(np.setdiff1d(range(1000), fold), list(fold)) for fold in case.folds]
    assert case.run("A", case.folds) == case.run("a", iter(pairs))
    scores = case.run("A", [(range(500), range(500, 1000))])
    assert scores.baseline == pytest.approx(1 - case.rows["A"]["rare"][500:].mean())
    assert case.trials == 3


def test_case_balanced_accuracy_is_scikit_learns():
    truth, flagged = np.random.default_rng(0).random((2, 200)) < 0.2
    expected = metrics.balanced_accuracy_score(truth, flagged)
    assert Scores.of(truth, flagged).balanced == pytest.approx(expected)


@pytest.mark.parametrize(
    "splits", [5, [], [[]], [[1000]], [[0.5]], [[3]], [np.ones(1000, bool)], [([1, 2], [2, 3])]]
)
def test_case_trial_refuses_what_is_no_split(splits):
    case = FlatteringReports("Ada")
    with pytest.raises(CheckFailed):
        case.run("A", splits)
    assert case.trials == 0
