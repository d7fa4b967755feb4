"""Open the gradebook, and turn its failures into one line."""

import logging
import os
import sqlite3
import sysconfig
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import nbgrader.api
from nbgrader.api import Gradebook, InvalidEntry
from nbgrader.coursedir import CourseDirectory
from nbgrader.dbutil import ALEMBIC_DIR
from sqlalchemy import URL, make_url
from sqlalchemy.exc import DBAPIError, SAWarning
from tornado.log import app_log

from tunelab import CourseError

LOCK_WAIT_SECONDS = 600


def default_url(course: CourseDirectory) -> str:
    return URL.create("sqlite", database=str(Path(course.root, "gradebook.db"))).render_as_string()


# nbgrader does not quote the path, so a course in `what?` would keep its gradebook in ../what.
CourseDirectory._db_url_default = default_url  # type: ignore[assignment]


def schema_version() -> str:
    from alembic.script import ScriptDirectory  # only a new gradebook needs it

    return str(ScriptDirectory(ALEMBIC_DIR).get_current_head())


# nbgrader asks the `alembic` command, which takes seconds to import all of nbgrader again.
nbgrader.api.get_alembic_version = schema_version


def put_alembic_on_path() -> None:
    """`nbgrader db upgrade` runs `alembic`, which is on the PATH only in an active environment."""
    scripts = sysconfig.get_path("scripts")
    if scripts not in os.get_exec_path():
        os.environ["PATH"] = os.pathsep.join([*os.get_exec_path(), scripts])


def patient_url(course: CourseDirectory) -> str:
    """The gradebook's URL, made to wait while the formgrader writes."""
    url = make_url(course.db_url)
    if url.get_backend_name() == "sqlite":
        url = url.update_query_dict({"timeout": str(LOCK_WAIT_SECONDS)})
    return url.render_as_string(hide_password=False)


def _is_news(record: logging.LogRecord) -> bool:
    """nbgrader logs a traceback for each database error, and then raises it too."""
    return not str(record.msg).startswith("Rolling back session")


@contextmanager
def open_gradebook(course: CourseDirectory) -> Iterator[Gradebook]:
    app_log.addFilter(_is_news)
    warnings.filterwarnings("ignore", category=SAWarning, module="nbgrader")
    try:
        with Gradebook(patient_url(course), course.course_id) as gradebook:
            yield gradebook
    except (DBAPIError, InvalidEntry) as error:
        raise _unusable(course, str(error)) from None


@contextmanager
def sole_grader(course: CourseDirectory) -> Iterator[None]:
    """An SQLite lock, since that works on every system and ends with its process."""
    path = Path(course.root, "gradebook.db.lock")
    path.touch()
    with closing(sqlite3.connect(path, timeout=0)) as lock:
        try:
            lock.execute("PRAGMA journal_mode = OFF")
            lock.execute("BEGIN EXCLUSIVE")
        except sqlite3.Error as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise _unusable(course, str(error)) from None
            raise CourseError("another autograde is running in this course; wait for it") from None
        yield


def _unusable(course: CourseDirectory, error: str) -> CourseError:
    cause = error.splitlines()[0].rpartition("Error) ")[2]
    return CourseError(
        f"cannot use the gradebook in {course.root}: {cause}; is the disk full, or read-only?"
    )
