"""Fit nbgrader's formgrader to this course: the one score in its lists, and a page for marking.

nbgrader's lists show the marks before any late penalty, and call work graded until its time
changes. A course on the same server that has another autograder keeps nbgrader's own behaviour.
"""

import contextlib
import functools
import inspect
from collections.abc import Callable, Collection
from statistics import fmean
from typing import Any

from nbgrader.apps.api import NbGraderAPI
from nbgrader.converters import Autograde
from nbgrader.server_extensions.formgrader.base import BaseHandler, check_notebook_dir, check_xsrf
from nbgrader.server_extensions.formgrader.handlers import SubmissionHandler
from tornado import web
from tornado.ioloop import IOLoop

from tunelab import CourseError
from tunelab.classroom.standing import Standing, Status, load_standing
from tunelab.grading.autograder import Autograder
from tunelab.grading.course import course_of
from tunelab.grading.database import open_gradebook
from tunelab.grading.source import source_ids

Row = dict[str, Any]
SCORED = (Status.GRADED, Status.AWAITING_MARKS)


@functools.cache  # the formgrader reads nbgrader_config.py again for each request
def show_one_score() -> None:
    """Also puts in the marking page. Courses' own nbgrader_config.py files call it by this name."""
    for correct, names in (
        (_correct_submissions, ["get_submission", "get_submissions"]),
        (_correct_submissions, ["get_notebook_submissions", "get_student_notebook_submissions"]),
        (_correct_totals, ["get_student", "get_students"]),
        (_correct_averages, ["get_assignment", "get_notebooks"]),
    ):
        for name in names:
            setattr(NbGraderAPI, name, _corrected(getattr(NbGraderAPI, name), correct))
    SubmissionHandler.get = _with_marking_page(SubmissionHandler.get)  # type: ignore[method-assign]
    BaseHandler.render = _with_additions(BaseHandler.render)  # type: ignore[method-assign]


def _is_ours(api: NbGraderAPI) -> bool:
    return issubclass(Autograde(api.coursedir, parent=api).exporter_class, Autograder)


def _with_marking_page(stock: Callable[..., Any]) -> Callable[..., Any]:
    @web.authenticated
    @check_xsrf
    @check_notebook_dir
    def get(handler: BaseHandler, submission_id: str) -> None:
        from tunelab.classroom.marking import marking_page  # slow, and every command loads this

        handler.set_header("Cache-Control", "no-store")  # going back must show the saved marks
        try:
            page = _is_ours(handler.api) and marking_page(handler, submission_id)
        except CourseError as error:
            handler.set_status(500)
            handler.set_header("Content-Type", "text/plain; charset=utf-8")
            page = f"tunelab: {error}"
        handler.write(page.encode(errors="replace")) if page else stock(handler, submission_id)

    return get


def _with_additions(stock: Callable[..., str]) -> Callable[..., str]:
    def render(handler: BaseHandler, name: str, **values: Any) -> str:
        from tunelab.classroom.marking import PAGES, share_panel

        page = stock(handler, name, **values)
        if name in ("manage_students.tpl", "manage_submissions.tpl"):
            page += PAGES.get_template("names.html").render()
        if name == "manage_submissions.tpl" and _is_ours(handler.api):
            IOLoop.current().add_callback(_stand_by, handler.api, values["assignment_id"])
        if name == "gradebook_notebook_submissions.tpl" and _is_ours(handler.api):
            page += share_panel(handler, values["assignment_id"], values["notebook_id"])
        return page

    return render


def _stand_by(api: NbGraderAPI, lesson: str) -> None:
    converter = Autograde(api.coursedir, parent=api)
    with contextlib.suppress(CourseError, OSError):  # the button reports it
        grader = converter.exporter_class(converter)
        if lesson in source_ids(grader.course):
            with contextlib.chdir(grader.course.root):
                grader.stand_by(lesson)


def _corrected(stock: Callable[..., Any], correct: Callable[..., None]) -> Callable[..., Any]:
    @functools.wraps(stock)
    def method(api: NbGraderAPI, *args: Any, **kwargs: Any) -> Any:
        if vars(api).get("is_listing"):  # one list asks another only for names
            return stock(api, *args, **kwargs)
        vars(api)["is_listing"] = True
        try:
            result = stock(api, *args, **kwargs)
        finally:
            vars(api)["is_listing"] = False
        rows = result if isinstance(result, list) else [result]
        rows = [row for row in rows if row and row["id"]]  # the rest have no score to correct
        if rows and _is_ours(api):
            call = inspect.signature(stock).bind(api, *args, **kwargs)
            correct(api, rows, call.arguments.get("assignment_id"))
        return result

    return method


def _standings(api: NbGraderAPI, lesson: str, only: Collection[str] = ()) -> dict[str, Standing]:
    """By student. Empty, with the cause in the log, if the scores cannot be known."""
    course = course_of(api)
    try:
        with open_gradebook(course) as gradebook:
            standing = load_standing(course, gradebook, lesson, only)
    except CourseError as error:
        api.log.error("tunelab: %s", error)
        return {}
    return {one.student: one for one in standing.students}


def _after_penalty(points: float, one: Standing) -> float:
    """A notebook bears its share of the penalty."""
    return round(points * one.so_far / one.points, 4) if one.penalty else points


def _correct_submissions(api: NbGraderAPI, rows: list[Row], lesson: str) -> None:
    found = _standings(api, lesson, {row["student"] for row in rows})
    for row in rows:
        one = found.get(row["student"])
        row["needs_manual_grade"] = not one or one.status is not Status.GRADED
        if one and one.status is Status.NOT_GRADED:
            row.update(autograded=False, score=0.0)
        elif one:
            row["score"] = _after_penalty(row["score"], one)


def _correct_totals(api: NbGraderAPI, rows: list[Row], _: None) -> None:
    totals = dict.fromkeys((row["id"] for row in rows), 0.0)
    with api.gradebook as gradebook:
        lessons = [lesson.name for lesson in gradebook.assignments if lesson.num_submissions]
    for lesson in lessons:
        for student, one in _standings(api, lesson, totals).items():
            totals[student] += one.so_far
    for row in rows:
        row["score"] = round(totals[row["id"]], 4)


def _correct_averages(api: NbGraderAPI, rows: list[Row], lesson: str) -> None:
    """The rows are one assignment, or its notebooks. Stale and unreadable work does not count."""
    if not any(row["num_submissions"] for row in rows):
        return
    scored = [one for one in _standings(api, lesson).values() if one.status in SCORED]
    for row in rows:
        prefix = f"{row['name']}/" if len(rows) > 1 else ""
        scores = [
            _after_penalty(sum(m.points for k, m in one.marks.items() if k.startswith(prefix)), one)
            for one in scored
        ]
        row["average_score"] = fmean(scores or [0])
