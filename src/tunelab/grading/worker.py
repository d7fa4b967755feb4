"""The process that holds the hidden tests. It reads jobs and writes results, one JSON line each."""

import base64
import contextlib
import gc
import json
import os
import pickle
import shutil
import signal
import sys
import threading
import time
from dataclasses import asdict
from pathlib import Path
from typing import Any

from tunelab import CourseError
from tunelab.grading.scorer import Scorer
from tunelab.notebook.assignment import Plan
from tunelab.notebook.lesson import Lesson, source_of, statements_of
from tunelab.sandbox.confine import system
from tunelab.sandbox.execute import run_setup
from tunelab.sandbox.process import prepare
from tunelab.sandbox.proof import prove_confinement


def _die_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.2)
    shutil.rmtree(os.environ["TMPDIR"], ignore_errors=True)
    os.killpg(0, signal.SIGKILL)


def _imports(lesson: Lesson) -> list[str]:
    """What can be run once for everyone: a set-up cell, or else the instructor's imports."""
    if not lesson.misfit:
        return [lesson.code("setup")]
    lines = (line for cell in lesson.released["cells"] for line in statements_of(source_of(cell)))
    return [line.text for line in lines if line.tree.startswith("Import")]


def _scorers(plan: Plan) -> dict[str, Scorer]:
    lessons, confined = [each for one in plan.assignments for each in one.lessons], plan.confined
    prepare([code for lesson in lessons for code in _imports(lesson)])
    for lesson in (lesson for lesson in lessons if not lesson.misfit):
        with contextlib.suppress(Exception):  # while the fork server does the same
            run_setup(lesson.code("setup"))
    if confined:
        prove_confinement(plan.limits)
    scorers = {one.id: Scorer(one, plan) for one in plan.assignments}
    if confined:
        system().limit_memory(4096)  # a student chooses the arguments of a test's callbacks
    gc.freeze()  # or each full collection would walk all the libraries again
    return scorers


def main() -> None:
    if os.name == "posix":
        threading.Thread(target=_die_with, args=(os.getppid(),), daemon=True).start()
    results = os.fdopen(os.dup(1), "w", encoding="ascii")
    os.dup2(2, 1)  # a stray print must not pass for a result
    jobs = os.fdopen(os.dup(0), encoding="ascii")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def reply(message: Any) -> None:
        print(json.dumps(message), file=results, flush=True)

    try:
        scorers = _scorers(pickle.loads(base64.b64decode(json.loads(jobs.readline()))))
    except CourseError as error:
        reply({"problem": str(error)})
        sys.exit()
    reply({"notes": [note for scorer in scorers.values() for note in scorer.notes]})
    for line in jobs:
        assignment, folder, notebooks = json.loads(line)
        reply(asdict(scorers[assignment].score(Path(folder), notebooks)))
