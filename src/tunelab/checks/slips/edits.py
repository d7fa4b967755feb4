"""Small edits to a student's function. One that makes the check pass shows where the slip is."""

import ast
import collections
import copy
import functools
import itertools
import tomllib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from tunelab.checks.slips.program import Change, Program, own_names, word

# The node to point at, and the changes that make the edit.
Edits = Iterator[tuple[Any, list[Change]]]
LOOPS = (ast.For, ast.While)


@functools.cache
def table(name: str) -> dict[str, dict[str, Any]]:
    """The entries of one group, such as "edits.plain", or of all of a file's groups."""
    file, _, wanted = name.partition(".")
    groups = tomllib.loads(Path(__file__).with_name(f"{file}.toml").read_text("utf-8"))
    return {k: v for group in groups if wanted in (group, "") for k, v in groups[group].items()}


def edits(program: Program, rule: str) -> Edits:
    """What one rule of edits.toml makes of each place where it fits, and then of all at once."""
    if rule.endswith("()") and "->" not in rule:
        yield from globals()[rule[:-2]](program)
        return
    everywhere: list[Change] = []
    for pattern, template in _parse(rule):
        for node in program.of_kind(type(pattern)):
            bound: dict[str, Any] = {}
            if _fits(pattern, node, bound):
                everywhere.append((node, _fill(template, bound, node)))
                yield node, everywhere[-1:]
    if len(everywhere) > 1:
        yield everywhere[0][0], everywhere


@functools.cache
def _parse(rule: str) -> list[tuple[Any, Any]]:
    old, arrow, new = rule.partition(" <-> " if " <-> " in rule else " -> ")
    pairs = [(old, new), (new, old)] if arrow == " <-> " else [(old, new)]
    if old.isidentifier() and old.islower() and old not in ("break", "continue"):
        pairs += [(f"A.{old}", f"A.{new}") for old, new in pairs]
    return [(_tree(old), _tree(new)) for old, new in pairs]


@functools.lru_cache(1000)
def _tree(code: str) -> Any:
    statement = ast.parse(code).body[0]
    return statement.value if isinstance(statement, ast.Expr) else statement


def _fits(pattern: Any, node: Any, bound: dict[str, Any]) -> bool:
    """Whether `node` has the pattern's form. A capital letter stands for any expression."""
    if isinstance(pattern, ast.Name) and pattern.id.isupper():
        first = bound.setdefault(pattern.id, node)
        return node is not None and (first is node or ast.unparse(first) == ast.unparse(node))
    if isinstance(pattern, list):
        return len(pattern) == len(node) and all(_fits(*two, bound) for two in zip(pattern, node))
    if not isinstance(pattern, ast.AST):
        return pattern == node and isinstance(pattern, bool) == isinstance(node, bool)
    return type(pattern) is type(node) and all(
        _fits(value, getattr(node, field), bound) for field, value in ast.iter_fields(pattern)
    )


def _fill(template: Any, bound: dict[str, Any], place: ast.AST) -> Any:
    if isinstance(template, ast.Name) and template.id in bound:
        return bound[template.id]
    if isinstance(template, list):
        return [_fill(item, bound, place) for item in template]
    if not isinstance(template, ast.AST):
        return template
    fields = {field: _fill(value, bound, place) for field, value in ast.iter_fields(template)}
    return ast.copy_location(type(template)(**fields), place)


def _make(code: str, place: ast.AST, **bound: Any) -> Any:
    return _fill(_tree(code), bound, place)


def keyword_edits(program: Program, functions: list[str], options: list[str]) -> Edits:
    """Give calls of `functions` each option, such as `axis=0`: one call, and then all."""
    calls = [call for call in program.of_kind(ast.Call) if word(call) in functions]
    for option in options:
        everywhere: list[Change] = []
        for call in calls:
            added = _make(f"f({option})", call).keywords
            if ast.unparse(added[0]) not in map(ast.unparse, call.keywords):
                kept = [each for each in call.keywords if each.arg != added[0].arg]
                changed = ast.copy_location(ast.Call(call.func, call.args, kept + added), call)
                everywhere.append((call, changed))
                yield call, everywhere[-1:]
        if len(everywhere) > 1:
            yield everywhere[0][0], everywhere


def kept_result(program: Program) -> Edits:
    for line in program.of_kind(ast.Expr):
        names = [node.id for node in ast.walk(line) if isinstance(node, ast.Name)]
        own = own_names(program.definition(line))
        for name in [name for name in dict.fromkeys(names) if name in own][:2]:
            if word(line.value) not in ("append", "print"):
                yield line, [(line, _make(f"{name} = A", line, A=line.value))]
        if isinstance(test := line.value, ast.Compare):
            yield line, [(line, _make(ast.unparse(test).replace("==", "=", 1), line))]


def fresh_state(program: Program) -> Edits:
    for definition in program.definitions:
        defaults = zip(definition.args.args[::-1], definition.args.defaults[::-1])
        starts = [(node, arg.arg, ast.unparse(node)) for arg, node in defaults]
        for node in program.of_kind(ast.Name):
            if type(value := program.data.get(node.id)) in (list, set, dict, int, float):
                starts.append((node, node.id, repr(type(value)())))
        first = next(line for line in definition.body if not isinstance(line, ast.Global))
        for node, name, start in starts:
            yield node, [(first, [_make(f"{name} = {start}", first), first])]


def early_return(program: Program) -> Edits:
    for line in program.of_kind(ast.Return):
        for block in program.around(line):
            if isinstance(block, LOOPS):
                yield line, [(line, _make("pass", line)), (block, [block, line])]


def before_loop(program: Program) -> Edits:
    for loop in program.of_kind(*LOOPS):
        for line in loop.body:
            if isinstance(line, ast.Assign):
                yield line, [(line, []), (loop, [line, loop])]


def into_loop(program: Program) -> Edits:
    for line in program.of_kind(ast.Assign):
        for loop in program.of_kind(*LOOPS):
            if loop.lineno > line.lineno and program.parents[line] in program.around(loop):
                parts = zip(*(getattr(side, "elts", ()) for side in (line.targets[0], line.value)))
                resets = [_make(f"{ast.unparse(name)} = A", line, A=start) for name, start in parts]
                yield from ((line, [(loop.body[0], [r, loop.body[0]])]) for r in resets or [line])


def empty_into_loop(program: Program) -> Edits:
    for line, [(top, [reset, _])] in into_loop(program):
        if ast.unparse(reset.value) in ("[]", "0", "0.0"):
            yield line, [(top, [reset, top])]


def indented(program: Program) -> Edits:
    for block in program.of_kind(ast.If, *LOOPS):
        for count in range(1, min(len(block.body), 4)):
            lines = block.body[-count:]
            yield lines[0], [*((line, []) for line in lines), (block, [block, *lines])]
    for block, line in _neighbours(program):
        if isinstance(block, (ast.If, *LOOPS)):
            yield line, [(line, []), (block.body[-1], [block.body[-1], line])]


def unchained(program: Program) -> Edits:
    for line in program.of_kind(ast.If):
        if getattr(block := program.parents[line], "orelse", ()) == [line]:
            yield line, [(line, []), (block, [block, line])]


def run_on(program: Program) -> Edits:
    for block, line in _neighbours(program):
        if isinstance(block, ast.If) and isinstance(program.parents[block], LOOPS):
            yield block, [(block.body[-1], [block.body[-1], _make("continue", line)])]


def reordered(program: Program) -> Edits:
    for first, second in _neighbours(program):
        yield first, [(second, []), (first, [second, first])]


def dropped(program: Program) -> Edits:
    for line in program.of_kind(ast.Assign, ast.AugAssign, ast.Expr, ast.If, ast.Break):
        yield line, [(line, getattr(line, "orelse", None) or _make("pass", line))]


def _neighbours(program: Program) -> Iterator[tuple[Any, Any]]:
    for block in program.of_kind(ast.FunctionDef, ast.If, *LOOPS):
        yield from itertools.pairwise(block.body)


def _wrapped(nodes: list[Any], *codes: str) -> Edits:
    for node, code in itertools.product(nodes, codes):
        yield node, [(node, _make(code, node, A=node))]


def shared_values(program: Program) -> Edits:
    values = [line.value for line in program.of_kind(ast.Assign)]
    for call in program.of_kind(ast.Call):
        if word(call) == "append" and call.args:
            values += getattr(call.args[0], "elts", call.args)
    names = [value for value in values if isinstance(value, (ast.Name, ast.Subscript))]
    return ((program.parents[node], edit) for node, edit in _wrapped(names, "_copy(A)"))


def old_entries(program: Program) -> Edits:
    for entry, loop in itertools.product(program.of_kind(ast.Subscript), program.of_kind(*LOOPS)):
        if isinstance(entry.ctx, ast.Store) and loop in program.around(entry):
            uses = [n for n in ast.walk(loop) if getattr(n, "id", None) == word(entry.value)]
            if reads := [(n, _make("_old", n)) for n in uses if n is not entry.value]:
                yield entry, [(loop, [_make("_old = _copy(A)", loop, A=entry.value), loop]), *reads]


def far_starts(program: Program) -> Edits:
    starts = [n for a in program.of_kind(ast.Assign) for n in getattr(a.value, "elts", [a.value])]
    starts = [node for node in starts if ast.unparse(node).strip("-").replace(".", "").isdigit()]
    return ((program.parents[n], edit) for n, edit in _wrapped(starts, "_np.inf", "-_np.inf"))


def shifted_bounds(program: Program) -> Edits:
    ranges = ("range", "arange", "integers", "linspace", "zeros", "ones", "eye", "enumerate")
    ends = [arg for call in program.of_kind(ast.Call) if word(call) in ranges for arg in call.args]
    ends += [end for cut in program.of_kind(ast.Slice) for end in (cut.lower, cut.upper) if end]
    indices = [node.slice for node in program.of_kind(ast.Subscript)]
    ends += [index for index in indices if not isinstance(index, (ast.Constant, ast.UnaryOp))]
    ends = [end for end in ends if not isinstance(end, (ast.Slice, ast.Tuple))]
    return ((program.parents[node], edit) for node, edit in _wrapped(ends, "A + 1", "A - 1"))


def shifted_numbers(program: Program) -> Edits:
    counts = [node for node in program.of_kind(ast.Constant) if type(node.value) is int]
    counts += [call for call in program.of_kind(ast.Call) if word(call) == "len"]
    counts += [node for node in program.of_kind(ast.Name) if _is_operand(program, node)]
    return _wrapped(counts, "A + 1", "A - 1")


def missing_steps(program: Program) -> Edits:
    terms = [n for n in program.of_kind(ast.Call, ast.BinOp, ast.Name) if _is_operand(program, n)]
    yield from _wrapped(terms, "A ** 2", "_np.sqrt(A)", "abs(A)")
    yield from _wrapped(program.of_kind(ast.BinOp), "A * 2", "A / 2")


def _is_operand(program: Program, node: ast.AST) -> bool:
    parent = program.parents[node]
    is_summed = word(parent) in ("sum", "mean", "max") and node in getattr(parent, "args", ())
    return is_summed or isinstance(parent, (ast.BinOp, ast.Return, ast.GeneratorExp, ast.ListComp))


def swapped_items(program: Program) -> Edits:
    for node in program.of_kind(ast.Call, ast.Tuple, ast.List):
        field = "args" if isinstance(node, ast.Call) else "elts"
        items = getattr(node, field)
        for first, second in itertools.combinations(items[:4], 2):
            swapped = copy.copy(node)
            setattr(swapped, field, [{first: second, second: first}.get(i, i) for i in items])
            yield node, [(node, swapped)]


def quoted_names(program: Program) -> Edits:
    for node in program.of_kind(ast.Constant):
        if node.value in own_names(program.definition(node)):
            yield node, [(node, _make(node.value, node))]


def outside_names(program: Program) -> Edits:
    return _renamed(program, lambda node, new: word(node) in program.data)


def fixed_numbers(program: Program) -> Edits:
    return _renamed(program, lambda node, new: not word(node) and new in program.unread)


def fixed_positions(program: Program) -> Edits:
    for node, name in itertools.product(program.of_kind(ast.Subscript), program.types):
        is_fixed = isinstance(node.slice, ast.Constant) and program.types[name] == "int"
        if is_fixed and isinstance(program.parents[node], ast.Compare):
            yield node, [(node.slice, ast.copy_location(ast.Name(name, ast.Load()), node))]


def unread_names(program: Program) -> Edits:
    return _renamed(program, lambda node, new: bool(word(node)) and new in program.unread)


def similar_names(program: Program) -> Edits:
    kind = program.types.get
    return _renamed(program, lambda node, new: kind(word(node), 0) == kind(new))


def other_names(program: Program) -> Edits:
    return _renamed(program, lambda node, new: bool(word(node)) and new not in program.unread)


def _renamed(program: Program, wanted: Callable[[Any, str], bool]) -> Edits:
    """Put one of the function's variables in place of another, or of a number."""
    for definition in program.definitions:
        own, uses = own_names(definition), collections.defaultdict(list)
        for node in program.of_kind(ast.Name, ast.Constant):
            if program.definition(node) is not definition:
                continue
            if word(node) in (*own, *program.data) and isinstance(node.ctx, ast.Load):
                uses[node.id].append(node)
            elif type(getattr(node, "value", None)) in (int, float):
                uses[node.value].append(node)
        for nodes, new in itertools.product(uses.values(), own):
            if new != word(nodes[0]) and wanted(nodes[0], new):
                for group in [[node] for node in nodes] + [nodes] * (len(nodes) > 1):
                    yield group[0], [(node, _make(new, node)) for node in group]
