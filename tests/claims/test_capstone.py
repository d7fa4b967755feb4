"""The capstone's claims hold on other seeds than the ones that it shows, and its referee is fair.

How often each step errs takes minutes to measure: see scripts/capstone_steps.py.
"""

import functools
import itertools
import shutil
from collections import Counter

import numpy as np
import optuna
import pytest

from samples.answers import capstone as answers
from scripts.build import ROOT
from scripts.capstone_steps import inner_grid
from scripts.solutions import cells, judge, solved
from tunelab import data
from tunelab.checks import capstone as check

LESSON = "09-capstone"
lesson = solved(LESSON)
random_search = answers.random_search.function


@functools.cache
def experiment(name):
    """The functions that one experiment cell defines, without the searches that follow them."""
    (cell,) = (cell for cell in cells(LESSON, "experiment") if cell.id == name)
    blocks = cell.source.split("\n\n\n")
    names = dict(vars(lesson))
    exec("\n".join(block for block in blocks if block.startswith(("def ", "ames"))), names)
    return names


def win_rate(tuner, **options):
    return experiment("win_chances")["win_chances"](tuner, seed=50, **options).mean()


def test_luck_alone_makes_a_league_table():
    errors = 1 - np.random.default_rng(50).choice(data.table("car").mean.ravel(), (500, 6, 32))
    best = errors.min(axis=2)
    assert np.mean(best.max(axis=1) > 2 * best.min(axis=1)) > 0.8


@pytest.mark.parametrize("table", lesson.tables, ids=lambda table: table.name)
def test_neighbour_sets_a_record_far_more_often_than_a_fresh_draw(table):
    rng, chances = np.random.default_rng(50), experiment("record_chances")["record_chances"]
    near, fresh = np.mean([chances(table, rng) for _ in range(300)], axis=0)
    assert near > 2.5 * fresh
    assert fresh == pytest.approx(1 / 17, abs=0.02)


def test_exact_win_chance_agrees_with_running_the_rival():
    rng = np.random.default_rng(50)
    problem = check.Problem(data.table("car"), rng)
    rivals = rng.choice(problem.scores.ravel(), (20_000, check.BUDGET)).max(axis=1)
    for score in np.quantile(problem.scores, [0.9, 0.97, 0.995, 1], method="lower"):
        played = np.mean(score > rivals) + np.mean(score == rivals) / 2
        assert problem.win_chance(score) == pytest.approx(played, abs=0.02)


def test_exact_grid_win_chance_agrees_with_running_the_grids():
    rng = np.random.default_rng(50)
    problem = check.Problem(data.table("car"), rng)
    knobs = [rng.integers([0, n // 2], [n // 2, n], (5000, 2)) for n in problem.scores.shape]
    rivals = np.array([problem.scores[np.ix_(*grid)].max() for grid in zip(*knobs)])
    for score in np.quantile(problem.scores, [0.8, 0.95, 0.995, 1], method="lower"):
        played = np.mean(score > rivals) + np.mean(score == rivals) / 2
        assert problem.grid_win_chance(score) == pytest.approx(played, abs=0.03)


def test_ghost_win_chance_agrees_with_replaying_the_trials_and_is_a_half_for_a_blind_search():
    rng = np.random.default_rng(50)
    problem = check.Problem(data.table("car"), rng)
    problem.scores = np.moveaxis(problem.scores, np.argmin(problem.scores.shape), 2)
    places, disguises = rng.integers(problem.scores.shape, size=(6, 5)), []
    for order in [(0, 1, 2, 3, 4), (1, 3, 2, 4, 0), (3, 4, 2, 0, 1), (4, 0, 2, 1, 3)]:
        for flips in itertools.product([1, -1], repeat=5):
            flipped = problem.scores[tuple(slice(None, None, flip) for flip in flips)]
            disguises.append(flipped.transpose(order))
    bests, chances = np.array([scores[tuple(places.T)].max() for scores in disguises]), []
    for problem.scores, best in zip(disguises, bests):
        chances.append(problem.ghost_win_chance(places))
        assert chances[-1] == pytest.approx(np.mean(best > bests) + np.mean(best == bests) / 2)
    assert np.mean(chances) == pytest.approx(0.5)


def test_a_blind_hunch_can_beat_random_search():
    assert win_rate(answers.middle_half.function, searches=500) > 0.55
    assert win_rate(inner_grid, searches=600) > 0.53


@pytest.mark.parametrize("step", check.STEPS)
def test_breaking_a_rule_loses_every_step(step):
    for sample in (answers.climbs_with_own_randomness, answers.always_explores_twelve):
        assert sample.mistake in judge(LESSON, step, sample.function).headline


@pytest.mark.parametrize("step", check.STEPS)
def test_breaking_a_rule_in_any_hidden_test_of_tune_loses_every_step(step):
    def searches(name):
        seen = set()

        def spy(objective, space, budget, rng):
            seen.add((str(space), budget))
            return lesson.tune(objective, space, budget, rng)

        judge(LESSON, name, spy)
        return seen

    def overspends_three(objective, space, budget, rng):
        return lesson.tune(objective, space, budget + (budget == 3), rng)

    assert searches("tune") <= searches(step)
    assert judge(LESSON, step, overspends_three, hidden=False).state == "right"
    assert "the four rules" in judge(LESSON, step, overspends_three).detail


def test_random_search_beats_a_grid_and_unsound_tuners_do_not():
    assert judge(LESSON, "tune_grid", random_search).state == "right"
    for sample in (answers.minimises, answers.retries_the_best):
        assert judge(LESSON, "tune_grid", sample.function).state == "mistake"


def test_random_search_scores_a_half_and_the_advantage_of_learning_grows_with_the_budget():
    assert win_rate(random_search, searches=1000) == pytest.approx(0.5, abs=0.04)
    assert win_rate(lesson.tune, budget=4, searches=1000) == pytest.approx(0.5, abs=0.08)
    assert win_rate(lesson.tune, searches=500) == pytest.approx(0.75, abs=0.05)


def test_climbing_loses_to_random_search_on_a_handful_of_trials():
    assert win_rate(lesson.tune, budget=4, searches=2000) < 0.48


@pytest.mark.parametrize("multivariate", [False, True])
@pytest.mark.filterwarnings("ignore::optuna.exceptions.ExperimentalWarning")
def test_tpe_is_in_the_same_class(multivariate, monkeypatch):
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    sampler = functools.partial(optuna.samplers.TPESampler, multivariate=multivariate)
    monkeypatch.setattr(optuna.samplers, "TPESampler", sampler)
    assert win_rate(experiment("optuna_tuner")["tpe"], searches=30) == pytest.approx(0.75, abs=0.13)


def test_a_range_cramped_on_either_side_warns_but_only_high_rates_cost_much():
    def search(table, rates):
        space = table.space | {"learning_rate": table.space["learning_rate"][rates]}
        best, score = lesson.best_trial(lesson.tune(table.score, space, 32, rng))
        return lesson.edges(best, space).get("learning_rate"), table.mean.max() - score

    rng = np.random.default_rng(50)
    ends, gaps = [], []
    for rates in (slice(-2, None), slice(2), slice(None)):
        found, lost = zip(*(search(table, rates) for table in lesson.tables * 20))
        ends.append(Counter(found).most_common(1)[0][0])
        gaps.append(np.median(lost))
    assert ends == ["first", "last", None]
    assert gaps[0] > 3 * max(gaps[1:])


@pytest.mark.parametrize(
    ("tuner", "share", "drop"), [(lesson.tune, 0.88, 0.016), (random_search, 0.8, 0.01)]
)
def test_logged_best_drops_and_neither_a_final_nor_more_trials_win_much_back(tuner, share, drop):
    repeated, rng, found = experiment("trap_searches")["repeated"], np.random.default_rng(50), []
    for table in lesson.tables * 150:
        seed, *others = rng.permutation(5).tolist()
        log, longer = (
            tuner(functools.partial(table.score, seed=seed), table.space, budget, rng)
            for budget in (32, 40)
        )
        setting, logged = lesson.best_trial(log)
        picks = (
            setting,
            lesson.confirm(table.score, log, 4, others[:2]),
            lesson.best_trial(longer)[0],
        )
        before, *after = (repeated(table, pick, others[2:]) for pick in picks)
        found.append([score - before for score in (logged, *after)])
    drops, final, more = np.transpose(found)
    assert np.mean(drops > 1e-6) == pytest.approx(share, abs=0.06)
    assert drops.mean() == pytest.approx(drop, abs=0.003)
    assert 0.0005 < final.mean() < drops.mean() / 3
    assert more.mean() == pytest.approx(final.mean(), abs=0.003)


@pytest.mark.parametrize(("rate", "width"), [(0.3, 128), (1.0, 32), (0.1, 16)])
def test_test_rows_leave_more_doubt_than_ten_seeds(rate, width):
    names, setting = experiment("live_data"), dict(learning_rate=rate, width=width, batch_size=64)
    result = lesson.report(names["test_score"], setting, 1, range(100, 110), 2.262)
    rows = 1.96 * np.sqrt(result["mean"] * (1 - result["mean"]) / len(names["y_test"]))
    assert rows > 2 * (result["high"] - result["mean"])
    assert Counter(names["y"]).most_common(1)[0][0] == "North_Ames"


def test_no_fixed_setting_survives_the_disguise():
    rng, totals = np.random.default_rng(50), np.zeros([check.VALUES_KEPT] * 4 + [3])
    for table in lesson.tables * 20:
        scores = check.Problem(table, rng).scores
        scores = np.moveaxis(scores, np.argmin(scores.shape), -1)  # depth shows by its length
        totals += scores >= np.quantile(scores, 0.5 ** (1 / check.BUDGET))
    assert totals.max() < 25  # in 100, even for the setting that is best with hindsight


def test_regrading_gives_the_same_verdict():
    first, second = (judge(LESSON, "tune_better", random_search) for _ in range(2))
    assert first == second and "win rate near 0." in first.detail


def test_losing_only_on_the_held_out_tables_has_its_own_message():
    practice = []

    def recorder(objective, space, budget, rng):
        practice.append(space)
        return lesson.tune(objective, space, budget, rng)

    def overfitted(objective, space, budget, rng):
        return (lesson.tune if space in practice else random_search)(objective, space, budget, rng)

    judge(LESSON, "tune_better", recorder, hidden=False)
    assert "not on the held-out ones" in judge(LESSON, "tune_better", overfitted).headline


def test_held_out_tables_are_found_from_a_submission_and_never_taken_from_it(tmp_path, monkeypatch):
    submission = tmp_path / "autograded" / "ada" / LESSON
    submission.mkdir(parents=True)
    monkeypatch.chdir(submission)
    with pytest.raises(AssertionError, match="heldout/ is missing"):
        judge(LESSON, "tune_grid", lesson.tune)
    shutil.copytree(ROOT / "heldout", tmp_path / "heldout")
    (submission / "heldout").mkdir()
    (submission / "heldout" / "kc1.npz").write_text("not a table")
    assert judge(LESSON, "tune_grid", lesson.tune).state == "right"


def test_held_out_tables_are_in_nothing_that_a_student_gets():
    names = [path.stem for path in ROOT.glob("heldout/*.npz")]
    assert len(names) == 3
    for folder in ("src", "release", "notebooks"):
        assert not [path for path in (ROOT / folder).rglob("*") if path.stem in names]
    for notebook in (f"release/{LESSON}/{LESSON}.ipynb", f"notebooks/{LESSON}.ipynb"):
        assert "credit_g" not in (ROOT / notebook).read_text(encoding="utf-8")
