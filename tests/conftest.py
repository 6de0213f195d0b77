import os
import shutil
import tarfile
import uuid
from collections import Counter
from functools import partial
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import HealthCheck, settings

from tests.support.process import let_children_hear_signals, run_differ
from tests.support.tools import PROGRAMS, add_stand_ins_to_path, give_up_without

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck
)
settings.load_profile("seeded")
add_stand_ins_to_path()
let_children_hear_signals()

# The quick tier takes about a minute, and needs no program but Python.
QUICK = tuple(
    f"tests/{start}"
    for start in """cpp/ core/ rules/ report/test_formats report/test_text store/test_store
    plain/test_reading plain/test_searching
    store/test_fields store/test_last_known doxygen/test_awkward_markup doxygen/test_drawn
    doxygen/test_output doxygen/test_reading breaks/test_edits breaks/test_small watch/test_deciding
    test_on_the_demo""".split()
)
NOT_QUICK = ("tests/core/test_large.py",)


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="Run only the quick tier.")


def pytest_ignore_collect(collection_path, config):
    if config.getoption("--quick"):
        path = collection_path.relative_to(config.rootpath).as_posix()
        is_on_the_way = any(start.startswith(f"{path}/") for start in QUICK)
        if path.startswith(NOT_QUICK) or not (path.startswith(QUICK) or is_on_the_way):
            return True
    return None


def pytest_collection_modifyitems(config, items):
    if config.getoption("--quick"):
        items[:] = [item for item in items if not item.get_closest_marker("needs_tools")]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_setup():
    return (yield from _noticing_missing_programs())


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    return (yield from _noticing_missing_programs())


def _noticing_missing_programs():
    try:
        return (yield)
    except FileNotFoundError as error:
        if error.filename in PROGRAMS and not shutil.which(error.filename):
            give_up_without(error.filename)
        raise


def pytest_terminal_summary(terminalreporter):
    """Says how many tests were skipped for each reason."""
    skipped = terminalreporter.stats.get("skipped", [])
    reasons = Counter(reason for _file, _line, reason in (report.longrepr for report in skipped))
    if reasons:
        terminalreporter.section("skipped")
    for reason, number in reasons.most_common():
        terminalreporter.line(f"{number:5}  {reason.removeprefix('Skipped: ')}")


@pytest.fixture(scope="session", autouse=True)
def shared_cache(tmp_path_factory):
    """Keeps the tests out of the user's cache."""
    root = tmp_path_factory.getbasetemp()
    folder = (root.parent if os.environ.get("PYTEST_XDIST_WORKER") else root) / "cache"
    os.environ["DIFFER_CACHE"] = str(folder)


@pytest.fixture(autouse=True)
def own_cache(request, shared_cache, monkeypatch, tmp_path_factory):
    """Gives a test an empty cache. Those on large, real input share one, which saves minutes."""
    if not {"real_data", "real_packages"} & set(request.fixturenames):
        name = uuid.uuid4().hex
        monkeypatch.setenv("DIFFER_CACHE", str(tmp_path_factory.getbasetemp() / "caches" / name))


@pytest.fixture
def differ(tmp_path):
    """`differ("diff", "a", "b", code=0)` runs the real command in the test's own folder."""
    return partial(run_differ, cwd=tmp_path)


@pytest.fixture(scope="session")
def real_data():
    """The folder of other projects' published output, which is not part of this repository."""
    folder = os.environ.get("DIFFER_TEST_DATA")
    if not folder:
        pytest.skip("DIFFER_TEST_DATA names no folder of published sites")
    assert (Path(folder) / "armnn").is_dir(), f"DIFFER_TEST_DATA: {folder} lacks the data"
    return Path(folder)


@pytest.fixture(scope="session")
def real_packages():
    """Lets a test download Debian's packages, which are large."""
    if not os.environ.get("DIFFER_TEST_PACKAGES"):
        pytest.skip("DIFFER_TEST_PACKAGES is not set, so Debian's packages are not downloaded")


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
