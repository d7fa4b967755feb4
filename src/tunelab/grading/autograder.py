"""The plugin behind `nbgrader autograde`, named as its `exporter_class`."""

import math
import os
from collections import Counter
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from nbgrader.apps.api import NbGraderAPI
from nbgrader.utils import remove
from traitlets import Bool, Dict, Int

from tunelab import CourseError
from tunelab.cells import exercise_name
from tunelab.grading.basis import basis_of
from tunelab.grading.course import (
    TIMESTAMP,
    autograded_folder,
    stamp_in,
    submitted_folder,
    submitters,
)
from tunelab.grading.database import open_gradebook, sole_grader
from tunelab.grading.gradebook import record_assignment
from tunelab.grading.graded_notebook import graded_notebook, notes_for_marker
from tunelab.grading.lateness import settle_lateness
from tunelab.grading.marks import Mark, load_marks, record_marks
from tunelab.grading.outcome import FILE_NAME, Outcome
from tunelab.grading.plugin import Plugin
from tunelab.grading.pool import Order, Pool
from tunelab.grading.source import chosen_notebooks, read_assignment, refuse_unsupported, source_ids
from tunelab.grading.standby import pool_for
from tunelab.limits import Limits
from tunelab.notebook.assignment import Assignment, Plan
from tunelab.notebook.files import digest_of
from tunelab.sandbox.confine import refuse_other_systems
from tunelab.storage import write_whole


@dataclass
class Job:
    assignment: Assignment
    notebooks: list[str]
    student: str
    folder: Path
    time: datetime | None  # as nbgrader reads it, since the formgrader compares the two
    work: str
    basis: dict[str, str]
    earlier: Outcome | None
    earlier_points: float | None

    def carry_over(self, outcome: Outcome) -> None:
        """With --notebook, the other notebooks keep their results if those still hold."""
        earlier = self.earlier
        holds = earlier and (earlier.work, earlier.basis) == (self.work, self.basis)
        for lesson in self.assignment.lessons:
            if lesson.id in self.notebooks:
                continue
            if earlier and holds and not earlier.unreadable and lesson.id not in earlier.left_out:
                outcome.add(earlier, only=lesson.prefix)
            else:
                outcome.left_out.append(lesson.id)


class Autograder(Plugin):
    confine = Bool(True, help="False runs student code with all your rights.").tag(config=True)
    limits = Dict(help="Changes to the fields of tunelab.limits.Limits.").tag(config=True)
    workers = Int(min(os.cpu_count() or 1, 2), min=1, help="Submissions run at once.").tag(
        config=True
    )

    @property
    def allowed(self) -> Limits:
        timeouts: dict[str, Any] = {}
        for step in (self.config.ExecutePreprocessor, self.config.Execute):
            if "timeout" in step:
                seconds = float(step.timeout or -1)
                seconds = seconds if seconds > 0 else math.inf  # as nbgrader reads None and -1
                timeouts = {"seconds": seconds, "cell_seconds": seconds}
        try:
            return Limits(**timeouts | self.limits)
        except TypeError:
            known = ", ".join(vars(Limits()))
            raise CourseError(f"Autograder.limits may set only {known}") from None

    @property
    def executes(self) -> bool:
        return bool(self.config.Execute.get("enabled", True))

    def run(self) -> None:
        course = self.course
        refuse_unsupported(self.converter)
        if self.confine:
            refuse_other_systems()
        lessons = self.chosen_lessons(source_ids(course))
        chosen = {id: self.chosen_students(submitters(course, id)) for id in lessons}
        if not any(chosen.values()):
            where = submitted_folder(course, course.student_id, course.assignment_id)
            raise CourseError(f"there is no submission at {where}; collect first")
        with sole_grader(course), open_gradebook(course) as self.gradebook:
            jobs = [job for id in lessons if chosen[id] for job in self._pending(id, chosen[id])]
            if jobs:
                self._grade_all(jobs)
            else:
                self.log.info("Every submission is already graded; --force grades them again.")
            for lesson in self.gradebook.assignments:
                if lesson.name in lessons:
                    self._charge_lateness(lesson.name)

    def _pending(self, id: str, students: list[str]) -> list[Job]:
        """The submissions that have not been graded as they, and all else, now stand."""
        course, jobs = self.course, []
        basis, marks = basis_of(course, id, self.allowed), load_marks(self.gradebook, id)
        assignment = read_assignment(course, id, for_grading=True)
        notebooks = chosen_notebooks(assignment, course.notebook_id)
        enrolled = {student.id for student in self.gradebook.students}
        for student in students:
            if not (self.converter.create_student or student in enrolled):
                raise CourseError(f"{student} is not in the gradebook, and create_student is off")
            folder = submitted_folder(course, student, id)
            graded = autograded_folder(course, student, id)
            try:
                time = course.get_existing_timestamp(str(folder))
            except (AttributeError, ValueError, OverflowError, OSError):  # nbgrader's refusals
                self.log.error(
                    "%s: not graded, because %s does not hold a time", student, TIMESTAMP
                )
                continue
            work, earlier = digest_of(folder), Outcome.load(graded)
            is_there = all((graded / each.path.name).exists() for each in assignment.lessons)
            is_there &= bool(marks[student]) or not any(e.graded_ids for e in assignment.lessons)
            is_done = earlier and is_there and earlier.is_from_outputs != self.executes
            if self.converter.force or not (earlier and is_done) or earlier.changes(work, basis):
                scores = [mark.auto for mark in marks[student].values() if mark.auto is not None]
                points = sum(scores) if scores else None
                jobs.append(
                    Job(assignment, notebooks, student, folder, time, work, basis, earlier, points)
                )
        return jobs

    def stand_by(self, id: str) -> None:
        """Start the worker that the formgrader's button would need for this lesson."""
        course = self.course
        if any(lesson.misfit for lesson in read_assignment(course, id).lessons):
            return  # to prove another kind of assignment is to run it whole, which may take long
        if self.confine:
            refuse_other_systems()
        basis = basis_of(course, id, self.allowed)
        with self._pool({read_assignment(course, id, for_grading=True): basis}, 1):
            pass

    def _pool(
        self, bases: dict[Assignment, dict[str, str]], jobs: int
    ) -> AbstractContextManager[Pool]:
        plan = Plan(list(bases), self.allowed, self.confine, self.executes)
        keep = jobs == 1 and isinstance(self.converter.parent, NbGraderAPI)
        return pool_for(
            Path(self.course.root), plan, [*bases.values()], min(self.workers, jobs), keep
        )

    def _grade_all(self, jobs: list[Job]) -> None:
        bases = {job.assignment: job.basis for job in jobs}
        done: list[tuple[Job, Outcome]] = []
        try:
            with self._pool(bases, len(jobs)) as pool:
                results = {
                    job.folder: pool.submit(Order(job.assignment.id, job.folder, job.notebooks))
                    for job in jobs
                }
                for note in pool.wait_until_ready():
                    self.log.info("%s", note)
                for assignment in bases:
                    record_assignment(self.gradebook, self.course, assignment)
                for job in jobs:
                    outcome = Outcome.from_dict(results.pop(job.folder).result())
                    marks = self._finish(job, outcome)
                    done.append((job, outcome))
                    self._report(f"[{len(done)}/{len(jobs)}]", job, outcome, marks)
        except KeyboardInterrupt:
            raise CourseError("stopped; the same command grades the rest") from None
        finally:
            self._summarise(done)

    def _finish(self, job: Job, outcome: Outcome) -> dict[str, Mark]:
        outcome.work, outcome.basis = job.work, job.basis
        outcome.is_from_outputs = not self.executes
        job.carry_over(outcome)
        with self.converting(job.folder, job.student, job.assignment.id):
            return self._store(job, outcome)

    def _store(self, job: Job, outcome: Outcome) -> dict[str, Mark]:
        """The outcome is written last, so a submission is finished exactly when it has one."""
        assignment, earlier, gradebook = job.assignment, job.earlier, self.gradebook
        folder = autograded_folder(self.course, job.student, assignment.id)
        folder.mkdir(parents=True, exist_ok=True)
        if earlier and earlier.changes(job.work, job.basis):
            remove(str(folder / FILE_NAME))  # also on Windows, though it is read-only
        gradebook.update_or_create_student(job.student)
        gradebook.update_or_create_submission(assignment.id, job.student, timestamp=job.time)
        same = earlier and (earlier.work, earlier.unreadable) == (job.work, outcome.unreadable)
        marks = record_marks(gradebook, assignment, job.student, outcome, bool(same))
        for lesson in assignment.lessons:
            write_whole(folder / lesson.path.name, graded_notebook(lesson, outcome, marks))
        if stamp := stamp_in(job.folder):  # stock nbgrader tells newer work by this copy
            write_whole(folder / TIMESTAMP, stamp)
        outcome.save(folder)
        return marks

    def _report(self, count: str, job: Job, outcome: Outcome, marks: dict[str, Mark]) -> None:
        who = f"{count} {job.student}, {job.assignment.id}"
        if outcome.unreadable:
            self.log.warning("%s: not graded, because %s", who, outcome.unreadable)
        else:
            points, most = job.assignment.points(outcome.verdicts), job.assignment.points()
            notes = " ".join(notes_for_marker(outcome, marks, absent=False))
            self.log.info("%s: %g of %g. %s", who, points, most, notes)

    def _summarise(self, done: list[tuple[Job, Outcome]]) -> None:
        for job, outcome in done:
            before = job.earlier_points
            now = None if outcome.unreadable else job.assignment.points(outcome.verdicts)
            if None not in (before, now) and before != now:
                change = f"{job.student}, {job.assignment.id}: {before:g} -> {now:g}"
                self.log.warning("Score changed for %s", change)
        absent = Counter((job.assignment.id, id) for job, outcome in done for id in outcome.absent)
        for (lesson, check), count in absent.items():
            self.log.warning(
                "%s: `%s` is not in %d of the submissions, which lose its points. If it was added "
                "after they got the lesson, hand the lesson out again, or give that cell 0 points.",
                *(lesson, exercise_name(check), count),
            )
        if students := dict.fromkeys(job.student for job, outcome in done if outcome.reviews):
            self.log.warning("A person should look at the notes for: %s", ", ".join(students))

    def _charge_lateness(self, lesson: str) -> None:
        found = settle_lateness(self.course, self.gradebook, lesson)
        for fault in dict.fromkeys(one.fault for one in found.values() if one.fault):
            self.log.warning("Lateness was not judged: %s", fault)
        if late := [f"{id} ({one.penalty:.4g})" for id, one in found.items() if one.penalty]:
            self.log.info("%s: points lost for lateness: %s", lesson, ", ".join(late))
