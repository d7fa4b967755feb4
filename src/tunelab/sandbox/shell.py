"""IPython as a student's kernel has it, but without a screen, a history or the system's shell."""

import __future__

import tempfile
from typing import Any

from IPython.core.displayhook import DisplayHook
from IPython.core.interactiveshell import InteractiveShell
from traitlets import Type
from traitlets.config import Config

SETTINGS = {
    "HistoryManager": {"enabled": False},
    "ScriptMagics": {"script_magics": []},
    "InteractiveShell": {"ast_node_interactivity": "none"},
}


class ValueHook(DisplayHook):
    """Shows a cell's last value as any other display, without `Out[1]:`."""

    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: dict[str, Any], md_dict: Any = None) -> None:
        self.shell.display_pub.publish(format_dict, md_dict)  # type: ignore[union-attr]


class Shell(InteractiveShell):
    displayhook_class = Type(ValueHook)  # type: ignore[assignment]

    @classmethod
    def start(cls) -> "Shell":
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
            return cls.instance(config=Config(SETTINGS), ipython_dir=profile)

    def run_statement(self, code: str, is_definition: bool) -> BaseException | None:
        """Returns the error that stopped it, if one did."""
        result = self.run_cell(code)
        if is_definition and isinstance(result.error_in_exec, NameError):
            # From Python 3.14, a name that only an annotation uses need not exist.
            with self.compile.extra_flags(__future__.annotations.compiler_flag):
                result = self.run_cell(code)
        return result.error_before_exec or result.error_in_exec

    def system(self, command: str) -> None:
        """`!ls` and `%pip` do nothing."""

    def getoutput(self, cmd: str, split: bool = True, depth: int = 0) -> list[str]:
        return []

    def enable_gui(self, gui: str | None = None) -> None:
        """`%matplotlib` has no window to open."""

    def ask_exit(self) -> None:
        """`exit()` ends nothing."""

    def showtraceback(self, *args: Any, **kwargs: Any) -> None:
        """Nobody would read it, and it is slow to draw."""

    def init_virtualenv(self) -> None:
        """The packages are this Python's, whichever environment is activated."""
