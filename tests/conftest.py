import os
import tarfile
from functools import partial
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import HealthCheck, settings

from tests.support.process import run_differ

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck
)
settings.load_profile("seeded")


@pytest.fixture
def differ(tmp_path):
    """`differ("diff", "a", "b", code=0)` runs the real command in the test's own folder."""
    return partial(run_differ, cwd=tmp_path)


@pytest.fixture(scope="session")
def real_data():
    """The folder of other projects' published output, which is not part of this repository."""
    folder = os.environ.get("DIFFER_TEST_DATA")
    if not folder:
        pytest.skip("DIFFER_TEST_DATA is not set")
    assert (Path(folder) / "armnn").is_dir(), f"DIFFER_TEST_DATA: {folder} lacks the data"
    return Path(folder)


@pytest.fixture(scope="session")
def made_once(tmp_path_factory):
    """`made_once(key, make)` is a folder that `make(folder)` filled once for all workers."""
    root = tmp_path_factory.getbasetemp()
    root = (root.parent if os.environ.get("PYTEST_XDIST_WORKER") else root) / "made-once"
    root.mkdir(exist_ok=True)

    def folder_for(key, make):
        folder, done = root / key, root / f"{key}.done"
        with FileLock(root / f"{key}.lock"):
            if not done.exists():
                folder.mkdir(exist_ok=True)
                make(folder)
                done.touch()
        return folder

    return folder_for


@pytest.fixture(scope="session")
def unpacked(real_data, made_once):
    """`unpacked("armnn/published")` is that archive's top folder. Tests must not write to it."""

    def unpack(name):
        def extract(folder):
            with tarfile.open(real_data / f"{name}.tar.xz") as archive:
                archive.extractall(folder, filter="data")

        return made_once(Path(name).name, extract) / Path(name).name

    return unpack
