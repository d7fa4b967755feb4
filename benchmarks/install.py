"""`make lab` on a fresh clone with empty caches, beside version 0.1.0, which installed with pip.

It downloads the course's packages six times, so it runs only when it is named.
"""

import os
import secrets
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import numpy as np

from benchmarks.timing import Row
from scripts.build import ROOT
from scripts.scratch_course import free_port

WITH_PIP = "5762f47"
REPEATS = 3


def until_jupyterlab_answers(commit: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        clone, port, token = Path(folder, "tunelab"), free_port(), secrets.token_hex()
        subprocess.run(["git", "clone", "--quiet", "--no-checkout", ROOT, clone], check=True)
        subprocess.run(["git", "checkout", "--quiet", commit], cwd=clone, check=True)
        settings = dict(JUPYTER_PORT=str(port), JUPYTER_TOKEN=token, BROWSER="true")
        settings |= dict(PIP_CACHE_DIR=f"{folder}/pip", UV_CACHE_DIR=f"{folder}/uv")
        page = f"http://127.0.0.1:{port}/lab?token={token}"
        start = time.perf_counter()
        with subprocess.Popen(
            ["make", "lab", f"PYTHON={Path(sys.executable).resolve()}"],
            cwd=clone,
            env=os.environ | settings,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        ) as make:
            try:
                while make.poll() is None:
                    with suppress(OSError), build_opener(ProxyHandler({})).open(page):
                        return time.perf_counter() - start
                    time.sleep(0.05)
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(make.pid, signal.SIGTERM)
    raise RuntimeError(f"`make lab` failed at {commit}")


def rows() -> Iterator[Row]:
    times = [list(map(until_jupyterlab_answers, ("HEAD", WITH_PIP))) for _ in range(REPEATS)]
    yield Row("`make lab` on a fresh clone, to JupyterLab answering", *np.median(times, axis=0))
