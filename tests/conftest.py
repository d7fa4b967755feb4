import signal
import sys

import pytest
from hypothesis import settings

# These run the confined grader, which needs Linux.
if sys.platform != "linux":
    collect_ignore = ["grading", "browser/test_exchange.py"]
    collect_ignore += ["classroom/test_demo.py", "classroom/test_pages.py"]
    collect_ignore += [
        f"classroom/test_{name}.py" for name in ("one_score", "odd_places", "upgrade")
    ]

# A shell ignores Ctrl-C in a job that it starts with `&`, and the commands under test inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


def pytest_runtest_setup(item):
    if sys.platform == "win32" and (mark := item.get_closest_marker("windows_lacks")):
        pytest.skip(f"Windows lacks {mark.args[0]}")
