"""Score one submission's folder against one assignment."""

import fnmatch
from collections.abc import Collection
from pathlib import Path
from typing import Any

from tunelab import CourseError
from tunelab.checks import Verdict
from tunelab.grading.outcome import Outcome
from tunelab.grading.routes import FAILS, ByFunction, Files, Whole
from tunelab.notebook.assignment import Assignment, Plan
from tunelab.notebook.choose import MOST_NOTEBOOKS, is_named
from tunelab.notebook.files import File, Unreadable, companions, opened
from tunelab.notebook.lesson import Lesson

Route = ByFunction | Whole


class Scorer:
    """Making one proves that each notebook's own solutions pass, in the sandbox, by its route."""

    def __init__(self, assignment: Assignment, plan: Plan) -> None:
        limits, confined, executes = plan.limits, plan.confined, plan.executes
        self.assignment, self.limits, self.confined = assignment, limits, confined
        self.supplied = {name: path.read_bytes() for name, path in assignment.files.items()}
        self.notes: list[str] = []
        self.routes: list[Route] = []
        left: Files = self.supplied
        for lesson in assignment.lessons:
            whole = Whole(lesson, limits, confined, executes, lesson is assignment.lessons[-1])
            route, left = self._route(lesson, whole, left) if executes else (whole, left)
            self.routes.append(route)

    def _route(self, lesson: Lesson, whole: Whole, files: Files) -> tuple[Route, Files]:
        """The way to grade this notebook, and the files that its solutions leave for the next."""
        reason = lesson.misfit
        if not reason:
            by_function = ByFunction(lesson, self.limits, self.confined)
            if not (reason := by_function.obstacle(files)):
                return by_function, files
        obstacle, left = whole.obstacle(files) if lesson.checks else ("", files)
        if obstacle:
            cause = reason if reason.startswith(FAILS.format("")) else obstacle
            raise CourseError(f"nothing was graded, because in {lesson.path} {cause}")
        self.notes.append(f"{lesson.path.name} is run whole, because {reason.partition(':')[0]}.")
        return whole, left

    def score(self, folder: Path, only: Collection[str]) -> Outcome:
        """`only` names the notebooks to grade."""
        try:
            with opened(folder) as (files, faults):
                files = [file for file in files if not self._is_ignored(file)]
                if sum(file.is_notebook for file in files) > MOST_NOTEBOOKS + len(self.routes) - 1:
                    raise Unreadable(f"too many files: the limit is {MOST_NOTEBOOKS} notebooks")
                return self._score(files, faults, only)
        except Unreadable as cause:
            return Outcome(unreadable=str(cause))

    def _is_ignored(self, file: File) -> bool:
        patterns = self.assignment.ignored
        return any(fnmatch.filter(file.path.parts, pattern) for pattern in patterns)

    def _score(self, files: list[File], faults: list[str], only: Collection[str]) -> Outcome:
        outcome, left = Outcome(), {}  # type: tuple[Outcome, Files]
        chosen = [route for route in self.routes if route.lesson.id in only]
        found = {}
        for route in chosen:
            others = [lesson for lesson in self.assignment.lessons if lesson is not route.lesson]
            own = [file for file in files if not any(is_named(file, each) for each in others)]
            own_faults = list(faults)
            found[route.lesson] = route.versions(own, own_faults), own_faults
        graded = tuple(f"{f.path.name} " for versions, _ in found.values() for f, _ in versions)
        if not graded:
            names = ", ".join(f.path.name for f in files[:5] if f.path.name != "timestamp.txt")
            causes = dict.fromkeys(fault for _, own in found.values() for fault in own)
            nothing = f"no notebook was handed in (found: {names or 'nothing'})"
            raise Unreadable("; ".join(causes) or nothing)
        for route in chosen:
            versions, own_faults = found[route.lesson]
            own_faults = [fault for fault in own_faults if not fault.startswith(graded)]
            if versions:
                part, left = self._best(route, versions, files, left)
                part.repairs += (f"Not graded: {cause}." for cause in own_faults)
            else:
                part = _without_notebook(route.lesson, own_faults)
            outcome.add(part, route.lesson.prefix)
        return outcome

    def _best(
        self, route: Route, versions: list[tuple[File, Any]], files: list[File], left: Files
    ) -> tuple[Outcome, Files]:
        scores = []
        for file, work in versions:
            theirs = companions(files, file)
            editable = {name: theirs[name] for name in self.assignment.editable if name in theirs}
            part, kept = route.score(work, {**theirs, **self.supplied, **editable, **left})
            points = sum(check.earned(part.verdicts[check.id]) for check in route.lesson.checks)
            scores.append(((points, sum(map(bool, part.answers.values()))), part, kept, file.path))
        _, best, kept, path = max(scores, key=lambda score: score[0])
        if len(versions) > 1:
            note = f"Of {len(versions)} versions, {path.name} earned most and was graded."
            best.repairs.append(note)
        elif str(path) != route.lesson.path.name:
            best.repairs.append(f"The notebook was handed in as {path}.")
        return best, kept or left


def _without_notebook(lesson: Lesson, faults: list[str]) -> Outcome:
    """One of several notebooks: 0 if it was left out, but a person decides if it may be damaged."""
    missing = Verdict("not attempted", "the notebook was not handed in.")
    outcome = Outcome({check.id: missing for check in lesson.checks})
    if faults and lesson.graded_ids:
        outcome.undecided = lesson.graded_ids
        outcome.reviews.append(f"{lesson.path.name} was not graded: {'; '.join(faults)}.")
    elif lesson.graded_ids:
        outcome.repairs.append(f"{lesson.path.name} was not handed in.")
    return outcome
