"""The tests' side of a student's process: start it, talk to it, and end it."""

import contextlib
import shutil
import tempfile
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from tunelab import CourseError
from tunelab.limits import Limits
from tunelab.notebook.files import handed_in
from tunelab.sandbox.confine import NO_CONFINEMENT
from tunelab.sandbox.forks import started
from tunelab.sandbox.watchdog import Watchdog
from tunelab.sandbox.wire import Wire


class Remote:
    """A student's process, in a scratch folder of its own. `child.Session` has its methods."""

    def __init__(self, files: Mapping[str, bytes], limits: Limits, confined: bool) -> None:
        with contextlib.ExitStack() as stack:
            folder = Path(tempfile.mkdtemp())
            stack.callback(_remove, folder)
            scratch, output = folder / "scratch", folder / "output"
            scratch.mkdir()
            _write(files, scratch)
            pid, ours = stack.enter_context(started(str(scratch), str(output), limits, confined))
            if problem := ours.recv_bytes():
                raise CourseError(NO_CONFINEMENT.format(problem.decode()))
            self.wire = Wire(ours, shares_tracebacks=False)
            self.watchdog = Watchdog(pid, self.wire, scratch, output, limits, confined)
            self.watchdog.given = len(files), sum(map(len, files.values()))
            stack.callback(self.watchdog.kill)
            self.close = stack.pop_all().close
        methods = map(self.wire.remote, range(5))
        self.begin, self.run, self.look_up, self.diagnose, self.run_cell = methods

    def files(self) -> dict[str, bytes]:
        """What is in its folder now."""
        scratch = self.watchdog.scratch
        return {p.relative_to(scratch).as_posix(): p.read_bytes() for p in handed_in(scratch)}

    def timed(self, function: Callable[..., Any], seconds: float) -> Callable[..., Any]:
        """`function`, with the process ended if one call takes longer than `seconds`."""

        def call(*args: Any, **kwargs: Any) -> Any:
            with self.watchdog.allowing(seconds):
                return function(*args, **kwargs)

        return call


class Sandbox:
    """Gives the tries at one notebook a process, the same one for as long as it stays sound."""

    def __init__(self, files: Mapping[str, bytes], limits: Limits, confined: bool) -> None:
        self.files, self.limits, self.confined = files, limits, confined
        self.idle: Remote | None = None
        self.is_reused = False

    @contextlib.contextmanager
    def running(self, seconds: float) -> Iterator[Remote]:
        self.is_reused = bool(self.idle)
        remote, self.idle = self.idle or Remote(self.files, self.limits, self.confined), None
        try:
            with remote.watchdog.watching(seconds):
                yield remote
            if not (remote.watchdog.exceeded or remote.wire.is_cut):
                self.idle = remote
        finally:
            if remote is not self.idle:
                remote.close()

    def close(self) -> None:
        if self.idle:
            self.idle.close()
        self.idle = None


def _write(files: Mapping[str, bytes], folder: Path) -> None:
    for name, content in files.items():
        with contextlib.suppress(OSError, ValueError):  # a zip can hold any name
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)


def _remove(folder: Path) -> None:
    with contextlib.suppress(RecursionError):  # folders nested past all reason
        shutil.rmtree(folder, ignore_errors=True)
