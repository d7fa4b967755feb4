import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from scripts.conventions import closing_cell
from scripts.made_up_homework import write_homework

REPOSITORY = Path(__file__).parents[2]


def write(path, source):
    path.parent.mkdir(parents=True, exist_ok=True)
    notebook = {"cells": [{"cell_type": "code", "metadata": {}, "source": source}]}
    path.write_text(json.dumps(notebook, ensure_ascii=False), "utf-8")


def as_student(pack, *words):
    command = [sys.executable, "-c", "from tunelab.cli import main; main()", *map(str, words)]
    environment = os.environ | {"PYTHONPATH": "src"}
    return subprocess.check_output(command, cwd=pack, env=environment, encoding="utf-8")


def unpacked(course, name, *lessons):
    course.run("pack", *lessons, "--to", f"{name}.zip")
    shutil.unpack_archive(course.root / f"{name}.zip", "student")
    return course.root / "student" / name


@pytest.fixture
def homework(course):
    write_homework(course.root)
    course.nbgrader("generate_assignment", "homework")
    return course


@pytest.fixture
def course(room):
    for name in ("pyproject.toml", "LICENSE"):
        shutil.copy(REPOSITORY / name, room.root)
    for lesson in ("01-first", "02-second"):
        write(room.root / "release" / lesson / f"{lesson}.ipynb", "# YOUR CODE HERE")
    for folder in ("notebooks", "heldout", "tests", "submitted", "release"):
        write(room.root / folder / "01-first" / "answers.ipynb", "the secret answer")
    write(room.root / "source/03-later/answers.ipynb", "the secret answer")
    return room


def test_a_pack_holds_the_chosen_lessons_and_starts_without_the_course(course):
    course.run("pack", "1")
    with zipfile.ZipFile(course.root / "tunelab.zip") as archive:
        names = archive.namelist()
        assert not any(b"the secret answer" in archive.read(name) for name in names)
        archive.extractall("student")
    tops = {"pyproject.toml", "LICENSE", "README.md", "docs", "src", "release"}
    assert {name.split("/")[1] for name in names} == tops
    folder = course.root / "student/tunelab"
    as_student(folder, "start", "--no-launch")
    copied = sorted(os.listdir(folder / "tunelab-lessons"))
    assert copied == [".released", "01-first.ipynb", "glossary.md", "progress.ipynb", "students.md"]


@pytest.mark.parametrize(("lessons", "linked"), [(["1"], False), (["1", "2"], True)])
def test_a_lesson_links_to_the_next_only_if_that_is_in_the_pack(course, lessons, linked):
    write(course.root / "release/01-first/01-first.ipynb", closing_cell("02-second").source)
    course.run("pack", *lessons)
    with zipfile.ZipFile(course.root / "tunelab.zip") as archive:
        (cell,) = json.loads(archive.read("tunelab/release/01-first/01-first.ipynb"))["cells"]
    assert ("02-second" in "".join(cell["source"])) == linked
    assert "[Glossary]" in "".join(cell["source"])


@pytest.mark.parametrize("region", ["SOLUTION", "HIDDEN TESTS", "MARK SCHEME"])
def test_a_release_that_would_leak_is_refused(course, region):
    write(course.root / "release/02-second/02-second.ipynb", f"### BEGIN {region}")
    assert "02-second holds" in course.refusal("pack")
    assert not (course.root / "tunelab.zip").exists()


def test_a_second_pack_adds_a_whole_assignment_to_the_first_weeks_folder(homework):
    lesson, folder = "01-knob-priority", homework.root / "mine"
    shutil.copytree(REPOSITORY / "release" / lesson, homework.root / "release" / lesson)
    as_student(unpacked(homework, "week-1", lesson), "start", folder, "--no-launch")
    second = unpacked(homework, "week-2", "homework")
    assert "1 new" in as_student(second, "start", folder, "--no-launch")
    files = {p.relative_to(folder / "homework").as_posix() for p in folder.glob("homework/**/*.*")}
    assert files == {"best.ipynb", "spread.ipynb", "data/scores.txt"}
    assert "0.91" not in (folder / "homework/best.ipynb").read_text("utf-8")
    progress = as_student(second, "progress", folder)
    assert f"{lesson}.ipynb: 0 of" in progress and "homework: not checked here" in progress
    as_student(second, "start", folder, "--no-launch", "--fresh", "homework")
    assert (folder / "homework-fresh-1/data/scores.txt").is_file()
    shutil.rmtree(folder / ".released")  # as in a folder that an earlier tunelab made
    assert f"{lesson}.ipynb: not checked here" in as_student(second, "progress", folder)


@pytest.mark.parametrize(
    ("path", "text", "cause"),
    [
        ("source/homework/data/scores.txt", "1", "has an older data/scores.txt"),
        ("source/homework/more.csv", "1", "lacks more.csv"),
        ("release/homework/best.ipynb", "{", "is damaged"),
        ("release/homework/spread.ipynb", None, "holds a solution"),  # one with no delimiter
    ],
)
def test_a_release_that_is_not_the_assignment_is_refused(homework, path, text, cause):
    Path(path).unlink(missing_ok=True)
    Path(path).write_text(text or Path(path.replace("release", "source")).read_text())
    assert cause in homework.refusal("pack", "homework")


@pytest.mark.windows_lacks("the exchange")
def test_the_courses_own_delimiters_count_in_a_pack_and_in_the_exchange(course):
    course.configure("c.ClearHiddenTests.begin_test_delimeter = 'GEHEIM'")
    write(course.root / "release/02-second/02-second.ipynb", "# GEHEIM\nassert 1")
    assert "02-second holds" in course.refusal("pack")
    assert "02-second holds" in course.nbgrader("release_assignment", "02-second", succeeds=False)


@pytest.mark.windows_lacks("the exchange")
def test_the_exchange_hands_out_everything_with_no_dead_link(homework):
    write(homework.root / "release/01-first/01-first.ipynb", closing_cell("02-second").source)
    for id in ("01-first", "homework"):
        homework.nbgrader("release_assignment", id)
    outbound = homework.root / "exchange/tunelab/outbound"
    assert len(list(outbound.glob("homework/**/*.*"))) == 3
    linked = re.findall(r"\]\(([^#)]+)", (outbound / "01-first/01-first.ipynb").read_text("utf-8"))
    assert linked == ["glossary.md", "students.md"]
    assert sorted(os.listdir(outbound / "01-first")) == ["01-first.ipynb", *linked]


def test_collect_keeps_an_assignments_notebooks_and_subfolders_together(homework):
    def collected(student):
        folder = homework.root / "submitted" / student / "homework"
        return {path.relative_to(folder).as_posix() for path in folder.rglob("*.*")}

    whole = {"best.ipynb", "spread.ipynb", "data/scores.txt"}
    homework.collect({f"ann/{name}": "" for name in whole}, lesson="homework")
    others = [*(f"bo/my work/{n}" for n in whole), "bestor_best.ipynb", "bestor-spread.ipynb"]
    homework.collect(dict.fromkeys(others, ""), lesson="homework")
    assert collected("ann") == collected("bo") == whole and len(collected("bestor")) == 2
