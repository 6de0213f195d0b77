"""The oldest and the newest Python that differ allows."""

import subprocess
import sys
import tomllib

import pytest

from tests.support.doxygen import ROOT
from tests.support.tools import conda_program

OLDEST, NEWEST = "3.11", "3.15"


def test_the_oldest_is_the_one_that_the_package_names():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert project["requires-python"] == f">={OLDEST}"


@pytest.mark.parametrize("version", [OLDEST, NEWEST])
def test_the_quick_tier_and_the_demo(tmp_path, version):
    python = sys.executable
    if not sys.version.startswith(f"{version}."):  # else this very run has the quick tier
        python = conda_program("python", f"python-{version}")
        options = ["--quick", "-q", "-pno:cacheprovider", f"--basetemp={tmp_path}/tests"]
        done = subprocess.run([python, "-m", "pytest", *options], cwd=ROOT, capture_output=True)
        assert done.returncode == 0, done.stdout.decode()[-5000:]
    command = [python, "-Walways", "-m", "differ", "demo", "--report", "html=demo.html"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0 and "BREAKING" in done.stdout, done.stderr
    assert str(ROOT / "differ") not in done.stderr
