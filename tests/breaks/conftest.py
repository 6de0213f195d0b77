import pytest

from tests.support.doxygen import run_doxygen, write_project
from tests.support.process import run_differ
from tests.support.upgrades import RELEASES


@pytest.fixture(scope="session")
def library(made_once):
    """Has, for `old` and `new`: the sources, `NAME-docs` and, with the names, `NAME.json`."""

    def make(folder):
        for name, files in RELEASES.items():
            project = write_project(folder / name, files)
            run_doxygen(project, folder / f"{name}-docs", GENERATE_XML="YES", PROJECT_NAME="lib")
            options = "--names", "-f", "json", "-o", f"{name}.json"
            run_differ("show", f"{name}-docs", *options, cwd=folder)

    return made_once("breaks-library", make)


@pytest.fixture
def breaks(differ, library, tmp_path):
    """`breaks({path: text}, *arguments)` writes the code, and runs the command on the library."""

    def run(files, *arguments, code=1):
        write_project(tmp_path, files)
        return differ("breaks", library / "old.json", library / "new.json", *arguments, code=code)

    return run
