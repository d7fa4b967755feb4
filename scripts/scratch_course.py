"""A throwaway copy of the course with made-up submissions, for the demo, tests and benchmarks."""

import contextlib
import functools
import io
import json
import os
import shutil
import socket
import subprocess
import sysconfig
from collections.abc import Mapping
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from scripts.build import ROOT, read_source
from scripts.case_table import solvers
from scripts.worked import MARKER_LINE
from tunelab.cells import CASE_NAME, kind


def blank(lesson: str) -> NotebookNode:
    return nbformat.read(ROOT / "release" / lesson / f"{lesson}.ipynb", as_version=4)


@functools.cache
def solved_case(lesson: str, name: str, term: str = "") -> dict[str, str]:
    """The two cells of a student who applies the lesson's method to their own case."""
    solver = solvers(lesson[3:].replace("-", "_"))
    with contextlib.redirect_stdout(io.StringIO()):  # each trial prints its result
        answer = solver["method"](solver["CASE"](name, term))
    plain = json.loads(json.dumps(answer, default=lambda array: array.tolist()))
    return {CASE_NAME: f"{CASE_NAME} = {name!r}", "case_answer": f"case_answer = {plain!r}"}


def answered(lesson: str, answers: Mapping[str, str] | None = None) -> NotebookNode:
    """The release notebook with right answers, or with `answers` by cell id."""
    notebook = blank(lesson)
    if any(kind(cell) == "name" for cell in notebook.cells):
        answers = {**solved_case(lesson, "Ann Sample"), **(answers or {})}
    for cell, original in zip(notebook.cells, read_source(lesson).cells):
        if kind(cell) == "answer":
            cell.source = MARKER_LINE.sub("", original.source)
        cell.source = (answers or {}).get(cell.id, cell.source)
    return notebook


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class ScratchCourse:
    def __init__(self, root: Path, stock: bool = False) -> None:
        """With `stock`, the course has an empty nbgrader_config.py."""
        self.root = root
        for folder in ("source", "release", "heldout"):
            shutil.copytree(ROOT / folder, root / folder)
        config = "" if stock else (ROOT / "nbgrader_config.py").read_text("utf-8")
        (root / "nbgrader_config.py").write_text(config, "utf-8")

    def configure(self, line: str) -> None:
        with (self.root / "nbgrader_config.py").open("a", encoding="utf-8") as config:
            print(line, file=config)

    def hand_in(
        self, student: str, lesson: str, content: NotebookNode | bytes, name: str = ""
    ) -> Path:
        path = self.root / "submitted" / student / lesson / (name or f"{lesson}.ipynb")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else as_bytes(content))
        return path

    def start(self, *command: str) -> "subprocess.Popen[str]":
        """Start one of this environment's commands in the course's root."""
        path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
        return subprocess.Popen(
            [shutil.which(command[0], path=path) or command[0], *command[1:]],
            cwd=self.root,
            env=os.environ | {"PATH": path, "PYTHONUTF8": "1"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )

    def run(self, *command: str, succeeds: bool = True) -> str:
        process = self.start(*command)
        output, _ = process.communicate()
        if (process.returncode == 0) != succeeds:
            raise RuntimeError(f"{' '.join(command)} exited with {process.returncode}:\n{output}")
        return output


def as_bytes(notebook: NotebookNode) -> bytes:
    """The file as it stands: nbformat would repair the accidents that tests put in."""
    return json.dumps(notebook, indent=1, ensure_ascii=False).encode()
