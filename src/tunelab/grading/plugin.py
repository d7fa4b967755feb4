"""What the plugins behind `nbgrader autograde` and `nbgrader generate_feedback` share."""

import contextlib
import logging
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from nbconvert.exporters import Exporter
from nbgrader.converters import BaseConverter, NbGraderException
from nbgrader.utils import temp_attrs

from tunelab import CourseError
from tunelab.grading.course import course_of, matching, refuse_pattern
from tunelab.lookup import find_lesson

STOCK_START = BaseConverter.start


class Plugin(Exporter):
    """An `exporter_class` that runs the whole command, in place of nbgrader's loop.

    That loop stops if no folder holds a .ipynb, reads ids as patterns, deletes the old result
    before there is a new one, and zeroes the marks of a notebook that was renamed.
    """

    def __init__(self, converter: Any) -> None:
        super().__init__(parent=converter, config=converter.config)
        self.converter, self.course = converter, course_of(converter)

    def run(self) -> None:
        raise NotImplementedError

    def chosen_lessons(self, known: Collection[str]) -> list[str]:
        name = self.course.assignment_id
        return matching(name, known) or [find_lesson(name, known)]

    def chosen_students(self, known: Collection[str]) -> list[str]:
        left_out = self.course.student_id_exclude.split(",")
        return [id for id in matching(self.course.student_id, known) if id not in left_out]

    @contextlib.contextmanager
    def converting(self, source: Path, student: str, lesson: str) -> Iterator[None]:
        """nbgrader's hooks and file permissions, around the writing of one student's files."""
        converter = self.converter
        converter.notebooks = [str(path) for path in sorted(source.glob("*.ipynb"))]
        converter.run_pre_convert_hook()
        yield
        with temp_attrs(converter, log=ErrorsOnly(self.log)):
            converter.set_permissions(lesson, student)
        converter.run_post_convert_hook()


class ErrorsOnly(logging.LoggerAdapter):
    def isEnabledFor(self, level: int) -> bool:
        return level >= logging.ERROR


def start(converter: Any) -> None:
    """Hand a command to its plugin, if it has one. What the TA can mend ends it with one line."""
    try:
        refuse_pattern(converter.coursedir.root)
        if issubclass(converter.exporter_class, Plugin):
            plugin = converter.exporter_class(converter)
            with contextlib.chdir(plugin.course.root):
                plugin.run()
        else:
            STOCK_START(converter)
    except (CourseError, OSError) as error:
        converter.log.error("tunelab: %s", error)
        raise NbGraderException(str(error)) from None


BaseConverter.start = start  # type: ignore[assignment]
