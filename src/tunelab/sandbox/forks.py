"""Start students' processes: as forks of one that is ready, or afresh where that is not possible.

multiprocessing's own fork server is always a new Python, and does more work for each fork.
"""

import contextlib
import json
import multiprocessing
import os
import signal
import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from multiprocessing.connection import Connection
from multiprocessing.reduction import recv_handle, send_handle
from typing import Any

from tunelab.sandbox.execute import run_setup

# macOS can fork too, but its numerical libraries may hang in the child.
CAN_FORK = sys.platform == "linux"
FRESH = multiprocessing.get_context("spawn")
SETUP_CELLS = "TUNELAB_SETUP_CELLS"

_server: Connection | None = None


def prepare(setup_cells: Sequence[str], from_self: bool = False) -> None:
    """Have these cells run once, ahead of all the students' processes.

    `from_self` saves a second import of every library, but students' code can then read all that
    this process holds. It is only for a new process: a kernel, say, cannot be forked.
    """
    global _server
    os.environ[SETUP_CELLS] = json.dumps(setup_cells)
    if not CAN_FORK:
        return
    _server, theirs = multiprocessing.Pipe()
    with theirs:
        if from_self:
            run_setup_cells()
            _fork(_server, _serve, theirs)
        else:
            FRESH.Process(target=_serve, args=(theirs,), daemon=True).start()
            run_setup_cells()  # while the server does the same


def run_setup_cells() -> None:
    for code in json.loads(os.environ.get(SETUP_CELLS, "[]")):
        with contextlib.suppress(Exception):  # the tests' side runs it again, and reports it
            run_setup(code)


@contextlib.contextmanager
def started(*arguments: Any) -> Iterator[tuple[int, Connection]]:
    """A process that runs `child.main` until the block ends: its id, and the connection to it."""
    ours, theirs = multiprocessing.Pipe()
    with ours, contextlib.ExitStack() as ending:
        with theirs:
            if server := _server:
                server.send(arguments)
                send_handle(server, theirs.fileno(), 0)
                pid = server.recv()
                ending.callback(server.recv)
                ending.callback(server.send, pid)
            else:
                child = FRESH.Process(target=_child, args=(theirs, *arguments))
                child.start()
                pid = child.pid
                for step in (child.close, child.join, child.kill):
                    ending.callback(step)
        yield pid, ours


def _serve(requests: Connection) -> None:
    """A request is the id of a process to end, or the arguments of one to start."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the caller, who then ends them
    from tunelab.sandbox import child

    with contextlib.suppress(EOFError, ConnectionError):
        while True:
            if isinstance(request := requests.recv(), int):
                os.kill(request, signal.SIGKILL)
                requests.send(os.waitpid(request, 0))
            else:
                with Connection(recv_handle(requests)) as connection:
                    requests.send(_fork(requests, child.main, connection, *request))


def _fork(unneeded: Connection, function: Callable[..., None], *arguments: Any) -> int:
    sys.stdout.flush()
    if pid := os.fork():
        return pid
    try:
        unneeded.close()
        function(*arguments)
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(0)


def _child(*arguments: Any) -> None:
    from tunelab.sandbox import child

    child.main(*arguments)
