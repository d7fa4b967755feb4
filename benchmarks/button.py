"""One submission, graded by the formgrader's Autograde button and by the command."""

import json
import secrets
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from statistics import median
from urllib.request import ProxyHandler, Request, build_opener

from benchmarks.grading import autograde, scratch, without_experiments
from benchmarks.timing import Row
from scripts.made_up_class import LESSON
from scripts.scratch_course import ScratchCourse, answered, free_port

SECONDS_TO_FIND_A_STUDENT = 3
REPEATS = 3
WAYS = ["by the formgrader's button", "by its API, with no page opened", "by the command"]


@contextmanager
def formgrader(course: ScratchCourse) -> Iterator[Callable[..., bytes]]:
    """A function that asks a running formgrader for a page or, given data, posts to it."""
    port, token = free_port(), secrets.token_hex()

    def ask(page: str, data: bytes | None = None) -> bytes:
        address = f"http://127.0.0.1:{port}/formgrader/{page}"
        request = Request(address, data, {"Authorization": f"token {token}"})
        with build_opener(ProxyHandler({})).open(request) as reply:
            return reply.read()

    options = [f"--port={port}", f"--IdentityProvider.token={token}", "--log-level=CRITICAL"]
    with course.start("jupyter-server", "--ip=127.0.0.1", "--allow-root", *options) as server:
        try:
            while server.poll() is None:
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.2)
            ask("api/assignments")
            yield ask
        finally:
            server.terminate()


def press(course: ScratchCourse, opens_page: bool) -> float:
    """The first press after the server has started."""
    with formgrader(course) as ask:
        if opens_page:
            ask(f"manage_submissions/{LESSON}")
            time.sleep(SECONDS_TO_FIND_A_STUDENT)
        start = time.perf_counter()
        reply = json.loads(ask(f"api/submission/{LESSON}/solved/autograde", b""))
        if not reply["success"]:
            raise RuntimeError(reply["log"])
        return time.perf_counter() - start


def times(stock: bool) -> list[float]:
    with scratch(stock) as course:
        course.run("nbgrader", "generate_assignment", LESSON, "--force")
        course.hand_in("solved", LESSON, without_experiments(answered(LESSON)))
        ways = [partial(press, course, True), partial(press, course, False)]
        ways.append(partial(autograde, course, LESSON, "--force"))
        return [median(way() for _ in range(REPEATS)) for way in ways]


def rows() -> Iterator[Row]:
    for way, ours, stock in zip(WAYS, times(stock=False), times(stock=True)):
        yield Row(f"one submission, {way}", ours, stock)
