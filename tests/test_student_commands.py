"""`tunelab start` and `tunelab progress`, from a wheel, outside the checkout."""

import os
import re
import subprocess
import sys
import zipfile

import nbformat
import pytest
from hatchling.builders.wheel import WheelBuilder
from nbformat import v4
from nbformat.v4 import new_code_cell, new_notebook

from scripts.build import LESSONS, ROOT
from scripts.scratch_course import answered, as_bytes, blank
from tunelab.progress import report

FIRST = f"{LESSONS[0]}.ipynb"


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(folder), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder / "site")
    return folder / "site"


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "내 수업 folder"


@pytest.fixture
def tunelab(installed, tmp_path):
    def run(*args):
        main = "import tunelab.cli as c; assert 'site' in c.__file__; c.main()"
        # Any file opened in the locale's encoding is an error.
        strict = ["-X", "warn_default_encoding", "-W", "error::EncodingWarning:tunelab"]
        environment = os.environ | {"PYTHONPATH": str(installed), "PYTHONIOENCODING": "ascii"}
        command = [sys.executable, *strict, "-c", main, *map(str, args)]
        return subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )

    return run


def test_wheel_holds_the_lessons_and_no_secret(installed):
    files = [path for path in installed.rglob("*") if path.is_file()]
    notebooks = sorted(p for p in files if p.suffix == ".ipynb" and p.name != "progress.ipynb")
    released = sorted(ROOT.glob("release/*/*.ipynb"))
    assert [path.read_bytes() for path in notebooks] == [path.read_bytes() for path in released]
    assert not {path.name for path in files} & {path.name for path in ROOT.glob("heldout/*")}


def test_start_never_overwrites_and_gives_a_fresh_copy_beside_a_damaged_one(tunelab, folder):
    assert tunelab("start", folder, "--no-launch").returncode == 0
    for lesson in LESSONS:
        closing = nbformat.read(folder / f"{lesson}.ipynb", 4).cells[-1].source
        linked = re.findall(r"\]\(([^#)]+)", closing)
        assert len(linked) == 3 + (lesson != LESSONS[-1])
        assert all((folder / name).is_file() for name in linked)
    untouched = (folder / FIRST).read_bytes()
    (folder / FIRST).write_text("my damaged work")
    assert "--fresh" in tunelab("progress", folder).stdout
    for _ in range(2):
        tunelab("start", folder, "--no-launch", "--fresh", "1")
    assert (folder / FIRST).read_text() == "my damaged work"
    assert [path.read_bytes() for path in folder.glob("*fresh*")] == [untouched] * 2
    assert "no lesson is called" in tunelab("start", folder, "--no-launch", "--fresh", "77").stderr


def test_start_reopens_the_lesson_last_worked_on(tunelab, folder, monkeypatch):
    monkeypatch.setenv("JUPYTER_SERVER_ROOT", str(folder))  # as in JupyterLab's terminal
    assert f"Open {FIRST}" in tunelab("start", folder).stdout
    for age, name in enumerate(["Untitled.ipynb", "mine.ipynb", FIRST], 1):
        notebook = new_notebook(cells=[new_code_cell()]) if age == 1 else answered(LESSONS[0])
        next(cell for cell in notebook.cells if cell.cell_type == "code").execution_count = 1
        (folder / name).write_bytes(as_bytes(notebook))
        os.utime(folder / name, (0, 10_000 - 100 * age))
    assert "Open mine.ipynb" in tunelab("start").stdout


def test_progress_shows_each_state_and_the_next_step(tunelab, folder):
    assert "tunelab start" in tunelab("progress", folder).stderr
    tunelab("start", folder, "--no-launch")
    wrong = {"vary_one": "def vary_one(d, k, values): return [{k: v} for v in values]"}
    (folder / FIRST).write_bytes(as_bytes(answered(LESSONS[0], wrong)))
    result = tunelab("progress", folder)
    lines = [" ".join(line.split()) for line in result.stdout.splitlines()]
    assert result.returncode == 0, result.stderr
    assert lines[1:3] == ["right grid_size", "wrong vary_one: the other knobs are dropped."]
    assert f"{LESSONS[1]}.ipynb: 0 of" in result.stdout
    assert lines[-1] == f"Next: fix vary_one in {FIRST}"
    assert "progress.ipynb" not in result.stdout


def test_progress_finds_a_renamed_lesson_and_takes_no_scratch_cell_for_an_answer(tmp_path):
    notebook = answered(LESSONS[0])
    under = [cell.id for cell in notebook.cells].index("judgement") + 1
    notebook.cells.insert(under, v4.new_code_cell("print(grid_size({}))"))
    (tmp_path / "my week 1.ipynb").write_bytes(as_bytes(notebook))
    assert list(report(tmp_path))[-1].strip() == "Next: write your judgement in my week 1.ipynb"


def test_progress_passes_every_solved_lesson(tmp_path):
    for lesson in LESSONS:
        notebook = answered(lesson, {"judgement": "Mine."})
        (tmp_path / f"{lesson}.ipynb").write_bytes(as_bytes(notebook))
    assert "Every check passes" in list(report(tmp_path))[-1]


def test_progress_does_not_ask_for_an_exercise_that_is_worth_no_points(tmp_path):
    lesson = blank(LESSONS[0])
    next(c for c in lesson.cells if c.id == "grid_size_check").metadata.nbgrader.points = 0
    for path in (tmp_path / ".released" / "00-mine" / "00-mine.ipynb", tmp_path / "00-mine.ipynb"):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(as_bytes(lesson))
    lines = list(report(tmp_path))
    assert "grid_size (optional)" in lines[1] and "write vary_one" in lines[-1]


def test_progress_outlives_a_hang_and_a_crash(tmp_path):
    answers = {
        "grid_size": "def grid_size(space):\n  import time\n  time.sleep(60)",
        "vary_one": "import os\ndef vary_one(*args): os._exit(0)",
    }
    (tmp_path / FIRST).write_bytes(as_bytes(answered(LESSONS[0], answers)))
    lines = list(report(tmp_path, seconds=2))
    assert [line.split()[0] for line in lines[1:8]] == ["wrong"] * 2 + ["right"] * 5
    assert "2 seconds" in lines[1] and "crashed" in lines[2]


@pytest.mark.windows_lacks("process groups")
def test_ctrl_c_stops_progress_in_one_line(tmp_path):
    ctrl_c = "def grid_size(space):\n  import os\n  os.killpg(0, 2)\n  while True: os.getpid()"
    (tmp_path / FIRST).write_bytes(as_bytes(answered(LESSONS[0], {"grid_size": ctrl_c})))
    # A test run in the background ignores Ctrl-C, and so would its children.
    listen = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
    command = [sys.executable, "-c", f"{listen}; import tunelab.cli as c; c.main()", "progress"]
    result = subprocess.run([*command, tmp_path], capture_output=True, start_new_session=True)
    assert result.stderr.strip() == b"tunelab: stopped"


def test_what_a_lesson_imports_never_loads_nbgrader():
    code = (
        "import sys; from tunelab.guide.outline import outlines; "
        "[exec(each.of_kind('setup')[0].source, {}) for each in outlines().values()]; "
        "sys.exit('nbgrader' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
