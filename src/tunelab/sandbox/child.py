"""The student's side. The fork server imports this once, and each student gets forks of it.

Nothing here has seen a hidden test, a solution or anyone else's submission.
"""

import contextlib
import functools
import gc
import json
import os
import random
import signal
import sys
import traceback
from collections.abc import Callable
from dataclasses import astuple
from multiprocessing.connection import Connection
from pathlib import Path
from types import FrameType
from typing import Any

import numpy as np

from tunelab.checks.answer import explain, quietly
from tunelab.checks.watch import endless
from tunelab.limits import Limits
from tunelab.sandbox.capture import run_cell
from tunelab.sandbox.confine import confine, system
from tunelab.sandbox.execute import run_check, run_setup
from tunelab.sandbox.forks import run_setup_cells
from tunelab.sandbox.shell import Shell
from tunelab.sandbox.watchdog import RUNNING
from tunelab.sandbox.wire import Disconnected, Wire

REHEARSAL = """
from tunelab.checks import exercise
def wrong(values):
    return sum(values) / len(values)
exercise(lambda answer: answer([1, 2]).expect("no edit gives this"))(wrong)
"""

run_setup_cells()
SHELL = Shell.start()
BUILT_IN = dict(SHELL.user_ns)
SHELL.run_cell(REHEARSAL)  # what IPython and the diagnoses set up on first use is set up once
with contextlib.suppress(Exception):  # `main` reports it, if confinement is wanted
    system()
gc.freeze()  # a collection in a fork would copy every page that it walks
gc.enable()  # a grading worker starts without it


class Session:
    """What the tests' side can ask for. `process.Remote` names the same methods, in this order."""

    def begin(self, setup: str) -> None:
        self.setup = run_setup(setup)
        self.failure: BaseException | None = None
        SHELL.user_ns.clear()
        SHELL.user_ns.update(BUILT_IN | self.setup)
        # Code that ignores its `rng` should at least get the same grade every time.
        np.random.seed(0)  # noqa: NPY002
        random.seed(0)

    def run(self, code: str, is_definition: bool) -> str:
        """Run one statement, and return its error in words."""
        error = SHELL.run_statement(code, is_definition)
        self.failure = error or self.failure
        return explain(error) if error else ""

    def look_up(self, name: str) -> Any:
        try:
            value = eval(name, SHELL.user_ns)
        except NameError as missing:
            raise self.failure or missing from None
        return _as_checks_call(value) if callable(value) else value

    def diagnose(self, check: str, name: str) -> tuple[str, ...]:
        """Run a visible check here, where it can read the student's source, as in a kernel."""
        names = self.setup | {"_answer": eval(name, SHELL.user_ns)}
        return astuple(run_check(f"check.{check}(_answer)", names)[0])


def _as_checks_call(function: Callable[..., Any]) -> Callable[..., Any]:
    def call(*args: Any, **kwargs: Any) -> Any:
        with quietly():
            return function(*args, **kwargs)

    return call


def _say_where(path: str, number: int, frame: FrameType) -> None:
    """Tell the watchdog which of the student's lines is running, and if it can never end."""
    own = [f for f in traceback.extract_stack(frame, 50) if f.filename.startswith("<ipython")]
    with contextlib.suppress(OSError, IndexError):
        Path(path).write_text(json.dumps([own[-1].line, endless(frame)]), "ascii")


def main(connection: Connection, scratch: str, output: str, limits: Limits, confined: bool) -> None:
    os.chdir(scratch)
    os.environ["TMPDIR"] = os.environ["MPLCONFIGDIR"] = scratch
    sys.path.append(scratch)
    sys.dont_write_bytecode = True
    signal.signal(signal.SIGINT, signal.default_int_handler)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    sink = os.open(output, os.O_WRONLY | os.O_CREAT)
    os.dup2(sink, 1)
    os.dup2(sink, 2)
    sys.stdout.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    if hasattr(signal, "SIGUSR1"):
        signal.signal(signal.SIGUSR1, functools.partial(_say_where, f"{scratch}/{RUNNING}"))
    if confined:
        try:
            confine(scratch, connection.fileno(), limits)
        except Exception as error:
            connection.send_bytes(f"{type(error).__name__}: {error}".encode())
            return
    connection.send_bytes(b"")

    wire, session = Wire(connection, shares_tracebacks=True), Session()
    wire.functions += session.begin, session.run, session.look_up, session.diagnose
    wire.functions.append(functools.partial(run_cell, SHELL))
    with contextlib.suppress(Disconnected), SHELL.builtin_trap:
        wire.serve()
    os._exit(0)
