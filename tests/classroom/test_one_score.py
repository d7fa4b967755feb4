"""The formgrader, nbgrader's API, feedback, both exports and the report tell one story."""

import re
import shutil
import signal
import zipfile

import pytest

from scripts.build import ROOT
from scripts.scratch_course import ScratchCourse, answered, as_bytes, solved_case
from tests.classroom.test_pages import feedback, mark, needs, read
from tests.grading.graded import FULL, LESSON, grid_size, processes_in, totals, workers_in
from tests.grading.test_regrading import edit_source
from tunelab.cases import WORKED_NAME
from tunelab.grading import basis, standby
from tunelab.notebook.lesson import Lesson

WRONG = grid_size("return 1")
NOT_GRADED = ("not graded yet", None)


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    """Ann has every autograded point, and is two days late."""
    course = ScratchCourse(tmp_path_factory.mktemp("graded"))
    course.configure("c.LatePolicy.percent_per_day = 10")
    course.run("tunelab", "due", LESSON, "2026-10-05 12:00 UTC")
    late = course.hand_in("ann", LESSON, answered(LESSON))
    late.with_name("timestamp.txt").write_text("2026-10-07 11:00:00 UTC")
    course.hand_in("bo", LESSON, answered(LESSON, WRONG | {"judgement": "First."}))
    course.hand_in("cy", LESSON, b"{")
    course.run("nbgrader", "autograde", LESSON)
    return course


@pytest.fixture
def week(graded, copy_of):
    return copy_of(graded.root)


def shown(week, student):
    """The student's status, and the score (final or so far) on which every output agrees."""
    api = week.api()
    (row,) = (row for row in api.get_submissions(LESSON) if row["student"] == student)
    assert api.get_submission(LESSON, student)["score"] == row["score"]
    week.run("export", LESSON)
    week.nbgrader("export")
    week.nbgrader("generate_feedback", LESSON)
    week.run("report", LESSON)
    header, *totals = week.table("grades.csv")
    (total,) = (dict(zip(header, each)) for each in totals if each[3] == student)
    status, exported = (week.points(LESSON)[student][column] for column in ("status", "score"))
    assert (total["status"], total["score"]) == (status, exported)
    assert row["autograded"] == (status != "not graded yet")
    assert (row["autograded"] and not row["needs_manual_grade"]) == (status == "graded")
    told = re.search(r"([\d.]+) of [\d.]+ points( so far)?", feedback(week, student))
    if not told:
        assert not exported and status in ("not graded yet", "unreadable")
        return status, None
    assert bool(exported) == (not told[2]) == (status == "graded")
    with week.gradebook() as gradebook:
        stored = gradebook.find_submission(LESSON, student)
        scores = [float(told[1]), float(exported or told[1]), api.get_student(student)["score"]]
        scores.append(stored.score - stored.late_submission_penalty)
    assert scores == pytest.approx([row["score"]] * 4)
    return status, pytest.approx(row["score"])


def resubmit(week, student, answers):
    notebook = as_bytes(answered(LESSON, answers))
    week.collect({f"{student}/{LESSON}.ipynb": notebook}, lesson=LESSON)


def set_points(week, cell, points):
    edit_source(week, lambda _, by_id: by_id[cell].metadata.nbgrader.update(points=points))


def test_a_late_penalty_shows_everywhere_and_follows_a_mark(week):
    with week.gradebook() as gradebook:
        penalty = gradebook.find_submission(LESSON, "ann").late_submission_penalty
    assert penalty == pytest.approx(0.2 * FULL)
    assert shown(week, "ann") == ("graded", 0.8 * FULL)
    mean = (0.8 * FULL + FULL - 2) / 2
    assert f"mean {round(mean, 1):g}" in read(week.root / f"{LESSON}-report.html")
    mark(week, "ann", 2)
    assert shown(week, "ann") == ("graded", 0.8 * (FULL + 2))


def test_a_grade_is_stale_when_anything_that_it_rests_on_changes(graded, copy_of, monkeypatch):
    def add_a_test(_, by_id):
        by_id["grid_size_check"].source += "\nassert grid_size({}) == 1"

    def upgrade(week, file):
        shutil.copytree(basis.PACKAGE, week.root / "package")
        monkeypatch.setattr(basis, "PACKAGE", week.root / "package")
        (week.root / "package" / file).write_text("# newer")

    def run_and_save(_, by_id):
        by_id["setup"].execution_count = 1

    for number, (cause, change) in enumerate(
        [
            ("the lesson", lambda week: edit_source(week, add_a_test)),
            ("the lesson", lambda week: set_points(week, "grid_size_check", 1)),
            ("heldout/", lambda week: (week.root / "heldout/kc1.npz").unlink()),
            ("", lambda week: week.configure("c.Autograder.limits = dict(seconds=77)")),
            ("the term", lambda week: week.configure("c.Cases.term = 'next'")),
            ("", lambda week: edit_source(week, run_and_save)),
            ("", lambda week: upgrade(week, "classroom/report.py")),
            ("tunelab", lambda week: upgrade(week, "data/files/ames.csv")),
        ]
    ):
        week = copy_of(graded.root, str(number))
        change(week)
        said = re.findall(r"Changed since grading: (.*?)\.", week.run("export"))
        expected = ([cause], "not graded yet") if cause else ([], "graded")
        assert (said, week.points(LESSON)["ann"]["status"]) == expected
    assert shown(week, "ann") == NOT_GRADED


def test_a_mark_above_a_cells_new_points_waits_for_a_person(week):
    mark(week, "bo", 2)
    set_points(week, "judgement", 1)
    assert "now worth only 1" in week.nbgrader("autograde", LESSON, "--student", "bo")
    assert shown(week, "bo")[0] == "awaiting manual marks" and needs(week)["Marks"] == ["bo"]
    mark(week, "bo", 1)
    assert shown(week, "bo") == ("graded", FULL - 1)


def test_a_zero_for_one_cell_leaves_an_unreadable_file_unreadable(week):
    mark(week, "cy", 0)
    assert shown(week, "cy") == ("unreadable", None) and needs(week)["Unreadable"] == ["cy"]
    assert f"Median {(1.8 * FULL - 2) / 2:g}" in read(week.root / f"{LESSON}-report.html")


def test_a_fixed_exercise_that_was_marked_by_hand_shows_its_new_result(week):
    mark(week, "bo", 2)
    mark(week, "bo", 1, cell="grid_size_check")
    assert shown(week, "bo") == ("graded", FULL + 1)
    resubmit(week, "bo", {"judgement": "First."})
    assert not (week.root / "autograded/bo" / LESSON).exists()
    assert shown(week, "bo") == NOT_GRADED
    week.nbgrader("autograde", LESSON)
    assert shown(week, "bo") == ("awaiting manual marks", FULL + 1)
    for_marker = (week.root / "autograded/bo" / LESSON / f"{LESSON}.ipynb").read_text()
    assert all("The autograder now gives 2" in page for page in (feedback(week, "bo"), for_marker))
    mark(week, "bo", None, cell="grid_size_check")
    assert shown(week, "bo") == ("graded", FULL + 2)


def test_an_interrupted_regrade_does_not_revive_an_outdated_mark(week, monkeypatch):
    mark(week, "bo", 2)
    resubmit(week, "bo", WRONG | {"judgement": "Second."})
    week.nbgrader("autograde", LESSON)
    for step in ("record_marks", "graded_notebook"):
        with monkeypatch.context() as patch:
            target = f"tunelab.grading.autograder.{step}"
            patch.setattr(target, lambda *_: signal.raise_signal(signal.SIGINT))
            said = week.nbgrader("autograde", LESSON, "--force", "--student", "bo", succeeds=False)
        assert "stopped" in said and shown(week, "bo")[0] == "awaiting manual marks"


def test_the_gradebook_is_untouched_if_the_lessons_own_solution_fails(week):
    before = (week.root / "gradebook.db").read_bytes()
    set_points(week, "grid_size_check", 9)
    leaves_the_sandbox = "def grid_size(space):\n    open('nbgrader_config.py')"
    edit_source(week, lambda _, by_id: by_id["grid_size"].update(source=leaves_the_sandbox))
    assert "own solution fails" in week.nbgrader("autograde", LESSON, succeeds=False)
    assert (week.root / "gradebook.db").read_bytes() == before


def test_a_submission_alone_grades_as_in_a_batch(week):
    notebook = as_bytes(answered(LESSON))
    for student, name in {"b[1]": "sub/mine.ipynb", "b1": "mine.ipynb.txt"}.items():
        ScratchCourse.hand_in(week, student, LESSON, notebook, name)
    with zipfile.ZipFile(ScratchCourse.hand_in(week, "AD\\bob", LESSON, b"", "a.zip"), "w") as zip:
        zip.writestr("work/mine.ipynb", notebook)
    assert "[1/1] b[1]" in week.nbgrader("autograde", LESSON, "--student", "b[1]")
    assert week.api().autograde(LESSON, "AD\\bob")["success"]
    assert "[1/1] b1" in week.nbgrader("autograde", LESSON)
    for student in ("b[1]", "b1", "AD\\bob"):
        assert shown(week, student) == ("graded", FULL)


def test_the_buttons_worker_waits_until_the_lesson_changes_or_it_is_idle(week, monkeypatch):
    def press():
        assert week.api().autograde(LESSON, "ann")["success"]
        assert totals(week)["ann"] == FULL
        return workers_in(week)

    (first,) = press()
    assert press() == [first]
    first.kill()
    (second,) = press()
    (week.root / "source" / LESSON / "more.csv").write_text("1,2")
    (third,) = press()
    assert third != second
    monkeypatch.setattr(standby, "IDLE_SECONDS", 0)
    week.api().autograde(LESSON, "ann")
    assert not processes_in(week)


def test_the_term_reaches_students_and_a_change_of_it_costs_nothing_unseen(week):
    def term_line(content):
        (line,) = re.findall(r'^TERM = ".*?"', Lesson(content).code("setup"), re.MULTILINE)
        return line

    week.configure('c.Cases.term = "2027 spring"')
    for name in ("pyproject.toml", "LICENSE"):
        shutil.copy(ROOT / name, week.root)
    week.run("pack", "1")
    release = f"release/{LESSON}/{LESSON}.ipynb"
    shutil.unpack_archive(week.root / "tunelab.zip", "posted")
    week.nbgrader("generate_assignment", LESSON)
    for handed_out in (week.root / "posted/tunelab" / release, week.root / release):
        assert term_line(handed_out) == 'TERM = "2027 spring"'

    setup = Lesson(week.root / release).code("setup")
    resubmit(week, "di", solved_case(LESSON, "Di", "2027 spring") | {"setup": setup})
    assert "graded for the term" in week.nbgrader("autograde", LESSON)
    assert shown(week, "di") == ("graded", FULL)
    assert shown(week, "ann")[0] == "awaiting manual marks"
    assert needs(week)["Check"] == ["ann", "bo"]


def test_the_case_shows_in_feedback_exports_and_the_report(week):
    resubmit(week, "di", solved_case(LESSON, WORKED_NAME))
    week.nbgrader("autograde", LESSON)
    _, score = shown(week, "di")
    assert score == FULL - float(week.points(LESSON)["ann"]["case_check"]) and score != FULL
    assert "case_answer = {" in feedback(week, "ann") and "worked edition" in feedback(week, "di")
    assert (needs(week)["Share"], needs(week)["Used"]) == (["ann", "bo"], ["di"])
