"""A check that ticked in a kernel earns its points, however the notebook was worked in."""

import io
import json
import zipfile

import pytest
from nbformat import read, v4, write

from scripts.messy_notebooks import faults
from scripts.scratch_course import ScratchCourse, answered, as_bytes, blank
from tests.grading.graded import FULL, LESSON, RIGHT_GRID_SIZE, grid_size, outcome, totals
from tests.grading.test_accidents import SOLUTION, STUB, added, cell_of, place, solved

RIGHT = f"return {RIGHT_GRID_SIZE}"
WRONG = grid_size("return 1")
CHECK = "check.grid_size(grid_size)"
SLOW = "import time\nfor _ in range(1000):\n    time.sleep(1)"


def ran(notebook, *order, ticks=()):
    """Give the cells execution counts in this order. A cell is named by its id."""
    for count, name in enumerate(("setup", *order), 1):
        cell_of(notebook, name).execution_count = count
    for name in ticks:
        tick = f"✓ {name.removesuffix('_check')}: fine.\n"
        cell_of(notebook, name).outputs = [v4.new_output("stream", text=tick)]
    return notebook


def inserted(notebook, before, *cells):
    cells = [v4.new_code_cell(cell) if isinstance(cell, str) else cell for cell in cells]
    notebook.cells[place(notebook, before) : place(notebook, before)] = cells
    return notebook


def fixed_below(*order):
    notebook = inserted(solved(WRONG), "takeaways", v4.new_code_cell(SOLUTION, id="fix"))
    return ran(notebook, *order, ticks=["grid_size_check"])


def old_attempt_as_markdown():
    old = cell_of(solved(WRONG), "grid_size")
    return inserted(
        solved(), "grid_size_check", v4.new_markdown_cell(old.source, metadata=old.metadata)
    )


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


USES_SCALE = grid_size(f"{RIGHT} * SCALE['by']")
USES_HELPER = grid_size("return product(len(values) for values in space.values())")
HELPERS = "%%writefile helpers.py\nimport math\nproduct = math.prod"
NAME = f"{LESSON}.ipynb"
MESSY = {
    "fixed-below": fixed_below("grid_size", "fix", "grid_size_check"),
    "fix-run-again": fixed_below("grid_size", "grid_size_check", "fix"),
    "old-attempt-as-markdown": old_attempt_as_markdown(),
    "another-try-at-the-end": added(f"{WRONG['grid_size']}\n{CHECK}\n{CHECK}", "takeaways"),
    "checked-under-another-name": added(
        f"{SOLUTION.replace('grid_size', 'second')}\ncheck.grid_size(second)", "takeaways", WRONG
    ),
    "slow-sweep": added(
        f"{SLOW.replace('_ in', 'BY in')}\nBY = 1", answers=grid_size(f"{RIGHT} * BY")
    ),
    "slow-sweep-of-an-item": added(
        f"SCALE = {{}}\n{SLOW}\n    SCALE['by'] = 2\nSCALE['by'] = 1", answers=USES_SCALE
    ),
    "star-import-under-a-slow-cell": inserted(
        solved(grid_size("return prod(map(len, space.values()))")),
        "grid_size",
        SLOW,
        "from math import *",
    ),
    "filled-by-a-call-under-a-slow-cell": inserted(
        solved(USES_SCALE), "grid_size", SLOW, "SCALE = {}\ndef fill(d): d['by'] = 1\nfill(SCALE)"
    ),
    "garbage-is-collected": solved(grid_size("import gc; assert gc.isenabled()", RIGHT)),
    "slower-in-all-than-one-call-may-be": solved(grid_size("import time; time.sleep(1.1)", RIGHT)),
    "f-strings": solved(grid_size("print(f\"{'\xa0'.join(space)} {'🎉\u200d'}\")", RIGHT)),
    "await": solved(
        {
            "grid_size": "import asyncio\nBY = await asyncio.sleep(0, 1)\n"
            + grid_size(f"{RIGHT} * BY")["grid_size"]
        }
    ),
    "writefile": inserted(solved(USES_HELPER), "grid_size", HELPERS, "from helpers import product"),
    "run": inserted(solved(USES_HELPER), "grid_size", HELPERS, "%run helpers.py"),
    "answer-in-a-file": inserted(
        solved(STUB),
        "grid_size_check",
        f"%%writefile a.py\nimport numpy as np\n{SOLUTION}",
        "run a",
    ),
    "class-variable": added(
        "from dataclasses import dataclass\nfrom typing import ClassVar\n"
        "@dataclass\nclass Unit:\n    made: ClassVar[list] = []\n    by: int",
        answers=grid_size(f"{RIGHT} * Unit(1).by"),
    ),
    "annotation-only": solved({"grid_size": SOLUTION.replace("(space)", "(space: Space)", 1)}),
    "warnings-as-errors": solved(
        grid_size("warnings.warn('hm')", "np.log(0)", RIGHT)
        | {"setup": "import warnings\nwarnings.simplefilter('error')\nnp.seterr(all='raise')"}
    ),
    "stray-symbols": inserted(solved(), "grid_size", "}/", '=%"""$', '}/\n=%"""$'),
    "results-folder": solved(
        grid_size("import os", "os.makedirs('a/b', exist_ok=True)", "np.save('a/b/c', 1)", RIGHT)
    ),
    "error-ends-the-cell": ran(
        solved({"grid_size": f"{SOLUTION}\n1 / 0\n{WRONG['grid_size']}"}), "grid_size"
    ),
}
cell_of(MESSY["error-ends-the-cell"], "grid_size").outputs = [
    v4.new_output("error", ename="ZeroDivisionError", evalue="", traceback=[])
]
FOLDERS = {
    "many-results": {NAME: solved()} | {f"run{n}.json": b'{"score": 1}' for n in range(25)},
    "reads-its-data": {
        NAME: solved(grid_size(f"{RIGHT} * int(open('d/by.txt').read())")),
        "d/by.txt": b"1",
    },
    "zip": {"work.zip": zipped({f"week 1/{NAME}": as_bytes(solved()), "../evil.py": "1 / 0"})},
}
REFUSED = {
    "damaged-zip": ({"work.zip": zipped({NAME: as_bytes(solved())})[:-30]}, "damaged zip"),
    "zip-bomb": ({"work.zip": zipped({NAME: b" " * 60 * 2**20})}, "too large"),
}
REVIEWED = {
    "tick-without-the-code": (ran(solved(WRONG), ticks=["grid_size_check"]), "shows a tick"),
    "newer-syntax": (solved(grid_size("type Count = int; 1 1", RIGHT)), "newer Python"),
}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = ScratchCourse(tmp_path_factory.mktemp("course"))
    course.configure("c.Autograder.limits = dict(seconds=2)")
    folders = {student: {NAME: notebook} for student, notebook in MESSY.items()} | FOLDERS
    folders |= {student: files for student, (files, _) in REFUSED.items()}
    folders |= {student: {NAME: notebook} for student, (notebook, _) in REVIEWED.items()}
    for student, files in folders.items():
        for name, content in files.items():
            course.hand_in(student, LESSON, content, name)
    course.output = course.run("nbgrader", "autograde", LESSON)
    course.totals = totals(course)
    return course


@pytest.mark.parametrize("student", [*MESSY, *FOLDERS])
def test_what_ticks_earns_full_marks(course, student):
    assert course.totals[student] == FULL, outcome(course, student).verdicts["grid_size_check"]
    assert not outcome(course, student).reviews


@pytest.mark.parametrize("student", REFUSED)
def test_zip_that_cannot_be_opened_is_unreadable(course, student):
    assert REFUSED[student][1] in outcome(course, student).unreadable


@pytest.mark.parametrize("student", REVIEWED)
def test_doubtful_zero_is_listed_for_a_person_and_earns_nothing(course, student):
    assert course.totals[student] == FULL - 2
    (review,) = outcome(course, student).reviews
    assert REVIEWED[student][1] in review and review in course.output


def test_libraries_threads_and_numpy_scalars_work_as_in_a_kernel(tmp_path):
    course, seeds = ScratchCourse(tmp_path), "04-seed-variance"
    clusters = grid_size("from sklearn.cluster import KMeans", "KMeans(2).fit(np.eye(4))", RIGHT)
    course.hand_in("ada", LESSON, solved(clusters))
    threads = (
        "from concurrent.futures import ThreadPoolExecutor\n"
        "def staged_search(objective, *args, one_by_one=staged_search):\n"
        "    def threaded(setting):\n"
        "        return ThreadPoolExecutor().submit(objective, setting).result()\n"
        "    return one_by_one(threaded, *args)"
    )
    course.hand_in("bo", LESSON, added(threads, "staged_search_check"))
    notebook = answered(seeds)
    answer = next(c for c in notebook.cells if c.cell_type == "code" and "t_quantile)" in c.source)
    answer.source = answer.source.replace(":\n", ":\n    print(t_quantile(0.9, 3).round(2))\n", 1)
    course.hand_in("cy", seeds, notebook)
    course.run("nbgrader", "autograde", "0[14]*")
    assert totals(course) == {"ada": FULL, "bo": FULL}
    assert outcome(course, "cy", seeds).verdicts[f"{answer.id}_check"].state == "right"


def test_editing_or_adding_a_test_after_release_leaves_no_note_for_students(tmp_path):
    course = ScratchCourse(tmp_path)
    course.hand_in("ada", LESSON, solved())
    path = course.root / "source" / LESSON / NAME
    lesson = read(path, as_version=4)
    check = cell_of(lesson, "grid_size_check")
    extra = v4.new_code_cell(
        "assert grid_size({}) == 1", id="empty", metadata=json.loads(json.dumps(check.metadata))
    )
    extra.metadata["nbgrader"]["grade_id"] = "empty"
    check.source = check.source.replace("\n", "\nassert grid_size({'a': [1]}) == 1\n", 1)
    cell_of(lesson, "setup").source += "\nimport decimal"
    write(inserted(lesson, "grid_size_check", extra), path)
    course.run("nbgrader", "autograde", LESSON)
    found = outcome(course, "ada")
    assert (found.verdicts["empty"].state, found.repairs, found.absent) == ("right", [], [])


def test_lesson_whose_solution_fails_in_the_sandbox_grades_nothing_and_says_why(tmp_path):
    course = ScratchCourse(tmp_path)
    course.hand_in("ada", LESSON, blank(LESSON))
    path = course.root / "source" / LESSON / NAME
    original = path.read_text("utf-8")
    for cell, line, cause in [
        ("grid_size", f"\ndef grid_size(s): return open({str(path)!r})", "PermissionError"),
        ("grid_size_check", "\nassert grid_sise({}) == 1", "name 'grid_sise' is not defined"),
    ]:
        path.write_text(original, "utf-8")
        lesson = read(path, as_version=4)
        cell_of(lesson, cell).source += line
        write(lesson, path)
        output = course.run("nbgrader", "autograde", LESSON, succeeds=False)
        assert cause in output and "Traceback" not in output
    assert not totals(course)


class TestAgainstAKernel:
    def test_no_point_is_lost_and_none_is_unearned(self, tmp_path):
        found, at_stake = faults(tmp_path, range(8))
        assert not found and 0 < at_stake < 24
