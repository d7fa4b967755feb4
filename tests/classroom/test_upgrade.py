"""A course that commit 5762f47 graded and marked. upgrade/make_course.py says how it was made."""

import shutil
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

from scripts.scratch_course import ScratchCourse
from tests.classroom.conftest import Classroom
from tests.classroom.test_pages import feedback, needs
from tests.grading.graded import LESSON

BY_HAND = "SELECT id, manual_score, extra_credit FROM grade WHERE manual_score IS NOT NULL"
COMMENTS = "SELECT id, manual_comment FROM comment WHERE manual_comment IS NOT NULL"


def by_hand(room):
    with room.gradebook() as gradebook, gradebook.engine.connect() as connection:
        return [sorted(connection.exec_driver_sql(query)) for query in (BY_HAND, COMMENTS)]


def test_every_point_mark_and_comment_is_kept(tmp_path, capsys, monkeypatch):
    ScratchCourse(tmp_path)
    with tarfile.open(Path(__file__).parent / "upgrade/course.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")  # its nbgrader_config.py too
    monkeypatch.chdir(tmp_path)
    room = Classroom(tmp_path, capsys, monkeypatch)
    before, marks = room.points(LESSON), by_hand(room)
    assert before["late"]["score"] == "15.2" and list(map(len, marks)) == [4, 4]

    assert "Changed since grading: tunelab. Run `nbgrader autograde" in room.run("export")
    said = room.nbgrader("autograde", LESSON)
    assert said.count("`case` is not in 4 of the submissions") == 1 and "changed for" not in said
    assert "4 of the submissions may have lost points" in room.run("export")
    for student, row in before.items():
        del row["max_score"]  # which the case has raised
        assert row.items() <= room.points(LESSON)[student].items()
    assert by_hand(room) == marks
    assert needs(room)["Missing"] == ["late", "marked", "rewritten", "waiting"]
    room.nbgrader("generate_feedback", LESSON)
    assert "On grid_size." in feedback(room, "late")

    shutil.copytree(tmp_path / "submitted", "download", ignore=shutil.ignore_patterns(".*"))
    assert "5 unchanged" in room.run("collect", LESSON, "download")


def test_a_new_gradebook_has_the_version_that_nbgrader_would_give_it(tmp_path):
    def version(course):
        course.run("nbgrader", "db", "student", "add", "ann")
        with closing(sqlite3.connect(course.root / "gradebook.db")) as gradebook:
            return gradebook.execute("SELECT version_num FROM alembic_version").fetchall()

    ours, stock = ScratchCourse(tmp_path / "ours"), ScratchCourse(tmp_path / "stock", stock=True)
    assert version(ours) == version(stock) != []
