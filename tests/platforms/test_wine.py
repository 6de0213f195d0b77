"""Runs `on_windows.py` with Windows' own Python, under Wine."""

import os
import subprocess
from pathlib import Path

from tests.support.doxygen import ROOT, build
from tests.support.tools import TOOLS, give_up_without, program

PYTHON = TOOLS / "python-windows"


def prepare(folder):
    """Makes what Windows has no Doxygen for, and the links that Wine can follow and not make."""
    for name, text in {"old": "a.h: b.h <v1>; b.h:", "new": "a.h: b.h <é\u03a9>; b.h: a.h"}.items():
        build(folder / "work", text).rename(folder / name)
    (folder / "outside").mkdir()
    (folder / "outside" / "secret.html").write_text("secret")
    (folder / "links").mkdir()
    (folder / "links" / "folder").symlink_to("../outside")
    (folder / "links" / "file.html").symlink_to("../outside/secret.html")
    (folder / "links" / "own.html").write_text("own")
    (folder / "links" / "inside.html").symlink_to("own.html")


def test_windows(tmp_path):
    wine = program("wine")
    if not (PYTHON / "packages" / "installed-from").exists():
        give_up_without("Windows' Python")
    prepare(tmp_path)
    environment = {name: value for name, value in os.environ.items() if "proxy" not in name.lower()}
    environment |= {
        "WINEPREFIX": str(TOOLS / "wine"),
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": "mscoree,mshtml=",
        "WINEPATH": f"Z:{PYTHON}/Library/bin",
        "PYTHONPATH": f"Z:{ROOT};Z:{PYTHON}/packages",
        "PREPARED": f"Z:{tmp_path}",
        "LC_ALL": "C.UTF-8",
    }
    tests = f"Z:{Path(__file__).with_name('on_windows.py')}"
    options = ["-q", "--tb=short", "--noconftest", "-pno:cacheprovider", "--timeout=120"]
    command = [wine, PYTHON / "python.exe", "-m", "pytest", *options, tests]
    done = subprocess.run(command, env=environment, input=b"", capture_output=True)
    assert done.returncode == 0, (done.stdout + done.stderr).decode(errors="replace")[-8000:]
