"""The `tunelab` command. Each subcommand imports what it needs, so that all start quickly."""

import argparse
import sys
from pathlib import Path

from tunelab import CourseError, start
from tunelab.lookup import find_lesson
from tunelab.storage import write_whole


def run_start(args: argparse.Namespace) -> None:
    start.run(args.folder, args.fresh, launch=not args.no_launch)


def run_progress(args: argparse.Namespace) -> None:
    from tunelab.progress import report

    for line in report(args.folder or start.lessons_folder()):
        print(line, flush=True)


def run_pack(args: argparse.Namespace) -> None:
    from tunelab.classroom.course import open_course, released_ids
    from tunelab.classroom.pack import pack

    course = open_course()
    released = released_ids(course)
    lessons = sorted({find_lesson(name, released) for name in args.lessons}) or released
    pack(course, lessons, args.to)
    print(f"Post {args.to}. It holds {', '.join(lessons)}.")


def run_due(args: argparse.Namespace) -> None:
    from tunelab.classroom.course import known_lesson, open_course
    from tunelab.classroom.roster import find_student
    from tunelab.grading.database import open_gradebook
    from tunelab.grading.lateness import set_due, set_extension, settle_lateness
    from tunelab.grading.times import read_moment

    course = open_course()
    due = None if args.when.lower() == "none" else read_moment(args.when)
    with open_gradebook(course) as gradebook:
        lesson = known_lesson(course, gradebook, args.lesson)
        student = (
            None if args.student is None else find_student(course, gradebook, lesson, args.student)
        )
        if student is None:
            set_due(gradebook, lesson, due)
        else:
            set_extension(gradebook, lesson, student, due)
        arrival = settle_lateness(course, gradebook, lesson).get(student or "")
    if student is None:
        print(f"{lesson} is due at {due} UTC." if due else f"{lesson} has no due date.")
    else:
        print(f"{student} has " + (f"until {due} UTC" if due else "no extension"), f"for {lesson}.")
    if due and arrival and arrival.record.late:
        print("The late mark is the platform's own, so give the extension there too.")


def run_collect(args: argparse.Namespace) -> None:
    from tunelab.classroom.collect import collect
    from tunelab.classroom.course import known_lesson, open_course
    from tunelab.grading.database import open_gradebook
    from tunelab.grading.times import read_zone

    course = open_course()
    zone = read_zone(args.timezone) if args.timezone else None
    with open_gradebook(course) as gradebook:
        lesson = known_lesson(course, gradebook, args.lesson)
        result = collect(course, gradebook, lesson, args.path, zone, args.platform)
    print(*result.summary(), sep="\n")


def run_export(args: argparse.Namespace) -> None:
    from tunelab.classroom import export, returns
    from tunelab.classroom.course import open_course
    from tunelab.classroom.fill import fill
    from tunelab.classroom.standing import load_comments, load_standing
    from tunelab.grading.database import open_gradebook

    if not args.sheet and (args.column or args.points or args.encoding):
        raise CourseError("--column, --points and --encoding go with --sheet")
    course = open_course()
    with open_gradebook(course) as gradebook:
        lessons = export.choose_lessons(course, gradebook, args.lessons)
        first, is_total = lessons[0], len(lessons) > 1
        if is_total and args.feedback:
            raise CourseError(f"with --feedback, name one lesson: {', '.join(lessons)}")
        if is_total and args.sheet and not args.lessons:
            raise CourseError(f"name one lesson, or several to add up: {', '.join(lessons)}")
        standings = [load_standing(course, gradebook, lesson) for lesson in lessons]
        comments = load_comments(gradebook, first) if args.feedback else {}
    title, kind = "total" if is_total else first, "upload" if args.sheet else "points"
    path, sheet = args.to or Path(f"{title}-{kind}.csv"), None
    lines = [warning for standing in standings for warning in standing.warnings]
    if args.sheet:
        if path.resolve() == args.sheet.resolve():
            raise CourseError(f"{path} is the sheet itself; name another file with --to")
        sheet = export.open_sheet(standings, args.sheet, args.column, args.encoding)
        lines += fill(sheet, standings, args.column, args.points).summary()
    if args.feedback:
        lines += returns.write_feedback_zip(
            course, standings[0], sheet, Path(f"{first}-feedback.zip")
        )
        if sheet and sheet.layout.platform == "moodle":
            lines += returns.fill_comments(sheet, standings[0], comments)
    if sheet:
        export.write_csv(path, [sheet.header, *sheet.rows])
    elif is_total:
        for standing in () if args.to else standings:
            own = Path(f"{standing.lesson}-points.csv")
            lines += [export.write_points(standing, own), f"Wrote {own}."]
        export.write_totals(standings, path)
    else:
        lines.append(export.write_points(standings[0], path))
    print(*lines, f"Wrote {path}.", sep="\n")


def run_report(args: argparse.Namespace) -> None:
    from tunelab.classroom.course import open_course
    from tunelab.classroom.export import choose_lessons
    from tunelab.classroom.report import report, term_report
    from tunelab.classroom.standing import load_standing
    from tunelab.grading.database import open_gradebook

    course = open_course()
    with open_gradebook(course) as gradebook:
        lessons = choose_lessons(course, gradebook, args.lessons)
        standings = [load_standing(course, gradebook, lesson) for lesson in lessons]
    is_one = len(args.lessons) == 1
    path = args.to or Path(f"{lessons[0] if is_one else 'term'}-report.html")
    write_whole(path, report(course, standings[0]) if is_one else term_report(course, standings))
    print(path.resolve())


def run_new_term(args: argparse.Namespace) -> None:
    from tunelab.classroom.course import open_course
    from tunelab.classroom.new_term import new_term

    print(*new_term(open_course(), args.name, args.to), sep="\n")


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(prog="tunelab", description="A course on tuning and evaluation.")
    commands = top.add_subparsers(required=True, metavar="COMMAND")

    command = commands.add_parser("start", help="copy the lessons and open JupyterLab")
    command.add_argument("folder", nargs="?", type=Path)
    command.add_argument("--no-launch", action="store_true", help="only copy")
    command.add_argument("--fresh", metavar="LESSON", help="add a blank copy beside your own")
    command.set_defaults(run=run_start)

    command = commands.add_parser("progress", help="show which checks pass, and what is next")
    command.add_argument("folder", nargs="?", type=Path, help="default: where the lessons are")
    command.set_defaults(run=run_progress)

    command = commands.add_parser("pack", help="make a zip of lessons to post for students")
    command.add_argument("lessons", nargs="*", metavar="ID", help="default: all")
    command.add_argument("--to", type=Path, default=Path("tunelab.zip"), metavar="ZIP")
    command.set_defaults(run=run_pack)

    command = commands.add_parser("due", help="set a due date, or one student's extension")
    command.add_argument("lesson", metavar="ID")
    command.add_argument("when", metavar="WHEN", help='"2026-10-05 23:59 America/Chicago", or none')
    command.add_argument("--student", help="their id, name or address")
    command.set_defaults(run=run_due)

    command = commands.add_parser("collect", help="put a platform's download into submitted/")
    command.add_argument("lesson", metavar="ID")
    command.add_argument("path", type=Path, metavar="PATH", help="a zip or a folder")
    command.add_argument("--timezone", metavar="ZONE", help="of the times in the file names")
    platforms = ["canvas", "moodle", "blackboard", "brightspace", "folder"]
    command.add_argument("--platform", choices=platforms, help="default: worked out")
    command.set_defaults(run=run_collect)

    command = commands.add_parser("export", help="write points per exercise, or fill in a sheet")
    command.add_argument("lessons", nargs="*", metavar="ID", help="several give one total")
    command.add_argument("--sheet", type=Path, metavar="CSV", help="your platform's grade sheet")
    command.add_argument("--feedback", action="store_true", help="also zip the feedback to upload")
    command.add_argument("--column", help="the sheet's grade column, if it has several")
    command.add_argument("--points", type=float, help="full marks, if the sheet does not say")
    command.add_argument("--encoding", help="of a sheet in neither Unicode nor Windows-1252")
    command.add_argument("--to", type=Path, metavar="CSV")
    command.set_defaults(run=run_export)

    command = commands.add_parser("report", help="write one page on how the class did")
    command.add_argument("lessons", nargs="*", metavar="ID", help="default: the whole term")
    command.add_argument("--to", type=Path, metavar="HTML")
    command.set_defaults(run=run_report)

    command = commands.add_parser("new-term", help="archive the term, and remove students' data")
    command.add_argument("name", metavar="NAME", help='the new term, such as "2027 spring"')
    command.add_argument("--to", type=Path, metavar="TAR.GZ", help="default: beside the course")
    command.set_defaults(run=run_new_term)
    return top


def main() -> None:
    # A console that cannot show a name or a tick must not end the command.
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    # jsonschema would spend a second on this optional parser, for formats that Jupyter never uses.
    sys.modules["rfc3987_syntax"] = None  # type: ignore[assignment]
    args = parser().parse_args()
    try:
        args.run(args)
    except (CourseError, OSError) as error:
        sys.exit(f"tunelab: {error}")
    except KeyboardInterrupt:
        sys.exit("tunelab: stopped")
