"""Print the timing table: `python -m benchmarks [PART ...]`."""

import compileall
import importlib
import sys

from scripts.build import ROOT

PARTS = ["lessons", "trainer", "grading", "button", "week"]

if __name__ == "__main__":
    # pip compiles what it installs, but not an editable package.
    compileall.compile_dir(ROOT / "src", quiet=1)
    print("| What | Seconds | Baseline | Ratio | Note |\n|---|---|---|---|---|")
    for part in sys.argv[1:] or PARTS:
        for row in importlib.import_module(f"benchmarks.{part}").rows():
            print(row, flush=True)
