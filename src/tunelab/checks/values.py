"""Reduce what an answer returns to plain data, compare it, and describe it."""

import itertools
import numbers
from collections.abc import Iterable, Mapping, Set
from typing import Any

import numpy as np

SCALARS = frozenset({type(None), bool, int, float, str})
MOST_ITEMS = 1_000_000
MOST_CHARACTERS = 240


class NotPlain(TypeError):
    """A value that is not made of numbers, strings, arrays and containers of them."""


def plain(value: Any) -> Any:
    """A copy of `value` made of built-in types and arrays, so that it has no `__eq__` of its own.

    Generators of random numbers and functions are passed along as they are.
    """
    kind = type(value)  # the common kinds first: a tuner's log holds thousands of values
    if kind in SCALARS:
        return value
    if kind is dict:
        return {plain(key): plain(item) for key, item in value.items()}
    if kind in (list, tuple) and len(value) <= MOST_ITEMS:
        return kind(value if SCALARS.issuperset(map(type, value)) else map(plain, value))
    if kind in (np.float64, np.int64, np.bool_):
        return value.item()
    if isinstance(value, np.random.Generator) or callable(value):
        return value
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, numbers.Complex) and not value.imag:
        return float(value.real)
    if isinstance(value, str):
        return "".join(value)
    if isinstance(value, Mapping):
        return plain(dict(value))
    if hasattr(value, "__array__"):
        array = np.real_if_close(np.array(value))  # `eigvals` gives real values as complex ones
        return array if array.ndim and array.dtype.kind in "biufU" else _listed(array)
    if isinstance(value, Iterable) and not isinstance(value, bytes):
        items = [plain(item) for item in itertools.islice(value, MOST_ITEMS + 1)]
        if len(items) > MOST_ITEMS:
            raise NotPlain(f"a sequence of more than {MOST_ITEMS:,} items")
        if isinstance(value, (set, frozenset)):
            return frozenset(items)
        return tuple(items) if isinstance(value, tuple) else items
    raise NotPlain(f"an object of type {type(value).__name__}")


def _listed(array: np.ndarray) -> Any:
    if array.dtype.kind not in "biufUO":
        raise NotPlain(f"an array of {array.dtype}")
    return plain(array.tolist())


def same(got: Any, expected: Any, rtol: float = 1e-6, atol: float = 1e-12) -> bool:
    """Equal up to rounding. Lists, tuples and arrays are alike, and NaN equals NaN."""
    if type(got) in SCALARS and type(expected) in SCALARS and got == expected:
        return True
    if isinstance(expected, Mapping):
        fits = isinstance(got, Mapping) and got.keys() == expected.keys()
        return fits and all(same(got[key], expected[key], rtol, atol) for key in expected)
    if isinstance(expected, np.ndarray) and expected.ndim == 0:
        expected = expected.item()
    if isinstance(got, np.ndarray) and isinstance(expected, np.ndarray):
        if got.shape != expected.shape:
            return False
        if got.dtype.kind in "biuf" and expected.dtype.kind in "biuf":
            rtol *= expected.dtype.kind == "f"
            is_equal = (got == expected).all()  # far quicker, and the usual case
            return bool(is_equal or np.isclose(got, expected, rtol, atol, equal_nan=True).all())
    if isinstance(expected, (list, tuple, np.ndarray)):
        fits = isinstance(got, (list, tuple, np.ndarray)) and len(got) == len(expected)
        return fits and all(same(a, b, rtol, atol) for a, b in zip(got, expected))
    if isinstance(expected, (numbers.Real, np.bool_)):
        return isinstance(got, (numbers.Real, np.bool_)) and _close(got, expected, rtol, atol)
    are_comparable = isinstance(got, (str, Set)) and isinstance(expected, (str, Set))
    return got is expected or (are_comparable and got == expected)


def _close(got: Any, expected: Any, rtol: float, atol: float) -> bool:
    if got == expected or (got != got and expected != expected):
        return True
    # A count that is off by one is wrong, however large it is.
    allowed = atol + (0 if isinstance(expected, numbers.Integral) else rtol * abs(expected))
    return bool(abs(float(got) - float(expected)) <= allowed < np.inf)


def describe(value: Any) -> str:
    """A short form of `value` as a student would type it."""
    text = _spell(value)
    return text if len(text) <= MOST_CHARACTERS else text[:MOST_CHARACTERS] + " ..."


def _spell(value: Any) -> str:
    if isinstance(value, np.random.Generator):
        return "rng"
    if callable(value):
        return getattr(value, "__name__", "function").replace("<lambda>", "function")
    if isinstance(value, np.ndarray):
        if value.size > 24:
            return f"<array of shape {value.shape}>"
        return f"np.array({_spell(value.tolist())})"
    if isinstance(value, np.generic):
        return _spell(value.item())
    if isinstance(value, float):
        return repr(float(f"{value:.7g}"))
    if isinstance(value, Mapping):
        pairs = itertools.islice(value.items(), MOST_CHARACTERS)
        return "{" + ", ".join(f"{_spell(key)}: {_spell(item)}" for key, item in pairs) + "}"
    if isinstance(value, (list, tuple)):
        items = ", ".join(map(_spell, value[:MOST_CHARACTERS]))
        return f"[{items}]" if isinstance(value, list) else f"({items}{',' * (len(value) == 1)})"
    return repr(value)
