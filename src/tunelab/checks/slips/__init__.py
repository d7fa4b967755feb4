"""Name the slip behind a failed check, in any exercise. Nothing here runs for a right answer."""

import ast
import contextlib
import inspect
import math
import re
import tokenize
import traceback
from collections.abc import Iterator
from typing import NoReturn

import numpy as np

from tunelab.checks.answer import Answer, explain
from tunelab.checks.slips import results
from tunelab.checks.slips.edits import edits, keyword_edits, table
from tunelab.checks.slips.program import Change, Examine, Program, word
from tunelab.checks.values import describe
from tunelab.checks.verdict import CheckFailed, Mistake

# Work is counted, not timed, so that an answer always gets the same message.
MOST_RUNS, MOST_STEPS = 360, 19_000
PARTLY = "one line may be at fault.", "\nA change here puts more of the examples right."
NEEDLESS = "a step is done that the statement does not ask for."
Findings = Iterator[CheckFailed | None]
Trials = Iterator[tuple[float, str, str]]
ORDINARY = (ArithmeticError, AttributeError, LookupError, NameError, TypeError, ValueError)
REDUCERS, TESTS = ("all", "any", "ptp", "std", "var"), (ast.BoolOp, ast.Compare, ast.If)
RETURN_NONE = {"append", "extend", "insert", "remove", "reverse", "shuffle", "sort", "update"}


def diagnose(failure: CheckFailed, examine: Examine | None, answer: Answer) -> NoReturn:
    """Raise a named mistake for `failure`, or else `failure`. Edits need `examine`."""
    with contextlib.ExitStack() as undo:  # a copy may draw from the notebook's own generator
        undo.callback(np.random.set_state, np.random.get_state())  # noqa: NPY002
        undo.enter_context(contextlib.suppress(Exception))  # code too odd to diagnose
        np.random.seed(0)  # noqa: NPY002
        failure = next(filter(None, _diagnoses(failure, answer, examine)), failure)
    raise failure from None


def _diagnoses(failure: CheckFailed, answer: Answer, examine: Examine | None) -> Findings:
    """From the surest to the most general."""

    def named(headline: str, words: str) -> Mistake:
        return Mistake(headline, f"{words}\n{evidence}")

    is_listed = isinstance(failure, Mistake)
    evidence = failure.evidence if is_listed else failure.verdict.detail
    idiom = _idiom(failure)
    yield _misused_callback(failure)
    if idiom and idiom[0]:
        yield idiom[1]
    if failure.error and not isinstance(failure.error, ORDINARY):
        return
    program, partly = None, None
    with contextlib.suppress(SyntaxError, ValueError, tokenize.TokenError):  # no source to read
        program = Program(answer.function) if examine else None
    if program and examine:
        yield next((named(*slip) for slip in _sure_slips(program)), None)
    is_sure = is_listed and not failure.is_doubtful
    haste = 5 if is_sure else 1 + is_listed  # with a message in hand, look less far
    start = program.reach(examine) if program and examine and program.is_safe else math.inf
    if program and examine and program.is_safe and start < math.inf:
        furthest = start + 1  # to count at all, an edit must put a second input right as well
        for reach, headline, words in _trials(program, examine, failure, haste):
            is_plain = headline not in table("edits.other")
            line = words.partition("\n")[0]
            if reach == math.inf and is_sure and not (is_plain and "\n" in words):
                place = f"\nThe place to look is {line}" if "\n" in words else ""
                yield Mistake(failure.verdict.headline, failure.verdict.detail + place)
            if reach == math.inf:
                yield named(headline, words)
            if reach > furthest:  # round numbers can come right by chance: then give only the line
                is_named = is_plain or re.search(r"expected: .*\.\d{3}", evidence)
                furthest = reach
                partly = named(headline, words) if is_named else named(PARTLY[0], line + PARTLY[1])
    if is_sure:
        yield failure
    looks_outside = program and (program.data or len(program.definitions) > 1)
    if program and (unused := _unused_argument(program)) and (looks_outside or not failure.error):
        yield named(*unused)
    if is_listed:
        yield failure
    found = failure.compared and results.difference(*failure.compared)
    if found and (not partly or partly.verdict.headline == PARTLY[0]):
        partly = named(*found)
    yield idiom[1] if idiom else partly


def _trials(program: Program, examine: Examine, failure: CheckFailed, haste: int) -> Trials:
    """How far the check gets after each edit, with the slip that the edit would reveal."""
    for headline, slip in table("edits").items():
        found = [edits(program, rule) for rule in re.split("; |\n", slip.get("edits", "")) if rule]
        if "calls" in slip:
            found.append(keyword_edits(program, slip["calls"].split(), slip["options"].split()))
        for node, changes in (edit for each in found for edit in each):
            if program.runs * haste >= MOST_RUNS or program.steps * haste >= MOST_STEPS:
                break
            reach = program.reach(examine, changes)
            is_vague = headline in table("edits.other") or isinstance(node, ast.Break)
            if reach == math.inf and is_vague and _is_needless(program, examine, node):
                yield reach, NEEDLESS, f"{program.quote(node)}\nDoes the statement ask for this?"
            if reach > 1:
                why = slip["why"].format(ast.unparse(node).splitlines()[0])
                yield reach, headline, f"{program.quote(node)}\n{why}"
    for adapt, headline, words in results.adaptations(*failure.compared or (None, None)):
        yield program.reach(examine, adapt=adapt), headline, words


def _is_needless(program: Program, examine: Examine, node: ast.AST) -> bool:
    """Whether the check passes without this line or term, which an edit may have disabled."""
    line = next(each for each in (node, *program.around(node)) if isinstance(each, ast.stmt))
    is_step = isinstance(line, (ast.Assign, ast.AugAssign, ast.Expr, ast.Break))
    is_special_case = isinstance(line, ast.If) and isinstance(line.body[0], ast.Return)
    cuts: list[Change] = [(line, ast.parse("pass").body)] if is_step or is_special_case else []
    if isinstance(node, ast.BinOp):
        cuts += [(term, term.left) for term in ast.walk(node) if isinstance(term, ast.BinOp)]
    return any(program.reach(examine, [cut]) == math.inf for cut in cuts)


def _idiom(failure: CheckFailed) -> tuple[bool, Mistake] | None:
    """The exception in plain words, and whether that is all there is to say."""
    lines, _, call = failure.verdict.detail.rpartition("\ncall: ")
    is_deliberate = re.search(r": raise .*\n.*$", lines)
    message = f"{'raise ' if is_deliberate else ''}{type(failure.error).__name__}: {failure.error}"
    for headline, entry in table("errors").items() if failure.error else ():
        for why in (why for pattern, why in entry.items() if re.search(pattern, message)):
            is_exact = headline in table("errors.exact")
            return is_exact, Mistake(headline, f"{lines}\n{why}\ncall: {call}")
    return None


def _misused_callback(failure: CheckFailed) -> Mistake | None:
    """A function that the check passed in raised, or refused its arguments."""
    if failure.error is None or failure.result is None:
        return None
    frames = {frame.f_code: frame for frame, _ in traceback.walk_tb(failure.error.__traceback__)}
    for callback in map(inspect.unwrap, failure.result.callbacks):
        names = list(inspect.signature(callback).parameters)
        words = f"Call it as `{callback.__name__}({', '.join(names)})`, as the statement describes."
        if frame := frames.get(getattr(callback, "__code__", None)):  # type: ignore[arg-type]
            given = ", ".join(f"{name}={describe(frame.f_locals.get(name))}" for name in names)
            lines = explain(failure.error).rpartition("\n")[0]
            words = f"{lines}\nIt could not work with {given}.\n{words}"
        elif str(failure.error).startswith(f"{callback.__qualname__}()"):
            lines = explain(failure.error).replace(callback.__qualname__, callback.__name__)
            words = f"{lines}\n{words}"
        else:
            continue
        return Mistake("a function that you were given gets the wrong arguments.", words)
    return None


def _sure_slips(program: Program) -> Iterator[tuple[str, str]]:
    """Lines that are wrong whatever the exercise."""
    for call in program.of_kind(ast.Call):
        parent = next(each for each in program.around(call) if type(each) is not ast.ListComp)
        owner = word(call.func.value) if isinstance(call.func, ast.Attribute) else "np"
        gives_none = word(call) in RETURN_NONE and owner not in (*program.tools, "np", "numpy")
        is_used = isinstance(parent, (ast.Assign, ast.Return, ast.For, ast.Call, ast.Subscript))
        is_unread = isinstance(parent, ast.Assign) and word(parent.targets[0]) in program.unread
        if gives_none and is_used and not is_unread:
            why = f"`{word(call)}` does its work in place, and gives back None."
            yield "the result of a call that returns None is used.", f"{program.quote(call)}\n{why}"
    for node in program.of_kind(ast.Attribute):
        if node.attr in REDUCERS and isinstance(program.parents[node], TESTS):
            why = f"Without round brackets, `{node.attr}` is the function itself, not its result."
            yield "a function is named but not called.", f"{program.quote(node)}\n{why}"
    for loop in program.of_kind(ast.For):
        jumps = [node for node in ast.walk(loop) if isinstance(node, (ast.Continue, ast.Break))]
        if isinstance(line := loop.body[-1], ast.Return) and not jumps:
            headline = "`return` ends a loop early."
            yield headline, f"{program.quote(line)}\n{table('edits')[headline]['why']}"
    for node in program.of_kind(ast.BinOp):
        if isinstance(node.op, ast.BitXor) and getattr(node.right, "value", 0) in (2, 0.5):
            yield "`^` is not a power.", f"{program.quote(node)}\nIt compares two integers' bits."


def _unused_argument(program: Program) -> tuple[str, str] | None:
    definition = program.definitions[0]
    required = definition.args.args[: len(definition.args.args) - len(definition.args.defaults)]
    if unused := [f"`{each.arg}`" for each in required if each.arg in program.unread]:
        words = f"Your code never reads {' or '.join(unused)}, which the result depends on."
        outside = "".join(f" `{name}` is the notebook's, not the call's." for name in program.data)
        return "an argument is never used.", words + outside
    return None
