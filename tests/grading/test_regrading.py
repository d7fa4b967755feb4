"""Interruptions, resubmissions, locks and edited tests."""

import shutil
import signal
import sqlite3
import time

import nbformat
import pytest

from scripts.scratch_course import ScratchCourse, answered
from tests.grading.graded import (
    FULL,
    LESSON,
    gradebook,
    grid_size,
    outcome,
    processes_in,
    totals,
    workers_in,
)

AUTOGRADE = ("nbgrader", "autograde", LESSON)
WRONG = grid_size("return 1")


@pytest.fixture
def course(tmp_path):
    return ScratchCourse(tmp_path)


def edit_source(course, change):
    path = course.root / "source" / LESSON / f"{LESSON}.ipynb"
    notebook = nbformat.read(path, as_version=4)
    change(notebook.cells, {cell.id: cell for cell in notebook.cells})
    nbformat.write(notebook, path)


def mark(course, student):
    with gradebook(course) as book:
        grade = book.find_grade("judgement", LESSON, LESSON, student)
        grade.manual_score, grade.needs_manual_grade = 1.5, False
        book.find_comment("judgement", LESSON, LESSON, student).manual_comment = "Nearly."
        book.db.commit()


def marks(course, student):
    with gradebook(course) as book:
        grade = book.find_grade("judgement", LESSON, LESSON, student)
        comment = book.find_comment("judgement", LESSON, LESSON, student)
        return grade.score, comment.comment, grade.needs_manual_grade


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_same_command_finishes_an_interrupted_batch(course, stop):
    # s3 holds the batch until the signal comes, however slow the machine is.
    course.configure("c.Autograder.limits = dict(seconds=300)")
    answers = [{}, WRONG, {}, grid_size("import time; time.sleep(1000)"), {}, WRONG]
    for number, answer in enumerate(answers):
        course.hand_in(f"s{number}", LESSON, answered(LESSON, answer))
    with course.start(*AUTOGRADE) as process:
        next(line for line in process.stdout if "[3/6]" in line)
        workers = workers_in(course)
        process.send_signal(stop)
    assert workers and process.returncode and not outcome(course, "s5")
    assert not processes_in(course)
    course.hand_in("s3", LESSON, answered(LESSON, WRONG))
    assert "[1/3] s3" in course.run(*AUTOGRADE)
    assert totals(course) == {f"s{n}": FULL - 2 * bool(a) for n, a in enumerate(answers)}


def test_only_changed_submissions_are_regraded_and_marks_survive(course):
    for student in ("ada", "ben", "cy", "di"):
        course.hand_in(student, LESSON, answered(LESSON, WRONG | {"judgement": "First."}))
    course.run(*AUTOGRADE)
    for student in ("ada", "ben"):
        mark(course, student)
    course.hand_in("ada", LESSON, answered(LESSON, {"judgement": "First."}))
    rewritten = course.hand_in("ben", LESSON, answered(LESSON, WRONG | {"judgement": "Second."}))
    rewritten.rename(rewritten.with_name("renamed.ipynb"))
    shutil.rmtree(course.root / "autograded" / "ben")
    emptied = course.root / "autograded" / "cy" / LESSON / "outcome.json"
    emptied.unlink()
    emptied.touch()
    output = course.run(*AUTOGRADE)
    assert (
        "[3/3] cy" in output and f"Score changed for ada, {LESSON}: {FULL - 2} -> {FULL}" in output
    )
    assert marks(course, "ada") == (1.5, "Nearly.", False)
    assert marks(course, "ben") == (1.5, "Nearly.", True)
    assert "judgement: marked 1.5 by hand, but the answer has changed" in output
    assert "already graded" in course.run(*AUTOGRADE)
    assert "[1/1] ben" in course.run(*AUTOGRADE, "--force", "--student", "ben")
    assert marks(course, "ben") == (1.5, "Nearly.", True)


def test_added_and_removed_tests_are_regraded_keeping_marks(course):
    course.hand_in("ada", LESSON, answered(LESSON, {"judgement": "Text."}))
    course.hand_in("ben", LESSON, answered(LESSON, WRONG))
    course.run(*AUTOGRADE)
    mark(course, "ada")

    def add_test(cells, by_id):
        meta = by_id["grid_size_check"].metadata.nbgrader | {"grade_id": "extra", "points": 4}
        source = "assert grid_size({'a': [1, 2]}) == 2"
        cells.append(nbformat.v4.new_code_cell(source, id="extra", metadata={"nbgrader": meta}))
        by_id["vary_one_check"].source += "\nassert callable(vary_one)"

    edit_source(course, add_test)
    course.run("nbgrader", "generate_assignment", LESSON)
    assert "extra" in (course.root / "release" / LESSON / f"{LESSON}.ipynb").read_text("utf-8")
    output = course.run(*AUTOGRADE)
    assert "Score changed for ada" in output and "Score changed for ben" not in output
    assert totals(course) == {"ada": FULL + 4, "ben": FULL - 2}
    assert not outcome(course, "ada").repairs and not outcome(course, "ada").absent

    edit_source(course, lambda cells, by_id: cells.remove(by_id["extra"]))
    course.run(*AUTOGRADE)
    assert totals(course) == {"ada": FULL, "ben": FULL - 2}

    edit_source(course, lambda cells, by_id: cells.remove(by_id["judgement"]))
    assert "made by hand" in course.run(*AUTOGRADE, succeeds=False)
    assert marks(course, "ada") == (1.5, "Nearly.", False)


def test_a_broken_test_stops_grading_before_anyone_loses_points(course):
    course.hand_in("ada", LESSON, answered(LESSON))
    edit_source(course, lambda _, by_id: by_id["vary_one_check"].update(source="vary_one(typo)"))
    assert "own solution fails vary_one_check" in course.run(*AUTOGRADE, succeeds=False)
    assert not totals(course)


def test_a_locked_gradebook_is_waited_for(course):
    for student in ("ada", "ben", "cy"):
        course.hand_in(student, LESSON, answered(LESSON))
    with course.start(*AUTOGRADE) as process:
        next(line for line in process.stdout if "[1/3]" in line)
        lock = sqlite3.connect(course.root / "gradebook.db", timeout=60)
        lock.execute("BEGIN EXCLUSIVE")
        time.sleep(7)  # SQLite's own patience is 5 seconds
        lock.close()
        process.communicate()
    assert process.returncode == 0 and set(totals(course).values()) == {FULL}
