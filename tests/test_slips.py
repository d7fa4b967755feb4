"""The general diagnoses: what they name, and that they leave the student's notebook alone."""

import gc
import inspect
import itertools
import signal
import sys
import tracemalloc

import numpy as np
import pytest

from samples.answers import in_a_cell
from tunelab.checks import CheckFailed, exercise, recorded, slips, watch
from tunelab.checks.learning_rate import climb_ladder, settled_at
from tunelab.checks.seed_variance import summarise, winners_lead
from tunelab.checks.slips.edits import table
from tunelab.checks.validation import corrected_t, select_and_refit


@exercise
def spread(answer):
    answer(np.array([1.0, 2.0, 6.0]), 3.0).expect((21.0, 6.0))
    answer(np.array([-4.0, -3.0, -2.0, -7.0, -4.0]), 2.0).expect((7.0, -2.0))
    answer(np.array([5.0, 1.0]), 0.5).expect((4.0, 5.0))
    return "gives the scaled variance and the maximum."


SPREAD = """\
def spread(values, scale):
    n, total = len(values), 0
    top = -np.inf
    for i in range(n):
        total += (values[i] - values.mean()) ** 2
        top = max(top, values[i])
    return scale * total / (n - 1), top
"""


def verdict(check, source, **names):
    with pytest.raises(CheckFailed) as failure:
        check(in_a_cell(source, check.name, **names))
    assert failure.value.exercise == check.name
    return failure.value.verdict


@pytest.mark.parametrize(
    ("right", "slip", "words", "line"),
    [
        ("** 2", "^ 2", "not a power", 5),
        ("values.mean()", "values.mean", "not called", 5),
        ("range(n)", "range(np.ceil(n / 1))", "float is used", 4),
        ("max(top, values[i])", "max(top, values)", "one True or False", 6),
        ("    return", "    if values.any or n: top = 0\n    return", "not called", 7),
        ("top = max", "max", "thrown away", 6),
        ("n, total =", "values = list(values).sort(); n, total =", "returns None", 2),
        ("total +=", "total =", "overwritten", 5),
        ("    return", "        return", "ends a loop early", 7),
        ("return scale", "return SCALE", "from outside", 7),
        ("return scale", "return 3.0", "fixed number", 7),
        ("(n - 1)", "n - 1", "not grouped", 7),
        ("range(n)", "range(n - 1)", "off by one", 4),
        ("-np.inf", "0", "starts from the wrong value", 3),
        ("max(top", "min(-top", None, None),
        ("scale * total / (n - 1), top", "top, scale * total / (n - 1)", "wrong order", 7),
        ("(n - 1), top", "(n - 1), np.array([top])", "wrapped", None),
        ("scale * total", "total", "never used", None),
    ],
)
def test_slip_is_named_at_its_line(right, slip, words, line):
    found = verdict(spread, SPREAD.replace(right, slip), SCALE=3.0)
    assert found.state == ("mistake" if words else "wrong")
    assert (words or "") in found.headline
    assert line is None or found.detail.startswith(f"line {line}, in spread: ")


def test_state_kept_between_calls_is_named_and_the_notebook_is_left_as_the_check_left_it(capsys):
    source = SPREAD.replace("    n,", "    print('hi'); seen.append(np.random.rand())\n    n,")
    source = source.replace("return scale", "return len(seen) * scale")
    seen = []
    np.random.seed(1)  # noqa: NPY002
    assert "from one call to the next" in verdict(spread, source, seen=seen).headline
    assert [*seen, np.random.rand()] == list(np.random.RandomState(1).rand(3))  # noqa: NPY002
    assert capsys.readouterr().out == "hi\nhi\n"


@pytest.mark.parametrize("growth", ["pass", "big += big", "n *= n + 1", "big = big[:] + [0]"])
def test_edits_that_loop_or_grow_for_ever_are_cut_short(growth):
    source = f"""\
def spread(values, scale):
    n, big, turns = 2, [values], 0
    while turns < 2:
        try:
            {growth}
            turns += 1
        except:
            pass
    return scale, n
"""
    first, second = (verdict(spread, source) for _ in range(2))
    assert first == second and first.state != "limit"


def test_list_that_holds_itself_is_not_handed_to_numpy():
    source = "def spread(a, b):\n    c = []\n    c.append(c)\n    return len(np.ravel(c)), 0\n"
    program = slips.Program(in_a_cell(source, "spread"))
    assert program.reach(lambda answer: answer(0, 0).expect((1, 0))) == 1


@pytest.mark.parametrize(
    "line",
    [
        "np.zeros((n, n))",
        "np.eye(n)",
        "np.arange(n)[:, None] < np.arange(n)",
        "np.ones((2, n))[np.zeros((2, n), int)]",
        "np.arange(0, n, 1 / n)",
        "[0] * n * n",
        "n ** n ** 2",
        "[[0 for _ in range(n)] for _ in range(n)]",
        "list(map(np.eye, [n]))",
        "list(itertools.product(range(n), range(n)))",
        "np.kron(np.ones(n), np.ones(n))",
        "a = [0]\n    while a: a = [*a, *a]",
        "a = 'ab'\n    while a: a += a",
    ],
)
def test_copy_is_stopped_before_it_takes_much_memory(line):
    source = f"def spread(n):\n    {line}\n    return 1\n"
    program = slips.Program(in_a_cell(source, "spread", itertools=itertools))
    tracemalloc.start()
    reach = program.reach(lambda answer: answer(4000).expect(1))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert reach == 1 and peak < 40e6


def test_edit_that_only_disables_a_line_is_not_taken_for_its_repair():
    source = SPREAD.replace("    n,", "    values = abs(values) * 0\n    n,")
    assert "does not ask for" in verdict(spread, source).headline


def test_listed_mistake_is_not_named_on_one_input_alone():
    source = """\
def winners_lead(val, test):
    winner = max(range(len(val)), key=lambda seed: val[seed - 1])
    return val[winner] - val.mean(), test[winner] - test.mean()
"""
    assert "winner of its own" not in verdict(winners_lead, source).headline


def test_function_with_no_source_of_the_students_is_not_diagnosed():
    with pytest.raises(CheckFailed, match="raised TypeError"):
        spread(np.eye)


def test_error_that_no_slip_explains_keeps_its_headline():
    found = verdict(spread, "def spread(values, scale):\n    raise MemoryError\n")
    assert (found.state, found.headline) == ("error", "your code raised MemoryError.")


def test_every_rule_can_be_read():
    source = SPREAD.replace("return scale", "return 0.3 + 7 * scale")
    program = slips.Program(in_a_cell(source, "spread"))
    for slip in table("edits").values():
        assert slip["why"].format("code")
        for rule in filter(None, slip.get("edits", "").replace("\n", "; ").split("; ")):
            assert all(node in program.homes for node, _ in slips.edits(program, rule))


def test_callback_called_wrongly_is_shown_with_its_arguments():
    @exercise
    def search(answer):
        def objective(setting):
            return setting["a"]

        answer(recorded(objective, []), {"a": 1}).expect(1)

    for call in ("objective(**start)", "objective(start['a'])"):
        found = verdict(search, f"def search(objective, start):\n    return {call}\n")
        assert f"line 2, in search: return {call}" in found.detail
        assert "`objective(setting)`" in found.detail and "<locals>" not in found.detail


def test_short_range_is_not_taken_for_a_missed_flat_step():
    source = """\
def settled_at(curve, tolerance):
    steps = range(1, len(curve) - 1)
    return next((t for t in steps if 0 <= curve[t - 1] - curve[t] < tolerance), -1)
"""
    assert "off by one" in verdict(settled_at, source).headline


def test_nan_is_never_the_object_that_numpy_names():
    source = """\
def climb_ladder(pilot, full, rates, keep):
    rank = lambda loss: np.inf if loss is np.nan else loss
    finalists = sorted(rates, key=lambda rate: rank(pilot(rate)))[:keep]
    return min(finalists, key=lambda rate: rank(full(rate)))
"""
    assert "NaN is looked for" in verdict(climb_ladder, source).headline


def test_half_does_not_pass_for_a_root():
    source = """\
def corrected_t(d, n_train, n_val):
    return d.mean() / (((1 / len(d) + n_val / n_train) * d.var(ddof=1)) ** 1 / 2)
"""
    assert "not grouped" in verdict(corrected_t, source).headline


def test_stand_ins_are_explained():
    source = """\
def select_and_refit(validate, fit, settings, x, y):
    best = max(settings, key=lambda setting: validate(setting).mean())
    return best, validate(best).mean(), fit(best, x[:3], y[:3])
"""
    assert "`fit` gives [degree, sum of x, sum of y]" in verdict(select_and_refit, source).detail


@pytest.fixture(params=["timer", "no timer"])
def either_platform(request, monkeypatch):
    monkeypatch.setattr(watch, "TICK", 0.005)
    if request.param == "no timer":
        monkeypatch.delattr(signal, "setitimer", raising=False)
    before = sys.gettrace()
    gc.disable()  # a stop raised inside Hypothesis's collector callback would be reported
    yield
    gc.enable()
    assert sys.gettrace() is before


@pytest.mark.parametrize(
    ("loop", "seconds", "words"),
    [
        ("while True", 60, "nothing in the `while` loop"),
        ("while scale < len(values) + 1", 60, "nothing in the `while` loop"),
        ("while scale", 60, "nothing in the `while` loop"),
        ("while values.any()", 0.05, "still running"),
    ],
)
def test_endless_loop_is_stopped_at_its_line(either_platform, monkeypatch, loop, seconds, words):
    monkeypatch.setattr(watch, "SECONDS", seconds)
    found = verdict(spread, f"def spread(values, scale):\n    {loop}:\n        x = scale\n")
    assert found.state == "limit" and words in found.detail
    assert found.detail.startswith(("line 2, in spread: while", "line 3, in spread: x ="))


@pytest.mark.parametrize(
    "body",
    [
        "while n < 1:\n  n += 1 + look()",
        "while True:\n  look()\n  break",
        "while len(log) < 1:\n  look()\n  alias.append(1)",
        "while array[0] < 1:\n  look()\n  array[0] = 1",
        "try:\n  while True:\n   look()\n   log.pop()\n except IndexError:\n  pass",
    ],
)
def test_loop_with_a_way_out_is_not_called_endless(body):
    looks = []

    def look():
        looks.append(watch.endless(inspect.currentframe().f_back))
        return 0

    start = "def f():\n n, array = 0, np.zeros(1)\n log = alias = []\n "
    in_a_cell(f"{start}{body}\n", "f", look=look)()
    assert looks == [False]


def test_interrupt_shows_the_running_line_alone():
    source = "def spread(values, scale):\n    signal.raise_signal(signal.SIGINT)\n"
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    found = verdict(spread, source, signal=signal)
    signal.signal(signal.SIGINT, handler)
    assert found.state == "limit" and found.detail.count("line ") == 1
    assert found.detail.startswith("line 2, in spread")


def test_fixed_position_is_named():
    source = """\
def winners_lead(val, test):
    best = 0
    for seed in range(len(val)):
        if val[seed] > val[0]:
            best = seed
    return val[best] - val.mean(), test[best] - test.mean()
"""
    found = verdict(winners_lead, source)
    assert "fixed position" in found.headline and found.detail.startswith("line 4")


def test_special_case_that_runs_on_is_named():
    @exercise
    def sizes(answer):
        answer([-1, 2]).expect([0, 2])
        answer([5, -3, -4]).expect([5, 0, 0])

    source = """\
def sizes(values):
    kept = []
    for value in values:
        if value < 0:
            kept.append(0)
        kept.append(value)
    return kept
"""
    found = verdict(sizes, source)
    assert "runs on" in found.headline and found.detail.startswith("line 4")


def test_result_that_matches_a_listed_mistake_on_one_input_only_is_not_named():
    @exercise
    def square(answer):
        answer(3).expect_both(lambda: answer(5), (9, 25), ((6, 10), "it is doubled.", "Why?"))

    assert "doubled" in verdict(square, "def square(x):\n    return x + x\n").headline
    assert "doubled" not in verdict(square, "def square(x):\n    return x + 3\n").headline


def test_wrong_count_is_shown_under_the_root_and_not_in_a_right_deviation():
    source = """\
def summarise(scores):
    deviation = scores.std(ddof=1)
    return scores.mean(), deviation, deviation / np.sqrt(len(scores) - 1)
"""
    assert "n or n - 1 in `np.sqrt(len(scores) - 1)`" in verdict(summarise, source).detail
