"""The machinery under every check: comparing, copying, and what the student is shown."""

import copy
import itertools
import math
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.strategies import plain_data
from tunelab.checks import CheckFailed, exercise, knob_priority, same
from tunelab.checks.values import MOST_CHARACTERS, describe, plain


@exercise
def double(answer):
    result = answer([1, 2])
    result.mistake_if([1, 2, 1, 2], "the list is repeated.", "A list is not an array.")
    result.expect([2, 4])
    return "doubles."


def shown(function):
    with pytest.raises(CheckFailed) as failure:
        double(function)
    return "\n".join(failure.value._render_traceback_())


@given(plain_data)
def test_plain_data_is_copied_faithfully_and_described_briefly(value):
    assert same(plain(value), value, 0, 0) and same(copy.deepcopy(value), value)
    assert not same([value], value) and not same(value, [value, value])
    assert len(describe(value)) <= MOST_CHARACTERS + 4


@given(st.lists(st.floats(1e-6, 1e12), min_size=1), st.sampled_from([list, tuple, np.array]))
def test_rounding_is_forgiven_and_error_is_not(numbers, container):
    expected = np.array(numbers)
    assert same(container(expected * (1 + 1e-9)), expected)
    assert same(plain(container(expected + 0j)), expected)
    assert not same(container(expected * 1.001), expected)
    assert not same(container(expected[:, None]), expected)


@given(st.integers(0, 10**15))
def test_a_count_that_is_off_by_one_is_wrong(count):
    assert same(float(count), count)
    assert not same(count + 1, count) and not same(np.array([count + 1]), np.array([count]))


def test_right_answer_gets_a_tick_and_never_writes_to_stderr(capsys):
    def noisy(values):
        print(np.log(0), file=__import__("sys").stderr)
        return [2 * value for value in values]

    double(noisy)
    assert capsys.readouterr() == ("-inf\n✓ double: doubles.\n", "")


def test_an_iterator_keeps_its_tick_and_is_told_that_experiments_need_a_list(capsys):
    def lazy(values):
        yield from (2 * value for value in values)

    double(lazy)
    tick, advice, *_ = capsys.readouterr().out.splitlines()
    assert tick == "✓ double: doubles." and "an iterator (`generator`)" in advice


@pytest.mark.parametrize(
    ("function", "lists"),
    [
        (lambda space: len(list(itertools.product(*space.values()))), True),
        (lambda space: sum(1 for _ in product(*space.values())), True),
        (lambda space: math.prod(map(len, space.values())), False),
    ],
)
def test_counting_a_grid_by_listing_it_keeps_its_tick_and_is_told_so(capsys, function, lists):
    knob_priority.grid_size(function)
    said = capsys.readouterr().out
    assert said.startswith("✓") and ("lists every setting" in said) == lists


def test_not_attempted_is_one_line():
    def stub(values):
        raise NotImplementedError()

    assert shown(stub).startswith("○ double: not attempted") and "\n" not in shown(stub)


def test_known_mistake_is_named_and_other_errors_show_both_values():
    assert shown(lambda values: values * 2).startswith("✗ double: the list is repeated.")
    assert shown(lambda values: [2, 5]).splitlines()[1:] == [
        "  call:     double([1, 2])",
        "  returned: [2, 5]",
        "  expected: [2, 4]",
    ]


def test_error_shows_the_students_line_and_none_of_the_checkers():
    def raises(values):
        return np.reshape(values, 3)

    assert "in raises: return np.reshape(values, 3)" in shown(raises)
    assert shown(raises).count("line ") == 1


def test_hidden_failure_reveals_nothing(capsys):
    with pytest.raises(CheckFailed) as failure:
        double.hidden(lambda values: print(values) or 0)(
            lambda answer: answer([777]).expect([1554])
        )
    assert "777" not in str(failure.value._render_traceback_()) + capsys.readouterr().out


def test_hidden_failure_says_what_it_tries_and_keeps_the_call_for_the_ta():
    def test(answer):
        """a list of one number"""
        answer([777]).expect([1554])

    with pytest.raises(CheckFailed) as failure:
        double.hidden(lambda values: [5])(test)
    assert "tries a list of one number." in failure.value._render_traceback_()[1]
    assert all(part in failure.value.verdict.private for part in ("[777]", "[5]", "[1554]"))
