"""Run the visible checks on a student's own copies of the lessons, and say what to do next."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from tunelab import CourseError
from tunelab.limits import Limits
from tunelab.notebook.choose import exercises, likeliest
from tunelab.notebook.evidence import term_in
from tunelab.notebook.files import MOST_FILES, File, Unreadable, companions
from tunelab.notebook.lesson import Lesson
from tunelab.notebook.recover import Work, recover
from tunelab.notebook.saved import read_cells
from tunelab.sandbox.forks import prepare
from tunelab.sandbox.judge import Judge
from tunelab.shipped import released_lessons, releases

Copy = tuple[File, Work | Unreadable]


def _copies(files: list[File], lessons: list[Lesson]) -> dict[Lesson, list[Copy]]:
    """Each lesson's notebooks, known by what they hold or, if they are damaged, by their name."""
    found: dict[Lesson, list[Copy]] = defaultdict(list)
    for file in (file for file in files if file.is_notebook):
        named = next((each for each in lessons if file.path.name.startswith(each.id)), None)
        try:
            cells = read_cells(file, Limits())
        except Unreadable as cause:
            if named:
                found[named].append((file, cause))
            continue
        code = Work([cell for cell in cells if cell.is_code], {}, [])
        held = likeliest(code, lessons)
        # Any notebook may happen to use a name such as `report`.
        is_held = held and len(code.names & exercises(held)) >= len(exercises(held)) / 2
        if lesson := held if is_held else named:
            found[lesson].append((file, recover(cells, lesson)))
    return found


def _is_assignment(file: File) -> bool:
    try:
        return any(cell.has_grade_id for cell in read_cells(file, Limits()))
    except Unreadable:
        return False


def _notebook_report(
    lesson: Lesson, name: str, work: Work, files: dict[str, bytes], limits: Limits
) -> tuple[list[str], int, str]:
    """The lines to show for one notebook, how many checks pass, and the first thing left to do."""
    as_handed_out = lesson.in_term(term_in(work) or "")  # the exchange may bring a term
    with Judge(as_handed_out, work, files, limits, confined=False) as judge:
        verdicts = {check.name: judge.verdict(check)[0] for check in lesson.checks}
    counted = [check.name for check in lesson.checks if check.points]
    right = sum(verdicts[check].state == "right" for check in counted)
    lines, to_do = [f"{name}: {right} of {len(counted)} right"], []
    for check, verdict in verdicts.items():
        word = verdict.state if verdict.state in ("right", "not attempted") else "wrong"
        label = check if check in counted else f"{check} (optional)"
        lines.append(f"  {word:14} {label}" + (f": {verdict.headline}" if word == "wrong" else ""))
        if word != "right" and check in counted:
            verb = "solve the" if check == "case" else "fix" if word == "wrong" else "write"
            to_do.append(f"{verb} {check} in {name}")
    written = all(work.written.values())
    lines.append(f"  {'written' if written else 'not attempted':14} your judgement")
    to_do += [] if written else [f"write your judgement in {name}"]
    return lines, right, next(iter(to_do), "")


def report(folder: Path, seconds: float = Limits.seconds) -> Iterator[str]:
    lessons = [each for each in map(Lesson, released_lessons(folder)) if not each.misfit]
    others = sorted(releases(folder).keys() - {lesson.id for lesson in lessons})
    paths = sorted(p for p in folder.glob("[!.]*") if p.is_file() and p.stem not in others)
    files = [File.at(path, folder) for path in paths[:MOST_FILES]]
    copies = _copies(files, lessons) if lessons else {}
    # A lesson of an earlier pack, whose blank copy this folder does not have.
    known = {file.path for own in copies.values() for file, _ in own}
    strays = [f for f in files if f.is_notebook and f.path not in known and _is_assignment(f)]
    unchecked = [id for id in others if (folder / id).exists() or (folder / f"{id}.ipynb").exists()]
    unchecked += [str(file.path) for file in strays]
    if not copies and not unchecked:
        raise CourseError(f"there are no lessons in {folder}; `tunelab start` puts them there")
    begun = [
        lesson.code("setup")
        for lesson, own in copies.items()
        if any(isinstance(work, Work) and work.attempted & exercises(lesson) for _, work in own)
    ]
    next_step = ""
    if begun:
        prepare(begun)
    for lesson in lessons:
        if lesson not in copies:
            yield f"{lesson.id}: not in this folder"
        steps = []
        for file, work in copies.get(lesson, ()):
            if isinstance(work, Unreadable):
                afresh = f'tunelab start "{folder}" --fresh {lesson.id}'
                lines, right = [f"{file.path} {work}"], 0
                step = f"get a blank copy beside it with: {afresh}"
            else:
                own, limits = companions(files, file), Limits(seconds)
                lines, right, step = _notebook_report(lesson, file.path.name, work, own, limits)
            steps.append((right, not step, step))
            yield from lines
        # Of several copies, the one that has come furthest is the one in use.
        next_step = next_step or max(steps, default=(0, True, ""))[2]
    yield from (f"{name}: not checked here; open it and run its cells" for name in unchecked)
    if next_step:
        yield f"\nNext: {next_step}"
    elif unchecked:
        yield f"\nNext: check {', '.join(unchecked)} yourself, and hand your work in."
    elif len(copies) < len(lessons):
        yield "\nEvery check passes in the lessons that are here. Hand those notebooks in."
    else:
        yield "\nEvery check passes. Hand your notebooks in."
