"""`nbgrader autograde` beside stock nbgrader, on made-up classes of distinct submissions."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path

from nbformat import NotebookNode

from benchmarks.timing import Row, seconds
from samples.answers import samples
from scripts.build import LESSONS
from scripts.made_up_class import LESSON, answer
from scripts.scratch_course import ScratchCourse, answered, blank
from tunelab.cells import kind

CLASS_SIZE = 200
STOCK_SIZE = 6
LOOPS = {
    "with no way out": "def grid_size(space):\n    while True:\n        pass",
    "that might yet end": "def grid_size(space):\n    n = 1\n    while n:\n        n += 1",
}


@contextmanager
def scratch(stock: bool = False) -> Iterator[ScratchCourse]:
    with tempfile.TemporaryDirectory() as folder:
        yield ScratchCourse(Path(folder), stock)


def without_experiments(notebook: NotebookNode) -> NotebookNode:
    """Tag the experiment cells so that stock nbgrader skips them, as the course's grader does."""
    for cell in notebook.cells:
        if kind(cell) == "experiment":
            cell.metadata.tags.append("skip-execution")
    return notebook


def hand_in(course: ScratchCourse, lesson: str, students: range, experiments: bool = True) -> None:
    notebook, solutions = blank(lesson), answered(lesson).cells
    untouched = (notebook if experiments else without_experiments(notebook)).cells
    for student in students:
        notebook.cells = [dict(cell) for cell in untouched]
        answer(notebook.cells, solutions, samples(lesson), str(student), lesson)
        course.hand_in(str(student), lesson, notebook)


def autograde(course: ScratchCourse, lesson: str, *flags: str) -> float:
    return seconds(partial(course.run, "nbgrader", "autograde", lesson, *flags))


@cache
def stock(lesson: str, experiments: bool) -> tuple[float, float]:
    """Seconds for each submission, start-up aside, to grade it and to write its feedback."""
    with scratch(stock=True) as course:
        course.run("nbgrader", "generate_assignment", lesson, "--force")
        start_up = seconds(partial(course.run, "nbgrader", "autograde", "--help"))
        hand_in(course, lesson, range(STOCK_SIZE), experiments)
        grading = autograde(course, lesson)
        feedback = seconds(partial(course.run, "nbgrader", "generate_feedback", lesson))
        return (grading - start_up) / STOCK_SIZE, (feedback - start_up) / STOCK_SIZE


def rows() -> Iterator[Row]:
    for lesson in LESSONS:
        with scratch() as course:
            hand_in(course, lesson, range(CLASS_SIZE))
            each = autograde(course, lesson) / CLASS_SIZE
            note = ""
            if lesson == LESSON:
                as_it_comes = stock(lesson, True)[0]
                note = f"stock with experiments: {as_it_comes:.3g} s, {as_it_comes / each:.0f}x"
            yield Row(
                f"autograde, each of {CLASS_SIZE}, {lesson}", each, stock(lesson, False)[0], note
            )
    for how, loop in LOOPS.items():
        with scratch() as course:
            hand_in(course, LESSON, range(CLASS_SIZE))
            for student in range(0, CLASS_SIZE, 10):
                course.hand_in(str(student), LESSON, answered(LESSON, {"grid_size": loop}))
            each = autograde(course, LESSON) / CLASS_SIZE
            yield Row(f"autograde, each of {CLASS_SIZE}, a tenth in a loop {how}", each)
