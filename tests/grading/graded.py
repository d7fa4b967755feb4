"""Read back what `nbgrader autograde` recorded."""

import time

import psutil
from nbgrader.api import Grade, Gradebook

from scripts.solutions import cells
from tunelab.grading.outcome import Outcome
from tunelab.grading.pool import COMMAND

LESSON = "01-knob-priority"
FULL = sum(cell.metadata.nbgrader.points for cell in cells(LESSON, "check"))
RIGHT_GRID_SIZE = "int(np.prod([len(values) for values in space.values()]))"


def gradebook(course):
    return Gradebook(f"sqlite:///{course.root / 'gradebook.db'}", "tunelab")


def auto_scores(course, lesson=LESSON):
    """Each student's score on each check cell."""
    scores = {}
    with gradebook(course) as book:
        for grade in book.db.query(Grade):
            if grade.assignment.name == lesson and grade.name != "judgement":
                scores.setdefault(grade.student.id, {})[grade.name] = grade.auto_score
    return scores


def totals(course, lesson=LESSON):
    return {
        student: None if None in scores.values() else sum(scores.values())
        for student, scores in auto_scores(course, lesson).items()
    }


def outcome(course, student, lesson=LESSON):
    return Outcome.load(course.root / "autograded" / student / lesson)


def graded_text(course, student, lesson=LESSON):
    return (course.root / "autograded" / student / lesson / f"{lesson}.ipynb").read_text("utf-8")


def grid_size(*lines):
    """An answer to the first exercise with this body."""
    return {"grid_size": "\n    ".join(["def grid_size(space):", *"\n".join(lines).splitlines()])}


def _running(course):
    return [
        process
        for process in psutil.process_iter(["environ", "status", "cmdline", "ppid"])
        if (process.info["environ"] or {}).get("PWD") == str(course.root)
        and process.info["status"] != psutil.STATUS_ZOMBIE
    ]


def workers_in(course):
    """Without their forks, which have the same command line."""
    family = [each for each in _running(course) if each.info["cmdline"][1:] == COMMAND[1:]]
    return [each for each in family if each.info["ppid"] not in {other.pid for other in family}]


def processes_in(course):
    """Live processes that grading started, once they have had a moment to end."""
    for _ in range(100):
        if not (found := _running(course)):
            break
        time.sleep(0.1)
    return found
