"""The programs that tests need. Without one a test skips, except in CI, where it fails."""

import os
import shutil
from pathlib import Path

import pytest

TOOLS = Path(__file__).parents[2] / ".tools"
# A test that starts one of these by its name needs no more than that to skip where it is missing.
PROGRAMS = "apt-get dot doxygen dpkg-deb g++-11 g++-12 git rsync systemd-analyze tar".split()
PROGRAMS += ["g++", "micromamba", "wine"]
# The folders in which scripts/test puts conda-forge's builds of what the system lacks.
_STAND_INS = ["doxygen-1.9.7", "graphviz", "cmake", "git", "make", "rsync"]
IS_LONG_RUN = bool(os.environ.get("DIFFER_TEST_LONG"))
long_run = pytest.mark.skipif(not IS_LONG_RUN, reason="DIFFER_TEST_LONG is not set")


def add_stand_ins_to_path():
    folders = [str(TOOLS / name / "bin") for name in _STAND_INS if (TOOLS / name).is_dir()]
    os.environ["PATH"] = os.pathsep.join([os.environ.get("PATH", os.defpath), *folders])


def give_up_without(name):
    """Skips the test for want of a tool, or fails it in CI."""
    if os.environ.get("CI"):
        pytest.fail(f"{name} is not installed, and CI skips no test for that", pytrace=False)
    pytest.skip(f"{name} is not installed")


def program(name):
    """Returns the path of a program on PATH. Call it before a shell or a library starts one."""
    return shutil.which(name) or give_up_without(name)


def conda_program(name, folder):
    """Returns the path of a program that scripts/test installs only from conda-forge."""
    return shutil.which(name, path=TOOLS / folder / "bin") or give_up_without(folder)
