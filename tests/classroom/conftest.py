import csv
import io
import logging
import shutil
import sys
import zipfile
from pathlib import Path

import pytest
from nbgrader.api import Gradebook
from nbgrader.apps import NbGraderAPI, NbGraderApp

from tunelab import cli
from tunelab.classroom.course import open_course
from tunelab.classroom.standing import load_standing
from tunelab.grading.database import open_gradebook
from tunelab.grading.outcome import Outcome
from tunelab.notebook.files import digest_of

REPOSITORY = Path(__file__).parents[2]
LESSON = "03-log-scales"
POINTS = {"draw_check": 3, "span_check": 5, "judgement": 2}


class Classroom:
    """A course in a scratch folder, and what a TA and the grader do to it."""

    def __init__(self, root, capsys, monkeypatch):
        self.root, self.capsys, self.monkeypatch = root, capsys, monkeypatch

    def run(self, *words):
        self.monkeypatch.setattr(sys, "argv", ["tunelab", *map(str, words)])
        cli.main()
        return self.capsys.readouterr().out

    def nbgrader(self, *words, succeeds=True):
        """The command's output, without the seconds that a process of its own would take."""
        self.monkeypatch.setattr(sys, "path", list(sys.path))
        app, log, status = NbGraderApp.instance(), io.StringIO(), 0
        try:
            app.initialize([*words])
            app.subapp.config.Autograder.workers = 1
            app.init_logging(logging.StreamHandler, [log], color=False, subapps=True)
            app.subapp.start()
        except SystemExit as stop:
            status = stop.code
        finally:
            app.reset()
        self.capsys.readouterr()
        output = log.getvalue() + (status if isinstance(status, str) else "")
        assert (not status) == succeeds and "Traceback" not in output, output
        return output

    def api(self):
        """What the formgrader's lists and buttons call."""
        course = open_course()
        return NbGraderAPI(course, config=course.config)

    def refusal(self, *words):
        with pytest.raises(SystemExit) as stop:
            self.run(*words)
        assert "\n" not in stop.value.code
        return stop.value.code

    def zip(self, files):
        with zipfile.ZipFile(self.root / "download.zip", "w") as archive:
            for name, text in files.items():
                archive.writestr(name, text)
        return self.root / "download.zip"

    def collect(self, files, *options, lesson=LESSON):
        return self.run("collect", lesson, self.zip(files), *options)

    def submitted(self, lesson=LESSON):
        return {
            folder.parent.name: {
                file.relative_to(folder).as_posix(): file.read_text()
                for file in folder.rglob("*")
                if file.is_file()
            }
            for folder in self.root.glob(f"submitted/[!.]*/{lesson}")
        }

    def earlier_work(self):
        return sorted(file.read_text() for file in self.root.glob("submitted/.history/**/*.ipynb"))

    def gradebook(self):
        return open_gradebook(open_course())

    def configure(self, line):
        with (self.root / "nbgrader_config.py").open("a") as config:
            config.write(f"{line}\n")

    def set_due(self, text):
        return self.run("due", LESSON, text)

    def autograde(self, student, draw=3, span=5, unreadable=""):
        with self.gradebook() as gradebook:
            gradebook.update_or_create_student(student)
            submission = gradebook.update_or_create_submission(LESSON, student)
            for grade in submission.notebooks[0].grades:
                score = (
                    None if unreadable else {"draw_check": draw, "span_check": span}.get(grade.name)
                )
                grade.auto_score = score
                grade.needs_manual_grade = score is None and grade.manual_score is None
            gradebook.db.commit()
        folder = self.root / "autograded" / student / LESSON
        folder.mkdir(parents=True, exist_ok=True)
        for stamp in self.root.glob(f"submitted/{student}/{LESSON}/timestamp.txt"):
            shutil.copy(stamp, folder)
        work = digest_of(self.root / "submitted" / student / LESSON)
        Outcome(unreadable=unreadable, work=work).save(folder)

    def mark(self, student, extra_credit=None, **marks):
        with self.gradebook() as gradebook:
            for cell, score in marks.items():
                grade = gradebook.find_grade(cell, LESSON, LESSON, student)
                grade.manual_score, grade.needs_manual_grade = score, False
                grade.extra_credit = extra_credit
            gradebook.db.commit()

    def grade(self, student, draw=3, span=5, judgement=2):
        self.autograde(student, draw, span)
        self.mark(student, judgement=judgement)

    def standing(self):
        with self.gradebook() as gradebook:
            standing = load_standing(open_course(), gradebook, LESSON)
        return {one.student: one for one in standing.students}

    def table(self, name):
        with (self.root / name).open(encoding="utf-8-sig", newline="") as file:
            return list(csv.reader(file))

    def points(self, lesson=LESSON):
        """The rows that `tunelab export` last wrote, by student."""
        header, *rows = self.table(f"{lesson}-points.csv")
        return {row[0]: dict(zip(header, row)) for row in rows}


@pytest.fixture
def copy_of(tmp_path, capsys, monkeypatch):
    """A test's own copy of a course that took seconds to grade."""

    def copy(root, name="course"):
        shutil.copytree(root, tmp_path / name)
        monkeypatch.chdir(tmp_path / name)
        return Classroom(tmp_path / name, capsys, monkeypatch)

    return copy


def pytest_itemcollected(item):
    # nbgrader's add_submission sets this off with current SQLAlchemy.
    item.add_marker(pytest.mark.filterwarnings("ignore:Object of type <Submitted"))


@pytest.fixture(scope="session")
def blank_gradebook(tmp_path_factory):
    path = tmp_path_factory.mktemp("blank") / "gradebook.db"
    with Gradebook(f"sqlite:///{path}", "tunelab") as gradebook:
        gradebook.add_assignment("04-seed-variance")
        gradebook.add_assignment(LESSON)
        gradebook.add_notebook(LESSON, LESSON)
        for cell, points in POINTS.items():
            kind = "markdown" if cell == "judgement" else "code"
            gradebook.add_grade_cell(cell, LESSON, LESSON, max_score=points, cell_type=kind)
        gradebook.add_solution_cell("judgement", LESSON, LESSON)
    return path


@pytest.fixture
def room(tmp_path, blank_gradebook, capsys, monkeypatch):
    shutil.copy(blank_gradebook, tmp_path)
    shutil.copy(REPOSITORY / "nbgrader_config.py", tmp_path)
    monkeypatch.chdir(tmp_path)
    return Classroom(tmp_path, capsys, monkeypatch)
