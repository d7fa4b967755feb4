"""Every exercise accepts right answers, names wrong ones, and gives nothing for memorising."""

import functools
import inspect
import itertools
import math

import numpy as np
import pytest

from samples.answers import in_a_cell, samples
from scripts.build import LESSONS, read_source
from scripts.solutions import judge, solved, steps
from tunelab.checks import Result
from tunelab.checks.values import describe, plain

EXERCISES = [(lesson, name) for lesson in LESSONS for name in steps(lesson)]
SAMPLES = [(lesson, sample) for lesson in LESSONS for sample in samples(lesson)]


@functools.cache
def verdict_on(lesson, step, sample):
    pasted = in_a_cell(sample.source, sample.exercise)
    np.random.seed(0)  # noqa: NPY002 (some wrong answers draw from the global generator)
    return judge(lesson, step, pasted, hidden=sample.mistake is None)


@pytest.mark.parametrize(("lesson", "sample"), SAMPLES, ids=str)
def test_sample_answer_gets_its_verdict(lesson, sample):
    every_step = [step for step, name in steps(lesson).items() if name == sample.exercise]
    assert every_step
    for step in [sample.step or sample.exercise] if sample.mistake else every_step:
        verdict = verdict_on(lesson, step, sample)
        assert verdict.state == ("mistake" if sample.mistake else "right"), verdict
        assert (sample.mistake or "") in verdict.headline, verdict


@pytest.mark.parametrize(("lesson", "name"), EXERCISES)
def test_exercise_has_two_right_answers_and_three_named_mistakes(lesson, name):
    own = [sample for sample in samples(lesson) if sample.exercise == steps(lesson)[name]]
    assert sum(sample.mistake is None for sample in own) >= 2
    mistakes = [s for s in own if s.mistake and (s.step or s.exercise) == name]
    assert len({verdict_on(lesson, name, wrong).headline for wrong in mistakes}) >= 3


@pytest.mark.parametrize(("lesson", "name"), EXERCISES)
def test_reference_solution_is_right(lesson, name):
    assert judge(lesson, name, getattr(solved(lesson), steps(lesson)[name])).state == "right"


@pytest.mark.parametrize(("lesson", "name"), EXERCISES)
def test_answer_that_knows_only_the_visible_examples_earns_nothing(lesson, name):
    solution, seen = getattr(solved(lesson), steps(lesson)[name]), {}

    def recorder(*args, **kwargs):
        call = describe((args, kwargs))
        seen[call] = None  # stays if the call is one that must raise
        seen[call] = plain(solution(*args, **kwargs))
        return seen[call]

    def memoriser(*args, **kwargs):
        if describe((args, kwargs)) in seen:
            return solution(*args, **kwargs)
        return next(recorded)

    judge(lesson, name, recorder, hidden=False)
    recorded = itertools.cycle(seen.values())
    assert judge(lesson, name, memoriser).state == "hidden"


@pytest.mark.parametrize(("lesson", "name"), EXERCISES)
def test_odd_results_get_a_verdict_and_no_traceback(lesson, name):
    class AlwaysEqual(float):
        __hash__ = None

        def __eq__(self, other):
            return True

    for odd in (None, "text", [], {}, math.nan, [[1], [2, 3]], object(), print, AlwaysEqual(-7)):
        verdict = judge(lesson, name, lambda *args, odd=odd, **kwargs: odd, hidden=False)
        assert verdict.state in ("wrong", "mistake"), (odd, verdict)


@pytest.mark.parametrize(("lesson", "name"), EXERCISES)
def test_callbacks_take_the_names_that_the_statement_gives(lesson, name):
    """A student may call them by keyword, in the visible check and in the hidden tests alike."""
    solution, seen = getattr(solved(lesson), steps(lesson)[name]), set()
    if name != steps(lesson)[name]:
        return  # a further step on an exercise, whose matches are long

    def spy(*args):
        for argument, value in inspect.signature(solution).bind(*args).arguments.items():
            for callback in filter(callable, value.values() if type(value) is dict else [value]):
                seen.add((argument, ", ".join(inspect.signature(callback).parameters)))
        return solution(*args)

    judge(lesson, name, spy)
    everything = read_source(lesson).cells
    at = [cell.id for cell in everything].index(name)
    statement = "".join(cell.source for cell in everything[at - 2 : at])
    assert len(seen) == len({argument for argument, _ in seen}), seen
    assert seen or not {"objective", "fit", "pilot"} & {*inspect.signature(solution).parameters}
    for argument, names in seen:
        assert f"({names})" in statement, f"{argument}({names})"


# Its results spell out which rows were used, so no other slip can give the same numbers.
SELF_EVIDENT = {"cross_validate"}


@pytest.mark.parametrize(("lesson", "name"), [e for e in EXERCISES if e[1] in steps(e[0]).values()])
def test_wrong_numbers_are_listed_for_two_inputs_or_follow_a_right_result(
    lesson, name, monkeypatch
):
    """Unrelated slips can agree on one input. After a right result, one more input will do."""
    expect, judged = Result.expect, []

    def spy(result, expected, *known, **options):
        judged.append((np.asarray(expected, object), [w for w, *_ in known if w is not ...]))
        expect(result, expected, *known, **options)

    monkeypatch.setattr(Result, "expect", spy)
    assert judge(lesson, name, getattr(solved(lesson), name), hidden=False).state == "right"
    for expected, listed in judged[:1]:
        if all(type(item) in (int, float) for item in expected.flat) and name not in SELF_EVIDENT:
            assert not listed, "list these with `expect_both`"
