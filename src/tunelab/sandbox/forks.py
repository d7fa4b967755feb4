"""Start students' processes: as forks of one that is ready, or afresh where that is not possible.

multiprocessing's own fork server is a new Python, which would import every library a second time.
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
SETUP_CELLS = "TUNELAB_SETUP_CELLS"

_server: Connection | None = None


def prepare(setup_cells: Sequence[str]) -> None:
    """Run these cells ahead. Students' code can read all that this process holds by then."""
    global _server
    os.environ[SETUP_CELLS] = json.dumps(setup_cells)
    if CAN_FORK:
        run_setup_cells()
        _server, theirs = multiprocessing.Pipe()
        with theirs:
            _fork(_server, _serve, theirs)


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
                child = multiprocessing.get_context("spawn").Process(
                    target=_child, args=(theirs, *arguments)
                )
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
