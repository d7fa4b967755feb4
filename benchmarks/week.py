"""The TA's commands, from a platform's download to the report, for 200 and 2,000 students."""

import contextlib
import threading
import time
from collections.abc import Iterator

import psutil

from benchmarks.grading import scratch, stock
from benchmarks.timing import Row
from scripts.made_up_class import LESSON, made_up_class, write_download, write_sheet
from scripts.scratch_course import ScratchCourse

COMMANDS = [
    ("tunelab", "collect", LESSON, "download.zip"),
    ("nbgrader", "autograde", LESSON),
    ("nbgrader", "generate_feedback", LESSON),
    ("tunelab", "export", LESSON, "--sheet", "sheet.csv"),
    ("tunelab", "report", LESSON),
]


def measure(course: ScratchCourse, command: tuple[str, ...]) -> tuple[float, float]:
    """Seconds, and the most megabytes that all its processes held together."""
    done, peak = threading.Event(), [0]

    def sample() -> None:
        while not done.wait(0.5):
            with contextlib.suppress(psutil.Error):
                family = psutil.Process().children(recursive=True)
                peak.append(sum(process.memory_full_info().pss for process in family))

    threading.Thread(target=sample, daemon=True).start()
    start = time.perf_counter()
    course.run(*command)
    done.set()
    return time.perf_counter() - start, max(peak) / 2**20


def rows() -> Iterator[Row]:
    for size in (200, 2000):
        with scratch() as course:
            students, times = made_up_class(size), []
            write_download(students, course.root / "download.zip")
            write_sheet(students, course.root / "sheet.csv")
            for command in COMMANDS:
                took, megabytes = measure(course, command)
                times.append(took)
                yield Row(
                    f"`{' '.join(command[:2])}`, {size:,} students",
                    took,
                    note=f"{megabytes:.0f} MB",
                )
        if size == 200:
            yield Row(
                "download to feedback, 200 students",
                sum(times[:3]),
                size * sum(stock(LESSON, False)),
            )
