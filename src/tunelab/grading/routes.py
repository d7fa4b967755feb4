"""The two ways to grade one notebook: function by function, or run whole as nbgrader would."""

from collections.abc import Mapping
from dataclasses import dataclass

from tunelab.cases import canonical
from tunelab.cells import CASE_NAME, grade_id
from tunelab.checks import Verdict
from tunelab.grading.outcome import Outcome
from tunelab.limits import Limits
from tunelab.notebook.choose import MOST_VERSIONS, Chooser, is_named
from tunelab.notebook.evidence import is_absent, of_another_term, reviews
from tunelab.notebook.files import File, Unreadable
from tunelab.notebook.lesson import Lesson, source_of
from tunelab.notebook.merge import Placed, handwork, merged, originals_of
from tunelab.notebook.recover import Work
from tunelab.notebook.saved import SavedCell, read_cells
from tunelab.notebook.written import images_in, written_answers
from tunelab.sandbox.execute import run_setup
from tunelab.sandbox.judge import Judge
from tunelab.sandbox.whole import Ran, run_whole, verdicts

Files = Mapping[str, bytes]
FAILS = "the lesson's own solution fails {}"


def _cause(check: str, verdict: Verdict) -> str:
    cause = verdict.private or f"{verdict.headline}\n{verdict.detail}"
    return f"{FAILS.format(check)}:\n{cause.strip()}"


@dataclass
class ByFunction:
    lesson: Lesson
    limits: Limits
    confined: bool

    def __post_init__(self) -> None:
        others = sorted(self.lesson.path.parents[1].glob("[!.]*/*.ipynb"))
        course = [Lesson(path) for path in others if path.stem == path.parent.name]
        self.chooser = Chooser(self.lesson, course, self.limits)

    def obstacle(self, files: Files) -> str:
        """Why the lesson's own solutions do not earn full marks this way, if they do not."""
        lesson = self.lesson.in_term("")  # the worked case is that of no term
        try:
            run_setup(lesson.code("setup"))
        except Exception as error:
            return f"its set-up cell fails: {type(error).__name__}: {error}"
        cells = lesson.cells("name", "experiment", "answer")
        work = Work([SavedCell(True, source_of(cell)) for cell in cells], {}, [])
        with Judge(lesson, work, files, self.limits, self.confined) as judge:
            for check in lesson.checks:
                verdict, _ = judge.verdict(check)
                if verdict.state not in ("right", "worked"):
                    return _cause(check.id, verdict)
                if judge.is_lossy:
                    return f"{check.id} hands over something other than plain data"
        return ""

    def versions(self, files: list[File], faults: list[str]) -> list[tuple[File, Work]]:
        return self.chooser.versions(files, faults)

    def score(self, work: Work, files: Files) -> tuple[Outcome, Files]:
        lesson = self.lesson
        outcome = Outcome(repairs=list(dict.fromkeys(work.repairs)), answers=dict(work.written))
        with Judge(lesson, work, files, self.limits, self.confined) as judge:
            for check in lesson.checks:
                outcome.verdicts[check.id], code = judge.verdict(check)
                outcome.answers.setdefault(check.functions[0], code)
        outcome.images = work.images
        outcome.reviews = reviews(work, lesson, outcome.verdicts)
        outcome.undecided = of_another_term(work, lesson, outcome.verdicts)
        outcome.absent = [check.id for check in lesson.checks if is_absent(check, work)]
        if isinstance(name := judge.values.get(CASE_NAME), str):
            outcome.case_name = canonical(name[:200])
        return outcome, {}


@dataclass
class Whole:
    lesson: Lesson
    limits: Limits
    confined: bool
    executes: bool = True
    is_last: bool = True

    def obstacle(self, files: Files) -> tuple[str, Files]:
        """Why the notebook's own solutions fail, if they do, and the files that they leave."""
        lesson = self.lesson.in_term("")
        cells = [
            Placed(SavedCell(cell["cell_type"] == "code", source_of(cell)), cell)
            for cell in lesson.notebook["cells"]
            if "skip-execution" not in cell["metadata"].get("tags", ())
        ]
        results, left = run_whole(cells, files, self.limits, self.confined, not self.is_last)
        cases = {check.id for check in lesson.checks if CASE_NAME in check.functions}
        for check, verdict in verdicts(cells, results, lesson).items():
            # The worked case earns no points by design.
            if verdict.state not in ("right", "partial", "hidden" if check in cases else "right"):
                errors = (
                    out["text"] for ran in results for out in ran.outputs if out["type"] == "error"
                )
                first = next(errors, "")
                earlier = f"\nThe first error was {first}" if first not in verdict.private else ""
                return _cause(check, verdict) + earlier, left
        return "", left

    def versions(self, files: list[File], faults: list[str]) -> list[tuple[File, list[SavedCell]]]:
        found: list[tuple[File, list[SavedCell]]] = []
        blank = found.copy()
        for file in sorted(files, key=lambda file: not is_named(file, self.lesson)):
            try:
                cells = read_cells(file, self.limits) if file.is_notebook else None
            except Unreadable as cause:
                faults.append(f"{file.path.name} {cause}")
                continue
            if cells is None:
                continue
            known = {*originals_of(cells, self.lesson)} - {None}
            if len(known) < len(self.lesson.notebook["cells"]) / (
                10 if is_named(file, self.lesson) else 2
            ):
                faults.append(f"{file.path.name} does not hold the cells of {self.lesson.id}")
            else:
                (found if self._is_begun(cells) else blank).append((file, cells))
        # A blank copy beside a damaged one must not turn the damage into a 0.
        return found[:MOST_VERSIONS] or ([] if faults else blank[:1])

    def _is_begun(self, cells: list[SavedCell]) -> bool:
        released = {source_of(cell).strip() for cell in self.lesson.released["cells"]}
        return any(cell.source.strip() not in {"", *released} for cell in cells)

    def score(self, cells: list[SavedCell], files: Files) -> tuple[Outcome, Files]:
        lesson, outcome = self.lesson, Outcome()
        placed = merged(cells, lesson)
        if self.executes:
            results, files = run_whole(placed, files, self.limits, self.confined, not self.is_last)
        else:
            results = [Ran.saved(list(each.cell.outputs)) for each in placed]
            for each, ran in zip(placed, results):
                ran.stopped = "" if each.cell.count else "was not run before the file was saved"
        for each, ran in zip(placed, results):
            each.outputs = ran.outputs
        outcome.verdicts = verdicts(placed, results, lesson)
        outcome.answers = written_answers(cells, lesson, outcome.repairs)
        for name, work in handwork(placed, lesson).items():
            outcome.answers[name] = "\n\n".join(each.cell.source for each in work)
            outcome.parts[name] = [
                {"is_code": each.cell.is_code, "source": each.cell.source, "outputs": each.outputs}
                for each in work
            ]
        outcome.images = images_in(cells, outcome.answers)
        present = {at for at in originals_of(cells, lesson) if at is not None}
        if any(cell.has_grade_id for cell in cells):
            outcome.absent = [
                grade_id(cell)
                for at, cell in enumerate(lesson.notebook["cells"])
                if at not in present and grade_id(cell) in outcome.verdicts
                if outcome.verdicts[grade_id(cell)].state != "right"
            ]
        return outcome, files
