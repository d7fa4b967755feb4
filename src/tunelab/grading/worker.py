"""The process that holds the hidden tests. It reads jobs and writes results, one JSON line each."""

import base64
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
from tunelab.sandbox.confine import system
from tunelab.sandbox.forks import prepare
from tunelab.sandbox.proof import prove_confinement


def _die_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.2)
    shutil.rmtree(os.environ["TMPDIR"], ignore_errors=True)
    os.killpg(0, signal.SIGKILL)


def _scorers(plan: Plan) -> dict[str, Scorer]:
    confined = plan.confined
    if confined:
        prove_confinement(plan.limits)
    scorers = {one.id: Scorer(one, plan) for one in plan.assignments}
    if confined:
        system().limit_memory(4096)  # a student chooses the arguments of a test's callbacks
    return scorers


def main() -> None:
    results = os.fdopen(os.dup(1), "w", encoding="ascii")
    os.dup2(2, 1)  # a stray print must not pass for a result
    jobs = os.fdopen(os.dup(0), encoding="ascii")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def reply(message: Any) -> None:
        print(json.dumps(message), file=results, flush=True)

    if os.name == "posix":
        threading.Thread(target=_die_with, args=(os.getppid(),), daemon=True).start()
        for pipe in (jobs, results):  # no fork may write a result, or hide this process's end
            os.register_at_fork(after_in_child=pipe.close)
    prepare(json.loads(jobs.readline()), from_self=True)
    gc.freeze()  # or each full collection would walk all the libraries again
    gc.enable()  # `pool.START` turned it off
    reply("forked")  # only now may the hidden tests be sent, even into a buffer
    try:
        scorers = _scorers(pickle.loads(base64.b64decode(json.loads(jobs.readline()))))
    except CourseError as error:
        reply({"problem": str(error)})
        sys.exit()
    reply({"notes": [note for scorer in scorers.values() for note in scorer.notes]})
    for line in jobs:
        assignment, folder, notebooks = json.loads(line)
        reply(asdict(scorers[assignment].score(Path(folder), notebooks)))
