"""The report, from a real run of the grader."""

from pathlib import Path
from zipfile import ZipFile

import nbformat
import pytest

from scripts.scratch_course import answered, as_bytes, blank
from scripts.solutions import cells
from tests.classroom.graded_class import (
    HIDDEN_VALUE,
    feedback,
    generate,
    mark,
    needs,
    read,
)
from tests.classroom.graded_class import graded as graded
from tests.classroom.graded_class import week as week
from tests.grading.graded import FULL, LESSON, RIGHT_GRID_SIZE, grid_size, outcome
from tunelab.classroom.report import histogram

pytestmark = pytest.mark.windows_lacks("a sandbox")


def test_report(week):
    mark(week, "ed", 1, cell="grid_size_check")
    assert needs(week) == {
        "Unreadable": ["di"],
        "Share": ["ann", "bo", "cy"],
        "Blank:": ["ed"],
        "Hit": ["cy"],
        "Passed": ["bo"],
        "Marked": ["ed"],
        "Repaired": ["ed"],
        "Awaiting": ["ann", "bo", "cy"],
    }
    page = read(week.root / f"{LESSON}-report.html")
    assert "grid_size 0% 0 of 4 1 2 1" in page and "vary_one 75% 3 of 4 0 0 1" in page
    assert f"1 grid_size {outcome(week, 'ann').verdicts['grid_size_check'].headline}" in page
    assert "no lesson is called" in week.refusal("report", "99")


def test_scores_fall_in_their_tenths():
    assert histogram([0, 1.9, 2, 6, 18, 20, 21], 20) == [2, 1, 0, 1, 0, 0, 0, 0, 0, 3]


def test_marks_survive_a_new_attempt_and_wait_only_if_the_answer_changed(week):
    for student in ("bo", "cy"):
        mark(week, student, 1, "Noted.")
    attempts = {"bo": "Second.", "cy": "Mine."}
    files = {
        f"{student}/{LESSON}.ipynb": as_bytes(answered(LESSON, {"judgement": text}))
        for student, text in attempts.items()
    }
    week.collect(files, lesson=LESSON)
    generate(week)
    assert "not been graded yet" in feedback(week, "cy") and "points" not in feedback(week, "cy")
    assert needs(week)["Not"] == ["bo", "cy"]

    week.nbgrader("autograde", LESSON)
    generate(week)
    assert f"{FULL + 1} of {FULL + 2} points Exercise" in feedback(week, "cy")
    assert "Noted." in feedback(week, "cy") and "so far" in feedback(week, "bo")
    assert needs(week)["Marks"] == ["bo"]
    mark(week, "bo", 2)
    assert "Marks" not in needs(week)


def test_copies_are_listed_but_not_short_answers_or_blank_files(week):
    long = "The rates span so narrow a range that their small share says little about the model."
    [model] = [cell.source for cell in cells(LESSON, "written")]
    work = {
        "copy1": answered(LESSON, {"judgement": long}),
        "copy2": answered(LESSON, {"judgement": long.upper().replace(" ", "  ")}),
        "model": answered(LESSON, {"judgement": "I think: " + max(model.split("\n"), key=len)}),
        "blank1": blank(LESSON),
        "blank2": blank(LESSON),
    }
    for student in ("short1", "short2"):
        work[student] = notebook = blank(LESSON)
        for cell in notebook.cells:
            own = grid_size(f"return {RIGHT_GRID_SIZE}") | {"judgement": "I do not know."}
            cell.source = own.get(cell.id, cell.source)
    week.collect({f"{id}.ipynb": as_bytes(each) for id, each in work.items()}, lesson=LESSON)
    week.nbgrader("autograde", LESSON)
    week.run("due", 1, "2026-10-06 00:00 UTC")
    found = needs(week)
    assert (found["The"], found["Handed"]) == (["copy1", "copy2"], ["model"])
    assert (found["Blank:"], found["Late"]) == (["blank1", "blank2", "ed"], ["ann"])


def arrives(week, download):
    """The graded work once more, under a platform's names."""
    files = {
        path: (week.root / "submitted" / student / LESSON / f"{LESSON}.ipynb").read_bytes()
        for path, student in download.items()
    }
    week.collect(files, lesson=LESSON)
    mark(week, "bo", 1, "Say <why>.\nThen stop.")


def test_feedback_goes_back_to_each_member_of_a_moodle_group(week):
    folders = {"Bo_7": "bo", "Cy_8": "cy"}
    arrives(week, {f"{k}_assignsubmission_file/{LESSON}.ipynb": s for k, s in folders.items()})
    Path("sheet.csv").write_text(
        "Identifier,Full name,Group,Grade,Maximum Grade,Last modified (grade),Feedback comments\n"
        "Participant 1,One,Bo,,10,-,\nParticipant 2,Two,Bo,,10,-,Typed in Moodle\n"
        "Participant 7,Seven,Other,,10,-,\nParticipant 8,Cy,Eight,,10,-,\n"
    )
    assert "add --sheet" in week.refusal("export", 1, "--feedback")
    said = week.run("export", 1, "--sheet", "sheet.csv", "--feedback")
    with ZipFile(f"{LESSON}-feedback.zip") as archive:
        parts = [name.split("/")[0].split("_")[1:] for name in archive.namelist()]
        assert all(b"Then stop." in archive.read(name) for name in archive.namelist())
    assert parts == [[number, "assignsubmission", "file", ""] for number in "12"]
    written, *others = [row[-1] for row in week.table(f"{LESSON}-upload.csv")[1:]]
    assert "judgement: 1 of 2" in written and "Say &lt;why&gt;.<br>Then" in written
    assert HIDDEN_VALUE not in written and others == ["Typed in Moodle", "", ""]
    assert "Not in the zip, awaiting manual marks: ann, cy" in said


def test_feedback_goes_back_into_brightspaces_own_folder(week):
    folder = "7-500 - Bo Sample - Oct 5, 2026 1159 PM"
    with week.gradebook() as gradebook:
        gradebook.update_or_create_student("bo", lms_user_id="7")
    arrives(week, {f"{folder}/{LESSON}.ipynb": "bo"})
    week.nbgrader("autograde", LESSON)
    assert "or send by hand: di" in week.run("export", 1, "--feedback")
    with ZipFile(f"{LESSON}-feedback.zip") as archive:
        assert archive.namelist() == [f"{folder}/{LESSON}-feedback.html"]


def test_an_exercise_worth_no_points_costs_nobody_anything(week):
    path = Path("source", LESSON, f"{LESSON}.ipynb")
    notebook = nbformat.read(path, 4)
    marks = next(c for c in notebook.cells if c.id == "grid_size_check").metadata.nbgrader
    rest, marks.points = FULL - marks.points + 2, 0
    nbformat.write(notebook, path)
    mark(week, "ann", 2)
    week.nbgrader("autograde", LESSON)
    week.run("export", 1)
    ann = week.points(LESSON)["ann"]
    assert float(ann["score"]) == float(ann["max_score"]) == rest
