"""Runs real Doxygen."""

import re
import shutil
import subprocess
from pathlib import Path

from tests.support.tools import conda_program, program

ROOT = Path(__file__).parents[2]
NASTY = ROOT / "tests" / "data" / "nasty"
SYSTEM = "system"
VERSIONS = ["1.9.1", SYSTEM, "1.9.7", "1.13.2", "1.18.0"]
DEFAULTS = {
    "PROJECT_NAME": "sample",
    "INPUT": ".",
    "RECURSIVE": "YES",
    "EXTRACT_ALL": "YES",
    "HAVE_DOT": "NO",
    "DIRECTORY_GRAPH": "NO",
    "GENERATE_LATEX": "NO",
    "SEARCHENGINE": "NO",
    "QUIET": "YES",
    "WARNINGS": "NO",
}


def doxygen_binary(version=SYSTEM):
    if version == SYSTEM:
        return program("doxygen")
    return conda_program("doxygen", f"doxygen-{version}")


def doxyfile(project, output, **options):
    """Returns the project's own Doxyfile, or else the defaults, with `options` on top."""
    own = Path(project) / "Doxyfile"
    base = {} if own.exists() else DEFAULTS
    settings = {**base, "OUTPUT_DIRECTORY": f'"{output}"', **options}
    text = own.read_text() if own.exists() else ""
    text += "".join(f"{key} = {value}\n" for key, value in settings.items())
    if re.findall(r"^HAVE_DOT *= *(\w+)", text, re.M)[-1:] == ["YES"]:
        program("dot")  # without it, Doxygen leaves the graphs out and still succeeds
    return text


def run_doxygen(project, output, version=SYSTEM, **options):
    """Builds the project's docs into `output`, and returns that folder."""
    Path(output).mkdir(parents=True, exist_ok=True)
    subprocess.run(
        [doxygen_binary(version), "-"],
        input=doxyfile(project, output, **options).encode(),
        cwd=project,
        check=True,
        capture_output=True,
    )
    return Path(output)


def write_project(folder, files):
    """Writes `{path: text}` under a folder, and returns the folder."""
    for path, text in files.items():
        file = Path(folder) / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
    return Path(folder)


def sources(text):
    """Returns `a.h: b.h <vector>; b.h:` as the files of a project."""
    files = {}
    for line in filter(str.strip, text.replace(";", "\n").splitlines()):
        path, _, includes = line.strip().partition(":")
        names = (name if name[0] == "<" else f'"{name}"' for name in includes.split())
        files[path] = "".join(f"#include {name}\n" for name in names)
    return files


def build(folder, text, version=SYSTEM, **options):
    """Returns the docs of `sources(text)`, built in `folder/out` from `folder/project`."""
    shutil.rmtree(folder / "project", ignore_errors=True)
    project = write_project(folder / "project", text if isinstance(text, dict) else sources(text))
    return run_doxygen(project, folder / "out", version, **options)


def copy_files(site, target, *suffixes):
    """Copies only the files with those suffixes, as a user who sends just the maps would."""
    target.mkdir(parents=True, exist_ok=True)
    for file in site.rglob("*"):
        if file.name.endswith(suffixes):
            shutil.copy(file, target)
    return target
