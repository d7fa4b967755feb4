"""Judge one notebook's answers: the student's code runs in a sandbox, and the tests run here."""

import contextlib
from collections.abc import Mapping
from typing import Any

from tunelab.cells import CASE_NAME
from tunelab.checks import Verdict
from tunelab.checks.answer import error_name, explain
from tunelab.checks.values import NotPlain
from tunelab.limits import Limits
from tunelab.notebook.evidence import VISIBLE_PASSED, is_absent
from tunelab.notebook.lesson import Check, Lesson
from tunelab.notebook.program import Program, Programs
from tunelab.notebook.recover import Work
from tunelab.notebook.statements import Statement
from tunelab.sandbox.execute import run_check, run_setup
from tunelab.sandbox.forks import CAN_FORK
from tunelab.sandbox.process import Remote, Sandbox
from tunelab.sandbox.wire import Disconnected

BRIEF_SHARE = 0.2  # of the limit, for a statement that the answer is not known to need
MOST_RESTARTS = 9
CRASHED = "crashed or ended Python"
DIAGNOSABLE = ("mistake", "wrong", "error")
SANDBOX_ERRORS = ("PermissionError.", "MemoryError.")


class Undefined(Verdict):
    """The program ran, but left the answer's name without a value."""


class Judge:
    """Use it in a `with` block. `values` holds the plain answers that it saw, such as a name."""

    def __init__(
        self, lesson: Lesson, work: Work, files: Mapping[str, bytes], limits: Limits, confined: bool
    ) -> None:
        self.work, self.limits, self.setup = work, limits, lesson.code("setup")
        self.programs = Programs(work.cells, lesson)
        self.sandbox = Sandbox(files, limits, confined)
        self.stopped: dict[Statement, tuple[float, str]] = {}  # the time allowed, and what it did
        self.values: dict[str, Any] = {}
        self.is_lossy = False  # whether a test's argument changed its type on the way

    def __enter__(self) -> "Judge":
        return self

    def __exit__(self, *error: Any) -> None:
        self.sandbox.close()

    @property
    def is_suspect(self) -> bool:
        """Whether a failure must be tried again in a fresh process.

        A used one may have been harmed by another answer, and could repeat a hidden input. Where
        nothing is confined and a fresh one takes seconds, neither is worth the wait.
        """
        return self.sandbox.is_reused and (self.sandbox.confined or CAN_FORK)

    def verdict(self, check: Check) -> tuple[Verdict, str]:
        """Try each way of arriving at the student's answer. Returns the verdict and its code."""
        verdict, code = self._untried(check)
        is_ticked, is_first = check.name in self.programs.ticks, True
        for program in self.programs.for_check(check):
            if program.is_replay and verdict.state == "limit" and not is_ticked:
                continue
            is_brief = program.is_replay and not is_ticked and verdict.state != "error"
            patience = self.limits.seconds * (BRIEF_SHARE if is_brief else 1)
            latest = self._try(check, program, patience)
            is_cut_short = not program.is_replay and self.stopped.keys() & program.statements
            if is_ticked and is_cut_short and latest.state not in VISIBLE_PASSED:
                # It passed at home, so a slow line that it needs is worth waiting for.
                latest = self._try(check, program, self.limits.check_seconds / 2)
            if isinstance(latest, Undefined) and program.is_replay:
                continue
            # An error in an earlier try may only mean that it left out something needed.
            is_clearer = verdict.state == "error" and latest.state != "limit"
            if is_first or is_clearer or latest.state == "right" or latest.points > verdict.points:
                verdict, code, is_first = latest, program.code, False
            if verdict.state == "right":
                break
        return verdict, code

    def _untried(self, check: Check) -> tuple[Verdict, str]:
        if check.functions[0] in self.work.broken:
            cell, error = self.work.broken[check.functions[0]]
            detail = f"line {error.lineno}: {(error.text or '').strip()[:200]}\n{error.msg}"
            headline = "the cell has a syntax error, so it cannot run."
            return Verdict("error", headline, detail), cell.source
        if is_absent(check, self.work):
            return Verdict("not attempted", "this copy of the lesson does not have it."), ""
        return Verdict("not attempted", "not attempted."), ""

    def _try(self, check: Check, program: Program, patience: float) -> Verdict:
        """A statement that passes a limit is left out, much as a student would interrupt it."""
        for _ in range(MOST_RESTARTS):
            verdict = culprit = None
            with (
                self.sandbox.running(self.limits.check_seconds) as remote,
                contextlib.suppress(Disconnected),
            ):
                remote.begin(self.setup)
                culprit = self._run(remote, program, patience)
                verdict = None if culprit else self._check(remote, check, program)
            cause = remote.watchdog.exceeded or ("" if verdict else CRASHED)
            is_pass = verdict and verdict.state == "right" and not cause
            if self.is_suspect and not is_pass and not remote.watchdog.is_slow_by_itself:
                self.sandbox.close()
                continue
            if not culprit:
                break
            self.stopped[culprit] = (patience, cause)
        if isinstance(verdict, Undefined) and not program.is_replay:
            left_out = filter(None, map(self.stopped.get, program.statements))
            cause = cause or next((cause for _, cause in left_out), "")
        if verdict and not cause:
            return verdict
        # The line is quoted only if it is the student's own, so it cannot carry a hidden input.
        line = remote.watchdog.line
        is_own = line and any(line in statement.text for statement in program.statements)
        return Verdict("limit", f"your code {cause}.", f"It was running: {line}" if is_own else "")

    def _run(self, remote: Remote, program: Program, patience: float) -> Statement | None:
        """Returns the statement that ended the process, if one did."""
        run, failed = remote.timed(remote.run, patience), None
        for line in program.statements:
            if failed and line.follows(failed):
                continue
            failed = None
            if self.stopped.get(line, (0, ""))[0] >= patience:
                continue
            try:
                if run(line.code, line.is_definition) and line.cell in program.stopping:
                    failed = line
            except (Disconnected, Exception):
                return line
        return None

    def _check(self, remote: Remote, check: Check, program: Program) -> Verdict:
        names = dict(run_setup(self.setup))
        for name, argument in zip(check.functions, program.arguments):
            try:
                value = remote.timed(remote.look_up, self.limits.seconds)(argument)
            except NotPlain as kind:
                return Verdict("mistake", "the answer is not plain data.", f"It holds {kind}.")
            except Exception as error:
                return Undefined("error", f"your code raised {error_name(error)}.", explain(error))
            names[name] = remote.timed(value, self.limits.seconds) if callable(value) else value
            if name == CASE_NAME:
                self.values[name] = value
        verdict, is_visible_right = run_check(check.source, names, check.points)
        self.is_lossy |= remote.wire.is_lossy
        call = check.opening and check.opening.checks
        is_our_doing = verdict.headline.endswith(SANDBOX_ERRORS)
        if (
            call
            and verdict.state in DIAGNOSABLE
            and not (is_visible_right or is_our_doing or self.is_suspect)
        ):
            return self._diagnosed(remote, call[0], program.arguments[0], verdict)
        return verdict

    def _diagnosed(self, remote: Remote, check: str, name: str, verdict: Verdict) -> Verdict:
        """The words that the student saw in the notebook. They come from untrusted code."""
        with contextlib.suppress(Disconnected, Exception):
            state, headline, detail, *_ = remote.timed(remote.diagnose, self.limits.seconds)(
                check, name
            )
            if state in DIAGNOSABLE:
                return Verdict(state, str(headline)[:300], str(detail)[:3000])
        return verdict
