"""A random include goes from a real library, and g++ judges each finding and each cure."""

import os
import random
import re
import shutil
import subprocess

import pytest

import differ
from benchmarks import inputs
from differ.cpp.lexer import split
from differ.cpp.names import Kind, declarations_in
from differ.report.breaks import BREAKS_FORMATS
from differ.report.options import ReportOptions
from tests.support.tools import program
from tests.support.upgrades import first_error

pytestmark = pytest.mark.usefixtures("real_packages")
SEEDS = range(int(os.environ.get("DIFFER_TEST_SEEDS", 3)))
LIBRARIES = {  # the folder of the headers that are changed, and the suffix of a unit
    "FreeType": ("freetype/", ".c"),
    "Abseil": ("absl/(?:strings|time|types|memory|numeric)/(?!internal)", ".cpp"),
}
STANDARD = {
    ".c": ["size_t a;", "FILE *a;", "int a = INT_MAX;", "void *a = &strlen;"],
    ".cpp": ["std::string a;", "std::vector<int> a;", "uint32_t a;", "int a = INT_MAX;"],
}


def compiles(header, folder, language):
    command = [program("g++"), language, f"-I{folder}", "-fsyntax-only", folder / header]
    return subprocess.run(command, capture_output=True).returncode == 0


def uses_of(names, suffix):
    """Returns a line of code for each declaration that can be used without knowing more of it."""
    for each in declarations_in(names):
        if each.kind is Kind.FUNCTION:
            yield f"void *a = &{each.name};" if suffix == ".c" else f"using ::{each.name};"
        elif each.kind is Kind.TYPE:
            yield f"int a = sizeof(struct {each.name});"
        elif each.kind in (Kind.ALIAS, Kind.ENUMERATOR):
            yield f"int a = sizeof({each.name});"


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", LIBRARIES)
def test_each_finding_and_cure_is_the_compilers(name, seed, tmp_path, monkeypatch):
    chance, (wanted, suffix) = random.Random(seed), LIBRARIES[name]
    old, new = inputs.library(name).folders[0], tmp_path / "new"
    before = differ.read_source(f"src:{old}", names=True)
    lines = [
        (p, i)
        for p in sorted(before.files)
        if re.match(wanted, p)
        for i in before.files[p].includes
    ]
    chance.shuffle(lines)
    language = "-xc" if suffix == ".c" else "-xc++"
    header, line = next(each for each in lines if compiles(each[0], old, language))
    shutil.copytree(old, new)
    rows = (new / header).read_text().splitlines(keepends=True)
    piece = next(each for each in split("".join(rows)) if each.line == line.line)
    rows[line.line - 1 : piece.last_line] = ["\n"]
    (new / header).write_text("".join(rows))

    own = (
        sorted(set(uses_of(before.names[line.target], suffix)))
        if line.target in before.names
        else []
    )
    uses = ["", *chance.sample(own, min(len(own), 4)), *chance.sample(STANDARD[suffix], 2)]
    (code := tmp_path / "code").mkdir()
    monkeypatch.chdir(code)
    units = []
    for number, use in enumerate(uses):
        (code / f"u{number}{suffix}").write_text(f"#include <{header}>\n{use}\n")
        units += [f"u{number}{suffix}"] * (
            not first_error(f"u{number}{suffix}", f"-I{old}", cwd=code)
        )
    result = differ.find_breaks(before, f"src:{new}", units)
    broken = {unit for unit in units if first_error(unit, f"-I{new}", cwd=code)}
    assert {each.file for each in result.findings if each.certainty == "breaks"} <= broken
    assert {each.file for each in result.findings} >= broken

    patch = BREAKS_FORMATS["patch"](result, ReportOptions())
    subprocess.run(["git", "apply", "--allow-empty"], input=patch, text=True, check=True)
    cured = broken - {each.file for each in result.findings if not each.add}
    assert [unit for unit in sorted(cured) if first_error(unit, f"-I{new}", cwd=code)] == []
