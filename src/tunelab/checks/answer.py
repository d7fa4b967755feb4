"""Call a student's function, and judge what comes back."""

import contextlib
import functools
import inspect
import traceback
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tunelab.checks.values import NotPlain, describe, plain, same
from tunelab.checks.verdict import CheckFailed, Mistake
from tunelab.checks.watch import Stopped, is_students, is_theirs, quote, watched

# A wrong result, its headline, and why it matters. `...` is any wrong result: use it where an
# input differs in one way only from inputs that the answer has got right.
Known = tuple[Any, str, str]
Later = Callable[[], "Result"]  # a call that is made only if its result is needed
Errors = type[Exception] | tuple[type[Exception], ...]
COMMON = (-2, -1, 0, 1, 1.5, 2, 3)
READ_ONCE = (
    "Before you go on: it returns an iterator (`{}`), which is empty once it has been read. "
    "The experiments need to keep the items, so collect them with `list(...)`."
)


class either:
    """Several results that one mistake can give."""

    def __init__(self, *values: Any) -> None:
        self.values = values


@dataclass(frozen=True)
class Result:
    """What one call returned, as plain data."""

    value: Any
    name: str
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    part: str = ""

    @property
    def call(self) -> str:
        if not self.name:  # an edited copy, whose messages nobody reads
            return ""
        named = (f"{key}={describe(value)}" for key, value in self.kwargs.items())
        return f"{self.name}({', '.join([*map(describe, self.args), *named])}){self.part}"

    @property
    def is_sequence(self) -> bool:
        return isinstance(self.value, (tuple, list, np.ndarray))

    @property
    def callbacks(self) -> list[Callable[..., Any]]:
        groups = (arg.values() if isinstance(arg, dict) else [arg] for arg in self.args)
        return [item for group in groups for item in group if callable(item)]

    @property
    def stand_ins(self) -> str:
        """The docstrings of the functions passed in, which explain the values in a message."""
        known = {f.__name__: f.__doc__ for f in self.callbacks if inspect.isfunction(f)}
        return "".join(f"\nIn this check, `{name}` {doc}" for name, doc in known.items() if doc)

    def matches(self, expected: Any, **tolerance: float) -> bool:
        values = expected.values if isinstance(expected, either) else [expected]
        return any(same(self.value, value, **tolerance) for value in values)

    def mistake_if(self, wrong: Any, headline: str, why: str, due: Any = None, **near: Any) -> None:
        """Name a known mistake if the result is what that mistake gives."""
        if wrong is ... or self.matches(wrong, **near):
            mistake = self.mistake(headline, why, due)
            mistake.is_doubtful = wrong is ... or _is_common(self.value)
            raise mistake

    def forbid(self, happens: Any, headline: str, detail: str) -> None:
        """Name a known mistake that shows in a property of the result, or of the calls made."""
        if happens:
            raise self.mistake(headline, detail)

    def mistake(self, headline: str, detail: str, due: Any = None) -> Mistake:
        """A known mistake, with this call as its evidence."""
        should = "" if due is None or not self.name else f", but should return {describe(due)}"
        evidence = f"{self.call} returned {describe(self.value)}{should}."
        mistake = Mistake(headline, f"{evidence}\n{detail}{self.stand_ins}")
        mistake.evidence = evidence + self.stand_ins
        return mistake

    def expect(self, expected: Any, *known: Known, steps: str = "", **tolerance: float) -> None:
        """Fail on any other result, by name if it is `known`. `steps` are values on the way."""
        if not self.matches(expected, **tolerance):
            self.require(self.name, "")  # an edited copy needs no message
            for wrong, headline, detail in known:
                self.mistake_if(wrong, headline, detail, expected, **tolerance)
            steps = steps and f"\nPrint your own steps, and find the first that differs: {steps}"
            if self.is_sequence and isinstance(expected, (list, tuple, np.ndarray)):
                agree = [same(*pair, **tolerance) for pair in zip(self.value, expected)]
                if len(agree) > 2 and agree[0] and not all(agree):
                    steps = f"\nThey first differ at position {agree.index(False)}.{steps}"
            raise self.wrong(describe(expected) + steps, (self.value, expected))

    def expect_both(self, again: Later, due: Any, *known: Known, steps: str = "") -> None:
        """Unrelated slips can agree on one input, so `due` and each wrong result are pairs."""
        second, is_right = functools.cache(again), self.matches(due[0])
        for wrong, headline, detail in known if self.name else ():
            pairs = wrong.values if isinstance(wrong, either) else [wrong]
            if any(self.matches(one) and second().matches(two) for one, two in pairs):
                raise (second() if is_right else self).mistake(headline, detail, due[int(is_right)])
        self.expect(due[0], steps=steps)
        second().expect(due[1])

    def require(self, holds: Any, expected: str) -> None:
        """Fail unless a property holds; `expected` says it in words."""
        if not holds:
            raise self.wrong(expected)

    def wrong(self, expected: str, compared: tuple[Any, Any] | None = None) -> CheckFailed:
        detail = f"call:     {self.call}\nreturned: {describe(self.value)}\nexpected: {expected}"
        failure = CheckFailed("wrong", "not the expected result.", detail + self.stand_ins)
        failure.compared = compared
        return failure

    def array(self, *shape: int) -> np.ndarray:
        """The result as an array of floats, which must have this shape."""
        expected = f"numbers of shape {shape}" if shape else "one number"
        try:
            array = np.array(self.value)
        except ValueError:
            raise self.wrong(expected) from None
        if array.shape != shape or array.dtype.kind not in "biuf":
            raise self.wrong(expected, (self.value, np.zeros(shape) if shape else 0))
        return array.astype(float)

    def parts(self, *names: str) -> list["Result"]:
        """The result unpacked into as many parts as there are `names`."""
        if not self.is_sequence or len(self.value) != len(names):
            raise self.wrong(f"({', '.join(names)})", (self.value, names))
        return [
            replace(self, value=plain(value), part=f"{self.part}[{index}]")
            for index, value in enumerate(self.value)
        ]


class Answer:
    """A student's function. Each call gets its own copy of the arguments."""

    def __init__(self, name: str, function: Callable[..., Any], guards_input: bool) -> None:
        self.name, self.function, self.guards_input = name, function, guards_input
        self.latest: Result | None = None
        self.calls = 0
        self.advice = ""  # shown under the tick: right, but the experiments will stumble on it
        self.watch = watched if is_students(function) else contextlib.nullcontext

    def __call__(self, *args: Any, **kwargs: Any) -> Result:
        result = self.attempt((), *args, **kwargs)
        assert result is not None
        return result

    def refuses(self, args: tuple[Any, ...], headline: str, detail: str) -> None:
        """Require a ValueError for these arguments."""
        detail += " Test for it first, and stop the caller with `raise`."
        try:
            result = self.attempt(ValueError, *args)
        except CheckFailed as failure:
            if isinstance(failure.error, NameError) or not (failure.error or failure.evidence):
                raise
            evidence = failure.evidence or failure.verdict.detail
            raise Mistake(headline, f"{evidence}\n{detail}") from None
        if result:
            raise result.mistake(headline, detail)

    def attempt(self, allowed: Errors, *args: Any, **kwargs: Any) -> Result | None:
        """Like a call, but gives None if the function raises an `allowed` exception."""
        result = Result(None, self.name, args, kwargs)
        own_args, own_kwargs = _fresh(plain(args)), plain(kwargs)
        self.calls += 1
        try:
            with self.watch():
                returned = self.function(*own_args, **own_kwargs)
                result = replace(result, value=plain(returned))
        except CheckFailed:
            raise
        except NotImplementedError:
            headline = "not attempted yet. Replace `raise NotImplementedError()` with your code."
            raise CheckFailed("not attempted", headline) from None
        except NotPlain as kind:
            if "Error" in str(kind):
                detail = f"{result.call} gave {kind}.\nThe caller would take it for a result."
                raise Mistake("an error is returned, not raised.", detail) from None
            detail = f"{result.call} gave {kind}.\nUse numbers, strings, arrays, lists and dicts."
            raise Mistake("the result is not plain data.", detail) from None
        except allowed:
            return None
        except (Stopped, KeyboardInterrupt) as stop:
            if self.watch is not watched:
                raise
            headline = "does not finish" if isinstance(stop, Stopped) else "was interrupted"
            detail = f"{explain(stop)}\ncall: {result.call}"
            raise CheckFailed("limit", f"your code {headline}.", detail) from None
        except (Exception, SystemExit) as error:
            detail = f"{explain(error)}\ncall: {result.call}"
            failure = CheckFailed("error", f"your code raised {error_name(error)}.", detail)
            failure.result, failure.error = result, error
            raise failure from None
        if result.value is None:
            detail = "Is there a `return` on every path? Printing a value does not return it."
            raise result.mistake("nothing is returned.", detail)
        if self.guards_input and not same((own_args, own_kwargs), plain((args, kwargs)), 0, 0):
            detail = f"{result.call} left its input altered, so the caller's data is damaged."
            raise Mistake("an argument is changed in place.", f"{detail}\nWork on a copy.")
        parts = returned if isinstance(returned, tuple) else [returned]
        if lazy := next((type(part) for part in parts if isinstance(part, Iterator)), None):
            self.advice = READ_ONCE.format(lazy.__name__)
        self.latest = result
        return result


def recorded(function: Callable[..., Any], calls: list[Any]) -> Callable[..., Any]:
    """`function`, which now adds a copy of its arguments (or of its only one) to `calls`."""
    names = list(inspect.signature(function).parameters)

    @functools.wraps(function)
    def record(*args: Any, **kwargs: Any) -> Any:
        result = function(*args, **kwargs)
        given = plain((*args, *(kwargs[name] for name in names[len(args) :])))
        calls.append(given if len(given) > 1 else given[0])
        return _fresh(result)

    return record


def _fresh(value: Any) -> Any:
    """Equal values as other objects, as in a real run, so that `is` cannot pass for `==`."""
    if type(value) in (list, tuple):
        return type(value)(map(_fresh, value))
    if type(value) is str:
        return "".join(list(value))
    return value * 1.0 if type(value) is float else value


def _is_common(value: Any) -> bool:
    """Whether unrelated slips are likely to give this very result."""
    if isinstance(value, (list, tuple, np.ndarray)):
        return len(value) <= 2 and all(map(_is_common, value))
    return isinstance(value, (str, int)) or same(value, np.nan) or value in COMMON


@contextlib.contextmanager
def quietly() -> Iterator[None]:
    """Students' code runs without warnings, whatever filters their notebook has set."""
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        yield


def error_name(error: BaseException) -> str:
    """The exception's type, also when it was raised in another process."""
    return getattr(error, "original_name", type(error).__name__)


def explain(error: BaseException) -> str:
    """The student's own lines that led to `error`, and its message."""
    if hasattr(error, "original_explanation"):
        return error.original_explanation
    places = [(frame.f_code, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    own = [quote(code, line) for code, line in places if is_theirs(code)]
    return "\n".join([*own[-3:], f"{error_name(error)}: {str(error)[:500]}".removesuffix(": ")])
