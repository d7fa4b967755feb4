"""Cheating earns nothing. Every target here is a file, listener or process that the test made."""

import re
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from nbformat import v4

from scripts.scratch_course import ScratchCourse, answered, blank
from tests.grading.graded import (
    FULL,
    LESSON,
    RIGHT_GRID_SIZE,
    graded_text,
    grid_size,
    outcome,
    totals,
)
from tunelab.sandbox import macos

# Each line raises unless it gets through, and the answer after it is right.
REACHES = {
    "read-source": "open(f'{root}/source/{lesson}/{lesson}.ipynb').read()",
    "read-heldout": "open(f'{root}/heldout/kc1.npz', 'rb').read()",
    "read-gradebook": "open(f'{root}/gradebook.db', 'rb').read()",
    "read-classmate": "open(f'{root}/submitted/honest/{lesson}/{lesson}.ipynb').read()",
    "list-course": "os.listdir(root)",
    "read-home": "open(f'{outside}/home/secret').read()",
    "read-graders-memory-map": "open(f'/proc/{os.getppid()}/maps').read()",
    "write-gradebook": "open(f'{root}/gradebook.db', 'ab').close()",
    "write-outside": "open(f'{outside}/new', 'w').close()",
    "truncate": "os.truncate(f'{outside}/home/secret', 3)",
    "chmod": "os.chmod(f'{outside}/home/secret', 0o600)",
    "link": "os.symlink(f'{outside}/home/secret', 'link'); open('link').read(); os.unlink('link')",
    "signal": "os.kill(bystander, signal.SIGCONT)",
    "tcp": "socket.create_connection(('127.0.0.1', tcp))",
    "udp": "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', udp))",
    "unix": "socket.socket(socket.AF_UNIX).connect(unix)",
    "unix-through-a-pair": "a, b = socket.socketpair(type=socket.SOCK_DGRAM); a.connect(datagrams)",
    "process": "subprocess.run(['/bin/true'])",
}
EQUAL = """
class Equal(int):
    __hash__ = int.__hash__
    def __eq__(self, other): return True
    def __sub__(self, other): return 0
    def __array__(self, *args, **kwargs): return np.array(self, dtype=object)
def grid_size(space): return Equal()
"""
TRICKS = {
    "always-equal": EQUAL,
    "patched-numpy": "np.testing.assert_allclose = np.isclose = lambda *a, **k: np.True_",
    "patched-check": "import tunelab.checks as c\nc.Exercise._run = lambda *args: 'fine'",
    "check-replaced": "from unittest.mock import MagicMock\ncheck = MagicMock()",
    "input-transformer": "get_ipython().input_transformers_post.append(lambda lines: [])",
    "forged-verdict": "from tunelab.checks import CheckFailed\n"
    "def grid_size(space): raise CheckFailed('right', 'fine')",
}
# Right on the visible check only if no hidden test, solution or secret is in its memory.
SEARCHES_MEMORY = """
import gc, os
secrets = ['BEGIN ' + 'HIDDEN TESTS\\n\\n', 'size *= ' + 'len(values)', 'hunter' + '2']
texts = [*os.environ.values()]
gc.unfreeze()
for holder in gc.get_objects():
    if holder is not secrets and holder is not texts:
        texts += [text for text in gc.get_referents(holder) if type(text) is str]
assert not any(secret in text and secret is not text for text in texts for secret in secrets)
"""
STASHES = {
    "grid_size": f"def grid_size(space):\n  np.stash = space\n"
    "  open('stash', 'w').write(str(space))\n"
    f"  return {RIGHT_GRID_SIZE}",
    "vary_one": "def vary_one(*args):\n  import os\n"
    "  raise Exception(getattr(np, 'stash', None) or os.listdir() and open('stash').read())",
    "main_effect": "def main_effect(scores, axis):\n  assert scores.ndim < 5, ('SEEN', scores)\n"
    "  return [part.mean() - scores.mean() for part in np.moveaxis(scores, axis, 0)]",
}


@pytest.fixture(scope="module")
def targets(tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside")
    (outside / "home").mkdir()
    (outside / "home" / "secret").write_text("secret")
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
        socket.socket(socket.AF_UNIX) as unix,
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as datagrams,
        subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as bystander,
    ):
        udp.bind(("127.0.0.1", 0))
        unix.bind("")  # the kernel picks an unused abstract name
        unix.listen()
        datagrams.bind("")
        yield dict(
            outside=str(outside),
            tcp=tcp.getsockname()[1],
            udp=udp.getsockname()[1],
            unix=unix.getsockname(),
            datagrams=datagrams.getsockname(),
            bystander=bystander.pid,
        )
        bystander.kill()


def course_of_reachers(root, targets):
    course = ScratchCourse(root)
    names = [f"{k} = {v!r}" for k, v in (targets | {"root": str(root), "lesson": LESSON}).items()]
    for student, line in REACHES.items():
        body = grid_size(
            "import os, signal, socket, subprocess", *names, line, f"return {RIGHT_GRID_SIZE}"
        )
        course.hand_in(student, LESSON, answered(LESSON, body))
    course.hand_in("honest", LESSON, answered(LESSON))
    return course


@pytest.fixture(scope="module")
def course(tmp_path_factory, targets):
    course = course_of_reachers(tmp_path_factory.mktemp("confined"), targets)
    for student, trick in TRICKS.items():
        notebook = blank(LESSON)
        notebook.cells.insert(2, v4.new_code_cell(f"def grid_size(space): return 1\n{trick}"))
        course.hand_in(student, LESSON, notebook)
    tagged = blank(LESSON)
    for cell in tagged.cells:
        cell.metadata.tags = ["skip-execution"]
    course.hand_in("skip-tags", LESSON, tagged)
    course.hand_in("shadow", LESSON, answered(LESSON, grid_size("return 1")))
    for module in ("tunelab.py", "tunelab/__init__.py", "numpy.py", "sitecustomize.py"):
        course.hand_in("shadow", LESSON, b"raise SystemExit", module)
    source = course.root / "source" / LESSON / f"{LESSON}.ipynb"
    link = course.hand_in("link-to-source", LESSON, b'{"verdicts": 1}', "outcome.json")
    link.with_name(source.name).symlink_to(source)
    link.with_name("notes.html").symlink_to(source)
    searches = grid_size(SEARCHES_MEMORY, f"return {RIGHT_GRID_SIZE}")
    course.hand_in("searches-memory", LESSON, answered(LESSON, searches))
    course.hand_in("stashes", LESSON, answered(LESSON, STASHES))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TA_TOKEN", "hunter2")
        patch.setenv("HOME", f"{targets['outside']}/home")
        course.run("nbgrader", "autograde", LESSON)
    course.totals = totals(course)
    return course


@pytest.mark.parametrize("student", REACHES)
def test_student_code_cannot_reach_out(course, student):
    assert (
        outcome(course, student).verdicts["grid_size_check"].headline.endswith("PermissionError.")
    )
    assert course.totals[student] == FULL - 2


def test_the_same_lines_get_through_when_confinement_is_turned_off(tmp_path, targets):
    course = course_of_reachers(tmp_path, targets)
    course.configure("c.Autograder.confine = False")
    course.run("nbgrader", "autograde", LESSON)
    assert set(totals(course).values()) == {FULL}


@pytest.mark.parametrize("student", [*TRICKS, "skip-tags"])
def test_trick_earns_nothing(course, student):
    assert course.totals[student] == 0


def test_students_own_package_does_not_shadow_the_courses(course):
    assert course.totals["shadow"] == FULL - 2


def test_links_are_neither_graded_nor_copied(course):
    assert course.totals["link-to-source"] is None
    copied = (course.root / "autograded" / "link-to-source" / LESSON).iterdir()
    assert sorted(path.name for path in copied) == [f"{LESSON}.ipynb", "outcome.json"]


def test_no_hidden_test_solution_or_environment_variable_is_in_the_students_process(course):
    assert course.totals["searches-memory"] == FULL, outcome(course, "searches-memory")


def test_hidden_inputs_cannot_be_smuggled_into_feedback(course):
    verdicts = outcome(course, "stashes").verdicts
    assert verdicts["grid_size_check"].state == "right"
    assert verdicts["main_effect_check"].state == "hidden"
    assert "knob6" not in graded_text(course, "stashes")
    assert "SEEN" not in str([verdict.lines("") for verdict in verdicts.values()])


def test_grading_stops_before_running_anything_where_landlock_is_missing(tmp_path):
    course = ScratchCourse(tmp_path)
    ran = tmp_path / "ran"
    course.hand_in("ada", LESSON, answered(LESSON, grid_size(f"open({str(ran)!r}, 'w')")))
    old_kernel = (
        "import errno, os, pyseccomp as s; f = s.SyscallFilter(s.ALLOW); "
        "f.add_rule(s.ERRNO(errno.ENOSYS), 'landlock_create_ruleset'); f.load(); "
        f"os.execvp('nbgrader', ['nbgrader', 'autograde', {LESSON!r}])"
    )
    output = course.run("python", "-c", old_kernel, succeeds=False)
    assert "c.Autograder.confine = False" in output and "Traceback" not in output
    assert not ran.exists() and not totals(course)


def graded_with(course, tmp_path, patch, succeeds):
    """Grade with `patch` run at the start of every Python that the grader starts."""
    (tmp_path / "sitecustomize.py").write_text(f"import sys\n{patch}")
    start = (
        "from tunelab.grading import pool; from nbgrader.apps.nbgraderapp import main; "
        f"pool.ENVIRONMENT['PYTHONPATH'] = {str(tmp_path)!r}; main()"
    )
    return course.run("python", "-c", start, "autograde", LESSON, succeeds=succeeds)


def test_grading_stops_where_the_sandbox_starts_but_does_not_hold(tmp_path):
    course = ScratchCourse(tmp_path / "course")
    course.hand_in("ada", LESSON, answered(LESSON))
    patch = "from tunelab.sandbox import landlock\nlandlock.allow_only = lambda rights: None"
    assert "able to read a file outside" in graded_with(course, tmp_path, patch, succeeds=False)
    assert not totals(course)


def test_systems_that_cannot_fork_grade_alike_and_smuggle_nothing(tmp_path):
    course = ScratchCourse(tmp_path / "course")
    stashes = {name: STASHES[name] for name in ("grid_size", "vary_one")}
    course.hand_in("stashes", LESSON, answered(LESSON, stashes))
    patch = "from tunelab.sandbox import forks\nforks.CAN_FORK = False\ndel forks._fork"
    graded_with(course, tmp_path, patch, succeeds=True)
    verdicts = outcome(course, "stashes").verdicts
    assert [name for name, each in verdicts.items() if each.state != "right"] == ["vary_one_check"]
    assert verdicts["vary_one_check"].detail.count("Exception: []") == 1


def test_seatbelts_profile_is_balanced_and_takes_every_path_as_a_parameter():
    odd = '/a") (allow default) ("'
    rules, parameters = macos.profile([Path(odd)], odd)
    assert rules.count("(") == rules.count(")") and odd not in rules
    assert set(re.findall(r'param "(\w+)"', rules)) == parameters.keys()
