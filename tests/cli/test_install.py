"""The demo, and the package as it is installed outside the checkout."""

import os
import shutil
import subprocess
import sys
import zipfile

import pytest

import differ as api
from tests.support.doxygen import ROOT
from tests.support.process import environment
from tests.support.tools import long_run, program

VERDICT = "Kiln 1.0 -> 1.1   BREAKING: 1 public include path is gone"


def test_the_demo_needs_no_doxygen_and_leaves_nothing_behind(differ, tmp_path):
    assert differ("demo", env={"PATH": "", "TMPDIR": str(tmp_path)}).stdout.startswith(VERDICT)
    assert list(tmp_path.iterdir()) == []


def test_the_script_regenerates_the_demos_builds(tmp_path):
    program("doxygen")
    subprocess.run([ROOT / "scripts" / "regenerate-demo", tmp_path], check=True)
    for version in ("1.0", "1.1"):
        shipped = ROOT / "differ" / "demo" / "builds" / version
        assert set(api.read_source(tmp_path / "builds" / version).edges()) == set(
            api.read_source(shipped).edges()
        )
        names = [folder / "names" / f"{version}.json" for folder in (tmp_path, shipped.parents[1])]
        assert len({str(api.read_source(each, names=True).names) for each in names}) == 1


@pytest.mark.parametrize("way", ["wheel", pytest.param("git", marks=long_run)])
def test_an_installed_package_runs_the_demo(tmp_path, way):
    def run(*command, cwd=tmp_path):
        done = subprocess.run(command, cwd=cwd, env=environment(), capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    source = tmp_path / "source"
    shutil.copytree(
        ROOT / "differ", source / "differ", ignore=shutil.ignore_patterns("__pycache__")
    )
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, source)
    if way == "wheel":
        run(sys.executable, "-m", "build", "--wheel", "--outdir", "dist", source)
        (package,) = (tmp_path / "dist").iterdir()
        assert "differ/py.typed" in zipfile.ZipFile(package).namelist()
    else:
        run("git", "init", cwd=source)
        run("git", "add", ".", cwd=source)
        run(
            "git",
            "-c",
            "user.name=ci",
            "-c",
            "user.email=ci@example.org",
            "commit",
            "-m",
            "all",
            cwd=source,
        )
        package = f"git+{source.as_uri()}"
    run(sys.executable, "-m", "venv", "env")
    run("env/bin/pip", "install", "-q", package)
    shutil.rmtree(source)
    assert run("env/bin/differ", "demo", "--report", "html=demo.html").startswith(VERDICT)
    assert os.path.getsize(tmp_path / "demo.html") > 10_000
