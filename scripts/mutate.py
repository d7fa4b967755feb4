"""Mutate the reference solutions with Cosmic Ray's operators; mutants must lose points.

`python -m scripts.mutate [LESSON ...]`. Survivors that behave like the original on all input
that the statement allows are listed, with the reason, in equivalent_mutants.txt.
"""

import ast
import multiprocessing
import resource
import signal
import sys
from collections.abc import Iterator
from pathlib import Path

from cosmic_ray.mutating import mutate_code
from cosmic_ray.plugins import get_operator, operator_names

from scripts.build import LESSONS
from scripts.solutions import cells, exercises, judge, solved, steps

GOAL = 0.98
SECONDS = 5
EQUIVALENT = Path(__file__).with_name("equivalent_mutants.txt")
OPERATORS = [
    get_operator(name)() for name in operator_names() if not get_operator(name).arguments()
]


def mutants(source: str) -> Iterator[str]:
    seen = {source}
    for operator in OPERATORS:
        occurrence = 0
        while (mutant := mutate_code(source, operator, occurrence)) is not None:
            occurrence += 1
            try:
                mutant = ast.unparse(ast.parse(mutant))
            except SyntaxError:
                continue
            if mutant not in seen:
                seen.add(mutant)
                yield mutant


def _grade(lesson: str, function: str, source: str) -> None:
    signal.setitimer(signal.ITIMER_PROF, SECONDS)
    resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))
    sys.stderr.close()
    names = dict(vars(solved(lesson)))
    exec(source, names)
    own = [step for step, name in steps(lesson).items() if name == function]
    sys.exit(any(judge(lesson, step, names[function]).state != "right" for step in own))


def earns_full_marks(lesson: str, function: str, source: str) -> bool:
    process = multiprocessing.get_context("fork").Process(
        target=_grade, args=(lesson, function, source)
    )
    process.start()
    process.join()
    return process.exitcode == 0


def main(lessons: list[str]) -> None:
    listed = EQUIVALENT.read_text("utf-8").splitlines()
    equivalent = {line.partition("  # ")[0] for line in listed}
    caught = missed = harmless = 0
    for lesson in lessons:
        solved(lesson)
        for cell in (each for each in cells(lesson, "answer") if each.id in exercises(lesson)):
            source = ast.unparse(ast.parse(cell.source))
            assert earns_full_marks(lesson, cell.id, source)
            for mutant in mutants(source):
                if not earns_full_marks(lesson, cell.id, mutant):
                    caught += 1
                    continue
                changed = (b for a, b in zip(source.splitlines(), mutant.splitlines()) if a != b)
                name = f"{cell.id}: {next(changed).strip()}"
                harmless += name in equivalent
                missed += name not in equivalent
                if name not in equivalent:
                    print(name, flush=True)
    share = caught / (caught + missed)
    print(f"{caught} mutants lose points, {missed} do not ({share:.1%}); {harmless} are equivalent")
    sys.exit(share < GOAL)


if __name__ == "__main__":
    main(sys.argv[1:] or LESSONS)
