"""A real Chromium that can reach only this machine, and JupyterLab servers for it to visit."""

import contextlib
import json
import os
import secrets
import shutil
import socket
import subprocess
import sysconfig
import time
from dataclasses import dataclass
from pathlib import Path

import psutil
import pytest
from playwright.sync_api import expect, sync_playwright

from scripts.scratch_course import free_port

PATIENCE = 180  # seconds, which only a failure or a very busy machine uses up
SCRIPTS = sysconfig.get_path("scripts")
CHROMIUM_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-domain-reliability",
    "--disable-sync",
    "--no-pings",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


# Not for the whole run: while Playwright is open, its event loop keeps out any other.
@pytest.fixture(scope="module")
def browser():
    chromium = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
    if not chromium:
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("the browser tests need chromium on the PATH")
    expect.set_options(timeout=PATIENCE * 1000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS)


@pytest.fixture
def page(browser):
    with browser.new_context(viewport={"width": 1400, "height": 1000}) as context:
        context.set_default_timeout(PATIENCE * 1000)
        yield context.new_page()


@dataclass
class Lab:
    address: str
    token: str
    log: Path

    def url(self, path="lab"):
        return f"{self.address}/{path}?token={self.token}"


@pytest.fixture
def start_lab(browser, tmp_path_factory):
    """`start_lab(folder)` runs JupyterLab there; with further words, `tunelab` does so."""
    with contextlib.ExitStack() as servers:

        def start(folder, *arguments):
            home = tmp_path_factory.mktemp("jupyter")
            port, token = free_port(), secrets.token_hex()
            lab = Lab(f"http://127.0.0.1:{port}", token, home / "server.log")
            server = subprocess.Popen(
                [Path(SCRIPTS, "tunelab"), *arguments] if arguments else ["jupyter", "lab"],
                cwd=folder,
                env=environment(home, port, token, stock=not arguments),
                stdout=servers.enter_context(lab.log.open("w")),
                stderr=subprocess.STDOUT,
            )
            servers.callback(stop, server)
            for _ in range(PATIENCE * 5):
                if server.poll() is not None:
                    break
                with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    return lab
                time.sleep(0.2)
            pytest.fail(f"JupyterLab did not start:\n{lab.log.read_text()}")

        yield start


def environment(home, port, token, stock):
    """Settings that keep a server off the network and out of the user's own Jupyter folders."""
    offline = {
        "news_url": None,
        "extension_manager": "readonly",
        "check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
    }
    settings = {
        "ServerApp": {"ip": "127.0.0.1", "port": port, "port_retries": 0, "allow_root": True},
        "IdentityProvider": {"token": token},
        "LabApp": {"open_browser": False, "expose_app_in_browser": True, **offline},
    }
    (home / "jupyter_config.json").write_text(json.dumps(settings))
    if stock:
        # JupyterLab would otherwise cover a corner of the page with a question about news.
        notices = home / "lab/user-settings/@jupyterlab/apputils-extension"
        notices.mkdir(parents=True)
        (notices / "notification.jupyterlab-settings").write_text('{"fetchNews": "false"}')
    # `make lab` does not activate the environment, so `tunelab start` must do without that.
    path = [SCRIPTS] * stock + [folder for folder in os.get_exec_path() if folder != SCRIPTS]
    return os.environ | {
        "PATH": os.pathsep.join(path),
        "SHELL": "/bin/sh",
        "JUPYTER_CONFIG_DIR": str(home),
        "JUPYTER_DATA_DIR": str(home / "data"),
        "JUPYTER_RUNTIME_DIR": str(home / "runtime"),
        "IPYTHONDIR": str(home / "ipython"),
    }


def stop(server):
    if server.poll() is not None:
        return
    family = [psutil.Process(server.pid), *psutil.Process(server.pid).children(recursive=True)]
    server.terminate()
    for survivor in psutil.wait_procs(family, timeout=20)[1]:
        with contextlib.suppress(psutil.NoSuchProcess):
            survivor.kill()
    server.wait()
