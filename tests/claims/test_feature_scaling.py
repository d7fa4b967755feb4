"""Lesson 7's claims hold on splits and row orders other than the ones that it shows."""

import numpy as np
import pytest

from scripts.case_table import solvers
from scripts.solutions import solved
from tunelab import data
from tunelab.cases.feature_scaling import COLUMNS, FEATURES, MergedSales
from tunelab.checks import Mistake

LESSON = "07-feature-scaling"
lesson = solved(LESSON)
ames, area, cars, price = lesson.ames, lesson.area, lesson.cars, lesson.price
houses = lesson.with_bias(area, cars, ames["lot_area"], ames["year_built"])
SEEDS = range(100, 130)
each_seed = pytest.mark.parametrize("seed", SEEDS[:10])


def scaled(x_train, x, method="z-score"):
    shift, scale = lesson.fit_scaler(x_train, method)
    return (x - shift) / scale


def loss(x, y, w):
    return np.mean((x @ w - y) ** 2) / 2


def as_they_are(train, values):
    return values


def test_descend_follows_the_gradient_of_the_stated_loss():
    x = scaled(houses, houses)
    *_, w, after = lesson.descend(x, price, 2, learning_rate=0.1)
    slopes = [(loss(x, price, w + h) - loss(x, price, w - h)) / 0.02 for h in 0.01 * np.eye(5)]
    assert after == pytest.approx(w - 0.1 * np.array(slopes))


@each_seed
def test_square_feet_stall_or_overflow_where_thousands_converge(seed):
    ada, y, _, _ = data.Split.of(houses[:, :3], price, seed)
    ben, best = ada / [1, 1000, 1], loss(ada, y, np.linalg.lstsq(ada, y)[0])
    assert loss(ada, y, lesson.descend(ada, y, 1000)[-1]) > 1.2 * best
    assert loss(ben, y, lesson.descend(ben, y, 1000)[-1]) == pytest.approx(best)
    with np.errstate(all="ignore"):
        assert np.isnan(lesson.descend(ada, y, 100, 0.1)[-1]).all()


@each_seed
def test_thirty_scaled_steps_give_the_exact_raw_weights(seed):
    x, y, _, _ = data.Split.of(houses[:, :3], price, seed)
    w = lesson.raw_weights(
        lesson.descend(scaled(x, x), y, 30)[-1], *lesson.fit_scaler(x, "z-score")
    )
    assert w[1:] == pytest.approx(np.linalg.lstsq(x, y)[0][1:], rel=1e-4)


@each_seed
@pytest.mark.parametrize("ratio", [0.1, 1 / 3, 3, 10])
def test_steps_are_seven_condition_numbers_along_the_narrow_features_weight(seed, ratio):
    x, y, _, _ = data.Split.of(houses[:, 1:3], price, seed)
    x = scaled(x, x) * [ratio, 1]
    distance = np.linalg.norm(lesson.descend(x, y, 1200) - np.linalg.lstsq(x, y)[0], axis=1)
    steps = np.flatnonzero(distance < distance[0] / 1000)[0]
    assert 0.85 < steps / (7 * lesson.condition_number(x)) <= 1
    flattest = np.linalg.eigh(x.T @ x).eigenvectors[:, 0]
    assert np.abs(flattest).argmax() == x.std(axis=0).argmin()


def test_the_rule_holds_for_raw_square_feet_too():
    x = houses[:, :3]
    # One step multiplies the error by this matrix, so a power of it takes millions at once.
    step = np.eye(3) - x.T @ x / np.linalg.norm(x, 2) ** 2
    best, rule = np.linalg.lstsq(x, price)[0], 7 * lesson.condition_number(x)
    half, whole = (np.linalg.matrix_power(step, int(part * rule)) @ best for part in (0.5, 1))
    assert np.linalg.norm(whole) < np.linalg.norm(best) / 1000 < np.linalg.norm(half)


@each_seed
def test_z_scores_make_the_roundest_bowl_even_for_one_feature(seed):
    four = data.Split.of(houses, price, seed).x_train
    for x, most in ((four, 6), (four[:, [0, 4]], 1.001)):
        methods = ("max", "min-max", "mean", "z-score")
        found = [lesson.condition_number(u) for u in (x, *(scaled(x, x, m) for m in methods))]
        assert found == sorted(found, reverse=True)
        assert found[0] > 1e10 and found[1] > 1e4 and found[-1] < most


def test_it_is_the_lots_tail_that_makes_equal_ranges_unequal_spreads():
    tamed = lesson.with_bias(area, cars, np.log(ames["lot_area"]), ames["year_built"])
    clipped = houses.copy()
    clipped[:, 3] = lesson.clip_tails(houses[:, 3], houses[:, 3], 0.01)
    wild, *others = (
        lesson.condition_number(scaled(x, x, "mean")) for x in (houses, tamed, clipped)
    )
    assert wild > 4 * max(others)
    assert wild == pytest.approx(1 / scaled(houses, houses, "mean")[:, 3].var(), rel=0.15)


def test_logs_and_clipping_help_lot_area_and_z_scores_do_not():
    raw = lesson.scores("lot_area", as_they_are, SEEDS)
    z_scores = lesson.scores("lot_area", lambda t, v: scaled(t[:, None], v[:, None]), SEEDS)
    assert z_scores == pytest.approx(raw)
    for remedy in (
        lambda train, values: np.log(values),
        lambda train, values: lesson.clip_tails(train, values, 0.01),
        lambda train, values: lesson.clip_tails(train, values, 0.05),
    ):
        gains = lesson.scores("lot_area", remedy, SEEDS) - raw
        assert gains.min() > 0 and gains.mean() > 0.04


def test_eleven_bins_beat_a_line_two_do_not_and_gains_level_off():
    line = lesson.scores("latitude", as_they_are, SEEDS)
    two, eleven, fifty, hundred = (
        lesson.scores("latitude", lambda t, v, k=k: lesson.one_hot_bins(t, v, k), SEEDS)
        for k in (2, 11, 50, 100)
    )
    assert (two < line).all() and (eleven > line + 0.1).all()
    assert abs(hundred.mean() - fifty.mean()) < 0.02


def test_true_zeros_belong_to_cheap_houses_and_the_marker_to_every_price():
    quarter = np.digitize(price, np.quantile(price, [0.25, 0.5, 0.75]))
    assert np.mean(quarter[cars == 0] == 0) > 0.7
    unknown = quarter[ames["lot_frontage"] == 0]
    assert np.bincount(unknown, minlength=4).min() > len(unknown) / 8


def test_filling_or_flagging_frontage_helps_and_a_flag_makes_the_fill_irrelevant():
    def score(prepare):
        return lesson.scores("lot_frontage", prepare, SEEDS)

    both = score(lambda t, v: lesson.fill_missing(t, v, 0))
    for fill in (0, 1000):
        assert score(lambda t, v, f=fill: np.c_[np.where(v, v, f), v == 0]) == pytest.approx(both)
    for mended in (both, score(lambda t, v: lesson.fill_missing(t, v, 0)[:, 0])):
        gains = mended - score(as_they_are)
        assert np.mean(gains > 0) >= 0.9 and gains.mean() > 0.05


@pytest.mark.parametrize("year", range(2006, 2011))
def test_scrubbing_wins_back_most_of_what_planted_faults_cost(year):
    sales, chosen = np.column_stack([area, price, ames["latitude"]]), ames["year_sold"] == year
    low, high = np.array([[200, 10, 41.9], [10_000, 1000, 42.1]])
    val, found = sales[~chosen], []
    for seed in SEEDS[:10]:
        train = np.random.default_rng(seed).permutation(sales[chosen])[:341]
        dirty = np.vstack([train, train[-10:]])
        dirty[:3, 1] /= 1000
        dirty[3:6, 0] *= 10
        keep = lesson.sound_rows(dirty, low, high)
        assert not keep[:3].any() and not keep[-10:].any()
        found.append(
            [
                lesson.r_squared(v[:, 0], np.log(v[:, 1]), val[:, 0], np.log(val[:, 1]))
                for v in (train, dirty, dirty[keep], np.vstack([train, train[-10:]]))
            ]
        )
    original, faulty, scrubbed, repeated = np.median(found, axis=0)
    assert repeated == pytest.approx(original, abs=0.01)
    assert faulty < original / 3 and scrubbed > original - 0.06


@each_seed
def test_a_refitted_scaler_passes_validation_but_prices_all_neighbourhoods_alike(seed):
    x_train, y_train, x_val, y_val = data.Split.of(houses, price, seed)
    w = lesson.descend(scaled(x_train, x_train), y_train, 100)[-1]
    kept = scaled(x_train, x_val)
    assert loss(scaled(x_val, x_val), y_val, w) == pytest.approx(loss(kept, y_val, w), rel=0.15)

    place = data.Split.of(ames["neighborhood"], price, seed).x_val
    batches = [place == name for name in np.unique(place) if np.sum(place == name) >= 15]
    means = [[y_val[rows].mean(), (kept[rows] @ w).mean()] for rows in batches]
    assert np.corrcoef(means, rowvar=False)[0, 1] > 0.9
    # Where every garage is the same size, the refitted scaler leaves that column raw instead.
    varied = [x_val[rows] for rows in batches if np.ptp(x_val[rows, 2]) > 0]
    assert len(varied) >= 10
    assert [(scaled(x, x) @ w).mean() for x in varied] == pytest.approx([w[0]] * len(varied))


def slips(right, true_area):
    """Each way to spoil a right answer, by words from the headline that it must get."""

    def changed(repair, new):
        return right | {name: new for name in ("price", *FEATURES) if repair in right[name]}

    return [
        ("taken for one", right | {"same_sale": ["office", "year_built"]}),
        ("counted twice", right | {"same_sale": COLUMNS[1:]}),
        ("unit asked for", changed("times", {})),
        ("unit asked for", right | {"price": {"times": dict.fromkeys("ABCD", 0.001)}}),
        ("still believed", changed("missing", {})),
        ("wild values", changed("clip", {"clip": 0.01})),
        ("throws sound values away", changed("clip", {"clip": 0.2})),
        ("a true value", right | {"area": right["area"] | {"missing": true_area}}),
        ("each sale counts once", changed("clip", {"clip": 0.1})),
    ]


@pytest.mark.parametrize("name", ["Ada", "Ben", "Cleo", "Dev", "Eun", "Femi"])
def test_case_names_each_mistake_but_no_column(name):
    case = MergedSales(name)
    true_area = np.sort(case.sales["area"])[400]
    for words, answer in slips(solvers("feature_scaling")["method"](case), true_area):
        verdict = case.verdict(answer)
        assert words in verdict.headline
        assert not [feature for feature in FEATURES if feature in verdict.detail]


def test_case_refuses_a_key_that_fits_this_file_but_merges_the_next_sales():
    case = MergedSales("worked example")
    answer = solvers("feature_scaling")["method"](case) | {"same_sale": ["sold", "area"]}
    case.run(answer)
    assert 594 <= case.log[-1]["rows"] <= 600
    assert "taken for one" in case.verdict(answer).headline


def test_trial_refuses_a_key_that_leaves_too_few_rows_to_fit():
    with pytest.raises(Mistake, match="taken for one"):
        MergedSales("Ada").run({"same_sale": ["office"]})
