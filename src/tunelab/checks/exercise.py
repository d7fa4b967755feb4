"""Turn a function that examines an answer into the check that a notebook calls."""

import contextlib
import io
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

from tunelab.checks.answer import Answer, quietly
from tunelab.checks.slips import diagnose
from tunelab.checks.verdict import CheckFailed, Verdict
from tunelab.checks.watch import is_students

HIDDEN_FAILURE = (
    "hidden",
    "right on the check's examples, but not on other inputs.",
    "Read the statement again for a shape, a convention or an edge case that your code leaves out.",
)


class Exercise:
    """`check.name(name)` in a notebook. `examine` returns one line on what it has shown.

    A further step on an earlier exercise gives that exercise's name as `function_name`.
    """

    def __init__(
        self,
        examine: Callable[[Answer], str],
        function_name: str = "",
        hidden_failure: tuple[str, str, str] = HIDDEN_FAILURE,
    ) -> None:
        self.name, self.examine = examine.__name__, examine
        self.function_name, self.hidden_failure = function_name or self.name, hidden_failure

    def __call__(self, function: Callable[..., Any]) -> None:
        answer = Answer(self.function_name, function, guards_input=True)
        try:
            shown = self._run(self.examine, answer)
        except CheckFailed as failure:
            if failure.verdict.state in ("not attempted", "limit") or not is_students(function):
                raise
            # A further step plays whole matches, which are too long to replay for each edit.
            examine = self.examine if self.name == self.function_name else None
            self._run(partial(diagnose, failure, examine), answer)
        print(*Verdict("right", shown, answer.advice).lines(self.name), sep="\n")

    def hidden(self, function: Callable[..., Any]) -> Callable[[Callable[[Answer], None]], None]:
        """A decorator that runs a hidden test at once, and reveals only its docstring."""

        def run(test: Callable[[Answer], None]) -> None:
            try:
                with contextlib.redirect_stdout(io.StringIO()):
                    self._run(test, Answer(self.function_name, function, guards_input=False))
            except CheckFailed as cause:
                state, headline, detail = self.hidden_failure
                if test.__doc__:
                    detail = f"The test that failed tries {test.__doc__.strip(' .')}.\n{detail}"
                private = f"{cause.verdict.headline}\n{cause.verdict.detail}".strip()
                failure = CheckFailed(state, headline, detail, private)
                failure.exercise = self.name
                raise failure from cause

        return run

    def _run(self, test: Callable[[Answer], Any], answer: Answer) -> Any:
        # nbgrader gives 0 to a cell that writes to stderr, so warnings and prints must not.
        with quietly(), contextlib.redirect_stderr(sys.stdout):
            try:
                return test(answer)
            except CheckFailed as raised:
                failure = raised
            except KeyboardInterrupt:
                if not is_students(answer.function):
                    raise
                failure = CheckFailed("limit", "the check was interrupted.")
            except Exception as error:
                if answer.latest is None:
                    raise
                failure = answer.latest.wrong("the type and shape that the statement describes")
                failure.__cause__ = error
        failure.exercise = self.name
        raise failure


exercise = Exercise
