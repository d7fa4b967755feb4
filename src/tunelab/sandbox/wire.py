"""Call functions in another process. Only plain data crosses, and nothing is ever unpickled.

Both ends work alike. A function crosses as a handle that calls back, a random generator as its
state, and whatever a call changes in its arguments is copied back to the caller.
"""

import builtins
import functools
import threading
import types
from collections.abc import Callable
from enum import IntEnum
from multiprocessing.connection import Connection
from typing import Any

import msgpack
import numpy as np

from tunelab.checks.answer import error_name, explain
from tunelab.checks.values import NotPlain, plain

LARGEST_MESSAGE = 16 * 2**20
DEEPEST_NESTING = 8
BIT_GENERATORS = {kind.__name__: kind for kind in np.random.BitGenerator.__subclasses__()}
ERRORS: dict[str, type[Exception]] = {"NotPlain": NotPlain} | {
    name: kind
    for name, kind in vars(builtins).items()
    if isinstance(kind, type) and issubclass(kind, Exception) and name != "ExceptionGroup"
}
FAITHFUL = {
    *(int, tuple, frozenset, np.ndarray, np.random.Generator, np.str_, np.ufunc, functools.partial),
    *(types.FunctionType, types.MethodType, types.BuiltinFunctionType, type(np.mean)),
}
SCALARS = {np.dtype(code).type for code in "?" + np.typecodes["AllInteger"] + np.typecodes["Float"]}
Tag = IntEnum("Tag", "TUPLE SET BIG_INT SCALAR ARRAY GENERATOR FUNCTION")


class Disconnected(BaseException):
    """The other end died or spoke nonsense. No `except Exception` in a test may swallow this."""


class Wire:
    """`functions[0]` is what the other end reaches through its `remote(0)`."""

    def __init__(self, connection: Connection, shares_tracebacks: bool) -> None:
        self.connection, self.shares_tracebacks = connection, shares_tracebacks
        self.functions: list[Callable[..., Any]] = []
        self.handles: dict[int, int] = {}
        self.raised: list[BaseException] = []
        self.messages = 0
        self.is_cut = self.is_lossy = self.has_function = False
        self.turn = threading.RLock()  # replies carry no address, so threads call one at a time

    def remote(self, handle: int) -> Callable[..., Any]:
        def function(*args: Any, **kwargs: Any) -> Any:
            arguments = [list(args), kwargs]
            with self.turn:
                self._send(self._pack(["call", handle, self._pack(arguments)]))
                failed, value, changed = self.serve()
            if changed is not None:
                _copy_back(arguments, changed)
            if failed:
                raise value
            return value

        return function

    def serve(self) -> tuple[bool, Any, Any]:
        """Answer the other end's calls until the reply to our own arrives."""
        while True:
            try:
                kind, value, packed = self._unpack(self.connection.recv_bytes(LARGEST_MESSAGE))
                self.messages += 1
                self.has_function = False
                arguments = packed and self._unpack(packed)
                if kind != "call":
                    failed = kind == "error"
                    return failed, self._rebuild(*value) if failed else value, arguments
                function, (args, kwargs) = self.functions[value], arguments
            except Exception as error:
                self.is_cut = True
                raise Disconnected from error
            # A function gets a new handle on its way back, so then the bytes cannot be compared.
            before = self._pack(arguments) if self.has_function else packed
            answer = self._answer(function, args, kwargs, before)
            with self.turn:
                self._send(answer)

    def _answer(self, function: Callable, args: list, kwargs: dict, before: bytes) -> bytes:
        try:
            value = function(*args, **kwargs)
            after = self._pack([args, kwargs])
            return self._pack(["return", value, None if after == before else after])
        except (Exception, SystemExit) as error:
            self.raised.append(error)
            base = next(
                (k.__name__ for k in type(error).__mro__ if k in ERRORS.values()), "Exception"
            )
            story = explain(error) if self.shares_tracebacks else f"{error_name(error)}: {error}"
            origins = [len(self.raised) - 1, getattr(error, "origin", None)]
            return self._pack(
                ["error", [base, error_name(error), str(error), story, *origins], None]
            )

    def _rebuild(
        self, base: str, name: str, message: str, story: str, origin: int, ours: int | None
    ) -> BaseException:
        if ours is not None:
            return self.raised[ours]
        error = ERRORS[base].__new__(ERRORS[base])
        error.args = (message[:500],)
        error.__dict__.update(
            original_name=str(name)[:80], original_explanation=str(story)[:2000], origin=origin
        )
        return error

    def _send(self, message: bytes) -> None:
        try:
            self.connection.send_bytes(message)
        except OSError as error:
            self.is_cut = True
            raise Disconnected from error

    def _pack(self, value: Any) -> bytes:
        # msgpack's own buffer of 256 kB would be allocated and freed for every message.
        options = {"strict_types": True, "unicode_errors": "replace", "buf_size": 1024}
        return msgpack.Packer(default=self._tag, **options).pack(value)

    def _unpack(self, message: bytes, depth: int = 0) -> Any:
        if depth > DEEPEST_NESTING:  # each level takes a large bite of the C stack
            raise ValueError("the message is nested too deeply")
        untag = functools.partial(self._untag, depth + 1)
        return msgpack.unpackb(message, ext_hook=untag, strict_map_key=False)

    def _tag(self, value: Any) -> Any:
        """msgpack asks for this when it does not know a value's exact type."""
        content: Any
        if type(value) in SCALARS:  # it has methods, such as `round`, that a plain number lacks
            return msgpack.ExtType(Tag.SCALAR, value.dtype.char.encode() + value.data)
        self.is_lossy |= type(value) not in FAITHFUL
        value = value if type(value) is tuple else plain(value)
        if isinstance(value, (tuple, frozenset)):
            tag, content = Tag.TUPLE if isinstance(value, tuple) else Tag.SET, list(value)
        elif type(value) is int and abs(value) >= 2**63:
            tag, content = Tag.BIG_INT, hex(value)
        elif isinstance(value, np.ndarray):
            tag, content = Tag.ARRAY, [value.dtype.str, list(value.shape), value.tobytes()]
        elif isinstance(value, np.random.Generator):
            tag, content = Tag.GENERATOR, value.bit_generator.state
        elif not callable(value):
            return value
        else:
            tag, content = Tag.FUNCTION, self.handles.setdefault(id(value), len(self.functions))
            if content == len(self.functions):
                self.functions.append(value)
        return msgpack.ExtType(tag, self._pack(content))

    def _untag(self, depth: int, tag: int, packed: bytes) -> Any:
        if tag == Tag.SCALAR:  # not packed again, since a list may hold thousands
            return np.frombuffer(packed[1:], chr(packed[0]))[0]
        content = self._unpack(packed, depth)
        match Tag(tag):
            case Tag.TUPLE:
                return tuple(content)
            case Tag.SET:
                return frozenset(content)
            case Tag.BIG_INT:
                return int(content, 16)
            case Tag.ARRAY:
                dtype, shape, data = content
                return np.frombuffer(data, dtype).reshape(shape).copy()  # refuses object arrays
            case Tag.GENERATOR:
                # Seeded from the state too, so that `spawn` repeats only when the state does.
                bits = BIT_GENERATORS[content["bit_generator"]](int.from_bytes(packed[:128]))
                bits.state = content
                return np.random.Generator(bits)
        self.has_function = True
        return self.remote(content)


def _copy_back(mine: Any, theirs: Any) -> Any:
    """Make `mine` equal to `theirs`, in place where it can be, and return the result."""
    if callable(mine):
        return mine
    if type(mine) is not type(theirs):
        return theirs
    if isinstance(mine, np.random.Generator):
        mine.bit_generator.state = theirs.bit_generator.state
    elif isinstance(mine, np.ndarray) and mine.shape == theirs.shape:
        if mine.flags.writeable:
            mine[...] = theirs
    elif isinstance(mine, dict):
        merged = {key: _copy_back(mine.get(key), value) for key, value in theirs.items()}
        mine.clear()
        mine.update(merged)
    elif isinstance(mine, list):
        mine[:] = [*map(_copy_back, mine, theirs), *theirs[len(mine) :]]
    elif isinstance(mine, tuple):
        return tuple(map(_copy_back, mine, theirs))
    else:
        return theirs
    return mine
