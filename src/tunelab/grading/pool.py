"""Score submissions in worker processes."""

import base64
import contextlib
import json
import os
import pickle
import queue
import signal
import subprocess
import sys
import tempfile
import threading
import weakref
from collections.abc import Sequence
from concurrent.futures import Future, InvalidStateError
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from tunelab import CourseError
from tunelab.grading.outcome import Outcome
from tunelab.notebook.assignment import Plan

NEEDED_TO_START = ("SYSTEMROOT", "LD_LIBRARY_PATH", "OPENBLAS_CORETYPE")
# The fork server inherits this environment, so it holds nothing of the TA's.
ENVIRONMENT = {
    **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
    "VECLIB_MAXIMUM_THREADS": "1",
    **{name: value for name, value in os.environ.items() if name in NEEDED_TO_START},
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "MPLBACKEND": "module://matplotlib_inline.backend_inline",
    "NBGRADER_EXECUTION": "autograde",
}
# Imports make little garbage, and looking for it takes a fifth of their time.
START = "import gc; gc.disable(); from tunelab.grading.worker import main; main()"
COMMAND = [sys.executable, "-P", "-c", START]
STARTING = threading.RLock()  # or a worker that starts as its pool closes would be left behind
NOT_STARTED = {"problem": "the grading process did not start; see above"}
WORKER_DIED = asdict(Outcome(unreadable="it crashed the grader twice"))

Reply = dict[str, Any]


class Order(NamedTuple):
    assignment: str
    folder: Path
    notebooks: list[str]


class Pool:
    """Workers for one plan. They start at once, and take orders until `close`."""

    def __init__(self, root: Path, plan: Plan, workers: int) -> None:
        self.root, confined = root, plan.confined
        self.greeting = base64.b64encode(pickle.dumps(plan)).decode()  # only ever from here
        lessons = (lesson for assignment in plan.assignments for lesson in assignment.lessons)
        self.preparation = [code for lesson in lessons for code in lesson.preparation]
        self.scratch = tempfile.TemporaryDirectory("", "tunelab-", ignore_cleanup_errors=True)
        inherited = {} if confined else os.environ
        self.environment = {
            **inherited,
            **ENVIRONMENT,
            "PWD": str(root),
            "TMPDIR": self.scratch.name,
        }

        self.processes: list[subprocess.Popen[str]] = []
        self.orders: queue.SimpleQueue[tuple[Order, Future[Reply]] | None] = queue.SimpleQueue()
        self.close = weakref.finalize(self, _clean_up, self.processes, self.orders, self.scratch)
        self.ready: Future[Reply] = Future()
        for core in _cores(workers):
            threading.Thread(target=self._drive, args=(core,), daemon=True).start()

    def wait_until_ready(self) -> list[str]:
        """Returns what the TA should know about how the notebooks are graded."""
        reply = self.ready.result()
        if "problem" in reply:
            raise CourseError(reply["problem"])
        return reply["notes"]

    def submit(self, order: Order) -> Future[Reply]:
        """The future of that folder's `Outcome`, as a dict."""
        result: Future[Reply] = Future()
        self.orders.put((order, result))
        return result

    def _drive(self, core: int | None) -> None:
        worker = self._start(core)
        for (assignment, folder, notebooks), result in iter(self.orders.get, None):
            reply = None
            for _ in range(2):  # once more, in case something else killed the worker
                worker = worker or self._start(core)
                if worker and (reply := _ask(worker, [assignment, str(folder), notebooks])):
                    break
                worker, started = None, worker is not None
            if reply or started:
                result.set_result(reply or WORKER_DIED)
            else:
                result.set_exception(CourseError("the grading process could not be started"))
        self.orders.put(None)  # for the next thread

    def _start(self, core: int | None) -> "subprocess.Popen[str] | None":
        with STARTING:
            if not self.close.alive:
                return None
            worker = subprocess.Popen(
                COMMAND,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
                cwd=self.root,
                env=self.environment,
                start_new_session=True,
            )
            self.processes.append(worker)
        if core is not None:
            with contextlib.suppress(psutil.Error):
                psutil.Process(worker.pid).cpu_affinity([core])
        reply = _ask(worker, self.preparation) and _ask(worker, self.greeting)
        with contextlib.suppress(InvalidStateError):  # the first reply speaks for all
            self.ready.set_result(reply or NOT_STARTED)
        return worker if reply and "notes" in reply else None


def _cores(workers: int) -> Sequence[int | None]:
    """A worker and its student's process take turns, which is quicker on one core than across two.

    They are kept to one only if the workers fill the machine anyway.
    """
    cores = psutil.Process().cpu_affinity() if sys.platform == "linux" else []
    return cores if len(cores) == workers else [None] * workers


def _ask(worker: "subprocess.Popen[str]", message: Any) -> Any:
    """The worker's reply, or None if it has died."""
    assert worker.stdin and worker.stdout
    try:
        print(json.dumps(message), file=worker.stdin, flush=True)
        return json.loads(worker.stdout.readline())
    except (OSError, ValueError):
        _end(worker)
        return None


def _end(worker: "subprocess.Popen[str]") -> None:
    if worker.returncode is None:
        with contextlib.suppress(OSError, psutil.Error):
            if sys.platform == "win32":  # which has no process groups
                parent = psutil.Process(worker.pid)
                parent.suspend()
                for child in parent.children(recursive=True):
                    child.kill()
            else:
                os.killpg(worker.pid, signal.SIGKILL)
    worker.kill()
    worker.wait()


def _clean_up(
    workers: "list[subprocess.Popen[str]]",
    orders: queue.SimpleQueue,
    scratch: tempfile.TemporaryDirectory,
) -> None:
    orders.put(None)
    with STARTING:
        for worker in workers:
            _end(worker)
    scratch.cleanup()
