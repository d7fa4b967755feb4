"""A lesson's notebook, as the grader sees it."""

import json
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from tunelab.cells import CASE_NAME, exercise_name, grade_id, kind
from tunelab.checks import Verdict
from tunelab.notebook.statements import Statement, parse

TERM_LINE = re.compile(r'^TERM = ("(?:[^"\\\n]|\\.)*")', re.MULTILINE)


def source_of(cell: dict[str, Any]) -> str:
    """A cell's text, which a file may hold as one string or as a list of lines."""
    return "".join(cell["source"])


def with_term(source: str, term: str) -> str:
    """A set-up cell whose cases are those of `term`."""
    return TERM_LINE.sub(lambda _: f"TERM = {json.dumps(term, ensure_ascii=False)}", source)


def term_of(source: str) -> str | None:
    try:
        return json.loads(match[1]) if (match := TERM_LINE.search(source)) else None
    except ValueError:
        return None


def statements_of(source: str) -> tuple[Statement, ...]:
    parsed = parse(source)
    return () if isinstance(parsed, SyntaxError) else parsed


@dataclass(frozen=True)
class Check:
    """One test cell, and the student's functions or values that it names."""

    id: str
    functions: tuple[str, ...]
    source: str
    points: float

    @property
    def name(self) -> str:
        return exercise_name(self.id)

    def earned(self, verdict: Verdict) -> float:
        return self.points if verdict.state == "right" else min(verdict.points, self.points)

    @cached_property
    def opening(self) -> Statement | None:
        """The first statement, by which the student's calls of this check are found."""
        return next(iter(statements_of(self.source)), None)


class Lesson:
    """`released` is the notebook as students get it, and `prefix` tells it from its fellows."""

    has_autotests = False

    def __init__(
        self, path: Path, notebook: Any = None, released: Any = None, prefix: str = ""
    ) -> None:
        self.path, self.id, self.prefix = path, path.stem, prefix
        self.notebook = notebook or json.loads(path.read_bytes())
        self.released = released or self.notebook

    def __getstate__(self) -> dict[str, Any]:
        """With plain dicts, since importing nbformat's would cost a worker most of a second."""
        notebook, released = json.loads(json.dumps([self.notebook, self.released]))
        return vars(self) | {"notebook": notebook, "released": released}

    def in_term(self, term: str) -> "Lesson":
        def dated(notebook: Any) -> dict[str, Any]:
            cells = [
                {**cell, "source": with_term(source_of(cell), term)}
                if kind(cell) == "setup"
                else cell
                for cell in notebook["cells"]
            ]
            return {**notebook, "cells": cells}

        lesson = Lesson(self.path, dated(self.notebook), dated(self.released), self.prefix)
        lesson.has_autotests = self.has_autotests
        return lesson

    def key(self, grade_id: str) -> str:
        """A cell's name among all the notebooks of an assignment."""
        return self.prefix + grade_id

    def cells(self, *kinds: str) -> list[dict[str, Any]]:
        return [cell for cell in self.notebook["cells"] if kind(cell) in kinds]

    def code(self, *kinds: str) -> str:
        return "\n".join(map(source_of, self.cells(*kinds)))

    @property
    def preparation(self) -> list[str]:
        """What can be run once for everyone: a set-up cell, or else the instructor's imports."""
        if not self.misfit:
            return [self.code("setup")]
        lines = (line for cell in self.released["cells"] for line in statements_of(source_of(cell)))
        return [line.text for line in lines if line.tree.startswith("Import")]

    @cached_property
    def functions(self) -> list[str]:
        """The names that students define. Each is also the id of its answer cell."""
        return [grade_id(cell) for cell in self.cells("answer")]

    @cached_property
    def checks(self) -> list[Check]:
        checks = []
        for cell in self.cells("check"):
            source = source_of(cell)
            words = dict.fromkeys(re.findall(r"(?<![\w.])\w+", source))
            named = tuple(word for word in words if word in self.functions)
            if CASE_NAME in words:
                named += (CASE_NAME,)
            elif source.startswith("check."):
                named = named[:1]  # whatever other names its hidden tests happen to use
            checks.append(
                Check(grade_id(cell), named, source, cell["metadata"]["nbgrader"]["points"])
            )
        return checks

    @cached_property
    def provided(self) -> set[str]:
        """The names that the set-up cell binds."""
        return {name for line in statements_of(self.code("setup")) for name in line.binds}

    @cached_property
    def trees(self) -> set[str]:
        """The statements that are the course's work, and not the student's."""
        cells = self.cells("setup", "experiment", "check")
        return {line.tree for cell in cells for line in statements_of(source_of(cell))}

    def answer_to(self, graded: str) -> str:
        """The answer that a graded cell is about: the first that a test names, or the one above."""
        return self._answers.get(graded, graded)

    @cached_property
    def _answers(self) -> dict[str, str]:
        found, latest = {}, ""
        for cell in self.cells("answer", "manual", "check"):
            if kind(cell) != "check":
                latest = grade_id(cell)
            elif latest:
                found[grade_id(cell)] = latest
        return found | {check.id: check.functions[0] for check in self.checks if check.functions}

    @property
    def graded_ids(self) -> list[str]:
        marks = (cell["metadata"].get("nbgrader", {}) for cell in self.notebook["cells"])
        return [each["grade_id"] for each in marks if each.get("grade") or each.get("task")]

    @property
    def misfit(self) -> str:
        """Why its functions cannot be graded one by one, if they cannot."""
        answers = {grade_id(cell): statements_of(source_of(cell)) for cell in self.cells("answer")}
        others = [
            name
            for name, lines in answers.items()
            if name != "case_answer"
            and not any(
                name in line.replaces and line.tree.startswith("FunctionDef") for line in lines
            )
        ]
        reasons = {
            "it uses none of tunelab's checks": not any(
                c.opening and c.opening.checks for c in self.checks
            ),
            "it has a task, or code that is marked by hand": self.cells("task", "manual"),
            "it has AUTOTEST lines": self.has_autotests,
            f"the answer {', '.join(others)} is not a function of that name": others,
            "a test names none of its answers": any(not check.functions for check in self.checks),
        }
        return next((reason for reason, holds in reasons.items() if holds), "")
